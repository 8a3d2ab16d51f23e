/** Looking for what is broken, and for a fix. Each search goes on until what it was for has changed. */

import { effect, signal } from "@preact/signals";
import type { Found } from "../engine/api.ts";
import { onAHelper } from "../engine/pool.ts";
import { whatWentWrong } from "./answers.ts";
import { keyOf, requestOf } from "./request.ts";
import type { Request, View } from "./setup.ts";
import { setup } from "./store.ts";

export type Going = { key: string; step: string; done?: number; best: string };
const MOST_KEPT = 8;

/** Neither search uses the view's own numbers of battles, or the roster's strategy. */
function requestFor(view: View): Request {
  return requestOf(view, { ...setup.value, battles: "", cell_battles: "", play: "" });
}

class Search {
  readonly going = signal<Going | null>(null);
  readonly #outcomes = signal<[key: string, outcome: Found | string][]>([]);
  readonly #method: "broken" | "fix";
  #cancelled = new AbortController();
  #enough = new AbortController();

  constructor(method: "broken" | "fix") {
    this.#method = method;
  }

  /** For that view, as the setup now stands: what was found, or why nothing was. */
  outcome(view: View): Found | string | undefined {
    const key = keyOf(requestFor(view));
    return this.#outcomes.value.findLast(([its]) => its === key)?.[1];
  }

  goingFor(view: View): Going | null {
    return this.going.value?.key === keyOf(requestFor(view)) ? this.going.value : null;
  }

  cancel(): void {
    this.#cancelled.abort();
    this.going.value = null;
  }

  /** It ends soon, with the best so far. */
  stop(): void {
    this.#enough.abort();
  }

  async start(view: View): Promise<void> {
    this.cancel();
    [this.#cancelled, this.#enough] = [new AbortController(), new AbortController()];
    const [{ signal }, enough] = [this.#cancelled, this.#enough.signal];
    const asked = requestFor(view);
    const key = keyOf(asked);
    const unwatch = effect(() => {
      if (keyOf(requestFor(view)) !== key && !signal.aborted) this.cancel();
    });
    const watch = (step: string, done?: number, best = "") => {
      this.going.value = { key, step, best, ...(done && { done }) };
    };
    watch("Starting");
    const outcome = await onAHelper(signal, (helper) =>
      helper.call(this.#method, asked, signal, watch, enough),
    ).catch((error) => (enough.aborted ? "It was stopped too soon." : whatWentWrong(error)));
    unwatch();
    if (signal.aborted) return;
    this.#outcomes.value = [...this.#outcomes.value.slice(1 - MOST_KEPT), [key, outcome]];
    this.going.value = null;
  }
}

export const flaws = new Search("broken");
export const fixes = new Search("fix");
