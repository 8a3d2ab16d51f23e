"""One action between two ships, in many battles at once. The duel and the fleet share it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from sim.core.arrays import (
    Lanes,
    Mask,
    anywhere,
    both,
    but,
    count,
    either,
    is_zero,
    negate,
    pick,
    some,
    total,
    when,
)
from sim.core.policy import Amounts, Options, Policies, agrees
from sim.fate.play import contests
from sim.fate.play.situation import Rolling, Situation
from sim.fate.play.vessel import Vessel
from sim.fate.rules import awards, resolution
from sim.fate.rules.actions import CONCEDE, Roll
from sim.fate.rules.awards import ACTOR, DEFENDER, Award, Outcome
from sim.fate.rules.questions import ACTION, PURPOSES, QUESTIONS, RANGE, REROLL
from sim.fate.rules.rolls import ROLL_STEPS, RollStep, Terms, Totals, draws_fire


@dataclass(slots=True)
class Spending:
    """One roll's dice, and what was put into it."""

    dice: Lanes
    invokes: Lanes  # for their bonus
    fate_points: Lanes  # those of the invokes, and of the reroll, that were not from the bank
    rerolled: Mask = False
    first_dice: Lanes = 0  # that it gave up


@dataclass(slots=True)
class Part:
    """What an exchange did to one of its two ships."""

    before: Vessel
    ship: Vessel  # as it stands
    rolls: list[Spending] = field(default_factory=list)
    hit: Lanes = 0
    consequences: Lanes = 0
    sunk: Mask = False
    gains: Mask = False  # the upper hand
    steals: Mask = False
    boosted: Mask = False  # style that came as a boost
    may_strip: Mask = False  # in a fleet: it had style, and held the upper hand already
    strips: Mask = False
    earned: Lanes = 0
    uncapped: Lanes = 0  # its bank, had there been no cap

    @property
    def lost(self) -> Lanes:
        return 0 if is_zero(self.earned) else self.uncapped - self.ship.bank

    def take_upper_hand_from(self, other: "Part") -> None:
        """In a duel, where it has gained it."""
        if self.gains is not False:
            self.steals = both(self.gains, other.ship.upper_hand)
            self.ship = self.ship.holding(either(self.ship.upper_hand, self.gains))
            other.ship = other.ship.holding(but(other.ship.upper_hand, self.gains))


def _may_be_held_off(roll: Roll) -> bool:
    return roll.award is not None and roll.opposed


