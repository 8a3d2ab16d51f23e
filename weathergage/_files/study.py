"""A study file: what a report covers, and what `tune` aims at."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from analysis.options import Argument, Option
from analysis.questions.tune.request import TuneRequest, read_targets
from sim.core.driver import SIDES
from sim.errors import InputError, place, show, unknown
from weathergage._files.beside import among_names, overruled, relocated
from weathergage._files.text import path_of, read_tables
from weathergage._options import SHARED, Options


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
        return overruled(dict(self), given)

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
    for key, value in relocated(dict(study), path.parent).items():
        setattr(study, key, value)
    if study.recommended:
        study.recommended = among_names(study.recommended, path.parent)
    if study.variants:
        study.variants = [among_names(each, path.parent) for each in study.variants]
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
