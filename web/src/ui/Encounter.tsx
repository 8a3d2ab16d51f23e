import { useLayoutEffect, useRef } from "preact/hooks";
import type { Answer, Choice } from "../engine/api.ts";
import { described } from "../state/answers.ts";
import { change, setup } from "../state/store.ts";
import { Words } from "./Blocks.tsx";
import { errorAt, Own, Range, Select, Tick } from "./fields.tsx";

export function Wishes() {
  const { settled, including } = setup.value;
  const { ships, fleets } = described.value;
  return (
    <section class="own" aria-label="The scene that you want">
      <Own
        field="win"
        label="Chance, in %"
        keys="decimal"
        {...(settled && { placeholder: "any" })}
        hint="that the party wins"
      />
      <div class="grid roomy">
        <Range field="rounds" label="Rounds" />
        <Range field="hurt" label="Hull used, in %" />
      </div>
      <Tick checked={settled} onTick={(settled) => change({ settled })}>
        I have the opponent's ships already
      </Tick>
      {!settled && (
        <div class="grid roomy">
          <Select
            label="The enemy includes"
            value={including}
            error={errorAt("including")}
            onEdit={(including) => change({ including })}
            choices={[["", "any ships"] as Choice, ...ships]}
          />
          {fleets && <Own field="min_ships" label="Fewest ships" keys="numeric" placeholder="1" />}
        </div>
      )}
    </section>
  );
}

/** It has styles of its own, and is part of this page, so that the browser's Print lays it out. */
export function Pages({ html }: { html: string }) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const page = new DOMParser().parseFromString(html, "text/html");
    const sheet = Object.assign(document.createElement("div"), { className: "sheet" });
    sheet.append(...(page.querySelector("main")?.childNodes ?? []));
    const root = host.current?.shadowRoot ?? host.current?.attachShadow({ mode: "open" });
    root?.replaceChildren(...page.querySelectorAll("style"), sheet);
  }, [html]);
  return <div class="handout" ref={host} />;
}

export function Handout({ answer }: { answer: Answer }) {
  return (
    <>
      {answer.blocks
        .slice(1)
        .map((each) => each.kind === "text" && <Words key={each.text} block={each} />)}
      <button type="button" class="chief" onClick={() => print()}>
        Print this page
      </button>
      <Pages html={answer.handout} />
    </>
  );
}
