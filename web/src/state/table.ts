/** The table of ships: the roster as the engine read it, with the visitor's own rows over it. */

import type { Described } from "../engine/api.ts";
import { SIDES } from "./fleets.ts";
import type { Row, Setup } from "./setup.ts";

type Roster = Pick<Described, "roster" | "has_own_ships">;
/** `at` is its place among the setup's own rows, or -1 if it has not been edited. */
export type Shown = Row & { at: number };

export function rowsOf({ table }: Setup, { roster }: Roster, described: Setup): Shown[] {
  const own = table.map((each, at) => ({ ...each, at }));
  // The roster may be that of a moment ago, with a ship that has since been renamed or removed.
  const wasAdded = (name: string) =>
    described.table.some((row) => row.added && row.name.trim() === name);
  const read = roster
    .filter(({ name }) => !wasAdded(name))
    .map(
      (each) =>
        own.find((row) => !row.added && row.name === each.name) ?? {
          ...each,
          added: false,
          at: -1,
        },
    );
  return [...read, ...own.filter((row) => !read.includes(row))];
}

/** Any ships of the visitor's become the whole roster, so the first edit takes the built-in ones along. */
function ownRows({ table }: Setup, { roster, has_own_ships }: Roster): Row[] {
  return table.length || has_own_ships ? table : roster.map((each) => ({ ...each, added: false }));
}

export function withValue(
  setup: Setup,
  roster: Roster,
  { at, ...row }: Shown,
  key: string,
  value: string,
): Partial<Setup> {
  const rows = ownRows(setup, roster);
  const place = at < 0 ? rows.findIndex((each) => each.name === row.name) : at;
  const edited = { ...row, values: { ...row.values, [key]: value } };
  return { table: place < 0 ? [...rows, edited] : rows.with(place, edited) };
}

/** A copy of the last ship, to change. */
export function withAnother(setup: Setup, roster: Roster, shown: Shown[]): Partial<Setup> {
  let number = 1;
  while (shown.some((each) => each.name === `new ship ${number}`)) number++;
  const row = { name: `new ship ${number}`, values: shown.at(-1)?.values ?? {}, added: true };
  return { table: [...ownRows(setup, roster), row] };
}

/** A side that has this ship keeps it. */
export function renamed(setup: Setup, { at, ...row }: Shown, name: string): Partial<Setup> {
  const isShared = setup.table.some((each, place) => place !== at && each.name === row.name);
  const follow = (ship: string) => (ship === row.name && !isShared ? name : ship);
  const seats = SIDES.map((side) => {
    const fleet = setup[side].fleet.map((group) => ({ ...group, ship: follow(group.ship) }));
    return [side, { ...setup[side], fleet }];
  });
  return { ...Object.fromEntries(seats), table: setup.table.with(at, { ...row, name }) };
}
