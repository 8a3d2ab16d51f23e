/** What a view asks of the engine. All else is left blank, so it can neither stop that nor block it. */

import { formsWithout } from "./crews.ts";
import { byPlace, SIDES, withoutChanges } from "./fleets.ts";
import { hasOpenLegs, legsOf } from "./legs.ts";
import { fresh, isBuilt, type Request, type Setup, type SideKey, type View } from "./setup.ts";

const ONLY_FOR: Partial<Record<keyof Setup, View[]>> = {
  a: ["battle", "rules", "replay", "encounter", "voyage"],
  b: ["battle", "rules", "replay", "encounter"],
  battles: ["battle", "rules"],
  replay: ["replay"],
  play: ["roster"],
  cell_battles: ["roster"],
  win: ["encounter"],
  rounds: ["encounter"],
  hurt: ["encounter"],
  settled: ["encounter"],
  including: ["encounter"],
  min_ships: ["encounter"],
  scene: ["battle", "ships", "rules", "roster", "replay", "encounter"],
  legs: ["voyage"],
  night_win: ["voyage"],
  after: ["voyage"],
  left: ["voyage"],
};
const [EXPERT, TRAINED] = ["expert", "trained"];

export const keyOf = (request: Request) => JSON.stringify(request);

export function bearsOn(view: View, field: keyof Setup): boolean {
  return ONLY_FOR[field]?.includes(view) ?? true;
}

export function sidesIn({ view, setup }: Request): SideKey[] {
  const isSought = (side: SideKey) => view === "encounter" && side === "b" && !setup.settled;
  return SIDES.filter((side) => bearsOn(view, side) && !isSought(side));
}

/** Could the visitor's strategies define one of these? Names are compared by their letters alone. */
function mayDefine({ strategies, files }: Setup, names: string[]): boolean {
  const letters = (text: string) => text.normalize().toLowerCase().replaceAll(/\P{L}/gu, "");
  const texts = [strategies, ...files.map((each) => (each.kind === "strategies" ? each.text : ""))];
  const all = texts.join();
  // An escape could spell any name.
  return all.includes("\\") || names.some((name) => letters(all).includes(letters(name)));
}

function strategiesIn({ view, setup }: Request): string[] {
  const sides = sidesIn({ view, setup });
  const enemies = view === "voyage" ? setup.legs.map((leg) => leg.strategy) : [];
  return sides.length ? [...sides.map((side) => setup[side].strategy), ...enemies] : [setup.play];
}

/** A party plays `ordinary` unless it is told otherwise. */
export function hasOrdinary({ view, setup }: Request): boolean {
  const played = view === "encounter" ? [setup.a.strategy] : strategiesIn({ view, setup });
  return played.some((each) => each.endsWith("ordinary")) || (isBuilt(view) && !setup.a.strategy);
}

export function requestOf(view: View, whole: Setup): Request {
  const [blank, given] = [fresh({ name: whole.system, ships: [] }), byPlace(whole)];
  const keys = Object.keys(blank) as (keyof Setup)[];
  const entries = keys.map((key) => [key, (bearsOn(view, key) ? given : blank)[key]]);
  const setup: Setup = Object.fromEntries(entries);

  const sides = sidesIn({ view, setup });
  const absent = SIDES.filter((side) => !sides.includes(side));
  setup.forms = formsWithout(given, absent);
  for (const side of absent) setup[side] = blank[side];
  if (view === "encounter") setup.b = { ...setup.b, strategy: "" };
  setup.set = Object.fromEntries(Object.entries(withoutChanges(setup.set, absent)).sort());

  if (view === "voyage") {
    setup.legs = legsOf(setup);
    if (!hasOpenLegs(setup)) setup.night_win = "";
    if (!setup.after) setup.left = {};
  }

  const played = strategiesIn({ view, setup });
  if (!played.includes(TRAINED)) Object.assign(setup, { trained: "", trained_without: "" });
  if (!hasOrdinary({ view, setup })) setup.skill = "";
  // An opponent may play any script, and `expert` may stand in for a saved one.
  const names = played.map((each) => each || EXPERT).concat(setup.trained ? [EXPERT] : []);
  if (!isBuilt(view) && !mayDefine(setup, names)) {
    setup.strategies = "";
    setup.files = setup.files.filter((each) => each.kind !== "strategies");
  }
  return { view, setup };
}
