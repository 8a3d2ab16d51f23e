"""House rules: from a file, from `key=value` text, or by name."""

import contextlib
import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from analysis.options import several
from analysis.present.blocks import settings
from analysis.questions.compare.command import Variant
from sim.errors import InputError, fold, place, show
from sim.scenario.house_rules.names import CHARMS, CustomNames
from sim.scenario.scenario import Scenario
from sim.scenario.scene.definition import PREFIX, SCENE
from sim.scenario.settings.changes import Changes
from sim.scenario.settings.fields import fields_of
from sim.scenario.settings.keys import missing
from sim.system import System
from weathergage._files.text import ENDINGS, Source, announce, read_tables, source_name

_NEXT_KEY = re.compile(r",[^,=<>!()]+=(?!=)")


class RulesFile(NamedTuple):
    """Parsed, and not yet checked."""

    origin: str
    table: Mapping[str, Any]

    def read(self, scenario: Scenario) -> Changes:
        with place(self.origin):
            return scenario.read(self.table, self.origin)


def _opened(source: Source, system: System) -> RulesFile:
    with place(origin := source_name(source, "")):
        return RulesFile(origin, read_tables(source, system))


def _parts(text: str, system: System) -> list[str]:
    """Of `boarding+mine.toml`. A file's own name may have a +, and so may the value of a last key."""
    scenes = system.scenes.built_in if system.scenes else {}
    parts = [text]
    while "+" in parts[-1] and not os.path.exists(parts[-1]):
        first, _, rest = (each.strip() for each in parts[-1].partition("+"))
        if not (fold(first) in (*system.cookbook, *scenes) or os.path.isfile(first)) or not rest:
            break
        parts[-1:] = first, rest
    return parts


def rules_files(source: Source, system: System) -> list[RulesFile]:
    """What one `--rules` gives: a file, a house rule's name, or some of those joined by +."""
    if not isinstance(source, str):
        return [_opened(source, system)]
    return [
        _named(part, system, "--rules also takes a file.")
        if not _is_file(part)
        and not os.path.exists(part)
        and os.sep not in part
        and "." not in part
        else _opened(part, system)
        for part in _parts(source, system)
    ]


def _named(name: str, system: System, hint: str) -> RulesFile:
    if fold(name) not in system.cookbook:
        error = missing("house rule", name, system, lambda each: each.cookbook)
        raise InputError(f"{error} {hint}")
    return RulesFile(f"the house rule {fold(name)}", system.cookbook[fold(name)])


def names_defined_by(sources: Sequence[Any], system: System) -> CustomNames:
    """What some variants or scenes will define. Their mistakes are told when they are read."""
    tables = [each for each in sources if isinstance(each, Mapping)]
    for source in (each for each in sources if isinstance(each, str | os.PathLike)):
        for part in _parts(str(source), system):
            with contextlib.suppress(InputError):
                own = os.path.isfile(part)  # a pipe can be read only once
                tables.append(
                    read_tables(part, system) if own else system.cookbook.get(fold(part), {})
                )
    return CustomNames.by(tables)


def read_scene(source: Source, scenario: Scenario) -> Changes:
    """A built-in scene's name; or a rules file, whose switches are then the scene's own."""
    if isinstance(source, Mapping):
        nested = any(map(scenario.keys.is_for_scene, source))
        source = source if nested else {SCENE: source}
    elif not _is_file(source, scenario.system.scenes.built_in if scenario.system.scenes else ()):
        try:
            return scenario.read({SCENE: source})
        except InputError as error:
            raise InputError(
                f"{error} --scene also takes a rules file with a [scene] table."
            ) from None
    layer = _opened(source, scenario.system).read(scenario)
    switches = fields_of(scenario.system.rules)
    if not any(map(scenario.keys.is_for_scene, layer.values)):
        raise InputError(
            f"{source_name(source, 'scene')}: it has no [scene] table. Add one, or give the file as --rules."
        )
    # A switch outside the table wins over the same one inside, as it does in any rules file.
    outside = {PREFIX + key: each for key, each in layer.values.items() if key in switches}
    return replace(
        layer, values={k: v for k, v in layer.values.items() if k not in switches} | outside
    )


def _is_file(given: object, names: Container[str] = ()) -> bool:
    text = str(given)
    if isinstance(given, os.PathLike) or text.lower().endswith(ENDINGS):
        return True
    return fold(text) not in names and os.path.exists(text) and not os.path.isdir(text)


