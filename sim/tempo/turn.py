"""A captain's turn, step by step."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from sim.core.lanes import Mask, both, but, either, least, most, negate, only, some, total, when
from sim.spec.strategy import Rule, Script
from sim.tempo import deeds, effects, melee
from sim.tempo.charms import SLOTS, Charm
from sim.tempo.questions import USES
from sim.tempo.replay import Log
from sim.tempo.rolls import CHOICE, STEPS, Hand
from sim.tempo.switches import RANGES
from sim.tempo.vessel import Situation


@dataclass(frozen=True)
class Captain:
    script: Script
    charms: Mapping[str, Charm]  # those that this ship has, by option


class Turn:
    def __init__(
        self, at: Situation, captain: Captain, dice: Any, live: Mask, log: Log | None
    ) -> None:
        self.at, self.captain, self.dice, self.live, self.log = at, captain, dice, live, log
        self.starved: Mask = False
        self.rammed: Mask = False
        self.unexpected: Mask = False

    def play(self) -> Mask:
        """Returns where the battle goes on."""
        at, me, script = self.at, self.at.me, self.captain.script
        me.add("turns", self.live)
        self._upkeep()
        for at.officer in range(1, me.ship.officers + 1):
            self._step("officer", self.live)
        at.officer, going = 0, self.live
        while len(script.lists["free"]) > 1 and some(going):
            going = both(self._step("free", going), self.live)
        below = partial(self.dice.below, STEPS["sequence"] + CHOICE)
        sequence = script.choices("sequence", at, self.live, lambda option, rule: True, below)
        swapped = either(*(lanes for _, option, lanes in sequence if option == "nautical_first"))
        self._step("nautical", both(self.live, swapped))
        self._step("action", self.live)
        self._step("nautical", but(self.live, swapped))
        if some(fighting := both(self.live, at.sea.boarding)):
            melee.attack(self._hand("melee"), fighting, self.unexpected)
            self._done(
                "melee", "unexpected attack" if self.log and only(self.unexpected) else "attack"
            )
            self.live = but(self.live, at.enemy.routed)
        me.add("starved", self.starved)
        me.prone = False
        if not me.rules.tempo_keeps:
            me.pay("lost", when(self.live, me.tempo))
        if self.log:
            self.log.end_of_turn(at)
        return self.live

    def _hand(self, step: str) -> Hand:
        return Hand(
            self.at,
            self.dice,
            STEPS[step] + 3 * self.at.officer,
            self.log.roll if self.log else None,
        )

    def _done(self, step: str, option: str = "") -> None:
        if self.log:
            self.log.step(self.at, step, option)

    def _upkeep(self) -> None:
        at, me, rules = self.at, self.at.me, self.at.me.rules
        wear = most(total(me.number(me.ship.weight), me.wound_penalty, at.bonus("wear")), 0)
        me.take_bilge("wear", when(self.live, wear), rules.prevent_stops_wear)
        self._done("wear")
        steps = when(
            self.live, most(me.bilge // rules.flood_step - (max(me.ship.weight, 1) - 1), 0)
        )
        if some(flooding := steps > 0):
            begins = but(flooding, me.flooded)
            me.add("flooded", begins)
            me.add("flood_round", when(begins, at.round))
            me.flooded = either(me.flooded, flooding)
            if rules.flooding == "once":
                steps, me.worst_flood = most(steps - me.worst_flood, 0), most(steps, me.worst_flood)
            me.hurt("flooding", steps)
            self._done("flooding")
            self.live = both(self.live, me.health > 0)
        if some(self.live):
            income = total(me.income, at.bonus("income"))
            me.gain("income", when(self.live, most(income, 0)))
            if rules.negative_income == "drains":
                me.pay("lost", least(me.tempo, when(self.live, most(-income, 0))))
            self._done("income")

    def _wanted(self, step: str, option: str, rule: Rule) -> Mask:
        """Where an option could be taken, tempo apart."""
        if option in USES:
            return effects.wanted(option, rule, self.at)
        if option.startswith("charm_"):
            charm = self.captain.charms.get(option)
            return (
                charm is not None
                and step in SLOTS[charm.slot]
                and self.at.me.health > charm.cost.health
            )
        return deeds.possible(option, self.at)

    def _price(self, option: str) -> int:
        charm = self.captain.charms.get(option)
        return (
            charm.cost.tempo
            if charm
            else self.at.me.rules.cost(USES[option])
            if option in USES
            else 0
        )

    def _step(self, step: str, asked: Mask) -> Mask:
        """Ask the strategy for one slot, and do what it says. Returns where a Charm was used."""
        if not some(asked):
            return False
        at, me, hand = self.at, self.at.me, self._hand(step)
        wanted: dict[str, Mask] = {}

        def legal(option: str, rule: Rule) -> Mask:
            wanted[option], price = self._wanted(step, option, rule), self._price(option)
            return both(wanted[option], me.tempo >= price) if price else wanted[option]

        def passed_over(rule: Rule, lanes: Mask) -> None:
            unpaid = either(*(wanted[option] for option in rule.do if self._price(option)))
            self.starved = either(self.starved, both(lanes, unpaid))

        below = partial(self.dice.below, hand.slot + CHOICE)
        chosen = list(self.captain.script.choices(step, at, asked, legal, below, passed_over))
        if step == "action" and some(stuck := but(asked, either(*(lanes for *_, lanes in chosen)))):
            row = stuck.argmax()
            raise self.captain.script.stuck(
                step, f"at {RANGES[at.sea.range[row]]} range with {me.tempo[row]} tempo"
            )

        by_hand: dict[str, Mask] = {}
        charmed: Mask = False
        for rule, option, lanes in chosen:
            name = "generate" if option == "serve" else USES.get(option, option)
            me.add(f"used_{name}", lanes)
            if option in USES:
                effects.apply(hand, option, rule, lanes)
                self.rammed = either(self.rammed, both(name == "ram", lanes))
                self.unexpected = either(self.unexpected, both(name == "board", lanes, self.rammed))
            elif option in self.captain.charms:
                effects.cast(at, self.captain.charms[option], lanes)
                charmed = either(charmed, lanes)
            elif option != "hold":
                by_hand[name] = either(by_hand.get(name, False), lanes)
        if by_hand:
            deeds.perform(hand, step, by_hand)
        if step != "free" or charmed is not False:
            self._done(step, chosen[0][1])
        if charmed is not False or self.rammed is not False:
            self.live = both(self.live, negate(me.out), negate(at.enemy.out))
        return charmed
