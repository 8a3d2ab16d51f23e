/** The setup that this tab has open: where the visitor is, and changes that can be undone. */

import engine from "virtual:engine";
import { batch, computed, signal } from "@preact/signals";
import * as v from "valibot";
import type { SystemInfo } from "../engine/api.ts";
import { formsWithout } from "./crews.ts";
import { SIDES, setting, withoutChanges } from "./fleets.ts";
import { message } from "./messages.ts";
import { alone, fresh, type Setup, VIEWS, type View } from "./setup.ts";
import { find, HOME, keep, type Named, newId, type Saved, saved } from "./shelf.ts";

/** It is kept in the tab's history, so Back returns to it. A setup is stored once it is changed. */
const Place = v.object({
  id: v.string(),
  system: v.string(),
  view: v.picklist(VIEWS),
  /** Two ships of the roster, in place of the setup's own sides. */
  pair: v.optional(v.tuple([v.string(), v.string()])),
});
type Place = v.InferOutput<typeof Place>;
type Step = Saved["past"][number];

export const { start } = engine;
const first = start.systems[0] as SystemInfo;
const LAST_PLACE = `weathergage place ${HOME}`;
const [MOST_STEPS, MOST_LETTERS, PAUSE_MS] = [200, 4_000_000, 2000];

const place = signal<Place>({ id: newId(), system: first.name, view: "battle" });
/** Whether the visitor has asked for long runs, since anything last came from elsewhere. */
export const mayRunLong = signal(true);
let typing = { field: "", until: 0 };
let changedHere = "";

export const view = computed(() => place.value.view);
export const pair = computed(() => place.value.pair);
export const openId = computed(() => place.value.id);
export const stored = computed(() => find(place.value.id));
export const system = computed(() => {
  const name = stored.value?.setup.system ?? place.value.system;
  return start.systems.find((each) => each.name === name) ?? first;
});
const untouched = computed(() => fresh(system.value));
const own = computed(() => stored.value?.setup ?? untouched.value);
export const setup = computed((): Setup => {
  if (!pair.value) return own.value;
  const [a, b] = pair.value.map((ship) => alone(ship, own.value.play));
  const [set, forms] = [withoutChanges(own.value.set, SIDES), formsWithout(own.value, SIDES)];
  return { ...own.value, ...(a && b && { a, b }), set, forms };
});

function go(to: Place, how: "pushState" | "replaceState" = "pushState"): void {
  place.value = to;
  typing = { field: "", until: 0 };
  history[how](to, "", location.pathname + location.search);
  try {
    localStorage.setItem(LAST_PLACE, JSON.stringify(to));
  } catch {
    // A new tab then opens the setup that was changed last.
  }
}

/** A pair from the roster lasts until the visitor goes back to the whole roster. */
export function show(view: View): void {
  const { pair, ...rest } = place.value;
  const keepsPair = pair && ["battle", "rules", "replay"].includes(view);
  if (view !== place.value.view) go({ ...rest, view, ...(keepsPair && { pair }) });
}

export function showPair(ships?: [string, string]): void {
  const { pair: _, ...rest } = place.value;
  go({ ...rest, view: "battle", ...(ships && { pair: ships }) });
}

export function open({ id, setup }: Saved, to = view.value, how?: "replaceState"): void {
  batch(() => {
    message.value = null;
    mayRunLong.value = false;
    go({ id, system: setup.system, view: to }, how);
  });
}

export function startAfresh(name = system.value.name): void {
  message.value = null;
  go({ id: newId(), system: name, view: view.value });
}

export function chooseSystem(name: string): void {
  const latest = saved.value.find((each) => each.setup.system === name);
  if (latest) open(latest);
  else startAfresh(name);
}

function unused(name: string): string {
  const taken = new Set(saved.value.map((each) => each.name));
  let [found, number] = [name, 1];
  while (taken.has(found)) found = `${name} ${++number}`;
  return found;
}

/** Stores it beside the others. `stored` is whether the browser took it. */
export function add(named: Named, id = newId()): { made: Saved; stored: Promise<boolean> } {
  const stored = keep({ past: [], future: [], ...named, id, name: unused(named.name) });
  return { made: find(id) as Saved, stored };
}

/** The setup as it is shown, under its name. */
export function named(): Named {
  const name = pair.value?.join(" v ") ?? stored.value?.name ?? "My setup";
  return { name, view: view.value, setup: setup.value, built: stored.value?.built ?? [] };
}

/** What is shown, which is stored now if it was not yet. A pair becomes a setup of its own. */
export function storedNow(): Saved {
  if (stored.value && !pair.value) return stored.value;
  return batch(() => {
    const { made } = add(named(), pair.value ? newId() : place.value.id);
    const from = pair.value && stored.value?.name;
    if (from)
      message.value = { text: `This pair is now a setup of its own. "${from}" is as it was.` };
    go({ id: made.id, system: made.setup.system, view: view.value }, "replaceState");
    return made;
  });
}

