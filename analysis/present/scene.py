"""A scene's verdict, in the scene's own words."""

from collections.abc import Mapping, Sequence
from typing import cast

from analysis.present.blocks import Block, Label, Table, Text, share
from analysis.present.sentences import NOTABLE
from analysis.results import BattleResult, Estimate, Odds, SolveResult, Way
from analysis.stats.estimates import exactly, wilson
from analysis.stats.summary import look_up
from sim.core.driver import OUTCOMES, SIDES
from sim.scenario.matchup import Matchup, MatchupData
from sim.scenario.scene.referee import GOT_AWAY
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.scenes import feat, setting
from sim.scenario.wording.words import capital, listed, per_cent, plural, spaced

Played = BattleResult | SolveResult
_MAIN = 0.9  # of a side's wins, for one way to speak for them all
WORTH_A_WORD = 0.005


def _ways(data: Played) -> dict[str, Way]:
    assert data["ways"]
    return data["ways"]


def feats(data: Played, matchup: Matchup, side: int, other: str = "") -> dict[str, Estimate]:
    """What a side does to win, the commonest first. Several endings may be one feat."""
    found: dict[str, float] = {}
    for ending, rate in _ways(data)[SIDES[side]]["endings"].items():
        words = feat(matchup, side, ending, other)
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
    return (
        f" {capital(per_cent(rate))} of its wins come {scar[1]}."
        if rate and rate >= NOTABLE
        else ""
    )


def never(data: Odds) -> str:
    """Of a side that won no battle."""
    battles = cast(int | None, data.get("battles"))
    return f"wins none of {plural(battles, 'battle')}" if battles else "never wins"


def forgone(data: Played, matchup: Matchup, side: int) -> str:
    """The flight that the scene asks about, if this side almost never makes it but wins by fighting."""
    scene = matchup.scene
    if not (scene and scene.is_won_by_flight(side)) or scene.undecided == SIDES[side]:
        return ""
    flight = feat(matchup, side, GOT_AWAY)
    fled = feats(data, matchup, side).get(flight, share_of(data, 0))["value"]
    return flight if fled < WORTH_A_WORD <= data["rates"][SIDES[side]]["value"] - fled else ""


def _side(data: Played, matchup: Matchup, side: int, name: str, other: str) -> str:
    key, name = SIDES[side], capital(name)
    if not (rate := data["rates"][key]["value"]):
        return f"{name} {never(data)}."
    done, by = feats(data, matchup, side, other), _ways(data)[key]["usually_by"]
    soon = f", usually by round {by}" if by != matchup.rules.max_rounds and rate >= NOTABLE else ""
    scar = _scar(data, matchup) if side == 0 and rate >= NOTABLE else ""
    words, part = next(iter(done.items()))
    if flight := forgone(data, matchup, side):
        name = f"{name} almost never {flight}, but it"
    if part["value"] >= _MAIN * rate and per_cent(part["value"]) == per_cent(rate):
        return f"{name} {words} {per_cent(rate)} of the time{soon}.{scar}"
    ways = [
        f"{way} ({per_cent(each['value'])})"
        for way, each in done.items()
        if each["value"] >= WORTH_A_WORD or way == words
    ]
    how = f": it {listed(ways, 'or')}" if rate >= NOTABLE else ""
    return f"{name} wins {per_cent(rate)} of the time{soon}{how}.{scar}"


def verdict(data: Played, matchup: Matchup, names: Sequence[str] = ()) -> str:
    rest = [
        words.format(per_cent(rate))
        for key, words in (("both_lost", "both lose in {}"), ("stalemate", "{} end undecided"))
        if (rate := data["rates"][key]["value"]) >= WORTH_A_WORD
    ]
    subjects = names or [SideNames.of(matchup).introduced(side) for side in (0, 1)]
    said = [
        _side(data, matchup, side, subjects[side], names[1 - side] if names else "")
        for side in (0, 1)
    ]
    return " ".join(said + ([f"{capital(', and '.join(rest))}."] if rest else []))


def why_no_flight(data: Played, matchup: Matchup) -> str:
    """Strong play takes the likelier way to win, so its rate of flight is not the chance to flee."""
    scenes, pair = matchup.system.scenes, SideNames.of(matchup)
    return "".join(
        f" {capital(pair[at])} chooses to fight: have it play {scenes.runner} to see how running fares."
        for at, side in enumerate(matchup.sides)
        if scenes and scenes.runner and not side.strategy.scripted and forgone(data, matchup, at)
    )


def ways_table(data: Played, matchup: Matchup) -> Table:
    pair = SideNames.of(matchup)
    rows = [
        [
            f"{pair[side]} {feat(matchup, side, ending)}"
            if key in SIDES
            else f"{spaced(key)}: {matchup.endings[ending]}",
            Label(ending, spaced(ending)),
            share(rate),
        ]
        for key, way in _ways(data).items()
        for side in [OUTCOMES.index(key)]
        for ending, rate in way["endings"].items()
        if rate["value"] > 1e-9
    ]
    return Table("endings", "How battles end", ("outcome", "ending", "share"), rows)


def scene_note(matchups: Sequence[MatchupData]) -> list[Block]:
    if not (matchups and isinstance(matchups[0].get("scene"), Mapping)):
        return []
    names = ("the first side", "the second side") if matchups[1:] else ()
    return [Text(setting(Matchup.from_dict(matchups[0]), names), "note")]
