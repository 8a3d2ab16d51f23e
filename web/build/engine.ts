/** A Vite plugin: the engine as a folder of the site, and the opening answer as a module. */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { loadPyodide } from "pyodide";
import type { Plugin } from "vite";
import type { Methods } from "../src/engine/api.ts";
import { KERNELS, PACKAGES, started } from "../src/engine/python.ts";
import { requestOf } from "../src/state/request.ts";
import { formOf, fresh, type Request } from "../src/state/setup.ts";
import { kernels } from "./kernels/index.ts";

const MODULE = "virtual:engine";
const RUNTIME = ["pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"];

async function built(root: string) {
  const home = join(root, "node_modules", "pyodide");
  const pyodide = await loadPyodide({ indexURL: home, stderr: console.error });
  pyodide.mountNodeFS("/project", join(root, ".."));
  const site: string = pyodide.runPython("import site; site.getsitepackages()[0]");
  const runFile = (name: string) =>
    pyodide.runPython(readFileSync(join(root, "build", name), "utf8"));
  runFile("pack.py");
  pyodide.globals.get("install")("/project", site);

  const fast = kernels();
  const names = WebAssembly.Module.exports(new WebAssembly.Module(fast)).map((each) => each.name);
  runFile("kernels/trial.py");
  const digests = () => names.map((each) => pyodide.globals.get("digest")(each));
  const expected = digests();
  const call = started(pyodide, fast);
  const wrong = digests().flatMap((each, at) => (each === expected[at] ? [] : names[at]));
  if (wrong.length) throw new Error(`these kernels differ from numpy: ${wrong.join(", ")}`);

  function ask<M extends keyof Methods>(method: M, given: Parameters<Methods[M]>[0]) {
    const reply = JSON.parse(call(method, JSON.stringify(given), () => true));
    if (!reply.value) throw new Error(`the engine refused ${method}: ${reply.refusal}`);
    return reply.value as ReturnType<Methods[M]>;
  }
  function answered(request: Request) {
    return ask("show", { ...request, tallies: [], final: true });
  }

  const start = ask("start", {});
  const [setup, ...others] = start.systems.map(fresh);
  if (!setup) throw new Error("the engine has no rule system");
  const request = requestOf("battle", setup);
  const opening = { request, described: ask("describe", { setup }), answer: answered(request) };
  // So that what these import is compiled too.
  for (const each of [setup, ...others]) {
    const { scenes } = ask("describe", { setup: each });
    ask("describe", { setup: { ...each, ships: "name,base\n\u00c9toile,sloop" } });
    ask("describe", { setup: { ...each, forms: [formOf({ kind: "stunt", name: "x" })] } });
    const staged = requestOf("battle", { ...each, scene: scenes[0]?.name ?? "" });
    ask("plan", staged);
    ask("provisional", { ...staged, by: "weights" });
    ask("trainings", staged);
  }

  pyodide.globals.get("pack")(site, "/tmp/packages.zip", "/tmp/stdlib.zip");
  const files: Record<string, Uint8Array> = {
    ...Object.fromEntries(RUNTIME.map((name) => [name, readFileSync(join(home, name))])),
    [PACKAGES]: pyodide.FS.readFile("/tmp/packages.zip"),
    [KERNELS]: fast,
    "python_stdlib.zip": pyodide.FS.readFile("/tmp/stdlib.zip"),
  };
  const digest = createHash("sha256");
  for (const content of Object.values(files)) digest.update(content);
  return { files, folder: `engine-${digest.digest("hex").slice(0, 10)}/`, start, opening };
}

export function engine(): Plugin {
  let root = "";
  let made: ReturnType<typeof built>;
  return {
    name: "engine",
    configResolved(config) {
      root = config.root;
    },
    buildStart() {
      made = built(root);
    },
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : null),
    async load(id) {
      if (id !== `\0${MODULE}`) return null;
      const { folder, start, opening } = await made;
      return `export default ${JSON.stringify({ folder, start, opening })}`;
    },
    async generateBundle() {
      const { files, folder } = await made;
      for (const [name, source] of Object.entries(files)) {
        this.emitFile({ type: "asset", fileName: folder + name, source });
      }
      const notices = ["../LICENSE", "../NOTICE"].map((each) => readFileSync(join(root, each)));
      this.emitFile({ type: "asset", fileName: "notices.txt", source: notices.join("\n") });
    },
  };
}
