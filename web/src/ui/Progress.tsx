/** Long work, and how far it has come. */

import { progress, stopTraining } from "../engine/training.ts";
import { isCurrent, run } from "../state/answers.ts";
import { fixes } from "../state/balance.ts";
import { hasOpenLegs } from "../state/legs.ts";
import { build, cancel, failure, isInSight, search } from "../state/search.ts";
import { setup, view } from "../state/store.ts";
import { Problem } from "./fields.tsx";

export function Progress({ step, done }: { step: string; done?: number }) {
  return (
    <label>
      {step}… <progress {...(done !== undefined && { value: done })} />
    </label>
  );
}

/** Work that goes on for another view. */
export function Behind() {
  const trainings = Object.values(progress.value);
  const done = trainings.reduce((sum, each) => sum + each.done / trainings.length, 0);
  const isTrainingInSight = !isCurrent.value || run.value?.state === "provisional";
  const job = (step: string, stop: () => void, done?: number) => (
    <div class="job note">
      <Progress step={step} {...(done !== undefined && { done })} />
      <button type="button" onClick={stop}>
        Stop it
      </button>
    </div>
  );
  return (
    <aside class="behind" aria-label="Work that goes on">
      {search.value && !isInSight.value && job(`Still building the ${search.value.view}`, cancel)}
      {fixes.going.value &&
        !fixes.goingFor(view.value) &&
        job("Still looking for a fix", () => fixes.stop())}
      {trainings.length > 0 && !isTrainingInSight && job("Still training", stopTraining, done)}
    </aside>
  );
}

export function FindOpponents() {
  const going = isInSight.value && search.value;
  const isANight = view.value === "voyage";
  const picks = !isANight || hasOpenLegs(setup.value);
  return (
    <div class="job">
      <button
        type="button"
        class={going ? "" : "chief"}
        onClick={going ? cancel : () => build(view.value)}
      >
        {going ? "Cancel" : isANight ? "Work out the night" : "Build the encounter"}
      </button>
      {going ? (
        <Progress {...going} />
      ) : (
        <small>
          {picks
            ? "It tries many opponents, which takes a few minutes."
            : "Strong play takes a minute or so."}
        </small>
      )}
      {failure.value && <Problem text={failure.value} />}
    </div>
  );
}
