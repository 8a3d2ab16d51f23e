/** Playing a run in slices, on as many workers as pay, with an answer that sharpens. */

import type { Request } from "../state/setup.ts";
import type { Answer, Sliced } from "./api.ts";
import { cores, type Engine, idleHelpers, lead } from "./pool.ts";

type Show = (answer: Answer, battles: number) => void;

const SLICE_MS = 1500;
// Any slice pays for each round in Python, which is about all that a glance costs.
const TIMES_A_GLANCE = 10;
const WORTH_HELPERS_MS = 4000;
const MOST_GROWTH = 16;

/** A few battles, to have something to show. It gives how long they took. */
async function glance(request: Request, plan: Sliced, signal: AbortSignal, show: Show) {
  const began = performance.now();
  const given = { ...request, start: 0, stop: plan.glance, glance: true };
  const { tallies } = await lead.call("play", given, signal);
  const took = performance.now() - began;
  show(
    await lead.call("show", { ...request, tallies: [tallies], final: false }, signal),
    plan.glance,
  );
  return took;
}

export async function playInSlices(
  request: Request,
  plan: Sliced,
  learners: string[],
  signal: AbortSignal,
  show: Show,
): Promise<Answer> {
  const overhead = plan.battles > plan.glance ? await glance(request, plan, signal, show) : 0;
  let [next, size, played, showDue] = [0, MOST_GROWTH * plan.glance, 0, 0];
  let tallies: string[] = [];
  let helping = false;
  const slices: Promise<void>[] = [];

  /** It gives the time for each battle more. */
  async function slice(engine: Engine): Promise<number> {
    const share = helping ? Math.max((plan.battles - next) / cores, size / 4) : size;
    const start = next;
    const stop = Math.min(start + Math.ceil(Math.min(size, share)), plan.battles);
    next = stop;
    const began = performance.now();
    const found = await engine.call("play", { ...request, start, stop }, signal);
    tallies.push(found.tallies);
    played += stop - start;
    const took = performance.now() - began;
    const fits = ((stop - start) * Math.max(SLICE_MS, TIMES_A_GLANCE * overhead)) / took;
    size = Math.max(size, Math.min(Math.floor(fits), MOST_GROWTH * size));
    return (took - 3 * overhead) / (stop - start);
  }

  async function merged(final: boolean): Promise<Answer> {
    const taken = tallies;
    tallies = [];
    const answer = await lead.call("show", { ...request, tallies: taken, final }, signal);
    tallies.push(answer.kept);
    return answer;
  }

  async function help(engine: Engine): Promise<void> {
    // One that cannot start, as on a phone that is short of memory, is done without.
    if (!(await engine.call("ready", { ...request, learners }, signal).catch(() => null))) return;
    while (next < plan.battles) {
      const own = slice(engine).then(() => {});
      slices.push(own);
      await own;
    }
  }

  while (next < plan.battles) {
    const pace = await slice(lead);
    if (!helping && pace * (plan.battles - next) > WORTH_HELPERS_MS) {
      helping = true;
      // A slice's error is thrown below, with the slices.
      for (const each of idleHelpers()) help(each).catch(() => {});
    }
    if (played < plan.battles && performance.now() >= showDue) {
      const began = performance.now();
      const shown = played;
      show(await merged(false), shown);
      showDue = performance.now() + 3 * (performance.now() - began);
    }
  }
  await Promise.all(slices);
  return merged(true);
}
