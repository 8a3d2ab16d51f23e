"""One battle as its turns, each with how the ships stand after it."""

from collections.abc import Mapping
from typing import Any

from analysis.questions.battle.log import plain_names
from analysis.results import ReplayResult
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup


def _begins_a_turn(event: Mapping[str, Any], before: Mapping[str, Any] | None) -> bool:
    """An event that is nobody's belongs to the turn before it."""
    keys = ("round", "side", "ship")
    if before is None or event["round"] != before["round"]:
        return True
    return "side" in event and any(event.get(key) != before.get(key) for key in keys)


def turns_of(data: ReplayResult) -> list[dict[str, Any]]:
    """Each has only the ships that it changed, by their places in the battle."""
    matchup = Matchup.from_dict(data)
    assert matchup.system.encounters
    standings = matchup.system.encounters.standings(matchup, data["events"])
    turns: list[dict[str, Any]] = []
    opener = None
    for event, changed in zip(data["events"], standings, strict=True):
        if _begins_a_turn(event, opener):
            opener = event
            turns.append({"round": event["round"], "events": [], "ships": {}})
        lines = [plain_names(each, matchup) for each in (event["text"], *event["details"])]
        turns[-1]["events"].append(lines)
        for (side, index), standing in changed.items():
            name = plain_names(f"{matchup.sides[side].ship_label(index)} ({SIDES[side]})", matchup)
            turns[-1]["ships"][matchup.places.index((side, index))] = {
                "name": name,
                **standing._asdict(),
            }
    return turns
