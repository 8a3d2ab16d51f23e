/** The list of setups, with Undo and Redo; and naming, copying, deleting and backing them up. */

import { useEffect, useState } from "preact/hooks";
import { downloadBackup } from "../state/files.ts";
import { sidesOf } from "../state/fleets.ts";
import { message } from "../state/messages.ts";
import { find, isPersistent, keep, remove, saved, unreadable } from "../state/shelf.ts";
import * as store from "../state/store.ts";
import { PickFiles } from "./Files.tsx";
import { Button, Input } from "./fields.tsx";

export function afresh(): void {
  const was = store.stored.value?.name;
  store.startAfresh();
  message.value = {
    text: `This is a fresh start.${was ? ` "${was}" is in the list of setups.` : ""}`,
  };
}

function copy(): void {
  const from = store.storedNow();
  store.open(store.add(store.named()).made);
  message.value = { text: `This is a copy of "${from.name}".` };
}

function deleteIt(): void {
  const gone = store.stored.value;
  if (!gone) return;
  remove(gone);
  const [next] = saved.value;
  if (next) store.open(next);
  else store.startAfresh();
  const act = () => store.open(store.add(gone, gone.id).made);
  message.value = {
    text: `"${gone.name}" was deleted.`,
    undo: { act, holds: () => !find(gone.id) },
  };
}

function Manage() {
  const own = store.stored.value;
  const rename = (name: string) => keep({ ...(own ?? store.storedNow()), name });
  return (
    <section class="manage" aria-label="Your setups">
      <Input label="The name of this setup" value={own?.name ?? ""} onEdit={rename} />
      <div class="buttons">
        <Button label="New setup" act={afresh} />
        <Button label="Make a copy" act={copy} />
        <Button label="Delete this setup" act={deleteIt} isOff={!own} />
        <Button label="Download a backup" act={downloadBackup} />
      </div>
      <PickFiles label="Open a backup" hint="Its setups are added to those that you have." />
      <p class="note">
        Setups are kept in this browser alone.{" "}
        {!isPersistent.value &&
          "It has not promised to keep them if it runs short of room, so keep a backup. "}
        {unreadable.value > 0 &&
          `${unreadable.value} more are damaged, or need a later weathergage.`}
      </p>
    </section>
  );
}

/** A text field has an undo of its own. */
function onKey(event: KeyboardEvent): void {
  const isText = (event.target as Element).matches?.("input[type=text], textarea");
  const key = event.key?.toLowerCase();
  if (isText || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key)) return;
  event.preventDefault();
  (key === "y" || event.shiftKey ? store.redo : store.undo)();
}

export function Setups() {
  const [isOpen, setOpen] = useState(false);
  const own = store.stored.value;
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  function choose(id: string) {
    const chosen = find(id);
    if (chosen) store.open(chosen);
  }
  return (
    <div class="setups">
      <select
        aria-label="Setup"
        value={own?.id ?? ""}
        onChange={(event) => choose(event.currentTarget.value)}
      >
        {!own && <option value="">A new setup</option>}
        {saved.value.map(({ id, name, setup }) => (
          <option key={id} value={id}>
            {name || "No name"}: {sidesOf(setup)}
          </option>
        ))}
      </select>
      <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        Manage
      </button>
      <Button label="Undo" act={store.undo} isOff={!store.canUndo.value} />
      <Button label="Redo" act={store.redo} isOff={!store.canRedo.value} />
      {isOpen && <Manage />}
    </div>
  );
}
