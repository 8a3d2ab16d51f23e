"""`python -m benchmarks [NAME...]`. A missed target is printed, and is no error."""

import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # so that one core means one core

from benchmarks import (
    browser,
    characters,
    encounters,
    engines,
    experiments,
    expert,
    fixes,
    house,
    prices,
    rosters,
    tempo_in_full,
    truth,
    voyages,
)

BENCHMARKS = {
    each.__name__: each
    for each in (
        engines.duel,
        engines.tempo,
        engines.fleets,
        engines.turns,
        tempo_in_full.tempo_turns,
        tempo_in_full.boarding,
        tempo_in_full.tempo_heroes,
        tempo_in_full.true_tempo_fleets,
        experiments.solver,
        experiments.captain,
        experiments.coverage,
        experiments.lab,
        experiments.report,
        experiments.matrix,
        truth.true_duels,
        truth.true_fleets,
        truth.true_tempo,
        truth.true_signs,
        expert.duels,
        expert.replies,
        expert.sparring,
        expert.readiness,
        expert.luck,
        expert.playbooks,
        expert.scenes,
        expert.untrained,
        characters.supports,
        characters.true_crews,
        characters.untrained_crews,
        characters.crewed_fleets,
        encounters.encounters,
        voyages.voyages,
        voyages.long_voyages,
        voyages.learned_voyages,
        voyages.picked_voyages,
        house.house_turns,
        house.house_learning,
        house.house_solver,
        fixes.fixes,
        rosters.rosters,
        prices.prices,
        browser.browser,
        browser.true_page,
    )
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"No benchmark is called {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}.")
for name in sys.argv[1:] or BENCHMARKS:
    print(name, flush=True)
    BENCHMARKS[name]()
