/** The answer for a voyage: its odds, its pages to print, and one night roll by roll. */

import { useEffect, useRef, useState } from "preact/hooks";
import type { Answer, Block } from "../engine/api.ts";
import { onAHelper } from "../engine/pool.ts";
import { whatWentWrong } from "../state/answers.ts";
import { keeping } from "../state/legs.ts";
import { changeAndTell, setup } from "../state/store.ts";
import { Figure, Words } from "./Blocks.tsx";
import { Pages } from "./Encounter.tsx";
import { Button, Fold, Problem } from "./fields.tsx";

function Told({ kept }: { kept: string }) {
  const [told, tell] = useState<Block[] | string>([]);
  const [count, setCount] = useState(0);
  const [isBusy, setBusy] = useState(false);
  const cancelled = useRef(new AbortController());
  useEffect(() => () => cancelled.current.abort(), []);
  async function another() {
    const { signal } = cancelled.current;
    setBusy(true);
    const found = await onAHelper(signal, (helper) =>
      helper.call("night", { kept, number: count }, signal),
    ).then((each) => each.blocks, whatWentWrong);
    tell(found);
    setCount(count + 1);
    setBusy(false);
  }
  return (
    <Fold title="One night, roll by roll">
      <Button label={count ? "Tell another" : "Tell one"} act={another} isOff={isBusy} />
      <div role="log" aria-label="The night" class="told">
        {typeof told === "string" ? (
          <Problem text={told} />
        ) : (
          told.map((each, at) => each.kind === "text" && <Words key={at} block={each} />)
        )}
      </div>
    </Fold>
  );
}

export function Night({ answer }: { answer: Answer }) {
  const keep = () =>
    changeAndTell(keeping(setup.value, answer.picks), "These enemies are now in the legs.");
  return (
    <>
      {answer.blocks.map((each) =>
        each.kind === "picture" ? (
          <Figure key={each.title} picture={each} />
        ) : (
          each.kind === "text" && <Words key={each.text} block={each} />
        ),
      )}
      <div class="buttons">
        <button type="button" class="chief" onClick={() => print()}>
          Print the night
        </button>
        {Object.keys(answer.picks).length > 0 && <Button label="Keep these enemies" act={keep} />}
      </div>
      <Pages html={answer.handout} />
      {answer.kept && <Told key={answer.kept} kept={answer.kept} />}
    </>
  );
}