function now(fields: Step): Step {
  return Object.fromEntries(
    Object.keys(fields).map((key) => [key, setup.value[key as keyof Setup]]),
  );
}

/** The latest of them, as a step may hold a whole file. */
function bounded(steps: Step[]): Step[] {
  let room = MOST_LETTERS;
  const last = steps.findLastIndex(({ files = [], ...others }, at) => {
    const texts = [...Object.values(others), ...files.map((each) => each.text)];
    room -= texts.reduce((sum, each) => sum + (typeof each === "string" ? each.length : 0), 0);
    return at < steps.length - MOST_STEPS || (room < 0 && at < steps.length - 1);
  });
  return steps.slice(last + 1);
}

function put(from: Saved, fields: Step, steps: Pick<Saved, "past" | "future">): void {
  changedHere = from.id;
  // An error was about the setup as it was.
  const { errors, ...told } = message.value ?? { text: "" };
  if (errors) message.value = told.undo ? told : null;
  keep({ ...from, ...steps, view: view.value, setup: { ...from.setup, ...fields } });
}

/** Keys that are typed into one `field` without a pause make one step. */
export function change(fields: Step, field = ""): void {
  batch(() => {
    const from = storedNow();
    const goesOn = field && field === typing.field && Date.now() < typing.until;
    const step = { ...now(fields), ...(goesOn && from.past.at(-1)) };
    put(from, fields, {
      past: bounded([...from.past.slice(0, goesOn ? -1 : undefined), step]),
      future: [],
    });
    typing = { field, until: Date.now() + PAUSE_MS };
  });
}

/** With no value, the key goes back to what it was. */
export function set(key: string, value?: string): void {
  change(setting(setup.value, key, value), key);
}

/** A change with an Undo of its own, which leaves any later change to other fields in place. */
export function changeAndTell(fields: Step, text: string, errors?: string[]): void {
  batch(() => {
    const before = now(fields);
    change(fields);
    const { id } = place.value;
    const isAsLeft = ([key, each]: [string, unknown]) => setup.value[key as keyof Setup] === each;
    const holds = () => place.value.id === id && Object.entries(fields).every(isAsLeft);
    message.value = {
      text,
      ...(errors?.length && { errors }),
      undo: { act: () => change(before), holds },
    };
  });
}

export const canUndo = computed(() => !pair.value && !!stored.value?.past.length);
export const canRedo = computed(() => !pair.value && !!stored.value?.future.length);

export function undo(): void {
  const [from, step] = [stored.value, stored.value?.past.at(-1)];
  if (!from || !step || pair.value) return;
  typing = { field: "", until: 0 };
  put(from, step, { past: from.past.slice(0, -1), future: [...from.future, now(step)] });
}

export function redo(): void {
  const [from, step] = [stored.value, stored.value?.future.at(-1)];
  if (!from || !step || pair.value) return;
  put(from, step, { past: [...from.past, now(step)], future: from.future.slice(0, -1) });
}

/** This tab follows another's changes, unless it has work of its own in that setup. */
export function keepOwnWork(before: Saved[]): void {
  const ours = before.find((each) => each.id === place.value.id);
  if (!ours || ours === stored.value || ours.id !== changedHere) return;
  const { made } = add(ours);
  place.value = { ...place.value, id: made.id };
  history.replaceState(place.value, "");
  message.value = {
    text: `Another tab changed "${ours.name}". What you have here is kept as "${made.name}".`,
  };
}

function lastPlace(): unknown {
  try {
    return JSON.parse(localStorage.getItem(LAST_PLACE) ?? "");
  } catch {
    return null; // there is none, or the browser forbids it
  }
}

/** To where this tab was before a reload, or else to where the visitor last was. */
export function resume(): void {
  const [here, last] = [history.state, lastPlace()].map((each) => v.safeParse(Place, each));
  const [latest] = saved.value;
  if (here?.success) place.value = here.output;
  else if (last?.success && find(last.output.id)) place.value = last.output;
  else if (latest) place.value = { id: latest.id, system: latest.setup.system, view: latest.view };
  else if (last?.success) place.value = { ...last.output, id: newId() };
  mayRunLong.value = !stored.value;
  history.replaceState(place.value, "");
  addEventListener("popstate", ({ state }) => {
    const found = v.safeParse(Place, state);
    if (!found.success) return; // a link, which opens by itself
    message.value = null;
    go(found.output, "replaceState");
  });
}

/** After a link that opened nothing. */
export function stay(): void {
  go(place.value, "replaceState");
}
