import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Answer } from "../engine/api.ts";
import { change, setup } from "../state/store.ts";
import { Words } from "./Blocks.tsx";
import { Own } from "./fields.tsx";

export function WhichBattle() {
  const another = () => change({ replay: `${(Number(setup.value.replay) || 0) + 1}` });
  return (
    <section class="own group" aria-label="Which battle">
      <Own field="replay" label="Battle number" placeholder="0" />
      <button type="button" onClick={another}>
        Another battle
      </button>
    </section>
  );
}

export function Steps({ answer }: { answer: Answer }) {
  const lines = answer.events.flatMap(({ round, text, details }, at, all) =>
    [text, ...details].map((line, number) => ({
      line,
      isDetail: number > 0,
      heading: !number && all[at - 1]?.round !== round && (round ? `Round ${round}` : "Start"),
    })),
  );
  const [count, show] = useState(1);
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [count]);
  const nextRound = lines.findIndex((each, at) => at > count && each.heading);
  const moves = {
    Back: count - 1,
    "Next roll": count + 1,
    "Next round": nextRound < 0 ? lines.length : nextRound,
    "To the end": lines.length,
  };
  const texts = answer.blocks.filter((each) => each.kind === "text");
  const told = texts.filter((each) => each.style === "lead" || each.style === "item");
  return (
    <>
      {told.slice(0, -1).map((each) => (
        <Words key={each.text} block={each} />
      ))}
      <div class="buttons">
        {Object.entries(moves).map(([label, to]) => {
          const within = Math.min(Math.max(to, 1), lines.length);
          return (
            <button
              key={label}
              type="button"
              aria-disabled={within === count}
              onClick={() => show(within)}
            >
              {label}
            </button>
          );
        })}
      </div>
      <div class="log" role="log" aria-label="The battle so far" tabindex={0} ref={log}>
        {lines.slice(0, count).map(({ line, isDetail, heading }, at) => (
          <div key={at}>
            {heading && <h3>{heading}</h3>}
            <p class={isDetail ? "detail" : ""}>{line}</p>
          </div>
        ))}
        {count === lines.length && <p class="lead">{told.at(-1)?.text}</p>}
      </div>
      {texts.map((each) => each.style === "note" && <Words key={each.text} block={each} />)}
    </>
  );
}
