"""What results say of `expert`: how it came to play, and how far to trust it."""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from analysis.experiments.experts import NO_EFFORT
from analysis.present.blocks import Block, Label, Table, Text, score
from analysis.present.sentences import in_points, pair_in
from analysis.results import Sides, Slack
from sim.core.driver import SIDES
from sim.scenario.strategy.lists import SKILL, UNTRAINED
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.words import per_cent, spaced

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


def leaning(data: Mapping[str, Any], pair: SideNames) -> str:
    """For the verdict: what a script gives away, if that is much. It begins with a space."""
    said, slack = "", slack_in(data)
    for side, (key, other) in enumerate(zip(SIDES, SIDES[::-1], strict=True)):
        if slack and slack[key]["value"] >= LARGE_SLACK and slack[key]["low"] > 0:
            gain, replaced = in_points(slack[key]["value"]), data["strategies"][other]
            if replaced["description"] != UNTRAINED.description:
                said += f" That leans on {spaced(replaced['name'])}: better play gains {pair[1 - side]} at least {gain}."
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
    pair = pair_in(cast(Sides, data))
    if not (slack := slack_in(data)) or not (is_learned or leaning(data, pair)):
        return []
    rows = [
        [Label(f"{key}, {data[key]}", pair.heading(side)), score(slack[key])]
        for side, key in enumerate(SIDES)
    ]
    table = Table("slack", SLACK, ("side", "slack"), rows)
    return [table, Text(_BLIND_SPOTS, "note")] if is_learned else [table]


def is_untrained(data: Mapping[str, Any]) -> bool:
    return data.get("effort") == NO_EFFORT and bool(data.get("trainings"))


def untrained_warning(data: Mapping[str, Any]) -> list[Block]:
    return [Text(_UNTRAINED, "warning")] if is_untrained(data) else []


def experts_note(data: Mapping[str, Any], learned: str) -> list[Block]:
    if "experts" not in data or is_untrained(data):
        return []
    if not data["experts"]:
        if data.get("margin"):
            return [Text("Strong play here is the solution of a slightly simpler duel.", "note")]
        return [Text("Strong play here is the solver's, which cannot be bettered.", "note")]
    return [Text(learned, "note")]


def skill_note(skill: float) -> str:
    share = "three rounds in four" if skill == SKILL else f"in {per_cent(skill)} of rounds"
    said = f"Ordinary players play well {share}, and carelessly in the rest."
    ours = "That share is" if skill == SKILL else "The usual share, three in four, is"
    return f"{said} {ours} our assumption, and was not measured at any table."


def ordinary_note(matchups: Iterable[Mapping[str, Any]]) -> list[Block]:
    played = (own for each in matchups for own in each["strategies"].values())
    skills = {own["skill"] for own in played if "skill" in own}
    return [Text(skill_note(each), "note") for each in skills]
