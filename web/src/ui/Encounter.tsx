import { useRef } from "preact/hooks";
import type { Answer } from "../engine/api.ts";
import { change, setup } from "../state/store.ts";
import { Words } from "./Blocks.tsx";
import { Own, Tick } from "./fields.tsx";

export function Wishes() {
  const { settled } = setup.value;
  return (
    <section class="own" aria-label="The scene that you want">
      <div class="grid">
        <Own
          field="win"
          label="Chance"
          {...(settled && { placeholder: "any" })}
          hint="that the party wins"
        />
        <Own field="rounds" label="Rounds" placeholder="any" hint="such as 4..8" />
        <Own field="hurt" label="Hull used" placeholder="any" hint="such as 20%..60%" />
      </div>
      <Tick checked={settled} onTick={(settled) => change({ settled })}>
        I have the opponent's ships already
      </Tick>
    </section>
  );
}

export function Handout({ answer }: { answer: Answer }) {
  const { handout: page, blocks } = answer;
  const [, warning] = blocks;
  const frame = useRef<HTMLIFrameElement>(null);
  function fit({ currentTarget: own }: { currentTarget: HTMLIFrameElement }) {
    const root = own.contentDocument?.documentElement;
    const resize = () => own.style.setProperty("height", `${root?.offsetHeight}px`);
    if (root) new ResizeObserver(() => requestAnimationFrame(resize)).observe(own);
  }
  return (
    <>
      {warning?.kind === "text" && <Words block={warning} />}
      <button type="button" class="chief" onClick={() => frame.current?.contentWindow?.print()}>
        Print this page
      </button>
      <iframe
        title="The encounter, to print"
        key={page}
        ref={frame}
        sandbox="allow-same-origin allow-modals"
        srcdoc={page}
        onLoad={fit}
      />
    </>
  );
}
