"""A Fate matchup compiled for play. The duel, the fleet and the solver all read this."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from sim.core.arrays import WIDEST, Lanes, Mask, Width, narrowest
from sim.core.dice import SET_UP, Dice, Words
from sim.fate.play.roster import Entry, Roster
from sim.fate.rules.actions import ATTACKS, CONCEDE
from sim.fate.rules.crew import columns_of, crewed
from sim.fate.rules.hull import Hulls
from sim.fate.rules.sequence import CLEAR_BOXES, UPPER_HAND, sequence_of
from sim.fate.rules.ships import PERSONAL_SKILLS, SKILLS, Ship
from sim.fate.rules.switches import Rules
from sim.scenario.matchup import Matchup

_TIE_BREAK, _FIRST_SIDE = 1, 2
MARKS, FATE_POINTS = "marks", "fate_points"  # columns that a ship carries to its next battle


def rules_of(matchup: Matchup) -> Rules:
    assert isinstance(matchup.rules, Rules)
    return matchup.rules


def listed_ships(matchup: Matchup, side: int) -> list[Ship]:
    return [ship for ship in matchup.sides[side].ships if isinstance(ship, Ship)]


def ships_of(matchup: Matchup, side: int) -> list[Ship]:
    """As they sail: with their characters' skills and fate points, and the most that they may bring."""
    rules, listed = rules_of(matchup), listed_ships(matchup, side)
    ships = [crewed(ship, rules) if ship.characters else ship for ship in listed]
    if side or not (most := matchup.carries_in):
        return ships
    return [
        replace(ship, fate_points=int(points), may_carry=int(marks))
        for ship, (points,), (marks,) in zip(ships, most[FATE_POINTS], most[MARKS], strict=True)
    ]


def _house_columns(matchup: Matchup, side: int, index: int) -> Iterator[tuple[str, int]]:
    for whom in dict.fromkeys(each.ship for each in matchup.house if each.ship):
        yield f"is {whom}", matchup.covers(whom, side, index)
    for track in matchup.house.tracks:
        start, most = matchup.track_of(track, side, index)
        yield from ((f"start {track.name}", start), (f"most {track.name}", most))


def _entries(matchup: Matchup, side: int) -> list[Entry]:
    """In a canonical order, so that the order of listing changes no roll."""
    formations, listed = matchup.sides[side].formations, listed_ships(matchup, side)
    entries = [
        Entry(
            ship,
            matchup.modifiers_of(side, index),
            formations[index],
            index,
            tuple(_house_columns(matchup, side, index)),
            tuple(columns_of(listed[index], rules_of(matchup))),
        )
        for index, ship in enumerate(ships_of(matchup, side))
    ]
    if len(entries) == 1:
        return entries
    names = [repr((each.ship, each.modifiers)) for each in entries]

    def place(entry: Entry) -> tuple[list[str], int, str]:
        mates = [
            name for name, each in zip(names, formations, strict=True) if each == entry.formation
        ]
        return sorted(mates), entry.formation, names[entry.listed]

    return sorted(entries, key=place)


