"""The section on every ship and script against every other."""

from dataclasses import replace

from analysis.present.blocks import Bars, Picture, Table, Text, gap
from analysis.questions.battle import view as battle
from analysis.questions.matrix.command import MATRIX, matrix
from analysis.questions.matrix.result import MatrixResult
from analysis.questions.matrix.view import how_played
from analysis.questions.overview.command import MOST_SHIPS
from analysis.report.claim import claim_tested
from analysis.report.parts import Section, ships_in, stalemate_traps
from analysis.report.study import Study
from sim.scenario.matchup import Matchup

MOST_DRAWN = 36  # sides in one figure


def _as_usual(study: Study, plays: list[str]) -> MatrixResult:
    """The table that findings about the rules are read from: between experts, unless it has them."""
    scenario = study.lab.scenario
    if scenario.default != scenario.expert.name or scenario.default in plays:
        return study.matrix()
    sides = [f"{ship}:{scenario.default}" for ship in scenario.roster[:MOST_SHIPS]]
    return matrix(study.lab, sides, halve=True)


def matchups(study: Study) -> Section:
    data, scenario = study.matrix(), study.lab.scenario
    blocks = [
        replace(each, detail=True) if isinstance(each, Table) and each.name != "games" else each
        for each in MATRIX.kinds[0].blocks(data)
        if not (isinstance(each, Text) and each.style in ("note", "item"))
    ]
    plays = [side.rpartition(":")[2] for side in data["sides"]]
    study.results.usual = played = _as_usual(study, plays)
    if traps := stalemate_traps(played)[:MOST_DRAWN]:
        shares = Bars(
            [f"{game['a']} v {game['b']}" for game in traps],
            {"stalemates": [{"value": game["stalemate"]} for game in traps]},
            "share of battles",
            shares=True,
        )
        blocks.append(Picture("stalemates", f"Stalemate traps, {how_played(played)}", shares))
    offered = [side.rpartition(":")[2] for side in played["sides"]]
    usual = scenario.default if scenario.default in offered else offered[0]
    cells = [
        c for c in played["cells"] if c["a"].endswith(f":{usual}") and c["b"].endswith(f":{usual}")
    ]
    cells = cells[:: -(-len(cells) // MOST_DRAWN)]
    firsts = cells
    if played is data:  # which may have been played without them
        experts = study.lab.experts.played
        firsts = study.lab.results([Matchup.from_dict(cell, experts) for cell in cells])
    study.results.first_moves = firsts
    labels = [ships_in(c["a"], c["b"]) for c in cells]
    blocks.append(
        battle.outcome_bars(
            "outcomes",
            f"How battles turn out, with {usual} on both sides",
            dict(zip(labels, cells, strict=True)),
        )
    )
    if worths := [
        (label, c["first_move"]["worth"])
        for label, c in zip(labels, firsts, strict=True)
        if c["first_move"]
    ]:
        title = f"The worth of acting first, with {usual} on both sides"
        chart = Bars(
            [label for label, _ in worths],
            {"worth": [each for _, each in worths]},
            "score gained by acting first",
            line=0,
        )
        blocks += [
            Picture("first_move", title, chart),
            Table(
                "first_move",
                title,
                ("matchup", "worth"),
                [[m, gap(w)] for m, w in worths],
                detail=True,
            ),
        ]
    if attack := scenario.system.measures.one_attack:
        rows = (row for each in firsts for row in each["single_attack"] or ())
        if odds := {tuple(row[key] for key in attack.labels): row for row in rows}:
            table = battle.odds_table(attack, odds.values(), firsts[0])
            blocks.append(replace(table, detail=True))
    play = [word for name in study.plan.play for word in ("--play", name)]
    if not play and study.table_scenario.default != scenario.default:
        play = ["--no-expert"]
    return Section(
        "matchups",
        "Who beats whom, script by script"
        if {*plays} != {scenario.expert.name}
        else "Who beats whom",
        [*blocks, *claim_tested(study, data)],
        study.command("matrix", *play),
    )
