"""The result of `encounter`."""

from analysis.present import scene
from analysis.present.blocks import Bars, Block, Picture, Table, Text, percent, share
from analysis.present.sentences import pair_in
from analysis.questions.encounter.result import Encounter, EncounterResult, Wished
from analysis.results import Estimate
from sim.scenario.matchup import Matchup
from sim.scenario.wording.scenes import setting
from sim.scenario.wording.words import listed

_NUMBERS = ("No opponent", "One opponent", "Two opponents", "Three opponents")
_CHANCE = {
    "score": "A chance counts a draw, or a battle that both lose, as half a win.",
    "sink": "A chance counts wins alone.",
    "survive": "A chance counts wins and draws.",
}


def entries_of(data: EncounterResult) -> list[Encounter]:
    return data["encounters"] or data["nearest"]


def title_of(entry: Encounter) -> str:
    return entry["b"] + (f", with {listed(entry['changes'])}" if entry["changes"] else "")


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


def verdict(data: EncounterResult) -> str:
    first, wishes, count = entries_of(data)[0], _wishes(data["wishes"]), len(data["encounters"])
    party = pair_in(first["result"]).sides[0].subject
    if not wishes:
        chances = sorted(each["score"]["value"] for each in entries_of(data))
        ends = dict.fromkeys(map(percent, (chances[0], chances[-1])))
        return (
            f"Against {first['b'].rpartition(':')[0]}, {party} has a chance of {' to '.join(ends)}"
            f"{', depending on the script that it meets' * (len(ends) > 1)}."
        )
    said = f"{_NUMBERS[count]}{' that was tried' * (not count)} give{'s' * (count < 2)} {party} {listed(list(wishes.values()))}."
    if count:
        short = count < len(_NUMBERS) - 1 and data["search"]["b"] is None
        return said + " No further kind of opponent that was tried does." * short
    has = {
        "win": f"the chance is {percent(first['score']['value'])}",
        "rounds": f"{percent(first['in_rounds']['value'])} of battles last that long",
        "hurt": f"{percent(first['hurt']['value'])} of its hull is used up",
    }
    missed = listed([f"--{key} ({has[key]})" for key in data["unmet"]])
    return f"{said} The nearest is {title_of(first)}. It misses {missed}."


def odds_of(data: EncounterResult, entry: Encounter) -> dict[str, Estimate]:
    """Under the heading that each has."""
    rounds = data["wishes"]["rounds"]
    return {
        "chance": entry["score"],
        "if careless": entry["careless"]["score"],
        "against its best": entry["best"]["score"],
        **({f"lasts {_span(list(rounds))}": entry["in_rounds"]} if rounds else {}),
        "hull used": entry["hurt"],
    }


def method(data: EncounterResult) -> str:
    first = entries_of(data)[0]
    return (
        f"The party plays {data['a'].rpartition(':')[2]}; if careless, {first['careless']['strategy']}. "
        f"Against its best, the opponent leaves its script for expert. {_CHANCE[data['goal']]} "
        f"{data['search']['candidates']} opponents were tried, and these were then confirmed with "
        f"{first['result']['battles']:,} battles on fresh dice."
    )


def encounter(data: EncounterResult) -> list[Block]:
    entries = entries_of(data)
    odds = [odds_of(data, each) for each in entries]
    blocks: list[Block] = [
        Text(verdict(data), "lead"),
        Table(
            "summary",
            "The opponents" if data["encounters"] else "The nearest",
            ("opponent", *odds[0]),
            [
                [title_of(entry), *(share(each["value"]) for each in own.values())]
                for entry, own in zip(entries, odds, strict=True)
            ],
        ),
    ]
    for number, entry in enumerate(entries, 1):
        matchup = Matchup.from_dict(entry["result"])
        blocks += [
            Text(f"{number}. {title_of(entry)}", "heading"),
            Text(f"{scene.verdict(entry['result'], matchup)} How to play the opponent:"),
            *(Text(line, "item") for line in entry["how_to_play"]),
            Text(f"  {entry['command']}", "log"),
        ]
    plays = {key: [own[key] for own in odds] for key in list(odds[0])[:3]}
    chart = Bars(list(map(title_of, entries)), plays, "the party's chance", shares=True)
    rows = [
        [entry["b"], "; ".join(entry["changes"]), *map(share, own.values()), entry["command"]]
        for entry, own in zip(entries, odds, strict=True)
    ]
    return [
        *blocks,
        Picture("encounter", "How much it hangs on the play", chart),
        Table(
            "encounter",
            "With 95% intervals",
            ("b", "changes", *odds[0], "command"),
            rows,
            detail=True,
        ),
        Text(setting(matchup), "note"),
        Text(
            f"{method(data)} --out scene.html writes a page to print.",
            "note",
            in_browser=method(data),
        ),
    ]
