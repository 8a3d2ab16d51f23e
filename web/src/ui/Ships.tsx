import { SIDES } from "../state/fleets.ts";
import { change, changeAndTell, setup, start, system } from "../state/store.ts";
import { DroppedFiles, PickFiles } from "./Files.tsx";
import { errorAt, Fold, Own, Problem } from "./fields.tsx";

function SavedExpert() {
  const own = setup.value;
  const what = `The expert "${start.trained}"`;
  function remove() {
    const seats = SIDES.filter((side) => own[side].strategy === start.trained);
    const unnamed = Object.fromEntries(seats.map((side) => [side, { ...own[side], strategy: "" }]));
    const play = own.play === start.trained ? { play: "" } : {};
    changeAndTell(
      { trained: "", trained_without: "", ...unnamed, ...play },
      `${what} was removed.`,
    );
  }
  return own.trained ? (
    <div>
      {what} is loaded.{" "}
      <button type="button" onClick={remove}>
        Remove it
      </button>
      <Problem text={errorAt("trained")} />
    </div>
  ) : null;
}

export function OwnShips() {
  const { ships, strategies } = setup.value;
  return (
    <section class="own" aria-label="Your files">
      <Own
        field="ships"
        label="Paste ships from a spreadsheet"
        rows={5}
        hint="A row of headings, then a row for each ship; or stat lines or stat blocks, as a rulebook prints them. With a column headed base, a blank cell takes that ship's value."
      />
      {!ships && (
        <button type="button" onClick={() => change({ ships: system.value.sheet })}>
          Show an example
        </button>
      )}
      <PickFiles
        label="Or drop a file on this page, or pick one"
        hint="Ships (CSV, TSV, XLSX, Markdown, text, TOML, a Fari or Foundry sheet), house rules, strategies, an expert or a backup."
      />
      <DroppedFiles kinds={["ships", "workbook", "strategies"]} />
      <SavedExpert />
      <Fold title="Your strategies" opens={!!strategies}>
        <Own field="strategies" label="Strategies, in TOML" rows={8} />
      </Fold>
    </section>
  );
}
