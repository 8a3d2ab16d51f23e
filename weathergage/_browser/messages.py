"""The engine's errors and notes, which name a command's files and keys, in the page's own words."""

import re

from sim.scenario.sides import seat_in
from sim.scenario.wording.words import spaced
from weathergage._browser.setup import CREWS, FORMS, TABLE, TRAINED

_FILES = {
    r"ships\.(?:csv|tsv|md|toml|json)": "the pasted ships",
    re.escape(TABLE): "the table of ships",
    re.escape(FORMS): "the rules that you made",
    re.escape(CREWS): "the crew list",
    r"rules\.toml": "your rules in TOML",
    r"strategies\.toml": "your strategies",
    rf"{TRAINED}\.json": "the saved expert",
}
LABELS = {
    "win": "the chance",
    "hurt": "the hull used",
    "min_ships": "the fewest ships",
    "battle": "the battle number",
}


def for_the_page(text: str) -> str:
    """A visitor made no file but those that were dropped, and typed no option."""
    for pattern, words in _FILES.items():
        text = re.sub(rf"(?<![\w/.-]){pattern}\b", words, text)
    text = re.sub(r": --set \w+=\w+\.$", ", among the switches in House rules.", text)
    text = re.sub(r"\bUse --system \w+", "Pick that system at the top of the page", text)
    return re.sub(r"^--(?:set|including): |^the voyage: |\bfiles/", "", text)


def label_of(key: str) -> str:
    """Of a field: a switch, a stat of some ships, or an option."""
    whom, _, name = key.rpartition(".")
    if not (seat := seat_in(whom)):
        return LABELS.get(key, spaced(key))
    return f"{seat_in_words(seat)}: {spaced(name)}"


def seat_in_words(seat: str) -> str:
    side, _, number = seat.partition(".")
    return f"side {side}{f', ship {number}' if number else ''}"
