"""Battles of the tempo system: join battle, the rounds, and how each one ended."""

from functools import partial
from typing import Any

import numpy as np

from sim.core.books import Books, Columns
from sim.core.dice import SET_UP, Keys, TurnDice, battle_keys
from sim.core.lanes import Mask, narrowest, pick, some, total, when
from sim.spec.matchup import Matchup
from sim.spec.strategy import Rule, Script
from sim.system import A_WINS, B_WINS, BOTH_LOST, SIDES, STALEMATE, Battles, Event
from sim.tempo.charms import SLOTS
from sim.tempo.metrics import ENDINGS, SERIES, TOTALS
from sim.tempo.questions import NEVER, QUESTIONS
from sim.tempo.replay import Log
from sim.tempo.rolls import Hand
from sim.tempo.switches import Rules
from sim.tempo.turn import Captain, Turn
from sim.tempo.vessel import Sea, Situation, Vessel

_KEEP_BELOW = 0.5
_TOO_FEW_TO_DROP = 512
_COIN = 1


def largest(matchup: Matchup) -> int:
    """A bound on every number in a battle. Charms and free effects get the widest type."""
    rules: Rules = matchup.rules
    if matchup.charms or min(rules.cost__prevent, rules.cost__remove) == 0:
        return 1 << 62
    bound = NEVER + rules.max_rounds
    extra = sum(abs(each.add) for each in matchup.modifiers)
    for ship in (side.ships[0] for side in matchup.sides):
        pool = (
            max(ship.officer_pool, ship.sail, ship.war, ship.gunnery)
            + max(*ship.accuracy, 0)
            + extra
        )
        shot = 2 * (ship.damage + ship.overwhelming + rules.aim_dice + 2 * pool + extra)
        crew = ship.crew_attack + ship.crew_damage + 2 * (ship.crew_size + ship.crew_might) + extra
        turn = (
            (ship.officers + 2) * max(shot, rules.ram_bilge, 2 * pool * rules.patch_levels)
            + 130
            + extra
        )
        turn = max(turn, 2 * crew + 4 * pool + rules.melee_minimum)
        bound = max(
            bound,
            ship.health + turn,
            2 * max(ship.start_bilge, ship.start_tempo or 0, rules.start_tempo)
            + turn * rules.max_rounds,
        )
    return bound


def captain_of(matchup: Matchup, side: int) -> Captain:
    script = Script(matchup.sides[side].strategy, QUESTIONS)
    charms = {each.option: each for each in matchup.charms if matchup.covers(each.ship, side)}
    for charm in reversed(charms.values()):
        for question in SLOTS[charm.slot] if charm.when else ():
            script.lists[question] = (Rule((charm.option,), charm.when), *script.lists[question])
    return Captain(script, charms)


