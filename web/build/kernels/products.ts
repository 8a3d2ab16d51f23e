/** Products of float32: the wheel has no BLAS. Networks and tallies use them on whole numbers. */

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

const SUMS = ["s0", "s1", "s2", "s3"];
const LOCALS = `${locals("v128", [...SUMS, "x"])} (local $sum f32)`;
const zero = (...names: string[]) =>
  names.map((each) => `(local.set $${each} ${number(0)})`).join(" ");
const cleared = SUMS.map((each) => `(local.set $${each} (v128.const i32x4 0 0 0 0))`).join(" ");
const plus = (sum: string, vector: string) =>
  `(local.set $${sum} (f32x4.add ${get(sum)} ${vector}))`;
const stepped = (start: string, counter: string, step: string) =>
  add(start, `(i32.mul ${get(counter)} ${get(`${step}_step`)})`);

/** Of the `n` numbers at `one` and at `other`. */
function dot(one: string, other: string, out: string): string {
  const [p, q] = ["p", "q"].map((each) => add(get(each), times(get("k"), 4)));
  const term = (sum: string, n: number) =>
    plus(sum, `(f32x4.mul (v128.load offset=${16 * n} ${p}) (v128.load offset=${16 * n} ${q}))`);
  return `(local.set $p ${one}) (local.set $q ${other}) ${zero("k")} ${cleared}
    ${counting("k", 16, "n", SUMS.map(term).join(" "))}
    ${counting("k", 4, "n", term("s0", 0))}
    ${SUMS.slice(1)
      .map((each) => plus("s0", get(each)))
      .join(" ")}
    ${[8, 4].map((bytes) => plus("s0", rotated(get("s0"), bytes))).join(" ")}
    (local.set $sum (f32x4.extract_lane 0 ${get("s0")}))
    ${counting("k", 1, "n", `(local.set $sum (f32.add ${get("sum")} (f32.mul (f32.load ${p}) (f32.load ${q}))))`)}
    (f32.store ${out} ${get("sum")})`;
}

function kernel(name: string, sizes: string[], cores: string[], body: string): Kernel {
  const steps = ["a", "b", "out", ...cores].map((each) => `${each}_step`);
  return {
    name: `${name} ff->f`,
    text: (original) => `
      ${locals("i32", ["a", "b", "out", "i", "j", "k", "p", "q", ...sizes, ...steps])} ${LOCALS}
      ${unpacked("args", ["a", "b", "out"])} ${unpacked("sizes", sizes)} ${unpacked("steps", steps)}
      ${body}
      ${original}`,
  };
}

const [A, B, OUT] = ["a", "b", "out"].map(get) as [string, string, string];
const vecdot = `(if ${all(is("a_n", 4), is("b_n", 4))} (then
  ${counting("i", 1, "count", dot(stepped(A, "i", "a"), stepped(B, "i", "b"), stepped(OUT, "i", "out")))}
  (return)))`;

const ROW = stepped(A, "i", "a_row");
const CELL = stepped(stepped(OUT, "i", "out_row"), "j", "out_column");

/** Where the rows of b are plain: so many vectors of a row of the product at once. */
function byRows(vectors: number): string {
  const sums = SUMS.slice(0, vectors);
  const terms = sums.map((each, n) =>
    plus(each, `(f32x4.mul ${get("x")} (v128.load offset=${16 * n} ${get("q")}))`),
  );
  const block = `${zero("k")} ${cleared} (local.set $p ${ROW}) (local.set $q ${add(B, times(get("j"), 4))})
    ${counting(
      "k",
      1,
      "n",
      `(local.set $x (v128.load32_splat ${get("p")})) ${terms.join(" ")}
      (local.set $p ${add(get("p"), get("a_n_step"))}) (local.set $q ${add(get("q"), get("b_n_step"))})`,
    )}
    ${sums.map((each, n) => `(v128.store offset=${16 * n} ${CELL} ${get(each)})`).join(" ")}`;
  const width = number(4 * vectors);
  // The last block overlaps the one before it.
  const row = `${zero("j")} ${counting("j", 4 * vectors, "columns", block)}
    (if (i32.lt_s ${get("j")} ${get("columns")}) (then (local.set $j (i32.sub ${get("columns")} ${width})) ${block}))`;
  return `(if ${all(is("b_column", 4), is("out_column", 4), `(i32.ge_s ${get("columns")} ${width})`)}
    (then ${counting("i", 1, "rows", row)} (return)))`;
}

const byDots = `(if ${all(is("a_n", 4), is("b_n", 4))} (then
  ${counting("i", 1, "rows", `${zero("j")} ${counting("j", 1, "columns", dot(ROW, stepped(B, "j", "b_column"), CELL))}`)}
  (return)))`;

export const products = (): Kernel[] => [
  kernel("vecdot", ["count", "n"], ["a_n", "b_n"], vecdot),
  kernel(
    "matmul",
    ["count", "rows", "n", "columns"],
    ["a_row", "a_n", "b_n", "b_column", "out_row", "out_column"],
    `(if (i32.eq ${get("count")} ${number(1)}) (then ${byRows(4)} ${byRows(1)} ${byDots}))`,
  ),
];
