"""One action between two ships, in many battles at once. The duel and the fleet share it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sim.core.lanes import Lanes, Mask, both, but, count, either, negate, some, total, when
from sim.fate import resolution
from sim.fate.resolution import Award, Choices
from sim.fate.script import Captain
from sim.fate.switches import ATTACKS, RETURN_FIRE
from sim.fate.vessel import Situation, Vessel


@dataclass
class Roll:
    skill: Lanes = 0
    dice: Lanes = 0
    invokes: Lanes = 0
    fate_points: Lanes = 0  # those of the invokes that were not from the bank


@dataclass
class Part:
    """What an exchange did to one of its two ships."""

    vessel: Vessel
    captain: Captain
    before: Vessel = field(init=False)
    rolls: list[Roll] = field(default_factory=list)
    hit: Lanes = 0
    consequences: Lanes = 0
    sunk: Mask = False
    gains: Mask = False  # the upper hand
    steals: Mask = False
    boosted: Mask = False  # style that came as a boost
    strips: Mask = False
    earned: Lanes = 0
    lost: Lanes = 0

    def __post_init__(self) -> None:
        self.before = self.vessel.snapshot()


class Exchange:
    """Construct it to roll and take the hits; move the upper hand; then `finish`.

    Whom a gained upper hand is taken from is the one step that a duel and a fleet do differently.
    """

    def __init__(
        self,
        at: Situation,
        captains: tuple[Captain, Captain],
        acts: Mapping[str, Mask],
        opposed: Mask,
    ) -> None:
        self.at, self.acts, self.rules = at, acts, at.me.tables.rules
        self.actor, self.defender = Part(at.me, captains[0]), Part(at.enemy, captains[1])
        self.let_go = but(acts.get("escape", False), opposed)
        rolled = {**acts, "escape": opposed, "hold": False, "concede": False}
        self.rolled = {action: lanes for action, lanes in rolled.items() if some(lanes)}
        self.margin: Lanes = 0
        self.returning: Lanes = 0
        self.choices, self.award = Choices(), Award()
        self.closes: Mask = False
        if self.rolled:
            self._roll()
            self._choose()
            self.award = resolution.award_of(self.rolled, self.margin, self.rules, self.choices)
            self._origin = Situation(at.enemy.snapshot(), at.me.snapshot(), at.close, at.round)
            award = self.award
            self._claim(self.actor, award.actor_style, award.actor_seizes)
            self._claim(self.defender, award.defender_style, False)
        self.opens = either(self.award.opens, self.let_go)

    def _roll(self) -> None:
        at, rules = self.at, self.rules
        dtype, bonus = at.me.tables.dtype, rules.invoke_bonus
        skills = {action: resolution.contest(action, at) for action in self.rolled}
        skill, against = (
            self._by_action({a: pair[i] for a, pair in skills.items()}) for i in (0, 1)
        )
        broadside = self.rolled.get("broadside", False)
        brace = resolution.brace(at) if broadside is not False else 0
        own, theirs = (dice.astype(dtype, copy=False) for dice in at.dice.fudge_pair())

        rolled = total(own, skill)
        margin = rolled - against
        spent = self._spend(self.actor, "invoke", at, self.rolled, margin, 0, Roll(skill, own))
        margin = total(margin - theirs, spent * bonus)
        cap = at.enemy.fact("merchant"), at.enemy.fact("shoot")
        if broadside is not False:
            self.returning = resolution.returning(rolled, spent, rules, *cap)
        roll = Roll(against, theirs)
        spent = self._spend(
            self.defender, "defend", at.turned(), self.rolled, margin, self.returning, roll
        )
        self.margin = margin = total(margin, spent * -bonus)

        if broadside is not False:
            dice = at.dice.fudge_third().astype(dtype, copy=False)
            back = self.returning - dice - brace
            asked = {RETURN_FIRE: broadside}
            spent = self._spend(self.actor, "defend", at, asked, back, margin, Roll(brace, dice))
            back = total(back, spent * -bonus)
            self.actor.hit = when(broadside, resolution.return_hit(back, rules, *cap))
        if rules.rake_spends_upper_hand:
            at.me.hand = but(at.me.hand, self.rolled.get("rake", False))
        attack = either(*(self.rolled.get(action, False) for action in ATTACKS))
        if attack is not False:
            self.defender.hit = when(attack, resolution.hit_of(margin, rules, at.me.hand))
        for part in (self.actor, self.defender):
            part.consequences, part.sunk = part.vessel.take(part.hit)

    def _by_action(self, values: Mapping[str, Lanes]) -> Lanes:
        """One value for each lane. Lanes that roll nothing get the first action's, unused."""
        first, *_ = values.values()
        return total(
            first, *(when(self.rolled[a], v - first) for a, v in values.items() if v is not first)
        )

    def _spend(
        self,
        part: Part,
        question: str,
        at: Situation,
        asked: Mapping[str, Mask],
        margin: Lanes,
        beside: Lanes,
        roll: Roll,
    ) -> Any:
        memo: dict[str, Mask] = {}  # the actions differ only in `action`, which is never kept
        roll.invokes = total(
            *(
                part.captain.spend(question, at.about(action, margin, beside, memo), lanes)
                for action, lanes in asked.items()
            )
        )
        roll.fate_points = part.vessel.spend(roll.invokes)
        part.rolls.append(roll)
        return roll.invokes

    def _choose(self) -> None:
        close = self.rolled.get("close", False)
        if close is False:
            return
        mover, defender, margin = self.actor.captain, self.defender.captain, self.margin
        mine, theirs = self.at.about("close", margin), self.at.turned().about("close", margin)
        pays = mover.agrees("cost", mine, both(close, margin < 0, self.rules.succeed_at_cost))
        self.choices = Choices(
            mover.agrees("reward", mine, both(close, margin >= self.rules.style_margin)),
            defender.agrees("range", theirs, both(close, margin == 0)),
            pays,
            defender.agrees("reward", theirs, pays),
        )

    @staticmethod
    def _claim(part: Part, style: Mask, seizes: Mask) -> None:
        style, seizes = but(style, part.sunk), but(seizes, part.sunk)
        part.gains, part.boosted = resolution.claim(style, seizes, part.vessel.hand)

    def finish(self) -> None:
        """Bank what was earned, then let a defender who may choose the range do so."""
        award = self.award
        for part, other, boosts in (
            (self.actor, self.defender, award.actor_boosts),
            (self.defender, self.actor, award.defender_boosts),
        ):
            earned = total(boosts, count(but(part.boosted, part.strips)), other.consequences)
            part.earned = when(negate(part.sunk), earned)
            part.lost = part.vessel.earn(part.earned)
        self.closes = award.closes
        if some(award.defender_picks_range):
            theirs = self.at.turned().about("close", self.margin)
            theirs.origin = self._origin
            chosen = self.defender.captain.agrees("range", theirs, award.defender_picks_range)
            self.closes = either(self.closes, chosen)
