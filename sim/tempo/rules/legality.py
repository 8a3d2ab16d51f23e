"""What is legal wherever a tempo strategy is asked, so that a handout can leave out the rest."""

from itertools import product

from sim.scenario.matchup import Matchup
from sim.scenario.strategy.reachable import Circumstances
from sim.tempo.rules.questions import QUESTIONS, USES
from sim.tempo.rules.switches import RANGES


def circumstances(matchup: Matchup, key: str) -> list[Circumstances]:
    """An effect or a Charm is never sure, as it has to be paid for."""
    found = []
    for band, ready in product(range(len(RANGES)), (False, True)):
        closed = {"ready", "ready_weapons"} if ready else {"fire", "fire_weapons"}
        closed |= {
            use
            for use, effect in USES.items()
            if (band > 0 and effect in ("ram", "board"))
            or (band == 0 and use.endswith("nearer"))
            or (band == len(RANGES) - 1 and use.endswith("farther"))
        }
        sure = {*QUESTIONS[key].options} - {*USES, "aim"} - closed
        found.append(Circumstances(sure, closed, {"range": band, "ready": ready}))
    return found
