"""One matchup's result, and one battle's log."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any, cast

from analysis.present import house, scene
from analysis.present.blocks import (
    Bars,
    Block,
    Lines,
    Picture,
    Table,
    Text,
    amount,
    gap,
    listed,
    percent,
    score,
    share,
)
from analysis.present.expert import leaning, slack_table
from analysis.present.lengths import lengths_of
from analysis.results import (
    BattleResult,
    FirstMove,
    Length,
    Odds,
    Reading,
    ReplayResult,
    Sections,
    Sides,
)
from analysis.stats.estimates import reading
from analysis.stats.summary import look_up, measure_of, ships_of, stalled
from sim.core.driver import OUTCOMES, SIDES, SideKey
from sim.scenario.matchup import Matchup
from sim.scenario.reporting import Exhibit, Metric, OddsRow, OneAttack
from sim.scenario.scene import telling
from sim.scenario.strategy.lists import DEFAULT

OUTCOME_NAMES = {"a": "a wins", "b": "b wins", "both_lost": "both lost", "stalemate": "stalemate"}
GOAL_WORDS = {
    "score": "wins, plus half of stalemates and double losses",
    "sink": "wins alone",
    "survive": "wins and stalemates",
}
_MANY = 0.05  # of battles, for the verdict to mention flights
_FEW_ROUNDS = 30  # a by-round figure stops where fewer battles than this are still going


def mean_length(rounds: Length) -> Reading:
    return reading(rounds["mean"], rounds["low"], rounds["high"])


def names_of(data: Sides) -> dict[str, str]:
    return {key: f"{data[key]} ({key})" if data["a"] == data["b"] else data[key] for key in SIDES}


def captain_note(data: Sides) -> list[Block]:
    sides = [key for key in SIDES if data[key].endswith(f":{DEFAULT}")]
    who = "Both sides play" if sides[1:] else f"Side {''.join(sides)} plays"
    text = f"{who} {DEFAULT}, a fixed script that makes mistakes. A side that names no strategy plays expert"
    note = Text(f"{text}, unless --no-expert is given.", "note", in_browser=f"{text}.")
    return [note] if sides else []


def verdict(data: Odds, battles: int | None = None) -> str:
    rates, name = {key: data["rates"][key]["value"] for key in OUTCOMES}, names_of(data)
    lead, other = sorted(SIDES, key=lambda key: -rates[key])
    ahead = rates[lead] - rates[other]
    if stalled(rates["stalemate"]):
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
        if rates[key] or battles is None:
            return percent(rates[key])
        return f"none of {battles:,} (at most {percent(data['rates'][key]['high'])})"

    return (
        f"{opening} {name['a']} wins {wins('a')} and {name['b']} wins {wins('b')}; both are lost in "
        f"{percent(rates['both_lost'])}, and {percent(rates['stalemate'])} end in a stalemate."
    )


def headline(data: scene.Played, matchup: Matchup) -> str:
    """In a scene's words, if there is one. If not, a flight is no win, which a table may not mean."""
    if matchup.scene:
        return scene.verdict(data, matchup)
    said, ending = verdict(data, cast(int | None, data.get("battles"))), telling.flights(matchup)
    if ending and "endings" in data and (rate := data["endings"][ending]["value"] or 0) >= _MANY:
        said += f" In {percent(rate)} a ship gets away, which the plain rules count as no win."
    return said


def scene_hint(data: Odds, matchup: Matchup) -> list[Block]:
    scenes = matchup.system.scenes
    if matchup.scene or not scenes or not stalled(data["rates"]["stalemate"]["value"]):
        return []
    text = f"Few tables would play this out. {{}} says what counts as winning: {listed(list(scenes.built_in), 'or')}."
    return [Text(text.format("--scene"), "note", in_browser=text.format("A scene"))]


def endings_table(data: scene.Played, matchup: Matchup) -> Table:
    if matchup.scene:
        return scene.ways_table(data, matchup)
    endings: Mapping[str, Reading] = data.get("endings", {})
    rows = [[matchup.endings[key], share(each)] for key, each in endings.items() if each["value"]]
    return Table("endings", "How battles end", ("ending", "share"), rows)


