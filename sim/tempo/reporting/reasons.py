"""Why tempo battles went as they did: what ends them, what floods a ship, and where its tempo goes."""

from collections.abc import Iterator, Mapping, Sequence

from sim.scenario.reporting import Measured, Telltale
from sim.scenario.wording.words import listed, per_cent

_NOTABLE = 0.1
_ENDS = {
    "shot": "gunfire",
    "rammed": "ramming",
    "captured": "boarding",
    "foundered": "wear alone",
    "charm": "a Charm",
}
_BILGE = {"gunfire": ("fire_weapons", "fire"), "rams": ("ram",), "its own wear": ("wear",)}
_SPENT = {
    "readying and firing": ("ready_weapons", "fire_weapons"),
    "moving": ("move", "full_speed", "withdraw"),
    "ramming": ("ram",),
    "boarding": ("board",),
    "repelling boarders": ("swerve", "obstacle"),
    "keeping water out": ("prevent", "remove"),
}

TELLTALES = (
    Telltale("uses.fire_weapons", "fires with tempo {} times a battle", 0.7),
    Telltale("outcome.rams_or_boards", "rams or boards in {} of battles", 0.06),
    Telltale("economy.starved", "is short of tempo on {} of turns", 0.06),
    Telltale("outcome.harm", "loses {} of its health", 0.06),
)


def _parts(
    at: Measured, side: int, section: str, groups: Mapping[str, Sequence[str]]
) -> dict[str, float]:
    """Each group's amount, the largest first."""
    found = {
        words: sum(at.of(side, f"{section}.{k}") for k in keys) for words, keys in groups.items()
    }
    return dict(sorted(found.items(), key=lambda each: -each[1]))


def _main(parts: Mapping[str, float], unit: str, word: str) -> str:
    """As in "40 bilge from gunfire and 12 from rams"."""
    least = max(_NOTABLE * sum(parts.values()), 1)
    said = [(f"{each:.0f}", f"{word} {words}") for words, each in parts.items() if each >= least]
    return listed(
        [f"{number} {'' if at else f'{unit} '}{what}" for at, (number, what) in enumerate(said)]
    )


def reasons(at: Measured) -> Iterator[str]:
    ends = sorted(_ENDS, key=lambda key: -at.endings[key])
    if said := [
        f"{_ENDS[key]} ({per_cent(at.endings[key])})" for key in ends if at.endings[key] >= _NOTABLE
    ]:
        yield f"Battles are decided by {listed(said, 'or')}."
    for side, name in enumerate(at.names):
        bilge = _main(_parts(at, side, "bilge_in", _BILGE), "bilge", "from")
        tempo = _main(_parts(at, side, "tempo_out", _SPENT), "tempo", "on")
        said = [f"takes {bilge}"] if bilge else []
        said.append(f"spends {tempo or 'next to no tempo on effects'}")
        yield f"On average {name} {', and '.join(said)}."
