"""What a Fate result reports, and which of it is drawn or raised as a finding."""

from functools import lru_cache

from sim.core.driver import SIDES
from sim.fate.play.counters import of_character
from sim.fate.play.setup import rules_of
from sim.fate.rules.actions import ACTIONS, ATTACKS
from sim.fate.rules.sequence import TurnSequence, sequence_of
from sim.scenario.house_rules.measures import metrics_of
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import (
    TOOK,
    USEFUL,
    Advice,
    Alarm,
    Exhibit,
    Fleets,
    Metric,
    Series,
    Tip,
    section_of,
)
from sim.scenario.wording.words import spaced

SECTIONS = {
    "cost": "What it costs each side, for each battle",
    "outcome": "How each side fares",
    "winner": "How battered the winner is",
    "ships_lost": "Ships lost",
    "damage": "Damage",
    **{name: attack.title for name, attack in reversed(ATTACKS.items())},
    "upper_hand": "The upper hand",
    "actions": "The mix of actions",
    "invokes": "The ledger of invokes, for each battle",
}
SHARED_SECTIONS = {"upper_hand": "The upper hand, whoever has it"}
SERIES = {"upper_hand": Series("holds the upper hand", share=True)}


def _attack(name: str) -> list[Metric]:
    def each(key: str, label: str, column: str, share: bool = True) -> Metric:
        headline = ATTACKS[name].return_fire and key in ("suffered", "backfires")
        return Metric(f"{name}.{key}", label, f"{name}_{column}", name, share, headline)

    return [
        Metric(f"{name}.fired", f"{name}s fired, for each battle", name),
        each("dealt", f"shifts dealt, for each {name}", "dealt", share=False),
        each("suffered", f"shifts suffered, for each {name}", "suffered", share=False),
        each("hurts_target", f"{name}s that hurt the target", "hits"),
        each("hurts_firer", f"{name}s that hurt the firer", "hurts"),
        each("backfires", f"{name}s that hurt the firer more", "backfires"),
        each("sinks_target", f"{name}s that take the target out", "sinks"),
        each("sinks_firer", f"{name}s that take the firer out", "self_sunk"),
        each("sinks_both", f"{name}s that take both out", "both_sunk"),
    ]


_ATTACKS = [metric for name in reversed(ATTACKS) for metric in _attack(name)]
_DAMAGE = [
    Metric("damage.dealt", "shifts dealt, return fire included", "dealt"),
    Metric("damage.taken", "shifts taken, return fire included", "taken"),
]
_HANDS = [
    Metric("upper_hand.gained", "times gained, for each battle", "gains"),
    Metric("upper_hand.stolen", "times that took it from an enemy", "steals"),
]
_FLEET_HANDS = [
    Metric("upper_hand.stripped", "times it stripped an enemy's", "strips"),
    Metric("upper_hand.passed", "times passed to an ally", "passes"),
]
_SIDE = [
    Metric("outcome.lost", "ships taken out", "sunk", "ships", share=True),
    Metric(
        "outcome.self_sunk",
        "ships sunk by their own broadside",
        "broadside_self_sunk",
        "ships",
        share=True,
    ),
    Metric("outcome.conceded", "ships that concede", "concede", "ships", share=True),
    Metric("outcome.fled", "ships that flee", "fled", "ships", share=True),
    Metric("outcome.harm", "hull used up by the end", "wounds", "whole", share=True),
    Metric("outcome.acts_first", "acts first", "first", share=True),
    Metric("winner.wounds", "hull used up, when it wins", "won_wounds", "won_whole", share=True),
    Metric("winner.consequences", "consequences, when it wins", "won_consequences", "won"),
    Metric("winner.unhurt", "wins without a scratch", "won_unhurt", "won", share=True),
    *_ATTACKS,
    Metric(
        "upper_hand.held", "turns holding the upper hand", "hand_turns", "all_turns", True, True
    ),
    Metric("upper_hand.first", "gets it first", "first_hand", share=True),
    Metric("upper_hand.first_round", "in round, when it does", "first_hand_round", "first_hand"),
    Metric(
        "upper_hand.first_wins", "wins, having got it first", "won_first_hand", "first_hand", True
    ),
    *_HANDS,
    *(Metric(f"actions.{action}", action, action, "turns", share=True) for action in ACTIONS),
    Metric("invokes.earned", "earned, or held at the start", "earned"),
    Metric("invokes.spent", "spent", "spent"),
    Metric("invokes.lost", "invokes lost to the cap", "lost", headline=True),
    Metric("invokes.left", "left over", "left"),
    Metric("invokes.fate_points", "fate points spent besides", "fate_points"),
    Metric("invokes.wasted", "share of those earned lost to the cap", "lost", "earned", share=True),
    Metric("cost.fate_points", "fate points spent", "fate_points"),
    Metric("cost.consequences", "consequences taken", "wounded"),
    Metric("cost.ships", "ships lost", "out"),
]
SCAR = Metric("winner.wounded", "wins that cost a consequence", "won_wounded", "won", share=True)
_UNDER_HOUSE_RULES = [
    Metric("outcome.put_out", "ships put out by a house rule", "put_out", "ships", share=True),
    Metric(
        "outcome.fallbacks",
        "turns on which its script had no legal action",
        "fallbacks",
        "turns",
        share=True,
    ),
    Metric("invokes.drained", "taken by house rules", "drained"),
]
_BATTLE = [
    Metric("upper_hand.ever", "battles in which the upper hand is won", "first_hand", share=True),
    Metric(
        "upper_hand.first_round",
        "the round in which it is first won",
        "first_hand_round",
        "first_hand",
    ),
    Metric(
        "upper_hand.first_wins", "whoever gets it first wins", "won_first_hand", "first_hand", True
    ),
    Metric("upper_hand.changes", "changes of hand, for each battle", "steals"),
]
_SHIP = [
    Metric("outcome.survives", "survives", "survives", share=True),
    *_DAMAGE,
    *_ATTACKS,
    *_HANDS,
    *_FLEET_HANDS,
]


