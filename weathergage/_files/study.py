"""A study file: what a report covers, and what `tune` aims at."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from analysis.options import Argument, Option, several
from analysis.questions.tune.request import TuneRequest, read_targets
from sim.core.driver import SIDES
from sim.errors import InputError, place, show, unknown
from weathergage._files.text import ENDINGS, path_of, read_tables
from weathergage._options import SHARED, Options, pairs_of


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


def _with(options: Mapping[str, Option | Argument]) -> Any:
    """A table that may hold those of these options that belong in a study."""
    fields: dict[str, Any] = {
        key: (each.in_study, None)
        for key, each in options.items()
        if isinstance(each, Option) and each.in_study
    }
    return create_model("Table", __base__=_Table, **fields)


class TuneTable(_with(TuneRequest.declared())):  # type: ignore[misc]
    pass


class StudyFile(_with(SHARED)):  # type: ignore[misc]
    title: str | None = None
    play: list[str] = Field(default_factory=list)
    feature: list[str] | None = Field(default=None, min_length=2, max_length=2)
    variants: list[str] | None = None
    sweep: list[str] | None = None
    sections: list[str] | None = None
    recommended: str | None = None
    tune: TuneTable = TuneTable()

    def options(self, given: Options) -> Options:
        """Its shared options, with the caller's on top."""
        own = {key: value for key, value in self if key in SHARED and value not in (None, [], {})}
        blank = [k for k, v in given.items() if v is None or (isinstance(v, list) and not v)]
        given = {key: value for key, value in given.items() if key not in blank}
        if given.keys() & {"battles", "precision"}:
            own = {key: value for key, value in own.items() if key not in ("battles", "precision")}
        if "set" in own or "set" in given:
            given["set"] = pairs_of(own.get("set")) + pairs_of(given.get("set"))
        return own | given

    def options_for(self, name: str, given: Options, sides: Sequence[str] | None) -> Options:
        """The same, over its table for that command. `sides` count where nothing else names any."""
        found, table = dict(self.options(given)), getattr(self, name)
        for key, value in table:
            if value is not None and (found.get(key) is None or found[key] is False):
                found[key] = value
        if sides and not any(map(found.get, ("a", "b", "targets"))):
            found |= zip(SIDES, sides, strict=True)
        return found


def read_study(source: object) -> StudyFile:
    """With its paths made relative to where the command runs."""
    path = path_of(source)
    with place(str(path)):
        try:
            study: StudyFile = StudyFile.model_validate(read_tables(path))
        except ValidationError as error:
            raise _explained(error) from None
        read_targets(study.tune.targets)  # so that a mistake there names the file

    def beside(name: str) -> str:
        return os.path.normpath(path.parent / Path(name.replace("\\", "/")))

    def among_names(text: str) -> str:
        """For files that may be joined by + to our house rules."""
        if os.path.exists(beside(text)) and (text.lower().endswith(ENDINGS) or text in rules):
            return beside(text)
        parts = text.split("+")
        return "+".join(beside(each) if each.lower().endswith(ENDINGS) else each for each in parts)

    rules = several(study.rules)
    study.rules = list(map(among_names, rules)) or None

    for key in (name for name, option in SHARED.items() if option.file and name != "rules"):
        if name := getattr(study, key):
            setattr(study, key, beside(name) if isinstance(name, str) else list(map(beside, name)))
    if isinstance(study.scene, str) and study.scene.lower().endswith(ENDINGS):
        study.scene = beside(study.scene)
    if study.recommended:
        study.recommended = among_names(study.recommended)
    if study.variants:
        study.variants = list(map(among_names, study.variants))
    return study


def _explained(error: ValidationError) -> InputError:
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    *outer, last = first["loc"]
    key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
    if first["type"] == "extra_forbidden":
        table = TuneTable if outer else StudyFile
        return unknown(f"key of [{outer[0]}]" if outer else "key", last, table.model_fields)
    if first["type"] == "missing":
        return InputError(f"{key} is missing.")
    return InputError(f"{key} cannot be {show(first['input'])}. {first['msg']}.")