class Battle:
    def __init__(self, matchup: Matchup, wide: bool = False, dice: Any = TurnDice) -> None:
        self.matchup, self.dice = matchup, dice
        self.rules: Rules = matchup.rules
        self.dtype = np.dtype(np.int64) if wide else narrowest(largest(matchup))
        self.captains = (captain_of(matchup, 0), captain_of(matchup, 1))

    def _sea(self, books: Books) -> Sea:
        def vessel(side: int) -> Vessel:
            add = partial(books.add, prefix=f"{SIDES[side]}.")
            ship, modifiers = self.matchup.sides[side].ships[0], self.matchup.modifiers_of(side)
            return Vessel(ship, self.rules, modifiers, books.size, self.dtype, add)

        return Sea((vessel(0), vessel(1)), np.full(books.size, self.rules.start_range, np.int8))

    def _a_first(self, keys: Keys, log: Log | None) -> Mask:
        size = keys.shape[1]
        if self.rules.first in SIDES:
            return np.full(size, self.rules.first == "a")
        coin = self.dice(keys, SET_UP, 0).below(_COIN, 2) == 0
        if self.rules.first == "random":
            return coin
        sea, rolls = self._sea(Books(size, lambda name: self.dtype)), []
        for side in (0, 1):
            at = Situation(sea, sea.ships[side], sea.ships[1 - side], SET_UP)
            hand = Hand(at, self.dice(keys, SET_UP, side), 0, log.roll if log else None)
            rolls.append(
                hand.roll(
                    f"join battle ({SIDES[side]})", 0, at.stat("join_battle") - at.me.penalty, True
                )
            )
        return (rolls[0] > rolls[1]) | ((rolls[0] == rolls[1]) & coin)

    def play(self, seed: int, start: int, stop: int, log: Log | None = None) -> Battles:
        keys = battle_keys(seed, start, stop)
        a_first = self._a_first(keys, log)
        books = Books(stop - start, lambda name: self.dtype)
        for first, lanes in enumerate((a_first, ~a_first)):
            if len(rows := np.flatnonzero(lanes)):
                books.keep(rows)
                self._fight(keys.take(rows, axis=1), first, books, log)
        return self._conclude(books, a_first)

    def replay(self, seed: int, battle: int) -> tuple[Battles, list[Event]]:
        log = Log(self.matchup)
        return self.play(seed, battle, battle + 1, log), log.events

    def _fight(self, keys: Keys, first: int, books: Books, log: Log | None) -> None:
        sea, live = self._sea(books), np.ones(books.size, bool)
        if log:
            log.begin(sea, first)
        for round_ in range(1, self.rules.max_rounds + 1):
            books.add("rounds", live)
            for key, ship in zip(SIDES, sea.ships, strict=True):
                for name in SERIES:
                    books.note(f"{key}.{name}", round_, getattr(ship, name), live)
            for side in (first, 1 - first):
                if some(live):
                    at = Situation(sea, sea.ships[side], sea.ships[1 - side], round_)
                    live = Turn(
                        at, self.captains[side], self.dice(keys, round_, side), live, log
                    ).play()
            left = np.count_nonzero(live)
            if not left:
                break
            if left < _KEEP_BELOW * len(live) and len(live) > _TOO_FEW_TO_DROP:
                _settle(sea, ~live)
                rows = np.flatnonzero(live)
                for each in (books, *sea.ships):
                    each.keep(rows)
                sea.range, keys, live = (
                    sea.range.take(rows),
                    keys.take(rows, axis=1),
                    live.take(rows),
                )
        _settle(sea, np.ones(len(live), bool))
        books.close()

    def _conclude(self, books: Books, a_first: Mask) -> Battles:
        columns: Columns = books.columns
        zeros = np.zeros(books.size, self.dtype)
        out, causes = [], []
        for key, side, leads in zip(SIDES, self.matchup.sides, (a_first, ~a_first), strict=True):
            own = {name[2:]: each for name, each in columns.items() if name.startswith(f"{key}.")}
            for name, parts in TOTALS.items():
                found = [each for part, each in own.items() if part.startswith(parts)]
                columns[f"{key}.{name}"] = own[name] = total(
                    zeros.astype(np.promote_types(self.dtype, np.int32)), *found
                )
            health, captured = own["health_left"], own.get("captured", zeros) > 0
            out.append((health == 0) | captured)
            causes.append(self._cause(own, zeros))
            whole = side.ships[0].health
            made = {"lost": out[-1], "sunk": health == 0, "first": leads, "wounds": whole - health}
            columns |= {f"{key}.{name}": each for name, each in made.items()}
            columns[f"{key}.whole"] = zeros + whole
        for key, won in zip(SIDES, (out[1] & ~out[0], out[0] & ~out[1]), strict=True):
            columns[f"{key}.won"] = won
            columns |= {
                f"{key}.won_{n}": when(won, columns[f"{key}.{n}"])
                for n in ("wounds", "whole", "bilge_out_left")
            }
        going = ~(out[0] | out[1])
        outcome = total(
            when(columns["a.won"], A_WINS),
            when(columns["b.won"], B_WINS),
            when(out[0] & out[1], BOTH_LOST),
            when(going, STALEMATE),
        )
        ending = pick(going, list(ENDINGS).index("out_of_rounds"), pick(out[0], *causes))
        return Battles(outcome, ending, columns.pop("rounds"), columns, books.series)

    def _cause(self, own: Columns, zeros: Any) -> Any:
        """What a lost ship is put down to: a capture, a ram that sank it, or else the most harm."""
        step, code = (
            np.int64(self.rules.flood_step),
            {name: index for index, name in enumerate(ENDINGS)},
        )
        harm = {
            "shot": own["harm_shots"],
            "rammed": own.get("bilge_from_ram", zeros) + step * own["harm_ram_health"],
            "charm": own["harm_charms"] + step * own.get("health_to_charms", zeros),
        }
        cause, worst = np.full(len(zeros), code["foundered"], np.int8), zeros
        for name, amount in harm.items():
            cause, worst = pick(amount > worst, code[name], cause), np.maximum(amount, worst)
        cause = pick(own.get("sunk_in_ram", zeros) > 0, code["rammed"], cause)
        return pick(own.get("captured", zeros) > 0, code["captured"], cause)


def _settle(sea: Sea, over: Mask) -> None:
    for ship in sea.ships:
        ship.add("health_left", when(over, ship.health))
        ship.add("tempo_on_left", when(over, ship.tempo))
        ship.add("bilge_out_left", when(over, ship.bilge))
        ship.add("captured", over & ship.routed if ship.routed is not False else 0)
