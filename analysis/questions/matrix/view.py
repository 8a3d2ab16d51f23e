"""A table of matchups, and the game between strategies."""

from statistics import fmean

from analysis.present.blocks import (
    ANSWER,
    Block,
    Heat,
    Picture,
    Table,
    Text,
    amount,
    percent,
    rounded,
    score,
    share,
)
from analysis.present.sentences import fleet_cell, fleet_subject, score_note, side_cell
from analysis.questions.battle.view import mean_length
from analysis.questions.matrix.result import MatrixResult, PairGame, grid
from analysis.results import BattleResult
from analysis.stats.summary import stalled
from sim.core.driver import OUTCOMES
from sim.scenario.strategy.lists import DEFAULT
from sim.scenario.wording.words import capital, listed, per_cent, spaced

_MOST_UNFOLDED = 150  # rows
_MOST_IN_A_GRID = 7  # ships


def mix(shares: dict[str, float]) -> str:
    ranked = sorted(shares.items(), key=lambda each: -each[1])
    return ", ".join(name if part == 1 else f"{name} {percent(part)}" for name, part in ranked)


def how_played(data: MatrixResult) -> str:
    """Where no ship had a choice of strategies, nothing was picked."""
    names = list(dict.fromkeys(cell["strategies"]["a"]["name"] for cell in data["cells"]))
    if len(data["sides"]) > len(data["never_worth_playing"]):
        return "with each side picking the best of the strategies tried"
    return "with the strategies given" if names[1:] else f"with {spaced(names[0])} on both sides"


def strength(data: MatrixResult) -> dict[str, float]:
    """Each ship's mean score against the others, when both sides pick the best that they may."""
    fleets = dict.fromkeys(game["a"] for game in data["games"])
    scores = {
        a: [g["score"]["value"] for g in data["games"] if g["a"] == a != g["b"]] or [0.5]
        for a in fleets
    }
    return dict(sorted(((a, fmean(each)) for a, each in scores.items()), key=lambda each: -each[1]))


def _pairs(data: MatrixResult) -> list[PairGame]:
    """Each once, with the stronger first."""
    games, fleets = {(game["a"], game["b"]): game for game in data["games"]}, list(strength(data))
    return [games[a, b] for i, a in enumerate(fleets) for b in fleets[i:]]


def _verdict(data: MatrixResult) -> str:
    ranked, played = strength(data), how_played(data)
    rivals = [game for game in _pairs(data) if game["a"] != game["b"]]
    idle = sum(stalled(game["stalemate"]) for game in rivals)
    if not rivals:
        (game,) = data["games"]
        return f"Against its own kind, {fleet_subject(game['a'], data)} does best playing {listed(list(map(spaced, game['mix']['a'])), 'or')}."
    if idle == len(rivals):
        return f"No ship is clearly the strongest: {played}, their battles are mostly stalemates."
    best, *_, worst = ranked
    said = (
        f"{capital(fleet_subject(best, data))} is the strongest and {fleet_subject(worst, data)} the weakest, "
        f"{played}: on average they score {per_cent(ranked[best])} and {per_cent(ranked[worst])}."
    )
    stalls = f" Battles are mostly stalemates for {idle} of the {len(rivals)} pairs of ships."
    return said + stalls if idle else said


def _small_table(data: MatrixResult) -> Table:
    games, ranked = {(game["a"], game["b"]): game for game in data["games"]}, strength(data)
    names = {fleet: str(fleet_cell(fleet, data)) for fleet in ranked}
    if len(ranked) > _MOST_IN_A_GRID:
        means = [[names[fleet], rounded(each)] for fleet, each in ranked.items()]
        return Table(ANSWER, "Each ship's score against the others", ("ship", "on average"), means)
    rows = [
        [
            names[a],
            *(
                "stalls" if stalled(games[a, b]["stalemate"]) else rounded(games[a, b]["score"])
                for b in ranked
            ),
        ]
        for a in ranked
    ]
    return Table(
        ANSWER,
        "Each ship's score against each",
        ("ship", *(f"v {each}" for each in names.values())),
        rows,
    )


def answer(data: MatrixResult) -> list[Block]:
    among = ", even among scripts" if "experts" in data else ""
    plays = {side.rpartition(":")[2] for side in data["sides"]}
    scripted = DEFAULT in plays and "experts" not in data
    return [
        Text(_verdict(data), "lead"),
        *(
            Text(
                f"For {fleet_subject(fleet, data)}, {listed(list(map(spaced, names)))} {'are' if names[1:] else 'is'} never worth playing here{among}.",
                "item",
            )
            for fleet, names in data["never_worth_playing"].items()
            if names
        ),
        _small_table(data),
        score_note(data["goal"]),
        *(
            [Text("These verdicts measure the scripts as well as the ships.", "note")]
            if scripted
            else []
        ),
    ]


def details(data: MatrixResult) -> list[Block]:
    sides, scores = data["sides"], grid(data["cells"])
    games, pairs = {(game["a"], game["b"]): game for game in data["games"]}, _pairs(data)
    fleets, played, blocks = list(strength(data)), how_played(data), list[Block]()
    called = {side: side_cell(side, data) for side in sides}
    by_side = [[scores[a, b]["score"]["value"] for b in sides] for a in sides]
    if several := len(sides) > len(fleets):
        drawn = [[stalled(scores[a, b]["stalemate"]["value"]) for b in sides] for a in sides]
        names = list(map(str, called.values()))
        chart = Heat(names, names, by_side, drawn, "side a", "side b")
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
            detail=len(pairs) > _MOST_UNFOLDED,
        ),
        Table(
            "ranking",
            "Each side's mean over all these opponents",
            ("side", "score", "stalemate"),
            [
                [
                    called[a],
                    score(fmean(row)),
                    share(fmean(scores[a, b]["stalemate"]["value"] for b in sides)),
                ]
                for a, row in sorted(
                    zip(sides, by_side, strict=True), key=lambda each: -fmean(each[1])
                )
            ],
        ),
    ]
    return [*blocks, _all_cells(data)]


def _all_cells(data: MatrixResult) -> Table:
    def row(cell: BattleResult) -> list[object]:
        rounds, first = cell["rounds"], cell.get("first_move")
        return [
            side_cell(cell["a"], data),
            side_cell(cell["b"], data),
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
