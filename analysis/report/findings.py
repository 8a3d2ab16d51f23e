"""What a designer should know first, read from a study's results: one finding of each kind, ranked."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeAlias

from analysis.present.flaws import Roster
from analysis.present.sentences import pair_in, scores, stands
from analysis.questions.matrix.view import how_played
from analysis.questions.overview.broken import broken, is_even, sure_flaws
from analysis.questions.overview.result import OverviewResult
from analysis.questions.tune import answer as tune
from analysis.report.parts import STALEMATE_TRAP, Section, is_aimless, ships_in, stalemate_traps
from analysis.report.result import Finding
from analysis.report.study import Study
from analysis.stats.summary import measure_of, standing
from sim.core.driver import SIDES
from sim.scenario.wording.names import Named, the
from sim.scenario.wording.words import capital, listed, per_cent, some_of, spaced

FIRST_MOVE = 0.05
CAPTAINCY = 0.1
_MOST_NAMED = 3  # in one finding
_UNDER_STRONG_PLAY = 0.5  # more weight, as it is about the rules and not about a script

Sections: TypeAlias = Mapping[str, Section]


def _finding(weight: float, kind: str, text: str, figure: str, command: str) -> Finding:
    return {"weight": weight, "kind": kind, "text": text, "figure": figure, "command": command}


def _some(items: Sequence[str]) -> str:
    return some_of(items, _MOST_NAMED)


def _played_as(label: str, study: Study) -> str:
    side = Named.labelled(label, study.lab.scenario.ships)
    return side.playing(side.subject)


def _uneven(study: Study) -> bool:
    return bool((scene := study.lab.scenario.settings.scene) and not scene.is_even_handed)


def _from_the_overview(study: Study, data: OverviewResult) -> Iterator[Finding]:
    scenario, figure = study.lab.scenario, next(filter(is_even, data["answers"]))["scene"]
    playing = "" if scenario.default == scenario.expert.name else f":{scenario.expert.name}"
    for each in broken(data):
        a, b = (ship + playing for ship in each.sides)
        command = study.battle(a, b, each.settings)
        yield _finding(each.weight, each.kind, each.text, f"overview-{figure}", command)


def _ships(study: Study, sections: Sections) -> Iterator[Finding]:
    """Experts count before scripts."""
    if study.results.overview:
        yield from _from_the_overview(study, study.results.overview)
        return
    data, scenario = study.results.usual, study.lab.scenario
    # In an uneven scene, a score says as much of the seat as of the ship.
    if (
        not data
        or "matchups" not in study.plan.sections
        or _uneven(study)
        or all(map(is_aimless, data["sides"]))
    ):
        return
    figure = "ships" if len(data["sides"]) > len(data["never_worth_playing"]) else "matchups"
    figure = figure if data is study.results.matrix else "outcomes"
    sheets = {name: scenario.settings.ship(name).written for name in data["never_worth_playing"]}
    roster = Roster(scenario.system, sheets)
    flaws = sure_flaws(roster, {(game["a"], game["b"]): game["score"] for game in data["games"]})
    for each in roster.told(flaws, lambda flaw: f" {how_played(data)}"):
        yield _finding(
            each.weight, each.kind, each.text, f"matchups-{figure}", sections["matchups"].command
        )


def _never_played(study: Study, sections: Sections) -> Iterator[Finding]:
    if not (data := study.results.matrix):
        return
    ships: dict[tuple[str, ...], list[str]] = {}
    for ship, names in data["never_worth_playing"].items():
        ships.setdefault(tuple(each for each in names if not is_aimless(each)), []).append(ship)
    everyone = len(ships) == 1
    said = [
        f"{'No ship should ever' if everyone else f'{_some(list(map(the, own)))} should never'} play {listed(list(map(spaced, names)), 'or')}"
        for names, own in ships.items()
        if names
    ]
    if said:
        yield _finding(
            0.2 + 0.1 * everyone,
            "strategy never worth playing",
            f"{capital('; '.join(said[:_MOST_NAMED]))}{' on side a' * _uneven(study)}: other scripts do better in "
            "every matchup that is not foregone.",
            "matchups-matchups",
            sections["matchups"].command,
        )


def _unlike_the_overview(study: Study) -> str:
    """The report opens with the same pairs in a scene, where they may seldom stall."""
    overview, own = study.results.overview, study.lab.scenario.settings.scene
    for answer in filter(is_even, overview["answers"] if overview else ()):
        if not (own and own.name == answer["scene"]):
            return f" The {answer['scene']} above has other rules, under which the less hurt ship wins when time runs out."
    return ""


def _stalemates(study: Study, sections: Sections) -> Iterator[Finding]:
    data, traps = study.results.usual, dict[str, tuple[float, list[str]]]()
    for game in stalemate_traps(data) if data else ():
        mixes = (game["mix"][key] for key in SIDES)
        a, b = (f"{game[k]}:{max(m, key=m.__getitem__)}" for k, m in zip(SIDES, mixes, strict=True))
        if not (is_aimless(a) or is_aimless(b)):
            traps[ships_in(a, b)] = game["stalemate"], [a, b]
    strong = [r for r in study.results.strong if r["rates"]["stalemate"]["value"] > STALEMATE_TRAP]
    for result in strong[:1]:
        pair, rate = ships_in(result["a"], result["b"]), result["rates"]["stalemate"]["value"]
        others = [f"{name} ({each:.0%})" for name, (each, _) in traps.items() if name != pair]
        own = (
            "feature"
            if "feature" in sections and result["a"] == study.featured.sides[0].label
            else "recommended"
        )
        yield _finding(
            0.2 + rate / 2 + _UNDER_STRONG_PLAY,
            "stalemate trap",
            f"Battles do not end. Played well under {'these' if study.lab.scenario.layers else 'the plain'} rules, {rate:.0%} of {pair} battles are won by "
            f"nobody in {result['rules']['max_rounds']} rounds."
            + (f" The same goes for {_some(others)}." if others else "")
            + _unlike_the_overview(study),
            f"{own}-outcomes",
            study.battle(result["a"], result["b"]),
        )
        return
    for pair, (rate, sides) in list(traps.items())[:1]:
        assert data
        others = [f"{name} ({per_cent(each)})" for name, (each, _) in traps.items()][1:]
        yield _finding(
            0.2 + rate / 2,
            "stalemate trap",
            f"{capital(pair)} is a stalemate trap: {how_played(data)}, nobody wins {per_cent(rate)} of its battles."
            + (f" The same goes for {_some(others)}." if others else "")
            + _unlike_the_overview(study),
            "matchups-stalemates",
            study.battle(sides[0], sides[1]),
        )


def _first_move(study: Study, sections: Sections) -> Iterator[Finding]:
    edges = [
        (first["worth"]["value"], first, each)
        for each in study.results.first_moves
        if (first := each["first_move"])
        and first["worth"]["low"] > FIRST_MOVE
        and not is_aimless(each["a"])
    ]
    if edges:
        (worth, first, worst), *rest = sorted(edges, key=lambda each: -each[0])
        yield _finding(
            2 * worth,
            "edge from acting first",
            f"Acting first decides too much. In {ships_in(worst['a'], worst['b'])}, the same ship scores "
            f"{per_cent(first['a_first']['value'])} if it acts first and {per_cent(first['b_first']['value'])} if not, "
            f"with {worst['a'].rpartition(':')[2]} on both sides."
            + (
                f" It matters in {len(rest)} more of the {len(study.results.first_moves)} pairs."
                if rest
                else ""
            ),
            "matchups-first_move",
            study.battle(worst["a"], worst["b"]),
        )


def _claim(study: Study, sections: Sections) -> Iterator[Finding]:
    tested, scenario = study.results.claim, study.lab.scenario
    if tested and not tested.holds and (claim := scenario.system.report.claim):
        key, does = claim.taken_up
        shares = [
            measure_of(cell["metrics"][side], key)["value"] or 0
            for label, (cell, side) in study.results.profiles.items()
            if label.endswith(f":{scenario.expert.name}")
        ]
        most = max(shares, default=0)
        share = per_cent(most) if most < 0.01 else f"at most {per_cent(most)}"
        more = f"{does} in {share} of its battles" if most else f"never {does}"
        yield _finding(
            1.0,
            "the author's claim",
            tested.text + (f" An expert {more}." if shares else "") + f" {tested.takes}".rstrip(),
            "matchups-claim",
            study.battle(*tested.pair),
        )


def _alarms(study: Study, sections: Sections) -> Iterator[Finding]:
    for alarm in study.lab.scenario.system.report.alarms:
        if raised := study.results.alarmed(alarm):
            (value, label), sides = raised[0], study.results.profiles
            others = [_played_as(each, study) for _, each in raised[1:]]
            more = f" It is over {alarm.above:.0%} for {_some(others)} too." if others else ""
            yield _finding(
                value / 2,
                alarm.kind,
                f"{alarm.kind.capitalize()}: {alarm.text.format(side=_played_as(label, study), value=per_cent(value))}{more}",
                f"profiles-{alarm.exhibit}",
                study.battle(sides[label][0]["a"], sides[label][0]["b"]),
            )


def _captaincy(study: Study, sections: Sections) -> Iterator[Finding]:
    if (verdicts := study.results.verdicts) and not any(map(is_aimless, study.plan.feature)):
        scripted, perfect = verdicts["scripted"], verdicts["perfect"]
        if (moved := abs(perfect["score"]["value"] - scripted["score"]["value"])) > CAPTAINCY:
            yield _finding(
                0.3 + moved,
                "ship or captain",
                f"How it is played matters: {scores(pair_in(scripted, study.featured.to_dict()), standing(scripted))}, but "
                f"{stands(standing(perfect))} when both play perfectly.",
                "solver-verdicts",
                study.command("solve", perfect["a"], perfect["b"], samples=False),
            )


def _fix(study: Study, sections: Sections) -> Iterator[Finding]:
    data = study.results.tune
    if data and not any(is_aimless(each[key]) for each in data["targets"] for key in SIDES):
        undone = data["reached"] and data["proposals"][0]["undone"]
        yield _finding(
            0.55 if data["reached"] and not undone else 0.15,
            "proposed fix",
            tune.verdict(data) + " Players who pick new strategies would undo it." * undone,
            "tune-tune",
            sections["tune"].command,
        )


def findings(study: Study, sections: Sequence[Section]) -> list[Finding]:
    named = {section.name: section for section in sections}
    readers = [_ships, _stalemates, _first_move, _claim, _alarms, _captaincy, _fix]
    readers += [_never_played] if "matchups" in named else []
    found = (each for read in readers for each in read(study, named))
    shown = [each for each in found if each["figure"].partition("-")[0] in named]
    return sorted(shown, key=lambda each: -each["weight"])
