"""What a result reports of each new action and each trigger."""

from collections.abc import Iterator
from functools import lru_cache

from sim.scenario.house_rules.definition import SECTION, House, Move, measured
from sim.scenario.reporting import Metric


def sections_of(house: House) -> dict[str, str]:
    return {SECTION + move.key: f"House rule: {move.title}" for move in house.moves}


@lru_cache(maxsize=64)
def metrics_of(house: House) -> list[Metric]:
    """A trigger that is repeated has one set."""
    return [metric for move in {m.key: m for m in house.moves}.values() for metric in _of(move)]


def _of(move: Move) -> Iterator[Metric]:
    def metric(name: str, label: str, column: str, per: str = "", share: bool = True) -> Metric:
        unit = per and measured(move, per)
        return Metric(f"{SECTION}{move.key}.{name}", label, measured(move, column), unit, share)

    verb = "set off" if move.on else "used"
    yield metric("used", f"times {verb}, for each battle", "used", share=False)
    yield metric("battles", f"battles in which it is {verb}", "ever")
    works = "takes effect"
    if not move.on:
        by_the_ship = measured(move, "actions")
        yield Metric(f"actions.{move.key}", move.title, by_the_ship, "turns", share=True)
        yield metric("legal", "turns on which it is legal, for each battle", "legal", share=False)
        yield metric("chosen", "chosen, where it is legal", "used", "legal")
        if move.roll is not None:
            works = f"works, with a margin of {move.succeeds_at} or more"
    yield metric("works", works, "worked", "used")
    yield metric("ends", "battles that it ends, or deals the last blow in", "ended")
