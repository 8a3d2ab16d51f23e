/** Long work, and how far it has come. */

import { cancel, failure, findOpponents, search } from "../state/search.ts";
import { Problem } from "./fields.tsx";

export function Progress({ step, done }: { step: string; done?: number }) {
  return (
    <label>
      {step}… <progress {...(done !== undefined && { value: done })} />
    </label>
  );
}

export function FindOpponents() {
  const going = search.value;
  return (
    <div class="job">
      <button type="button" class={going ? "" : "chief"} onClick={going ? cancel : findOpponents}>
        {going ? "Cancel" : "Build the encounter"}
      </button>
      {going ? (
        <Progress {...going} />
      ) : (
        <small>It tries many opponents, which takes a few minutes.</small>
      )}
      {failure.value && <Problem text={failure.value} />}
    </div>
  );
}
