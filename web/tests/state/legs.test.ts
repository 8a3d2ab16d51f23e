import { expect, test } from "vitest";
import { hasOpenLegs, keeping, legsOf, reordered, withLeg, without } from "../../src/state/legs.ts";
import { fresh, legOf, type Setup } from "../../src/state/setup.ts";

const plain = fresh({ name: "fate", ships: ["sloop", "galleon"] });
const fleet = [{ count: "1", ship: "galleon", apart: false }];
const night = (after: string): Setup => ({
  ...plain,
  after,
  legs: [legOf({ name: "one" }), legOf({ name: "two", fleet }), legOf({ name: "three", fleet })],
});
const names = ({ legs }: Partial<Setup>) => legs?.map((each) => each.name);

test("the first edit keeps all three legs that a new setup shows", () => {
  expect(legsOf(plain)).toHaveLength(3);
  expect(names(withLeg(plain, 1, { name: "two" }))).toEqual(["", "two", ""]);
});

test("a leg moves either way", () => {
  expect(names(reordered(night(""), 0, 1))).toEqual(["two", "one", "three"]);
  expect(names(reordered(night(""), 2, 1))).toEqual(["one", "three", "two"]);
});

test.each([
  ["2", 0, "1"],
  ["1", 0, ""],
  ["1", 2, "1"],
  ["2", 2, "1"],
])("after %s legs, removing the one at %i leaves '%s' played", (after, at, expected) => {
  expect({ ...night(after), ...without(night(after), at) }.after).toBe(expected);
});

test("a leg that was played needs no enemy", () => {
  expect([hasOpenLegs(night("")), hasOpenLegs(night("1"))]).toEqual([true, false]);
});

test("a pick fills its own leg, and no other", () => {
  const { legs } = keeping(night(""), { 0: legOf({ name: "one", fleet, strategy: "raker" }) });
  expect(legs?.map((each) => each.strategy)).toEqual(["raker", "", ""]);
});
