"""A function for each command, with the options as keywords."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Unpack

from analysis.experiments.lab import MOST_BATTLES, Lab
from analysis.experiments.parameters import Vary
from analysis.questions.advise import playbook
from analysis.questions.battle import command as battle_command
from analysis.questions.battle import records as single
from analysis.questions.compare.command import compare as compare_variants
from analysis.questions.encounter import command as encounters
from analysis.questions.listings import command as listings
from analysis.questions.matrix.command import matrix as every_pair
from analysis.questions.matrix.command import roster_sides
from analysis.questions.overview.command import overview as first_questions
from analysis.questions.sensitivity import command as sensitivity
from analysis.questions.solve import command as exact
from analysis.questions.train import command as train_command
from analysis.questions.tune.command import tune as search
from analysis.questions.tune.limit import Limit
from analysis.questions.worth.command import worth as count_ships
from analysis.results import BattleResult, Header
from sim import VERSION
from sim.errors import InputError, RunError
from sim.scenario.house_rules.names import CHARMS, CustomNames
from sim.scenario.scene.definition import SCENE
from sim.scenario.sides import MOST_SHIPS
from weathergage._files.output import atomically, claim
from weathergage._files.records import claim_records, write_records
from weathergage._files.rules import built_in_file, read_variant
from weathergage._files.text import path_of
from weathergage._lab import out_of, run, whole
from weathergage._options import (
    FORCE,
    SCENARIO,
    SYSTEM,
    Argument,
    Option,
    Options,
    files_named,
    several,
    words_of,
)
from weathergage._result import NO_EXACT_PLAYBOOK, Result, load
from weathergage._wishes import read_seconds, read_wishes

__all__ = ["VERSION", "InputError", "Result", "RunError", "load"]

_A = Argument("A", "SHIP[:STRATEGY], such as sloop:raker, or a fleet: 3xsloop+frigate.")
_B = Argument("B", "The other side.")
_VARY = Option(
    list[str],
    "KEY=LO..HI",
    "A key and its values, also as KEY=x,y,z. Repeatable.",
    in_study=list[str],
)
SideA = Annotated[str, _A]
SideB = Annotated[str, _B]
Adapt = Annotated[bool, Option(bool, "", "Also let both sides pick their best strategies anew.")]


def battle(
    a: SideA,
    b: SideB,
    *,
    records: Annotated[
        Any, Option(str, "FILE", "Stream a row for each battle to .csv or .parquet.")
    ] = None,
    **options: Unpack[Options],
) -> Result:
    """Who wins, how often, how fast, at what risk? `records` is a file for a row each battle."""
    out, force = options.get("out"), options.get("force", False)
    path = None if records is None else claim_records(records, out, force, files_named(options))

    def work(lab: Lab) -> BattleResult:
        matchup = lab.matchup(a, b)
        result = battle_command.battle(
            replace(lab, last=not path), matchup, lab.scenario.names_expert(a, b)
        )
        if path:
            write_records(
                path,
                single.records(
                    lab.doing("Writing the records", last=True), matchup, result["battles"]
                ),
            )
        return result

    return run(options, work, "battle")


def encounter(
    a: Annotated[str, Argument("A", "The party: a ship or a fleet, perhaps with :STRATEGY.")],
    b: Annotated[str | None, Argument("B", "The opponent's ships, if they are settled.")] = None,
    *,
    win: Annotated[
        float | str | None, Option(str, "CHANCE", "The party's chance. Default 0.7; with B, any.")
    ] = None,
    tolerance: Annotated[
        float | str | None, Option(str, "T", "How near is near enough. Default 0.05.")
    ] = None,
    rounds: Annotated[
        str | Sequence[int] | None,
        Option(str, "LO..HI", "At least half of the battles are to last this long."),
    ] = None,
    hurt: Annotated[
        str | Sequence[float] | None,
        Option(str, "LO..HI", "The share of the party's hull to be used up, on average."),
    ] = None,
    play: Annotated[
        Sequence[str] | None,
        Option(list[str], "STRATEGY", "Give the opponent only these scripts. Repeatable."),
    ] = None,
    **options: Unpack[Options],
) -> Result:
    """Three opponents that give the party the scene that you want: `win=0.7, rounds=(4, 8)`.

    Unless it is told otherwise, the scene is `fight`, the effort `quick` and `battles` 20,000.
    """
    wishes = read_wishes(win, tolerance, rounds, hurt, settled=b is not None)
    options["effort"] = options.get("effort") or encounters.EFFORT

    def work(lab: Lab) -> Header:
        typed: dict[str, Any] = {**options, "battles": None if lab.precision else lab.battles}
        if typed.get("scene") is None and lab.scenario.layers[0].values == {
            SCENE: encounters.SCENE
        }:
            typed["scene"] = encounters.SCENE
        keys = [key for key in (*SCENARIO, "battles", "precision", "seed") if key != "roster"]
        roster = lab.scenario.roster if options.get("roster") else ()
        brief = encounters.Brief(
            a, wishes, b, roster, list(map(str, several(play))), words_of(typed, keys)
        )
        return encounters.encounter(lab, brief)

    return run(options, work, "encounter")


def overview(**options: Unpack[Options]) -> Result:
    """What are the ships, who wins a fight and who gets away? Between experts, over the roster."""
    return run(options, first_questions, "overview")


def matrix(
    *sides: Annotated[str | Sequence[str], Argument("SIDES", "Just these sides.")],
    play: Annotated[
        Sequence[str] | None,
        Option(
            list[str], "STRATEGY", "Give each ship of the roster only these strategies. Repeatable."
        ),
    ] = None,
    **options: Unpack[Options],
) -> Result:
    """Every ship and strategy against every other, or just these sides. `play` names strategies."""
    named = [side for each in sides for side in several(each)]
    if named and play:
        raise InputError(
            "name either sides, as in sloop:raker, or strategies with --play; not both."
        )
    return run(
        options,
        lambda lab: (
            every_pair(lab, named)
            if named
            else every_pair(lab, *roster_sides(lab.scenario, several(play)))
        ),
        "matrix",
    )


def replay(
    a: SideA,
    b: SideB,
    battle: Annotated[int, Option(int, "K", "Which battle of that run, from 0.")] = 0,
    **options: Unpack[Options],
) -> Result:
    """What happened in one battle of that run, counted from 0, roll by roll?"""
    number = whole("battle", battle, 0, MOST_BATTLES, 0)
    return run(options, lambda lab: single.replay(lab, lab.matchup(a, b), number), "replay")


def train(a: SideA, b: SideB, **options: Unpack[Options]) -> Result:
    """Learn each side that names no strategy, by self-play. Saved as JSON, it is a strategy."""
    options["expert"] = True
    return run(options, lambda lab: train_command.train(lab, a, b), "train")


def solve(a: SideA, b: SideB, **options: Unpack[Options]) -> Result:
    """The exact odds of a Fate duel. Either strategy may be `optimal`."""
    return run(options, lambda lab: exact.solve(lab, a, b), "solve")


def advise(a: SideA, b: SideB, **options: Unpack[Options]) -> Result:
    """How should side a play it, and how much does each script give away?"""

    def work(lab: Lab) -> Header:
        out = out_of(options, "advise")
        as_list = bool(out and out.form == "toml")
        scripted = not lab.scenario.matchup(a, b).untrained
        if out and as_list and scripted and playbook.is_exact(lab.scenario, a, b):
            raise InputError(f"cannot write {out.path}: {NO_EXACT_PLAYBOOK}")
        return playbook.advise(lab, a, b, as_list)

    return run(options, work, "advise")


def worth(
    a: SideA,
    b: SideB,
    *,
    max: Annotated[int | None, Option(int, "N", "Try every count up to this.")] = None,
    instead: Annotated[
        str | None, Option(str, "STRATEGY", "Also try the many ships under this strategy.")
    ] = None,
    **options: Unpack[Options],
) -> Result:
    """How many of `a` make an even fight with `b`? `instead` tries them under another strategy."""
    most = whole("max", max, 1, MOST_SHIPS)
    return run(options, lambda lab: count_ships(lab, a, b, most, instead), "worth")


def _pair(a: str | None, b: str | None) -> tuple[str, str] | None:
    if (a is None) != (b is None):
        raise InputError("give two sides, or none.")
    return None if a is None or b is None else (a, b)


def compare(
    a: Annotated[str | None, _A] = None,
    b: Annotated[str | None, _B] = None,
    variants: Any = None,
    *,
    variant: Annotated[
        Any,
        Option(
            list[str],
            "V",
            "A rules file, key=value[,key=value] or a house rule's name; join some with +. Repeatable.",
        ),
    ] = None,
    adapt: Adapt = False,
    **options: Unpack[Options],
) -> Result:
    """What does each house rule change? Without sides, over the whole roster.

    A variant is a dict of settings, `key=value` text, a rules file or a house rule's name.
    `variants` is a list of them, or a dict of them by name; `variant` is the same.
    """
    pair = _pair(a, b)
    named: list[tuple[Any, str | None]] = []
    for given in (variants, variant):
        by_name = (
            isinstance(given, Mapping)
            and given
            and CHARMS not in given
            and not CustomNames.by([given]).rules
            and all(isinstance(v, Mapping) for v in given.values())
        )
        named += (
            [(each, str(name)) for name, each in given.items()]
            if by_name
            else [(each, None) for each in several(given)]
        )
    return run(
        options,
        lambda lab: compare_variants(
            lab, pair, [read_variant(each, lab.scenario, name) for each, name in named], adapt
        ),
        "compare" if pair else "compare_roster",
        variants=[each for each, _ in named],
    )


def sweep(
    a: SideA,
    b: SideB,
    vary: Annotated[Vary, _VARY] = (),
    *,
    adapt: Adapt = False,
    **options: Unpack[Options],
) -> Result:
    """The score along one or two keys: `vary="sloop.shoot=1..6"`, a list of such, or a dict."""
    return run(options, lambda lab: sensitivity.sweep(lab, a, b, vary or (), adapt), "sweep")


def weights(a: SideA, b: SideB, **options: Unpack[Options]) -> Result:
    """What is one point more, or less, of each stat worth?"""
    return run(options, lambda lab: sensitivity.weights(lab, a, b), "weights")


def audit(a: SideA, b: SideB, **options: Unpack[Options]) -> Result:
    """Which of our rulings does the verdict hang on?"""
    return run(options, lambda lab: sensitivity.audit(lab, a, b), "audit")


def tune(
    a: Annotated[str | None, _A] = None,
    b: Annotated[str | None, _B] = None,
    *,
    target: Annotated[
        float | None, Option(float, "SCORE", "The score to aim at. Default 0.5.", in_study=float)
    ] = None,
    tolerance: Annotated[
        float | None, Option(float, "T", "How near is near enough. Default 0.05.", in_study=float)
    ] = None,
    vary: Annotated[Vary | None, _VARY] = None,
    lock: Annotated[
        Sequence[str] | None,
        Option(
            list[str], "KEY", "Leave this key, ship or stat alone. Repeatable.", in_study=list[str]
        ),
    ] = None,
    rules_only: Annotated[
        bool, Option(bool, "", "Change switches, and no ships.", in_study=bool)
    ] = False,
    max_stalemate: Annotated[
        float | None,
        Option(float, "SHARE", "The most stalemates to accept. Default 0.2.", in_study=float),
    ] = None,
    rounds: Annotated[
        str | Sequence[int] | None,
        Option(
            str,
            "LO..HI",
            "At least half of the battles are to last this long.",
            in_study=str | list[int],
        ),
    ] = None,
    require: Annotated[
        str | Sequence[str] | Mapping[str, Any] | None,
        Option(
            list[str],
            "KEY=LO..HI",
            "Keep a measure in this range, as in a.actions.broadside=0.1..1. Repeatable.",
            in_study=str | list[str] | dict[str, Any],
        ),
    ] = None,
    time: Annotated[
        float | str | None, Option(str, "SECONDS", "Stop then, with the best so far.")
    ] = None,
    targets: Sequence[Mapping[str, Any]] | None = None,
    study: Annotated[
        Any, Option(str, "FILE", "Take the targets, and all else, from a study.")
    ] = None,
    **options: Unpack[Options],
) -> Result:
    """What is the smallest change that makes it a fair fight?

    By default the target is 0.5, the tolerance 0.05 and `max_stalemate` 0.2. `targets`, or a
    `study` file, gives several matchups at once. At the `time` limit or on Ctrl-C, it returns the
    best so far.
    """
    from weathergage._files.study import read_targets
    from weathergage._study import aim_of, opened

    file, merged = opened(study, options)
    pair, tables = _pair(a, b), read_targets(several(targets))
    if pair and (tables or file.tune.targets):
        raise InputError("give either two sides or a list of targets; not both.")
    aim = aim_of(
        file,
        pair or file.feature,
        target=target,
        tolerance=tolerance,
        vary=vary,
        lock=lock,
        rules_only=rules_only,
        max_stalemate=max_stalemate,
        rounds=rounds,
        require=require,
        targets=tables,
    )
    limit = Limit(read_seconds(time), interruptible=True)
    aim = replace(aim, seconds=limit.seconds)
    return run(merged, lambda lab: search(lab, aim, limit), "tune", source=study)


def price(
    *,
    budget: Annotated[
        int | None, Option(int, "N", "The points that each side spends. Default 40.")
    ] = None,
    **options: Unpack[Options],
) -> Result:
    """Whole-number costs, such that fleets of equal cost make a fair fight between experts.

    As CSV, TSV, XLSX or TOML, `out` is your sheet again with the costs. Without fleets, a rating.
    """
    from weathergage._pricing import run_price

    return run_price(budget, options)


def report(
    study: Annotated[
        Any, Argument("STUDY", "A study file. `init` writes one to start from.")
    ] = None,
    **options: Unpack[Options],
) -> Result:
    """All of it as `out`/index.html, with its figures, CSV tables and a notebook."""
    from weathergage import _study

    return Result(_study.report(study, options))


def rerun(
    result: Annotated[
        Any, Argument("RESULT.json", "A result that was saved with --out or --json.")
    ],
    **options: Unpack[Options],
) -> Result:
    """A saved result, run again from its file alone. `battles`, `precision` and `seed` may change."""
    from weathergage import _rerun

    return _rerun.rerun(result, options)


def ships(**options: Unpack[Options]) -> Result:
    """The ships that are there, and their fields."""
    return run(options, lambda lab: listings.ships(lab.scenario), "ships")


def strategies(
    name: Annotated[str | None, Argument("NAME", "Show this one in full.")] = None,
    **options: Unpack[Options],
) -> Result:
    """The strategies that are there, or one of them in full."""
    return run(options, lambda lab: listings.strategies(lab.scenario, name), "strategies")


def rules(
    name: Annotated[
        str | None, Argument("NAME", "Print this scene or house rule as a file to edit.")
    ] = None,
    **options: Unpack[Options],
) -> Result:
    """The switches, their values, and all else that may be set; or one scene or house rule."""
    if name is not None:
        return run(options, lambda lab: built_in_file(name, lab.scenario), "rules_file")
    return run(options, lambda lab: listings.rules(lab.scenario), "rules")


def init(
    folder: Annotated[Any, Argument("DIR", "The folder to write them in.")],
    *,
    system: Annotated[str | None, SYSTEM] = None,
    force: Annotated[bool, FORCE] = False,
) -> list[Path]:
    """Write commented example files and notebooks to start from. Returns their paths."""
    from sim.system import system_named
    from weathergage._notebooks import our_notebooks

    examples = Path(__file__).parent / "examples" / system_named(system or "fate").name
    files = {path.name: path.read_bytes() for path in sorted(examples.iterdir())}
    files |= {f"notebooks/{name}": data for name, data in our_notebooks().items()}
    paths = {path_of(folder) / name: data for name, data in files.items()}
    for path, data in paths.items():
        if not (path.is_file() and path.read_bytes() == data):
            claim(path, force, kind=None)
    for path, data in paths.items():
        with atomically(path) as file:
            file.write(data)
    return list(paths)
