/** The roster, as a table to edit. */

import { useState } from "preact/hooks";
import type { Control } from "../engine/api.ts";
import { described, describedSetup, isLoaded, request } from "../state/answers.ts";
import { namesIn } from "../state/crews.ts";
import { download } from "../state/files.ts";
import { LONGEST } from "../state/setup.ts";
import { change, changeAndTell, setup, show } from "../state/store.ts";
import { renamed, rowsOf, type Shown, withAnother, withValue } from "../state/table.ts";
import { Grid, Notes } from "./Blocks.tsx";
import {
  Button,
  choicesOf,
  errorAt,
  Fold,
  Input,
  isUsualKnown,
  Problem,
  Select,
  spaced,
  Tick,
} from "./fields.tsx";

function Cell({ row, control }: { row: Shown; control: Control }) {
  const { key, kind, choices } = control;
  const shared = {
    label: spaced(key),
    value: row.values[key] ?? "",
    error: errorAt(`table.${row.at}.${key}`),
    onEdit: (value: string) =>
      change(withValue(setup.value, described.value, row, key, value), `table ${row.name} ${key}`),
  };
  if (choices.length) return <Select {...shared} choices={choicesOf(control)} />;
  return <Input {...shared} {...(kind === "whole" && { keys: "numeric" })} />;
}

function Ship({ row, columns }: { row: Shown; columns: Control[] }) {
  const remove = () =>
    changeAndTell(
      { table: setup.value.table.toSpliced(row.at, 1) },
      `The table's ${row.name} was removed.`,
    );
  return (
    <fieldset class="ship" aria-label={row.name || "A ship with no name"}>
      {row.added ? (
        <Input
          label="name"
          class="name"
          value={row.name}
          error={errorAt(`table.${row.at}.name`)}
          onEdit={(name) => change(renamed(setup.value, row, name), `table ${row.at}`)}
        />
      ) : (
        <b class="name">{row.name}</b>
      )}
      {columns.map((each) => (
        <Cell key={each.key} row={row} control={each} />
      ))}
      {row.at >= 0 && (
        <button type="button" aria-label={`Remove ${row.name}`} onClick={remove}>
          ✕
        </button>
      )}
      {row.characters && <small class="aboard">Aboard: {namesIn(row.characters)}</small>}
    </fieldset>
  );
}

function Ships() {
  const { fields, notices } = described.value;
  const [isWide, setWide] = useState(false);
  const rows = rowsOf(setup.value, described.value, describedSetup.value);
  const differs = ({ key }: Control) => new Set(rows.map((each) => each.values[key])).size > 1;
  const [stats, others] = [
    fields.filter((each) => each.required),
    fields.filter((each) => !each.required),
  ];
  const columns = isWide ? [...stats, ...others] : stats;
  const unseen = isWide ? [] : others.filter(differs);
  return (
    <>
      <h3>The roster</h3>
      {rows.map((row, at) => (
        <Ship key={at} row={row} columns={columns} />
      ))}
      <Problem text={errorAt("table")} />
      <Tick checked={isWide} onTick={setWide}>
        Show every column
        {unseen.length > 0 && (
          <small>
            {" "}
            (the ships also differ in {unseen.map((each) => spaced(each.key)).join(", ")})
          </small>
        )}
      </Tick>
      <Notes notes={notices} />
      <div class="buttons">
        <Button
          label="Add a ship"
          isOff={rows.length >= LONGEST}
          act={() => change(withAnother(setup.value, described.value, rows))}
        />
        <Button label="See who beats whom" act={() => show("roster")} />
      </div>
      <h3>Stat blocks for a rulebook</h3>
      <div class="buttons">
        <Button label="A page to print" act={() => download(request.value, "", "html")} />
        <Button label="As Markdown" act={() => download(request.value, "", "md")} />
      </div>
    </>
  );
}

export function ShipTable() {
  const { fields, errors } = described.value;
  const files = setup.value.files.filter((each) => ["ships", "workbook"].includes(each.kind));
  const rows = fields.map((each): [string][] => [
    [spaced(each.key)],
    [each.meaning],
    [each.allowed],
  ]);
  const columns = ["heading", "meaning", "allowed"];
  return (
    <section class="summary" aria-label="The roster">
      {!isLoaded.value && !isUsualKnown(false) && !setup.value.table.length ? (
        <p class="status">Loading the engine…</p>
      ) : errors.ships || files.some((each) => errors[`files.${each.name}`]) ? (
        <p>Your ships cannot be read yet.</p>
      ) : (
        <Ships />
      )}
      <Fold title="What the columns mean">
        <Grid table={{ kind: "table", title: "Columns", columns, rows, left_out: 0 }} />
      </Fold>
    </section>
  );
}
