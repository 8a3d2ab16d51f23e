/**
 * numpy's busiest loops, written again with WebAssembly's vector instructions.
 *
 * numpy's wheel has none, so it takes an int8 at a time where a desktop takes 32 or more.
 */

import binaryen from "binaryen";
import { elementwise } from "./elementwise.ts";
import { products } from "./products.ts";
import { get, number } from "./wat.ts";

const PARAMETERS = ["args", "sizes", "steps", "data"]; // of any loop of numpy's

/** Its exports are named as numpy names its loops, and are in the order of `originals`. */
export function kernels(): Uint8Array<ArrayBuffer> {
  const all = [...elementwise(), ...products()];
  const parameters = PARAMETERS.map((each) => `(param $${each} i32)`).join(" ");
  const functions = all.map(({ name, text }, at) => {
    const given = PARAMETERS.map(get).join(" ");
    const original = `(call_indirect $originals (type $loop) ${given} ${number(at)})`;
    return `(func (export "${name}") ${parameters} ${text(original)})`;
  });
  const module = binaryen.parseText(`(module
    (type $loop (func ${parameters}))
    (import "numpy" "memory" (memory 0))
    (import "numpy" "originals" (table $originals ${all.length} funcref))
    ${functions.join("\n")})`);
  module.setFeatures(binaryen.Features.SIMD128);
  if (!module.validate()) throw new Error("the kernels are not valid WebAssembly");
  return new Uint8Array(module.emitBinary());
}
