/** All that a visitor sets up. Links and the browser's storage hold it, so it may only grow. */

import * as v from "valibot";
import type { SystemInfo } from "../engine/api.ts";

export const VIEWS = ["battle", "ships", "rules", "roster", "replay", "encounter"] as const;
export const SIDES = ["a", "b"] as const;
/** Of a list. The engine's limits are lower, and this only keeps a link from flooding the page. */
export const LONGEST = 500;

const text = v.optional(v.string(), "");
const Group = v.strictObject({
  count: v.optional(v.string(), "1"),
  ship: v.string(),
  apart: v.optional(v.boolean(), false),
});
const Seat = v.strictObject({
  fleet: v.pipe(v.array(Group), v.maxLength(LONGEST)),
  strategy: text,
});
export const SetupSchema = v.strictObject({
  system: v.string(),
  a: Seat,
  b: Seat,
  scene: text,
  set: v.optional(v.pipe(v.record(v.string(), v.string()), v.maxEntries(LONGEST)), {}),
  house: v.optional(v.pipe(v.array(v.string()), v.maxLength(LONGEST)), []),
  rules: text,
  ships: text,
  workbook: text,
  strategies: text,
  trained: text,
  trained_without: text,
  battles: text,
  seed: text,
  replay: text,
  play: text,
  cell_battles: text,
  win: text,
  rounds: text,
  hurt: text,
  settled: v.optional(v.boolean(), false),
});

export type Setup = v.InferOutput<typeof SetupSchema>;
export type Seat = Setup["a"];
export type TextKey = { [K in keyof Setup]: Setup[K] extends string ? K : never }[keyof Setup];
export type View = (typeof VIEWS)[number];
export type SideKey = (typeof SIDES)[number];
export type Request = { view: View; setup: Setup };

export function alone(ship: string, strategy = ""): Seat {
  return { fleet: [{ count: "1", ship, apart: false }], strategy };
}

export function fresh({ name, ships: [a = "", b = ""] }: SystemInfo): Setup {
  return v.parse(SetupSchema, { system: name, a: alone(a), b: alone(b) });
}

const ONLY_FOR: Partial<Record<keyof Setup, View[]>> = {
  a: ["battle", "rules", "replay", "encounter"],
  b: ["battle", "rules", "replay", "encounter"],
  battles: ["battle", "rules"],
  replay: ["replay"],
  play: ["roster"],
  cell_battles: ["roster"],
  win: ["encounter"],
  rounds: ["encounter"],
  hurt: ["encounter"],
  settled: ["encounter"],
};

export function bearsOn(view: View, field: string): boolean {
  return ONLY_FOR[field as keyof Setup]?.includes(view) ?? true;
}

/** With what does not bear on the view left blank, so that a change to that reruns nothing. */
export function requestOf(view: View, setup: Setup): Request {
  const blank = fresh({ name: setup.system, ships: [], title: "", sheet: "" });
  const keys = Object.keys(blank) as (keyof Setup)[];
  const entries = keys.map((key) => [key, (bearsOn(view, key) ? setup : blank)[key]]);
  return { view, setup: Object.fromEntries(entries) };
}

/** The side that a key such as `a.shoot` or `b.2.pilot` is for. */
export function sideOf(key: string): SideKey | undefined {
  return SIDES.find((side) => key.startsWith(`${side}.`));
}
