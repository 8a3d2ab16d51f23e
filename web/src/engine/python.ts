/** Starting the engine in a Pyodide that has its packages: in a worker, or as the site is built. */

import type { PyodideAPI } from "pyodide";
import { accelerate } from "./simd.ts";
import { solverKernel } from "./solver.ts";

export const PACKAGES = "packages.zip";
export const KERNELS = "kernels.wasm";

/** `goingOn` is told the step and the share of it that is done. False ends the work. */
export type Call = (
  method: string,
  json: string,
  goingOn: (step: string, done: number) => boolean,
) => string;

export function started(pyodide: PyodideAPI, kernels: Uint8Array<ArrayBuffer>): Call {
  accelerate(pyodide, kernels);
  pyodide.registerJsModule("solver_kernel", solverKernel);
  return pyodide.pyimport("weathergage._browser").call;
}
