/** Files that come in, and files that go out. A file adds to the setup, and only if it is sound. */

import { strFromU8, unzipSync } from "fflate";
import type { Sorted } from "../engine/api.ts";
import { lead, Refusal } from "../engine/pool.ts";
import { whatWentWrong } from "./answers.ts";
import { BadBackup, backupOf, isBackup, restore } from "./arrivals.ts";
import { fromBase64, toBase64 } from "./bytes.ts";
import { byPlace } from "./fleets.ts";
import { message } from "./messages.ts";
import { type Dropped, MOST_FILES, type Request, type Setup } from "./setup.ts";
import { saved } from "./shelf.ts";
import * as store from "./store.ts";

type Incoming = { name: string; bytes: Uint8Array };

const { start } = store;
const TAKEN_AS = {
  ships: "ships",
  workbook: "ships",
  rules: "house rules",
  strategies: "strategies",
  trained: `a saved expert, which plays as "${start.trained}"`,
};
const OURS =
  /^(command\.txt|trained_without\.json|(battle|compare|matrix|replay|encounter|voyage)\.json)$/;

/** In the place of any file of that name, as when the visitor has edited it and drops it again. */
export function withFile({ files }: Setup, file: Dropped): Dropped[] {
  const at = files.findIndex((each) => each.name === file.name);
  return at < 0 ? [...files, file] : files.with(at, file);
}

/** The files in a zip that the page made, or null for any other file. */
function unzipped({ name, bytes }: Incoming): Incoming[] | null {
  if (!name.toLowerCase().endsWith(".zip")) return null;
  let room = start.most_bytes;
  try {
    const filter = ({ originalSize }: { originalSize: number }) => {
      room -= originalSize;
      return room >= 0;
    };
    const inside = unzipSync(bytes, { filter });
    if (room < 0 || !inside["command.txt"]) return null;
    const names = inside["setup.json"]
      ? ["setup.json"]
      : Object.keys(inside).filter((each) => !OURS.test(each));
    return names.map((name) => ({ name, bytes: inside[name] as Uint8Array }));
  } catch {
    return null;
  }
}

/** It gives the setup's files with these added, less any that is unsound. */
async function sound(setup: Setup, given: Dropped[], errors: string[]): Promise<Dropped[]> {
  const files = given.reduce((files, each) => withFile({ ...setup, files }, each), setup.files);
  if (!given.length) return files;
  const found = await lead.call("describe", { setup: byPlace({ ...setup, files }) });
  const errorOf = (file: Dropped) => found.errors[`files.${file.name}`]?.replace(/^files\//, "");
  if (!given.some(errorOf)) return files;
  errors.push(...given.flatMap((each) => errorOf(each) ?? []));
  return sound(
    setup,
    given.filter((each) => !errorOf(each)),
    errors,
  );
}

async function take(sorted: Sorted[], errors: string[]): Promise<void> {
  const expert = sorted.findLast((each) => each.kind === "trained");
  const given = sorted.flatMap(({ name, kind, text }) =>
    kind === "trained" ? [] : [{ name, kind, text }],
  );
  const setup = store.setup.value;
  if (new Set([...setup.files, ...given].map((each) => each.name)).size > MOST_FILES) {
    throw new Refusal(`A setup may have up to ${MOST_FILES} files. Remove some, or start afresh.`);
  }
  const refused: string[] = [];
  const files = await sound(setup, given, refused);
  if (store.setup.value !== setup) return take(sorted, errors); // it was changed meanwhile
  errors.push(...refused);
  const taken = sorted.filter(
    (each) =>
      each === expert || files.some((file) => file.name === each.name && file.text === each.text),
  );
  for (const { name, kind } of sorted) {
    if (kind === "trained" && name !== expert?.name)
      errors.push(`${name} was left out, as a setup has one saved expert.`);
  }
  if (!taken.length) return;
  const said = taken.map(({ name, kind, notices }) => {
    const verb = setup.files.some((each) => each.name === name)
      ? "replaced its earlier copy,"
      : "was added";
    return [`${name} ${verb} as ${TAKEN_AS[kind]}.`, ...notices].join(" ");
  });
  if (expert && setup.trained && setup.trained !== expert.text) {
    said.push(`This is a copy of "${store.named().name}", which keeps the expert that it had.`);
    store.open(store.add(store.named()).made);
  }
  store.mayRunLong.value = false;
  store.show(taken.every((each) => each.kind === "rules") ? "rules" : "ships");
  const fields = { files, ...(expert && { trained: expert.text, trained_without: "" }) };
  store.changeAndTell(fields, said.join(" "), errors);
}

/** One byte over is enough for the engine to refuse it. */
async function bytesOf(file: File, isWhole = false): Promise<Uint8Array> {
  const part = file.slice(0, isWhole ? undefined : start.most_bytes + 1);
  return new Uint8Array(await part.arrayBuffer());
}

const unreadable = ({ name }: File) =>
  `${name} cannot be read. If it is a folder, drop the files that are in it.`;

/** It throws a `Refusal` for a file that is no character's sheet. */
export async function characterIn(file: File) {
  const bytes = await bytesOf(file).catch(() => Promise.reject(new Refusal(unreadable(file))));
  const system = store.system.value.name;
  return lead.call("character", { system, name: file.name, content: toBase64(bytes) });
}

export async function openFiles(given: Iterable<File>): Promise<void> {
  const [said, errors, sorted]: [string[], string[], Sorted[]] = [[], [], []];
  const incoming: Incoming[] = [];
  message.value = { text: "Reading…" };
  scrollTo(0, 0); // to the messages
  for (const file of [...given]) {
    try {
      const bytes = await bytesOf(file, isBackup(await file.slice(0, 200).text()));
      const inside = unzipped({ name: file.name, bytes });
      if (inside && inside[0]?.name !== "setup.json") store.startAfresh();
      incoming.push(...(inside ?? [{ name: file.name, bytes }]));
    } catch {
      errors.push(unreadable(file));
    }
  }
  for (const { name, bytes } of incoming) {
    try {
      if (isBackup(strFromU8(bytes.subarray(0, 200))))
        said.push(`${name}: ${restore(strFromU8(bytes))}`);
      else {
        const asked = { system: store.system.value.name, name, content: toBase64(bytes) };
        sorted.push(await lead.call("sort", asked));
      }
    } catch (error) {
      errors.push(error instanceof BadBackup ? `${name}: ${error.message}` : whatWentWrong(error));
    }
  }
  message.value = null;
  await take(sorted, errors).catch((error) => errors.push(whatWentWrong(error)));
  const text = said.join(" ") || "Your setup is as it was.";
  message.value ??= { text, ...(errors.length && { errors }) };
}

function save(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadBackup(): void {
  const all = saved.value.length ? saved.value : [store.named()];
  save(`weathergage-backup-${new Date().toISOString().slice(0, 10)}.json`, backupOf(all));
}

export async function download(request: Request, kept: string, form: string): Promise<void> {
  try {
    const backup = form === "zip" ? backupOf([store.named()]) : "";
    const { files } = await lead.call("download", { ...request, kept, form, backup });
    for (const [name, content] of Object.entries(files)) save(name, fromBase64(content));
  } catch (error) {
    message.value = { text: "", errors: [whatWentWrong(error)] };
  }
}

export function takeDrops(): void {
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event) || event.defaultPrevented) return; // a crew list takes its own
    event.preventDefault();
    openFiles(event.dataTransfer?.files ?? []);
  });
}
