"""The Fate system, as the runner and `analysis` see it."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path

from sim.core.driver import AnyEngine
from sim.core.policy import Policies, Policy
from sim.errors import InputError
from sim.fate.play.between import FateVoyaging
from sim.fate.play.counters import ENDINGS, FEATS
from sim.fate.play.critic import UNSEEN, overview
from sim.fate.play.duel import Duel, firsts
from sim.fate.play.fleet.engine import Fleet
from sim.fate.play.fleet.replay import FleetRecorder
from sim.fate.play.legality import circumstances, fallbacks, resorted_to
from sim.fate.play.replay import Recorder
from sim.fate.play.script import FateScript, may_spend_fate_points
from sim.fate.play.setup import Setup, rules_of, ships_of
from sim.fate.play.status import at_start
from sim.fate.reporting import metrics, words
from sim.fate.reporting.encounters import ENCOUNTERS, FIGHTERS, RUNNERS
from sim.fate.reporting.odds import ONE_BROADSIDE
from sim.fate.reporting.phrases import CAUSES, OFFERED_EFFECTS, PHRASES
from sim.fate.reporting.reasons import TELLTALES, reasons
from sim.fate.rules.actions import ACTIONS, RATINGS
from sim.fate.rules.questions import ACTION, MODIFIABLE, MODIFIER_NAMES, NAMES, QUESTIONS, YIELDED
from sim.fate.rules.sequence import EFFECTS, OUT
from sim.fate.rules.ships import ALIASES, LATE_FIELDS, SHIPS, SYNONYMS, TRACKS, Ship
from sim.fate.rules.switches import HOUSE_RULES, LEVERS, SPLITS_FROM, UNSWITCHED_RULINGS, Rules
from sim.scenario.house_rules.definition import HouseRuleParts
from sim.scenario.house_rules.notes import strangers
from sim.scenario.matchup import Matchup, Side
from sim.scenario.scene.definition import Scenes, built_in_scenes
from sim.scenario.strategy.lists import DEFAULT, EXPERT, OPTIMAL, Strategy, built_in
from sim.scenario.wording.words import spaced
from sim.system import (
    Event,
    Headings,
    Learning,
    Measures,
    ReportTopics,
    Resources,
    Solver,
    Solving,
    System,
    Tuning,
)

_OPTIMAL = Strategy(OPTIMAL, "Solved, for duels only: the best reply, or perfect play.", ())


def _solver(threads: int) -> Solver:
    from sim.fate.solver import FateSolver

    return FateSolver(threads)


def _check_formations(side: Side, rules: Rules) -> None:
    sizes = Counter(side.formations).values()
    if len(sizes) == 1 or rules.small_sides_split:
        return
    if len(side.ships) < SPLITS_FROM:
        rule = "A side of up to 3 ships starts as one formation"
    elif min(sizes) < 2:
        rule = "A split side has at least 2 ships in each formation"
    else:
        return
    raise InputError(
        f"{side.fleet!r} cannot start split like that. {rule}, unless small_sides_split is on. "
        "Join ships with + in place of /."
    )


def _contested_upper_hand(matchup: Matchup) -> str | None:
    ships = [*ships_of(matchup, 0), *ships_of(matchup, 1)]
    holders = sum(ship.start_upper_hand for ship in ships)
    if holders < 2 or len(ships) >= rules_of(matchup).multi_ship_from:
        return None
    return (
        f"in {matchup.sides[0].fleet} v {matchup.sides[1].fleet}, start_upper_hand is set for "
        f"{holders} ships, but a battle of {len(ships)} has one upper hand."
    )


def truce(matchup: Matchup) -> tuple[Mapping[str, object], str] | None:
    why = _contested_upper_hand(matchup)
    return ({"start_upper_hand": False}, f"I{why[1:]} So no ship starts with it.") if why else None


def check(matchup: Matchup) -> None:
    for side in matchup.sides:
        _check_formations(side, rules_of(matchup))
    if why := _contested_upper_hand(matchup):
        raise InputError(f"{why} Take it from the others, as in --set b.start_upper_hand=false.")
    if matchup.has_optimal:
        _solver(1).check(matchup)


def engine(matchups: Sequence[Matchup], wide: bool, events: list[Event] | None) -> AnyEngine:
    setup = Setup(matchups, wide)
    if matchups[0].is_duel:
        return Duel(setup, None if events is None else Recorder(setup, events))
    return Fleet(setup, None if events is None else FleetRecorder(setup, events))


def policies(matchup: Matchup, resources: Resources) -> Policies:
    def policy(side: int) -> Policy:
        if not matchup.sides[side].strategy.optimal:
            return FateScript(matchup, side)
        from sim.fate.solver.optimal import Optimal

        return Optimal(matchup.as_seen_by(side), side, resources)

    return policy(0), policy(1)


def kind_of(matchup: Matchup) -> Hashable | None:
    """Equal for duels that differ only in their ships. Those with one order of acting go best together."""
    if not matchup.is_duel or matchup.has_optimal:
        return None
    return (
        matchup.rules,
        matchup.modifiers,
        matchup.scene,
        matchup.house,
        matchup.passage and (matchup.passage, matchup.sides[0].ships),
        firsts(matchup),
        *(side.strategy for side in matchup.sides),
        *(len(side.ships[0].characters) for side in matchup.sides),  # each has metrics of their own
    )


def chunk(matchup: Matchup) -> int:
    ships = sum(len(side.ships) for side in matchup.sides)
    return 1 << (
        19 if ships == 2 else 18 if ships <= 8 else 17 if ships <= 16 else 16 if ships <= 32 else 15
    )


def _unspent(matchup: Matchup) -> Iterator[str]:
    for number, side in enumerate(matchup.sides):
        has = any(ship.fate_points for ship in ships_of(matchup, number))
        if has and side.strategy.scripted and not may_spend_fate_points(matchup, number):
            yield (
                f"The script {spaced(side.strategy.name)} never spends its side's fate points. "
                f"The strategies {DEFAULT} and {EXPERT} do."
            )


def _opening(matchup: Matchup) -> str:
    rules = rules_of(matchup)
    return f"Ships start at {rules.start_range} range{', and cannot escape' * (not rules.allow_escape)}."


def caveats(matchup: Matchup) -> list[str]:
    ours = any(ship == SHIPS["merchantman"] for side in matchup.sides for ship in side.ships)
    notes = ["The merchantman's numbers are our stand-in; the rules publish none."] if ours else []
    return list(
        dict.fromkeys([*notes, *_unspent(matchup), *fallbacks(matchup), *strangers(matchup)])
    )


SYSTEM = System(
    name="fate",
    title="Fate naval battles",
    rules=Rules,
    ship=Ship,
    ships=SHIPS,
    strategies={
        **built_in(Path(__file__).parent / "strategies.toml", QUESTIONS),
        OPTIMAL: _OPTIMAL,
    },
    by_name_only=("runner", "shepherd", "marauder", "privateer", "hothead", "bolter"),
    questions=QUESTIONS,
    modifiable=MODIFIABLE,
    modifier_names=MODIFIER_NAMES,
    house_rules=HOUSE_RULES,
    example_rules=(Path(__file__).parent / "example.toml").read_text("utf-8"),
    house_parts=HouseRuleParts(
        skills=RATINGS,
        actions=tuple(ACTIONS),
        effects=EFFECTS,
        leaves=OUT,
        names=NAMES,
        causes=CAUSES,
        offered=OFFERED_EFFECTS,
        yielded=YIELDED,
        cookbook={
            path.stem: path.read_text("utf-8")
            for path in sorted((Path(__file__).parent / "house_rules").glob("*.toml"))
        },
    ),
    last_resorts=resorted_to,
    check=check,
    truce=truce,
    circumstances=circumstances,
    engine=engine,
    policies=policies,
    chunk=chunk,
    caveats=caveats,
    fleets=metrics.FLEETS,
    solving=Solving(_solver, metrics.ADVICE),
    scenes=Scenes(
        built_in=built_in_scenes(Path(__file__).parent / "scenes.toml"),
        start=at_start,
        feats=FEATS,
        opening=_opening,
        flight=ACTION.names,
        runner="runner",
        scar=(metrics.SCAR.key, "with a consequence"),
        headlines=words.HEADLINES,
        plainly=words.PLAINLY,
    ),
    encounters=ENCOUNTERS,
    voyaging=FateVoyaging(),
    phrases=PHRASES,
    kind_of=kind_of,
    learning=Learning(
        unseen=UNSEEN,
        overview=overview,
        margins=(0.03, 0.08),
        extras=({"fate_points": True},),
        weights=Path(__file__).parent / "weights",
        usual={
            "max_rounds": (6, 8, 12, 12, 16, 20, 30, 30, 30),
            "fate_points": (0, 0, 0, 0, 0, 0, 1, 2, 3, 6),
            "start_range": ("long", "long", "long", "close"),
            "allow_flee": (False, False, False, False, True),
            "rerolls": (False, False, False, True),
        },
        party={"fate_points": (0, 0, 0, 1, 2, 3, 3, 4, 6, 9, 9, 12)},
        characters={
            **dict.fromkeys(("pilot", "shoot", "craft"), (0, 0, 0, 0, 1, 1, 2, 2, 3, 3, 4)),
            **dict.fromkeys(("guile", "nerve"), (0, 0, 0, 0, 0, 0, 1, 2, 3, 4)),
            "fate_points": (0, 0, 0, 1, 2, 3, 3),
        },
        will_do_untrained=True,
        opponents=(*FIGHTERS, *RUNNERS),
    ),
    headings=Headings(aliases=ALIASES, synonyms=SYNONYMS, late_fields=LATE_FIELDS, tracks=TRACKS),
    measures=Measures(
        endings=ENDINGS,
        metrics=metrics.metrics,
        sections=metrics.SECTIONS,
        shared_sections=metrics.SHARED_SECTIONS,
        losses="outcome.lost",
        lost="taken out",
        harm="outcome.harm",
        series=metrics.SERIES,
        one_attack=ONE_BROADSIDE,
        reasons=reasons,
        telltales=TELLTALES,
    ),
    report=ReportTopics(
        feature=("sloop:raker", "galleon:brawler"),
        profiles="Risk and tempo, by ship and strategy",
        traits=words.TRAITS,
        glossary=words.GLOSSARY,
        exhibits=metrics.EXHIBITS,
        alarms=metrics.ALARMS,
    ),
    tuning=Tuning(
        tunable=("pilot", "shoot", "physique", "boxes", "consequences"),
        optional=("weapon", "armour"),
        levers=LEVERS,
        unswitched_rulings=UNSWITCHED_RULINGS,
    ),
)
