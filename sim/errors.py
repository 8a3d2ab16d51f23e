"""The errors that reach users, and the words that they share."""

import copyreg
import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any


class InputError(ValueError):
    """Something the user typed or wrote cannot be used. The message says what and why."""

    __module__ = "weathergage"


class RunError(RuntimeError):
    """Sound input could not be run to the end: a worker died, or a scheduler is silent."""

    __module__ = "weathergage"


def _raised(is_input: bool, *args: object) -> Any:
    return InputError(*args) if is_input else RunError(*args)


# A worker has not imported `weathergage`, so it would send home a copy of the class, which no
# handler knows.
copyreg.pickle(InputError, lambda error: (_raised, (True, *error.args)))
copyreg.pickle(RunError, lambda error: (_raised, (False, *error.args)))

# What word processors and phones make of the marks on a keyboard.
_TYPED = str.maketrans(
    dict.fromkeys("\u2018\u2019\u02bc\u2032\u00b4`", "'")
    | dict.fromkeys("\u201c\u201d\u201e", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-")
)


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """The form in which names are compared: case, spaces, `_` and `-` make no difference."""
    typed = unicodedata.normalize("NFC", name).translate(_TYPED)
    return re.sub(r"[\s_-]+", "_", typed.strip().casefold())


def show(value: object) -> str:
    """A value as the user would have typed it, cut short if it is long."""
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    folded = {fold(each): each for each in known}
    found = difflib.get_close_matches(fold(name), folded, n=1, cutoff=cutoff)
    return folded[found[0]] if found else None


def unknown(kind: str, name: object, known: Iterable[str]) -> InputError:
    names = list(known)
    guess = nearest(str(name), names)
    hint = f" Did you mean {guess!r}?" if guess else ""
    listed = ", ".join(names[:70]) + (", ..." if len(names) > 70 else "")
    return InputError(f"unknown {kind} {show(name)}.{hint} Allowed: {listed or 'none'}.")


@contextmanager
def place(where: str) -> Iterator[None]:
    """Put the file, table or row in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        if where:
            error.args = (f"{where}: {error.args[0]}", *error.args[1:])
        raise
