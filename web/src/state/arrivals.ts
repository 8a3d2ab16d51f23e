/** Setups that come from elsewhere: a link, a backup, or an earlier release. Each opens as a new one. */

import * as v from "valibot";
import { BadLink, read } from "./link.ts";
import { message } from "./messages.ts";
import { requestOf } from "./request.ts";
import { type Setup, SetupSchema, VIEWS } from "./setup.ts";
import { HOME, Named, type Saved, saved } from "./shelf.ts";
import { add, open, start, stay } from "./store.ts";

const [KIND, FORMAT] = ["weathergage backup", 1];
const Backup = v.object({ format: v.literal(FORMAT), setups: v.array(Named) });
export class BadBackup extends Error {}

function strangeSystem({ setup }: Pick<Named, "setup">): string {
  const names = start.systems.map((each) => each.name);
  const said = `It is for the system "${setup.system.slice(0, 80)}". Allowed: ${names.join(", ")}.`;
  return names.includes(setup.system) ? "" : said;
}

/** `fragment` is the end of an address, with its #. */
export function openLink(fragment: string): void {
  if (fragment.length < 2) return;
  try {
    const { view, setup, opponents } = read(fragment.slice(1));
    if (strangeSystem({ setup })) throw new BadLink(strangeSystem({ setup }));
    const built = opponents
      ? [
          {
            ...requestOf(view === "voyage" ? view : "encounter", setup),
            kept: "",
            brief: opponents,
          },
        ]
      : [];
    const more = saved.value.length ? " Your others are in the list of setups." : "";
    // The address loses the link, or a reload would open it again.
    open(add({ name: "From a link", view, setup, built }).made, view, "replaceState");
    message.value = { text: `This setup came from a link.${more}` };
  } catch (error) {
    if (!(error instanceof BadLink)) throw error;
    stay();
    message.value = {
      text: "",
      errors: [`That link cannot be opened. ${error.message} Nothing was changed.`],
    };
  }
}

export function backupOf(all: Named[]): string {
  const setups = all.map(({ name, view, setup, built }) => ({ name, view, setup, built }));
  return JSON.stringify({ kind: KIND, format: FORMAT, setups });
}

export const isBackup = (beginning: string) => beginning.includes(`"${KIND}"`);

const isSame = (one: Setup, other?: Setup) => JSON.stringify(one) === JSON.stringify(other);
const isHere = ({ name, setup }: Named) =>
  saved.value.find((each) => each.name === name && isSame(each.setup, setup));

/** It gives what to tell the visitor. A setup that is here already, just as it was, is not added again. */
export function restore(text: string): string {
  let data: { format?: unknown };
  try {
    data = JSON.parse(text);
  } catch {
    throw new BadBackup("It is damaged, or was cut short.");
  }
  const found = v.safeParse(Backup, data, { abortEarly: true });
  if (!found.success) {
    const [issue] = found.issues;
    const wrong = `${v.getDotPath(issue) ?? "its content"}: ${issue.message}`.slice(0, 300);
    throw new BadBackup(`It is damaged, or needs a later weathergage (${wrong}).`);
  }
  const { setups } = found.output;
  const strange = setups.map(strangeSystem).find(Boolean);
  if (strange) throw new BadBackup(strange);
  const added = setups.filter((each) => !isHere(each)).length;
  const latest = setups
    .toReversed()
    .map((each) => isHere(each) ?? add(each).made)
    .at(-1);
  if (latest) open(latest, latest.view);
  const known = added < setups.length ? ` ${setups.length - added} were here already.` : "";
  return `${added} setup${added === 1 ? " was" : "s were"} added to yours.${known}`;
}

const Work = v.object({
  view: v.picklist(VIEWS),
  system: v.string(),
  setups: v.record(v.string(), SetupSchema),
});
/** The first release kept a setup for each system, and those from before the last link or file. */
const FirstRelease = v.object({ work: Work, before: v.nullable(Work) });

/** They are taken out of their old place only once they are in the new one. */
export function moveFirstRelease(): void {
  const key = `weathergage 1 ${HOME}`;
  const stores: Promise<boolean>[] = [];
  const emptied: Storage[] = [];
  let opening: Saved | undefined;
  // The tab's own comes last, so it is the one that opens.
  for (const store of ["localStorage", "sessionStorage"] as const) {
    let found: v.InferOutput<typeof FirstRelease>;
    try {
      found = v.parse(FirstRelease, JSON.parse(window[store].getItem(key) ?? ""));
    } catch {
      continue; // there is none, or the browser forbids it
    }
    emptied.push(window[store]);
    for (const [work, name] of [
      [found.before, "My earlier setup"],
      [found.work, "My setup"],
    ] as const) {
      for (const setup of Object.values(work?.setups ?? {})) {
        const isUnchanged = isSame(setup, found.work.setups[setup.system]);
        if (work !== found.work && isUnchanged) continue;
        let own = saved.value.find((each) => isSame(each.setup, setup));
        if (!own) {
          const { made, stored } = add({ name, view: found.work.view, setup, built: [] });
          own = made;
          stores.push(stored);
        }
        if (work === found.work && setup.system === work.system) opening = own;
      }
    }
  }
  if (opening) open(opening, opening.view, "replaceState");
  Promise.all(stores).then((stored) => {
    if (stored.every(Boolean)) for (const store of emptied) store.removeItem(key);
  });
}
