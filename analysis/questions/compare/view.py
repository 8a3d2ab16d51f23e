"""The figures and tables of `compare`."""

from collections.abc import Iterator, Sequence

from analysis.present.blocks import (
    Bars,
    Block,
    Label,
    Picture,
    Table,
    Text,
    amount,
    gap,
    score,
    share,
)
from analysis.present.sentences import pair_in, verdict_cell
from analysis.questions.battle.view import mean_length
from analysis.questions.compare.answer import rule_in_words
from analysis.questions.compare.result import CompareResult, RosterResult, VariantResult
from analysis.questions.matrix.view import mix
from analysis.results import BattleResult, Game
from sim.core.driver import SIDES

PAIRED = "Differences are in side a's score, on the same dice. Their intervals hold together 95% of the time."
MOST_DRAWN = 16


def _side_effects(baseline: BattleResult, variant: VariantResult) -> Iterator[list[object]]:
    """Each measure, before and after."""
    before, after = (each["rates"]["stalemate"] for each in (baseline, variant["result"]))
    yield ["stalemates", share(before["value"]), share(after)]
    rounds = mean_length(variant["result"]["rounds"])
    yield ["rounds", amount(baseline["rounds"]["mean"]), amount(rounds)]
    for each in variant["side_effects"]["metrics"]:
        was, now, is_share = each["baseline"]["value"], each["variant"], each["share"]
        if was or now["value"]:
            whose = pair_in(baseline).heading(SIDES.index(each["side"]))
            measure = Label(f"{each['side']}: {each['label']}", f"{whose}: {each['label']}")
            yield [measure, amount(was, is_share), amount(now, is_share)]


def compare(data: CompareResult) -> list[Block]:
    baseline, variants = data["baseline"], data["variants"]
    pair = pair_in(baseline)
    names = [Label(each["name"], rule_in_words(each, pair)) for each in variants]
    effects = [
        [name, *row]
        for name, each in zip(names, variants, strict=True)
        for row in _side_effects(baseline, each)
    ]
    chart = Bars(
        list(map(str, names)),
        {"difference": [each["difference"] for each in variants]},
        f"change in the score of {pair[0]}",
        line=0,
    )
    blocks: list[Block] = [
        Picture("variants", f"House rules in {pair.title}", chart),
        Table(
            "compare",
            f"{baseline['battles']:,} battles each",
            ("variant", "score", "stalemate", "difference", "verdict"),
            [
                [
                    name,
                    score(v["result"]["score"]),
                    share(v["result"]["rates"]["stalemate"]["value"]),
                    gap(v["difference"]),
                    verdict_cell(v["verdict"], pair),
                ]
                for name, v in zip(names, variants, strict=True)
            ],
        ),
        Table("side_effects", "Side effects", ("variant", "measure", "before", "after"), effects),
    ]
    if data["adapted"]:
        blocks.append(
            adapted_table(
                [
                    ("baseline", data["adapted"]),
                    *((each["name"], each["adapted"]) for each in variants),
                ]
            )
        )
    return [
        *blocks,
        Text(PAIRED, "note"),
    ]


def adapted_table(games: Sequence[tuple[str, Game | None]]) -> Table:
    return Table(
        "adapted",
        "When both sides pick their best strategies anew",
        ("rules", "score", "stalemate", "a plays", "b plays"),
        [
            [name, score(g["score"]), share(g["stalemate"]), mix(g["mix"]["a"]), mix(g["mix"]["b"])]
            for name, g in games
            if g
        ],
    )


def compare_roster(data: RosterResult) -> list[Block]:
    matchups = data["matchups"]
    labels = [pair_in(each["baseline"]).title for each in matchups]
    trials = [
        (label, each, variant)
        for label, each in zip(labels, matchups, strict=True)
        for variant in each["variants"]
    ]
    moved = sorted(
        range(len(labels)),
        key=lambda i: -max(abs(v["difference"]["value"]) for v in matchups[i]["variants"]),
    )[:MOST_DRAWN]
    series = {
        rule_in_words(v): [matchups[i]["variants"][k]["difference"] for i in moved]
        for k, v in enumerate(matchups[0]["variants"])
    }
    rows = [
        [
            v["name"],
            each["baseline"]["a"],
            each["baseline"]["b"],
            score(each["baseline"]["score"]["value"]),
            score(v["result"]["score"]["value"]),
            gap(v["difference"]),
            v["verdict"],
            share(v["result"]["rates"]["stalemate"]["value"]),
            gap(v["side_effects"]["rounds"]["value"]),
        ]
        for _, each, v in trials
    ]
    blocks: list[Block] = [
        Picture(
            "variants",
            "House rules across the roster",
            Bars([labels[i] for i in moved], series, "change in side a's score", line=0),
        ),
        Table(
            "compare_roster",
            "Each variant in each matchup",
            (
                "variant",
                "a",
                "b",
                "before",
                "after",
                "difference",
                "verdict",
                "stalemate",
                "rounds",
            ),
            rows,
        ),
    ]
    if matchups[0]["adapted"]:
        games = [
            (f"{label}: baseline", each["adapted"])
            for label, each in zip(labels, matchups, strict=True)
        ]
        blocks.append(
            adapted_table(
                games + [(f"{label}: {v['name']}", v["adapted"]) for label, _, v in trials]
            )
        )
    return [*blocks, Text(PAIRED, "note")]