def metrics(matchup: Matchup) -> dict[str, list[Metric]]:
    own = [*_SIDE, SCAR] if matchup.scene else _SIDE
    if house := matchup.house:
        own = [*own, *_UNDER_HOUSE_RULES, *metrics_of(house)]
    if rules_of(matchup).rerolls:
        own = [*own, Metric("invokes.rerolls", "rerolls, among all those spent", "rerolls")]
    declared = {"a": own, "b": own, "battle": _BATTLE}
    if not matchup.is_duel:
        for key, side in zip(SIDES, matchup.sides, strict=True):
            losses = [
                Metric(f"ships_lost.{number}", f"{number} lost", f"lost_{number}", share=True)
                for number in range(len(side.ships) + 1)
            ]
            declared[key] = [*own, *_DAMAGE, *_FLEET_HANDS, *losses]
            declared |= {f"{key}.{number}": _SHIP for number in range(1, len(side.ships) + 1)}
    for number, index in matchup.places:
        owner = matchup.owner_of(number, index)
        for member in range(1, len(matchup.sides[number].ships[index].characters)):
            declared[owner] = [*declared[owner], *_of_supporter(member, sequence_of(matchup.house))]
    return declared


@lru_cache(maxsize=64)
def _of_supporter(member: int, sequence: TurnSequence) -> list[Metric]:
    def metric(name: str, label: str, share: bool = False) -> Metric:
        key, per = f"{section_of(member)}.{name}", of_character(member, "turns") * share
        return Metric(key, label, of_character(member, name), per, share)

    return [
        metric("turns", "supports, for each battle"),
        *(metric(TOOK + each, spaced(each), share=True) for each in sequence.supports),
        metric(USEFUL, "of use", share=True),
    ]


EXHIBITS = (
    Exhibit(
        "broadside_risk",
        "bars",
        "Broadside risk: shifts dealt and suffered",
        "shifts for each attack",
        ("broadside.dealt", "broadside.suffered", "rake.dealt"),
    ),
    Exhibit(
        "upper_hand",
        "rounds",
        "The upper hand over time",
        "share of battles still going",
        ("upper_hand",),
    ),
    Exhibit("actions", "stack", "The mix of actions", "share of turns", ("actions.",)),
    Exhibit(
        "invokes",
        "stack",
        "Where the invokes go",
        "invokes for each battle",
        ("invokes.spent", "invokes.lost", "invokes.drained", "invokes.left"),
    ),
)
ALARMS = (
    Alarm(
        "self-destructive broadsides",
        "broadside.backfires",
        0.5,
        "{value} of the broadsides that {side} fires hurt it more than its target.",
        "broadside_risk",
    ),
    Alarm(
        "wasted tempo",
        "invokes.wasted",
        0.25,
        "{side} loses {value} of the invokes that it earns to the cap.",
        "invokes",
    ),
)
FLEETS = Fleets(
    {
        "survives": "outcome.survives",
        "dealt": "damage.dealt",
        "taken": "damage.taken",
        "broadsides": "broadside.fired",
        "backfire": "broadside.backfires",
        "hands gained": "upper_hand.gained",
        "stolen": "upper_hand.stolen",
        "passed": "upper_hand.passed",
    },
    Tip(
        text="a light ship should fire broadsides only when its side outnumbers the target",
        title="With broadsides and without",
        strategy="brawler",
        does="fires them",
        over="grappler",
        if_it_always_pays="Here, firing pays even alone.",
        if_it_never_pays="Here, numbers do not make them pay.",
    ),
)
BATTERED_FROM = 40  # percent of the hull used up
ADVICE = Advice(
    position={"range": "range", "upper hand": "upper_hand"},
    details=("you", "enemy"),
    by_amount="by_invokes",
    unit="invokes",
    note=f"Battered means that {BATTERED_FROM}% or more of the hull is used up. The playbook covers the first half of the rounds.",
    at_first="while neither ship is battered",
    remarks={
        "broadside": (
            "A broadside is sometimes the right move: it is worth {worth} of score.",
            "{ship} loses next to nothing by never firing a broadside.",
        )
    },
)
