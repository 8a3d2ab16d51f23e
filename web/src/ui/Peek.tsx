/** While the answer is out of sight, its first sentence stays at the top of the screen. */

import { useEffect, useState } from "preact/hooks";
import { isCurrent, run } from "../state/answers.ts";
import { firstSentence } from "./Blocks.tsx";

const SCROLLED = 120; // pixels, within which it stays at the foot, and so hides none of the header

function gist(): string {
  const found = run.value;
  if (!found || !isCurrent.value || found.state === "provisional") return "Working it out…";
  if (found.state === "mistaken") return `No answer yet: ${found.reasons[0]}`;
  if (found.state === "refused" || found.state === "failed") return found.reason;
  if (found.state === "idle") return `Ready to build the ${found.request.view}.`;
  if (!("answer" in found)) return "It is waiting for you.";
  const [lead] = found.answer.blocks;
  if (found.answer.turns.length || lead?.kind !== "text")
    return "The battle is ready to step through.";
  return `${found.state === "done" ? "" : "So far: "}${firstSentence(lead.text)}`;
}

export function Peek() {
  const [isInSight, setInSight] = useState(true);
  useEffect(() => {
    // The foot of the screen does not count, as only a line of the answer would show there.
    const margin = { rootMargin: "0px 0px -20% 0px" };
    const observer = new IntersectionObserver(
      (seen) => setInSight(!!seen.at(-1)?.isIntersecting),
      margin,
    );
    observer.observe(document.getElementById("top-of-the-answer") as HTMLElement);
    return () => observer.disconnect();
  }, []);
  const [isScrolled, setScrolled] = useState(false);
  useEffect(() => {
    const note = () => setScrolled(scrollY > SCROLLED);
    addEventListener("scroll", note);
    return () => removeEventListener("scroll", note);
  }, []);
  if (isInSight) return null;
  return (
    <aside class={isScrolled ? "peek" : "peek low"} aria-label="The answer, in brief">
      <button type="button" onClick={() => document.getElementById("summary")?.scrollIntoView()}>
        <span>{gist()}</span>
      </button>
    </aside>
  );
}
