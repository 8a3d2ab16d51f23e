/** Long work that a visitor asks for. It goes on behind other views, until its setup changes. */

import { batch, effect, signal } from "@preact/signals";
import { spare } from "../engine/pool.ts";
import { described, keyOf, remember, whatWentWrong } from "./answers.ts";
import { requestOf, type Setup, SIDES, type View } from "./setup.ts";
import { change, setup, start } from "./store.ts";

export type Kind = "train" | "encounter";
type Watch = (step: string, done: number) => void;

export const job = signal<{ kind: Kind; step: string; done?: number } | null>(null);
export const outcome = signal<{ kind: Kind; text: string; failed: boolean } | null>(null);
let current = new AbortController();

export function cancel(): void {
  current.abort();
  job.value = null;
}

/** `work` returns what is to be done with its result, which happens only if it is still wanted. */
async function begin(
  kind: Kind,
  view: View,
  work: (signal: AbortSignal, watch: Watch) => Promise<() => string>,
): Promise<void> {
  cancel();
  current = new AbortController();
  const { signal } = current;
  const keyNow = () => keyOf(requestOf(view, { ...setup.value, battles: "" }));
  const key = keyNow();
  const unwatch = effect(() => {
    if (keyNow() !== key && !signal.aborted) cancel();
  });
  outcome.value = null;
  job.value = { kind, step: "Starting" };
  try {
    const finish = await work(signal, (step, done) => {
      job.value = { kind, step, done };
    });
    unwatch();
    outcome.value = { kind, text: finish(), failed: false };
  } catch (error) {
    unwatch();
    if (!signal.aborted) outcome.value = { kind, text: whatWentWrong(error), failed: true };
  }
  if (!signal.aborted) cancel();
}

export function findOpponents(): Promise<void> {
  const request = requestOf("encounter", setup.value);
  return begin("encounter", "encounter", async (signal, watch) => {
    const given = { ...request, tallies: [], final: true };
    const answer = await spare().call("show", given, signal, watch);
    return () => {
      remember(request, answer);
      return "";
    };
  });
}

export function hasAnExpert(own: Setup): boolean {
  const { expert, usual_strategy } = described.value;
  return SIDES.some((key) => [expert, start.trained].includes(own[key].strategy || usual_strategy));
}

/** Both sides learn, if neither plays an expert. `twice` also trains without the house rules. */
export function train(twice: boolean): Promise<void> {
  const own = { ...setup.value };
  if (!hasAnExpert(own)) {
    for (const key of SIDES) own[key] = { ...own[key], strategy: described.value.expert };
  }
  return begin("train", "battle", async (signal, watch) => {
    const [under, without] = await Promise.all([
      spare().call("train", { setup: own, house_rules: true }, signal, watch),
      twice ? spare().call("train", { setup: own, house_rules: false }, signal) : null,
    ]);
    return () => {
      batch(() => {
        change({ trained: under.expert, trained_without: without?.expert ?? "" });
        for (const key of under.learned)
          change({ [key]: { ...own[key], strategy: start.trained } });
      });
      return `In training, ${under.said.map((each) => each.text).join(" ")}`;
    };
  });
}
