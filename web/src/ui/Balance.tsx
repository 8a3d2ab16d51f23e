/** What is broken in the roster, and "Make it fair" for the roster or for two sides. */

import { useEffect } from "preact/hooks";
import type { Found, Proposal } from "../engine/api.ts";
import { described, isCurrent, run } from "../state/answers.ts";
import { fixes, flaws } from "../state/balance.ts";
import { applying } from "../state/proposals.ts";
import type { View } from "../state/setup.ts";
import { changeAndTell, mayRunLong, setup } from "../state/store.ts";
import { Grid, Words } from "./Blocks.tsx";
import { Button, Fold, Problem } from "./fields.tsx";
import { Progress } from "./Progress.tsx";

function Texts({ found, areNotes = false }: { found: Found; areNotes?: boolean }) {
  return found.blocks.map(
    (each) =>
      each.kind === "text" &&
      (each.style === "note") === areNotes && <Words key={each.text} block={each} />,
  );
}

/** It waits for the heat map, whose trainings need the same workers, and gives way to a fix. */
function Broken() {
  const [found, going] = [flaws.outcome("roster"), flaws.goingFor("roster")];
  const isDue = !found && !fixes.going.value && isCurrent.value && run.value?.state === "done";
  // A heat map of experts is work of the same size, so it has had any click that this would need.
  const starts = isDue && (mayRunLong.value || !setup.value.play);
  useEffect(() => {
    if (starts && !going) flaws.start("roster");
  }, [starts, !going]);
  useEffect(() => () => flaws.cancel(), []);
  return (
    <>
      <h3>What is broken?</h3>
      {typeof found === "object" && <Texts found={found} />}
      {typeof found === "string" && <Problem text={found} />}
      {going ? (
        <Progress {...going} />
      ) : (
        typeof found !== "object" && <Button label="Find out" act={() => flaws.start("roster")} />
      )}
    </>
  );
}

function apply(proposal: Proposal): void {
  const scene = proposal.scene && ` The scene is now ${proposal.scene}, which the fix is for.`;
  changeAndTell(applying(setup.value, described.value, proposal), `The fix was applied.${scene}`);
  scrollTo(0, 0);
}

function Fix({ found }: { found: Found }) {
  const [best, ...others] = found.proposals ?? [];
  const table = found.blocks.find((each) => each.kind === "table");
  return (
    <>
      <Texts found={found} />
      {best && (
        <p>
          <button type="button" class="chief" onClick={() => apply(best)}>
            Apply this change
          </button>
        </p>
      )}
      {table && <Grid table={table} />}
      {others.map((each, at) => (
        <p key={each.words}>
          Or: {each.words}. <Button label={`Apply change ${at + 2}`} act={() => apply(each)} />
        </p>
      ))}
      <Fold title="How far to trust it">
        <Texts found={found} areNotes />
        <code>{found.command}</code>
      </Fold>
    </>
  );
}

function MakeItFair({ view }: { view: View }) {
  const [found, going] = [fixes.outcome(view), fixes.goingFor(view)];
  function start() {
    flaws.cancel();
    fixes.start(view);
  }
  return (
    <>
      <h3>{view === "roster" ? "What would mend it?" : "What would make it a fair fight?"}</h3>
      {!going && typeof found === "object" && <Fix found={found} />}
      {!going && typeof found === "string" && <Problem text={found} />}
      <div class="job">
        {going ? (
          <>
            <Button label="Stop, and take the best so far" act={() => fixes.stop()} />
            <Progress {...going} />
          </>
        ) : (
          <>
            <Button label={found ? "Search again" : "Make it fair"} act={start} />
            <small>It looks for the smallest change, which takes a few minutes.</small>
          </>
        )}
      </div>
      <p role="status">{going?.best}</p>
    </>
  );
}

export function Balance({ view }: { view: View }) {
  return (
    <section class="details" aria-label="Balance">
      {view === "roster" && <Broken />}
      <MakeItFair view={view} />
    </section>
  );
}
