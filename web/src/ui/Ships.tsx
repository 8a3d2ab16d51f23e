import { described, isLoaded } from "../state/answers.ts";
import { SIDES } from "../state/fleets.ts";
import { change, changeAndTell, setup, show, start, system } from "../state/store.ts";
import { Grid, Notes } from "./Blocks.tsx";
import { DroppedFiles, PickFiles } from "./Files.tsx";
import { errorAt, Fold, isUsualKnown, Own, Problem } from "./fields.tsx";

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
        rows={9}
        hint="A row of headings, then a row for each ship; or stat lines or stat blocks, as a rulebook prints them. With a column headed base, a blank cell takes that ship's value."
      />
      {!ships && (
        <button type="button" onClick={() => change({ ships: system.value.sheet })}>
          Show an example
        </button>
      )}
      <PickFiles
        label="Or drop a file on this page, or pick one"
        hint="Ships (CSV, TSV, XLSX, Markdown, text, TOML), house rules, strategies, an expert or a backup."
      />
      <DroppedFiles kinds={["ships", "workbook", "strategies"]} />
      <SavedExpert />
      <Fold title="Your strategies" opens={!!strategies}>
        <Own field="strategies" label="Strategies, in TOML" rows={8} />
      </Fold>
    </section>
  );
}

export function ShipTable() {
  const { sheet, notices, fields, errors } = described.value;
  const files = setup.value.files.filter((each) => ["ships", "workbook"].includes(each.kind));
  const rows = fields.map((each): [string][] => [[each.key], [each.meaning], [each.allowed]]);
  const columns = ["heading", "meaning", "allowed"];
  return (
    <section class="summary" aria-label="The roster">
      {!isLoaded.value && !isUsualKnown(false) ? (
        <p class="status">Loading the engine…</p>
      ) : errors.ships || files.some((each) => errors[`files.${each.name}`]) ? (
        <p>Your ships cannot be read yet.</p>
      ) : (
        <>
          <h3>The roster</h3>
          {sheet.map((table) => (
            <Grid key={table.title} table={table} />
          ))}
          <Notes notes={notices} />
          <button type="button" onClick={() => show("roster")}>
            See who beats whom
          </button>
        </>
      )}
      <Fold title="The columns that a sheet may have">
        <Grid table={{ kind: "table", title: "Columns", columns, rows, left_out: 0 }} />
      </Fold>
    </section>
  );
}
