/**
 * The named setups, in IndexedDB.
 *
 * Each save adds a new version, and removes only the versions that it was made from. So two tabs
 * cannot erase each other's work, and a save needs no read that a closing tab would cut short.
 */

import { batch, signal } from "@preact/signals";
import { type IDBPDatabase, openDB } from "idb";
import * as v from "valibot";
import { Fields, SetupSchema, VIEWS } from "./setup.ts";

/** An encounter or a voyage, with the setup that it was built for. One from a link has only its `brief`. */
const Built = v.object({
  view: v.optional(v.picklist(VIEWS), "encounter"),
  setup: SetupSchema,
  kept: v.string(),
  brief: v.string(),
});
/** Each holds the fields to put back. */
const Steps = v.fallback(v.array(v.partial(Fields)), () => []);
export const Named = v.object({
  name: v.string(),
  view: v.picklist(VIEWS),
  setup: SetupSchema,
  built: v.optional(v.array(Built), () => []),
});
const Saved = v.object({
  ...Named.entries,
  id: v.string(),
  version: v.string(),
  changed: v.number(),
  past: Steps,
  future: Steps,
});
export type Built = v.InferOutput<typeof Built>;
export type Named = v.InferOutput<typeof Named>;
export type Saved = v.InferOutput<typeof Saved>;

export const HOME = new URL(".", location.href).pathname;
const [NAME, STORE] = [`weathergage ${HOME}`, "setups"];
const LONGEST_WAIT_MS = 3000;

export const saved = signal<Saved[]>([]);
/** The ids of those that could not be stored as they now are. */
export const unstored = signal<string[]>([]);
/** How many are damaged or from a later release. They are left as they are. */
export const unreadable = signal(0);
export const isPersistent = signal(false);

const otherTabs = new BroadcastChannel(NAME);
/** For each setup with a save under way or failed: the versions that the next must remove. */
const replaced = new Map<string, string[]>();
let database: IDBPDatabase | undefined;
let hasAsked = false;

export const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");
export const find = (id: string) => saved.value.find((each) => each.id === id);

async function opened(): Promise<IDBPDatabase> {
  const forget = () => {
    database?.close();
    database = undefined;
  };
  database = await openDB(NAME, 1, {
    upgrade: (made) => void made.createObjectStore(STORE, { keyPath: "version" }),
    blocking: forget,
    terminated: forget,
  });
  return database;
}

/** All or nothing. Where the database is open, it is under way before this returns. */
async function write(added: Saved | null, removed: string[]): Promise<void> {
  const transaction = (database ?? (await opened())).transaction(STORE, "readwrite");
  const { store, done } = transaction;
  done.catch(() => {}); // a `put` that throws is told of instead
  const steps = [added && store.put(added), ...removed.map((each) => store.delete(each))];
  transaction.commit?.();
  await Promise.all([...steps, done]);
  otherTabs.postMessage("changed");
}

/** Or the browser may clear the store when it is short of room. */
function askToPersist(): void {
  if (hasAsked) return;
  hasAsked = true;
  navigator.storage?.persist?.().then((granted) => {
    isPersistent.value = granted;
  }, console.warn);
}

/** It gives whether the setup was stored. Either way this tab has it. */
export async function keep(given: Omit<Saved, "version" | "changed">): Promise<boolean> {
  const { id } = given;
  const next = { ...given, version: newId(), changed: Date.now() };
  const removed = [...(replaced.get(id) ?? []), ...[find(id)?.version ?? []].flat()];
  replaced.set(id, removed);
  saved.value = [next, ...saved.value.filter((each) => each.id !== id)];
  askToPersist();
  const isStored = await write(next, removed).then(
    () => true,
    () => false,
  );
  if (find(id) !== next) return isStored;
  if (isStored) replaced.delete(id);
  unstored.value = [...unstored.value.filter((each) => each !== id), ...(isStored ? [] : [id])];
  return isStored;
}

export function keepAgain(): void {
  for (const each of saved.value) if (unstored.value.includes(each.id)) keep(each);
}

export async function remove({ id, version }: Saved): Promise<void> {
  const removed = [...(replaced.get(id) ?? []), version];
  replaced.delete(id);
  saved.value = saved.value.filter((each) => each.id !== id);
  unstored.value = unstored.value.filter((each) => each !== id);
  // One that cannot be removed is back on the next visit.
  await write(null, removed).then(keepAgain, console.warn);
}

/** What other tabs have stored, with what this one has yet to. */
async function refresh(refreshed: (before: Saved[]) => void): Promise<void> {
  const before = saved.peek();
  const rows = await (database ?? (await opened())).getAll(STORE);
  if (saved.peek() !== before) return refresh(refreshed);
  const ours = new Map(before.map((each) => [each.version, each]));
  const gone = new Set([...replaced.values()].flat());
  const found = before.filter(
    (each) => replaced.has(each.id) || rows.some((row) => row.version === each.version),
  );
  const others = rows.filter((row) => !ours.has(row.version) && !gone.has(row.version));
  const read = others.map((row) => v.safeParse(Saved, row));
  for (const { success, output } of read) {
    if (!success) continue;
    // Two tabs may each have changed one setup.
    const isTwin = found.some((each) => each.id === output.id);
    found.push(
      isTwin ? { ...output, id: output.version, name: `${output.name} (other tab)` } : output,
    );
  }
  unreadable.value = read.filter((each) => !each.success).length;
  batch(() => {
    saved.value = found.sort((one, other) => other.changed - one.changed);
    refreshed(before);
  });
}

/** `refreshed` is told what this tab had, whenever another may have changed that. */
export async function openShelf(refreshed: (before: Saved[]) => void): Promise<void> {
  let latest = Promise.resolve();
  function again() {
    latest = latest.then(() => refresh(refreshed)).catch(console.warn);
    return latest;
  }
  otherTabs.onmessage = again;
  addEventListener("pageshow", (event) => event.persisted && again());
  addEventListener("beforeunload", (event) => unstored.value.length && event.preventDefault());
  navigator.storage?.persisted?.().then((granted) => {
    isPersistent.value ||= granted;
  }, console.warn);
  // A browser that forbids storage may never answer.
  await Promise.race([again(), new Promise((wake) => setTimeout(wake, LONGEST_WAIT_MS))]);
}
