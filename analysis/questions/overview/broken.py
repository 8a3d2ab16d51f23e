"""What is broken in a roster, read from its overview."""

from collections.abc import Mapping

from analysis.present.flaws import Roster, Told
from analysis.questions.matrix.result import grid
from analysis.questions.overview.result import Answer, Backfire, OverviewResult
from analysis.results import BattleResult, Estimate, Standing
from analysis.stats.balance import (
    Flaw,
    aims_of,
    flaws_among,
    surely_misses,
)
from analysis.stats.summary import stalled
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.scene.definition import SCENE
from sim.scenario.scene.referee import ON_POINTS
from sim.scenario.wording.names import owning, the
from sim.scenario.wording.settings import key_in_words, value_in_words
from sim.scenario.wording.words import per_cent, spaced
from sim.system import System, system_named


def ship_of(label: str) -> str:
    return label.rpartition(":")[0]


def is_even(answer: Answer) -> bool:
    return bool((scene := Matchup.from_dict(answer["cells"][0]).scene) and scene.is_even_handed)


def standings(answer: Answer) -> dict[tuple[str, str], Standing]:
    return {(ship_of(a), ship_of(b)): each for (a, b), each in grid(answer["cells"]).items()}


def sure_flaws(roster: Roster, scores: Mapping[tuple[str, str], Estimate]) -> list[Flaw]:
    """Those that the dice cannot explain."""
    aims = aims_of(roster.costs)
    return flaws_among(aims, lambda span: scores[span.ship, span.rival], surely_misses)


def _is_on_points(cells: list[BattleResult], victor: str, loser: str) -> bool:
    for cell in cells:
        ships = [ship_of(cell[key]) for key in SIDES]
        if {*ships} == {victor, loser} and cell["ways"]:
            side = SIDES[ships.index(victor)]
            found = cell["ways"][side]["endings"].get(ON_POINTS)
            return bool(found and 2 * found["value"] > cell["rates"][side]["value"])
    return False


def _in_a_fight(roster: Roster, answer: Answer) -> list[Told]:
    def how(flaw: Flaw) -> str:
        rival, *others = flaw["rivals"]
        on_points = not others and _is_on_points(answer["cells"], flaw["ship"], rival)
        return f" in a {answer['scene']}{', mostly on points' if on_points else ''}"

    flaws = sure_flaws(roster, {pair: each["score"] for pair, each in standings(answer).items()})
    for cell in answer["cells"]:
        if stalled(share := cell["rates"]["stalemate"]["value"]):
            flaws.append(
                {
                    "kind": "standoff",
                    "ship": ship_of(cell["a"]),
                    "rivals": {ship_of(cell["b"]): share},
                }
            )
    return [each._replace(settings={SCENE: answer["scene"]}) for each in roster.told(flaws, how)]


def _backfire(found: Backfire, system: System) -> Told:
    sides, stat = (found["a"], found["b"]), spaced(found["stat"])
    before, after = found["before"]["value"], found["after"]["value"]
    ship, rival = sides
    if found["side"] != SIDES[0]:
        ship, rival, before, after = rival, ship, 1 - before, 1 - after
    (now,) = found["set"].values()
    scene = f"the scene {spaced(found['scene'])}" if found["scene"] else "your scene"
    cure = "No one switch cures it."
    for key, value in (found["cure"] or {}).items():
        name, to = key_in_words(key, system), value_in_words(value)
        cure = f"To cure it, {f'turn {name} {to}' if isinstance(value, bool) else f'set {name} to {to}'}."
    return Told(
        1.2 + before - after,
        "stat that backfires",
        f"More {stat} makes a ship worse. In {scene}, raising {owning(the(ship))} {stat} from "
        f"{found['was']} to {now} cuts its score against {the(rival)} from {per_cent(before)} to "
        f"{per_cent(after)}. {cure}",
        sides,
        {**({SCENE: found["scene"]} if found["scene"] else {}), **found["set"]},
    )


def broken(data: OverviewResult) -> list[Told]:
    """The worst first."""
    roster = Roster.of(system_named(data["system"]), data["roster"])
    found = [each for own in filter(is_even, data["answers"]) for each in _in_a_fight(roster, own)]
    found += [_backfire(each, roster.system) for each in data.get("backfires", ())]
    return sorted(found, key=lambda each: -each.weight)
