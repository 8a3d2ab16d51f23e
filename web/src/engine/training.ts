/** Training a question's experts, side by side where there are cores for it. */

import type { Request } from "../state/setup.ts";
import { type Engine, idleHelpers, lead, type Watch } from "./pool.ts";

/** The learners that `ready` takes. There are none where every expert is solved. */
export async function learnersFor(
  request: Request,
  signal: AbortSignal,
  watch: Watch,
): Promise<string[]> {
  const { learners } = await lead.call("trainings", request, signal);
  const missing = () => [...learners.keys()].filter((number) => !learners[number]);
  const waiting = missing();
  const done = learners.map((each) => (each ? 1 : 0) as number);

  async function work(engine: Engine, numbers: number[]): Promise<void> {
    for (let number = numbers.shift(); number !== undefined; number = numbers.shift()) {
      const own = number;
      const found = await engine.call("train", { ...request, number }, signal, (step, share) => {
        done[own] = share;
        watch(step, done.reduce((sum, each) => sum + each) / done.length);
      });
      learners[own] = found.learner;
    }
  }

  const helpers = idleHelpers().slice(0, Math.max(waiting.length - 1, 0));
  // What a helper fails at, as on a phone that is short of memory, falls to the lead.
  await Promise.all([
    work(lead, waiting),
    ...helpers.map((each) => work(each, waiting).catch(() => {})),
  ]);
  await work(lead, missing());
  return learners;
}
