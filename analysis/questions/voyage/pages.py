"""What the printed pages have besides the odds. It is worked out only when they are wanted."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from analysis.experiments.lab import Lab
from analysis.questions.encounter.advice import ADVISED, lines_of
from analysis.questions.encounter.typical import typical
from analysis.questions.voyage import advice, odds
from analysis.questions.voyage.adjusting import Adjuster, extremes
from analysis.questions.voyage.records import legs_in
from analysis.questions.voyage.result import Adjustment, Page, VoyageResult
from analysis.questions.voyage.scouting import SCOUTS
from sim.core.driver import Carried
from sim.learn.habits import HabitSearch, lists_of
from sim.run.sailing import play_legs
from sim.scenario.encounters import Habit
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import Strategy, read_strategy
from sim.scenario.voyage.definition import Voyage
from sim.scenario.voyage.passage import Snapshot
from sim.scenario.wording.scripts import how_to_play
from sim.scenario.wording.words import spaced

_ADVISED = 5000  # voyages


def _sparing(habit: Habit, purse: str, kept: int) -> Habit:
    """It draws on the purse only while that has more than is to be kept."""

    def spared(rule: Mapping[str, Any]) -> Mapping[str, Any]:
        return {**rule, purse: f"{purse} > {kept}"} if purse in rule else rule

    return habit._replace(lists={key: list(map(spared, own)) for key, own in habit.lists.items()})


def _advice(lab: Lab, matchup: Matchup, kept: int) -> tuple[list[str], Strategy]:
    """In words, and as a script. `kept` is for each ship."""
    system, purse = matchup.system, matchup.voyaging.purse
    assert system.encounters
    topics = list(system.encounters.topics(matchup))
    if kept:
        topics = [t._replace(habits=[_sparing(h, purse, kept) for h in t.habits]) for t in topics]
    best = HabitSearch(matchup, topics, (lab.seed + 5) % 2**63).best(0, lab.report())
    script = read_strategy(ADVISED, lists_of(topics, best), matchup.questions)
    spends = any(purse in dict(rule.extras) for rule in script.rules)
    stop = f"Spend no {spaced(purse)} from a ship that is down to {kept}."
    return [stop] * (kept > 0 and spends) + lines_of(topics, best), script


def _adjustments(
    lab: Lab, voyage: Voyage, matchup: Matchup, arrived: Carried
) -> dict[str, Adjustment]:
    if not (parties := extremes(matchup, arrived)):
        return {}
    scenario = voyage.scenario_of(number := matchup.leg.number, lab.scenario)
    adjuster = Adjuster(
        lab, scenario, (voyage.side_in(scenario), voyage.legs[number].enemy), matchup
    )
    usual = adjuster.usual(arrived)
    return {name: adjuster.adjustment(each, usual) for name, each in parties.items()}


def with_pages(lab: Lab, data: VoyageResult) -> VoyageResult:
    """The lab has the result's own scenario, and has played its networks."""
    if data["pages"]:
        return data
    legs, voyage = legs_in(data, lab.experts.played), Voyage.read(data["voyage"], lab.scenario)
    sailed = list(play_legs(legs, lab.seed, 0, SCOUTS, lab.runner.resources))
    pages, advised = list[Page](), []
    for at, (matchup, leg) in enumerate(zip(legs, sailed, strict=True)):
        step, enemy = lab.doing(f"Writing leg {matchup.leg.number + 1}"), matchup.sides[1].strategy
        page: Page = {"how_to_play": [], "advice": [], "typical": None, "adjustments": {}}
        pages.append(page)
        page["how_to_play"] = how_to_play(matchup, 1) if enemy.scripted else []
        if not len(leg.rows):
            continue
        if at:
            matchup = matchup.with_passage(arrivals=Snapshot.of(leg.arrived))
            page["adjustments"] = _adjustments(step, voyage, matchup, leg.arrived)
        page["typical"] = typical(step, matchup, SCOUTS)
        if enemy.scripted and not matchup.sides[0].strategy.scripted:
            is_saving = at + 1 < len(legs) and advice.helps(data["planning"])
            kept = advice.to_keep(matchup.system, *data["legs"][at : at + 2]) if is_saving else 0
            page["advice"], script = _advice(step, matchup, kept // len(matchup.sides[0].ships))
            advised.append(matchup.with_strategy(script, 0))
    score = None
    if len(advised) == len(legs):
        following = replace(lab.doing("Following the advice"), last=True)
        score = odds.score_of(odds.sailed(following, [advised], _ADVISED)[0])
    return {**data, "pages": {"legs": pages, "advised": score}}
