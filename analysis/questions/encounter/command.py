"""Opponents that give a party the scene that a game master wants, confirmed on fresh dice."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from analysis.command import Command
from analysis.experiments.inputs import rules_file
from analysis.experiments.lab import Lab
from analysis.present.kinds import NothingToSave, ResultKind
from analysis.present.render import toml_text
from analysis.questions.encounter import view
from analysis.questions.encounter.advice import advice_for
from analysis.questions.encounter.constraints import EncounterConstraints, Figures, figures_of
from analysis.questions.encounter.handout import handout
from analysis.questions.encounter.opponents import Opponent, Stage, Staged
from analysis.questions.encounter.request import EncounterRequest
from analysis.questions.encounter.result import AtASkill, Encounter, EncounterResult, Otherwise
from analysis.questions.encounter.screening import Screener
from analysis.questions.encounter.typical import typical
from analysis.results import BattleResult, Estimate, header
from analysis.stats.estimates import estimate
from analysis.stats.summary import lasting, measure_of, score_of
from sim.commands import command_line
from sim.errors import InputError, fold, place
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import written
from sim.scenario.sides import read_fleet, split_side
from sim.scenario.strategy.lists import ordinary
from sim.scenario.wording.scripts import how_to_play

WANTED = 3
_BREADTH = 15
_WAVES, _MOST_TRAINED = 20, 10  # of confirming, each of which teaches the search; and experts
# After so many waves it goes on only while they have been cheap, in the solver's units of work.
_SURE_WAVES, _MOST_WORK, _A_WAVE, _A_TRAINING = 7, 45.0, 1.0, 4.0
_HOPE = 0.07  # an opponent that is expected to miss by more is not worth confirming
_SIDE_QUESTION, _FOR_A_PICTURE = 5000, 2000  # battles
_PICTURED = (0.25, 0.5)  # skills, besides the two ends and the party's own
_ASTRAY = 0.25  # of battles, from which an opponent is listed after the others


class _Confirmed(NamedTuple):
    matchup: Matchup  # ready to play
    result: BattleResult
    in_rounds: Estimate
    hurt: Estimate
    figures: Figures


def _confirm(
    lab: Lab, matchups: Sequence[Matchup], wishes: EncounterConstraints
) -> list[_Confirmed]:
    """Just as `battle` would play each."""
    ready, found = lab.each_ready(matchups, apart=True), []
    tallies, results = lab.in_full([[each] for each in ready])
    for matchup, (tally,), result in zip(ready, tallies, results, strict=True):
        hurt = measure_of(result["metrics"]["a"], matchup.system.measures.harm)
        rounds = wishes.rounds or (1, matchup.rules.max_rounds)
        found.append(
            _Confirmed(
                matchup,
                result,
                lasting(result["rounds"]["counts"], *rounds),
                estimate(hurt["value"] or 0.0, hurt["low"] or 0.0, hurt["high"] or 0.0),
                figures_of(matchup, tally, wishes),
            )
        )
    return found


def _core(scenario: Scenario, including: str | None) -> tuple[str, ...]:
    if including is None:
        return ()
    with place("--including"):
        formations = read_fleet(str(including), scenario.keys.nameable, scenario.keys.ship)
    return tuple(ship.name for ships in formations for ship in ships)


def _screener(lab: Lab, request: EncounterRequest) -> tuple[Screener, list[str]]:
    """One that has looked at every lineup, and the roster. Bad input is refused before that."""
    scenario = lab.scenario
    if not scenario.system.encounters or not scenario.settings.scene:
        raise InputError(
            "encounter needs a scene, which says what a win is. Allowed: any but none."
        )
    stage, play = Stage(scenario, request.a, _core(scenario, request.including)), list(request.play)
    if request.b is not None and (own := split_side(request.b, scenario.ships)[1]) is not None:
        if play:
            raise InputError(
                f"name the opponent's script either in {request.b} or with --play; not both."
            )
        play = [own]
    for strategy in map(scenario.strategy, play):
        if not strategy.scripted:
            names = ", ".join(each.name for each in scenario.scripts(fleets=True, every=True))
            raise InputError(
                f"the opponent cannot play {strategy.name}, which no person could run at the table. "
                f"Its best play is shown anyway. Allowed: {names}."
            )
    play = list(dict.fromkeys(scenario.strategy(each).name for each in play))
    screener = Screener(lab, stage, request.constraints, play, request.b is not None, _BREADTH)
    roster = [] if request.b is not None else list(request.roster or stage.usual_roster())
    if request.b is None:
        first = screener.smallest(roster, request.min_ships)
    else:
        side = scenario.side(request.b, "b")
        listed = groupby(zip(side.formations, side.ships, strict=True), lambda each: each[0])
        first = screener.kinds(tuple(tuple(ship.name for _, ship in some) for _, some in listed))
    screener.require(first)
    request.constraints.check(screener.staged[first[0]].matchup)
    lab.check_size(WANTED * _WAVES)
    screener.unmustered = roster
    screener.look(first)
    return screener, roster


def _at_its_best(lab: Lab, matchups: Sequence[Matchup]) -> list[Otherwise]:
    """With `expert` for the opponent."""
    lab = lab.at_most(_SIDE_QUESTION)
    ready = lab.experts.roughly(
        [m.with_strategy(lab.scenario.expert, 1) for m in matchups], lab.step
    )
    return [
        {"strategy": each.sides[1].strategy.name, "score": score_of(each, tally)}
        for each, tally in zip(ready, lab.each(ready, counted=False), strict=True)
    ]


def _by_skill(lab: Lab, asked: Matchup, found: _Confirmed) -> list[AtASkill]:
    """From careless to perfect. The party's own skill has been measured already."""
    own = asked.sides[0].strategy
    skill = 1.0 if own.is_expert and own.skill is None else own.skill
    scores = {} if skill is None else {skill: found.result["score"]}
    for skills, battles in (((0.0, 1.0), _SIDE_QUESTION), (_PICTURED, _FOR_A_PICTURE)):
        new = [each for each in skills if each not in scores]
        ready = lab.each_ready([asked.with_strategy(ordinary(each), 0) for each in new], apart=True)
        tallies = lab.at_most(battles).each(ready, counted=False)
        scores |= zip(new, map(score_of, ready, tallies), strict=True)
    return [{"skill": each, "score": scores[each]} for each in sorted(scores)]


