/** Files that come in, and files that go out. The engine reads and writes them all. */

import { signal } from "@preact/signals";
import { lead } from "../engine/pool.ts";
import { whatWentWrong } from "./answers.ts";
import { fromBase64, toBase64 } from "./bytes.ts";
import type { Request } from "./setup.ts";
import { change, choose, message, replacing, start, system } from "./store.ts";

export const fileError = signal("");

const TAKEN_AS = {
  ships: "your ships",
  workbook: "your ships",
  rules: "your house rules",
  strategies: "your strategies",
  trained: `a saved expert, which plays as "${start.trained}"`,
};

export async function open(files: Iterable<File>): Promise<void> {
  fileError.value = "";
  try {
    const found = await Promise.all(
      [...files].map(async (file) => {
        // One byte over is enough for the engine to refuse it.
        const bytes = new Uint8Array(await file.slice(0, start.most_bytes + 1).arrayBuffer());
        const given = { system: system.value.name, name: file.name, content: toBase64(bytes) };
        return { name: file.name, ...(await lead.call("sort", given)) };
      }),
    );
    const said = found.map(({ name, field, notices }, at) => {
      const twin = found.slice(at + 1).find((each) => TAKEN_AS[each.field] === TAKEN_AS[field]);
      if (twin) return `${name} was left out, as ${twin.name} is of the same kind.`;
      return [`${name} was taken as ${TAKEN_AS[field]}.`, ...notices].join(" ");
    });
    replacing(said.join(" "), () => {
      for (const { field, text } of found) {
        if (field === "ships" || field === "workbook") change({ ships: "", workbook: "" });
        change({ [field]: text, ...(field === "trained" && { trained_without: "" }) });
        choose({ view: field === "rules" ? "rules" : "ships" });
      }
    });
  } catch (error) {
    fileError.value = whatWentWrong(error);
    choose({ view: "ships" });
  }
}

export async function download(request: Request, kept: string, form: string): Promise<void> {
  try {
    const { files } = await lead.call("download", { ...request, kept, form });
    for (const [name, content] of Object.entries(files)) {
      const href = URL.createObjectURL(new Blob([fromBase64(content)]));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
  } catch (error) {
    message.value = whatWentWrong(error);
  }
}

export function takeDrops(): void {
  const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    open(event.dataTransfer?.files ?? []);
  });
}
