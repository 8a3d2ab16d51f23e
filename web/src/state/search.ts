/** The work on an encounter or a voyage. It goes on behind other views and setups, until its own is changed. */

import { computed, effect, signal } from "@preact/signals";
import { onAHelper } from "../engine/pool.ts";
import { built, request, whatWentWrong } from "./answers.ts";
import { message } from "./messages.ts";
import { keyOf, requestOf } from "./request.ts";
import type { View } from "./setup.ts";
import { find, keep } from "./shelf.ts";
import { storedNow } from "./store.ts";

const MOST_BUILT = 3; // for one view of a setup, so that an Undo finds its opponents again

export const search = signal<{ key: string; view: View; step: string; done?: number } | null>(null);
const failed = signal({ key: "", reason: "" });
export const failure = computed(() =>
  failed.value.key === keyOf(request.value) ? failed.value.reason : "",
);
export const isInSight = computed(() => search.value?.key === keyOf(request.value) && !built.value);
let current = new AbortController();

export function cancel(): void {
  current.abort();
  search.value = null;
}

export async function build(view: View): Promise<void> {
  cancel();
  current = new AbortController();
  const { signal } = current;
  const { id, setup } = storedNow();
  const asked = requestOf(view, setup);
  const key = keyOf(asked);
  const isAsked = (each: typeof setup) => keyOf(requestOf(view, each)) === key;
  const unwatch = effect(() => {
    const own = find(id);
    if (signal.aborted || (own && isAsked(own.setup))) return;
    cancel();
    message.value = {
      text: `The ${view === "voyage" ? "work on the voyage" : "search for opponents"} was stopped, as what it was for has changed.`,
    };
  });
  failed.value = { key: "", reason: "" };
  search.value = { key, view, step: "Starting" };
  try {
    const { kept, brief } = await onAHelper(signal, (helper) =>
      helper.call("show", { ...asked, tallies: [], final: true }, signal, (step, done) => {
        search.value = { key, view, step, done };
      }),
    );
    const own = find(id);
    if (own) {
      const earlier = own.built.filter((each) => each.view === view && !isAsked(each.setup));
      const latest = [{ ...asked, kept, brief }, ...earlier].slice(0, MOST_BUILT);
      keep({ ...own, built: [...latest, ...own.built.filter((each) => each.view !== view)] });
    }
  } catch (error) {
    if (!signal.aborted) failed.value = { key, reason: whatWentWrong(error) };
  }
  unwatch();
  if (!signal.aborted) cancel();
}
