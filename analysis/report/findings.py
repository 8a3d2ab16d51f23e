"""What a designer should know first, read from a study's results and ranked."""

from collections.abc import Iterator

from analysis.present.blocks import decimal, listed, percent
from analysis.present.views import tune
from analysis.present.views.matrix import how_played, mix
from analysis.report.parts import Section, stalemate_traps
from analysis.report.sections import Study
from analysis.results import Finding
from sim.core.driver import SIDES

DOMINANT = 0.6  # the score that a ship must surely pass against each rival
FIRST_MOVE = 0.05
CAPTAINCY = 0.1
_MOST_OF_A_KIND = 3


def _finding(weight: float, kind: str, text: str, figure: str, command: str) -> Finding:
    return {"weight": weight, "kind": kind, "text": text, "figure": figure, "command": command}


def _uneven(study: Study) -> bool:
    return bool((scene := study.lab.scenario.scene) and not scene.is_even_handed)


def _ships(study: Study, sections: dict[str, Section]) -> Iterator[Finding]:
    data, scenario = study.results.matrix, study.lab.scenario
    assert data
    if _uneven(study):  # a score then says as much of the seat as of the ship
        return
    costs = {name: scenario.refitted(scenario.ship(name)).cost for name in scenario.roster}
    figure = "matchups-ships" if len(data["sides"]) > len(costs) else "matchups-matchups"
    for ship, cost in costs.items():
        games = [game for game in data["games"] if game["a"] == ship != game["b"]]
        for kind, sign, verb, priced in (
            ("dominant", 1, "beats", "as much or more"),
            ("hopeless", -1, "loses to", "as much or less"),
        ):
            rivals = [
                g
                for g in games
                if cost is None
                or ((theirs := costs[g["b"]]) is not None and sign * (theirs - cost) >= 0)
            ]
            if rivals and all(
                g["score"]["low"] > DOMINANT if sign > 0 else g["score"]["high"] < 1 - DOMINANT
                for g in rivals
            ):
                nearest = min(rivals, key=lambda game: sign * game["score"]["value"])
                whom = "every other ship" if cost is None else f"every ship that costs {priced}"
                yield _finding(
                    0.6 + abs(nearest["score"]["value"] - 0.5),
                    f"{kind} ship",
                    f"{ship} is {kind}{'' if cost is None else f' for its cost of {cost:g}'}: it {verb} {whom}, {how_played(data)}. "
                    f"Its {'worst' if sign > 0 else 'best'} score is {decimal(nearest['score']['value'])}, against "
                    f"{nearest['b']} ({percent(nearest['stalemate'])} stalemates).",
                    figure,
                    sections["matchups"].command,
                )


def _play(study: Study, sections: dict[str, Section]) -> Iterator[Finding]:
    data, command = study.results.matrix, sections["matchups"].command
    assert data
    never, seat = data["never_worth_playing"], " on side a" * _uneven(study)
    if names := [
        name for name in next(iter(never.values())) if all(name in each for each in never.values())
    ]:
        text = f"No ship should ever play {listed(names, 'or')}{seat}: another strategy, or a mix, does better in every fight that is not foregone."
        yield _finding(0.3, "strategy never worth playing", text, "matchups-matchups", command)
    else:
        for ship, own in never.items():
            if own:
                yield _finding(
                    0.2,
                    "strategy never worth playing",
                    f"{ship} should never play {listed(own, 'or')}{seat}.",
                    "matchups-matchups",
                    command,
                )
    for game in stalemate_traps(data):
        a, b = (
            f"{game[key]}:{max(game['mix'][key], key=game['mix'][key].__getitem__)}"
            for key in SIDES
        )
        mixes = f" ({mix(game['mix']['a'])} against {mix(game['mix']['b'])})"
        yield _finding(
            0.2 + game["stalemate"] / 2,
            "stalemate trap",
            f"{game['a']} v {game['b']} is a stalemate trap: {how_played(data)}"
            f"{mixes * (len(data['sides']) > len(never))}, {percent(game['stalemate'])} of battles are stalemates.",
            "matchups-stalemates",
            study.battle(a, b),
        )
    for result in study.results.first_moves:
        if result["first_move"] and (worth := result["first_move"]["worth"])["low"] > FIRST_MOVE:
            yield _finding(
                2 * worth["value"],
                "edge from acting first",
                f"Acting first is worth {decimal(worth['value'])} of score in {result['a']} v {result['b']}.",
                "matchups-first_move",
                study.battle(result["a"], result["b"]),
            )
    if (claim := study.results.claim) and not claim.holds:
        yield _finding(
            0.9,
            "the author's claim",
            claim.text,
            "matchups-claim",
            study.battle(*claim.pair),
        )


def _alarms(study: Study, sections: dict[str, Section]) -> Iterator[Finding]:
    for alarm in study.lab.scenario.system.alarms:
        if raised := study.results.alarmed(alarm):
            (value, label), sides = raised[0], study.results.profiles
            more = f" {len(raised) - 1} more of the {len(sides)} sides pass {alarm.above:.0%}." * (
                len(raised) > 1
            )
            text = f"{alarm.kind.capitalize()}: {alarm.text.format(side=label, value=percent(value))}{more}"
            yield _finding(
                value / 2,
                alarm.kind,
                text,
                f"profiles-{alarm.exhibit}",
                study.battle(sides[label][0]["a"], sides[label][0]["b"]),
            )


def _captaincy(study: Study, sections: dict[str, Section]) -> Iterator[Finding]:
    if verdicts := study.results.verdicts:
        scripted, perfect = verdicts["scripted"], verdicts["perfect"]
        if (moved := abs(perfect["score"]["value"] - scripted["score"]["value"])) > CAPTAINCY:
            yield _finding(
                0.5 + moved,
                "ship or captain",
                f"The captain matters: {scripted['a']} scores {decimal(scripted['score']['value'])} against {scripted['b']}, but "
                f"{decimal(perfect['score']['value'])} when both play perfectly, with {percent(perfect['rates']['stalemate']['value'])} stalemates.",
                "solver-verdicts",
                study.command("solve", perfect["a"], perfect["b"], samples=False),
            )


def _fix(study: Study, sections: dict[str, Section]) -> Iterator[Finding]:
    data = study.results.tune
    assert data
    undone = data["reached"] and data["proposals"][0]["undone"]
    text = tune.verdict(data) + " Players who pick new strategies would undo it." * undone
    yield _finding(
        0.85 if data["reached"] else 0.4,
        "proposed fix",
        text,
        "tune-tune",
        sections["tune"].command,
    )


def findings(study: Study, sections: list[Section]) -> list[Finding]:
    named = {section.name: section for section in sections}
    readers = (
        ("matchups", _ships),
        ("matchups", _play),
        ("profiles", _alarms),
        ("solver", _captaincy),
        ("tune", _fix),
    )
    found = sorted(
        (f for name, read in readers if name in named for f in read(study, named)),
        key=lambda f: -f["weight"],
    )
    return [
        each
        for i, each in enumerate(found)
        if sum(f["kind"] == each["kind"] for f in found[:i]) < _MOST_OF_A_KIND
    ]
