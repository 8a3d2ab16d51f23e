"""`voyage`: the odds of a whole night, and enemies for the legs that have none."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from analysis.command import Command
from analysis.experiments.lab import LEARNED_BATTLES, Lab
from analysis.present.kinds import ResultKind
from analysis.questions.encounter.opponents import Staged
from analysis.questions.voyage import advice, odds, view
from analysis.questions.voyage.file import as_toml
from analysis.questions.voyage.handout import handout
from analysis.questions.voyage.pages import with_pages
from analysis.questions.voyage.picking import Picked, pick_enemies
from analysis.questions.voyage.planning import Plan, plan
from analysis.questions.voyage.records import legs_in, records
from analysis.questions.voyage.request import VoyageRequest
from analysis.questions.voyage.result import LegOdds, LegResult, Planning, VoyageResult
from analysis.questions.voyage.words import state_in_words
from analysis.results import header
from analysis.stats.estimates import estimate
from sim.run.sailing import gauges_of
from sim.run.tally import Tally, merged
from sim.scenario.matchup import Matchup
from sim.scenario.settings.fields import plain
from sim.scenario.settings.unused import idle_settings
from sim.scenario.voyage.definition import Voyage, unscathed
from sim.scenario.voyage.parts import PORT
from sim.scenario.wording.settings import changes_in_words, refits_in_words
from sim.scenario.wording.words import listed

SIDE_QUESTION = 10_000  # voyages


def _changes_by_leg(lab: Lab, voyage: Voyage, legs: Sequence[Matchup]) -> Iterator[str]:
    """Besides those to the enemy's ships, which go with its name."""
    throughout = changes_in_words(lab.scenario, voyage.alone(lab.scenario).sides[:1])
    where: dict[str, list[str]] = {}
    for number, matchup in zip(voyage.ahead, legs, strict=True):
        said = changes_in_words(voyage.scenario_of(number, lab.scenario), matchup.sides[:1])
        if here := "; ".join(each for each in said if each not in throughout):
            where.setdefault(here, []).append(str(number + 1))
    return (f"In leg{'s' * bool(at[1:])} {listed(at)}, {here}." for here, at in where.items())


def notes_on(lab: Lab, voyage: Voyage, legs: Sequence[Matchup]) -> list[str]:
    """With the settings of a leg that have no effect there."""
    found = []
    for number, matchup in zip(voyage.ahead, legs, strict=True):
        usual = set(idle_settings(lab.scenario, [matchup]))
        own = idle_settings(voyage.scenario_of(number, lab.scenario), [matchup])
        found += matchup.system.caveats(matchup)
        found += [f"In leg {number + 1}, {each}" for each in own if each not in usual]
    changes = " ".join(_changes_by_leg(lab, voyage, legs))
    return list(dict.fromkeys(filter(None, [*found, changes])))


def _sailed(lab: Lab, ready: Plan) -> dict[str, list[Tally]]:
    """The voyage itself; and fewer of the others that it is measured against."""
    voyages = {"own": ready.legs}
    if any(each.sides[0].strategy.skill not in (None, 1) for each in ready.legs):
        voyages["perfect"] = [
            each.with_strategy(replace(each.sides[0].strategy, skill=1.0), 0) for each in ready.legs
        ]
    voyages |= {"heedless": ready.heedless} if ready.heedless else {}
    battles = odds.battles_for(lab, [ready.legs])
    if ready.heedless and lab.learned_battles:
        battles = min(battles, LEARNED_BATTLES)
    few = min(battles, SIDE_QUESTION) if len(voyages) > 1 else battles
    first = odds.sailed(replace(lab, last=lab.last and few == battles), list(voyages.values()), few)
    found = dict(zip(voyages, first, strict=True))
    if battles > few:
        (more,) = lab.run([odds.run_of([ready.legs], lab.seed, few, battles)])
        found["own"] = list(map(merged, found["own"], more))
    return found


def _whole(legs: Sequence[Matchup]) -> Iterator[dict[str, int]]:
    """Quite unhurt, and all that the party could have in its purse."""
    for matchup, best in zip(legs, unscathed(legs), strict=True):
        voyaging = matchup.voyaging
        fresh = voyaging.fresh(matchup)
        whole = fresh | voyaging.recovered(matchup, PORT, fresh, fresh)
        whole |= {voyaging.purse: best[voyaging.purse]} if voyaging.purse else {}
        yield {key: int(each[0]) for key, each in gauges_of(matchup, whole).items()}


