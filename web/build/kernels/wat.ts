/** Short ways to write WebAssembly's text. */

export type Kernel = { name: string; text: (original: string) => string };

export const get = (name: string) => `(local.get $${name})`;
export const number = (value: number) => `(i32.const ${value})`;
export const add = (one: string, other: string) => `(i32.add ${one} ${other})`;
export const times = (one: string, factor: number) => `(i32.mul ${one} ${number(factor)})`;
export const all = (...tests: string[]) =>
  tests.reduce((one, other) => `(i32.and ${one} ${other})`);
export const is = (name: string, value: number) =>
  `(i32.eq ${get(`${name}_step`)} ${number(value)})`;
export const locals = (type: string, names: string[]) =>
  names.map((each) => `(local $${each} ${type})`).join(" ");

/** Sets each of these locals from the array that a parameter points to. */
export const unpacked = (array: string, names: string[]) =>
  names
    .map((each, at) => `(local.set $${each} (i32.load offset=${4 * at} ${get(array)}))`)
    .join(" ");

/** A vector's bytes, turned round by so many. */
export const rotated = (vector: string, bytes: number) =>
  `(i8x16.shuffle ${Array.from({ length: 16 }, (_, n) => (n + bytes) % 16).join(" ")} ${vector} ${vector})`;

/** Goes on from where the counter stands, while a whole step is left. */
export function counting(counter: string, step: number, end: string, body: string): string {
  const next = add(get(counter), number(step));
  return `(block $done (loop $next
    (br_if $done (i32.gt_s ${next} ${get(end)}))
    ${body}
    (local.set $${counter} ${next})
    (br $next)))`;
}
