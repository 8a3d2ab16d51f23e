import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { described, isLoaded, loadFailure } from "../state/answers.ts";
import { VIEWS, type View } from "../state/setup.ts";
import * as store from "../state/store.ts";
import { Details, Summary } from "./Answer.tsx";
import { Balance } from "./Balance.tsx";
import { Wishes } from "./Encounter.tsx";
import { HouseRules } from "./HouseRules.tsx";
import { Legs } from "./Legs.tsx";
import { Messages } from "./Messages.tsx";
import { Peek } from "./Peek.tsx";
import { Behind } from "./Progress.tsx";
import { WhichBattle } from "./Replay.tsx";
import { RosterChoices } from "./Roster.tsx";
import { Scenes } from "./Scenes.tsx";
import { afresh, Setups } from "./Setups.tsx";
import { CopyLink } from "./Share.tsx";
import { OwnShips } from "./Ships.tsx";
import { ShipTable } from "./ShipTable.tsx";
import { Table } from "./Sides.tsx";

export const isOffline = signal(false);

const PAGES: Record<View, { title: string; Own?: ComponentType }> = {
  battle: { title: "Battle" },
  ships: { title: "Your ships", Own: OwnShips },
  rules: { title: "House rules", Own: HouseRules },
  roster: { title: "Roster", Own: RosterChoices },
  replay: { title: "Roll by roll", Own: WhichBattle },
  encounter: { title: "Encounter", Own: Wishes },
  voyage: { title: "Voyage", Own: Legs },
};

function Header() {
  return (
    <header>
      <h1>
        weathergage <small>odds for tabletop ship battles</small>
      </h1>
      <select
        aria-label="Rule system"
        value={store.system.value.name}
        onChange={(event) => store.chooseSystem(event.currentTarget.value)}
      >
        {store.start.systems.map((each) => (
          <option key={each.name} value={each.name}>
            {each.title}
          </option>
        ))}
      </select>
      <CopyLink />
      <Setups />
      <nav aria-label="Views">
        {VIEWS.map((view) => (
          <button
            key={view}
            type="button"
            aria-current={view === store.view.value ? "page" : undefined}
            onClick={() => store.show(view)}
          >
            {PAGES[view].title}
          </button>
        ))}
      </nav>
    </header>
  );
}

function Footer() {
  return (
    <footer>
      <button type="button" onClick={afresh}>
        Start afresh
      </button>
      <p class="note" id="engine">
        {isLoaded.value
          ? "Battles are played on this device."
          : !loadFailure.value && "Loading the engine…"}{" "}
        Nothing is sent anywhere. {isOffline.value && "It now works offline."}
      </p>
      <p class="note">
        weathergage {store.start.version}. <a href="notices.txt">Licence and credits</a>;{" "}
        <a href="licences.txt">libraries</a>.
      </p>
    </footer>
  );
}

export function App() {
  const view = store.view.value;
  const { title, Own } = PAGES[view];
  const isKnown = described.value.system === store.system.value.name;
  return (
    <>
      <Header />
      <main class={view}>
        <Messages />
        <h2 class="unseen">{title}</h2>
        <div class="questions" key={store.system.value.name}>
          {isKnown && view === "voyage" && <Table />}
          {isKnown && Own && <Own />}
          {isKnown && view !== "ships" && view !== "voyage" && (
            <>
              <Scenes />
              <Table />
            </>
          )}
        </div>
        <div class="answers">
          {view === "ships" ? isKnown && <ShipTable /> : <Summary />}
          {isKnown && (view === "battle" || view === "roster") && <Balance view={view} />}
          {view !== "ships" && <Details />}
        </div>
      </main>
      {view !== "ships" && <Peek />}
      <Behind />
      <Footer />
    </>
  );
}
