/** The answer: its verdict and first picture, and apart from those, all the rest. */

import type { Answer, Block } from "../engine/api.ts";
import {
  built,
  isCurrent,
  isLoaded,
  loadFailure,
  type Run,
  run,
  runAgain,
  stop,
} from "../state/answers.ts";
import { keyOf } from "../state/request.ts";
import { setup, view } from "../state/store.ts";
import { Figure, Grid, Notes, Words } from "./Blocks.tsx";
import { Handout } from "./Encounter.tsx";
import { Fold, Problem } from "./fields.tsx";
import { houseRulesInForce } from "./HouseRules.tsx";
import { Night } from "./Night.tsx";
import { FindOpponents, Progress } from "./Progress.tsx";
import { Steps } from "./Replay.tsx";
import { openBattle } from "./Roster.tsx";
import { Downloads } from "./Share.tsx";

const battles = (number: number) => `${counted(number)} battle${number === 1 ? "" : "s"}`;
const counted = (number: number) => number.toLocaleString("en");

/** An answer to the setup of a moment ago stays in place, so that the page does not jump. */
function inSight(): Run | null {
  const found = run.value;
  const isAlike =
    found?.request.view === view.value && found.request.setup.system === setup.value.system;
  return isCurrent.value || (isAlike && isLoaded.value) ? found : null;
}

function Status({ found }: { found: Run | null }) {
  const hasFailed = isCurrent.value && found?.state === "failed";
  if (loadFailure.value || (hasFailed && !isLoaded.value)) return <p class="status" />; // the banner tells
  if (!found || !isCurrent.value) {
    return <p class="status">{isLoaded.value ? "Working it out…" : "Loading the engine…"}</p>;
  }
  const again = (label: string) => (
    <button type="button" onClick={runAgain}>
      {label}
    </button>
  );
  switch (found.state) {
    case "sharpening":
    case "stopped":
      return (
        <p class="status">
          An estimate, from {counted(found.played)} of {counted(found.plan.battles)} battles.{" "}
          {found.state === "stopped" ? (
            again("Run it again")
          ) : (
            <button type="button" onClick={stop}>
              Stop
            </button>
          )}
        </p>
      );
    case "provisional":
      return (
        <div class="job">
          <button type="button" onClick={stop}>
            Stop
          </button>
          <Progress {...found} />
        </div>
      );
    case "halted":
      return <p class="status">It was stopped. {again("Run it again")}</p>;
    case "waiting":
      return (
        <p>
          This may take a while: {battles(found.plan.battles * found.plan.matchups)}.{" "}
          {again("Run it")}
        </p>
      );
    case "solver":
      return (
        <>
          <p class="lead">This duel is too large to solve exactly in a browser.</p>
          <p>Pick expert, or install weathergage and run this beside the setup's files:</p>
          <code>{found.command}</code>
          <Downloads request={found.request} kept="" />
        </>
      );
    case "mistaken":
      return (
        <>
          <p class="lead">There is no answer until this is mended:</p>
          <Notes notes={found.reasons} />
        </>
      );
    case "refused":
    case "failed":
      return (
        <>
          <Problem text={found.reason} />
          {found.state === "failed" && again("Try again")}
          {found.state === "refused" && built.value && <FindOpponents />}
        </>
      );
    case "idle":
      return <FindOpponents />;
    case "done":
      return (
        <p class="status">{built.value?.kept === "" && "These opponents came with the link."}</p>
      );
  }
}

function Verdict({ blocks }: { blocks: Block[] }) {
  const picture = blocks.find((each) => each.kind === "picture");
  const texts = blocks.filter((each) => each.kind === "text");
  const words = (areNotes: boolean) =>
    texts.map(
      (each) => (each.style === "note") === areNotes && <Words key={each.text} block={each} />,
    );
  return (
    <>
      {words(false)}
      {picture && <Figure picture={picture} onCell={openBattle} />}
      {words(true)}
    </>
  );
}

function Gist({ found }: { found: Run & { answer: Answer } }) {
  const { answer, request } = found;
  if (request.view === "voyage") return <Night answer={answer} />;
  if (answer.handout) return <Handout answer={answer} />;
  if (answer.turns.length) return <Steps key={keyOf(request)} answer={answer} />;
  return <Verdict blocks={answer.blocks} />;
}

export function Summary() {
  const found = inSight();
  const state = isCurrent.value ? found?.state : "stale";
  const lead = found?.state === "done" && found.answer.blocks[0];
  return (
    <section id="summary" class="summary" aria-label="The answer" tabindex={-1} data-state={state}>
      <div id="top-of-the-answer" />
      {view.value === "rules" && !houseRulesInForce(setup.value).length && (
        <p class="banner">
          Switch on a rule, to see what it changes. This is the battle without any.
        </p>
      )}
      {found && "blocks" in found && (
        <div class="answer provisional">
          <Verdict blocks={found.blocks} />
        </div>
      )}
      {found && "answer" in found && (
        <div class="answer">
          <Gist found={found} />
          <Notes notes={found.answer.notices} />
        </div>
      )}
      <Status found={found} />
      <p class="unseen" role="status">
        {lead && lead.kind === "text" && `Done. ${lead.text}`}
      </p>
    </section>
  );
}

function Evidence({ blocks }: { blocks: Block[] }) {
  const pictures = blocks.filter((each) => each.kind === "picture");
  const [small, ...tables] = blocks.filter((each) => each.kind === "table");
  return (
    <>
      {small && (
        <>
          <h3>{small.title}</h3>
          <Grid table={small} />
        </>
      )}
      {pictures.length > 0 && (
        <p class="note">A thin line across a bar shows how far the dice could have misled us.</p>
      )}
      {pictures.map((each) => (
        <Figure key={each.title} picture={each} />
      ))}
      {tables.map((each, at) => (
        // The first one's title has the number of battles, which grows.
        <Fold key={at && each.title} title={each.title}>
          <Grid table={each} />
        </Fold>
      ))}
    </>
  );
}

export function Details() {
  const found = inSight();
  if (!found || !("answer" in found)) return null;
  const { answer, request } = found;
  const isWhole = (answer.handout && request.view !== "voyage") || answer.turns.length;
  return (
    <section
      class="details"
      aria-label="Details"
      data-state={isCurrent.value ? found.state : "stale"}
    >
      <div class="answer">
        {!isWhole && <Evidence blocks={answer.details} />}
        <Fold title="What the words mean">
          {answer.terms.map(([term, meaning]) => (
            <p key={term}>
              <dfn>{term}</dfn>: {meaning}
            </p>
          ))}
        </Fold>
      </div>
      {found.state === "done" && isCurrent.value && (
        <>
          <h3>Take it with you</h3>
          <Downloads request={request} kept={answer.kept} />
          <Fold title="On the command line">
            <p>
              With weathergage installed, this gives the same numbers
              {answer.learned && ", but for the luck of training"}, beside the setup's files:
            </p>
            <code>{answer.command}</code>
            {answer.exact && (
              <>
                <p>This gives the exact odds under perfect play, with no dice:</p>
                <code>{answer.exact}</code>
              </>
            )}
          </Fold>
        </>
      )}
    </section>
  );
}