class Exchange:
    """Construct it to roll and take the hits; move the upper hand; then `finish`.

    Whom a gained upper hand is taken from is the one step that a duel and a fleet do differently.
    """

    def __init__(
        self,
        at: Situation,
        policies: Policies,
        actions: Mapping[str, Mask],
        allowed: Mask,
        may_yield: bool = True,
    ) -> None:
        """`policies` are the actor's and the defender's. `allowed` is where none chose to resist."""
        self.at, self.actions, self.allowed, self.rules = at, actions, allowed, at.rules
        self.policies, self.sequence = policies, at.me.setup.sequence
        self.actor, self.defender = Part(at.me, at.me), Part(at.enemy, at.enemy)
        self.margin: Lanes = 0
        self.arms = contests.arms(at.me, at.enemy)
        self.returning: Lanes = 0
        self.asked: list[str] = []  # the questions that the result raised
        self.rolled: dict[str, Mask] = {}
        self._returned: tuple[Mask, Mask] = (False, False)  # boosts from return fire
        may_yield = may_yield and at.me.setup.interrupts[at.enemy.sheet.roster.side]
        self.yields: Mask = may_yield and self._yields()
        found = []
        for name, lanes in actions.items():
            action, resisted = self.sequence.table[name], lanes
            if action.unopposed:
                resisted = action.may_be_allowed and anywhere(but(lanes, allowed))
                found.append(action.unopposed(but(lanes, resisted)))
            if self.yields is not False:
                resisted = anywhere(but(resisted, self.yields))
            if resisted is not False:
                self.rolled[name] = resisted
        self.rolling = either(*self.rolled.values())
        if self.rolled:
            self._roll()
        for name, lanes in self.rolled.items():
            if award_for := self.sequence.rolled[name].award:
                outcome = Outcome(
                    lanes, self.margin, self.rules, partial(self._ask, name), self.arms
                )
                found.append(award_for(outcome))
        self.award = award = awards.merged(found)
        self._origin = self._view(DEFENDER) if award.defender_picks_range is not False else None
        if (contested := self._where(self._rolls(_may_be_held_off))) is not False:
            awards.hold_off(award, contested, self.margin, self.rules)
        self._claim(self.actor, award.actor_style, award.actor_seizes)
        self._claim(self.defender, award.defender_style, False)

    def _rolls(self, test: Callable[[Roll], object]) -> dict[str, Mask]:
        return {n: lanes for n, lanes in self.rolled.items() if test(self.sequence.rolled[n])}

    def _where(self, rolls: Mapping[str, Mask]) -> Mask:
        return self.rolling if len(rolls) == len(self.rolled) else either(*rolls.values())

    def _yields(self) -> Mask:
        """Where the target of an attack concedes before the roll, as it would on its own turn."""
        if not some(attacked := resolution.attacks(self.actions)):
            return False
        view = self._view(DEFENDER, Rolling(self.actions))
        chosen = self.policies[DEFENDER].choose(ACTION, view, view.options(attacked))
        return chosen.options.get(CONCEDE, False)

    def _view(self, who: int, roll: Rolling | None = None) -> Situation:
        me, enemy = (self.actor, self.defender) if who == ACTOR else (self.defender, self.actor)
        return Situation(me.ship, enemy.ship, self.at.close, self.at.moment, roll or self.at.roll)

    def _ask(self, action: str, who: int, question: str, asked: Mask) -> Mask:
        self.asked.append(question)
        view = self._view(who, Rolling({action: True}, self.margin))
        return agrees(self.policies[who], QUESTIONS[question], view, asked)

    def _roll_step(self, step: RollStep, dice: Lanes, totals: Totals, terms: Terms) -> Totals:
        rolls = self._rolls(step.is_in)
        lanes, part = self._where(rolls), self.defender if step.who else self.actor
        if step.return_fire:
            self.returning = totals[1]
        elif lanes is not self.rolling:
            dice = when(lanes, dice)
        for name in rolls:
            if not self.sequence.rolled[name].takes_invokes:
                lanes = but(lanes, rolls[name])
        thrown, policy = step.thrown(totals, dice, terms), self.policies[step.who]
        margin, beside = step.shown(thrown)
        asked = rolls if step.return_fire else self.rolled
        view = self._view(step.who, Rolling(asked, margin, step.return_fire, beside, dice=dice))
        part.rolls.append(spent := Spending(dice, 0, 0))
        if lanes is False:
            return thrown
        if self.rules.rerolls and (again := self._rerolls(step, view, lanes)) is not False:
            part.ship, spent.fate_points = part.ship.spend(part.ship.setup.narrow(count(again)))
            spent.rerolled, spent.first_dice = again, dice
            spent.dice = pick(again, self._new_dice[ROLL_STEPS.index(step)], dice)
            margin, beside = step.shown(thrown := step.thrown(totals, spent.dice, terms))
            roll = replace(view.roll, margin=margin, beside=beside, origin=view)
            view = self._view(step.who, replace(roll, rerolled=again, points=spent.fate_points))
        spent.invokes = policy.choose(step.question, view, Amounts(lanes, view.spendable))
        part.ship, points = part.ship.spend(spent.invokes)
        spent.fate_points = total(spent.fate_points, points)
        return step.invoked(thrown, spent.invokes, terms)

    def _rerolls(self, step: RollStep, view: Situation, lanes: Mask) -> Mask:
        if not some(able := both(lanes, view.spendable > 0)):
            return False
        chosen = self.policies[step.who].choose(REROLL, view, Options(able, tuple(REROLL.options)))
        return chosen.options.get(REROLL.key, False)

    @cached_property
    def _new_dice(self) -> list[Lanes]:
        """For each of the three rolls. They change no other dice."""
        dice = self.at.moment.dice
        assert dice
        faces = (*dice.fudge_pair(PURPOSES["new dice"]), dice.fudge_third())
        return [self.at.me.setup.narrow(each) for each in faces]

    def _roll(self) -> None:
        at, rules, rolled, dice = self.at, self.rules, self.rolled, self.at.moment.dice
        assert dice
        skills = {name: contests.contest(name, at) for name in rolled}
        lead = resolution.by_action(rolled, {name: each[1] for name, each in skills.items()})
        totals: Totals = lead, 0
        terms = Terms(rules)
        if exposed := self._rolls(draws_fire):
            totals = lead, resolution.by_action(exposed, {n: skills[n][0] for n in exposed})
            cap = (at.enemy.merchant, at.enemy.sheet["shoot"])
            terms = Terms(rules, True, contests.brace(at), *cap)
        faces = (*dice.fudge_pair(), dice.fudge_third() if exposed else 0)
        for step, own in zip(ROLL_STEPS, faces, strict=True):
            if self._rolls(step.is_in):
                totals = self._roll_step(step, at.me.setup.narrow(own), totals, terms)
        margin, back = totals
        self.margin = margin
        if exposed:
            lanes, arms = self._where(exposed), contests.arms(at.enemy, at.me)
            self._returned = awards.return_fire(lanes, back, rules, arms)
            self.actor.hit = when(lanes, resolution.return_hit(back, rules, arms, *cap))
        if (attack := resolution.attacks(rolled)) is not False:
            holds = resolution.keeps_upper_hand(rolled, rules, at.me.upper_hand)
            self.actor.ship = self.actor.ship.holding(holds)
            self.defender.hit = when(attack, resolution.hit_of(margin, rules, holds, self.arms))
            for part in (self.actor, self.defender):
                part.ship, part.consequences, part.sunk = part.ship.absorb(part.hit)

    @staticmethod
    def _claim(part: Part, style: Mask, seizes: Mask) -> None:
        gains, boosted = resolution.claim(style, seizes, part.ship.upper_hand)
        part.gains, part.boosted = anywhere(but(gains, part.sunk)), anywhere(boosted)
        part.may_strip = anywhere(but(either(boosted, but(seizes, gains)), part.sunk))

    @property
    def helpers(self) -> Lanes:
        """The supporters whose help went into the roll."""
        return total(
            *(when(lanes, contests.helpers(n, self.at)) for n, lanes in self.rolled.items())
        )

    def finish(self) -> Award:
        """Bank what was earned, then let a defender who may choose the range do so."""
        award = self.award
        for part, other, *boosts in (
            (self.actor, self.defender, award.actor_boost, self._returned[ACTOR]),
            (self.defender, self.actor, award.defender_boost, self._returned[DEFENDER]),
        ):
            earned = total(
                *map(count, (*boosts, but(part.boosted, part.strips))), other.consequences
            )
            part.earned = when(negate(part.sunk), earned)
            part.ship, part.uncapped = part.ship.earn(part.earned)
        if some(picks := award.defender_picks_range):
            self.asked.append(RANGE.key)
            view = self._view(DEFENDER, Rolling(self.rolled, self.margin, origin=self._origin))
            award.closes = either(award.closes, agrees(self.policies[DEFENDER], RANGE, view, picks))
        return award
