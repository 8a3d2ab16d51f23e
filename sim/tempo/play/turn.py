"""A captain's turn, step by step."""

from collections.abc import Mapping
from functools import partial

from sim.core.arrays import (
    Lanes,
    Mask,
    anywhere,
    both,
    but,
    count,
    either,
    least,
    most,
    only,
    some,
    total,
    when,
)
from sim.core.counters import Counters
from sim.core.dice import TurnDice
from sim.core.policy import ANY_CHARM, Amounts, Chosen, Options, Policy
from sim.tempo.play import deeds, effects, melee
from sim.tempo.play.account import Account
from sim.tempo.play.replay import Recorder
from sim.tempo.play.situation import Situation
from sim.tempo.play.state import TempoBattle
from sim.tempo.play.step import CHOICE, STEPS, Step
from sim.tempo.rules.charms import SLOTS, Charm
from sim.tempo.rules.questions import AMOUNT, BY_AMOUNT, HOLD, QUESTIONS, USES


class TempoTurn:
    def __init__(
        self,
        state: TempoBattle,
        side: int,
        policy: Policy,
        charms: Mapping[str, Charm],
        dice: TurnDice,
        counters: Counters,
        recorder: Recorder | None,
    ) -> None:
        """`charms` are those that this ship has, by option."""
        self.at, self.policy, self.charms = Situation(state, side), policy, charms
        self.dice, self.recorder = dice, recorder
        self.own, self.theirs = (
            Account(state.sides[s], counters.sides[s]) for s in (side, 1 - side)
        )
        self.live: Mask = False
        self.starved: Mask = False
        self.acted: Mask = False
        self.rammed: Mask = False
        self.unexpected: Mask = False

    def play(self, asked: Mask) -> None:
        at, me, self.live = self.at, self.at.me, asked
        self.own.counts.add("turns", asked)
        self._upkeep()
        for officer in range(1, me.ship.officers + 1):
            self._use("officer", self.live, officer)
        going = any(charm.slot == "free" for charm in self.charms.values()) and self.live
        while some(going):
            going = both(self._use("free", going), self.live)
        question = QUESTIONS["sequence"]
        sequence = self.policy.choose(
            question, self._view("sequence"), Options(self.live, tuple(question.options))
        )
        swapped = sequence.options.get("nautical_first", False)
        self._use("nautical", both(self.live, swapped))
        self.acted = swapped
        self._use("action", self.live)
        self.acted = True
        self._use("nautical", but(self.live, swapped))
        if some(fighting := both(self.live, at.boarding)):
            melee.attack(self._step("melee"), fighting, self.unexpected)
            self._done(
                "melee",
                "unexpected attack" if self.recorder and only(self.unexpected) else "attack",
            )
            self._judge()
        self.own.counts.add("starved", self.starved)
        me.prone = anywhere(but(me.prone, asked))
        if not me.rules.tempo_keeps:
            self.own.pay("lost", when(self.live, me.tempo))
        if self.recorder:
            self.recorder.end_of_turn(at)

    def _view(self, step: str, officer: int = 0) -> Situation:
        choosing = self.dice, STEPS[step] + 3 * officer + CHOICE
        view = Situation(self.at.state, self.at.side, officer, choosing)
        view.known["acted"] = self.acted
        return view

    def _step(self, name: str, officer: int = 0) -> Step:
        watch = self.recorder.roll if self.recorder else None
        return Step(self.at, self.own, self.theirs, self.dice, STEPS[name] + 3 * officer, watch)

    def _done(self, step: str, option: str = "", officer: int = 0) -> None:
        if self.recorder:
            self.recorder.step(self.at, step, option, officer)

    def _judge(self) -> None:
        """After whatever can cost health or a crew: the turn stops where the battle is over."""
        self.at.state.judge(self.live)
        self.live = both(self.live, self.at.state.progress.going)

    def _upkeep(self) -> None:
        at, me, own, rules = self.at, self.at.me, self.own, self.at.me.rules
        wear = most(total(me.number(me.ship.weight), me.wound_penalty, at.bonus("wear")), 0)
        own.take_bilge("wear", when(self.live, wear), rules.prevent_stops_wear)
        self._done("wear")
        steps = when(
            self.live, most(me.bilge // rules.flood_step - (max(me.ship.weight, 1) - 1), 0)
        )
        if some(flooding := steps > 0):
            own.counts.first("flood_round", flooding, at.round)
            if rules.flooding == "once":
                steps, me.worst_flood = most(steps - me.worst_flood, 0), most(steps, me.worst_flood)
            own.hurt("flooding", steps)
            self._done("flooding")
            self._judge()
        if some(self.live):
            income = total(me.income, at.bonus("income"))
            own.gain("income", when(self.live, most(income, 0)))
            if rules.negative_income == "drains":
                own.pay("lost", least(me.tempo, when(self.live, most(-income, 0))))
            self._done("income")

    def _possible(self, step: str, option: str) -> Mask:
        """Where an option could be taken, tempo apart."""
        if option in USES:
            return effects.possible(option, self.at)
        if option.startswith("charm_"):
            charm = self.charms.get(option)
            return (
                charm is not None
                and step in SLOTS[charm.slot]
                and self.at.me.health > charm.costs("health")
            )
        return deeds.possible(option, self.at)

    def _affordable(self, option: str) -> Mask:
        me, charm = self.at.me, self.charms.get(option)
        price = (
            charm.costs("tempo") if charm else me.rules.cost(USES[option]) if option in USES else 0
        )
        return not price or me.tempo >= price

    def _units(self, step: str, chosen: Chosen) -> dict[str, Lanes]:
        """How many are bought of each effect that is sold by the unit, where it is chosen."""
        bought = {each: chosen.options[each] for each in BY_AMOUNT if each in chosen.options}
        limits = {each: effects.most_units(each, self.at.me) for each in bought}
        if chosen.amount is not None:
            return {each: least(limit, chosen.amount) for each, limit in limits.items()}
        if not bought:
            return {}
        view, asked = self._view(step), either(*bought.values())
        view.known["effect"] = total(*(when(bought[e], BY_AMOUNT.index(e)) for e in bought))
        limit = total(*(when(bought[each], limits[each]) for each in bought))
        # It buys at least one, as a strategy does.
        units = most(self.policy.choose(AMOUNT, view, Amounts(asked, limit)), count(asked))
        return dict.fromkeys(bought, units)

    def _use(self, name: str, asked: Mask, officer: int = 0) -> Mask:
        """Ask the policy for one slot, and do what it says. Returns where a Charm was used."""
        if not some(asked):
            return False
        at, question, step = self.at, QUESTIONS[name], self._step(name, officer)
        options = [*(each for each in question.options if each != ANY_CHARM), *self.charms]
        legal = Options(asked, options, partial(self._possible, name), self._affordable)
        chosen = self.policy.choose(question, self._view(name, officer), legal)
        self.starved = either(self.starved, chosen.unpaid)

        units, one = self._units(name, chosen), at.me.number(1)
        by_hand: dict[str, Mask] = {}
        charmed: Mask = False
        for option, lanes in chosen.options.items():
            if option == HOLD:
                continue
            used = "generate" if option == "serve" else USES.get(option, option)
            self.own.counts.add(f"used_{used}", lanes)
            if option in USES:
                effects.apply(step, option, lanes, units.get(option, one))
                self.rammed = either(self.rammed, used == "ram" and lanes)
                self.unexpected = either(
                    self.unexpected, used == "board" and both(lanes, self.rammed)
                )
            elif option in self.charms:
                effects.cast(step, self.charms[option], lanes)
                charmed = either(charmed, lanes)
            else:
                by_hand[used] = either(by_hand.get(used, False), lanes)
        if by_hand:
            deeds.perform(step, name, by_hand)
        if name != "free" or charmed is not False:
            self._done(name, next(iter(chosen.options)), officer)
        if charmed is not False or self.rammed is not False:
            self._judge()
        return charmed
