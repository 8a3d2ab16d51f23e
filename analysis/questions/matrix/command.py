"""Every side against every other, and the game between their strategies."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import KW_ONLY, dataclass
from itertools import product
from typing import Annotated

from analysis.command import Command, Request
from analysis.experiments.lab import Lab
from analysis.options import Argument, Option, texts
from analysis.present.kinds import ResultKind
from analysis.questions.matrix import view
from analysis.questions.matrix.result import MatrixResult, PairGame, grid
from analysis.results import Game, Standing, header
from analysis.stats.games import solve_game
from analysis.stats.summary import summary
from sim.core.driver import SIDES
from sim.errors import InputError
from sim.scenario.matchup import Side
from sim.scenario.scenario import Scenario
from sim.scenario.sides import seat_in
from sim.scenario.strategy.lists import DEFAULT

MOST_SIDES = 100
_MOST_BY_DEFAULT = 64
_FOREGONE = 0.02


def roster_sides(scenario: Scenario, play: Sequence[str] = ()) -> tuple[list[str], list[str]]:
    """Each ship of the roster under each strategy; and a note if that had to be cut down."""
    names, notes = [scenario.strategy(name).name for name in play], []
    experts = [scenario.default] if scenario.default != DEFAULT else []
    # The scripts know nothing of a scene.
    if not names and experts and (scenario.default_is_chosen or scenario.settings.scene):
        names = experts
    elif not names:
        names = [each.name for each in scenario.scripts()]
        if len(names) * len(scenario.roster) > _MOST_BY_DEFAULT:
            names = [scenario.default]
            notes = [
                f"With so many ships, all play {scenario.default}. Name strategies with --play to try others."
            ]
        else:
            names += experts
    return [f"{ship}:{name}" for ship in scenario.roster for name in names], notes


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """A table is a million small objects in no cycle. Searching them costs a tenth of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def matrix(
    lab: Lab,
    sides: Sequence[str],
    notes: Sequence[str] = (),
    halve: bool = False,
    first_moves: bool = True,
) -> MatrixResult:
    """With `halve`, b against a is read from a against b, where the rules favour neither seat.

    Without `first_moves`, a halved table leaves out the worth of acting first.
    """
    scenario = lab.scenario
    found = {side.label: (side, text) for text in sides for side in [scenario.side(text)]}
    if len(found) > MOST_SIDES:
        raise InputError(
            f"{len(found):,} sides make {len(found) ** 2:,} matchups. The limit is {MOST_SIDES} "
            "sides. Name fewer ships with --roster, or fewer strategies with --play."
        )
    lab.check_size(len(found) ** 2)
    texts = [text for _, text in found.values()]
    halve = halve and _seats_are_alike(scenario)
    pairs = [
        (a, b) for (i, a), (j, b) in product(enumerate(texts), repeat=2) if i <= j or not halve
    ]
    pairings = [scenario.paired(a, b) for a, b in pairs]
    matchups = lab.each_ready([each.matchup for each in pairings])
    # Solved games are large, and are freed only by the collector.
    with nullcontext() if any(each.has_optimal for each in matchups) else _collecting_rarely():
        if halve and not first_moves:
            cells = [
                summary(*each, lab.seed) for each in zip(matchups, lab.each(matchups), strict=True)
            ]
        else:
            cells = lab.results(matchups)
    for cell, pairing in zip(cells, pairings, strict=True):
        cell["notes"] = cell["notes"] + pairing.notes
    sides_found, scores = [side for side, _ in found.values()], grid(cells)
    games = _games(sides_found, scores)
    # An expert would outdo every script, and leave nothing to say of them.
    scripted = [side for side in sides_found if side.strategy.scripted]
    tried = scripted if _plays(scripted).keys() == _plays(sides_found).keys() else sides_found
    contests = games if tried == sides_found else _games(tried, scores)
    return {
        **header("matrix"),
        "system": scenario.system.name,
        "seed": lab.seed,
        "goal": scenario.goal,
        "sides": list(found),
        "cells": cells,
        "notes": list(dict.fromkeys([*notes, *(note for cell in cells for note in cell["notes"])])),
        "games": games,
        "never_worth_playing": {
            fleet: _never_worth_playing(names, [game for game in contests if game["a"] == fleet])
            for fleet, names in _plays(tried).items()
        },
    }


def _plays(sides: Sequence[Side]) -> dict[str, list[str]]:
    """The strategies of each fleet."""
    fleets: dict[str, list[str]] = {}
    for side in sides:
        fleets.setdefault(side.fleet, []).append(side.strategy.name)
    return fleets


def _games(sides: Sequence[Side], scores: Mapping[tuple[str, str], Standing]) -> list[PairGame]:
    fleets = _plays(sides)
    return [
        {
            "a": a,
            "b": b,
            **solve_game(
                fleets[a],
                fleets[b],
                [[scores[f"{a}:{i}", f"{b}:{j}"] for j in fleets[b]] for i in fleets[a]],
            ),
        }
        for a, b in product(fleets, repeat=2)
    ]


def _never_worth_playing(names: Sequence[str], games: Sequence[Game]) -> list[str]:
    # Where the result is foregone every strategy ties, which is no reason to play one.
    open_ = [g for g in games if _FOREGONE < g["score"]["value"] < 1 - _FOREGONE] or games
    return [name for name in names if all(name in g["never"]["a"] for g in open_)]


def _seats_are_alike(scenario: Scenario) -> bool:
    seated = any(map(seat_in, scenario.settings.in_one_layer.whose))
    seated |= bool(scenario.settings.scene and not scenario.settings.scene.is_even_handed)
    return scenario.goal == "score" and scenario.settings.rules.first not in SIDES and not seated


@dataclass(frozen=True)
class MatrixRequest(Request):
    """Every ship and strategy against every other.

    >>> table = wg.matrix(roster=["sloop", "frigate"], play="raker", battles=1000).to_frame()
    >>> table.pivot(index="a", columns="b", values="score").shape
    (2, 2)
    """

    sides: Annotated[Sequence[str], Argument("SIDES", "Just these sides.", many=True)] = ()
    _: KW_ONLY
    play: Annotated[
        Sequence[str],
        Option(
            list[str],
            "STRATEGY",
            "Give each ship of the roster only these strategies. Repeatable.",
            read=texts,
        ),
    ] = ()


def _answer(lab: Lab, request: MatrixRequest) -> MatrixResult:
    if not request.sides:
        return matrix(lab, *roster_sides(lab.scenario, request.play))
    if request.play:
        raise InputError(
            "name either sides, as in SHIP:STRATEGY, or strategies with --play; not both."
        )
    return matrix(lab, request.sides)


MATRIX = Command(
    "matrix", MatrixRequest, _answer, [ResultKind("matrix", view.answer, view.details)]
)
