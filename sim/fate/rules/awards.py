"""How a roll came out, and what an action can bring. Both hold lanes or plain values alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields

from sim.core.arrays import Lanes, Mask, both, but, either, is_zero, some
from sim.fate.rules.switches import Rules

ACTOR, DEFENDER = range(2)
Ask = Callable[[int, str, Mask], Mask]  # who, what and where; gives where it takes the first option


@dataclass(slots=True)
class Award:
    actor_boost: Mask = False
    actor_style: Mask = False  # the upper hand, or a boost if it is held already
    actor_seizes: Mask = False  # the upper hand, and nothing if it is held already
    defender_boost: Mask = False
    defender_style: Mask = False
    closes: Mask = False
    opens: Mask = False
    flees: Mask = False
    concedes: Mask = False
    at_a_cost: Mask = False  # so the actor is not held off
    defender_picks_range: Mask = False  # once it has what it earned


_PARTS = tuple(each.name for each in fields(Award))


def merged(awards: Sequence[Award]) -> Award:
    """Awards that hold in different lanes, as one."""
    first, *others = awards or [Award()]
    for other in others:
        for name in _PARTS:
            if (lanes := getattr(other, name)) is not False:
                setattr(first, name, either(getattr(first, name), lanes))
    return first


def hold_off(award: Award, rolled: Mask, margin: Lanes, rules: Rules) -> None:
    """Any roll can be held off, by a defence with style."""
    held_off = but(both(rolled, margin <= -rules.style_margin), award.at_a_cost)
    if rules.defence_takes_upper_hand:
        award.defender_style = either(award.defender_style, held_off)
    else:
        award.defender_boost = either(award.defender_boost, held_off)


def glances(margin: Lanes, arms: Lanes) -> Mask:
    """Where an attack reaches its target and deals nothing. `arms` is weapon less armour."""
    found: Mask = margin == 0 if is_zero(arms) else both(margin >= 0, margin <= -arms)
    return found


def return_fire(rolled: Mask, margin: Lanes, rules: Rules, arms: Lanes) -> tuple[Mask, Mask]:
    """Where it gives the firer a boost, and where the target. `margin` is the returning total's."""
    if not rules.return_fire_boosts:
        return False, False
    return both(rolled, margin <= -rules.style_margin), both(rolled, glances(margin, arms))


class Outcome:
    """One action's roll. Each mask holds only where that action was rolled."""

    def __init__(self, lanes: Mask, margin: Lanes, rules: Rules, ask: Ask, arms: Lanes) -> None:
        self._lanes, self._margin, self.rules, self._ask = lanes, margin, rules, ask
        self._arms = arms

    def at_least(self, margin: int) -> Mask:
        return both(self._lanes, self._margin >= margin)

    @property
    def style(self) -> Mask:
        return self.at_least(self.rules.style_margin)

    @property
    def success(self) -> Mask:
        return self.at_least(1)

    @property
    def tie(self) -> Mask:
        return both(self._lanes, self._margin == 0)

    @property
    def glances(self) -> Mask:
        return both(self._lanes, glances(self._margin, self._arms))

    @property
    def failure(self) -> Mask:
        return both(self._lanes, self._margin < 0)

    @property
    def held_off(self) -> Mask:
        return both(self._lanes, self._margin <= -self.rules.style_margin)

    def agrees(self, who: int, question: str, asked: Mask) -> Mask:
        """Where the actor or the defender takes the first of a question's two options."""
        return some(asked) and self._ask(who, question, asked)
