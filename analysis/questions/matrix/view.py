"""A table of matchups, and the game between strategies."""

from statistics import fmean

from analysis.present.blocks import (
    Block,
    Heat,
    Picture,
    Table,
    Text,
    amount,
    decimal,
    listed,
    percent,
    score,
    share,
)
from analysis.questions.battle.view import mean_length
from analysis.questions.matrix.result import MatrixResult, grid
from analysis.results import BattleResult
from analysis.stats.summary import stalled
from sim.core.driver import OUTCOMES
from sim.scenario.strategy.lists import DEFAULT

_MOST_PRINTED = 150  # rows, beyond which a table is left to --csv and the page


def mix(shares: dict[str, float]) -> str:
    ranked = sorted(shares.items(), key=lambda each: -each[1])
    return ", ".join(name if part == 1 else f"{name} {percent(part)}" for name, part in ranked)


def how_played(data: MatrixResult) -> str:
    """Where no ship had a choice of strategies, nothing was picked."""
    names = list(dict.fromkeys(cell["strategies"]["a"]["name"] for cell in data["cells"]))
    if len(data["sides"]) > len(data["never_worth_playing"]):
        return "with each side picking the best of the strategies tried"
    return "with the strategies given" if names[1:] else f"with {names[0]} on both sides"


def strength(data: MatrixResult) -> dict[str, float]:
    """Each ship's mean score against the others, when both sides pick the best that they may."""
    fleets = dict.fromkeys(game["a"] for game in data["games"])
    scores = {
        a: [g["score"]["value"] for g in data["games"] if g["a"] == a != g["b"]] or [0.5]
        for a in fleets
    }
    return dict(sorted(((a, fmean(each)) for a, each in scores.items()), key=lambda each: -each[1]))


def matrix(data: MatrixResult) -> list[Block]:
    sides, cells, scores = data["sides"], data["cells"], grid(data["cells"])
    games, ranked = {(game["a"], game["b"]): game for game in data["games"]}, strength(data)
    fleets, lead = list(ranked), f"{len(sides)} sides, {len(cells):,} matchups."
    played = how_played(data)
    pairs = [games[a, b] for i, a in enumerate(fleets) for b in fleets[i:]]
    rivals = [game for game in pairs if game["a"] != game["b"]]
    idle = sum(stalled(game["stalemate"]) for game in rivals)
    if rivals and idle == len(rivals):
        lead += f" No ship is clearly the strongest: {played}, their battles are mostly stalemates."
    elif rivals:
        lead += (
            f" {played[0].upper()}{played[1:]}, {fleets[0]} is the strongest (mean score "
            f"{decimal(ranked[fleets[0]])}) and {fleets[-1]} the weakest ({decimal(ranked[fleets[-1]])})."
        )
        if idle:
            lead += f" Battles are mostly stalemates, which count as half, for {idle} of the {len(rivals)} pairs of ships."
    blocks: list[Block] = [Text(lead, "lead")]
    among = ", even among scripts" if "experts" in data else ""
    by_side = [[scores[a, b]["score"]["value"] for b in sides] for a in sides]
    if several := len(sides) > len(fleets):
        drawn = [[stalled(scores[a, b]["stalemate"]["value"]) for b in sides] for a in sides]
        chart = Heat(sides, sides, by_side, drawn, "side a", "side b")
        blocks.append(Picture("matchups", "Every side against every other", chart))
    by_ship = [[games[a, b]["score"]["value"] for b in fleets] for a in fleets]
    drawn = [[stalled(games[a, b]["stalemate"]) for b in fleets] for a in fleets]
    title = f"Ship against ship, {played}"
    blocks += [
        Picture(
            "ships" if several else "matchups",
            title,
            Heat(fleets, fleets, by_ship, drawn, "side a", "side b"),
        ),
        Table(
            "games",
            title,
            ("a", "b", "score of a", "stalemate", "a plays", "b plays"),
            [
                [
                    g["a"],
                    g["b"],
                    score(g["score"]),
                    share(g["stalemate"]),
                    mix(g["mix"]["a"]),
                    mix(g["mix"]["b"]),
                ]
                for g in pairs
            ],
            detail=len(pairs) > _MOST_PRINTED,
        ),
        Table(
            "ranking",
            "Each side's mean over all these opponents",
            ("side", "score", "stalemate"),
            [
                [
                    a,
                    score(fmean(row)),
                    share(fmean(scores[a, b]["stalemate"]["value"] for b in sides)),
                ]
                for a, row in sorted(
                    zip(sides, by_side, strict=True), key=lambda each: -fmean(each[1])
                )
            ],
        ),
        Table(
            "scores",
            "Each matchup, with 95% intervals",
            ("a", "b", "score", "stalemate"),
            [[c["a"], c["b"], score(c["score"]), share(c["rates"]["stalemate"])] for c in cells],
        )
        if len(cells) <= 64
        else Text(
            "--csv or --json gives every matchup, with its intervals.",
            "note",
            in_browser="The CSV or the JSON gives every matchup, with its intervals.",
        ),
    ]
    blocks += [
        Text(
            f"For {fleet}, {listed(names)} {'are' if names[1:] else 'is'} never worth playing here{among}.",
            "item",
        )
        for fleet, names in data["never_worth_playing"].items()
        if names
    ]
    plays = {side.rpartition(":")[2] for side in sides}
    if DEFAULT in plays and "experts" not in data:
        blocks.append(Text("These verdicts measure the scripts as well as the ships.", "note"))
    return [*blocks, all_cells(data)]


def all_cells(data: MatrixResult) -> Table:
    def row(cell: BattleResult) -> list[object]:
        rounds, first = cell["rounds"], cell.get("first_move")
        return [
            cell["a"],
            cell["b"],
            cell["battles"],
            score(cell["score"]),
            *(share(cell["rates"][key]) for key in OUTCOMES),
            amount(mean_length(rounds)),
            score(first and first["worth"]),
        ]

    columns = (
        "a",
        "b",
        "battles",
        "score",
        "win a",
        "win b",
        "both lost",
        "stalemate",
        "rounds",
        "first move",
    )
    return Table(
        "matrix", "Every matchup", columns, [row(cell) for cell in data["cells"]], detail=True
    )
