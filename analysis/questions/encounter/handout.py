"""An encounter as one page to print, and to take to the table."""

from collections.abc import Iterator
from typing import Any

from analysis.present.html import templates
from analysis.present.sentences import in_points
from analysis.questions.encounter import view as encounter
from analysis.questions.encounter.result import Encounter, EncounterResult
from analysis.stats.estimates import reach
from analysis.stats.summary import look_up
from sim.scenario.matchup import Matchup
from sim.scenario.wording.house_rules import rules_for_all, stunts
from sim.scenario.wording.names import Named
from sim.scenario.wording.settings import switches_changed
from sim.scenario.wording.words import capital, per_cent, spaced


def stat_blocks(matchup: Matchup, side: int) -> Iterator[dict[str, Any]]:
    """Ships that are alike share one, with a row to tick for each."""
    assert matchup.system.encounters
    own, alike = matchup.sides[side], dict[Any, list[int]]()
    for index, ship in enumerate(own.ships):
        alike.setdefault((ship, tuple(stunts(matchup, side, index))), []).append(index)
    for (ship, own_rules), places in alike.items():
        yield {
            "name": ship.name,
            "block": matchup.system.encounters.stat_block(ship, matchup.rules),
            "stunts": own_rules,
            "numbers": [index + 1 if own.ships[1:] else "" for index in places],
        }


def house_rules(matchup: Matchup) -> str:
    """The switches that are neither the usual ones nor a built-in scene's, and rules for every ship."""
    changed = switches_changed(matchup.rules, matchup.system, matchup.scene)
    return ". ".join(map(capital, [*changed, *rules_for_all(matchup)]))


def _curve(entry: Encounter) -> list[dict[str, Any]]:
    """The points of the small picture, each as shares of its width and its height."""
    own = entry["result"]["strategies"]["a"].get("skill")
    names = {0: "careless", 1: "perfect"} | ({own: "ordinary"} if own and own < 1 else {})
    return [
        {
            "x": at["skill"],
            "y": at["score"]["value"],
            "name": names.get(at["skill"]),
            "text": per_cent(at["score"]["value"]),
        }
        for at in entry.get("by_skill", ())
    ]


def handout(data: EncounterResult) -> str:
    opponents = []
    for entry in encounter.entries_of(data):
        result, matchup = entry["result"], Matchup.from_dict(entry["result"])
        costs = [
            f"{metric.label} {found['value']:.1f}"
            for metric in matchup.metrics["a"]
            if metric.key.startswith("cost.")
            and (found := look_up(result["metrics"]["a"], metric.key))
            and (found["value"] or 0) >= 0.05
        ]
        odds = encounter.odds_of(data, entry)
        pictured = ("if careless", "if perfect", "with the advice") if "by_skill" in entry else ()
        opponents.append(
            {
                "title": capital(encounter.title_of(entry)),
                "ships": list(stat_blocks(matchup, 1)),
                "how_to_play": entry["how_to_play"],
                "odds": [
                    (key, per_cent(each["value"]))
                    for key, each in odds.items()
                    if key not in pictured
                ],
                "curve": _curve(entry),
                "verdict": encounter.how_it_goes(entry),
                "costs": ", ".join(costs),
                "advice": entry.get("advice", ()),
                "worth": encounter.worth_of_advice(entry) if "advice" in entry else "",
                "typical": entry["typical"]["lines"],
            }
        )
    shown = (
        own
        for entry in encounter.entries_of(data)
        for own in encounter.odds_of(data, entry).values()
    )
    luck = f"The luck of the dice could move a figure by {in_points(max(map(reach, shown)))}."
    return (
        templates()
        .get_template("handout.html")
        .render(
            title=f"{capital(Named.of(matchup.sides[0]).bare)}: {spaced((matchup.scene and matchup.scene.name) or 'the scene')}",
            verdict=encounter.verdict(data),
            setting=encounter.the_scene(data),
            house_rules=house_rules(matchup),
            party=list(stat_blocks(matchup, 0)),
            opponents=opponents,
            notes=[*encounter.assumptions(data), encounter.method(data), luck, *data["notes"]],
        )
    )
