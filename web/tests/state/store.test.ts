import { IDBFactory, IDBObjectStore } from "fake-indexeddb";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { crewAt, withCrew } from "../../src/state/crews.ts";

/** The page's state as a new tab has it, over the storage that all tabs share. */
async function newTab() {
  vi.resetModules();
  const shelf = await import("../../src/state/shelf.ts");
  const store = await import("../../src/state/store.ts");
  const arrivals = await import("../../src/state/arrivals.ts");
  await shelf.openShelf(store.keepOwnWork);
  return { ...shelf, ...store, ...arrivals };
}

const seedsIn = (tab: Awaited<ReturnType<typeof newTab>>) =>
  tab.saved.value.map((each) => each.setup.seed).sort();

beforeEach(() => {
  vi.stubGlobal("indexedDB", new IDBFactory());
  // No tab hears of another, as when one is asleep.
  vi.stubGlobal(
    "BroadcastChannel",
    class {
      postMessage() {}
    },
  );
});
afterEach(() => vi.restoreAllMocks());

test("a setup is stored once it is changed, and a new tab has it with its Undo", async () => {
  const tab = await newTab();
  expect(tab.saved.value).toEqual([]);
  tab.change({ seed: "7" });
  const next = await newTab();
  next.open(next.saved.value[0]);
  expect(next.setup.value.seed).toBe("7");
  next.undo();
  expect(next.setup.value.seed).toBe("");
});

test("a crew is stored with its Undo, and is in a backup", async () => {
  const [tab, berth] = [await newTab(), { side: "a", place: 0 } as const];
  tab.change(withCrew(tab.setup.value, berth, [{ name: "Helm", pilot: "4" }]));
  const backup = tab.backupOf(tab.saved.value);
  tab.change(withCrew(tab.setup.value, berth, []));
  const next = await newTab();
  next.open(next.saved.value[0]);
  expect(crewAt(next.setup.value, berth)).toEqual([]);
  next.undo();
  expect(crewAt(next.setup.value, berth)).toEqual([{ name: "Helm", pilot: "4" }]);
  next.undo();
  next.restore(backup);
  expect(crewAt(next.setup.value, berth)).toEqual([{ name: "Helm", pilot: "4" }]);
});

test("keys typed without a pause are one step, and a change clears Redo", async () => {
  const tab = await newTab();
  const now = vi.spyOn(Date, "now").mockReturnValue(0);
  tab.set("max_rounds", "1");
  tab.set("max_rounds", "12");
  now.mockReturnValue(5000);
  tab.set("max_rounds", "120");
  tab.undo();
  expect(tab.setup.value.set).toEqual({ max_rounds: "12" });
  tab.undo();
  expect([tab.setup.value.set, tab.canUndo.value]).toEqual([{}, false]);
  tab.redo();
  expect([tab.setup.value.set, tab.canRedo.value]).toEqual([{ max_rounds: "12" }, true]);
  tab.change({ seed: "1" });
  expect(tab.canRedo.value).toBe(false);
});

test("a change to a pair from the roster leaves the setup that it came from", async () => {
  const tab = await newTab();
  tab.change({ seed: "1" });
  tab.showPair(["frigate", "sloop"]);
  tab.change({ seed: "2" });
  const found = tab.saved.value.map((each) => [each.name, each.setup.seed]);
  expect(found).toEqual([
    ["frigate v sloop", "2"],
    ["My setup", "1"],
  ]);
});

test("two tabs that change one setup each keep their work", async () => {
  const one = await newTab();
  one.change({ seed: "1" });
  const other = await newTab();
  other.open(other.saved.value[0]);
  one.change({ seed: "2" });
  other.change({ seed: "3" });
  expect(seedsIn(await newTab())).toEqual(["2", "3"]);
});

test("a save that fails is told of, loses nothing, and is made again", async () => {
  const tab = await newTab();
  tab.change({ seed: "1" });
  await newTab();
  vi.spyOn(IDBObjectStore.prototype, "put").mockImplementationOnce(() => {
    throw new DOMException("full", "QuotaExceededError");
  });
  tab.change({ seed: "2" });
  await vi.waitFor(() => expect(tab.unstored.value).toHaveLength(1));
  expect(seedsIn(await newTab())).toEqual(["1"]);
  tab.keepAgain();
  await vi.waitFor(() => expect(tab.unstored.value).toEqual([]));
  expect(seedsIn(await newTab())).toEqual(["2"]);
});

test("a backup adds only what is not here already, and a damaged one adds nothing", async () => {
  const tab = await newTab();
  tab.change({ seed: "1" });
  const backup = tab.backupOf(tab.saved.value);
  expect(tab.restore(backup)).toMatch(/^0 setups were added/);
  tab.change({ seed: "2" });
  expect(() => tab.restore(backup.slice(0, -9))).toThrow(/cut short/);
  expect(tab.restore(backup)).toMatch(/^1 setup was added/);
  expect(seedsIn(tab)).toEqual(["1", "2"]);
});