class Setup:
    def __init__(self, matchups: Sequence[Matchup], wide: bool = False) -> None:
        """Several matchups must be duels that differ only in their ships.

        With `wide` every number is an int64, which tests hold the narrow types against.
        """
        self.matchup, self.wide = matchups[0], wide
        self.rules = rules = rules_of(self.matchup)
        listed = [[each for m in matchups for each in _entries(m, side)] for side in (0, 1)]
        entries = [list(dict.fromkeys(side)) for side in listed]
        numbers = [{each: number for number, each in enumerate(side)} for side in entries]
        ships = [each.ship for side in entries for each in side]
        house = self.matchup.house
        self.sequence = sequence = sequence_of(house)
        self.hulls = Hulls(ships, rules, mends=sequence.most(CLEAR_BOXES) > 0)
        characters = [each for ship in ships for each in ship.characters]
        self.acts = max(1, *(len(ship.characters) for ship in ships))  # the most in one turn
        # The most times in one turn at which an upper hand can be gained.
        self.ticks = self.acts * (1 + 2 * sequence.most(UPPER_HAND) * len(self.matchup.places))
        self.track_tops = {each.name: each.max for each in house.tracks}
        self.track_width = self.holding(2 * max(self.track_tops.values(), default=0))
        # How a ship leaves by a house rule: one more than the number of that ending.
        endings = enumerate(self.matchup.endings, 1)
        self.departures = {key: code for code, key in endings if key in self.matchup.ruled_out}
        fate = min(rules.fate_points_per_roll, max(ship.fate_points for ship in ships))
        skills = [0, *(getattr(ship, skill) for ship in ships for skill in SKILLS)]
        skills += [n for m in house.moves for n in (m.roll, m.against) if isinstance(n, int)]
        skills += [getattr(each, skill) for each in characters for skill in PERSONAL_SKILLS]
        skills += [rules.prepare_difficulty] if characters else []
        # No total, margin or gap between a margin and a goal can pass this.
        self.largest: int = (
            max(skills)
            - min(skills)
            + 8
            + (self.acts - 1)
            + max(ship.weapon for ship in ships)
            + max(ship.armour for ship in ships)
            + (rules.max_invokes + fate + 1) * rules.invoke_bonus
            + max(abs(attack.bonus(rules)) for attack in ATTACKS.values())
            + abs(rules.return_fire_bonus)
            + (rules.long_range_penalty or 0)
            + 2 * sum(abs(each.add) for each in self.matchup.modifiers)
        )
        self.width = self.holding(
            max(
                self.largest + self.hulls.width + rules.style_margin + 2,
                *(ship.fate_points for ship in ships),
            )
        )
        a, b = (
            Roster(
                side,
                entries[side],
                self.matchup.modifiers,
                self.hulls,
                self.width,
                self.track_width,
            )
            for side in (0, 1)
        )
        self.rosters = (a, b)
        # For each side: does anything come before a ship's action?
        self.has_prelude = [bool(sequence.opening or each.supporters) for each in self.rosters]
        # For each side, the number in its roster of each matchup's first ship.
        self.leading = [
            np.array([numbers[side][each] for each in listed[side][: len(matchups)]], np.intp)
            for side in (0, 1)
        ]
        # Solved and learned play never concede, so they are never asked to as they are attacked.
        self.interrupts = [
            rules.concede == "interrupt" and any(CONCEDE in rule.do for rule in side.strategy.rules)
            for side in self.matchup.sides
        ]
        self.starts_close = rules.start_range == "close"
        # It would take time, and a third range in the solver, so it is kept only if it is read.
        self.notes_closing = "has_closed" in self.matchup.reads and not self.starts_close
        # Where no skill depends on the range or the moment, a pair of ships works each out once.
        self.steady = not (
            self.matchup.modifiers
            or rules.long_range_penalty
            or any(each.guile > 0 for own in (ships, characters) for each in own)
        )

    def holding(self, bound: int) -> Width:
        return WIDEST if self.wide else narrowest(bound)

    def narrow(self, value: Lanes) -> Lanes:
        """In the type that holds any margin."""
        if isinstance(value, np.ndarray):
            return value.astype(self.width, copy=False)
        return self.width.type(value)

    def tie_break(self, dice: Dice, side: int, ship: int) -> Words:
        """Among equal pilots, the higher draw acts first."""
        return dice.turn(SET_UP, side, ship).word(_TIE_BREAK)

    def side_a_leads(self, dice: Dice) -> Mask:
        """Where `first` names a side or draws one."""
        if self.rules.first == "random":
            return dice.turn(SET_UP, 0).uniform(_FIRST_SIDE) < 1 << 31
        return self.rules.first == "a"
