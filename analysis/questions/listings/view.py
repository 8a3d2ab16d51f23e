"""The results of `ships`, `strategies` and `rules`."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any, cast

from analysis.present.blocks import Block, Table, Text, settings
from analysis.questions.listings.result import (
    FieldRow,
    RulesFileResult,
    RulesResult,
    ShipsResult,
    StrategiesResult,
)
from sim.scenario.matchup import Written
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import Field, fields_of, written
from sim.system import system_named


def _cell(value: Any, spec: Field | None = None) -> Any:
    if type(value) in (int, float):
        return value
    return spec.shown(value) if spec else written(value)


def _field_table(fields: list[FieldRow]) -> Table:
    rows = [
        [
            f["name"],
            "needed" if f["required"] else written(f["default"]),
            f["allowed"],
            f["meaning"],
        ]
        for f in fields
    ]
    return Table(
        "fields",
        "Ship fields: --set SHIP.FIELD=VALUE, or a.FIELD, or b.2.FIELD",
        ("field", "default", "allowed", "meaning"),
        rows,
    )


def _listed_ships(data: ShipsResult) -> tuple[Sequence[Written], tuple[str, ...]]:
    """And the keys that tell them apart."""
    return (data["seated"], ("name", "side")) if data.get("seated") else (data["ships"], ("name",))


def ships(data: ShipsResult) -> list[Block]:
    fields, (found, whose) = data["fields"], _listed_ships(data)
    specs = fields_of(system_named(data["system"]).ship)
    shown = [
        f["name"]
        for f in fields
        if f["required"] or any(ship[f["name"]] != f["default"] for ship in found)
        if f["name"] != CHARACTERS
    ]
    return [
        Table(
            "roster",
            f"Ships of the {data['system']} system",
            (*whose, *shown),
            [[_cell(s[k], specs.get(k)) for k in (*whose, *shown)] for s in found],
        ),
        *_characters(found, whose),
    ]


def _characters(found: Sequence[Written], whose: tuple[str, ...]) -> list[Block]:
    aboard = [(ship, each) for ship in found for each in ship.get(CHARACTERS, ())]
    if not aboard:
        return []
    rows = [[*(ship[key] for key in whose), *each.values()] for ship, each in aboard]
    return [Table(CHARACTERS, "Characters aboard", ("ship", *whose[1:], *aboard[0][1]), rows)]


def ship_fields(data: ShipsResult) -> list[Block]:
    names, (found, whose) = [each["name"] for each in data["fields"]], _listed_ships(data)
    specs = fields_of(system_named(data["system"]).ship)
    return [
        _field_table(data["fields"]),
        Table(
            "ships",
            "Every field",
            (*whose, *names),
            [
                [None if s[k] is None else _cell(s[k], specs.get(k)) for k in (*whose, *names)]
                for s in found
            ],
            detail=True,
            restates=True,
        ),
    ]


def _inline(rule: Written) -> str:
    return (
        "{ "
        + ", ".join(
            f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in rule.items()
        )
        + " }"
    )


def strategies(data: StrategiesResult) -> list[Block]:
    found, questions = data["strategies"], data["questions"]
    blocks: list[Block] = [
        Table(
            "strategies",
            f"Strategies of the {data['system']} system",
            ("name", "description"),
            [[s["name"], s["description"]] for s in found],
        )
    ]
    if found[1:]:
        return [
            *blocks,
            Text(
                "Add a strategy's name to this command to see it in full.",
                "note",
            ),
        ]
    lines = [f"[{json.dumps(found[0]['name'], ensure_ascii=False)}]"]
    for key in (key for key in questions if key in found[0]):
        lines += [f"{key} = [", *(f"  {_inline(rule)}," for rule in found[0][key]), "]"]
    return [*blocks, *([Text("\n".join(lines), "log")] if lines[1:] else [])]


def strategy_words(data: StrategiesResult) -> list[Block]:
    questions = data["questions"]
    lists = [
        [
            key,
            q["meaning"],
            ", ".join(q["options"]),
            "; ".join(
                f"{r['do']} if {r['when']}" if "when" in r else r["do"] for r in q["fallback"]
            )
            or "an error",
        ]
        for key, q in questions.items()
    ]
    theirs = {name.partition(".")[2] for name in data["names"] if name.startswith("enemy.")}
    names = [
        [name + (" *" if name in theirs else ""), meaning]
        for name, meaning in data["names"].items()
        if data["names"].get(name.partition(".")[2]) != meaning
    ]
    return [
        Table(
            "lists",
            "The lists that a strategy may have",
            ("list", "asked", "choices", "if no rule decides"),
            lists,
        ),
        Table(
            "names", "What a condition may read (* also as enemy.NAME)", ("name", "meaning"), names
        ),
    ]


def _scenes(data: RulesResult) -> list[Block]:
    if not (scenes := data.get("scenes")):
        return []
    keys = [
        [
            key["name"],
            data["scene"].get(key["name"], key["default"]) or None,
            key["allowed"],
            key["meaning"],
        ]
        for key in data["scene_keys"]
    ]
    return [
        Table(
            "scenes",
            "Scenes: --scene NAME",
            ("name", "question", "rounds"),
            [[name, each["question"], each["max_rounds"]] for name, each in scenes.items()],
        ),
        Table(
            "scene_keys",
            "Keys of a scene: --set scene.KEY=VALUE",
            ("key", "value", "allowed", "meaning"),
            keys,
        ),
    ]


def rules_file(data: RulesFileResult) -> list[Block]:
    """In a terminal it is the file and no more, so that it can be sent to one."""
    lines = [[each] for each in data["text"].splitlines()]
    return [
        Text(data["text"].rstrip(), "log"),
        Table("rules_file", data["name"], ("line",), lines, detail=True, restates=True),
    ]


def rules_in_brief(data: RulesResult) -> list[Block]:
    lists = {
        "Switches, for --set": [f"{key}={written(each)}" for key, each in data["rules"].items()],
        "Ship fields, for --set SHIP.FIELD=VALUE": [each["name"] for each in data["fields"]],
        "The numbers of your rules, for --set": [
            f"{k}={written(v)}" for k, v in data.get("numbers", {}).items()
        ],
        "House rules, for --rules or compare --variant": list(data["house_rules"]),
        "Scenes, for --scene": list(data.get("scenes", ())),
    }
    return [
        Text(f"What may be set in the {data['system']} system:", "lead"),
        *(Text(f"{title}: {', '.join(own)}", "item") for title, own in lists.items() if own),
        Text(
            "Add a scene's or a house rule's name to this command to see it as a file to edit.",
            "note",
        ),
    ]


def rules(data: RulesResult) -> list[Block]:
    switches = [
        [
            s["name"],
            _cell(data["rules"][s["name"]]),
            s["allowed"],
            s["meaning"] + (" (our ruling)" if s["ruling"] else ""),
        ]
        for s in data["switches"]
    ]
    house = [
        [
            name,
            data.get("about", {}).get(name)
            or (
                "; ".join(map(_inline, each["modifier"])) if "modifier" in each else settings(each)
            ),
        ]
        for name, each in data["house_rules"].items()
    ]
    targets = [
        [", ".join(name for name, _ in run), meaning]
        for meaning, run in groupby(data["modifiable"].items(), key=lambda each: each[1])
    ]
    own, title = [[_inline(each)] for each in data["modifiers"]], "Your modifiers"
    if extension := system_named(data["system"]).extension:
        own += [
            [f"{extension.noun} {name}: {json.dumps(each)}"]
            for name, each in cast(Written, data)[extension.key].items()
        ]
        title += f" and {extension.noun}s"
    for kind, rules_ in data.get("house", {}).items():
        named = rules_.items() if isinstance(rules_, dict) else enumerate(rules_, 1)
        own += [[f"{kind} {name}: {_inline(each)}"] for name, each in named]
        title = "Your house rules"
    return [
        Table(
            "rules",
            f"Switches of the {data['system']} system: --set KEY=VALUE",
            ("switch", "value", "allowed", "meaning"),
            switches,
        ),
        Table("yours", title, ("rule",), own),
        Table(
            "numbers",
            "The numbers of your rules: --set KEY=VALUE",
            ("key", "value"),
            [[key, _cell(each)] for key, each in data.get("numbers", {}).items()],
        ),
        _field_table(data["fields"]),
        Table(
            "effects",
            "What an action or a trigger may do to a ship, besides adding to a track",
            ("effect", "allowed", "meaning"),
            [[e["name"], e["allowed"], e["meaning"]] for e in data.get("effects", ())],
        ),
        Table("modifiable", "What a [[modifier]] may add to", ("to", "meaning"), targets),
        Table(
            "house_rules",
            "House rules worth trying: compare --variant NAME, or --rules NAME",
            ("name", "rule"),
            house,
        ),
        *_scenes(data),
        Text("Rulings that have no switch:"),
        *(Text(each, "item") for each in data["no_switch"]),
    ]
