/** All that a visitor sets up. Links and the browser's storage hold it, so it may only grow. */

import * as v from "valibot";
import type { SystemInfo } from "../engine/api.ts";
import { byGroup } from "./fleets.ts";

export const VIEWS = [
  "battle",
  "ships",
  "rules",
  "roster",
  "replay",
  "encounter",
  "voyage",
] as const;
/** These are worked out at a click, and their answers are kept with the setup. */
export const BUILT = ["encounter", "voyage"] as const;
/** Of a list. The engine's limits are lower, and this only keeps a link from flooding the page. */
export const LONGEST = 500;
export const MOST_FILES = 50;

const text = v.optional(v.string(), "");
const Settings = v.pipe(v.record(v.string(), v.string()), v.maxEntries(LONGEST));
/** Each character is a `name`, and the fields that differ from their defaults. */
const Crew = v.pipe(v.array(Settings), v.maxLength(LONGEST));
const Group = v.strictObject({
  count: v.optional(v.string(), "1"),
  ship: v.string(),
  apart: v.optional(v.boolean(), false),
  /** Changes to its ships, by their place within it: `2.shoot`. So they stay with those ships. */
  own: v.optional(Settings),
  /** By a ship's place within it. Each stands in for any characters that the ship came with. */
  crews: v.optional(v.pipe(v.record(v.string(), Crew), v.maxEntries(LONGEST))),
});
const Seat = v.strictObject({
  fleet: v.pipe(v.array(Group), v.maxLength(LONGEST)),
  strategy: text,
});
/** A file that was dropped on the page. A workbook's text is in base 64. */
const Dropped = v.strictObject({
  name: v.string(),
  kind: v.picklist(["ships", "workbook", "rules", "strategies"]),
  text: v.string(),
});
/** A ship that was edited in the table, whole. One that was `added` there may be renamed. */
const Row = v.strictObject({
  name: v.string(),
  values: Settings,
  characters: v.optional(Crew),
  added: v.optional(v.boolean(), false),
});
const Effect = v.strictObject({
  on: v.picklist(["success", "style", "failure", "always"]),
  whom: v.picklist(["enemy", "me"]),
  what: v.string(),
  amount: v.string(),
  brief: v.optional(v.boolean(), false),
});
/** A house rule that was made with a form. `weathergage/_browser/forms.py` says what each key means. */
const Form = v.strictObject({
  kind: v.picklist(["stunt", "action", "trigger"]),
  name: v.string(),
  ship: text,
  when: v.optional(v.pipe(v.array(v.string()), v.maxLength(LONGEST)), () => []),
  to: text,
  add: text,
  on: text,
  roll: text,
  against: text,
  uses: text,
  character: v.optional(v.string()),
  support: v.optional(v.boolean()),
  effects: v.optional(v.pipe(v.array(Effect), v.maxLength(LONGEST)), () => []),
});
/** With no `fleet`, its enemy is to be picked. `set` has the changes to one that was. */
const Leg = v.strictObject({
  name: text,
  scene: text,
  rest: text,
  gain: text,
  optional: v.optional(v.boolean(), false),
  fleet: v.optional(v.pipe(v.array(Group), v.maxLength(LONGEST)), () => []),
  strategy: text,
  set: v.optional(Settings, () => ({})),
});
export const Fields = v.strictObject({
  system: v.string(),
  a: Seat,
  b: Seat,
  scene: text,
  set: v.optional(Settings, () => ({})),
  house: v.optional(v.pipe(v.array(v.string()), v.maxLength(LONGEST)), () => []),
  files: v.optional(v.pipe(v.array(Dropped), v.maxLength(MOST_FILES)), () => []),
  table: v.optional(v.pipe(v.array(Row), v.maxLength(LONGEST)), () => []),
  forms: v.optional(v.pipe(v.array(Form), v.maxLength(MOST_FILES)), () => []),
  rules: text,
  ships: text,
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
  including: text,
  min_ships: text,
  skill: text,
  settled: v.optional(v.boolean(), false),
  legs: v.optional(v.pipe(v.array(Leg), v.maxLength(MOST_FILES)), () => []),
  night_win: text,
  after: text,
  left: v.optional(Settings, () => ({})),
});
/** As any release wrote it. The first had room for one workbook, under a key of its own. */
export const SetupSchema = v.pipe(
  v.strictObject({ ...Fields.entries, workbook: text }),
  v.transform(({ workbook, ...setup }): Setup => {
    const book: Dropped[] = workbook
      ? [{ name: "ships.xlsx", kind: "workbook", text: workbook }]
      : [];
    return byGroup({ ...setup, files: [...setup.files, ...book] });
  }),
);

export type Setup = v.InferOutput<typeof Fields>;
export type Dropped = v.InferOutput<typeof Dropped>;
export type Row = v.InferOutput<typeof Row>;
export type Character = v.InferOutput<typeof Settings>;
export type Form = v.InferOutput<typeof Form>;
export type Effect = v.InferOutput<typeof Effect>;
export type Leg = v.InferOutput<typeof Leg>;
export type Seat = Setup["a"];
export type TextKey = { [K in keyof Setup]: Setup[K] extends string ? K : never }[keyof Setup];
export type View = (typeof VIEWS)[number];
export type SideKey = "a" | "b";
export type Request = { view: View; setup: Setup };

export function formOf(given: v.InferInput<typeof Form>): Form {
  return v.parse(Form, given);
}

export function legOf(given: v.InferInput<typeof Leg>): Leg {
  return v.parse(Leg, given);
}

export function isBuilt(view: View): view is (typeof BUILT)[number] {
  return BUILT.some((each) => each === view);
}

export function alone(ship: string, strategy = ""): Seat {
  return { fleet: [{ count: "1", ship, apart: false }], strategy };
}

export function fresh({
  name,
  ships: [a = "", b = ""],
}: Pick<SystemInfo, "name" | "ships">): Setup {
  return v.parse(SetupSchema, { system: name, a: alone(a), b: alone(b) });
}
