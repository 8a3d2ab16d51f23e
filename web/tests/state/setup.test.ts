import { describe, expect, test } from "vitest";
import { crewAt, stuntsRenamed, withAnother, withCrew } from "../../src/state/crews.ts";
import {
  byGroup,
  byPlace,
  setting,
  settingsOf,
  swapped,
  withShip,
} from "../../src/state/fleets.ts";
import { BadLink, read, written } from "../../src/state/link.ts";
import { moved } from "../../src/state/lists.ts";
import { applying } from "../../src/state/proposals.ts";
import { keyOf, requestOf } from "../../src/state/request.ts";
import { formOf, fresh, type Setup, VIEWS, type View } from "../../src/state/setup.ts";
import { renamed, rowsOf, type Shown, withValue } from "../../src/state/table.ts";
import released from "../links-format-1.json";

const plain = fresh({ name: "fate", ships: ["sloop", "galleon"] });
const group = (count: string, ship: string) => ({ count, ship, apart: false });
const fleet: Setup = {
  ...plain,
  a: { strategy: "", fleet: [group("2", "sloop"), group("1", "frigate")] },
};
const changed = (setup: Setup, key: string, value?: string) => ({
  ...setup,
  ...setting(setup, key, value),
});

describe("a change to one ship", () => {
  const armed = changed(fleet, "a.3.shoot", "5");

  test("stays with that ship when those before it grow in number", () => {
    const [sloops, frigate] = armed.a.fleet;
    const more = { ...armed, a: { ...armed.a, fleet: [{ ...sloops, count: "4" }, frigate] } };
    expect(settingsOf(more)).toEqual({ "a.5.shoot": "5" });
  });

  test("leaves with that ship", () => {
    const fewer = { ...armed, a: { ...armed.a, fleet: armed.a.fleet.slice(0, 1) } };
    expect(settingsOf(fewer)).toEqual({});
  });

  test("is taken back by giving no value", () => {
    expect(settingsOf(changed(armed, "a.3.shoot"))).toEqual({});
  });

  test("comes back whole from the engine's keys", () => {
    expect(byPlace(armed).set).toEqual({ "a.3.shoot": "5" });
    expect(byGroup(byPlace(armed))).toEqual(armed);
  });
});

test("a new ship does not take on what was set for the whole side", () => {
  const before = { ...plain, set: { "a.pilot": "5", max_rounds: "8" } };
  const after = { ...before, ...withShip(before, "a", "frigate") };
  expect(settingsOf(after)).toEqual({ "a.1.pilot": "5", max_rounds: "8" });
});

describe("a crew", () => {
  const party = [{ name: "Helm", pilot: "4" }, { name: "Zoë" }, { name: "" }];
  const berth = { side: "a", place: 2 } as const;
  const crewed = { ...fleet, ...withCrew(fleet, berth, party) };

  test("stays with its ship as the fleet changes, and as the sides are swapped", () => {
    const fewer = { ...crewed, a: { ...crewed.a, fleet: crewed.a.fleet.slice(1) } };
    expect(crewAt(fewer, { side: "a", place: 0 })).toEqual(party);
    const more = { ...crewed, ...withShip(crewed, "a", "frigate") };
    expect([2, 3].map((place) => crewAt(more, { side: "a", place }))).toEqual([party, undefined]);
    expect(crewAt({ ...crewed, ...swapped(crewed) }, { ...berth, side: "b" })).toEqual(party);
  });

  test("may be nobody, which differs from those that the ship came with", () => {
    expect(crewAt({ ...crewed, ...withCrew(crewed, berth, []) }, berth)).toEqual([]);
    expect({ ...crewed, ...withCrew(crewed, berth) }).toEqual(fleet);
  });

  test("goes in a link, mistakes and all", () => {
    expect(read(written({ view: "battle", setup: crewed, opponents: "" })).setup).toEqual(crewed);
  });

  test("is in the request of each view that has its side", () => {
    const asking = VIEWS.filter((view) => crewAt(requestOf(view, crewed).setup, berth));
    expect(asking).toEqual(["battle", "rules", "replay", "encounter", "voyage"]);
  });

  const stunt = formOf({ kind: "stunt", name: "Steady", character: "Helm" });
  const stunted = { ...crewed, forms: [stunt, formOf({ kind: "stunt", name: "Guns" })] };

  test("takes its stunts out of the roster, unless a file has that character too", () => {
    const stuntsIn = (view: View, ships = "") => requestOf(view, { ...stunted, ships }).setup.forms;
    const found = [stuntsIn("encounter"), stuntsIn("roster"), stuntsIn("roster", 'name = "Helm"')];
    expect(found.map((each) => each.length)).toEqual([2, 1, 2]);
  });

  test("keeps a stunt through a new name, and takes no other's", () => {
    const after = (others: string[], from: string, to: string) =>
      stuntsRenamed(stunted, others, from, to).forms?.map((each) => each.character);
    expect(after(["Zoë"], "Helm", "Pilot ")).toEqual(["Pilot", undefined]);
    expect(after(["Helm"], "Helm", "Helm 2")).toBeUndefined();
    expect(after(["Zoë"], "Helm", "Zoë")).toBeUndefined();
    expect(after([], "", "Cook")).toBeUndefined();
  });

  test("keeps everyone when one is moved, and gives a newcomer a free name", () => {
    expect(moved(party, 2, 1).map((each) => each.name)).toEqual(["Helm", "", "Zoë"]);
    expect(withAnother([{ name: "character 2" }]).at(-1)).toEqual({ name: "Character 3" });
  });
});

