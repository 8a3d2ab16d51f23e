"""The figures and tables of `sweep`, `weights` and `audit`."""

from statistics import fmean

from analysis.present.blocks import (
    Bars,
    Block,
    Heat,
    Lines,
    Picture,
    Table,
    Text,
    gap,
    score,
    settings,
    share,
)
from analysis.present.sentences import pair_in
from analysis.questions.compare.view import MOST_DRAWN, PAIRED
from analysis.questions.sensitivity.answer import WAYS, difference_of, is_idle, value_of
from analysis.questions.sensitivity.result import AuditResult, SweepResult, WeightsResult
from analysis.stats.estimates import estimate
from analysis.stats.summary import stalled
from sim.scenario.settings.fields import written
from sim.scenario.wording.words import capital, listed


def _each_key(data: SweepResult) -> Lines:
    """A panel for each key. Its band runs from the lowest score to the highest, as the others vary."""
    panels = {}
    for key, values in data["vary"].items():
        groups = [
            [each["score"]["value"] for each in data["points"] if each["set"][key] == value]
            for value in values
        ]
        spans = [estimate(fmean(each), min(each), max(each)) for each in groups]
        panels[key] = {"score": ([v if type(v) is int else written(v) for v in values], spans)}
    return Lines(panels, "its value", "side a's score", line=0.5)


def sweep(data: SweepResult) -> list[Block]:
    points, (first, *second) = data["points"], data["vary"].items()
    scores = [point["score"]["value"] for point in points]
    idle = [stalled(point["stalemate"]["value"]) for point in points]
    title, adapts = capital(pair_in(data).title), bool(points[0]["adapted"])
    chart: Lines | Heat
    caption = "the line is a score of 0.5"
    if second[1:]:
        chart, caption = _each_key(data), "the mean score and its range, as the other keys vary"
    elif second:
        (across, values), size = second[0], len(second[0][1])
        starts = range(0, len(scores), size)
        chart = Heat(
            [written(v) for v in first[1]],
            [written(v) for v in values],
            [scores[start : start + size] for start in starts],
            [idle[start : start + size] for start in starts],
            first[0],
            across,
            fair_line=True,
        )
    else:
        xs = [value if type(value) is int else written(value) for value in first[1]]
        curves = {
            "score": (xs, [p["score"] for p in points]),
            "share of stalemates": (xs, [p["stalemate"] for p in points]),
        }
        if adapts:
            curves["score when both adapt"] = (
                xs,
                [game["score"] for point in points if (game := point["adapted"])],
            )
        chart = Lines({"": curves}, first[0], "side a's score", line=0.5)
    rows = [
        [
            *(v if type(v) is int else written(v) for v in p["set"].values()),
            score(p["score"]),
            share(p["stalemate"]),
        ]
        + ([score(game["score"]), share(game["stalemate"])] if (game := p["adapted"]) else [])
        for p in points
    ]
    return [
        Picture("sweep", f"{title} ({caption})", chart),
        Table(
            "sweep",
            f"{title}; as the rules stand, {settings(data['now'])}",
            (
                *data["vary"],
                "score",
                "stalemate",
                *(("adapted score", "adapted stalemate") * adapts),
            ),
            rows,
        ),
    ]


def weights(data: WeightsResult) -> list[Block]:
    rows = data["weights"]
    idle = [row["key"] for row in rows if is_idle(row)]
    drawn = [r for r in rows if r["key"] not in idle][:MOST_DRAWN] or rows[:1]
    series = {f"one point {w}": [difference_of(r[w]) for r in drawn] for w in WAYS}
    return [
        Picture(
            "weights",
            f"The worth of one point: {pair_in(data).title}",
            Bars([r["key"] for r in drawn], series, "change in side a's score", line=0),
        ),
        Table(
            "weights",
            "The worth of one point, weightiest first",
            ("stat", "now", "one up", "one down"),
            [[r["key"], value_of(r), *(gap(difference_of(r[w])) for w in WAYS)] for r in rows],
        ),
        *(
            [Text(f"These never came into play with these strategies: {listed(idle)}.", "note")]
            if idle
            else []
        ),
        Text(PAIRED, "note"),
    ]


def audit(data: AuditResult) -> list[Block]:
    rows = data["rulings"]
    active = [row for row in rows if row["came_into_play"]]
    drawn = active[:MOST_DRAWN] or rows[:1]
    chart = Bars(
        [settings(row["set"]) for row in drawn],
        {"difference": [row["difference"] for row in drawn]},
        "change in side a's score",
        line=0,
    )
    return [
        Picture("audit", f"What the verdict hangs on: {pair_in(data).title}", chart),
        Table(
            "audit",
            "Each other reading, by how far it moves the score",
            ("reading", "score", "stalemate", "difference", "verdict", "question"),
            [
                [
                    settings(r["set"]),
                    score(r["score"]["value"]),
                    share(r["stalemate"]["value"]),
                    gap(r["difference"]),
                    r["verdict"] if r["came_into_play"] else "never came into play",
                    r["question"],
                ]
                for r in rows
            ],
        ),
        Text("These rulings have no switch, so they were not tried:"),
        *(Text(each, "item") for each in data["no_switch"]),
        Text(PAIRED, "note"),
    ]
