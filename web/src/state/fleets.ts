/** Changes to one ship. The engine numbers a side's ships, as in `a.3.shoot`; a setup keeps them in groups. */

import type { Seat, Setup, SideKey } from "./setup.ts";

type Group = Seat["fleet"][number];
type Settings = Setup["set"];

export const SIDES = ["a", "b"] as const;
const MOST_SHIPS = 99; // more than the engine takes

/** The side that a key such as `a.shoot` or `b.2.pilot` is for. */
export function sideOf(key: string): SideKey | undefined {
  return SIDES.find((side) => key.startsWith(`${side}.`));
}

/** A count that is being typed stands for one ship. */
function sizeOf({ count }: Group): number {
  return Math.min(Math.max(Number.parseInt(count, 10) || 1, 1), MOST_SHIPS);
}

/** For each ship of a side in turn: its group, and its place within that. */
export function placesIn({ fleet }: Seat): { at: number; within: number; ship: string }[] {
  return fleet.flatMap((group, at) =>
    Array.from({ length: sizeOf(group) }, (_, n) => ({ at, within: n + 1, ship: group.ship })),
  );
}

/** Every change, under the engine's keys. */
export function settingsOf(setup: Setup): Settings {
  const own = SIDES.flatMap((side) =>
    placesIn(setup[side]).flatMap(({ at, within }, n) =>
      Object.entries(setup[side].fleet[at]?.own ?? {})
        .filter(([key]) => key.startsWith(`${within}.`))
        .map(([key, value]) => [key.replace(/^\d+/, `${side}.${n + 1}`), value]),
    ),
  );
  return { ...setup.set, ...Object.fromEntries(own) };
}

function put(settings: Settings = {}, key: string, value?: string): Settings {
  const { [key]: _, ...others } = settings;
  return value === undefined ? others : { ...settings, [key]: value };
}

/** What sets one of the engine's keys. With no value, it goes back to what it was. */
export function setting(setup: Setup, key: string, value?: string): Partial<Setup> {
  const [side, [, number, field] = []] = [sideOf(key), /^\w\.(\d+)\.(.+)$/.exec(key) ?? undefined];
  const place = side && placesIn(setup[side])[Number(number) - 1];
  if (!side || !place) return { set: put(setup.set, key, value) };
  const fleet = setup[side].fleet.map((group, at) =>
    at === place.at ? { ...group, own: put(group.own, `${place.within}.${field}`, value) } : group,
  );
  return {
    [side]: { ...setup[side], fleet },
    ...(key in setup.set && { set: put(setup.set, key) }),
  };
}

/** With each change to one ship in that ship's group. */
export function byGroup(setup: Setup): Setup {
  return Object.entries(setup.set).reduce(
    (found, [key, value]) => Object.assign(found, setting(found, key, value)),
    { ...setup },
  );
}

/** With all of them under the engine's keys. */
export function byPlace(setup: Setup): Setup {
  const [a, b] = SIDES.map((side) => ({
    ...setup[side],
    fleet: setup[side].fleet.map(({ own: _, ...group }) => group),
  })) as [Seat, Seat];
  return { ...setup, a, b, set: settingsOf(setup) };
}

/** The new ship is as its class is. So a change to the whole side goes to those that it has now. */
export function withShip(setup: Setup, side: SideKey, ship: string): Partial<Setup> {
  const isForAll = ([key]: [string, string]) => sideOf(key) === side && !/^\w\.\d/.test(key);
  const forAll = Object.entries(setup.set).filter(isForAll);
  const fleet = setup[side].fleet.map((group) => {
    const each = Array.from({ length: sizeOf(group) }, (_, n) =>
      forAll.map(([key, value]) => [key.replace(side, `${n + 1}`), value]),
    );
    return { ...group, own: { ...Object.fromEntries(each.flat()), ...group.own } };
  });
  return {
    [side]: { ...setup[side], fleet: [...fleet, { count: "1", ship, apart: false }] },
    set: Object.fromEntries(Object.entries(setup.set).filter((each) => !isForAll(each))),
  };
}

/** With no change to any ship of these sides. */
export function withoutChanges(set: Settings, sides: readonly SideKey[]): Settings {
  const kept = Object.entries(set).filter(([key]) => !sides.some((side) => sideOf(key) === side));
  return Object.fromEntries(kept);
}

/** Each side takes its changes with it, and the rules that forms gave it. */
export function swapped({ a, b, set, forms }: Setup): Partial<Setup> {
  const other = (whose: string) =>
    whose.replace(/^[ab](?=\.|$)/, (side) => (side === "a" ? "b" : "a"));
  return {
    a: b,
    b: a,
    set: Object.fromEntries(Object.entries(set).map(([key, value]) => [other(key), value])),
    forms: forms.map((each) => ({ ...each, ship: other(each.ship) })),
  };
}

const fleetOf = ({ fleet }: Seat) =>
  fleet.map(({ count, ship }) => (count === "1" ? ship : `${count} ${ship}`)).join(" + ");
export const sidesOf = ({ a, b }: Setup) => `${fleetOf(a)} v ${fleetOf(b)}`.slice(0, 60);
