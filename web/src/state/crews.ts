/** The characters aboard one ship of a side. They are kept in its group, so they stay with it. */

import type { Described } from "../engine/api.ts";
import { placesIn, SIDES } from "./fleets.ts";
import type { Character, Form, Setup, SideKey } from "./setup.ts";

/** A ship, by its place in its side, from 0. */
export type Berth = { side: SideKey; place: number };

export const namesIn = (crew: Character[]) => crew.map((each) => each.name).join(", ");

/** Undefined while the ship has only those that it came with. */
export function crewAt(setup: Setup, { side, place }: Berth): Character[] | undefined {
  const found = placesIn(setup[side])[place];
  return found && setup[side].fleet[found.at]?.crews?.[found.within];
}

/** With no crew, the ship goes back to those that it came with. */
export function withCrew(setup: Setup, { side, place }: Berth, crew?: Character[]): Partial<Setup> {
  const found = placesIn(setup[side])[place];
  const fleet = setup[side].fleet.map((group, at) => {
    if (at !== found?.at) return group;
    const { crews: { [found.within]: _, ...others } = {}, ...rest } = group;
    const crews = crew ? { ...others, [found.within]: crew } : others;
    return Object.keys(crews).length ? { ...rest, crews } : rest;
  });
  return { [side]: { ...setup[side], fleet } };
}

/** Of everyone on either side, once for each ship that has them. `seats` has those that the ships came with. */
export function namesAboard(setup: Setup, seats: Described["seats"]): string[] {
  const crews = SIDES.flatMap((side) =>
    placesIn(setup[side]).flatMap(
      (_, place) => crewAt(setup, { side, place }) ?? seats[side][place]?.characters ?? [],
    ),
  );
  return crews.map((each) => each.name?.trim() ?? "").filter(Boolean);
}

/** A character keeps their stunts under a new name, unless one of the `others` has either name. */
export function stuntsRenamed(
  { forms }: Setup,
  others: string[],
  from: string,
  to: string,
): Partial<Setup> {
  const isTheirs = (each: Form) => each.character === from.trim() && !!each.character;
  const isShared = others.includes(from.trim()) || others.includes(to.trim());
  if (isShared || !to.trim() || !forms.some(isTheirs)) return {};
  return {
    forms: forms.map((each) => (isTheirs(each) ? { ...each, character: to.trim() } : each)),
  };
}

/** The forms, for a view that lacks these sides. The engine refuses a stunt for someone whom it has never met. */
export function formsWithout(setup: Setup, absent: readonly SideKey[]): Form[] {
  const isListed = (name: string, side: SideKey) =>
    setup[side].fleet.some(({ crews = {} }) => placeOf(Object.values(crews).flat(), name) >= 0);
  function isAshore(name: string): boolean {
    const sides = SIDES.filter((side) => isListed(name, side));
    if (!sides.length || !sides.every((side) => absent.includes(side))) return false;
    const texts = [setup.ships, setup.rules, ...setup.files.map((each) => each.text)];
    const inTheTable = setup.table.flatMap((each) => each.characters ?? []);
    return placeOf(inTheTable, name) < 0 && !texts.some((each) => each.includes(name));
  }
  return setup.forms.filter(({ character }) => !character || !isAshore(character));
}

/** The place of whoever has this name, or -1. */
export function placeOf(crew: Character[], name = ""): number {
  return crew.findIndex((each) => each.name?.trim().toLowerCase() === name.trim().toLowerCase());
}

export function withAnother(crew: Character[]): Character[] {
  let number = crew.length + 1;
  while (placeOf(crew, `Character ${number}`) >= 0) number++;
  return [...crew, { name: `Character ${number}` }];
}