def _entry(
    lab: Lab,
    request: EncounterRequest,
    staged: Staged,
    found: _Confirmed,
    best: Otherwise,
) -> Encounter:
    script, score = staged.matchup.sides[1].strategy, found.result["score"]
    own = script != lab.scenario.system.strategies.get(fold(script.name))
    settings = [w for k, v in staged.values.items() for w in ("--set", f"{k}={written(v)}")]
    by_skill = _by_skill(lab.doing("From careless to perfect"), staged.matchup, found)
    advice, advised = advice_for(
        lab.doing("Finding advice").at_most(_SIDE_QUESTION), staged.matchup, score["value"]
    )
    return {
        "b": staged.b,
        "set": {k: list(v) if isinstance(v, tuple) else v for k, v in staged.values.items()},
        "strategies": {script.name: {k: v for k, v in script.written.items() if k != "name"}}
        if own
        else {},
        "changes": staged.changes,
        "score": score,
        "in_rounds": found.in_rounds,
        "hurt": found.hurt,
        "unmet": list(request.constraints.misses(found.figures)),
        "careless": {"strategy": staged.matchup.careless(0).name, "score": by_skill[0]["score"]},
        "perfect": by_skill[-1]["score"],
        "by_skill": by_skill,
        "advice": advice,
        "advised": advised,
        # Learned play is not perfect, and the best that is known may be the script.
        "best": best
        if best["score"]["value"] <= score["value"]
        else {"strategy": script.name, "score": score},
        "how_to_play": how_to_play(staged.matchup, 1),
        "typical": typical(
            lab.doing("Telling a typical battle"), found.matchup, found.result["battles"]
        ),
        "command": command_line(
            "battle", request.a, staged.b, *request.typed, *lab.words, *settings
        ),
        "rules_file": rules_file(lab.scenario.changed(staged.values), request.a, staged.b),
        "result": found.result,
    }


