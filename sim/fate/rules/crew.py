"""What the characters aboard make of their ship: its skills, its fate points, and who can help."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Any

from sim.fate.rules.ships import CRAFT, PERSONAL_SKILLS, Ship
from sim.fate.rules.switches import Rules

SUPPORTERS = "supporters"


def supplier(ship: Ship, rules: Rules, skill: str) -> int | None:
    """The number of the character whose skill the ship rolls, from 0; None if it rolls its own."""
    skills = [getattr(each, skill) for each in ship.characters if rules.crew_skills == "best"]
    own = getattr(ship, skill, 0)
    return skills.index(max(skills)) if skills and max(skills) > own else None


def skill_of(ship: Ship, rules: Rules, skill: str) -> int:
    """A ship has no craft of its own."""
    number = supplier(ship, rules, skill)
    return int(getattr(ship if number is None else ship.characters[number], skill, 0))


@lru_cache(maxsize=1024)
def crewed(ship: Ship, rules: Rules) -> Ship:
    """With the skills that it rolls, and everyone's fate points."""
    skills: dict[str, Any] = {k: skill_of(ship, rules, k) for k in PERSONAL_SKILLS if k != CRAFT}
    pooled = ship.fate_points + sum(each.fate_points for each in ship.characters)
    return replace(ship, fate_points=pooled, **skills)


def bit_of(member: int) -> int:
    """A set of supporters is the bits of one number. The first character is member 0, and has none."""
    return 1 << member - 1


def own(member: int, name: str) -> str:
    """What a sheet calls a supporter's skill, or their modifiers to a roll."""
    return f"{member} {name}" if member else name


def helping(skill: str | int) -> str:
    """What a sheet calls the supporters whose help counts, when the ship rolls this skill."""
    return f"helping {skill}"


def columns_of(ship: Ship, rules: Rules) -> Iterator[tuple[str, int]]:
    """What its characters add to a ship's sheet. A column that is left out holds 0."""
    supporters = list(enumerate(ship.characters))[1:]
    yield from ((SUPPORTERS, len(supporters)), (CRAFT, skill_of(ship, rules, CRAFT)))
    for member, character in supporters:
        yield from ((own(member, key), each) for key, each in character.written.items())
        yield own(member, "physique"), ship.physique
    for skill in PERSONAL_SKILLS if supporters else ():
        able = {member for member, each in supporters if getattr(each, skill) >= 1}
        yield helping(skill), sum(map(bit_of, able - {supplier(ship, rules, skill)}))
