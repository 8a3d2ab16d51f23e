"""A captain's turn, step by step."""

from collections.abc import Sequence
from functools import partial

from sim.core.arrays import (
    Lanes,
    Mask,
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
from sim.core.dice import TurnDice
from sim.core.policy import ANY_CHARM, Amounts, Chosen, Options, Policy
from sim.tempo.play import deeds, effects, melee
from sim.tempo.play.account import Account, Ledger
from sim.tempo.play.hero import Hero
from sim.tempo.play.replay import Recorder
from sim.tempo.play.situation import Situation
from sim.tempo.play.step import CHOICE, STEPS, Step
from sim.tempo.play.vessel import Meeting
from sim.tempo.rules.charms import SLOTS
from sim.tempo.rules.questions import AMOUNT, ATTACK, BY_AMOUNT, HOLD, QUESTIONS, USES
from sim.tempo.rules.switches import FLEE


class TempoTurn:
    """A fleet's turn adds the choice of a target, and the captain's attack."""

    def __init__(
        self,
        meeting: Meeting,
        side: int,
        policy: Policy,
        dice: TurnDice,
        ledgers: Sequence[Ledger],
        recorder: Recorder | None,
    ) -> None:
        self.at, self.policy, self.dice = Situation(meeting, side), policy, dice
        self.charms, self.recorder = self.at.me.roster.charms, recorder
        self.own, self.theirs = (Account(meeting.sides[s], ledgers[s]) for s in (side, 1 - side))
        self.live: Mask = False
        self.starved: Mask = False
        self.acted: Mask = False
        self.rammed: Mask = False
        self.unexpected: Mask = False
        self.worked: Mask = False  # where a character's deed was of any use

    def take_aim(self) -> None:
        """Pick the enemy that the rest of the turn is about."""

    def may_attack(self) -> Mask:
        return False

    def attack(self, lanes: Mask) -> None:
        raise NotImplementedError("only a listed captain attacks")

    def play(self, asked: Mask) -> None:
        at, me, self.live = self.at, self.at.me, asked
        self.own.counts.add("turns", asked)
        self._upkeep()
        self.take_aim()
        for officer in range(1, me.roster.most_officers + 1):
            self.use("officer", both(self.live, me.ship.officers >= officer), officer)
        going = any(charm.slot == "free" for charm in self.charms.values()) and self.live
        while some(going):
            going = both(self._cast_freely(going), self.live)
        question = QUESTIONS["sequence"]
        sequence = self.policy.choose(
            question, self._view("sequence"), Options(self.live, tuple(question.options))
        )
        swapped = sequence.options.get("nautical_first", False)
        self.use("nautical", both(self.live, swapped), doer=me.listed_captain())
        self.acted = swapped
        self.use("action", self.live, doer=me.listed_captain())
        self.acted = True
        self.use("nautical", but(self.live, swapped), doer=me.listed_captain())
        if some(fighting := but(both(self.live, at.boarding), me.routed)):
            melee.attack(self._step("melee"), fighting, self.unexpected)
            surprises = self.recorder and only(self.unexpected)
            self._done("melee", "unexpected attack" if surprises else "attack")
            self._judge()
        self.own.counts.add("starved", self.starved)
        melee.stand_up(self._step("melee"), self.live)
        if not me.rules.tempo_keeps:
            self.own.pay("lost", when(self.live, me.tempo))

    def _view(self, step: str, officer: int = 0, doer: Hero | None = None) -> Situation:
        choosing = self.dice, STEPS[step] + 3 * officer + CHOICE
        view = Situation(self.at.meeting, self.at.side, doer, choosing)
        view.known |= {"acted": self.acted, "officer": officer}
        if doer and step == "officer":
            view.known |= {"officer": doer.sheet.officer, "officer_pool": doer.sheet.pool}
        return view

    def _step(self, name: str, officer: int = 0, doer: Hero | None = None) -> Step:
        watch, slot = self.recorder.roll if self.recorder else None, STEPS[name] + 3 * officer
        return Step(self.at.by(doer), self.own, self.theirs, self.dice, slot, watch)

    def _done(
        self, step: str, option: str = "", officer: int = 0, doer: Hero | None = None
    ) -> None:
        if self.recorder:
            self.recorder.step(self.at.by(doer), step, option, officer)

    def _judge(self) -> None:
        self.live = self.at.meeting.judge(self.live)

    def _upkeep(self) -> None:
        at, me, own, rules = self.at, self.at.me, self.own, self.at.me.rules
        wear = most(total(me.number(me.ship.weight), me.wound_penalty, at.bonus("wear")), 0)
        own.take_bilge("wear", when(self.live, wear), rules.prevent_stops_wear)
        self._done("wear")
        steps = when(self.live, most(me.bilge // rules.flood_step - me.ship.flood_steps, 0))
        if some(flooding := steps > 0):
            own.counts.first("flood_round", flooding, at.round)
            if rules.flooding == "once":
                steps, me.worst_flood = most(steps - me.worst_flood, 0), most(steps, me.worst_flood)
            own.hurt("flooding", steps)
            self._done("flooding")
            self._judge()
        if some(crewed := but(self.live, me.routed)):
            income = total(me.income, at.bonus("income"))
            own.gain("income", when(crewed, most(income, 0)))
            if rules.negative_income == "drains":
                own.pay("lost", least(me.tempo, when(crewed, most(-income, 0))))
            self._done("income")

    def _possible(self, step: str, option: str) -> Mask:
        """Where an option could be taken, tempo apart."""
        if option in USES:
            return effects.possible(option, self.at)
        if option.startswith("charm_"):
            charm = self.charms.get(option)
            fits = charm is not None and step in SLOTS[charm.slot]
            return fits and effects.may_cast(self.charms[option], self.at)
        return self.may_attack() if option == ATTACK else deeds.possible(option, self.at)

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

    def _cast_freely(self, asked: Mask) -> Mask:
        """Returns where a Charm was used."""
        chosen = self.use("free", asked)
        return either(*(lanes for option, lanes in chosen.items() if option != HOLD))

    def use(
        self, name: str, asked: Mask, officer: int = 0, doer: Hero | None = None
    ) -> dict[str, Mask]:
        """Ask the policy for one slot, and do what it says. Returns where each option was taken."""
        if not some(asked):
            return {}
        me, question, step = self.at.me, QUESTIONS[name], self._step(name, officer, doer)
        options = [*(each for each in question.options if each != ANY_CHARM), *self.charms]
        legal = Options(asked, options, partial(self._possible, name), self._affordable)
        chosen = self.policy.choose(question, self._view(name, officer, doer), legal)
        self.starved = either(self.starved, chosen.unpaid)

        units, one = self._units(name, chosen), me.number(1)
        by_hand: dict[str, Mask] = {}
        may_end = me.rules.hit_deals == "health"
        for option, lanes in chosen.options.items():
            if option in (HOLD, ATTACK):
                continue
            used = "generate" if option == "serve" else USES.get(option, option)
            self.own.counts.add(f"used_{used}", lanes)
            may_end |= used in ("ram", FLEE) or option in self.charms
            if option in USES:
                effects.apply(step, option, lanes, units.get(option, one))
                self.rammed = either(self.rammed, used == "ram" and lanes)
                self.unexpected = either(
                    self.unexpected, used == "board" and both(lanes, self.rammed)
                )
            elif option in self.charms:
                effects.cast(step, self.charms[option], lanes)
                self.worked = either(self.worked, lanes)
            else:
                by_hand[used] = either(by_hand.get(used, False), lanes)
        if by_hand:
            self.worked = either(self.worked, deeds.perform(step, name, by_hand))
        if ATTACK in chosen.options:
            self.attack(chosen.options[ATTACK])
        elif name != "free" or chosen.options.keys() != {HOLD}:
            self._done(name, next(iter(chosen.options)), officer, doer)
        if may_end or ATTACK in chosen.options:
            self._judge()
        return chosen.options
