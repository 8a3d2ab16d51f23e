"""The tempo system, as the runner and `analysis` see it."""

from collections.abc import Sequence
from pathlib import Path

from sim.core.driver import AnyEngine
from sim.core.policy import Policies
from sim.errors import InputError, place, unknown
from sim.scenario.matchup import Matchup, Side
from sim.scenario.scene.definition import Scenes, built_in_scenes
from sim.scenario.strategy.lists import built_in
from sim.system import (
    Event,
    Extension,
    Headings,
    Learning,
    Levels,
    Measures,
    ReportTopics,
    Resources,
    System,
    Tuning,
)
from sim.tempo.play.between import TempoVoyaging
from sim.tempo.play.duel import DuelEngine
from sim.tempo.play.engine import status_at_start
from sim.tempo.play.fleet.engine import FleetEngine
from sim.tempo.play.script import TempoScript
from sim.tempo.play.situation import UNSEEN, overview
from sim.tempo.reporting import metrics, words
from sim.tempo.reporting.claim import CLAIM
from sim.tempo.reporting.encounters import ENCOUNTERS
from sim.tempo.reporting.phrases import PHRASES
from sim.tempo.reporting.reasons import TELLTALES, reasons
from sim.tempo.rules.charms import SLOTS, charms_in, read_charm
from sim.tempo.rules.health_track import is_a_run, is_a_track, levels_of
from sim.tempo.rules.legality import allows_flight, circumstances, is_plain_duel
from sim.tempo.rules.questions import AMOUNT, MODIFIABLE, NAMES, OWN_NAMES, QUESTIONS
from sim.tempo.rules.ships import (
    ALIASES,
    LATE_FIELDS,
    SHIPS,
    STAND_INS,
    SYNONYMS,
    TRACKS,
    Ship,
)
from sim.tempo.rules.switches import HOUSE_RULES, RANGES, UNSWITCHED_RULINGS, Rules


def _check_formations(side: Side) -> None:
    if any(side.formations):
        raise InputError(
            f"{side.fleet!r} has formations, which the tempo system lacks. "
            f"Allowed: ships joined with +, as in {side.fleet.replace('/', '+')}."
        )


def check(matchup: Matchup) -> None:
    charms = {charm.option: charm for charm in charms_in(matchup)}
    for side in matchup.sides:
        _check_formations(side)
        for question, rules in side.strategy.lists:
            for option in (each for rule in rules for each in rule.do if each.startswith("charm_")):
                with place(f"the strategy {side.strategy.name!r}, {question}"):
                    if option not in charms:
                        error = unknown("Charm", option[6:], [each.name for each in matchup.charms])
                        raise InputError(f"{error} Charms are defined in the --rules file.")
                    if question not in SLOTS[charms[option].slot]:
                        raise InputError(
                            f"the Charm {option[6:]!r} uses the slot {charms[option].slot!r}."
                        )


def policies(matchup: Matchup, resources: Resources) -> Policies:
    a, b = (TempoScript(side.strategy, charms_in(matchup)) for side in matchup.sides)
    return a, b


def engine(matchups: Sequence[Matchup], wide: bool, events: list[Event] | None) -> AnyEngine:
    (matchup,) = matchups
    kind = DuelEngine if matchup.is_duel and not matchup.has_characters else FleetEngine
    return kind(matchup, wide, events)


def caveats(matchup: Matchup) -> list[str]:
    said = "The crews and captains are our stand-ins: the rules publish only weights, health and weapons."
    ours = "The rules for fleets, fleeing and characters are our own."
    return [said] if is_plain_duel(matchup) else [said, ours]


def rivals(matchup: Matchup) -> tuple[str, ...]:
    if is_plain_duel(matchup):
        return ()
    return (
        "boarder",
        "rammer",
        *(("runner", "chaser") if allows_flight(matchup) else ("corsair",)),
    )


def chunk(matchup: Matchup) -> int:
    """Each ship has some 200 bytes of columns and counters in each lane."""
    actors = sum(4 + len(ship.characters) for side in matchup.sides for ship in side.ships) // 4
    return (8 if actors <= 6 else 4 if actors <= 12 else 3 if actors <= 24 else 2) << 14


