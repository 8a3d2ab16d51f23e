"""One matchup's result, and one battle's log."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, cast

from analysis.present.blocks import (
    Bars,
    Block,
    Lines,
    Picture,
    Table,
    Text,
    amount,
    gap,
    percent,
    score,
    share,
)
from analysis.stats.estimates import Estimate, estimate
from analysis.stats.summary import Data, look_up
from sim.core.driver import OUTCOMES, SIDES
from sim.spec.matchup import Matchup, MatchupData
from sim.spec.reporting import Exhibit, Metric, OddsRow, OneAttack
from sim.spec.strategy import DEFAULT

OUTCOME_NAMES = {"a": "a wins", "b": "b wins", "both_lost": "both lost", "stalemate": "stalemate"}
GOAL_WORDS = {
    "score": "wins, plus half of stalemates and double losses",
    "sink": "wins alone",
    "survive": "wins and stalemates",
}
_FEW_ROUNDS = 30  # a by-round figure stops where fewer battles than this are still going


def names_of(data: Data) -> dict[str, str]:
    return {key: f"{data[key]} ({key})" if data["a"] == data["b"] else data[key] for key in SIDES}


def defaults_note(data: Data) -> list[Block]:
    sides = [key for key in SIDES if data[key].endswith(f":{DEFAULT}")]
    who = "Both sides play" if sides[1:] else f"Side {''.join(sides)} plays"
    return [
        Text(f"{who} the default strategy, {DEFAULT}. Write SHIP:STRATEGY for another.", "note")
    ] * bool(sides)


def verdict(data: Data) -> str:
    rates, name = {key: data["rates"][key]["value"] for key in OUTCOMES}, names_of(data)
    lead, other = sorted(SIDES, key=lambda key: -rates[key])
    ahead = rates[lead] - rates[other]
    if rates["stalemate"] > 0.5:
        opening = "Mostly a stalemate."
    elif ahead < 0.1:
        opening = "An even fight."
    elif data["rates"][lead]["low"] <= data["rates"][other]["high"]:
        opening = "Too few battles to call."
    else:
        how = (
            "almost always wins"
            if rates[lead] > 0.95
            else "usually wins"
            if ahead > 0.4
            else "has the edge"
        )
        opening = f"{name[lead]} {how}."

    def wins(key: str) -> str:
        if rates[key] or "battles" not in data:
            return percent(rates[key])
        return f"none of {data['battles']:,} (at most {percent(data['rates'][key]['high'])})"

    return (
        f"{opening} {name['a']} wins {wins('a')} and {name['b']} wins {wins('b')}; both are lost in "
        f"{percent(rates['both_lost'])}, and {percent(rates['stalemate'])} end in a stalemate."
    )


def outcome_table(data: Data) -> Table:
    name = names_of(data)
    labels = OUTCOME_NAMES | {key: f"{each} wins" for key, each in name.items()}
    rounds = data["rounds"]
    rows: list[list[Any]] = [[labels[key], share(data["rates"][key])] for key in OUTCOMES]
    rows += [
        [f"score of a: {GOAL_WORDS[data['goal']]}", score(data["score"])],
        ["rounds, on average", amount(estimate(rounds["mean"], rounds["low"], rounds["high"]))],
    ]
    if first := data.get("first_move"):
        rows.append(
            [
                f"worth of acting first, in score ({first['battles']:,} battles each way)",
                gap(first["worth"]),
            ]
        )
    title = (
        "Exact odds"
        if data.get("exact")
        else f"{data['battles']:,} battles, seed {data['seed']}, with 95% intervals"
    )
    return Table("outcomes", title, ("outcome", "value"), rows)


def outcome_bars(name: str, title: str, results: Mapping[str, Data]) -> Picture:
    series = {
        label: [each["rates"][key] for each in results.values()]
        for key, label in OUTCOME_NAMES.items()
    }
    return Picture(
        name, title, Bars(list(results), series, "share of battles", shares=True, stacked=True)
    )


def outcome_picture(data: Data) -> Picture:
    name = names_of(data)
    labels = [f"{name[key]} wins" if key in name else OUTCOME_NAMES[key] for key in OUTCOMES]
    rates = [data["rates"][key] for key in OUTCOMES]
    labels = [
        f"{label}: {percent(rate['value'])}" for label, rate in zip(labels, rates, strict=True)
    ]
    return Picture(
        "outcomes",
        f"{data['a']} v {data['b']}",
        Bars(labels, {"rate": rates}, "share of battles", shares=True),
    )


def _happens(*estimates: Estimate | None) -> bool:
    return any(each and each["value"] for each in estimates)


def metric_tables(
    titles: Mapping[str, str],
    metrics: Sequence[Metric],
    owners: Mapping[str, Data],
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
    shown: Exhibit, matchup: Matchup, sides: Mapping[str, tuple[Data, str]], panels: bool = False
) -> Picture | None:
    """One of a system's figures, for some labelled (result, side) pairs.

    With `panels`, a label's ship gets a panel and its strategy a line.
    """
    if shown.kind == "rounds":
        series = matchup.system.series
        found: dict[str, dict[str, Any]] = {}
        for key in shown.keys:
            for label, (data, side) in sides.items():
                ship, _, strategy = label.rpartition(":") if panels else ("", "", label)
                curve, going = data["by_round"][side][key], data["by_round"]["battles"]
                rounds = max(
                    sum(n >= max(_FEW_ROUNDS, going[0] / 200) for n in going), min(len(going), 2)
                )
                points = [estimate(*each) for each in zip(*curve.values(), strict=True)][:rounds]
                title = f"{ship} {series[key].label if shown.keys[1:] or not ship else ''}".strip()
                found.setdefault(title, {})[strategy] = (range(1, rounds + 1), points)
        return Picture(
            shown.name,
            shown.title,
            Lines(found, "as this round begins", shown.unit, series[shown.keys[0]].share),
        )
    metrics = [
        metric
        for metric in matchup.system.metrics(matchup)["a"]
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
    chart = Bars(
        list(sides), bars, shown.unit, all(m.share for m in metrics), shown.kind == "stack"
    )
    return Picture(shown.name, shown.title, chart) if bars else None


def odds_table(attack: OneAttack, rows: Iterable[OddsRow]) -> Table:
    return Table(
        attack.name,
        attack.title,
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
    data: Data, side: str, shown: Mapping[str, str], metrics: Sequence[Metric]
) -> Table:
    shares = {metric.key: metric.share for metric in metrics}
    rows = [
        [
            ship["name"],
            *(
                amount((look_up(ship, key) or {}).get("value"), shares[key])
                for key in shown.values()
            ),
        ]
        for ship in data["metrics"][side]["ships"]
    ]
    return Table(
        f"ships_{side}", f"Each ship of {data[side]}, for each battle", ("ship", *shown), rows
    )


def battle(data: Data) -> list[Block]:
    matchup, name = Matchup.from_dict(cast(MatchupData, data)), names_of(data)
    system, declared = matchup.system, matchup.system.metrics(matchup)
    lost = {
        key: percent((look_up(data["metrics"][key], system.losses) or {}).get("value"))
        for key in SIDES
    }
    if matchup.is_duel:
        losses = f"{name['a']} is {system.lost} in {lost['a']} of battles, and {name['b']} in {lost['b']}."
    else:
        losses = f"On average {name['a']} has {lost['a']} of its ships {system.lost}, and {name['b']} {lost['b']}."
    endings = [
        [system.endings[key], share(each)] for key, each in data["endings"].items() if each["value"]
    ]
    blocks: list[Block] = [
        Text(f"{verdict(data)} {losses}", "lead"),
        outcome_picture(data),
        outcome_table(data),
        Table("endings", "How battles end", ("ending", "share"), endings),
    ]
    blocks += [
        _ship_table(data, key, system.fleets.ship_table, declared[f"{key}.1"])
        for key in SIDES
        if system.fleets and f"{key}.1" in declared
    ]
    both = list({metric.key: metric for key in SIDES for metric in declared[key]}.values())
    blocks += metric_tables(
        system.sections, both, {name[key]: data["metrics"][key] for key in SIDES}
    )
    shared = declared.get("battle", ())
    blocks += metric_tables(system.shared_sections, shared, {"value": data["shared"]}, "shared_")
    if system.one_attack and data.get("single_attack"):
        blocks.append(odds_table(system.one_attack, data["single_attack"]))
    pictures = (
        exhibit(each, matchup, {name[key]: (data, key) for key in SIDES})
        for each in system.exhibits
    )
    return [*blocks, *filter(None, pictures), *defaults_note(data)]


def tidy(data: Data) -> list[dict[str, Any]]:
    rounds = data["rounds"]
    groups = [
        (
            "",
            "",
            {"rates": data["rates"], "score": {"score": data["score"]}, "endings": data["endings"]},
        ),
        (
            "",
            "",
            {
                "rounds": {"mean": estimate(rounds["mean"], rounds["low"], rounds["high"])},
                **data["shared"],
            },
        ),
    ]
    if first := data.get("first_move"):
        groups.append(
            ("", "", {"first_move": {key: each for key, each in first.items() if key != "battles"}})
        )
    for key in SIDES:
        groups.append((key, "", data["metrics"][key]))
        groups += [(key, ship["name"], ship) for ship in data["metrics"][key].get("ships", ())]
    return [
        {
            "a": data["a"],
            "b": data["b"],
            "side": side,
            "ship": ship,
            "section": section,
            "metric": metric,
            **{end: each[end] for end in ("value", "low", "high")},
        }
        for side, ship, sections in groups
        for section, found in sections.items()
        if isinstance(found, dict)
        for metric, each in found.items()
    ]


def replay(data: Data) -> list[Block]:
    system, name, events = (
        Matchup.from_dict(cast(MatchupData, data)).system,
        names_of(data),
        data["events"],
    )
    result = (
        f"{name[data['outcome']]} wins"
        if data["outcome"] in name
        else OUTCOME_NAMES[data["outcome"]]
    )
    blocks: list[Block] = [
        Text(f"Battle {data['battle']} of {data['a']} v {data['b']}, seed {data['seed']}.", "lead")
    ]
    for round_, happened in groupby(events, key=lambda event: event["round"]):
        lines = [
            line
            for e in happened
            for line in (f"  {e['text']}", *(f"      {each}" for each in e["details"]))
        ]
        blocks.append(Text("\n".join([f"Round {round_}" if round_ else "Start", *lines]), "log"))
    rows = [
        [
            e["round"],
            e["kind"],
            e.get("side"),
            e.get("action"),
            " ".join([e["text"], *e["details"]]),
        ]
        for e in events
    ]
    taken = Counter((event["side"], event["action"]) for event in events if event.get("action"))
    actions = sorted({action for _, action in taken})
    chart = Bars(
        actions,
        {name[key]: [{"value": taken[key, each]} for each in actions] for key in SIDES},
        "times taken",
    )
    return [
        *blocks,
        Text(
            f"Result: {result}, in round {data['rounds']} ({system.endings[data['ending']]}).",
            "lead",
        ),
        Table("replay", "Events", ("round", "kind", "side", "action", "text"), rows, detail=True),
        Picture("actions", f"What each side did in battle {data['battle']}", chart),
        *defaults_note(data),
    ]
