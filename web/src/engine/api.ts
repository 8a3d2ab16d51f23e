/** What `weathergage/_browser` takes and gives. */

import type { Character, Dropped, Leg, Request, Setup, SideKey } from "../state/setup.ts";

export type Point = { value: number; low: number | null; high: number | null; text: string };
type Scale = { unit: string; shares: boolean; line: number | null };
export type Bars = Scale & {
  kind: "bars";
  labels: string[];
  series: { name: string; points: (Point | null)[] }[];
};
export type Curve = { name: string; at: number[]; points: (Point | null)[] };
export type Lines = Scale & {
  kind: "lines";
  across: string;
  panels: { title: string; curves: Curve[] }[];
};
export type Heat = {
  kind: "heat";
  rows: string[];
  columns: string[];
  values: number[][];
  texts: string[][];
  stalled: boolean[][];
  down: string;
  across: string;
};

export type Text = { kind: "text"; style: string; text: string };
export type Picture = { kind: "picture"; title: string; alt: string; chart: Bars | Lines | Heat };
export type Table = {
  kind: "table";
  title: string;
  columns: string[];
  rows: [text: string, interval?: string][][];
  left_out: number;
};
export type Block = Text | Picture | Table;

export type SystemInfo = { name: string; title: string; ships: string[]; sheet: string };
export type Start = {
  version: string;
  systems: SystemInfo[];
  usual: Partial<Record<keyof Setup, string>>;
  trained: string;
  most_bytes: number;
};

export type Control = {
  key: string;
  meaning: string;
  allowed: string;
  choices: string[];
  kind: string;
  low: number;
  high: number;
  required: boolean;
  main: boolean;
  /** For wounds: the field that says how many boxes there are. */
  of?: string;
};
export type Choice = [value: string, words: string];
export type FormChoices = {
  conditions: Choice[];
  rolls: Choice[];
  supports: boolean;
  skills: string[];
  causes: Choice[];
  effects: { key: string; words: string; amounts: Choice[] }[];
};
export type Sheet = { name: string; values: Record<string, string>; characters?: Character[] };
export type CrewList = {
  about: string;
  most: number;
  has_sheets: boolean;
  fields: (Control & { usual: string })[];
};
export type ShipState = {
  name: string;
  tracks: [name: string, marks: [label: string, isTicked: boolean][]][];
  remarks: string[];
};
/** Each event is its text and its details. `ships` has those that changed, by their places. */
export type Turn = { round: number; events: string[][]; ships: Record<string, ShipState> };
export type Named = { name: string; about: string };
/** `party` has what may be entered for each of its ships, between two scenes. */
export type Voyaging = {
  most: number;
  rests: Named[];
  usual_rest: string;
  purse: string;
  party: { name: string; entries: (Control & { usual: string })[] }[];
};
type Told = { notices: string[] };
export type Described = Told & {
  system: string;
  errors: Record<string, string>;
  ships: string[];
  classes: Record<string, Sheet>;
  roster: Sheet[];
  has_own_ships: boolean;
  fleets: boolean;
  strategies: Named[];
  usual_strategy: string;
  usual_party: string;
  scenes: Named[];
  switches: Control[];
  values: Record<string, string>;
  fields: Control[];
  /** Null in a system that has no characters. */
  crew_list: CrewList | null;
  voyaging: Voyaging | null;
  seats: Record<SideKey, Sheet[]>;
  house: (Named & { text: string })[];
  form_choices: FormChoices;
  toml_help: { example: string; tables: Table[] };
  forms: { words: string; toml: string }[];
};

export type Size = { battles: number; matchups: number; long: boolean };
export type Sliced = Size & { kind: "sliced"; glance: number };
export type Ready = Sliced | (Size & { kind: "whole" });
export type Glance = "scripts" | "weights";
export type Plan =
  Ready | (Size & { kind: "experts"; glances: Glance[] }) | { kind: "solver"; command: string };
export type Answer = Told & {
  blocks: Block[];
  details: Block[];
  terms: [term: string, meaning: string][];
  command: string;
  learned: boolean;
  exact: string;
  turns: Turn[];
  handout: string;
  /** For a voyage: by each leg's place, the fields that would keep the enemy that was picked. */
  picks: Record<number, Partial<Leg>>;
  brief: string;
  kept: string;
};
/** What `tune` proposes, as edits to a setup. `table` has new values for ships, by their names. */
export type Proposal = {
  words: string;
  set: Record<string, string>;
  table: Record<string, Record<string, string>>;
  house: string[];
  scene: string;
};
export type Found = { blocks: Block[]; proposals?: Proposal[]; command?: string };
export type Sorted = Told & { name: string; kind: Dropped["kind"] | "trained"; text: string };

export type Methods = {
  start(given: object): Start;
  describe(given: { setup: Setup }): Described;
  sort(given: { system: string; name: string; content: string }): Sorted;
  character(given: {
    system: string;
    name: string;
    content: string;
  }): Told & { character: Character };
  plan(given: Request): Plan;
  provisional(given: Request & { by: Glance }): { blocks: Block[] };
  trainings(given: Request): { keys: string[] };
  train(given: Request & { number: number }): { learner: string };
  ready(given: Request & { learners: string[] }): Ready;
  play(given: Request & { start: number; stop: number; glance?: boolean }): { tallies: string };
  show(given: Request & { tallies: string[]; final: boolean }): Answer;
  recall(given: Request & { kept: string; brief: string }): Answer;
  night(given: { kept: string; number: number }): { blocks: Block[] };
  broken(given: Request): Found;
  fix(given: Request): Found;
  work(given: object): { done: string };
  download(given: Request & { kept: string; form: string; backup: string }): {
    files: Record<string, string>;
  };
};
