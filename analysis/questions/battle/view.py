"""One matchup's figures and tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from analysis.present import characters, scene
from analysis.present.blocks import (
    Bars,
    Block,
    Label,
    Lines,
    Picture,
    Table,
    amount,
    gap,
    score,
    share,
)
from analysis.present.expert import slack_table
from analysis.present.lengths import lengths_of
from analysis.present.sentences import pair_in, side_cell
from analysis.results import (
    BattleResult,
    FirstMove,
    Length,
    Odds,
    Reading,
    Sections,
    Sides,
)
from analysis.stats.estimates import reading
from analysis.stats.summary import look_up, measure_of, ships_of
from sim.core.driver import OUTCOMES, SIDES, SideKey
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import Exhibit, Metric, OddsRow, OneAttack
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.words import capital, per_cent

OUTCOME_NAMES = {
    "a": "side a wins",
    "b": "side b wins",
    "both_lost": "both lost",
    "stalemate": "stalemate",
}
GOAL_WORDS = {
    "score": "wins, plus half of stalemates and double losses",
    "sink": "wins alone",
    "survive": "wins and stalemates",
}
_FEW_ROUNDS = 30  # a by-round figure stops where fewer battles than this are still going


def mean_length(rounds: Length) -> Reading:
    return reading(rounds["mean"], rounds["low"], rounds["high"])


def _outcomes(data: Sides) -> dict[str, Label]:
    pair = pair_in(data)
    typed = {key: f"{data[key]} ({key})" if data["a"] == data["b"] else data[key] for key in SIDES}
    return {key: Label(each, each) for key, each in OUTCOME_NAMES.items()} | {
        key: Label(f"{typed[key]} wins", f"{pair[side]} wins") for side, key in enumerate(SIDES)
    }


def endings_table(data: scene.Played, matchup: Matchup) -> Table:
    if matchup.scene:
        return scene.ways_table(data, matchup)
    endings: Mapping[str, Reading] = data.get("endings", {})
    rows = [[matchup.endings[key], share(each)] for key, each in endings.items() if each["value"]]
    return Table("endings", "How battles end", ("ending", "share"), rows)


def outcome_table(data: Odds, goal: str, title: str, first: FirstMove | None = None) -> Table:
    labels, rounds, words = _outcomes(data), data["rounds"], GOAL_WORDS[goal]
    rows: list[list[object]] = [[labels[key], share(data["rates"][key])] for key in OUTCOMES]
    rows += [
        [
            Label(f"score of a: {words}", f"score of {pair_in(data)[0]}: {words}"),
            score(data["score"]),
        ],
        ["rounds, on average", amount(mean_length(rounds))],
    ]
    if first:
        rows.append(
            [
                f"worth of acting first, in score ({first['battles']:,} battles each way)",
                gap(first["worth"]),
            ]
        )
    return Table("outcomes", title, ("outcome", "value"), rows)


def outcome_bars(name: str, title: str, results: Mapping[str, Odds]) -> Picture:
    pairs = {pair_in(each)[0] + pair_in(each)[1] for each in results.values()}
    labels = OUTCOME_NAMES if len(pairs) > 1 else _outcomes(next(iter(results.values())))
    series = {
        str(label): [each["rates"][key] for each in results.values()]
        for key, label in labels.items()
    }
    return Picture(
        name, title, Bars(list(results), series, "share of battles", shares=True, stacked=True)
    )


def outcome_picture(data: Odds) -> Picture:
    labels, rates = _outcomes(data), data["rates"]
    chart = Bars(
        [f"{labels[key]}: {per_cent(rates[key]['value'])}" for key in OUTCOMES],
        {"rate": [rates[key] for key in OUTCOMES]},
        "share of battles",
        shares=True,
    )
    return Picture("outcomes", capital(pair_in(data).title), chart)


def _happens(*estimates: Reading | None) -> bool:
    return any(each and each["value"] for each in estimates)


def metric_tables(
    titles: Mapping[str, str],
    metrics: Sequence[Metric],
    owners: Mapping[str, Sections],
    prefix: str = "",
) -> Iterator[Table]:
    """A table for each section, with a column for each owner. What never happens is left out."""
    for section, title in titles.items():
        rows = []
        for metric in (each for each in metrics if each.key.startswith(f"{section}.")):
            found = [look_up(sections, metric.key) for sections in owners.values()]
            if _happens(*found):
                rows.append([metric.label, *(amount(each, metric.share) for each in found)])
        if rows:
            yield Table(prefix + section, title, ("measure", *owners), rows)


def exhibit(
    shown: Exhibit,
    matchup: Matchup,
    sides: Mapping[str, tuple[BattleResult, SideKey]],
    panels: bool = False,
) -> Picture | None:
    """One of a system's figures, for some labelled (result, side) pairs.

    With `panels`, a label's ship gets a panel and its strategy a line.
    """
    if shown.kind == "rounds":
        series = matchup.system.measures.series
        found: dict[str, dict[str, Any]] = {}
        for key in shown.keys:
            for label, (data, side) in sides.items():
                ship, _, strategy = label.rpartition(":") if panels else ("", "", label)
                curve, going = data["by_round"][side][key], data["by_round"]["battles"]
                rounds = max(
                    sum(n >= max(_FEW_ROUNDS, going[0] / 200) for n in going), min(len(going), 2)
                )
                points = list(map(reading, curve["value"], curve["low"], curve["high"]))[:rounds]
                title = f"{ship} {series[key].label if shown.keys[1:] or not ship else ''}".strip()
                found.setdefault(title, {})[strategy] = (range(1, rounds + 1), points)
        return Picture(
            shown.name,
            shown.title,
            Lines(found, "as this round begins", shown.unit, series[shown.keys[0]].share),
        )
    metrics = [
        metric
        for metric in matchup.metrics["a"]
        if any(
            metric.key == key or (key.endswith(".") and metric.key.startswith(key))
            for key in shown.keys
        )
    ]
    bars = {
        m.label: [look_up(data["metrics"][side], m.key) for data, side in sides.values()]
        for m in metrics
    }
    bars = {label: row for label, row in bars.items() if _happens(*row)}
    names = [str(side_cell(each, sides[each][0])) if panels else each for each in sides]
    chart = Bars(names, bars, shown.unit, all(m.share for m in metrics), shown.kind == "stack")
    title = shown.title
    if len(bars) == 1 < len(metrics):  # a lone series has no legend to name it
        (label,) = bars
        title = f"{title}: {label}" if chart.stacked else label.capitalize()
    return Picture(shown.name, title, chart) if bars else None


def odds_table(attack: OneAttack, rows: Iterable[OddsRow], battle: BattleResult) -> Table:
    """`battle` is one that was played under the same rules."""
    triggers = "trigger" in battle.get("house", ())
    return Table(
        attack.name,
        f"{attack.title}. {attack.with_triggers}" if triggers else attack.title,
        (*attack.labels, *attack.amounts, *attack.chances),
        [
            [
                *(row[key] for key in attack.labels),
                *(amount(float(row[key])) for key in attack.amounts),
                *(share(float(row[key])) for key in attack.chances.values()),
            ]
            for row in rows
        ],
    )


def _ship_table(
    data: BattleResult, side: SideKey, shown: Mapping[str, str], metrics: Sequence[Metric]
) -> Table:
    shares = {metric.key: metric.share for metric in metrics}
    rows: list[list[object]] = [
        [name, *(amount(measure_of(ship, key)["value"], shares[key]) for key in shown.values())]
        for name, ship in ships_of(data, side)
    ]
    return Table(
        f"ships_{side}",
        f"Each ship of {pair_in(data)[SIDES.index(side)]}, for each battle",
        ("ship", *shown),
        rows,
    )


def battle(data: BattleResult) -> list[Block]:
    matchup = Matchup.from_dict(data)
    system, declared = matchup.system, matchup.metrics
    name = {key: SideNames.of(matchup).heading(side) for side, key in enumerate(SIDES)}
    blocks: list[Block] = [
        outcome_picture(data),
        outcome_table(
            data,
            data["goal"],
            f"{data['battles']:,} battles, seed {data['seed']}, with 95% intervals",
            data.get("first_move"),
        ),
        *slack_table(data),
        *characters.table(data),
        endings_table(data, matchup),
        *lengths_of(data["rounds"]["counts"], matchup.rules.max_rounds, data["battles"]),
    ]
    blocks += [
        _ship_table(data, key, system.fleets.ship_table, declared[f"{key}.1"])
        for key in SIDES
        if system.fleets and f"{key}.1" in declared
    ]
    both = list({metric.key: metric for key in SIDES for metric in declared[key]}.values())
    blocks += metric_tables(
        matchup.sections, both, {name[key]: data["metrics"][key] for key in SIDES}
    )
    shared = declared.get("battle", ())
    blocks += metric_tables(
        system.measures.shared_sections, shared, {"value": data["shared"]}, "shared_"
    )
    if system.measures.one_attack and (odds := data.get("single_attack")):
        blocks.append(odds_table(system.measures.one_attack, odds, data))
    pictures = (
        exhibit(each, matchup, {name[key]: (data, key) for key in SIDES})
        for each in system.report.exhibits
    )
    return [*blocks, *filter(None, pictures)]


def tidy(data: BattleResult) -> list[dict[str, Any]]:
    whole: dict[str, Mapping[str, Reading]] = {
        "rates": data["rates"],
        "score": {"score": data["score"]},
        "endings": data["endings"],
        "rounds": {"mean": mean_length(data["rounds"])},
        **data["shared"],
    }
    if first := data.get("first_move"):
        whole["first_move"] = {
            "a_first": first["a_first"],
            "b_first": first["b_first"],
            "worth": first["worth"],
        }
    groups: list[tuple[str, str, Mapping[str, Mapping[str, Reading]]]] = [("", "", whole)]
    for key in SIDES:
        groups += [
            (key, name, own) for name, own in [("", data["metrics"][key]), *ships_of(data, key)]
        ]
    return [
        {
            "a": data["a"],
            "b": data["b"],
            "side": side,
            "ship": ship,
            "section": section,
            "metric": metric,
            "value": each["value"],
            "low": each["low"],
            "high": each["high"],
        }
        for side, ship, sections in groups
        for section, found in sections.items()
        if isinstance(found, dict)
        for metric, each in found.items()
    ]