describe("a view's request", () => {
  test.each([
    ["battle", { win: "60%" }, false],
    ["battle", { battles: "500" }, true],
    ["roster", { set: { "a.shoot": "5" } }, false],
    ["roster", { set: { "sloop.shoot": "5" } }, true],
    ["encounter", { set: { "b.shoot": "5" } }, false],
    ["encounter", { settled: true }, true],
    ["battle", { strategies: "[bold]" }, false],
    ["battle", { strategies: "[Expert]" }, true],
  ] as const)("for %s, under %j, changes: %s", (view, fields, changes) => {
    const [before, after] = [plain, { ...plain, ...fields }].map((each) => requestOf(view, each));
    expect(keyOf(after) !== keyOf(before)).toBe(changes);
  });
});

describe("a link", () => {
  const link = {
    view: "rules",
    setup: { ...changed(fleet, "a.2.pilot", "1"), rules: "# Étoile" },
    opponents: "",
  } as const;

  test("gives back what was written, even with a full stop after it", () => {
    expect(read(`${written(link)}.`)).toEqual(link);
  });

  test("of the first format still opens", () => {
    const systems = released.map((each) => read(each.link.slice(1)).setup.system);
    expect(new Set(systems)).toEqual(new Set(["fate", "tempo"]));
  });

  test.each([
    [written(link).slice(0, 40), /cut short/],
    [written(link).replace("1.", "2."), /later weathergage/],
    [written({ ...link, setup: { ...link.setup, rules: "#".repeat(17 << 20) } }), /16 MB/],
  ])("that cannot be read says why (%#)", (text, reason) => {
    expect(() => read(text)).toThrow(BadLink);
    expect(() => read(text)).toThrow(reason);
  });
});

test("a swap takes each side's changes and its own rules along", () => {
  const stunt = formOf({ kind: "stunt", name: "Raking fire", ship: "a" });
  const before = {
    ...changed(fleet, "a.3.shoot", "5"),
    set: { "b.pilot": "0", absorb: "x" },
    forms: [stunt],
  };
  const after = { ...before, ...swapped(before) };
  expect(settingsOf(after)).toEqual({ "b.3.shoot": "5", "a.pilot": "0", absorb: "x" });
  expect(after.forms[0]?.ship).toBe("b");
  expect({ ...after, ...swapped(after) }).toEqual(before);
});

describe("the table of ships", () => {
  const roster = ["sloop", "galleon"].map((name) => ({ name, values: { shoot: "2" } }));
  const edited = (has_own_ships: boolean) => {
    const read = { roster, has_own_ships };
    return withValue(plain, read, rowsOf(plain, read, plain)[1] as Shown, "shoot", "5").table;
  };

  test("keeps the built-in roster whole when one of its ships is edited", () => {
    expect(edited(false)?.map((each) => each.values.shoot)).toEqual(["2", "5"]);
    expect(edited(true)?.map((each) => each.name)).toEqual(["galleon"]);
  });

  test("keeps a ship's characters when it is edited", () => {
    const characters = [{ name: "Cook" }];
    const read = { roster: [{ name: "gull", values: {}, characters }], has_own_ships: true };
    const { table } = withValue(plain, read, rowsOf(plain, read, plain)[0] as Shown, "shoot", "5");
    expect(table?.[0]?.characters).toEqual(characters);
  });

  test("renames a ship on the side that has it, and shows it once meanwhile", () => {
    const before = { ...plain, table: [{ name: "galleon", values: {}, added: true }] };
    const read = { roster, has_own_ships: true };
    const after = { ...before, ...renamed(before, rowsOf(before, read, before)[1] as Shown, "Ox") };
    expect(after.b.fleet[0]?.ship).toBe("Ox");
    expect(rowsOf(after, read, before).map((each) => each.name)).toEqual(["sloop", "Ox"]);
  });
});

describe("a proposal", () => {
  const none = { words: "", set: {}, table: {}, house: [], scene: "" };
  const roster = {
    has_own_ships: false,
    roster: ["sloop", "galleon"].map((name) => ({ name, values: { pilot: "3", shoot: "2" } })),
  };

  test("edits the table, and keeps the ships that it does not change", () => {
    const table = { galleon: { pilot: "2", shoot: "1" } };
    const edits = applying(plain, roster, { ...none, table, scene: "fight" });
    expect(edits.scene).toBe("fight");
    expect(edits.table?.map(({ name, values }) => [name, values])).toEqual([
      ["sloop", { pilot: "3", shoot: "2" }],
      ["galleon", { pilot: "2", shoot: "1" }],
    ]);
  });

  test("changes ships and switches together, and adds to the house rules", () => {
    const set = { "a.1.shoot": "3", "a.3.pilot": "1", max_invokes: "1" };
    const before = { ...fleet, house: ["reload"] };
    const after = { ...before, ...applying(before, roster, { ...none, set, house: ["crew"] }) };
    expect([settingsOf(after), after.house]).toEqual([set, ["reload", "crew"]]);
  });
});
