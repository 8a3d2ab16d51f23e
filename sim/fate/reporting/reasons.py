"""Why Fate battles went as they did: which attacks do the harm, and what a broadside costs."""

from collections.abc import Iterator
from itertools import chain, islice

from sim.core.driver import SIDES
from sim.fate.rules.actions import ATTACKS
from sim.scenario.reporting import Measured, Telltale
from sim.scenario.wording.words import capital, per_cent

_HARMLESS = 0.15  # shifts, for each battle
_FIRED = 0.2  # broadsides, for each battle
_MAIN, _NOTABLE = 0.95, 0.1

TELLTALES = (
    Telltale("rake.fired", "rakes {} times a battle", 0.3),
    Telltale("broadside.fired", "fires {} broadsides a battle", 0.3),
    Telltale("upper_hand.held", "holds the upper hand on {} of turns", 0.06),
    Telltale("outcome.harm", "has {} of its hull used up", 0.06),
    Telltale("outcome.fled", "flees in {} of battles", 0.06),
)


def _shifts(at: Measured, side: int) -> dict[str, float]:
    """That it deals in a battle, by each means, the most first."""
    found = {
        f"{name}s": at.of(side, f"{name}.fired") * at.of(side, f"{name}.dealt") for name in ATTACKS
    }
    found["return fire"] = sum(
        at.of(1 - side, f"{name}.fired") * at.of(1 - side, f"{name}.suffered") for name in ATTACKS
    )
    return dict(sorted(found.items(), key=lambda each: -each[1]))


def _plain_broadside(at: Measured, side: int) -> str:
    """From the exact odds, with no invokes. Empty if there are none."""
    for row in (
        each for each in at.one_attack if each["side"] == SIDES[side] and not each["invokes"]
    ):
        return f"would deal {float(row['dealt']):.1f} shifts and cost it {float(row['suffered']):.1f} in return fire"
    return ""


def _harm(at: Measured, side: int) -> str:
    name, shifts = capital(at.names[side]), _shifts(at, side)
    dealt, returned = sum(shifts.values()), shifts["return fire"]
    if dealt - returned < _HARMLESS:
        but = " but by return fire" if returned >= _HARMLESS else ""
        why = f": a plain broadside {odds}" if (odds := _plain_broadside(at, side)) else ""
        return f"{name} does {at.names[1 - side]} next to no harm{but}{why}."
    main, most = next(iter(shifts.items()))
    how = f"by {main}" if most > _MAIN * dealt else f"{per_cent(most / dealt)} of them by {main}"
    return f"{name} deals {dealt:.1f} shifts a battle, {how}.{_broadsides(at, side)}"


def _broadsides(at: Measured, side: int) -> str:
    """It begins with a space, unless it is empty."""
    dealt, suffered = (at.of(side, f"broadside.{key}") for key in ("dealt", "suffered"))
    if at.of(side, "broadside.fired") < _FIRED or suffered < _HARMLESS:
        return ""
    sunk = at.of(side, "outcome.self_sunk")
    folly = f", which takes it out in {per_cent(sunk)} of battles" if sunk >= _NOTABLE else ""
    return f" Each broadside deals {dealt:.1f} and costs it {suffered:.1f} in return fire{folly}."


def _chase(at: Measured) -> Iterator[str]:
    for side in (0, 1):
        closing = at.of(side, "actions.close")
        attacking = sum(at.of(side, f"actions.{name}") for name in ATTACKS)
        if closing > max(2 * attacking, _NOTABLE) and at.endings["out_of_rounds"] > 0.5:
            yield (
                f"{capital(at.names[1 - side])} is hard to catch: {at.names[side]} spends {per_cent(closing)} "
                f"of its turns trying to close, and attacks on {per_cent(attacking)}."
            )


def _upper_hand(at: Measured) -> Iterator[str]:
    held = [at.of(side, "upper_hand.held") for side in (0, 1)]
    if abs(held[0] - held[1]) >= 2 * _NOTABLE:
        side = held.index(max(held))
        yield f"{capital(at.names[side])} holds the upper hand on {per_cent(held[side])} of turns."


def reasons(at: Measured) -> list[str]:
    if not at.is_played:
        odds = ((name, _plain_broadside(at, side)) for side, name in enumerate(at.names))
        return [f"A plain broadside from {name} {each}." for name, each in odds if each]
    return [_harm(at, 0), _harm(at, 1), *islice(chain(_chase(at), _upper_hand(at)), 1)]
