/** Kernels that do the whole vectors of plain rows, and leave the rest to numpy's own loop. */

import { FLAG, type Loop, loops, ONES } from "./formulas.ts";
import {
  add,
  all,
  counting,
  get,
  is,
  type Kernel,
  locals,
  number,
  rotated,
  times,
  unpacked,
} from "./wat.ts";

const VECTOR: Record<string, string> = { a: "x", b: "y" };
const at = (operand: string, bytes: number) => add(get(operand), times(get("at"), bytes));

/** A comparison of wide numbers takes several vectors to fill one with flags. */
function packed(parts: string[]): string {
  const [from, to] = parts.length > 2 ? ["i32x4", "i16x8"] : ["i16x8", "i8x16"];
  if (parts.length === 1) return parts.join();
  return packed(
    parts.flatMap((each, n) => (n % 2 ? [] : `(${to}.narrow_${from}_s ${each} ${parts[n + 1]})`)),
  );
}

/** For one choice of which operands are single numbers. */
function mapping(loop: Loop, single: string[]): string {
  const { bytes, sign } = loop.in;
  const inputs = loop.operands.slice(0, -1);
  const rows = inputs.filter((each) => !single.includes(each));
  const parts = Array.from({ length: bytes / loop.out.bytes }, (_, part) => {
    const loads = rows.map(
      (each) => `(local.set $${VECTOR[each]} (v128.load offset=${16 * part} ${at(each, bytes)}))`,
    );
    return `(block (result v128) ${loads.join(" ")} ${loop.formula})`;
  });
  const result = loop.out === FLAG ? `(v128.and ${packed(parts)} ${ONES})` : packed(parts);
  // In `accumulate` and `reduce`, an input is what was written a moment ago.
  const applies = inputs.map((each) =>
    single.includes(each)
      ? all(
          is(each, 0),
          `(i32.ge_u (i32.sub ${get(each)} ${get("out")}) ${times(get("n"), loop.out.bytes)})`,
        )
      : all(
          is(each, bytes),
          `(i32.ge_u (i32.sub ${get("out")} ${add(get(each), number(1))}) ${number(64)})`,
        ),
  );
  const splats = single.map(
    (each) => `(local.set $${VECTOR[each]} (v128.load${8 * bytes}_splat ${get(each)}))`,
  );
  const by = `(local.set $by (i32.load${bytes < 4 ? `${8 * bytes}_${sign}` : ""} ${get("b")}))`;
  return `(if ${all(is("out", loop.out.bytes), ...applies)} (then
    ${loop.fits ? `${by} (br_if $vectors (i32.eqz ${loop.fits}))` : ""}
    ${loop.setUp ?? ""} ${splats.join(" ")}
    ${counting("at", 16 / loop.out.bytes, "n", `(v128.store ${at("out", loop.out.bytes)} ${result})`)}
    (br $vectors)))`;
}

/** For the least or the most, where to meet a number twice does no harm. */
function reduction({ in: { bytes }, formula }: Loop): string {
  const fold = (other: string) => `(local.set $y ${other}) (local.set $x ${formula})`;
  const across = [8, 4, 2, 1].filter((n) => n >= bytes).map((n) => fold(rotated(get("x"), n)));
  return `(if ${all(is("a", 0), is("out", 0), is("b", bytes), `(i32.eq ${get("a")} ${get("out")})`)} (then
    (local.set $x (v128.load${8 * bytes}_splat ${get("a")}))
    ${counting("at", 16 / bytes, "n", fold(`(v128.load ${at("b", bytes)})`))}
    ${across.join(" ")}
    (v128.store${8 * bytes}_lane 0 ${get("out")} ${get("x")})
    (br $vectors)))`;
}

function kernel(loop: Loop): Kernel {
  const { operands, ufunc } = loop;
  const steps = operands.map((each) => `${each}_step`);
  const singles = loop.fits ? [["b"]] : operands.length > 2 ? [[], ["b"], ["a"]] : [[]];
  const point = (to: (operand: string) => string) =>
    operands.map((each, n) => `(i32.store offset=${4 * n} ${get("args")} ${to(each)})`).join(" ");
  return {
    name: `${ufunc} ${loop.in.code.repeat(operands.length - 1)}->${loop.out.code}`,
    text: (original) => `
      ${locals("i32", ["n", "at", "by", "shift", ...operands, ...steps])}
      ${locals("v128", ["x", "y", "magic", "top"])}
      ${unpacked("sizes", ["n"])} ${unpacked("args", operands)} ${unpacked("steps", steps)}
      (block $vectors
        (br_if $vectors (i32.lt_s ${get("n")} ${number(16)}))
        ${singles.map((each) => mapping(loop, each)).join(" ")}
        ${["minimum", "maximum"].includes(ufunc) ? reduction(loop) : ""})
      (if (i32.lt_s ${get("at")} ${get("n")}) (then
        ${point((each) => add(get(each), `(i32.mul ${get("at")} ${get(`${each}_step`)})`))}
        (i32.store ${get("sizes")} (i32.sub ${get("n")} ${get("at")}))
        ${original}
        ${point(get)}
        (i32.store ${get("sizes")} ${get("n")})))`,
  };
}

export const elementwise = (): Kernel[] => loops().map(kernel);
