"""What a tempo result reports, and which of it is drawn or raised as a finding."""

from collections.abc import Iterator
from dataclasses import replace

from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import (
    DOWN,
    TOOK,
    USEFUL,
    Alarm,
    Exhibit,
    Fleets,
    Metric,
    Series,
    section_of,
)
from sim.scenario.wording.words import spaced
from sim.tempo.rules.characters import ATTACKS
from sim.tempo.rules.charms import charms_in
from sim.tempo.rules.legality import allows_flight
from sim.tempo.rules.ships import MOST_SHIPS
from sim.tempo.rules.switches import DEEDS, EFFECTS, PERSONAL_DEEDS

ENDINGS = {
    "shot": "sunk, mostly by shots",
    "rammed": "sunk, mostly by ramming",
    "foundered": "foundered from wear alone",
    "captured": "captured",
    "charm": "sunk, mostly by Charms",
    "out_of_rounds": "out of rounds",
    "fled": "a ship fled",
}
FEATS = dict.fromkeys(("shot", "rammed", "charm"), "sinks {}") | {
    "foundered": "sees {} founder",
    "captured": "captures {}",
}
SECTIONS = {
    "cost": "What it costs each side, for each battle",
    "outcome": "How each side fares",
    "winner": "How battered the winner is",
    "tempo_in": "Where tempo comes from, for each battle",
    "tempo_out": "Where tempo goes, for each battle",
    "economy": "Tempo economy",
    "harm_per_tempo": "Harm done for each point of tempo",
    "bilge_in": "Where bilge comes from, for each battle",
    "bilge_out": "Where bilge goes, for each battle",
    "flooding": "Flooding",
    "uses": "Effects and deeds, for each battle",
}
SERIES = {name: Series(name) for name in ("tempo", "bilge", "health")}

_SIDE = [
    Metric("outcome.lost", "sunk or captured", "lost", share=True),
    Metric("outcome.sunk", "sunk", "sunk", share=True),
    Metric("outcome.captured", "captured", "captured", share=True),
    Metric("outcome.harm", "health lost by the end", "wounds", "whole", share=True),
    Metric(
        "outcome.rams_or_boards",
        "battles in which it rams or boards",
        "rammed_or_boarded",
        share=True,
    ),
    Metric("outcome.acts_first", "acts first", "first", share=True),
    Metric("winner.wounds", "health lost, when it wins", "won_wounds", "won_whole", share=True),
    Metric("winner.bilge", "bilge aboard, when it wins", "won_bilge_out_left", "won"),
    Metric("tempo_in.start", "at the start", "tempo_start"),
    Metric("tempo_in.income", "income", "tempo_from_income"),
    Metric("tempo_in.generated", "generated", "tempo_from_generated"),
    *(Metric(f"tempo_out.{effect}", spaced(effect), f"tempo_on_{effect}") for effect in EFFECTS),
    Metric("tempo_out.lost", "drained or not kept", "tempo_on_lost"),
    Metric("tempo_out.left", "left over", "tempo_on_left"),
    Metric("economy.starved", "turns starved of tempo", "starved", "turns", True, True),
    Metric("economy.unspent", "tempo never spent", "unspent", "all_tempo", True, True),
    Metric(
        "harm_per_tempo.fire_weapons",
        "shots with tempo: bilge",
        "dealt_fire_weapons",
        "tempo_on_fire_weapons",
    ),
    Metric("harm_per_tempo.gunnery", "all shots, with readying: bilge", "by_gunnery", "on_gunnery"),
    Metric("harm_per_tempo.ram", "ram: bilge", "dealt_ram", "tempo_on_ram"),
    Metric("harm_per_tempo.ram_health", "ram: health", "dealt_ram_health", "tempo_on_ram"),
    Metric(
        "harm_per_tempo.ramming",
        "ram, with moving and withdrawing: bilge",
        "dealt_ram",
        "on_ramming",
    ),
    Metric("harm_per_tempo.board", "board: magnitude", "dealt_board", "tempo_on_board"),
    Metric("bilge_in.start", "at the start", "bilge_start"),
    Metric("bilge_in.wear", "wear", "bilge_from_wear"),
    Metric("bilge_in.fire_weapons", "shots with tempo", "bilge_from_fire_weapons"),
    Metric("bilge_in.fire", "shots by hand", "bilge_from_fire"),
    Metric("bilge_in.ram", "rams", "bilge_from_ram"),
    Metric("bilge_out.prevented", "prevented", "bilge_out_prevented"),
    Metric("bilge_out.bailed", "removed by bailing", "bilge_out_bailed"),
    Metric("bilge_out.removed", "removed with tempo", "bilge_out_removed"),
    Metric("bilge_out.left", "left aboard", "bilge_out_left"),
    Metric("flooding.battles", "battles in which it floods", "flooded", share=True),
    Metric(
        "flooding.first_round",
        "the round in which flooding begins",
        "flood_round",
        "flooded",
        headline=True,
    ),
    Metric("flooding.health", "health lost to flooding", "health_to_flooding"),
    *(Metric(f"uses.{name}", spaced(name), f"used_{name}") for name in (*EFFECTS, *DEEDS)),
    Metric("cost.health", "health lost", "harmed"),
    Metric("cost.ships", "ships lost", "lost"),
]
_FLIGHT = [
    Metric("outcome.fled", "gets away", "fled", share=True),
    Metric("tempo_out.flee", "flee", "tempo_on_flee"),
]
# In a fleet these are shares of its ships, and not of the battles.
_FOR_EACH_SHIP = {
    "outcome.lost": "ships sunk or captured",
    "outcome.sunk": "ships sunk",
    "outcome.captured": "ships captured",
    "outcome.fled": "ships that get away",
    "flooding.battles": "ships that flood",
}
_OF_A_SHIP = [
    Metric("outcome.survives", "survives", "survives", share=True),
    Metric("economy.gained", "tempo in all, for each battle", "all_tempo"),
    Metric("economy.gunnery", "spent on gunnery", "on_gunnery", "all_tempo", share=True),
    Metric(
        "economy.closing",
        "spent on moving, ramming and boarding",
        "on_closing",
        "all_tempo",
        share=True,
    ),
]
FLEETS = Fleets(
    {
        "survives": "outcome.survives",
        "health lost": "outcome.harm",
        "tempo": "economy.gained",
        "on guns": "economy.gunnery",
        "on manoeuvre": "economy.closing",
        "never spent": "economy.unspent",
        "turns starved": "economy.starved",
    },
    most=MOST_SHIPS,
)
DOINGS = (*ATTACKS, *PERSONAL_DEEDS, "charm", "command")  # with a listed character's turn


