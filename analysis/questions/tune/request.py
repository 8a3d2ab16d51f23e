"""What a designer asks of `tune`."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
from itertools import combinations
from typing import Annotated, Any, Self

from analysis.command import Request, pair_of
from analysis.experiments.parameters import Vary, entries_of, ranges_of, values_of
from analysis.options import (
    ROUNDS,
    VARY,
    A,
    B,
    Option,
    Reader,
    amount_from,
    flag,
    read_share,
    read_span,
    read_tolerance,
    several,
    texts,
)
from analysis.questions.tune.constraints import Band, Target, TuneConstraints
from analysis.questions.tune.result import Stopped
from analysis.stats.balance import FAIR
from sim.core.driver import SIDES
from sim.core.network import Network
from sim.errors import InputError, fold, place, show, unknown
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import Setting
from sim.scenario.settings.keys import missing
from sim.scenario.wording.words import plural

MOST_CANDIDATES = 20_000
MOST_CLASSES = 12
NAMED = "house_rules"  # as a key of --vary or --lock
_TARGET_KEYS = ("a", "b", "target", "tolerance", "low", "high")


def _read_required(name: str, given: object) -> list[Band]:
    """From `KEY=LO..HI`, a list of such, or a mapping to `LO..HI` or to a pair."""
    pairs = (
        given.items()
        if isinstance(given, Mapping)
        else [each.partition("=")[::2] for each in texts(name, given)]
    )
    allowed = "in numbers from 0, such as rounds.mean=4..8"
    return [
        Band(
            str(key).strip().lower().removeprefix("metrics."),
            *read_span(f"{name}: {show(key)}", span, amount_from, allowed),
        )
        for key, span in pairs
    ]


def _read_seconds(name: str, value: object) -> float:
    with contextlib.suppress(InputError):
        if not str(value).strip().endswith("%") and (seconds := amount_from(value)):
            return seconds
    raise InputError(f"{name} cannot be {show(value)}. Allowed: a number of seconds above 0.")


def read_targets(tables: object, target: float = 0.5, tolerance: float = 0.05) -> list[Target]:
    """Each table has two sides, and a range or a target of its own if it likes."""
    found = []
    for number, table in enumerate(several(tables), 1):
        where = f"tune.targets.{number}"
        if not isinstance(table, Mapping):
            raise InputError(f"{where} cannot be {show(table)}. Allowed: a table with a and b.")
        if strange := [key for key in table if key not in _TARGET_KEYS]:
            raise unknown(f"key of {where}", strange[0], _TARGET_KEYS)
        if lacking := [key for key in SIDES if key not in table]:
            raise InputError(f"{where}.{lacking[0]} is missing.")
        with place(f"the target for {table['a']} v {table['b']}"):
            found.append(Target(table["a"], table["b"], *_range_of(table, target, tolerance)))
    return found


def _range_of(table: Mapping[str, Any], target: float, tolerance: float) -> tuple[float, float]:
    def given(key: str, usual: float, read: Reader = read_share) -> float:
        return usual if table.get(key) is None else read(key, table[key])

    if table.get("low") is None and table.get("high") is None:
        middle, reach = given("target", target), given("tolerance", tolerance, read_tolerance)
        return max(round(middle - reach, 12), 0), min(round(middle + reach, 12), 1)
    low, high = given("low", 0), given("high", 1)
    if low >= high or table.get("target") is not None:
        raise InputError(
            f"it runs from {low:g} to {high:g}. Give low below high, or else a target."
        )
    return low, high


def _check_for_a_roster(given: Mapping[str, Any], scenario: Scenario) -> None:
    for key in (each for each in ("target", "require") if given.get(each)):
        raise InputError(f"--{key} is for one matchup. Give its two sides, or leave it out.")
    if not 2 <= len(scenario.roster) <= MOST_CLASSES:
        raise InputError(
            f"with no sides, tune mends the roster, which has {plural(len(scenario.roster), 'ship')}. "
            f"Allowed: 2 to {MOST_CLASSES}. Name them with --roster."
        )
    scene = scenario.settings.scene
    if scenario.goal != "score" or (scene and not scene.is_even_handed):
        raise InputError(
            "with no sides, tune needs both ships to have the same aim. Allowed: no --goal, and a "
            "scene such as fight or skirmish. For any other, give two sides."
        )


def _pairs_of(scenario: Scenario, tolerance: float) -> list[Target]:
    """The dearer ship is side a."""
    costs = {name: scenario.settings.ship(name).cost for name in scenario.roster}
    found = []
    for a, b in combinations(sorted(costs, key=lambda name: -(costs[name] or 0)), 2):
        if costs[a] is None or costs[b] is None:
            found.append(Target(a, b, 0, 1))
        else:
            span = (0.5 - tolerance, 0.5 + tolerance) if costs[a] == costs[b] else (0.5, 1)
            found.append(Target(a, b, *span))
    return found


def varied(scenario: Scenario, vary: Vary) -> tuple[dict[str, list[Setting]], list[str]]:
    """The values of each key that was given, and the house rules that were named."""
    entries, cookbook = entries_of(scenario, vary), scenario.system.cookbook
    with place(f"--vary {NAMED}"):
        lists = (values_of(each) for key, each in entries if fold(key) == NAMED)
        named = list(dict.fromkeys(fold(str(name)) for each in lists for name in each))
        for name in (each for each in named if each not in cookbook):
            raise missing("house rule", name, scenario.system, lambda system: system.cookbook)
    others = [each for each in entries if fold(each[0]) != NAMED]
    return ranges_of(scenario, others, MOST_CANDIDATES, 2 ** len(named)), named


def _share(metavar: str, text: str, read: Reader = read_share) -> Option:
    return Option(str, metavar, text, read=read, in_study=float | str)


_LOCK = "Leave this key, ship or stat alone. Repeatable."
_REQUIRE = Option(
    list[str],
    "KEY=LO..HI",
    "Keep a measure in this range, as in a.actions.broadside=0.1..1. Repeatable.",
    read=_read_required,
    in_study=str | list[str] | dict[str, Any],
)


@dataclass(frozen=True)
class TuneRequest(Request):
    """What is the smallest change that makes a fair fight?

    With no sides, it mends the whole roster. `targets`, or a `study` file, gives several matchups. At the `time` limit or on Ctrl-C,
    it returns the best so far.

    >>> fix = wg.tune("sloop:raker", "frigate:brawler", vary="sloop.shoot=2..5", target=0.7)
    >>> fix.to_dict()["proposals"][0]["set"]
    {'sloop.shoot': 3}
    """

    a: Annotated[str | None, A] = None
    b: Annotated[str | None, B] = None
    _: KW_ONLY
    target: Annotated[float, _share("SCORE", "The score to aim at. Default 0.5.")] = 0.5
    tolerance: Annotated[
        float,
        _share("T", "How near is near enough. Default 0.05; in a roster, 0.15.", read_tolerance),
    ] = 0.05
    vary: Annotated[Mapping[str, Sequence[Setting]], VARY] = field(default_factory=dict)
    lock: Annotated[
        Sequence[str], Option(list[str], "KEY", _LOCK, read=texts, in_study=list[str])
    ] = ()
    rules_only: Annotated[
        bool, Option(bool, "", "Change switches, and no ships.", read=flag, in_study=bool)
    ] = False
    max_stalemate: Annotated[
        float, _share("SHARE", "The most stalemates to accept. Default 0.2.")
    ] = 0.2
    rounds: Annotated[tuple[int, int] | None, ROUNDS] = None
    require: Annotated[Sequence[Band], _REQUIRE] = ()
    time: Annotated[
        float | None, Option(str, "SECONDS", "Stop then, with the best so far.", read=_read_seconds)
    ] = None
    # Only Python and a study can give these. Two sides become the one target.
    targets: Annotated[
        Sequence[Target],
        Option(None, "", "Dicts of a, b, and low and high or a target.", in_study=list[Any]),
    ] = ()
    whole_roster: bool = False  # there were no sides, so each pair of classes is a target
    stopped: Stopped | None = None  # where an earlier run was cut short, as this one is to be
    interruptible: bool = True  # Ctrl-C ends the search, and not the command

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        request = super().read(given, scenario)
        pair, tables = pair_of(request.a, request.b), several(given.get("targets"))
        if pair and tables:
            raise InputError("give either two sides or a list of targets; not both.")
        if pair or tables:
            tables = tables or [{"a": request.a, "b": request.b}]
            targets = read_targets(tables, request.target, request.tolerance)
        else:
            _check_for_a_roster(given, scenario)
            reach = FAIR if given.get("tolerance") is None else request.tolerance
            request = replace(request, tolerance=reach, whole_roster=True)
            targets = _pairs_of(scenario, reach)
        ranges, named = varied(scenario, request.vary)
        return replace(
            request,
            a=None,
            b=None,
            targets=targets,
            vary={**ranges, NAMED: named} if named else ranges,
        )

    @classmethod
    def held_in(cls, result: Any, scenario: Scenario, networks: Mapping[str, Network]) -> Self:
        again = {"stopped": result["search"].get("stopped"), "interruptible": False}
        return cls.read({**result["request"], **again}, scenario)

    @property
    def written(self) -> dict[str, Any]:
        own = {key: each for key, each in super().written.items() if key in self.declared()}
        required = [f"{key}={low}..{high}" for key, low, high in self.require]
        if self.whole_roster:
            return own | {"targets": [], "target": None}
        return own | {"targets": list(map(asdict, self.targets)), "require": required}

    @property
    def keeps_character(self) -> bool:
        """Does it leave the search to pick changes to the classes?"""
        return self.whole_roster and not (self.vary or self.rules_only)

    @property
    def constraints(self) -> TuneConstraints:
        return TuneConstraints(self.max_stalemate, self.rounds, self.require)

    def matchups(self, scenario: Scenario) -> list[Matchup]:
        return [scenario.matchup(target.a, target.b) for target in self.targets]
