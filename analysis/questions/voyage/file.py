"""A voyage as a file, with the enemies that were picked. It names no other file, so it can go anywhere."""

from collections.abc import Mapping, Sequence
from typing import Any, cast

from analysis.present.render import toml_text
from analysis.questions.voyage.result import VoyageResult
from analysis.results import Inputs
from sim.scenario.scene.definition import SCENE
from sim.scenario.settings.characters import CHARACTERS
from sim.scenario.settings.fields import fields_of, plain
from sim.scenario.strategy.lists import SKILL
from sim.scenario.voyage.keys import LEG, OPTIONAL, REST
from sim.system import System, system_named


def _for_toml(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _for_toml(each) for key, each in value.items()}
    return (
        list(map(_for_toml, value))
        if isinstance(value, list)
        else "none"
        if value is None
        else value
    )


def stated(table: Mapping[str, Any]) -> dict[str, Any]:
    """Without the keys that a voyage's file may leave out, as they are empty, 0 or false."""
    return {key: each for key, each in table.items() if each}


def _sheet(ship: Mapping[str, Any], system: System) -> dict[str, Any]:
    usual = {key: plain(spec.default) for key, spec in fields_of(system.ship).items()}
    own = {key: each for key, each in ship.items() if key in usual and each != usual[key]}
    if CHARACTERS in own:
        aboard = fields_of(system.ship)[CHARACTERS].read(CHARACTERS, own[CHARACTERS])
        own[CHARACTERS] = [each.stated for each in aboard]
    return own


def _layers(layers: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """As `scene`, `rules` and `set`, which are read in that order."""
    rest, found = [each for each in layers if each], dict[str, Any]()
    if rest and rest[0].keys() == {SCENE}:
        found[SCENE] = rest.pop(0)[SCENE]
    has_no_table = rest and not any(isinstance(each, Mapping | list) for each in rest[-1].values())
    last = rest.pop() if has_no_table else {}
    return found | stated({"rules": rest, "set": last})


def as_toml(data: VoyageResult) -> str:
    inputs, voyage = cast(Inputs, cast(Any, data)["inputs"]), data["voyage"]
    system = system_named(data["system"])
    assert system.voyaging
    legs = [
        stated({"name": each["name"], "enemy": each["enemy"], REST: number and each["rest"]})
        | stated({OPTIONAL: each["optional"], system.voyaging.purse: each["gain"]})
        | _layers(each["layers"])
        for number, each in enumerate(voyage["legs"])
    ]
    scripts = (dict(each) for each in inputs["strategies"] if "action" in each)
    effort = cast(Any, data).get("effort")
    table = {
        **stated({"title": voyage["title"], "party": voyage["party"], "after": voyage["after"]}),
        **stated({"effort": effort != "normal" and effort}),
        **({"skill": inputs["skill"]} if inputs["skill"] != SKILL else {}),
        **({"expert": inputs["expert"]} if inputs["expert_is_chosen"] else {}),
        **_layers(inputs["rules"]),
        **stated({"left": voyage["left"]}),
        LEG: legs,
        **stated({"ships": {each["name"]: _sheet(each, system) for each in inputs["ships"]}}),
        **stated({"strategies": {each.pop("name"): stated(each) for each in scripts}}),
    }
    return toml_text(_for_toml(table), system.name, "the command voyage.")
