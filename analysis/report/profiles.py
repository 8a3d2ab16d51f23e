"""The section on how each ship and strategy wins, and what it risks and spends."""

from collections.abc import Mapping

from analysis.present.blocks import Bars, Block, Picture, Table, Text, amount, score, share
from analysis.present.sentences import side_cell
from analysis.questions.battle import view as battle
from analysis.questions.matrix.result import MatrixResult
from analysis.questions.overview.command import MOST_SHIPS
from analysis.report.matchups import MOST_DRAWN
from analysis.report.parts import Section
from analysis.report.study import Study
from analysis.results import BattleResult
from analysis.stats.estimates import opposite
from analysis.stats.summary import look_up, measure_of, summary
from sim.core.driver import SideKey
from sim.scenario.matchup import Matchup


def _sides(study: Study, data: MatrixResult) -> list[str]:
    """Those of the table, with each ship's expert first."""
    scenario = study.lab.scenario
    declined = scenario.default != scenario.expert.name
    ships = [] if declined or len(scenario.roster) > MOST_SHIPS else scenario.roster
    sides = dict.fromkeys([*(f"{ship}:{scenario.expert.name}" for ship in ships), *data["sides"]])
    return sorted(sides, key=lambda each: scenario.roster.index(each.rpartition(":")[0]))


def _at_a_glance(sample: Matchup, sides: Mapping[str, tuple[BattleResult, SideKey]]) -> list[Block]:
    rates = {
        label: [
            cell["rates"][key]
            for key in (side, "b" if side == "a" else "a", "stalemate", "both_lost")
        ]
        for label, (cell, side) in sides.items()
    }
    order = {"wins": 0, "loses": 1, "both are lost": 3, "stalemate": 2}
    drawn = list(rates)[:MOST_DRAWN]
    series = {name: [rates[each][at] for each in drawn] for name, at in order.items()}
    metrics = [each for each in sample.metrics["a"] if each.headline]
    rows = [
        [
            side_cell(label, cell),
            *(share(each["value"]) for each in rates[label][:3]),
            *(amount(measure_of(cell["metrics"][side], m.key)["value"], m.share) for m in metrics),
        ]
        for label, (cell, side) in sides.items()
    ]
    columns = ("side", "wins", "loses", "stalemate", *(each.label for each in metrics))
    return [
        Picture(
            "wins",
            "How often each wins",
            Bars(
                [str(side_cell(each, sides[each][0])) for each in drawn],
                series,
                "share of battles",
                shares=True,
                stacked=True,
            ),
        ),
        Table("glance", "At a glance", columns, rows),
    ]


def profiles(study: Study) -> Section:
    """Each side against its own class, so that no average hides dice that cells share."""
    scenario, data = study.lab.scenario, study.matrix()
    known = {(cell["a"], cell["b"]): cell for cell in data["cells"]}
    usual = study.table_scenario.default
    pairs = [(side, f"{side.rpartition(':')[0]}:{usual}") for side in _sides(study, data)]
    missing = [
        scenario.paired(*pair).matchup
        for pair in pairs
        if pair not in known and pair[::-1] not in known
    ]
    missing = study.lab.each_ready(missing)
    for matchup, tally in zip(missing, study.lab.each(missing), strict=True):
        known[matchup.sides[0].label, matchup.sides[1].label] = summary(
            matchup, tally, study.lab.seed
        )
    sides: dict[str, tuple[BattleResult, SideKey]] = {
        a: (known[a, b], "a") if (a, b) in known else (known[b, a], "b") for a, b in pairs
    }
    study.results.profiles = sides
    sample = scenario.paired(*pairs[0]).matchup
    system = sample.system
    worst = {label for each in system.report.alarms for _, label in study.results.alarmed(each)[:1]}
    drawn = {
        label: each
        for at, (label, each) in enumerate(sides.items())
        if at < MOST_DRAWN or label in worst
    }
    few_ships = dict(
        item for item in drawn.items() if item[0].rpartition(":")[0] in scenario.roster[:6]
    )
    blocks: list[Block] = [
        Text(
            f"How does each way to play a ship fare? Here each meets a ship of its own class that plays {usual}."
        )
    ]
    blocks += _at_a_glance(sample, sides)
    blocks += filter(
        None,
        (
            battle.exhibit(e, sample, few_ships if e.kind == "rounds" else drawn, panels=True)
            for e in system.report.exhibits
        ),
    )
    endings = {
        label: [cell["endings"][key] for cell, _ in drawn.values()]
        for key, label in sample.endings.items()
    }
    endings = {label: row for label, row in endings.items() if any(each["value"] for each in row)}
    blocks.append(
        Picture(
            "endings",
            "How battles end",
            Bars(
                [str(side_cell(label, cell)) for label, (cell, _) in drawn.items()],
                endings,
                "share of battles",
                shares=True,
                stacked=True,
            ),
        )
    )
    rows = [
        [
            label,
            score(cell["score"] if side == "a" else opposite(cell["score"])),
            *(share(each) for each in cell["endings"].values()),
        ]
        for label, (cell, side) in sides.items()
    ]
    blocks.append(
        Table(
            "endings",
            "Score, and how battles end",
            ("side", "score", *sample.endings),
            rows,
            detail=True,
        )
    )
    for section, title in sample.sections.items():
        metrics = [m for m in sample.metrics["a"] if m.key.startswith(f"{section}.")]
        rows = [
            [label, *(amount(look_up(c["metrics"][s], m.key), m.share) for m in metrics)]
            for label, (c, s) in sides.items()
        ]
        if metrics:
            blocks.append(
                Table(section, title, ("side", *(m.label for m in metrics)), rows, detail=True)
            )
    return Section("profiles", system.report.profiles, blocks, study.battle(*pairs[-1]))
