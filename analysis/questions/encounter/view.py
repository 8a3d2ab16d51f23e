"""The result of `encounter`."""

from collections.abc import Sequence

from analysis.present import scene
from analysis.present.blocks import (
    ANSWER,
    Bars,
    Block,
    Lines,
    Picture,
    Table,
    Text,
    rounded,
    share,
)
from analysis.present.expert import skill_note
from analysis.present.sentences import pair_in
from analysis.questions.encounter.result import Encounter, EncounterResult, Wished
from analysis.results import Estimate
from sim.scenario.matchup import Matchup
from sim.scenario.wording.scenes import setting
from sim.scenario.wording.words import capital, listed, per_cent, spaced

_NUMBERS = ("No opponent", "One opponent", "Two opponents", "Three opponents")
_CHANCE = {
    "score": "A chance counts a draw, or a battle that both lose, as half a win.",
    "sink": "A chance counts wins alone.",
    "survive": "A chance counts wins and draws.",
}


def entries_of(data: EncounterResult) -> list[Encounter]:
    return data["encounters"] or data["nearest"]


def title_of(entry: Encounter) -> str:
    """Its ships, their changes and its script."""
    side = pair_in(entry["result"]).sides[1]
    changes = f" with {listed(entry['changes'])}" if entry["changes"] else ""
    return f"{side.some}{changes}, playing {spaced(side.strategy)}"


def names_of(entry: Encounter) -> tuple[str, str]:
    """For the two sides, beside that title."""
    party = pair_in(entry["result"]).sides[0]
    return "the party" if party.is_fleet else party.subject, "the enemy"


def _whole(share_: float) -> str:
    return f"{100 * share_:.3g}%"


def _span(rounds: list[int]) -> str:
    low, high = rounds
    return f"{low}{f' to {high}' * (high > low)} round{'s' * (high > 1)}"


def _wishes(wishes: Wished) -> dict[str, str]:
    said = {}
    if (win := wishes["win"]) is not None:
        low, high = max(win - wishes["tolerance"], 0), min(win + wishes["tolerance"], 1)
        said["win"] = f"a chance of {_whole(low)} to {_whole(high)}"
    if rounds := wishes["rounds"]:
        said["rounds"] = f"a battle of {_span(list(rounds))} at least half of the time"
    if hurt := wishes["hurt"]:
        said["hurt"] = f"{_whole(hurt[0])} to {_whole(hurt[1])} of its hull used up"
    return said


def _how_played(data: EncounterResult) -> str:
    own = entries_of(data)[0]["result"]["strategies"]["a"]
    if "skill" in own:
        return "with ordinary players"
    return f"playing {spaced(own['name'])}" if "action" in own else "played well"


def verdict(data: EncounterResult) -> str:
    first, wishes, count = entries_of(data)[0], _wishes(data["wishes"]), len(data["encounters"])
    own, other = pair_in(first["result"]).sides
    party = f"{own.subject}, {_how_played(data)},"
    if not wishes:
        chances = sorted(each["score"]["value"] for each in entries_of(data))
        ends = list(dict.fromkeys(map(per_cent, (chances[0], chances[-1]))))
        depends = ", depending on the script that it meets" if ends[1:] else ""
        return f"Against {other.some}, {party} has a chance of {' to '.join(ends)}{depends}."
    gives = "give" if count > 1 else "gives" if count else "that was tried gives"
    said = f"{_NUMBERS[count]} {gives} {party} {listed(list(wishes.values()))}."
    if count:
        is_short = count < len(_NUMBERS) - 1 and data["search"]["b"] is None
        return f"{said} No further kind of opponent that was tried does." if is_short else said
    has = {
        "win": f"the chance is {per_cent(first['score']['value'])}",
        "rounds": f"only {per_cent(first['in_rounds']['value'])} of battles last that long",
        "hurt": f"{per_cent(first['hurt']['value'])} of its hull is used up",
    }
    return f"{said} The nearest is {title_of(first)}, against which {listed([has[key] for key in data['unmet']])}."


def odds_of(data: EncounterResult, entry: Encounter) -> dict[str, Estimate]:
    """Under the heading that each has."""
    rounds, is_whole = data["wishes"]["rounds"], "advised" in entry
    return {
        "chance": entry["score"],
        "if careless": entry["careless"]["score"],
        **(
            {"if perfect": entry["perfect"], "with the advice": entry["advised"]["score"]}
            if is_whole
            else {}
        ),
        "against its best": entry["best"]["score"],
        **({f"lasts {_span(list(rounds))}": entry["in_rounds"]} if rounds else {}),
        "hull used": entry["hurt"],
    }


