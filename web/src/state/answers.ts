/** Keeping the answer in step with the setup: each change cancels the run, and starts another. */

import engine from "virtual:engine";
import { computed, effect, signal, untracked } from "@preact/signals";
import type { Answer, Block, Described, Ready, Size, Sliced } from "../engine/api.ts";
import { lead, Refusal, type Watch } from "../engine/pool.ts";
import { playInSlices } from "../engine/slices.ts";
import { learnersFor } from "../engine/training.ts";
import { bearsOn, type Request, requestOf, type Setup } from "./setup.ts";
import { mayRunLong, setup, view } from "./store.ts";

export type Run = { request: Request } & (
  | { state: "done"; answer: Answer }
  | { state: "sharpening" | "stopped"; answer: Answer; played: number; plan: Sliced }
  | { state: "provisional" | "halted"; blocks: Block[]; step: string; done?: number }
  | { state: "waiting"; plan: Size }
  | { state: "solver"; command: string }
  | { state: "refused" | "failed"; reason: string }
  | { state: "mistaken" | "idle" }
);

const PAUSE_MS = 20; // so that the page is drawn first, and changes that come together count as one
const MOST_REMEMBERED = 8;
const { opening } = engine;
export const keyOf = (request: Request) => JSON.stringify(request);
const remembered = new Map([[keyOf(opening.request), opening.answer]]);

export const isLoaded = signal(false);
export const described = signal<Described>(opening.described);
export const run = signal<Run | null>(null);
const attempt = signal(0);
export const request = computed(() => requestOf(view.value, setup.value));
const key = computed(() => keyOf(request.value));
export const isCurrent = computed(() => !!run.value && keyOf(run.value.request) === key.value);
export const mistakes = computed(() =>
  Object.entries(described.value.errors).filter(([field]) => bearsOn(view.value, field)),
);

let [running, checking] = [new AbortController(), new AbortController()];
let check: Promise<unknown> = Promise.resolve();

export function remember(request: Request, answer: Answer): void {
  remembered.set(keyOf(request), answer);
  for (const old of [...remembered.keys()].slice(0, -MOST_REMEMBERED)) remembered.delete(old);
  if (keyOf(request) === key.peek()) run.value = { request, state: "done", answer };
}

export function whatWentWrong(error: unknown): string {
  const reason = error instanceof Error ? error.message : String(error);
  return error instanceof Refusal ? reason : `The engine stopped: ${reason}. Your setup is kept.`;
}

async function describe(setup: Setup, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  described.value = await lead.call("describe", { setup }, signal);
  isLoaded.value = true;
}

/** A later change may cancel the check, and yet leave this question as it is. */
async function checked(): Promise<void> {
  const own = check;
  await own.catch((error) => own !== check || Promise.reject(error));
  if (own !== check) await checked();
}

async function answer(request: Request, signal: AbortSignal): Promise<Run> {
  await checked();
  if (mistakes.value.length) return { request, state: "mistaken" };
  if (request.view === "ships") return { request, state: "idle" };
  const plan = await lead.call("plan", request, signal);
  if (plan.kind === "solver") return { request, state: "solver", command: plan.command };
  if (request.view === "encounter") return { request, state: "idle" }; // it is always long
  if (plan.long && !mayRunLong.value) return { request, state: "waiting", plan };
  let blocks: Block[] = [];
  const watch = (step: string, done?: number) => {
    run.value = { request, state: "provisional", blocks, step, ...(done && { done }) };
  };
  if (plan.kind !== "experts") return finish(request, plan, [], signal, watch);
  for (const scripted of plan.scripts_first ? [true, false] : [false]) {
    ({ blocks } = await lead.call("provisional", { ...request, scripted }, signal));
    watch("Getting ready");
  }
  const learners = await learnersFor(request, signal, watch);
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
      if (found.state === "done") remember(request, found.answer);
      else run.value = found;
    });
}

export function stop(): void {
  running.abort();
  if (run.value?.state === "sharpening") run.value = { ...run.value, state: "stopped" };
  if (run.value?.state === "provisional") run.value = { ...run.value, state: "halted" };
}

export function runAgain(): void {
  mayRunLong.value = true;
  run.value = null;
  attempt.value++;
}

export function keepAnswering(): void {
  effect(() => {
    attempt.value;
    checking.abort();
    checking = new AbortController();
    check = describe(setup.value, checking.signal);
    check.catch(() => {}); // the run that waits for it tells of it
  });
  effect(() => {
    [key.value, attempt.value];
    untracked(() => begin(request.value));
  });
}