def read_settings(given: str | Iterable[str] | Mapping[str, Any], scenario: Scenario) -> Changes:
    if isinstance(given, Mapping):
        return scenario.read(given)
    values: dict[str, object] = {}
    for text in given if isinstance(given, list | tuple) else [given]:
        for pair in _pairs(str(text), scenario):
            staged = scenario.keys.is_for_scene(pair.partition("=")[0])
            written, equals, value = (pair.partition if staged else pair.rpartition)("=")
            if not equals or not written.strip():
                raise InputError(
                    f"{show(pair)} sets nothing. Write KEY=VALUE, such as max_rounds=20."
                )
            key, value = scenario.keys.parse(written.strip())[0], value.strip()
            if not staged or (value[:1] == value[-1:] and value.count(value[:1]) == 2):
                value = value.strip("'\"")
            if values.get(key, value) != value:
                announce(f"{key} is set twice: {value} counts, and {values[key]} does not.")
            values[key] = value
    return scenario.read(values)


def _pairs(text: str, scenario: Scenario) -> Iterator[str]:
    """Of `key=value,key=value`, where a value or a ship's name may have commas of its own."""

    def ends_a_key(start: int, at: int) -> bool:
        try:
            return text[at] == "=" and bool(scenario.keys.parse(text[start:at].strip()))
        except InputError:
            return False

    marks = [found.start() for found in re.finditer("[,=]", text)]
    start = 0
    while equals := [at for at in marks if at > start and text[at] == "="]:
        own = next((at for at in equals if ends_a_key(start, at)), equals[0])
        later = [at for at in equals if at > own]
        commas = [at for at in marks if later and own < at < later[0]]
        if scenario.keys.is_for_scene(text[start:own]):  # a condition has `=` and `,` of its own
            commas = [c for c in marks if c > own and text[c] == "," and _NEXT_KEY.match(text, c)][
                :1
            ]
        if not commas:
            break
        cut = next((c for c in commas for at in later if ends_a_key(c + 1, at)), commas[-1])
        yield text[start:cut]
        start = cut + 1
    yield text[start:]


def read_variant(given: Any, scenario: Scenario, name: str | None = None) -> Variant:
    """A mapping; or rules files, our house rules and `key=value[,key=value]`, joined by +."""
    if isinstance(given, Mapping):
        changes = scenario.read(given)
        others = [
            *(each.name for _, each in changes.house.named),
            *(f"no {' or '.join(each.actions)}" for each in changes.house.forbids),
            *(each.name or f"{each.to} {each.add:+}" for each in changes.modifiers),
            *(each.name for each in changes.charms),
        ]
        return Variant(
            name
            or ", ".join(
                ([settings(changes.values)] if changes.values or not others else []) + others
            ),
            changes,
        )
    parts = _parts(str(given), scenario.system)
    if not parts[1:]:
        return _variant(given, scenario, name)
    found, scenario = [], scenario.knowing(names_defined_by(parts, scenario.system))
    for part in parts:
        found.append(_variant(part, scenario))
        scenario = scenario.changed(found[-1].changes)
    own = replace(scenario, layers=tuple(each.changes for each in found))
    return Variant(name or "+".join(each.name for each in found), own.settings.in_one_layer)


def _variant(given: Any, scenario: Scenario, name: str | None = None) -> Variant:
    text, system = str(given), scenario.system
    if _is_file(given):
        changes = _opened(text, system).read(scenario)
        return Variant(name or Path(text).name, changes, Path(text).as_posix())
    with place(f"the variant {show(text)}"):
        if "=" in text:
            return Variant(name or text, read_settings(text, scenario))
        if system.scenes and fold(text) in system.scenes.built_in:
            return Variant(name or fold(text), scenario.read({SCENE: text}))
        file = _named(text, system, "A variant may also be a scene, a rules file, or KEY=VALUE.")
        return Variant(name or fold(text), scenario.read(file.table, file.origin))


def variants_in(given: Any) -> list[tuple[Any, str | None]]:
    """Each with its name, if it was given one. A table of tables is variants by name, or one rule."""
    by_name = (
        isinstance(given, Mapping)
        and given
        and CHARMS not in given
        and not CustomNames.by([given]).rules
        and all(isinstance(each, Mapping) for each in given.values())
    )
    if by_name:
        return [(each, str(name)) for name, each in given.items()]
    return [(each, None) for each in several(given)]
