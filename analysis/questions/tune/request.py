"""What a designer asks of `tune`."""

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, asdict, dataclass, field, replace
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
from sim.core.driver import SIDES
from sim.core.network import Network
from sim.errors import InputError, fold, place, show, unknown
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import Setting
from sim.scenario.settings.keys import missing

MOST_CANDIDATES = 20_000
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

    `targets`, or a `study` file, gives several matchups at once. At the `time` limit or on Ctrl-C,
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
        float, _share("T", "How near is near enough. Default 0.05.", read_tolerance)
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
    stopped: Stopped | None = None  # where an earlier run was cut short, as this one is to be
    interruptible: bool = True  # Ctrl-C ends the search, and not the command

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        request = super().read(given, scenario)
        pair, tables = pair_of(request.a, request.b), several(given.get("targets"))
        if pair and tables:
            raise InputError("give either two sides or a list of targets; not both.")
        if not (pair or tables):
            raise InputError("tune needs two sides, or a study with [[tune.targets]].")
        tables = tables or [{"a": request.a, "b": request.b}]
        ranges, named = varied(scenario, request.vary)
        return replace(
            request,
            a=None,
            b=None,
            targets=read_targets(tables, request.target, request.tolerance),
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
        return own | {"targets": list(map(asdict, self.targets)), "require": required}

    @property
    def constraints(self) -> TuneConstraints:
        return TuneConstraints(self.max_stalemate, self.rounds, self.require)

    def matchups(self, scenario: Scenario) -> list[Matchup]:
        return [scenario.matchup(target.a, target.b) for target in self.targets]
