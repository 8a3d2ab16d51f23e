"""One battle, roll by roll."""

from collections import Counter
from itertools import groupby

from analysis.present.blocks import Bars, Block, Picture, Table, Text
from analysis.present.sentences import captain_note, pair_in
from analysis.results import Reading, ReplayResult
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.scenes import feat
from sim.scenario.wording.words import spaced


def plain_names(text: str, matchup: Matchup) -> str:
    """A replay marks every ship with its side, which only ships of one name need."""
    labels = [[side.ship_label(n) for n in range(len(side.ships))] for side in matchup.sides]
    for key, own, other in zip(SIDES, labels, labels[::-1], strict=True):
        for label in sorted(set(own) - set(other), key=lambda each: (-len(each), each)):
            text = text.replace(f"{label} ({key})", label)
    return text


def how_it_ends(data: ReplayResult, matchup: Matchup) -> str:
    """A clause that says who won, how and when."""
    ending, when = data["ending"], f"in round {data['rounds']}"
    if data["outcome"] not in SIDES:
        outcome = "both sides are lost" if data["outcome"] == "both_lost" else "it ends undecided"
        return f"{outcome}, {when} ({matchup.endings[ending]})"
    side = SIDES.index(data["outcome"])
    if matchup.scene:
        return f"{SideNames.of(matchup)[side]} {feat(matchup, side, ending)}, {when}"
    return f"{SideNames.of(matchup)[side]} wins, {when} ({matchup.endings[ending]})"


def replay(data: ReplayResult) -> list[Block]:
    matchup = Matchup.from_dict(data)
    lead = f"Battle {data['battle']} of {SideNames.of(matchup).title}, seed {data['seed']}: {how_it_ends(data, matchup)}."
    return [Text(lead, "lead"), *rounds_of(data, matchup), *captain_note(data)]


def rounds_of(data: ReplayResult, matchup: Matchup) -> list[Block]:
    blocks: list[Block] = []
    for round_, happened in groupby(data["events"], key=lambda event: event["round"]):
        lines = [
            line
            for e in happened
            for line in (f"  {e['text']}", *(f"      {each}" for each in e["details"]))
        ]
        text = "\n".join([f"Round {round_}" if round_ else "Start", *lines])
        blocks.append(Text(plain_names(text, matchup), "log"))
    return [*blocks, Text(f"Result: {how_it_ends(data, matchup)}.")]


def events_of(data: ReplayResult) -> Table:
    rows = [
        [
            e["round"],
            e["kind"],
            e.get("side"),
            e.get("action"),
            " ".join([e["text"], *e["details"]]),
        ]
        for e in data["events"]
    ]
    columns = ("round", "kind", "side", "action", "text")
    return Table("replay", "Events", columns, rows, detail=True, restates=True)


def events(data: ReplayResult) -> list[Block]:
    pair, found = pair_in(data), data["events"]
    taken = Counter((e["side"], action) for e in found if (action := e.get("action")))
    actions = sorted({action for _, action in taken})
    series: dict[str, list[Reading]] = {
        pair.heading(side): [{"value": taken[key, each]} for each in actions]
        for side, key in enumerate(SIDES)
    }
    return [
        events_of(data),
        Picture(
            "actions",
            f"What each side did in battle {data['battle']}",
            Bars(list(map(spaced, actions)), series, "times taken"),
        ),
    ]
