"""The tempo system, as the runner and `analysis` see it."""

from pathlib import Path

from sim.core.policy import Policies
from sim.errors import InputError, place, unknown
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import Claim
from sim.scenario.scene.definition import Scenes, built_in_scenes
from sim.scenario.strategy.lists import built_in
from sim.system import (
    Extension,
    Headings,
    Learning,
    Measures,
    ReportTopics,
    Resources,
    System,
    Tuning,
)
from sim.tempo.play.between import TempoVoyaging
from sim.tempo.play.engine import TempoEngine, charms_of, status_at_start
from sim.tempo.play.script import TempoScript
from sim.tempo.play.situation import UNSEEN, overview
from sim.tempo.reporting import metrics, words
from sim.tempo.reporting.encounters import ENCOUNTERS
from sim.tempo.reporting.phrases import PHRASES
from sim.tempo.reporting.reasons import TELLTALES, reasons
from sim.tempo.rules.charms import SLOTS, charms_in, read_charm
from sim.tempo.rules.legality import circumstances
from sim.tempo.rules.questions import AMOUNT, MODIFIABLE, NAMES, QUESTIONS
from sim.tempo.rules.ships import ALIASES, SHIPS, STAND_INS, SYNONYMS, TRACKS, Ship
from sim.tempo.rules.switches import HOUSE_RULES, RANGES, UNSWITCHED_RULINGS, Rules


def check(matchup: Matchup) -> None:
    charms = {charm.option: charm for charm in charms_in(matchup)}
    for side in matchup.sides:
        if len(side.ships) > 1:
            raise InputError(
                f"{side.fleet!r} is a fleet, and the tempo system's rules cover one ship a side. "
                "Fleets belong to the fate system."
            )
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
    a, b = (
        TempoScript(side.strategy, charms_of(matchup, n).values())
        for n, side in enumerate(matchup.sides)
    )
    return a, b


SYSTEM = System(
    name="tempo",
    title="Exalted shipboard combat",
    rules=Rules,
    ship=Ship,
    ships=SHIPS,
    strategies=built_in(Path(__file__).parent / "strategies.toml", QUESTIONS),
    questions=QUESTIONS,
    modifiable=MODIFIABLE,
    modifier_names=NAMES,
    house_rules=HOUSE_RULES,
    example_rules=(Path(__file__).parent / "example.toml").read_text("utf-8"),
    check=check,
    circumstances=circumstances,
    engine=lambda matchups, wide, events: TempoEngine(matchups[0], wide, events),
    policies=policies,
    scenes=Scenes(
        built_in=built_in_scenes(Path(__file__).parent / "scenes.toml"),
        start=status_at_start,
        feats=metrics.FEATS,
        headlines=words.HEADLINES,
        plainly=words.PLAINLY,
        settled=words.SETTLED,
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
        margins=(0.12, None),
        published_margin=0.04,
        trace=0.92,
        weights=Path(__file__).parent / "weights",
        usual={
            "start_range": (4, 4, 4, 4, 3, 2, 1, 0),
            "max_rounds": (12, 20, 40, 40, 40),
            "crew_might": (0, 0, 0, 0, 1, 1, 2, 3),
            "soak": (0, 0, 0, 0, 1, 2, 4, 6),
        },
    ),
    chunk=lambda matchup: 1 << 17,
    caveats=lambda matchup: [
        "The crews and captains are our stand-ins: the rules publish only weights, health and weapons."
    ],
    extension=Extension("charms", "Charm", read_charm),
    headings=Headings(aliases=ALIASES, synonyms=SYNONYMS, tracks=TRACKS),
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
        claim=Claim(
            "ramming and boarding are the way to win, not gunnery",
            ("rammer", "boarder"),
            "gunner",
            ("outcome.rams_or_boards", "rams or boards"),
        ),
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
