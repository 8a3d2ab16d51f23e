"""The shapes of the results of `ships`, `strategies` and `rules`."""

from typing import Any, NotRequired, TypedDict

from analysis.results import Header
from sim.scenario.matchup import Additions, Written


class FieldRow(TypedDict):
    name: str
    required: bool
    default: object
    allowed: str
    meaning: str
    ruling: str | None


class ShipsResult(Header):
    system: str
    roster: list[str]
    ships: list[Written]
    ship_notes: NotRequired[dict[str, str]]  # the user's own words, by name
    seated: list[Written]  # where rules name a side or a place: each ship there
    fields: list[FieldRow]
    switches: NotRequired[Written]  # some say what a box is worth


class QuestionRow(TypedDict):
    meaning: str
    options: dict[str, str]
    extras: dict[str, str]
    fallback: list[dict[str, Any]]
    names: list[str]


class StrategiesResult(Header):
    system: str
    strategies: list[Written]
    questions: dict[str, QuestionRow]
    names: dict[str, str]


class RulesResult(Header, Additions):
    system: str
    rules: Written
    switches: list[FieldRow]
    fields: list[FieldRow]
    modifiable: dict[str, str]
    house_rules: dict[str, Written]
    no_switch: list[str]
    scenes: NotRequired[dict[str, Written]]
    scene_keys: NotRequired[list[FieldRow]]
    scene: NotRequired[Written]  # the one in force
    house: NotRequired[Written]  # the tracks, actions, triggers and forbids in force
    numbers: NotRequired[Written]  # the keys of the rules in force, and where each stands
    effects: NotRequired[list[FieldRow]]
    about: NotRequired[dict[str, str]]  # some of the house rules, each in a line


class RulesFileResult(Header):
    system: str
    name: str
    rules_file: Written
    text: str  # the same, as TOML
