/**
 * Puts the kernels of `build/kernels` in the place of numpy's loops.
 *
 * A C function's address is a place in WebAssembly's table, so nothing of numpy itself changes.
 */

import type { PyodideAPI } from "pyodide";

// After an object's header and four ints, a ufunc has its loops, in the order of its `types`.
const ADDRESSES = `
import ctypes, numpy

def address(name):
    function, types = name.split()
    ufunc = getattr(numpy, function)
    loops = ctypes.POINTER(ctypes.c_uint32).from_address(id(ufunc) + 24)
    return loops[ufunc.types.index(types)]

address
`;

type Internals = { _module: { wasmTable: WebAssembly.Table; memory: WebAssembly.Memory } };

export function accelerate(pyodide: PyodideAPI, kernels: Uint8Array<ArrayBuffer>): void {
  if (!WebAssembly.validate(kernels)) return; // a browser with no vector instructions
  const { wasmTable, memory } = (pyodide as unknown as Internals)._module;
  const module = new WebAssembly.Module(kernels);
  const names = WebAssembly.Module.exports(module).map((each) => each.name);
  const address: (name: string) => number = pyodide.runPython(ADDRESSES);
  const places = names.map((each) => address(each));
  const originals = new WebAssembly.Table({ element: "anyfunc", initial: names.length });
  for (const [number, place] of places.entries()) originals.set(number, wasmTable.get(place));
  const { exports } = new WebAssembly.Instance(module, { numpy: { memory, originals } });
  for (const [number, name] of names.entries()) {
    wasmTable.set(places[number] as number, exports[name]);
  }
}
