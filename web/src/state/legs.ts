/** The legs of a voyage. A setup that has none shows three, whose enemies are to be picked. */

import type { Answer } from "../engine/api.ts";
import { moved } from "./lists.ts";
import { type Leg, legOf, type Setup } from "./setup.ts";

const USUAL = [legOf({}), legOf({}), legOf({})];

export const legsOf = ({ legs }: Setup): Leg[] => (legs.length ? legs : USUAL);
export const playedIn = ({ after }: Setup): number => Number(after) || 0;

/** The legs that have been played are the first few, so that count follows a change among them. */
function withLegs(setup: Setup, legs: Leg[], played = playedIn(setup)): Partial<Setup> {
  const after = Math.min(played, legs.length - 1);
  return { legs, ...(after !== playedIn(setup) && { after: after ? `${after}` : "" }) };
}

export function withLeg(setup: Setup, at: number, fields: Partial<Leg>): Partial<Setup> {
  return { legs: legsOf(setup).map((leg, n) => (n === at ? { ...leg, ...fields } : leg)) };
}

export function withAnother(setup: Setup): Partial<Setup> {
  return { legs: [...legsOf(setup), legOf({})] };
}

export function without(setup: Setup, at: number): Partial<Setup> {
  return withLegs(setup, legsOf(setup).toSpliced(at, 1), playedIn(setup) - +(at < playedIn(setup)));
}

export function reordered(setup: Setup, at: number, to: number): Partial<Setup> {
  return { legs: moved(legsOf(setup), at, to) };
}

export function keeping(setup: Setup, picks: Answer["picks"]): Partial<Setup> {
  return { legs: legsOf(setup).map((leg, at) => ({ ...leg, ...picks[at] })) };
}

export function hasOpenLegs(setup: Setup): boolean {
  return legsOf(setup).some((leg, at) => at >= playedIn(setup) && !leg.fleet.length);
}
