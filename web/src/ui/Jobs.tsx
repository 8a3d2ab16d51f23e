/** The buttons for long work, and how far it has come. */

import type { ComponentChildren } from "preact";
import { described, mistakes } from "../state/answers.ts";
import {
  cancel,
  findOpponents,
  hasAnExpert,
  job,
  type Kind,
  outcome,
  train,
} from "../state/jobs.ts";
import { setup, start, view } from "../state/store.ts";
import { Problem, spaced } from "./fields.tsx";
import { houseRulesInForce } from "./HouseRules.tsx";

function Job(props: { kind: Kind; label: string; begin: () => void; children: ComponentChildren }) {
  const going = job.value?.kind === props.kind ? job.value : null;
  const last = outcome.value?.kind === props.kind ? outcome.value : null;
  return (
    <div class="job">
      <button type="button" class={going ? "" : "chief"} onClick={going ? cancel : props.begin}>
        {going ? "Cancel" : props.label}
      </button>
      {going ? (
        <label>
          {going.step}… <progress {...(going.done !== undefined && { value: going.done })} />
        </label>
      ) : (
        <small>{props.children}</small>
      )}
      {last?.failed ? <Problem text={last.text} /> : <small role="status">{last?.text}</small>}
    </div>
  );
}

/** The new actions that neither side can know, as no script of ours does. */
export function unknownActions(): string {
  const { a, b, play, strategies, trained_without } = setup.value;
  const playing = view.value === "roster" ? [play] : [a.strategy, b.strategy];
  const isTrained = playing.includes(start.trained) && (view.value !== "rules" || trained_without);
  return isTrained || strategies ? "" : described.value.new_actions.map(spaced).join(" or ");
}

export function Train() {
  const actions = unknownActions();
  const hasOne = hasAnExpert(setup.value);
  if ((!hasOne && !actions) || mistakes.value.length) return null;
  const twice = view.value === "rules" && houseRulesInForce(setup.value).length > 0;
  const isForOneMatchup = view.value !== "roster" && view.value !== "encounter";
  return (
    <div class={actions && "banner"}>
      {actions && (
        <p>
          <b>Nobody here knows when to {actions},</b> so these numbers do not show what that is
          worth. Only a trained expert does.
        </p>
      )}
      {isForOneMatchup && (
        <Job kind="train" label="Train for this matchup" begin={() => train(twice)}>
          {!hasOne && "Both sides will then play it. "}
          It takes a minute or more.
        </Job>
      )}
    </div>
  );
}

export function FindOpponents() {
  return (
    <Job kind="encounter" label="Build the encounter" begin={findOpponents}>
      It tries many opponents, which takes a minute or so.
    </Job>
  );
}
