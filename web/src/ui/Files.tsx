/** Picking files, and those that a setup has been given. */

import { openFiles, withFile } from "../state/files.ts";
import type { Dropped } from "../state/setup.ts";
import { change, changeAndTell, setup } from "../state/store.ts";
import { errorAt, Fold, Input, Problem } from "./fields.tsx";

export function PickFiles({ label, hint }: { label: string; hint: string }) {
  return (
    <label class="field">
      {label}
      <input
        type="file"
        multiple
        onChange={async ({ currentTarget }) => {
          await openFiles(currentTarget.files ?? []);
          currentTarget.value = "";
        }}
      />
      <small>{hint}</small>
    </label>
  );
}

function One({ file }: { file: Dropped }) {
  const { name, kind, text } = file;
  const error = errorAt(`files.${name}`);
  const others = setup.value.files.filter((each) => each !== file);
  const edit = (text: string) =>
    change({ files: withFile(setup.value, { ...file, text }) }, `files.${name}`);
  return (
    <Fold title={name} opens={!!error || kind === "rules"}>
      {kind === "workbook" ? (
        <Problem text={error} />
      ) : (
        <Input label={`The text of ${name}`} rows={8} value={text} error={error} onEdit={edit} />
      )}
      <button
        type="button"
        onClick={() => changeAndTell({ files: others }, `${name} was removed.`)}
      >
        Remove {name}
      </button>
    </Fold>
  );
}

export function DroppedFiles({ kinds }: { kinds: Dropped["kind"][] }) {
  const own = setup.value.files.filter((each) => kinds.includes(each.kind));
  return own.map((each) => <One key={each.name} file={each} />);
}
