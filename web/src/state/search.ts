/** The search for an encounter. It goes on behind other views, until its setup changes. */

import { effect, signal } from "@preact/signals";
import { spare } from "../engine/pool.ts";
import { keyOf, remember, whatWentWrong } from "./answers.ts";
import { requestOf } from "./setup.ts";
import { setup } from "./store.ts";

export const search = signal<{ step: string; done?: number } | null>(null);
export const failure = signal("");
let current = new AbortController();

export function cancel(): void {
  current.abort();
  search.value = null;
}

export async function findOpponents(): Promise<void> {
  cancel();
  current = new AbortController();
  const { signal } = current;
  const request = requestOf("encounter", setup.value);
  const unwatch = effect(() => {
    if (keyOf(requestOf("encounter", setup.value)) !== keyOf(request) && !signal.aborted) cancel();
  });
  failure.value = "";
  search.value = { step: "Starting" };
  try {
    const given = { ...request, tallies: [], final: true };
    const answer = await spare().call("show", given, signal, (step, done) => {
      search.value = { step, done };
    });
    remember(request, answer);
  } catch (error) {
    if (!signal.aborted) failure.value = whatWentWrong(error);
  }
  unwatch();
  if (!signal.aborted) cancel();
}
