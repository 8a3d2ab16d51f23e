"""What is counted of each character's supports."""

from collections.abc import Iterator, Mapping

from sim.core.arrays import Mask, both, either
from sim.core.counters import Counts
from sim.core.places import has
from sim.fate.play.counters import adder, of_character
from sim.fate.play.exchange import Exchange
from sim.fate.rules.crew import bit_of
from sim.scenario.house_rules.definition import measured
from sim.scenario.reporting import TOOK, USEFUL


def count_support(
    counts: Counts, exchange: Exchange, asked: Mask, taken: Mapping[str, Mask]
) -> None:
    """It is of use if it leaves more in the bank, wins an upper hand, or is a house rule's and works."""
    at, part = exchange.at, exchange.actor
    add, member = adder(counts, at.me), at.moment.member
    for option, lanes in taken.items():
        add(of_character(member, TOOK + option), lanes)
    for move in at.me.setup.sequence.house.supports:
        counts.add(measured(move, "legal"), both(asked, at.allows_support(move.key)))
        counts.add(measured(move, "used"), taken.get(move.key, False))
        counts.add(measured(move, "supports"), taken.get(move.key, False))
    useful = either(
        part.ship.bank > part.before.bank, part.gains, part.strips, *_house_rules_worked(exchange)
    )
    add(of_character(member, USEFUL), useful)


def _house_rules_worked(exchange: Exchange) -> Iterator[Mask]:
    for move in exchange.sequence.house.supports:
        works = move.roll is None or exchange.margin >= move.succeeds_at
        yield both(exchange.actions.get(move.key, False), works)


def count_help(counts: Counts, exchange: Exchange) -> None:
    """Help is of use if it goes into the ship's roll."""
    ship, helpers = exchange.actor.ship, exchange.helpers
    for member in range(1, ship.sheet.roster.supporters + 1):
        adder(counts, ship)(of_character(member, USEFUL), has(helpers, bit_of(member)))
