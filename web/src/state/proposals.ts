/** Making a fix that `tune` has proposed. */

import type { Described, Proposal } from "../engine/api.ts";
import { setting } from "./fleets.ts";
import type { Setup } from "./setup.ts";
import { rowsOf, withValue } from "./table.ts";

type Roster = Pick<Described, "roster" | "has_own_ships">;

export function applying(setup: Setup, roster: Roster, proposal: Proposal): Partial<Setup> {
  const edits: Partial<Setup> = {};
  const now = () => ({ ...setup, ...edits });
  if (proposal.scene) edits.scene = proposal.scene;
  if (proposal.house.length) edits.house = [...setup.house, ...proposal.house];
  for (const [key, value] of Object.entries(proposal.set)) {
    Object.assign(edits, setting(now(), key, value));
  }
  for (const [name, values] of Object.entries(proposal.table)) {
    for (const [key, value] of Object.entries(values)) {
      const row = rowsOf(now(), roster, setup).find((each) => each.name.trim() === name);
      if (row) Object.assign(edits, withValue(now(), roster, row, key, value));
    }
  }
  return edits;
}