SYSTEM = System(
    name="tempo",
    title="Exalted shipboard combat",
    rules=Rules,
    ship=Ship,
    ships=SHIPS,
    strategies=built_in(Path(__file__).parent / "strategies.toml", QUESTIONS),
    by_name_only=("runner", "chaser"),
    questions=QUESTIONS,
    modifiable=MODIFIABLE,
    modifier_names=OWN_NAMES,
    house_rules=HOUSE_RULES,
    example_rules=(Path(__file__).parent / "example.toml").read_text("utf-8"),
    check=check,
    circumstances=circumstances,
    engine=engine,
    policies=policies,
    scenes=Scenes(
        built_in=built_in_scenes(Path(__file__).parent / "scenes.toml"),
        start=status_at_start,
        feats=metrics.FEATS,
        headlines=words.HEADLINES,
        plainly=words.PLAINLY,
        flight=NAMES,
        flees_from=RANGES[-1],
        runner="runner",
        beaten_fleet="the last enemy",  # the others may have gone in another way
        opening=lambda matchup: (
            f"Ships start at {RANGES[matchup.rules.written['start_range']]} range."
        ),
    ),
    encounters=ENCOUNTERS,
    voyaging=TempoVoyaging(),
    phrases=PHRASES,
    learning=Learning(
        questions=(AMOUNT,),
        unseen=UNSEEN,
        overview=overview,
        work=5.2,
        against_a_script=1.25,
        margins=(0.12, 0.2),
        published_margin=0.04,
        trace=0.92,
        rivals=rivals,
        is_simple=is_plain_duel,
        weights=Path(__file__).parent / "weights",
        usual={
            "start_range": (4, 4, 4, 4, 3, 2, 1, 0),
            "max_rounds": (12, 20, 40, 40, 40),
            "crew_might": (0, 0, 0, 0, 1, 1, 2, 3),
            "soak": (0, 0, 0, 0, 1, 2, 4, 6),
            "damage": (15, 15, 15, 15, 15, 12, 10, 8, 6, 18),
            "allow_flee": (*[False] * 9, True),
        },
        party={"start_damage": (0, 0, 0, 0, 0, 2, 5, 10)},
        opponents=("gunner", "boarder", "captain"),
        characters={
            "attack": (5, 6, 8, 8, 8, 9, 10, 10, 11, 12, 12, 14, 16),
            "damage": (9, 11, 11, 11, 13, 14, 16),
            "overwhelming": (1, 1, 1, 3, 4),
            "defence": (3, 4, 4, 4, 5, 5, 6, 7),
            "soak": (3, 6, 6, 6, 8, 9, 10, 14),
            "hardness": (0, 0, 0, 0, 4, 7),
            "health": (7, 7, 7, 7, 10, 13),
            "join_battle": (6, 6, 6, 8, 10),
            "reach": (0, 0, 0, 0, 0, 1, 2, 3),
            "pool": (None, None, None, 3, 8, 11),
            "can_sail": (True, True, True, False),
            "captain": (False, False, True),
        },
        fleet_sizes=(1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 4),
        crewed=0.7,
    ),
    chunk=chunk,
    fleets=metrics.FLEETS,
    caveats=caveats,
    extension=Extension("charms", "Charm", read_charm),
    headings=Headings(
        aliases=ALIASES,
        synonyms=SYNONYMS,
        late_fields=LATE_FIELDS,
        levels={"health": Levels("health_track", is_a_track, is_a_run, levels_of)},
        tracks=TRACKS,
    ),
    measures=Measures(
        endings=metrics.ENDINGS,
        metrics=metrics.metrics,
        sections=metrics.SECTIONS,
        losses="outcome.lost",
        lost="sunk or captured",
        harm="outcome.harm",
        series=metrics.SERIES,
        reasons=reasons,
        telltales=TELLTALES,
    ),
    report=ReportTopics(
        feature=("frigate:boarder", "frigate:gunner"),
        profiles="Risk and tempo, by ship and strategy",
        traits=words.TRAITS,
        glossary=words.GLOSSARY,
        exhibits=metrics.EXHIBITS,
        alarms=metrics.ALARMS,
        claim=CLAIM,
    ),
    tuning=Tuning(
        tunable=(
            "weight",
            "crew_size",
            "officers",
            "health",
            "soak",
            "damage",
            "sail",
            "officer_pool",
            "crew_attack",
            "crew_parry",
        ),
        burdens=("weight",),
        stand_ins=STAND_INS,
        unswitched_rulings=UNSWITCHED_RULINGS,
    ),
)
