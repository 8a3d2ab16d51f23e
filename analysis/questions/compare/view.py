"""The results of `compare`."""

from collections.abc import Iterator, Sequence

from analysis.present import house
from analysis.present.blocks import (
    Bars,
    Block,
    Picture,
    Table,
    Text,
    amount,
    decimal,
    gap,
    listed,
    percent,
    score,
    share,
)
from analysis.questions.battle.view import captain_note, mean_length
from analysis.questions.compare.result import CompareResult, RosterResult, VariantResult
from analysis.questions.matrix.view import mix
from analysis.results import DECIDED, BattleResult, Game, Standing
from analysis.stats.summary import standing

PAIRED = "Differences are in side a's score, on the same dice. Their intervals hold together 95% of the time."
MOST_DRAWN = 16


def stands(each: Standing) -> str:
    return f"{decimal(each['score']['value'])} ({percent(each['stalemate']['value'])} stalemates)"


def idle_note(names: list[str], where: str) -> list[Block]:
    return [
        Text(f"Warning: {name} never came into play: no battle {where} went differently.", "item")
        for name in names
    ]


def _notes(data: CompareResult) -> Iterator[str]:
    """One that holds only under some of the rules says which."""
    runs = {"": data["baseline"], **{each["name"]: each["result"] for each in data["variants"]}}
    for note in dict.fromkeys(note for each in runs.values() for note in each["notes"]):
        names = [name for name, each in runs.items() if note in each["notes"]]
        if "" not in names:
            yield f"With {listed(names, 'or')}: {note}"
        else:
            yield f"As the rules stand: {note}" if runs.keys() - names else note


def _side_effects(baseline: BattleResult, variant: VariantResult) -> Iterator[list[object]]:
    """Each measure, before and after."""
    before, after = (each["rates"]["stalemate"] for each in (baseline, variant["result"]))
    yield ["stalemates", share(before["value"]), share(after)]
    rounds = mean_length(variant["result"]["rounds"])
    yield ["rounds", amount(baseline["rounds"]["mean"]), amount(rounds)]
    for each in variant["side_effects"]["metrics"]:
        was, now, is_share = each["baseline"]["value"], each["variant"], each["share"]
        if was or now["value"]:
            yield [f"{each['side']}: {each['label']}", amount(was, is_share), amount(now, is_share)]


def compare(data: CompareResult) -> list[Block]:
    baseline, variants = data["baseline"], data["variants"]
    decided = [each for each in variants if each["verdict"] in DECIDED]
    lead = f"As the rules stand, {baseline['a']} scores {stands(standing(baseline))} against {baseline['b']}. "
    if decided:
        top = max(decided, key=lambda each: abs(each["difference"]["value"]))
        lead += f"The {'largest ' * bool(variants[1:])}change is {top['name']}, which {top['verdict']}: the score becomes {stands(standing(top['result']))}."
    elif untried := [each["name"] for each in variants if each["verdict"] == "not tried"]:
        lead += f"We cannot say what {listed(untried, 'or')} does, as no side took its action."
    elif not any(each["came_into_play"] for each in variants):
        lead += f"{'No variant' if variants[1:] else 'The variant never'} came into play."
    else:
        lead += f"{'Every' if variants[1:] else 'The'} variant is too close to call."
    effects = [[each["name"], *row] for each in variants for row in _side_effects(baseline, each)]
    chart = Bars(
        [each["name"] for each in variants],
        {"difference": [each["difference"] for each in variants]},
        "change in side a's score",
        line=0,
    )
    blocks: list[Block] = [
        Text(lead, "lead"),
        *(
            Text(f"With {each['name']}: {said}", "item")
            for each in variants
            for said in house.verdicts(each["result"])
        ),
        *idle_note(
            [each["name"] for each in variants if not each["came_into_play"]], "of this matchup"
        ),
        Picture("variants", f"House rules in {baseline['a']} v {baseline['b']}", chart),
        Table(
            "compare",
            f"{baseline['battles']:,} battles each",
            ("variant", "score", "stalemate", "difference", "verdict"),
            [
                [
                    v["name"],
                    score(v["result"]["score"]),
                    share(v["result"]["rates"]["stalemate"]["value"]),
                    gap(v["difference"]),
                    v["verdict"],
                ]
                for v in variants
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
        *captain_note(baseline),
        *(Text(note, "note") for note in _notes(data)),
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
    labels = [f"{each['baseline']['a']} v {each['baseline']['b']}" for each in matchups]
    trials = [
        (label, each, variant)
        for label, each in zip(labels, matchups, strict=True)
        for variant in each["variants"]
    ]
    names = list(dict.fromkeys(variant["name"] for variant in matchups[0]["variants"]))
    notes = dict.fromkeys(note for each in matchups for note in _notes(each))
    where, _, top = max(trials, key=lambda trial: abs(trial[2]["difference"]["value"]))
    moved = sorted(
        range(len(labels)),
        key=lambda i: -max(abs(v["difference"]["value"]) for v in matchups[i]["variants"]),
    )[:MOST_DRAWN]
    series = {
        v["name"]: [matchups[i]["variants"][k]["difference"] for i in moved]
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
        Text(
            f"Over {len(matchups)} matchups, the largest change is {top['name']} in {where}: {gap(top['difference'])}, {top['verdict']}.",
            "lead",
        ),
        *(
            Text(f"With {name}: {said}", "item")
            for name in names
            for said in house.across([v["result"] for *_, v in trials if v["name"] == name])
        ),
        *idle_note(
            [
                n
                for n in names
                if not any(v["came_into_play"] for *_, v in trials if v["name"] == n)
            ],
            "of the roster",
        ),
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
    return [*blocks, Text(PAIRED, "note"), *(Text(note, "note") for note in notes)]
