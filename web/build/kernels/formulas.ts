/** What each of numpy's elementwise functions does to one vector, `$x`, or to two, with `$y`. */

export type Kind = { code: string; bytes: number; shape: string; sign: "s" | "u" | "" };
type Formula = (kind: Kind) => string | false;

const kind = (code: string, bits: number, sign: Kind["sign"]): Kind => ({
  code,
  bytes: bits / 8,
  shape: `${sign ? "i" : "f"}${bits}x${128 / bits}`,
  sign,
});
// By numpy's letters. Here a long has 32 bits, as an int has.
const WHOLE = Object.entries({ b: 8, h: 16, i: 32, l: 32 }).flatMap(([code, bits]) => [
  kind(code, bits, "s"),
  kind(code.toUpperCase(), bits, "u"),
]);
export const FLAG = kind("?", 8, "u");
const FLOAT = kind("f", 32, "");

const [A, B] = ["(local.get $x)", "(local.get $y)"];
export const ONES = `(v128.const i8x16 ${"1 ".repeat(16)})`;
const LOW_BYTES = `(v128.const i16x8 ${"255 ".repeat(8)})`;
const truth = (each: string) => `(i8x16.min_u ${each} ${ONES})`;
const high = (each: string) => `(i16x8.shr_u ${each} (i32.const 8))`;
const plain = (name: string) => (k: Kind) => `(${k.shape}.${name} ${A} ${B})`;
const signed = (name: string) => (k: Kind) => plain(k.sign ? `${name}_${k.sign}` : name)(k);
const bitwise = (name: string) => () => `(v128.${name} ${A} ${B})`;
const logical = (name: string) => () => `(v128.${name} ${truth(A)} ${truth(B)})`;

// There is no instruction to multiply bytes, so the even and the odd ones go as halves of words.
const multiply: Formula = (k) =>
  k.bytes > 1
    ? plain("mul")(k)
    : `(v128.bitselect (i16x8.mul ${A} ${B})
        (i16x8.mul ${high(A)} (v128.andnot ${B} ${LOW_BYTES})) ${LOW_BYTES})`;

const ARITHMETIC: Record<string, Formula> = {
  add: plain("add"),
  subtract: plain("sub"),
  multiply,
  minimum: signed("min"),
  maximum: signed("max"),
};
const OF_BITS = {
  bitwise_and: bitwise("and"),
  bitwise_or: bitwise("or"),
  bitwise_xor: bitwise("xor"),
};
const COMPARISONS = {
  equal: plain("eq"),
  not_equal: plain("ne"),
  less: signed("lt"),
  less_equal: signed("le"),
  greater: signed("gt"),
  greater_equal: signed("ge"),
};
const OF_ONE: Record<string, Formula> = {
  negative: (k) => `(${k.shape}.neg ${A})`,
  invert: () => `(v128.not ${A})`,
  absolute: (k) => k.sign === "s" && `(${k.shape}.abs ${A})`,
};

/** For a second operand that is one number, in `$by`. `fits` says which numbers it is right for. */
type Scaling = { formula: string; fits: string; setUp?: string };
const BY = "(local.get $by)";
const within = (low: number, top: number) =>
  `(i32.le_u (i32.sub ${BY} (i32.const ${low})) (i32.const ${top - low}))`;
const shift = (k: Kind, name: string): Scaling => ({
  formula: `(${k.shape}.${name} ${A} ${BY})`,
  fits: within(0, 8 * k.bytes - 1),
});

/** Division of unsigned words, by Granlund and Montgomery's multiplication. */
function divide({ bytes, shape }: Kind): Scaling {
  const [bits, wide] = [8 * bytes, `i${16 * bytes}x${8 / bytes}`];
  const product = (half: string) => `(${wide}.extmul_${half}_${shape}_u ${A} (local.get $magic))`;
  const tops = Array.from({ length: 32 }, (_, n) => n).filter((n) => n % (2 * bytes) >= bytes);
  const top = `(local.tee $top (i8x16.shuffle ${tops.join(" ")} ${product("low")} ${product("high")}))`;
  const half = `(${shape}.shr_u (${shape}.sub ${A} (local.get $top)) (i32.const 1))`;
  const by = `(i64.extend_i32_u ${BY})`;
  const power = "(i64.shl (i64.const 2) (i64.extend_i32_u (local.get $shift)))";
  return {
    fits: within(2, 2 ** 31 - 1),
    setUp: `(local.set $shift (i32.sub (i32.const 31) (i32.clz (i32.sub ${BY} (i32.const 1)))))
      (local.set $magic (${shape}.splat (i32.add (i32.const 1) (i32.wrap_i64
        (i64.div_u (i64.shl (i64.sub ${power} ${by}) (i64.const ${bits})) ${by})))))`,
    formula: `(${shape}.shr_u (${shape}.add ${top} ${half}) (local.get $shift))`,
  };
}

/** Signed, by a power of two: a shift rounds down, as numpy does. */
const halve = (k: Kind): Scaling => ({
  fits: `(i32.and ${within(1, 2 ** (8 * k.bytes - 2))} (i32.eq (i32.popcnt ${BY}) (i32.const 1)))`,
  formula: `(${k.shape}.shr_s ${A} (i32.ctz ${BY}))`,
});

export type Loop = {
  ufunc: string;
  in: Kind;
  out: Kind;
  operands: string[];
  formula: string;
} & Partial<Scaling>;

export function loops(): Loop[] {
  const found: Loop[] = [];
  function offer(formulas: Record<string, Formula>, kinds: Kind[], operands: string[], out?: Kind) {
    for (const [ufunc, formulaOf] of Object.entries(formulas)) {
      for (const each of kinds) {
        const formula = formulaOf(each);
        if (formula) found.push({ ufunc, in: each, out: out ?? each, operands, formula });
      }
    }
  }
  const [one, two] = [
    ["a", "out"],
    ["a", "b", "out"],
  ] as [string[], string[]];
  offer(ARITHMETIC, [...WHOLE, FLOAT], two);
  offer(OF_BITS, WHOLE, two);
  offer(COMPARISONS, WHOLE, two, FLAG);
  offer(OF_ONE, WHOLE, one);
  offer({ floor: () => `(f32x4.floor ${A})` }, [FLOAT], one);
  offer(
    {
      sign: (k) =>
        k.sign === "s" &&
        `(${k.shape}.sub (${k.shape}.lt_s ${A} ${B}) (${k.shape}.gt_s ${A} ${B}))`,
    },
    WHOLE,
    one,
  ); // $y is still 0
  offer(
    {
      bitwise_and: logical("and"),
      bitwise_or: logical("or"),
      not_equal: logical("xor"),
      greater: logical("andnot"),
    },
    [FLAG],
    two,
  );
  offer({ invert: () => `(i8x16.eq ${A} ${B})` }, [FLAG], one);
  for (const k of WHOLE) {
    const scalings = {
      left_shift: shift(k, "shl"),
      right_shift: shift(k, `shr_${k.sign}`),
      floor_divide: k.sign === "u" ? divide(k) : halve(k),
    };
    for (const [ufunc, scaling] of Object.entries(scalings)) {
      found.push({ ufunc, in: k, out: k, operands: two, ...scaling });
    }
  }
  // The dice are keyed by a hash of 64 bits.
  offer({ add: plain("add"), multiply, bitwise_xor: bitwise("xor") }, [kind("Q", 64, "u")], two);
  return found;
}