def of_character(member: int, name: str) -> str:
    """One of a character's columns."""
    return f"{section_of(member)}_{name}"


def _of_a_character(member: int) -> Iterator[Metric]:
    def metric(name: str, label: str, column: str, per: str = "", share: bool = True) -> Metric:
        key, per = f"{section_of(member)}.{name}", per and of_character(member, per)
        return Metric(key, label, of_character(member, column), per, share)

    yield metric("turns", "turns, for each battle", "turns", share=False)
    yield from (metric(TOOK + each, spaced(each), each, "turns") for each in DOINGS)
    yield metric(USEFUL, "of use", USEFUL, "turns")
    yield metric(DOWN, "down by the end", DOWN)


def metrics(matchup: Matchup) -> dict[str, list[Metric]]:
    side = [*_SIDE, *(_FLIGHT if allows_flight(matchup) else ())]
    for charm in charms_in(matchup):
        key, label = charm.option, f"Charm: {charm.name}"
        side += [
            Metric(f"tempo_in.{key}", label, f"tempo_from_{key}"),
            Metric(f"tempo_out.{key}", label, f"tempo_on_{key}"),
            Metric(f"bilge_in.{key}", label, f"bilge_from_{key}"),
            Metric(f"bilge_out.{key}", label, f"bilge_out_{key}"),
            Metric(f"harm_per_tempo.{key}", f"{label}: bilge", f"dealt_{key}", f"paid_{key}"),
            Metric(
                f"harm_per_tempo.health_{key}",
                f"{label}: health",
                f"dealt_health_{key}",
                f"paid_{key}",
            ),
            Metric(f"uses.{key}", label, f"used_{key}"),
        ]
    found: dict[str, list[Metric]] = dict.fromkeys(SIDES, side)
    if not matchup.is_duel:
        fleet = [
            replace(m, label=_FOR_EACH_SHIP[m.key], per="began") if m.key in _FOR_EACH_SHIP else m
            for m in side
        ]
        wanted = ("tempo_in.", "tempo_out.", "economy.", "outcome.harm", "outcome.fled")
        ship = [*_OF_A_SHIP, *(each for each in side if each.key.startswith(wanted))]
        found = dict.fromkeys(SIDES, fleet) | {matchup.owner_of(*at): ship for at in matchup.places}
    for number, index in matchup.places:
        owner, aboard = (
            matchup.owner_of(number, index),
            matchup.sides[number].ships[index].characters,
        )
        found[owner] = [*found[owner], *(m for n in range(len(aboard)) for m in _of_a_character(n))]
    return found


EXHIBITS = (
    Exhibit(
        "tempo_ledger", "stack", "Where the tempo goes", "tempo for each battle", ("tempo_out.",)
    ),
    Exhibit(
        "bilge_ledger",
        "stack",
        "Where the bilge comes from",
        "bilge for each battle",
        ("bilge_in.",),
    ),
    Exhibit(
        "harm_per_tempo",
        "bars",
        "Harm done for each point of tempo",
        "harm for each point",
        ("harm_per_tempo.",),
    ),
    Exhibit("starved", "bars", "Too little tempo, and too much", "share", ("economy.",)),
    Exhibit("flooding", "bars", "When flooding begins", "round", ("flooding.first_round",)),
    Exhibit(
        "by_round",
        "rounds",
        "Tempo, bilge and health by round",
        "mean, in battles still going",
        tuple(SERIES),
    ),
)
ALARMS = (
    Alarm(
        "wasted tempo",
        "economy.unspent",
        0.3,
        "{side} never spends {value} of its tempo.",
        "tempo_ledger",
    ),
    Alarm(
        "starved of tempo",
        "economy.starved",
        0.5,
        "{side} cannot pay for what it wants in {value} of its turns.",
        "starved",
    ),
)
