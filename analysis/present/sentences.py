"""The words that every answer shares: who the sides are, and how a score stands."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, cast

from analysis.present.blocks import ANSWER, Block, Label, Number, Table, Text, points
from analysis.results import Estimate, Sides, Standing
from analysis.stats.estimates import estimate, reach
from sim.core.driver import SIDES
from sim.errors import fold
from sim.scenario.strategy.lists import DEFAULT
from sim.scenario.wording.names import Named, SideNames
from sim.scenario.wording.words import per_cent, plural

_BY_DICE_ALONE = 3  # the most that a change is less sure than a score; the rest is its margin
_GOALS = {
    "score": "its wins, plus half of the stalemates and double losses. 50% is even",
    "sink": "its wins alone",
    "survive": "its wins and the stalemates",
}
NOTABLE = 0.05  # of battles, for a sentence to mention them


def names_in(data: Mapping[str, Any]) -> set[str]:
    """The folded names of the user's ships, as one may look like a fleet."""
    sides = data.get("ships") or {}
    own = [
        *(ship for ships in sides.values() for ship in ships),
        *data.get("inputs", {}).get("ships", ()),
    ]
    return {fold(ship["name"]) for ship in own}


def pair_in(data: Sides, result: Mapping[str, Any] | None = None) -> SideNames:
    """`result` is the whole that it is a part of."""
    known = names_in(result or data)
    return SideNames((Named.labelled(data["a"], known), Named.labelled(data["b"], known)))


def side_cell(label: str, result: Mapping[str, Any]) -> Label:
    """For a side's label, which has its ships and its strategy."""
    side = Named.labelled(label, names_in(result))
    return Label(label, side.playing(side.bare))


def fleet_cell(fleet: str, result: Mapping[str, Any]) -> Label:
    return Label(fleet, Named.read(fleet, names_in(result)).bare)


def fleet_subject(fleet: str, result: Mapping[str, Any]) -> str:
    return Named.read(fleet, names_in(result)).subject


def verdict_cell(verdict: str, pair: SideNames) -> Label:
    helped = {f"helps {key}": f"helps {pair[side]}" for side, key in enumerate(SIDES)}
    return Label(verdict, helped.get(verdict, verdict))


def stands(each: Standing) -> str:
    """A score, never without the stalemates that it hides."""
    said, stalemates = per_cent(each["score"]["value"]), each["stalemate"]["value"]
    return f"{said} (with {per_cent(stalemates)} stalemates)" if stalemates >= NOTABLE else said


def scores(pair: SideNames, each: Standing) -> str:
    return f"{pair.introduced(0)} scores {stands(each)} against {pair.introduced(1)}"


def in_points(change: float) -> str:
    """The size of a change in a score."""
    return plural(round(100 * abs(change)), "point") if abs(change) > 0.005 else "under a point"


def change_cell(was: Estimate, now: Estimate, change: Estimate) -> Number:
    """In points, as a reader would work it out from the two rounded scores."""
    shown = (round(100 * now["value"]) - round(100 * was["value"])) / 100
    if shown * change["value"] <= 0:
        return points(change)
    return points(estimate(shown, shown - reach(change), shown + reach(change)))


def score_note(goal: str) -> Text:
    return Text(f"A side's score is {_GOALS[goal]}.", "note")


def captain_note(data: Sides) -> list[Block]:
    if not any(data[key].endswith(f":{DEFAULT}") for key in SIDES):
        return []
    text = f"The script {DEFAULT} makes mistakes. A side that names no strategy plays expert"
    return [Text(f"{text}, unless --no-expert is given.", "note", in_browser=f"{text}.")]


def _widest(cells: Iterable[Number]) -> float:
    known = (cast(Estimate, c.estimate) for c in cells if c.estimate.get("low") is not None)
    return max(map(reach, known), default=0)


def _as_much_as(doubt: float) -> str:
    return f"{'up to ' if doubt > 0.005 else ''}{in_points(doubt)}"


def dice_note(blocks: Sequence[Block]) -> list[Block]:
    """An answer's table leaves out its intervals, so this gives the widest."""
    tables = (each for each in blocks if isinstance(each, Table) and each.name == ANSWER)
    cells = [c for t in tables for row in t.rows for c in row if isinstance(c, Number)]
    widest, of_scores = _widest(cells), _widest(c for c in cells if c.style != "points")
    said = f"a figure by {_as_much_as(widest)}"
    if widest > _BY_DICE_ALONE * of_scores > 0:
        said = f"a score by {_as_much_as(of_scores)}, and imperfect play a change by {_as_much_as(widest)}"
    return [Text(f"The luck of the dice could move {said}.", "note")] if widest else []
