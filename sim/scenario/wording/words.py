"""Lists, counts and shares, as a sentence has them."""

from collections.abc import Sequence

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def spaced(key: str) -> str:
    return key.replace("_", " ").replace(".", " ")


def capital(text: str) -> str:
    """The rest stays as it is, since it may hold names."""
    at = int(text.startswith('"'))
    return text[:at] + text[at : at + 1].upper() + text[at + 1 :]


def listed(items: Sequence[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def some_of(items: Sequence[str], most: int, word: str = "and") -> str:
    """The first few, and how many more there are."""
    rest = len(items) - most
    return listed([*items[:most], f"{rest} more"] if rest > 1 else items, word)


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def spelt(number: int) -> str:
    return _NUMBERS[number] if number < len(_NUMBERS) else str(number)


def per_cent(share: float) -> str:
    """A whole one, which is never rounded to none or to all."""
    if 0 < share <= 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
