/** The workers. Each holds a whole Python, so any but the first starts only when it is needed. */

import engine from "virtual:engine";
import type { Methods } from "./api.ts";
import type { Delivery, News, Order } from "./worker.ts";

/** Bad input, in the engine's words. */
export class Refusal extends Error {}

export type Watch = (step: string, done: number, best?: string) => void;

const folder = new URL(engine.folder, document.baseURI).href;
// Each takes some 200 MB, and a phone kills a tab that is short of memory.
const { deviceMemory = 8 } = navigator as { deviceMemory?: number }; // in GB, where it is told
const isPhone = /Mobi|Android/.test(navigator.userAgent) || matchMedia("(pointer: coarse)").matches;
const MOST_WORKERS = isPhone || deviceMemory <= 2 ? 2 : 6;
const idling = new EventTarget();

export class Engine {
  #worker: Worker | undefined;
  #waiting = new Map<number, (news: News) => void>();
  #sent = 0;

  get isIdle(): boolean {
    return !this.#waiting.size;
  }

  #started(): Worker {
    const worker = new Worker(new URL("./worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<News>) => {
      if ("failure" in data) this.fail(data.failure);
      else this.#waiting.get(data.id)?.(data);
    };
    worker.onerror = (event) => this.fail(event.message || "the engine could not be loaded");
    return worker;
  }

  /** It may be out of memory, or half loaded. The next call starts another. */
  fail(failure: string): void {
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const [id, tell] of this.#waiting) tell({ id, failure });
  }

  /** With no helper free, the parcel comes back undone, as two searches could wait for each other. */
  async #passOn({ parcel, json }: { parcel: number; json: string }, signal?: AbortSignal) {
    const helper = helpers.find((each) => each.isIdle);
    const found = await helper?.call("work", JSON.parse(json), signal).catch(() => null);
    this.#worker?.postMessage({ parcel, done: found?.done ?? "" } satisfies Delivery);
  }

  /** A search shares its work with the helpers, and gives its best so far once it has `enough`. */
  call<M extends keyof Methods>(
    method: M,
    given: Parameters<Methods[M]>[0],
    signal?: AbortSignal,
    watch?: Watch,
    enough?: AbortSignal,
  ): Promise<ReturnType<Methods[M]>> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const id = this.#sent++;
      const token = signal ? URL.createObjectURL(new Blob(["."])) : "";
      const cancel = () => {
        URL.revokeObjectURL(token);
        reject(signal?.reason);
      };
      signal?.addEventListener("abort", cancel);
      if (enough?.aborted) URL.revokeObjectURL(token);
      enough?.addEventListener("abort", () => URL.revokeObjectURL(token));
      this.#waiting.set(id, (news) => {
        if ("step" in news) return signal?.aborted || watch?.(news.step, news.done, news.best);
        if ("parcel" in news) return this.#passOn(news, signal);
        this.#waiting.delete(id);
        if (this.isIdle) setTimeout(() => idling.dispatchEvent(new Event("idle")));
        signal?.removeEventListener("abort", cancel);
        URL.revokeObjectURL(token);
        if ("failure" in news) return reject(new Error(news.failure));
        const { value, refusal } = JSON.parse(news.reply);
        return value ? resolve(value) : reject(new Refusal(refusal));
      });
      this.#worker ??= this.#started();
      const team = enough ? Math.min(helpers.length, cores) - 1 : 0;
      const order: Order = { id, method, json: JSON.stringify(given), token, folder, team };
      this.#worker.postMessage(order);
    });
  }
}

/** It answers the page, so it is never given work that cannot wait for a change. */
export const lead = new Engine();
export const cores = Math.min(navigator.hardwareConcurrency || 1, MOST_WORKERS);
const helpers = Array.from(
  { length: Math.min(Math.max(cores, 2), MOST_WORKERS - 1) },
  () => new Engine(),
);

/** A long job waits for a helper that has nothing else to do. `work` must call it at once. */
export async function onAHelper<T>(signal: AbortSignal, work: (helper: Engine) => Promise<T>) {
  for (;;) {
    signal.throwIfAborted();
    const helper = helpers.find((each) => each.isIdle);
    if (helper) return work(helper);
    await new Promise((wake) => idling.addEventListener("idle", wake, { once: true }));
  }
}

/** For sharing a run with the lead. */
export function idleHelpers(): Engine[] {
  return helpers.slice(0, cores - 1).filter((each) => each.isIdle);
}