def _search(lab: Lab, screener: Screener) -> dict[Opponent, _Confirmed]:
    wishes, confirmed = screener.wishes, dict[Opponent, _Confirmed]()
    spent = 0.0
    for wave in range(_WAVES):
        if wave >= _SURE_WAVES and spent > _MOST_WORK:
            break
        fit = [o for o, each in confirmed.items() if not wishes.misses(each.figures)]
        trained = sum(bool(each.matchup.networks) for each in confirmed.values())
        if (wanted := WANTED - len(fit)) <= 0 or trained >= _MOST_TRAINED:
            break
        chosen = screener.refine(wanted, fit)
        # Trainings run two at a time or more, so a spare costs little, and some will miss.
        if sum(len(each.ships) > 1 for each in chosen) % 2:
            chosen = screener.shortlist(wanted + 1, fit)
        hopeful = [o for o in chosen if wishes.miss(screener.expected(o)) < _HOPE]
        if not (chosen := hopeful or chosen * (wave == 0)):
            break
        works = {each: lab.experts.work_to_solve(screener.staged[each].matchup) for each in chosen}
        if wave == 0 and max(works.values()) < math.inf:
            # The cheapest alone, which will correct the picks of the rest.
            chosen = [min(chosen, key=works.__getitem__)]
        spent += _A_WAVE + sum(works[o] if works[o] < math.inf else _A_TRAINING for o in chosen)
        step = lab.doing(f"Confirming {len(chosen)} {'more ' * bool(wave)}on fresh dice")
        found = _confirm(step, [screener.staged[each].matchup for each in chosen], wishes)
        for opponent, each in zip(chosen, found, strict=True):
            confirmed[opponent] = each
            screener.correct(opponent, each.figures)
    return confirmed


def encounter(lab: Lab, request: EncounterRequest) -> EncounterResult:
    screener, roster = _screener(lab, request)
    wishes = request.constraints
    system = lab.scenario.system
    confirmed = _search(lab, screener)
    ranked = sorted(confirmed, key=lambda each: screener.cost(each, confirmed[each].figures))
    if wishes.win is None:  # the hardest first
        found = {each: own.figures for each, own in confirmed.items()}
        ranked.sort(
            key=lambda o: (wishes.miss(found[o]), found[o].astray > _ASTRAY, found[o].score)
        )
    fit = [each for each in ranked if not wishes.misses(confirmed[each].figures)]
    nearest = {each.kind: each for each in ranked[::-1]}
    shown = (fit or [each for each in ranked if each in nearest.values()])[:WANTED]
    staged = [screener.staged[each] for each in shown]
    best = _at_its_best(lab.doing("The opponent's best"), [each.matchup for each in staged])
    entries = [
        _entry(lab, request, *each)
        for each in zip(staged, map(confirmed.__getitem__, shown), best, strict=True)
    ]
    lab.seen.clear()  # so that a setting is judged by the opponents that are shown
    lab.seen.update(dict.fromkeys(each.matchup for each in staged))
    return {
        **header("encounter"),
        "system": system.name,
        "a": staged[0].matchup.sides[0].label,
        "goal": lab.scenario.goal,
        "seed": lab.seed,
        "wishes": wishes.written,
        "encounters": entries if fit else [],
        "nearest": [] if fit else entries,
        "unmet": entries[0]["unmet"],
        "search": {
            "a": request.a,
            "b": request.b,
            "roster": roster,
            "play": list(request.play),
            "options": [*request.typed, *lab.words],
            "candidates": len(screener.seen),
            "confirmed": len(confirmed),
        },
        "notes": list(dict.fromkeys(note for each in entries for note in each["result"]["notes"])),
    }


def _opponent_file(data: EncounterResult) -> str:
    if not data["encounters"]:
        raise NothingToSave("nothing meets the wishes, so there is no opponent to save.")
    first = data["encounters"][0]
    sides = command_line("battle", data["search"]["a"], first["b"])
    return toml_text(first["rules_file"], data["system"], f"--rules, after: {sides}")


ENCOUNTER = Command(
    "encounter",
    EncounterRequest,
    encounter,
    [
        ResultKind(
            "encounter",
            view.answer,
            view.details,
            learned="",
            as_toml=_opponent_file,
            as_page=handout,
        )
    ],
    battles=20_000,
    scene="fight",
    effort="quick",
    help={
        "out": "As .html, one page to print; as .toml, the first opponent's rules file.",
        "battles": "Battles to confirm each opponent. Default 20,000.",
        "effort": "How long expert trains: quick (the default), normal or thorough.",
    },
    searches=True,
)
