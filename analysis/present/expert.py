"""What results say of `expert`: how it came to play, and how far to trust it."""

from collections.abc import Mapping
from typing import Any, cast

from analysis.experiments.experts import NO_EFFORT
from analysis.present.blocks import Block, Table, Text, decimal, score
from analysis.results import Slack
from sim.core.driver import SIDES
from sim.scenario.strategy.lists import UNTRAINED

LARGE_SLACK = 0.03
SLACK = "Slack: the score that a challenger, trained against that side's play, gains"
# A margin in words, where {points} is as "2 points" and {number} as "2".
ONE_SCORE = "That is good to about {points} in 100."
EACH_SCORE = "Each score is good to about {points} in 100."
LEARNED = "Learned play is strong, but not perfect."
LEARNED_APART = (
    f"{LEARNED} Each variant has its own, and the intervals include the luck of training."
)
_BLIND_SPOTS = "A challenger may miss a gain, so the true slack can be larger."
_UNTRAINED = (
    "Warning: expert has not trained for this. It plays well near the published rules, but far from "
    "them a score can be 0.3 out. It never takes an action that a house rule adds."
)


def slack_in(data: Mapping[str, object]) -> Slack | None:
    return cast(Slack | None, data.get("slack"))


def leaning(data: Mapping[str, Any]) -> str:
    """For the verdict: what a script gives away, if that is much. It begins with a space."""
    said, slack = "", slack_in(data)
    for key, other in zip(SIDES, SIDES[::-1], strict=True):
        if slack and slack[key]["value"] >= LARGE_SLACK and slack[key]["low"] > 0:
            gain, replaced = decimal(slack[key]["value"], 2), data["strategies"][other]
            if replaced["description"] != UNTRAINED.description:
                said += f" That leans on {replaced['name']}: better play gains side {other} at least {gain} of score."
    return said


def good_to(data: Mapping[str, Any], words: str = EACH_SCORE) -> str:
    """The margin in words, for the verdict. It begins with a space, unless it is empty."""
    if (margin := data.get("margin", 0)) == 0 or is_untrained(data):
        return ""
    if margin is None:
        return " We cannot tell how far perfect play would be from this."
    points = max(round(100 * margin), 1)
    return " " + words.format(number=points, points=f"{points} point{'s' if points > 1 else ''}")


def slack_table(data: Mapping[str, Any]) -> list[Block]:
    is_learned = bool(data.get("experts")) or data.get("margin", 0) != 0
    if not (slack := slack_in(data)) or not (is_learned or leaning(data)):
        return []
    rows = [[f"{key}, {data[key]}", score(slack[key])] for key in SIDES]
    table = Table("slack", SLACK, ("side", "slack"), rows)
    return [table, Text(_BLIND_SPOTS, "note")] if is_learned else [table]


def is_untrained(data: Mapping[str, Any]) -> bool:
    return data.get("effort") == NO_EFFORT and bool(data.get("trainings"))


def untrained_warning(data: Mapping[str, Any]) -> list[Block]:
    return [Text(_UNTRAINED, "item")] * is_untrained(data)


def experts_note(data: Mapping[str, Any], learned: str) -> list[Block]:
    if "experts" not in data or is_untrained(data):
        return []
    if not data["experts"]:
        if data.get("margin"):
            return [Text("Here expert plays the solution of a slightly simpler duel.", "note")]
        return [Text("Here expert is the solver's play, which cannot be bettered.", "note")]
    return [Text(learned, "note")]
