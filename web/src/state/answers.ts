/** Keeping the answer in step with the setup: each change cancels the run, and starts another. */

import engine from "virtual:engine";
import { computed, effect, signal, untracked } from "@preact/signals";
import type { Answer, Block, Described, Ready, Size, Sliced } from "../engine/api.ts";
import { lead, Refusal, type Watch } from "../engine/pool.ts";
import { playInSlices } from "../engine/slices.ts";
import { learnersFor, stopTraining, stopUnwanted } from "../engine/training.ts";
import { byPlace, SIDES } from "./fleets.ts";
import { keyOf, requestOf, sidesIn } from "./request.ts";
import { isBuilt, type Request, type Setup } from "./setup.ts";
import { mayRunLong, setup, stored, view } from "./store.ts";

export type Run = { request: Request } & (
  | { state: "done"; answer: Answer }
  | { state: "sharpening" | "stopped"; answer: Answer; played: number; plan: Sliced }
  | { state: "provisional" | "halted"; blocks: Block[]; step: string; done?: number }
  | { state: "waiting"; plan: Size }
  | { state: "solver"; command: string }
  | { state: "refused" | "failed"; reason: string }
  | { state: "mistaken"; reasons: string[] }
  | { state: "idle" }
);

const PAUSE_MS = 20; // so that the page is drawn first, and changes that come together count as one
const MOST_REMEMBERED = 8;
const SLOW_LOAD_MS = 45_000;
const { opening } = engine;
const remembered = new Map([[keyOf(opening.request), opening.answer]]);

export const isLoaded = signal(false);
/** Why the engine has not come, if it has failed or is taking long. */
export const loadFailure = signal("");
const description = signal({ of: opening.request.setup, is: opening.described });
export const described = computed((): Described => description.value.is);
/** The setup that was described, which may be that of a moment ago. */
export const describedSetup = computed(() => description.value.of);
export const run = signal<Run | null>(null);
const attempt = signal(0);
export const request = computed(() => requestOf(view.value, setup.value));
const key = computed(() => keyOf(request.value));
export const isCurrent = computed(() => !!run.value && keyOf(run.value.request) === key.value);
/** The encounter or the voyage that was built for this view, if any. */
export const built = computed(() =>
  stored.value?.built.find(
    (each) => each.view === view.value && keyOf(requestOf(each.view, each.setup)) === key.value,
  ),
);

let [running, checking] = [new AbortController(), new AbortController()];
let check: Promise<unknown> = Promise.resolve();

function remember(request: Request, answer: Answer): void {
  remembered.set(keyOf(request), answer);
  for (const old of [...remembered.keys()].slice(0, -MOST_REMEMBERED)) remembered.delete(old);
}

export function whatWentWrong(error: unknown): string {
  const reason = error instanceof Error ? error.message : String(error);
  return error instanceof Refusal ? reason : `The engine stopped: ${reason}. Your setup is kept.`;
}

async function describe(setup: Setup, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  description.value = {
    of: setup,
    is: await lead.call("describe", { setup: byPlace(setup) }, signal),
  };
  isLoaded.value = true;
  loadFailure.value = "";
  await stopUnwanted((view) => requestOf(view, setup), signal);
}

/** Those in the fields that this view uses. */
async function mistakesIn(request: Request, signal: AbortSignal): Promise<string[]> {
  if (!Object.keys(described.value.errors).length) return [];
  const { errors } = await lead.call("describe", { setup: request.setup }, signal);
  const absent: string[] = SIDES.filter((side) => !sidesIn(request).includes(side));
  return Object.entries(errors).flatMap(([field, reason]) =>
    absent.includes(field) ? [] : [reason],
  );
}

/** A later change may cancel the check, and yet leave this question as it is. */
async function checked(): Promise<void> {
  const own = check;
  await own.catch((error) => own !== check || Promise.reject(error));
  if (own !== check) await checked();
}

async function answer(request: Request, signal: AbortSignal): Promise<Run> {
  await checked();
  if (request.view === "ships") return { request, state: "idle" };
  const reasons = await mistakesIn(request, signal);
  if (reasons.length) return { request, state: "mistaken", reasons };
  if (built.value) {
    const { kept, brief } = built.value;
    return {
      request,
      state: "done",
      answer: await lead.call("recall", { ...request, kept, brief }, signal),
    };
  }
  const plan = await lead.call("plan", request, signal);
  if (plan.kind === "solver") return { request, state: "solver", command: plan.command };
  if (isBuilt(request.view)) return { request, state: "idle" }; // it is always long
  if (plan.long && !mayRunLong.value) return { request, state: "waiting", plan };
  let blocks: Block[] = [];
  const watch = (step: string, done?: number) => {
    run.value = { request, state: "provisional", blocks, step, ...(done && { done }) };
  };
  if (plan.kind !== "experts") return finish(request, plan, [], signal, watch);
  let learning: Promise<string[]> | undefined;
  for (const by of plan.glances) {
    ({ blocks } = await lead.call("provisional", { ...request, by }, signal));
    watch("Getting ready");
    learning ??= learnersFor(request, signal, watch);
    learning.catch(() => {}); // it is awaited below
  }
  const learners = await (learning ?? learnersFor(request, signal, watch));
  const ready = await lead.call("ready", { ...request, learners }, signal);
  return finish(request, ready, learners, signal, watch);
}

async function finish(
  request: Request,
  plan: Ready,
  learners: string[],
  signal: AbortSignal,
  watch: Watch,
): Promise<Run> {
  const answer =
    plan.kind === "whole"
      ? await lead.call("show", { ...request, tallies: [], final: true }, signal, watch)
      : await playInSlices(request, plan, learners, signal, (answer, played) => {
          run.value = { request, state: "sharpening", answer, played, plan };
        });
  return { request, state: "done", answer };
}

function begin(request: Request): void {
  running.abort();
  running = new AbortController();
  const { signal } = running;
  const known = remembered.get(keyOf(request));
  if (known) {
    run.value = { request, state: "done", answer: known };
    return;
  }
  answer(request, signal)
    .catch((error): Run => {
      const state = error instanceof Refusal ? "refused" : "failed";
      return { request, state, reason: whatWentWrong(error) };
    })
    .then((found) => {
      if (signal.aborted) return;
      if (found.state === "done" && !isBuilt(request.view)) remember(request, found.answer);
      run.value = found;
    });
}

export function stop(): void {
  running.abort();
  if (run.value?.state === "provisional") stopTraining();
  if (run.value?.state === "sharpening") run.value = { ...run.value, state: "stopped" };
  if (run.value?.state === "provisional") run.value = { ...run.value, state: "halted" };
}

export function runAgain(): void {
  mayRunLong.value = true;
  run.value = null;
  attempt.value++;
}

export function loadAgain(): void {
  checking.abort();
  lead.fail("it was started again");
  loadFailure.value = "";
  attempt.value++;
}

export function keepAnswering(): void {
  effect(() => {
    attempt.value;
    if (isLoaded.value) return;
    const timer = setTimeout(() => {
      loadFailure.value ||= "The engine is slow to arrive. You can wait, or try again.";
    }, SLOW_LOAD_MS);
    return () => clearTimeout(timer);
  });
  effect(() => {
    attempt.value;
    checking.abort();
    checking = new AbortController();
    const { signal } = checking;
    check = describe(setup.value, signal);
    // Once it has loaded, the run that waits for the check tells of this.
    check.catch((error) => {
      if (!signal.aborted && !isLoaded.peek()) loadFailure.value = whatWentWrong(error);
    });
  });
  effect(() => {
    [key.value, attempt.value, built.value];
    untracked(() => begin(request.value));
  });
}
