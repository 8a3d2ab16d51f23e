"""An encounter as one page to print, and to take to the table."""

from collections.abc import Iterator
from typing import Any

from analysis.present import scene
from analysis.present.blocks import percent, settings, share
from analysis.present.html import templates
from analysis.questions.encounter import view as encounter
from analysis.questions.encounter.result import EncounterResult
from analysis.stats.summary import look_up
from sim.scenario.matchup import Matchup
from sim.scenario.wording.house_rules import rules_for_all, stunts
from sim.scenario.wording.scenes import setting


def _stat_blocks(matchup: Matchup, side: int) -> Iterator[dict[str, Any]]:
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


def _house_rules(matchup: Matchup) -> str:
    """The switches that are neither the usual ones nor a built-in scene's, and rules for every ship."""
    system = matchup.system
    assert system.scenes and matchup.scene
    usual = {**system.rules().written, **system.scenes.built_in.get(matchup.scene.name, {})}
    changed = {key: each for key, each in matchup.rules.written.items() if each != usual[key]}
    return ". ".join(([settings(changed)] if changed else []) + rules_for_all(matchup))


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
        odds = encounter.odds_of(data, entry).items()
        opponents.append(
            {
                **entry,
                "title": encounter.title_of(entry),
                "ships": list(_stat_blocks(matchup, 1)),
                "odds": [(key, percent(each["value"]), share(each).interval) for key, each in odds],
                "verdict": scene.verdict(result, matchup),
                "costs": ", ".join(costs),
            }
        )
    return (
        templates()
        .get_template("handout.html")
        .render(
            title=f"{matchup.sides[0].fleet}: {(matchup.scene and matchup.scene.name) or 'the scene'}",
            verdict=encounter.verdict(data),
            setting=setting(matchup),
            house_rules=_house_rules(matchup),
            party=list(_stat_blocks(matchup, 0)),
            opponents=opponents,
            notes=[encounter.method(data), *data["notes"]],
        )
    )
