"""A voyage as pages to print: the night at a glance, and a handout for each leg."""

from collections.abc import Iterator, Mapping
from typing import Any

from analysis.present.blocks import Table, Text
from analysis.present.expert import good_to
from analysis.present.html import templates
from analysis.present.sentences import dice_note, pair_in
from analysis.questions.encounter.handout import house_rules, stat_blocks
from analysis.questions.voyage import view
from analysis.questions.voyage.result import Adjustment, LegResult, Page, VoyageResult
from analysis.questions.voyage.words import leg_named, rest_in_words
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.parts import HULL
from sim.scenario.wording.scenes import setting
from sim.scenario.wording.words import capital, listed, per_cent

_AIMS = {"battered": "to ease it", "fresh": "to stiffen it"}
_ALIKE = (
    "The party arrives much the same every time, neither battered nor fresh, so change nothing."
)


def _adjusting(adjustments: Mapping[str, Adjustment]) -> Iterator[str]:
    for name, each in adjustments.items():
        arrives = f"If the party arrives {name}, as with {each['arrival']},"
        if each["changes"]:
            aim = "for the usual odds" if each["is_enough"] else f"{_AIMS[name]} in part"
            yield f"{arrives} give the enemy {listed(each['changes'])}, {aim}."
        elif each["is_enough"]:
            yield f"{arrives} change nothing: its odds are near the usual."
        else:
            yield f"{arrives} no small change to the enemy restores the usual odds."


def _odds(data: VoyageResult, leg: LegResult) -> str:
    if (chance := leg["chance"]["value"]) is None:
        return "No voyage that was played got this far."
    reached, has = per_cent(leg["reached"]["value"]), view.going_in(data, leg)
    said = f"passes {per_cent(chance)} of the time"
    said += f", and wins {per_cent(leg['won']['value'] or 0)}" if leg["optional"] else ""
    if leg is data["legs"][0]:
        return f"The party {said}."
    left = listed([f"{has.pop(HULL)} of its {HULL}", *(f"{has[key]} {key}" for key in has)])
    return (
        f"The party gets here on {reached} of nights, on average with {left}. Once here, it {said}."
    )


def _leg(data: VoyageResult, leg: LegResult, page: Page) -> dict[str, Any]:
    matchup, is_first = Matchup.from_dict(leg["matchup"]), leg is data["legs"][0]
    may_vary = not is_first and leg["chance"]["value"] is not None
    return {
        "title": capital(leg_named(leg)),
        "enemy": capital(view.enemy_of(leg)),
        "rest": rest_in_words(matchup.system, leg["rest"], leg["gain"]),
        "setting": setting(matchup, ("the party", "the enemy")),
        "is_optional": leg["optional"],
        "house_rules": house_rules(matchup),
        "ships": list(stat_blocks(matchup, 1)),
        "how_to_play": page["how_to_play"],
        "odds": _odds(data, leg),
        "adjusting": list(_adjusting(page["adjustments"])) or [_ALIKE] * may_vary,
        "advice": page["advice"],
        "typical": page["typical"]["lines"] if page["typical"] else [],
    }


def handout(data: VoyageResult) -> str:
    first, blocks, pages = data["legs"][0]["matchup"], view.answer(data), data["pages"]
    assert pages
    said = [view.worth_of_planning(data), *data["advice"]]
    if advised := pages["advised"]:
        said.append(
            f"A party that follows each leg's advice gets through {per_cent(advised['value'])} of the time."
        )
    luck = [each.text for each in dice_note(blocks) if isinstance(each, Text)]
    return (
        templates()
        .get_template("voyage.html")
        .render(
            title=data["voyage"]["title"] or f"{capital(pair_in(first).sides[0].bare)}: a voyage",
            verdict=view.verdict(data),
            start=view.where_it_stands(data),
            table=next(each for each in blocks if isinstance(each, Table)),
            advice=list(filter(None, said)),
            party=list(stat_blocks(Matchup.from_dict(first), 0)),
            legs=[_leg(data, *each) for each in zip(data["legs"], pages["legs"], strict=True)],
            notes=[
                *view.assumptions(data),
                good_to(data, view.MARGIN).strip(),
                *luck,
                *data["notes"],
            ],
        )
    )
