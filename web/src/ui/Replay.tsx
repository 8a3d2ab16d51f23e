import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Answer, ShipState } from "../engine/api.ts";
import { change, setup } from "../state/store.ts";
import { Words } from "./Blocks.tsx";
import { Button, Own } from "./fields.tsx";

export function WhichBattle() {
  const another = () => change({ replay: `${(Number(setup.value.replay) || 0) + 1}` });
  return (
    <section class="own group" aria-label="Which battle">
      <Own field="replay" label="Battle number" keys="numeric" placeholder="0" />
      <button type="button" onClick={another}>
        Another battle
      </button>
    </section>
  );
}

function Ship({ ship }: { ship: ShipState }) {
  return (
    <div>
      <b>{ship.name}</b>
      {ship.tracks.map(([name, marks]) => (
        <div
          key={name}
          role="img"
          aria-label={`${name}: ${marks.filter(([, isTicked]) => isTicked).length} of ${marks.length} marked`}
        >
          <small>{name}</small>{" "}
          {marks.map(([label, isTicked], at) => (
            <span key={at} class={`mark ${label ? "" : "small"} ${isTicked ? "ticked" : ""}`}>
              {label}
            </span>
          ))}
        </div>
      ))}
      <small>{ship.remarks.join(", ")}</small>
    </div>
  );
}

export function Steps({ answer }: { answer: Answer }) {
  const { turns } = answer;
  const [count, show] = useState(1);
  const [log, whole] = [useRef<HTMLDivElement>(null), useRef<HTMLDivElement>(null)];
  useLayoutEffect(() => log.current?.scrollTo(0, log.current.scrollHeight), [count]);
  const told = turns.slice(0, count);
  const ships: Record<string, ShipState> = Object.assign({}, ...told.map((each) => each.ships));
  const afterTheNextRound = turns.findIndex(
    (each) => each.round > (turns[count]?.round ?? Infinity),
  );
  const moves = {
    Back: count - 1,
    "Next turn": count + 1,
    "Next round": afterTheNextRound < 0 ? turns.length : afterTheNextRound,
    "To the end": turns.length,
  };
  function go(to: number) {
    show(to);
    whole.current?.scrollIntoView({ block: "nearest" });
  }
  // The first text gives the end away.
  const texts = answer.blocks.filter((each) => each.kind === "text").slice(1);
  const result = texts.find((each) => each.text.startsWith("Result: "));
  return (
    <>
      <div class="steps" ref={whole}>
        <section class="standings" tabindex={0} aria-label="How the ships stand">
          {Object.entries(ships).map(([place, ship]) => (
            <Ship key={place} ship={ship} />
          ))}
        </section>
        <div class="log" role="log" aria-label="The battle so far" tabindex={0} ref={log}>
          {told.map(({ round, events }, at) => (
            <div key={at} class={at === count - 1 ? "newest" : ""}>
              {turns[at - 1]?.round !== round && <h3>{round ? `Round ${round}` : "Start"}</h3>}
              {events.flatMap((lines, event) =>
                lines.map((line, number) => (
                  <p key={`${event} ${number}`} class={number ? "detail" : ""}>
                    {line}
                  </p>
                )),
              )}
            </div>
          ))}
          {count === turns.length && <p class="lead">{result?.text}</p>}
        </div>
        <div class="buttons">
          {Object.entries(moves).map(([label, to]) => {
            const within = Math.min(Math.max(to, 1), turns.length);
            return (
              <Button key={label} label={label} isOff={within === count} act={() => go(within)} />
            );
          })}
        </div>
      </div>
      {texts.map((each) => each !== result && <Words key={each.text} block={each} />)}
    </>
  );
}