def outcome_table(data: Odds, goal: str, title: str, first: FirstMove | None = None) -> Table:
    name = names_of(data)
    labels = OUTCOME_NAMES | {key: f"{each} wins" for key, each in name.items()}
    rounds = data["rounds"]
    rows: list[list[object]] = [[labels[key], share(data["rates"][key])] for key in OUTCOMES]
    rows += [
        [f"score of a: {GOAL_WORDS[goal]}", score(data["score"])],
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
    series = {
        label: [each["rates"][key] for each in results.values()]
        for key, label in OUTCOME_NAMES.items()
    }
    return Picture(
        name, title, Bars(list(results), series, "share of battles", shares=True, stacked=True)
    )


def outcome_picture(data: Odds) -> Picture:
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
    chart = Bars(
        list(sides), bars, shown.unit, all(m.share for m in metrics), shown.kind == "stack"
    )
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
        f"ships_{side}", f"Each ship of {data[side]}, for each battle", ("ship", *shown), rows
    )


def _losses(data: BattleResult, matchup: Matchup) -> str:
    """A ship that gives up, or that a house rule puts out, is lost but not taken out."""
    system, name = matchup.system, names_of(data)
    ships = {key: data["battles"] * len(matchup.sides[n].ships) for n, key in enumerate(SIDES)}
    totals = {
        key: measure_of(data["metrics"][key], system.measures.losses)["total"] for key in SIDES
    }
    costs = {key: data["metrics"][key].get("cost", {}).get("ships") for key in SIDES}
    lost = {key: each["total"] if each else totals[key] for key, each in costs.items()}
    how = system.measures.lost if lost == totals else "lost"
    a, b = (percent(lost[key] / ships[key]) for key in SIDES)
    if matchup.is_duel:
        return f"{name['a']} is {how} in {a} of battles, and {name['b']} in {b}."
    return f"On average {name['a']} has {a} of its ships {how}, and {name['b']} {b}."


def battle(data: BattleResult) -> list[Block]:
    matchup, name = Matchup.from_dict(data), names_of(data)
    system, declared = matchup.system, matchup.metrics
    losses = "" if matchup.scene else f" {_losses(data, matchup)}"
    blocks: list[Block] = [
        Text(f"{headline(data, matchup)}{losses}{leaning(data)}", "lead"),
        *(Text(each, "item") for each in house.verdicts(data)),
        outcome_picture(data),
        outcome_table(
            data,
            data["goal"],
            f"{data['battles']:,} battles, seed {data['seed']}, with 95% intervals",
            data.get("first_move"),
        ),
        *slack_table(data),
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
    return [*blocks, *filter(None, pictures), *scene_hint(data, matchup), *captain_note(data)]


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


def replay(data: ReplayResult) -> list[Block]:
    matchup, name, events = Matchup.from_dict(data), names_of(data), data["events"]
    result = (
        f"{name[data['outcome']]} wins"
        if data["outcome"] in name
        else OUTCOME_NAMES[data["outcome"]]
    )
    how = matchup.endings[data["ending"]]
    if matchup.scene and data["outcome"] in SIDES:
        how = f"it {telling.feat(matchup, SIDES.index(data['outcome']), data['ending'])}"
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
    taken = Counter((e["side"], action) for e in events if (action := e.get("action")))
    actions = sorted({action for _, action in taken})
    chart = Bars(
        actions,
        {name[key]: [{"value": taken[key, each]} for each in actions] for key in SIDES},
        "times taken",
    )
    return [
        *blocks,
        Text(f"Result: {result}, in round {data['rounds']} ({how}).", "lead"),
        Table("replay", "Events", ("round", "kind", "side", "action", "text"), rows, detail=True),
        Picture("actions", f"What each side did in battle {data['battle']}", chart),
        *captain_note(data),
    ]
