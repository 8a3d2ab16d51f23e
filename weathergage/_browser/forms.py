"""Stunts, new actions and triggers that a visitor made with a form, as a rules file's tables.

A skill that an effect changes becomes a track, and a modifier that reads it.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, NotRequired, TypedDict

from sim.errors import InputError, show
from sim.scenario.conditions import parse
from sim.scenario.house_rules.definition import TURN
from sim.scenario.house_rules.names import ACTIONS, SUPPORT, TRACKS, TRIGGERS, key_of
from sim.scenario.settings.fields import Field, Text
from sim.scenario.wording.conditions import condition_in_words
from sim.scenario.wording.words import spaced
from sim.system import System

STUNT, TRIGGER = "stunt", "trigger"  # kinds of form, beside a new action
_OUTCOMES = {
    "style": "margin >= style_margin",
    "success": "margin >= 1",
    "failure": "margin < 0",
    "always": "",
}
_ALSO = {
    "style": ("style", "success", "always"),
    "success": ("success", "always"),
    "failure": ("failure", "always"),
}
_ROLLS: Final = ("roll", "against")
_NAME = Text("text", "", "")
_USES = Field("whole", "", None, 1, 20)
_LONGEST_NAME = 40  # so that a track's name has room for it
_FOR_A_WHILE = 2  # starts of a ship's turn, until a change wears off


class Effect(TypedDict):
    on: str  # one of the outcomes
    whom: str  # me or enemy
    what: str  # one of the system's effects, or a thing that a modifier may add to
    amount: str  # a whole number, `margin`, or true or false
    brief: bool  # a modifier wears off, and does not last for the whole battle


class Form(TypedDict):
    kind: str
    name: str
    ship: str  # empty for every ship
    when: list[str]  # conditions, all of which must hold
    to: str  # for a stunt, with `add`
    add: str
    on: str  # for a trigger: `turn`, or actions joined by commas
    roll: str  # empty where nothing is rolled
    against: str
    uses: str  # in a battle; empty for any number
    effects: list[Effect]
    character: NotRequired[str]  # whose stunt it is; empty for the whole ship's
    support: NotRequired[bool]  # a character may take this action too


def _given(**table: Any) -> dict[str, Any]:
    return {key: each for key, each in table.items() if each not in ("", [], {})}


def value_of(text: str) -> int | bool | str:
    return (
        int(text)
        if re.fullmatch(r"[+-]?\d{1,9}", text)
        else {"true": True, "false": False}.get(text, text)
    )


def name_of(form: Form) -> str:
    name: str = _NAME.read("its name", form["name"])
    if not key_of(name) or len(name) > _LONGEST_NAME:
        raise InputError(
            f"its name cannot be {show(name)}. Allowed: up to {_LONGEST_NAME} characters, with a letter or a digit."
        )
    return name


@dataclass
class _Writer:
    system: System
    tables: dict[str, Any] = field(default_factory=dict)

    def _add(self, kind: str, table: Mapping[str, Any]) -> None:
        self.tables.setdefault(kind, []).append(table)

    def _track(self, name: str, **table: int) -> str:
        self.tables.setdefault(TRACKS, {})[name] = table
        return name

    def _change(self, name: str, number: int, effect: Effect) -> tuple[str, int | bool | str]:
        """The key and the amount that a `then` list has for it."""
        assert self.system.house_parts
        if effect["what"] in self.system.house_parts.effects:
            return effect["what"], value_of(effect["amount"])
        most = _FOR_A_WHILE if effect["brief"] else 1
        taken = self.tables.get(TRACKS, ())
        track = f"{effect['what']}_from_{key_of(name)}"
        track = self._track(f"{track}_{number}" if track in taken else track, max=most)
        modifier = {
            "name": name,
            "when": f"{track} > 0",
            "to": effect["what"],
            "add": value_of(effect["amount"]),
        }
        self._add("modifier", modifier)
        if effect["brief"]:
            wears_off = {"on": TURN, "when": f"{track} > 0", "then": [{"me": {track: -1}}]}
            self.tables.setdefault(TRIGGERS, []).insert(
                0, {"name": f"{name} wears off", **wears_off}
            )
        return track, most

    def _then(self, form: Form, name: str, spends: Mapping[str, int]) -> list[dict[str, Any]]:
        """The first entry that holds is the only one to apply, so each has the lesser outcomes' effects too."""
        has_a_margin = form["roll"] or (form["kind"] == TRIGGER and form["on"] != TURN)
        if not has_a_margin and any(each["on"] != "always" for each in form["effects"]):
            raise InputError(
                'nothing is rolled, so it has no success or failure. Pick a roll, or "always".'
            )
        changes = [(each, self._change(name, n, each)) for n, each in enumerate(form["effects"], 1)]
        entries = []
        for outcome, when in _OUTCOMES.items():
            if not (
                any(each["on"] == outcome for each in form["effects"]) or (spends and not when)
            ):
                continue
            ships: dict[str, dict[str, Any]] = {"me": dict(spends), "enemy": {}}
            for effect, (key, amount) in changes:
                if effect["on"] in _ALSO.get(outcome, (outcome,)):
                    own = ships["me" if effect["whom"] == "me" else "enemy"]
                    adds_up = key in own and not isinstance(amount, bool)
                    own[key] = f"{own[key]} + {amount}" if adds_up else amount
            entries.append(_given(when=when, **ships))
        return entries

    def write(self, form: Form) -> None:
        name, conditions = name_of(form), [each for each in form["when"] if each]
        if form["kind"] == STUNT:
            whose = {"ship": form["ship"], "character": form.get("character", "").strip()}
            stunt = _given(name=name, **whose, when=" and ".join(conditions))
            self._add("modifier", stunt | {"to": form["to"], "add": value_of(form["add"])})
            return
        if not self.system.house_parts:
            raise InputError(
                f"the {self.system.name} system takes stunts, but no new actions or triggers."
            )
        spends = {}
        if uses := _USES.read("the number of uses", form["uses"]):
            spends[track := self._track(f"uses_of_{key_of(name)}", max=uses, start=uses)] = -1
            conditions.append(f"{track} > 0")
        rolls = {key: value_of(form[key]) for key in _ROLLS} if form["roll"] else {}
        move = _given(ship=form["ship"], when=" and ".join(conditions)) | rolls
        if form.get("support"):
            move[SUPPORT] = True
        move["then"] = self._then(form, name, spends)
        if form["kind"] == TRIGGER:
            self._add(TRIGGERS, {"name": name, "on": form["on"].split(","), **move})
        elif self.tables.setdefault(ACTIONS, {}).setdefault(name, move) is not move:
            raise InputError(f"its name cannot be {show(name)}, as another action has that name.")


def toml_of(forms: Sequence[Form], system: System) -> str:
    """In TOML."""
    import tomli_w

    writer = _Writer(system)
    for form in forms:
        writer.write(form)
    return tomli_w.dumps(writer.tables)


def choices(system: System) -> dict[str, Any]:
    """What a form offers, each as its value and its words."""
    parts, names = system.house_parts, system.modifier_names
    conditions = [
        (each, condition_in_words(parse(each, names), system.phrases))
        for each in system.phrases.offered
    ]
    rolls = [(key, spaced(key)) for key in system.modifiable if "." not in key]
    return {
        "conditions": conditions,
        "rolls": rolls,
        "supports": SUPPORT in system.questions,
        "skills": parts.skills if parts else [],
        "causes": [(TURN, "as its turn begins"), *parts.causes.items()] if parts else [],
        "effects": [
            {"key": key, "words": words, "amounts": amounts}
            for key, (words, amounts) in parts.offered.items()
        ]
        if parts
        else [],
    }
