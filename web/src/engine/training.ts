/** Training experts on the helpers. A training goes on behind other views, while the setup needs it. */

import { effect, signal } from "@preact/signals";
import type { Request, View } from "../state/setup.ts";
import { lead, onAHelper, Refusal, type Watch } from "./pool.ts";

type Job = { view: View; stop: AbortController; learner: Promise<string> };

const MOST_KEPT = 24;
/** By each training's key. One that is done stays, for any view or setup that needs it again. */
const jobs = new Map<string, Job>();
/** Of those that are under way. */
export const progress = signal<Record<string, { step: string; done: number }>>({});

function begun(key: string, request: Request, number: number): Job {
  const stop = new AbortController();
  const watch: Watch = (step, done) => {
    progress.value = { ...progress.peek(), [key]: { step, done } };
  };
  watch("Training", 0);
  const asked = { ...request, number };
  const learner = onAHelper(stop.signal, (helper) =>
    helper.call("train", asked, stop.signal, watch),
  )
    .then((found) => found.learner)
    .finally(() => stop.signal.aborted || over(key));
  // If it fails, whoever waits for it hears of that. It is tried again when it is next needed.
  learner.catch(() => stop.signal.aborted || jobs.delete(key));
  return { view: request.view, stop, learner };
}

function over(key: string): void {
  const { [key]: _, ...others } = progress.peek();
  progress.value = others;
}

/** Its worker keeps a checkpoint, and may go on from that. */
function drop(key: string): void {
  jobs.get(key)?.stop.abort();
  jobs.delete(key);
  over(key);
}

export function stopTraining(): void {
  for (const key of Object.keys(progress.peek())) drop(key);
}

/** `requestFor` gives a view's request as the setup now stands. A mistake in that stops nothing. */
export async function stopUnwanted(requestFor: (view: View) => Request, signal: AbortSignal) {
  const going = Object.keys(progress.peek());
  for (const view of new Set(going.flatMap((key) => jobs.get(key)?.view ?? []))) {
    const wanted = await lead.call("trainings", requestFor(view), signal).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
    });
    for (const key of going) {
      if (wanted && jobs.get(key)?.view === view && !wanted.keys.includes(key)) drop(key);
    }
  }
}

/** The learners that `ready` takes. There are none where every expert is solved. */
export async function learnersFor(
  request: Request,
  signal: AbortSignal,
  watch: Watch,
): Promise<string[]> {
  const { keys } = await lead.call("trainings", request, signal);
  const learners = keys.map(async (key, number) => {
    const job = jobs.get(key) ?? begun(key, request, number);
    jobs.delete(key); // so that it is the newest
    jobs.set(key, Object.assign(job, { view: request.view }));
    return job.learner.catch(async (error) => {
      if (job.stop.signal.aborted) throw error;
      // What a helper fails at, as on a phone that is short of memory, falls to the lead.
      return (await lead.call("train", { ...request, number }, signal, watch)).learner;
    });
  });
  for (const old of [...jobs.keys()].slice(0, -Math.max(MOST_KEPT, keys.length))) drop(old);
  const unwatch = effect(() => {
    const own = keys.map((key) => progress.value[key]);
    const done = own.reduce((sum, each) => sum + (each?.done ?? 1), 0) / keys.length;
    const step = own.find(Boolean)?.step;
    if (step && !signal.aborted) watch(step, done);
  });
  return Promise.all(learners).finally(unwatch);
}
