/** Starting the engine in a Pyodide that has its packages: in a worker, or as the site is built. */

import type { PyodideAPI } from "pyodide";
import { accelerate } from "./simd.ts";
import { solverKernel } from "./solver.ts";

export const PACKAGES = "packages.zip";
export const KERNELS = "kernels.wasm";

/** It is told the step, the share of it that is done, and the best so far. False ends the work. */
type GoingOn = (step: string, done: number, best: string) => boolean;
export type Call = ((method: string, json: string, goingOn: GoingOn) => string) & {
  /** Python may then wait for what it sends to a team of other workers. */
  callPromising(
    method: string,
    json: string,
    goingOn: GoingOn,
    team: number,
    send: (parcel: string) => Promise<string>,
  ): Promise<string>;
};

export function started(pyodide: PyodideAPI, kernels: Uint8Array<ArrayBuffer>): Call {
  accelerate(pyodide, kernels);
  pyodide.registerJsModule("solver_kernel", solverKernel);
  return pyodide.pyimport("weathergage._browser").call;
}
