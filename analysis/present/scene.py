"""A scene's verdict, in the scene's own words."""

from collections.abc import Mapping
from typing import Any, cast

from analysis.present.blocks import Block, Table, Text, listed, percent, share
from analysis.results import BattleResult, Estimate, SolveResult, Way
from analysis.stats.estimates import exactly, reach, wilson
from analysis.stats.summary import look_up
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.scene import telling

Played = BattleResult | SolveResult
_MAIN = 0.9  # of a side's wins, for one way to speak for them all
_NOTABLE, _RARE = 0.005, 0.05
_WIDE = 0.02  # an interval that reaches further is told
_PARTS = {
    "a fifth of the time": 1 / 5,
    "a quarter of the time": 1 / 4,
    "a third of the time": 1 / 3,
    "half of the time": 1 / 2,
    "two thirds of the time": 2 / 3,
    "three quarters of the time": 3 / 4,
}


def in_ten(rate: float) -> str:
    times = int(10 * rate + 0.5)
    return f"{times} time{'s' * (times > 1)} in 10"


def _part(rate: float) -> str:
    words = min(_PARTS, key=lambda each: abs(_PARTS[each] - rate))
    return words if abs(_PARTS[words] - rate) < 0.025 else f"{rate:.0%} of those times"


def _often(does: str, rate: Estimate) -> str:
    """As a game master would say it, and then exactly."""
    value = rate["value"]
    wide = f", or anything from {share(rate).interval}" if reach(rate) > _WIDE else ""
    if _RARE <= value < 1 - _RARE:
        said = f"{does} {in_ten(value)}"
    else:
        said = f"{'always' if rate['low'] == 1 else 'almost always' if value > 0.5 else 'rarely'} {does}"
    return f"{said} ({percent(value)}{wide})"


def _ways(data: Played) -> dict[str, Way]:
    assert data["ways"]
    return data["ways"]


def feats(data: Played, matchup: Matchup, side: int) -> dict[str, Estimate]:
    """What a side does to win, the commonest first. Several endings may be one feat."""
    found: dict[str, float] = {}
    for ending, rate in _ways(data)[SIDES[side]]["endings"].items():
        words = telling.feat(matchup, side, ending)
        found[words] = found.get(words, 0) + rate["value"]
    ranked = sorted(found.items(), key=lambda each: -each[1])
    return {words: share_of(data, rate) for words, rate in ranked}


def share_of(data: Played, rate: float) -> Estimate:
    battles = cast(int | None, data.get("battles"))
    return wilson(round(rate * battles), battles) if battles else exactly(rate)


def _scar(data: Played, matchup: Matchup) -> str:
    scar = matchup.system.scenes and matchup.system.scenes.scar
    if not scar or "metrics" not in data:
        return ""
    found = look_up(cast(BattleResult, data)["metrics"]["a"], scar[0])
    rate = found and found["value"]
    return f", and {_part(rate)} {scar[1]}" if rate and rate >= _RARE else ""


def _side(data: Played, matchup: Matchup, side: int) -> str:
    name, key = telling.called(matchup, side), SIDES[side]
    name, rate = name[0].upper() + name[1:], data["rates"][key]
    if not rate["value"]:
        if not (battles := data.get("battles")):
            return f"{name} never wins."
        return f"{name} wins none of {battles:,} (at most {percent(rate['high'])})."
    done = feats(data, matchup, side)
    by = _ways(data)[key]["usually_by"]
    more = f", usually by round {by}" if by != matchup.rules.max_rounds else ""
    more += _scar(data, matchup) if side == 0 else ""
    more *= rate["value"] >= _RARE
    words, part = next(iter(done.items()))
    if part["value"] >= _MAIN * rate["value"]:
        rest = rate["value"] - part["value"]
        others = f" It wins {percent(rest)} more in other ways." if rest >= _NOTABLE else ""
        return f"{name} {_often(words, part)}{more}.{others}"
    ways = [
        f"{feat} ({percent(each['value'])})"
        for feat, each in done.items()
        if each["value"] >= _NOTABLE or feat == words
    ]
    if not ways[1:]:
        return f"{name} {_often('wins', rate)}{more}."
    return f"{name} {_often('wins', rate)}{more}: it {listed(ways, 'or')}."


def verdict(data: Played, matchup: Matchup) -> str:
    rest = [
        words.format(percent(rate))
        for key, words in (("both_lost", "both lose in {}"), ("stalemate", "{} end undecided"))
        if (rate := data["rates"][key]["value"]) >= _NOTABLE
    ]
    said = [_side(data, matchup, side) for side in (0, 1)]
    return " ".join(said + ([f"{', and '.join(rest).capitalize()}."] if rest else []))


def ways_table(data: Played, matchup: Matchup) -> Table:
    rows = [
        [
            f"{key} wins: it {telling.feat(matchup, SIDES.index(key), ending)}"
            if key in SIDES
            else f"{key.replace('_', ' ')}: {matchup.endings[ending]}",
            ending,
            share(rate),
        ]
        for key, way in _ways(data).items()
        for ending, rate in way["endings"].items()
        if rate["value"] > 1e-9
    ]
    return Table("endings", "How battles end", ("outcome", "ending", "share"), rows)


def scene_note(data: Mapping[str, Any]) -> list[Block]:
    """For a result of any kind. One of many matchups has its scene in each."""
    first: Any = next(iter(data.get("cells") or data.get("matchups") or ()), data)
    first = first if "ships" in first else first.get("baseline", {})
    if not (isinstance(first.get("scene"), Mapping) and "strategies" in first):
        return []
    return [Text(telling.setting(Matchup.from_dict(first)), "note")]