def _legs(
    lab: Lab, picked: Picked, found: Sequence[LegOdds], perfect: Sequence[Tally]
) -> Iterator[LegResult]:
    voyage, legs = picked.voyage, picked.plan.legs
    stored = odds.run_of([legs], 0, 0, 0).matchups
    for number, own, matchup, whole, tally in zip(
        voyage.ahead, found, stored, _whole(legs), perfect, strict=True
    ):
        leg, staged = voyage.leg(number, lab.scenario), picked.staged.get(number)
        yield {
            **own,
            "rest": leg.rest if number else None,
            "gain": leg.gain,
            "optional": leg.optional,
            "picked": staged is not None,
            "changes": refits_in_words(lab.scenario, matchup.sides[1]),
            "set": plain(staged.values) if staged else {},
            "kept": advice.usually_kept(tally),
            "whole": whole,
            "matchup": matchup.to_dict(),
        }


def _planning(tallies: Mapping[str, list[Tally]]) -> Planning | None:
    """The other score goes by the difference, which the same dice make the surer figure."""
    if "heedless" not in tallies:
        return None
    loss, score = odds.difference(tallies["heedless"]), odds.score_of(tallies["own"])["value"]
    other = (min(max(score + loss[key], 0.0), 1.0) for key in ("value", "low", "high"))
    return {
        "heedless": estimate(*other),
        "gain": estimate(-loss["value"], -loss["high"], -loss["low"]),
    }


def _picked(lab: Lab, request: VoyageRequest) -> Picked:
    voyage = request.voyage
    if request.win is None or not voyage.open:
        ready = plan(replace(lab, last=False), voyage.matchups(lab.scenario))
        return Picked(voyage, ready, dict[int, Staged]())
    found = pick_enemies(lab, voyage, request.win, request.roster)
    lab.seen.update(dict.fromkeys(found.voyage.matchups(lab.scenario)))
    return found


def voyage(lab: Lab, request: VoyageRequest) -> VoyageResult:
    lab.check_size(len(request.voyage.ahead))
    picked = _picked(lab, request)
    sailed, ready, system = picked.voyage, picked.plan.legs, lab.scenario.system
    tallies = _sailed(lab.doing("Sailing", last=True), picked.plan)
    found = odds.odds_of(sailed, ready, tallies["own"])
    legs = list(_legs(lab, picked, found["legs"], tallies.get("perfect", tallies["own"])))
    planning, lines, notes = _planning(tallies), [], notes_on(lab, sailed, ready)
    if advice.helps(planning):
        heedless = odds.odds_of(sailed, ready, tallies["heedless"])
        lines = list(advice.advice_of(system, legs, heedless))
    if request.win is not None and not picked.staged:
        notes.append("--win changed nothing, as every leg has its enemy.")
    return {
        **header("voyage"),
        "pages": None,
        "system": system.name,
        "a": ready[0].sides[0].label,
        "seed": lab.seed,
        **found,
        "legs": legs,
        "perfect": odds.score_of(tallies["perfect"]) if "perfect" in tallies else None,
        "planning": planning,
        "advice": lines,
        "win": request.win if picked.staged else None,
        "start": state_in_words(ready[0], unscathed(ready)[0]),
        "voyage": sailed.written,
        "notes": notes,
    }


def _records(lab: Lab, request: VoyageRequest, data: VoyageResult) -> Iterator[dict[str, Any]]:
    return records(lab.runner, legs_in(data, lab.experts.played), data, lab.report())


IGNORES = {"goal": "a voyage is completed by passing every leg"}
VOYAGE = Command(
    "voyage",
    VoyageRequest,
    voyage,
    [
        ResultKind(
            "voyage",
            view.answer,
            view.details,
            margin=view.MARGIN,
            learned="",
            as_toml=as_toml,
            as_page=handout,
            for_print=with_pages,
        )
    ],
    help={
        "out": "As .html, the pages to print; as .toml, the voyage with its enemies.",
        "battles": "Voyages to play. Default 100,000; 20,000 under strong play.",
        "effort": "How hard expert works: none, quick, normal or thorough. Default normal; with --win, quick.",
        "scene": "The scene of each leg that names none. Default fight.",
    },
    ignores=IGNORES,
    searches=True,
    records=_records,
)