def how_it_goes(entry: Encounter) -> str:
    return scene.verdict(entry["result"], Matchup.from_dict(entry["result"]), names_of(entry))


def worth_of_advice(entry: Encounter) -> str:
    said = f"Following that, the party's chance is {per_cent(entry['advised']['score']['value'])}."
    if not (mistake := entry["advised"]["mistake"]):
        return said
    return f"{said} The costliest mistake is {mistake['text']}, which makes it {per_cent(mistake['score']['value'])}."


def _advice(entry: Encounter) -> list[Block]:
    if "advice" not in entry:
        return []
    return [
        Text("Advice for the party (an earlier line comes first):", "heading"),
        *(Text(line, "item") for line in entry["advice"]),
        Text(worth_of_advice(entry), "aside"),
    ]


def assumptions(data: EncounterResult) -> list[str]:
    own = entries_of(data)[0]["result"]["strategies"]["a"]
    return [*([skill_note(own["skill"])] if "skill" in own else []), _CHANCE[data["goal"]]]


def method(data: EncounterResult) -> str:
    return (
        "Careless players attack or run at once, and spend all that they have. Against its best, the "
        f"enemy leaves its script and plays well. {data['search']['candidates']} opponents were tried, "
        f"and these were then confirmed with {entries_of(data)[0]['result']['battles']:,} battles on fresh dice."
    )


def the_scene(data: EncounterResult) -> str:
    first = entries_of(data)[0]
    return setting(Matchup.from_dict(first["result"]), names_of(first))


def answer(data: EncounterResult) -> list[Block]:
    entries = entries_of(data)
    odds = [odds_of(data, each) for each in entries]
    columns = list(odds[0])[:3]
    rows = [
        [number, title_of(entry), *(rounded(own[key]) for key in columns)]
        for number, (entry, own) in enumerate(zip(entries, odds, strict=True), 1)
    ]
    printing = "--out scene.html writes a page to print, with how to play each opponent."
    return [
        Text(verdict(data), "lead"),
        Table(
            ANSWER,
            "The opponents" if data["encounters"] else "The nearest",
            ("", "opponent", *columns),
            rows,
        ),
        Text(f"Against the first: {how_it_goes(entries[0])}", is_spare=True),
        *_advice(entries[0]),
        Text(" ".join(assumptions(data)), "note"),
        Text(printing, "note", is_spare=True),
    ]


def _by_skill(entries: Sequence[Encounter]) -> Picture:
    names = [f"{number}. {title_of(each)}" for number, each in enumerate(entries, 1)]
    chart: Bars | Lines
    if "by_skill" in entries[0]:
        curves = {
            name: ([round(100 * at["skill"]) for at in own], [at["score"] for at in own])
            for name, own in zip(names, (each["by_skill"] for each in entries), strict=True)
        }
        chart = Lines(
            {"": curves},
            "rounds in 100 that the party plays well",
            "the party's chance",
            shares=True,
        )
    else:
        plays = {
            "if careless": [e["careless"]["score"] for e in entries],
            "chance": [e["score"] for e in entries],
        }
        chart = Bars(names, plays, "the party's chance", shares=True)
    return Picture("encounter", "From careless to perfect", chart)


def details(data: EncounterResult) -> list[Block]:
    entries, blocks = entries_of(data), list[Block]()
    odds = [odds_of(data, each) for each in entries]
    for number, entry in enumerate(entries, 1):
        blocks += [
            Text(f"{number}. {capital(title_of(entry))}", "heading"),
            Text(f"{how_it_goes(entry)} How to play the opponent:"),
            *(Text(line, "item") for line in entry["how_to_play"]),
            *(_advice(entry) if number > 1 else ()),
            Text(f"  {entry['command']}", "log"),
        ]
    rows = [
        [entry["b"], "; ".join(entry["changes"]), *map(share, own.values()), entry["command"]]
        for entry, own in zip(entries, odds, strict=True)
    ]
    return [
        *blocks,
        _by_skill(entries),
        Table(
            "encounter",
            "With 95% intervals",
            ("b", "changes", *odds[0], "command"),
            rows,
            detail=True,
        ),
        Text(the_scene(data), "note"),
        Text(method(data), "note"),
    ]
