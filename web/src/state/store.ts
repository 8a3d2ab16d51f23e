/** The visitor's work: a setup for each system, kept across reloads. */

import engine from "virtual:engine";
import { batch, computed, effect, signal } from "@preact/signals";
import * as v from "valibot";
import type { SystemInfo } from "../engine/api.ts";
import { BadLink, read } from "./link.ts";
import { fresh, type Setup, SetupSchema, VIEWS, type View } from "./setup.ts";

const Work = v.object({
  view: v.picklist(VIEWS),
  system: v.string(),
  setups: v.record(v.string(), SetupSchema),
});
const Kept = v.object({ work: Work, before: v.nullable(Work) });

export const { start } = engine;
const first = start.systems[0] as SystemInfo;
const KEY = `weathergage 1 ${new URL(".", location.href).pathname}`;
// The tab's own comes first, so that two tabs do not swap their work on a reload.
const STORES = ["sessionStorage", "localStorage"] as const;

function kept(): v.InferOutput<typeof Kept> {
  for (const store of STORES) {
    try {
      return v.parse(Kept, JSON.parse(window[store].getItem(KEY) ?? ""));
    } catch {
      // There is none, or the browser forbids it.
    }
  }
  return { work: { view: "battle", system: first.name, setups: {} }, before: null };
}

const found = kept();
const work = signal(found.work);
/** The work as it was, before a link, a file or a fresh start took its place. */
export const before = signal(found.before);
export const message = signal("");
export const isUnsaved = signal(false);
/** Whether the visitor has asked for long runs, since anything last came from elsewhere. */
export const mayRunLong = signal(!Object.keys(found.work.setups).length);

export const view = computed(() => work.value.view);
export const system = computed(
  () => start.systems.find((each) => each.name === work.value.system) ?? first,
);
const untouched = computed(() => fresh(system.value));
export const setup = computed(() => work.value.setups[system.value.name] ?? untouched.value);

export function choose(choice: { view?: View; system?: string }): void {
  work.value = { ...work.value, ...choice };
}

export function change(changes: Partial<Setup>): void {
  const setups = { ...work.value.setups, [system.value.name]: { ...setup.value, ...changes } };
  work.value = { ...work.value, setups };
}

/** With no value, the key goes back to what it was. */
export function set(key: string, value?: string): void {
  const { [key]: _, ...others } = setup.value.set;
  change({ set: value === undefined ? others : { ...setup.value.set, [key]: value } });
}

/** For a change that takes the place of some of the visitor's work. */
export function replacing(said: string, replace: () => void): void {
  batch(() => {
    before.value = Object.keys(work.value.setups).length ? work.value : null;
    message.value = said;
    mayRunLong.value = false;
    replace();
  });
}

export function undo(): void {
  batch(() => {
    work.value = before.value ?? work.value;
    dismiss();
  });
}

export function dismiss(): void {
  before.value = null;
  message.value = "";
}

function openLink(): void {
  if (location.hash.length < 2) return;
  try {
    const link = read(location.hash.slice(1));
    const names = start.systems.map((each) => each.name);
    if (!names.includes(link.setup.system)) {
      const name = link.setup.system.slice(0, 80);
      throw new BadLink(`It is for the system "${name}". Allowed: ${names.join(", ")}.`);
    }
    replacing("This setup came from a link.", () => {
      choose({ view: link.view, system: link.setup.system });
      change(link.setup);
    });
  } catch (error) {
    if (!(error instanceof BadLink)) throw error;
    message.value = `That link cannot be opened. ${error.message} Nothing was changed.`;
  }
  // Or a reload would open it again, over later changes.
  history.replaceState(null, "", location.pathname + location.search);
}

function save(text: string): boolean {
  const saved = STORES.map((store) => {
    try {
      window[store].removeItem(KEY);
      window[store].setItem(KEY, text);
      return true;
    } catch {
      return false;
    }
  });
  return saved.includes(true);
}

export function keepWork(): void {
  openLink();
  addEventListener("hashchange", openLink);
  effect(() => {
    const texts = [before.value, null].map((was) => ({ work: work.value, before: was }));
    isUnsaved.value = !texts.some((each) => save(JSON.stringify(each)));
  });
}
