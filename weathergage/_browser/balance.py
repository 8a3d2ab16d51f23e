"""What is broken in the roster, and the fix for a roster or a pair, as changes to the setup."""

from typing import Any, cast

from analysis.questions.overview.view import what_is_broken
from analysis.questions.tune.answer import change
from analysis.questions.tune.axes import under
from analysis.questions.tune.result import Proposal, TuneResult
from sim.core.driver import SIDES
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import written
from sim.scenario.wording.words import capital
from weathergage._browser.questions import Call, overview_of, tuning_of
from weathergage._browser.relay import whole
from weathergage._browser.setup import Setup, among, files_of
from weathergage._browser.shown import shown
from weathergage._commands import KINDS


def broken(view: str, setup: Setup) -> dict[str, Any]:
    with among(files_of(setup)):
        data = cast(Any, whole(overview_of(setup))._data)
    return {"blocks": shown(what_is_broken(data)[1:])}


def _for_the_sides(call: Call, before: Scenario, entry: Proposal) -> dict[str, Any]:
    """A change to a class becomes one to each of these ships, since only that outranks their own."""
    after = under(before, entry["house_rules"]).changed(entry["set"])
    found = {key: each for key, each in entry["set"].items() if not before.keys.whose(key)}
    for key, text in zip(SIDES, call.sides, strict=True):
        ships = (each.side(text, key).ships for each in (before, after))
        for number, (was, now) in enumerate(zip(*ships, strict=True), 1):
            changed = (item for item in now.written.items() if item[1] != was.written[item[0]])
            found |= {f"{key}.{number}.{field}": value for field, value in changed}
    return found


def _edits(call: Call, data: TuneResult, entry: Proposal) -> dict[str, Any]:
    """A class is edited in the table of ships, unless a rule has set that stat."""
    scenario, table = call.scenario(), dict[str, dict[str, str]]()
    if call.sides:
        settings = _for_the_sides(call, scenario, entry)
    else:
        settings = dict(entry["set"])
        for key in settings.keys() - scenario.settings.in_one_layer.values.keys():
            whom, _, field = key.rpartition(".")
            name = scenario.keys.ship(whom.removeprefix("ship.")).name
            table.setdefault(name, {})[field] = written(settings.pop(key))
    scene = data.get("scene") if not scenario.settings.scene else None
    return {
        "words": capital(change(entry, data)),
        "set": {key: written(each) for key, each in settings.items()},
        "table": table,
        "house": entry["house_rules"],
        "scene": scene["name"] if scene else "",
    }


def fix(view: str, setup: Setup) -> dict[str, Any]:
    """If it is cancelled, it gives the best so far."""
    with among(files_of(setup)):
        call = tuning_of(view, setup)
        data = cast(TuneResult, whole(call)._data)
        entries = (each for each in data["proposals"] or data["nearest"][:1] if each["size"])
        proposals = [_edits(call, data, each) for each in entries]
    told = KINDS["tune"].told(data)
    return {"blocks": shown(told), "proposals": proposals, "command": call.command}
