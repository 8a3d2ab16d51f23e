import { change, setup, showPair } from "../state/store.ts";
import { errorAt, Own, Strategy } from "./fields.tsx";

export function RosterChoices() {
  return (
    <section class="own grid roomy" aria-label="How the roster plays">
      <Strategy
        value={setup.value.play}
        error={errorAt("play")}
        onEdit={(play) => change({ play })}
      />
      <Own field="cell_battles" label="Battles for each pair" keys="numeric" />
    </section>
  );
}

export function openBattle(a: string, b: string): void {
  showPair([a, b]);
  scrollTo(0, 0);
  document.getElementById("summary")?.focus({ preventScroll: true });
}
