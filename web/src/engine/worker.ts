/** One Python, which does one thing at a time. */

import type { loadPyodide } from "pyodide";
import { type Call, KERNELS, PACKAGES, started } from "./python.ts";

export type Order = {
  id: number;
  method: string;
  json: string;
  token: string;
  folder: string;
  team: number;
};
/** What another worker made of a parcel. It is empty if that failed. */
export type Delivery = { parcel: number; done: string };
export type News = { id: number } & (
  | { step: string; done: number; best: string }
  | { parcel: number; json: string }
  | { reply: string }
  | { failure: string }
);

const EVERY_MS = 60;
let python: Promise<Call> | undefined;

async function fetched(address: string) {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address}: ${response.status} ${response.statusText}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Pyodide only logs it when its WebAssembly cannot be had, and then waits for ever. */
function failureToInstantiate(): Promise<never> {
  const instantiate = WebAssembly.instantiateStreaming;
  return new Promise((_, reject) => {
    addEventListener("unhandledrejection", (event) => {
      event.preventDefault();
      reject(event.reason);
    });
    WebAssembly.instantiateStreaming = (...given) => {
      const made = instantiate(...given);
      made.catch(reject);
      return made;
    };
  });
}

async function load(folder: string): Promise<Call> {
  const runtime = import(/* @vite-ignore */ `${folder}pyodide.mjs`);
  const [pyodide, packages, kernels] = await Promise.all([
    runtime.then((found: { loadPyodide: typeof loadPyodide }) =>
      found.loadPyodide({ indexURL: folder, stderr: console.warn }),
    ),
    fetched(folder + PACKAGES),
    fetched(folder + KERNELS),
  ]);
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(packages, "zip", { extractDir });
  return started(pyodide, kernels);
}

/**
 * A busy worker gets no messages, and shared memory needs headers that a static host may not send.
 * But it can still read a blob, until the page revokes that.
 */
function isWanted(token: string): boolean {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", token, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

// Where blobs cannot be read in that way, cancelled work runs to its end and is thrown away.
const canCancel = isWanted(URL.createObjectURL(new Blob(["."])));
const tell = (news: News) => postMessage(news);

const canWait = "Suspending" in WebAssembly;
const awaited = new Map<number, (done: string) => void>();
let parcels = 0;

function send(id: number, json: string): Promise<string> {
  return new Promise((deliver) => {
    awaited.set(++parcels, deliver);
    tell({ id, parcel: parcels, json });
  });
}

addEventListener("message", async ({ data }: MessageEvent<Order | Delivery>) => {
  if ("parcel" in data) {
    awaited.get(data.parcel)?.(data.done);
    awaited.delete(data.parcel);
    return;
  }
  const { id, method, json, token, folder, team } = data;
  let due = 0;
  function goingOn(step: string, done: number, best: string): boolean {
    if (performance.now() < due) return true;
    if (step) tell({ id, step, done, best });
    const wanted = !canCancel || !token || isWanted(token);
    due = performance.now() + EVERY_MS;
    return wanted;
  }
  try {
    python ??= Promise.race([failureToInstantiate(), load(folder)]);
    const call = await python;
    const work = () =>
      team && canWait
        ? call.callPromising(method, json, goingOn, team, (parcel) => send(id, parcel))
        : call(method, json, goingOn);
    tell({ id, reply: goingOn("", 0, "") ? await work() : "{}" });
  } catch (error) {
    tell({ id, failure: String(error).trim().split("\n").at(-1) ?? "" });
  }
});
