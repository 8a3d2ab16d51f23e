import { described } from "../state/answers.ts";
import { fileError, open } from "../state/files.ts";
import { change, choose, replacing, setup, start, system } from "../state/store.ts";
import { Grid, Notes } from "./Blocks.tsx";
import { errorAt, Fold, Own, Problem } from "./fields.tsx";

function Loaded({ field, what }: { field: "workbook" | "trained"; what: string }) {
  const remove = () => replacing(`${what} was removed.`, () => change({ [field]: "" }));
  return setup.value[field] ? (
    <div>
      {what} is loaded.{" "}
      <button type="button" onClick={remove}>
        Remove it
      </button>
      <Problem text={errorAt(field)} />
    </div>
  ) : null;
}

export function OwnShips() {
  const { ships, workbook, strategies } = setup.value;
  return (
    <section class="own" aria-label="Your files">
      <Loaded field="workbook" what="A workbook" />
      {!workbook && (
        <Own
          field="ships"
          label="Paste ships from a spreadsheet"
          rows={9}
          hint="A row of headings, then a row for each ship. With a column headed base, a blank cell takes that ship's value."
        />
      )}
      {!ships && !workbook && (
        <button type="button" onClick={() => change({ ships: system.value.sheet })}>
          Show an example
        </button>
      )}
      <label class="field">
        Or drop a file on this page, or pick one
        <input
          type="file"
          multiple
          onChange={async ({ currentTarget }) => {
            await open(currentTarget.files ?? []);
            currentTarget.value = "";
          }}
        />
        <small>Ships (CSV, TSV, XLSX, Markdown, TOML), house rules, strategies or an expert.</small>
      </label>
      <Problem text={fileError.value} />
      <Loaded field="trained" what={`The expert "${start.trained}"`} />
      <Fold title="Your strategies" opens={!!strategies}>
        <Own field="strategies" label="Strategies, in TOML" rows={8} />
      </Fold>
    </section>
  );
}

export function ShipTable() {
  const { sheet, notices, fields, errors } = described.value;
  const rows = fields.map((each): [string][] => [[each.key], [each.meaning], [each.allowed]]);
  const columns = ["heading", "meaning", "allowed"];
  return (
    <section class="summary" aria-label="The roster">
      {errors.ships || errors.workbook ? (
        <p>Your ships cannot be read yet.</p>
      ) : (
        <>
          <h3>The roster</h3>
          {sheet.map((table) => (
            <Grid key={table.title} table={table} />
          ))}
          <Notes notes={notices} />
          <button type="button" onClick={() => choose({ view: "roster" })}>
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
