"""The results of `sweep`, `weights` and `audit`."""

from typing import Final

from analysis.present.blocks import (
    Bars,
    Block,
    Heat,
    Lines,
    Picture,
    Table,
    Text,
    decimal,
    gap,
    listed,
    score,
    settings,
    share,
)
from analysis.questions.battle.view import captain_note
from analysis.questions.compare.view import MOST_DRAWN, PAIRED, stands
from analysis.questions.sensitivity.result import AuditResult, SweepResult, Trial, WeightsResult
from analysis.results import DECIDED, Estimate
from analysis.stats.summary import stalled
from sim.scenario.settings.fields import written

_WAYS: Final = ("up", "down")


def sweep(data: SweepResult) -> list[Block]:
    points, (first, *second) = data["points"], data["vary"].items()
    scores = [point["score"]["value"] for point in points]
    idle = [stalled(point["stalemate"]["value"]) for point in points]
    lead = f"The score of {data['a']} against {data['b']} runs from {decimal(min(scores))} to {decimal(max(scores))}."
    if any(idle):
        lead += f" At {sum(idle)} of the {len(points)} points most battles are stalemates, and neither side usually wins."
    if decided := [point for point, each in zip(points, idle, strict=True) if not each]:
        fairest = min(decided, key=lambda point: abs(point["score"]["value"] - 0.5))
        lead += f" {'Of the rest, it' if any(idle) else 'It'} is nearest to fair at {settings(fairest['set'])}: {stands(fairest)}."
    title, adapts = f"{data['a']} v {data['b']}", bool(points[0]["adapted"])
    chart: Lines | Heat
    if second:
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
        Text(lead, "lead"),
        Picture("sweep", title + " (the line is a score of 0.5)", chart),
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
        *captain_note(data),
    ]


def _difference(trial: Trial | None) -> Estimate | None:
    return trial["difference"] if trial else None


def weights(data: WeightsResult) -> list[Block]:
    rows = data["weights"]
    moves = [(row, way, trial) for row in rows for way in _WAYS if (trial := row[way])]
    row, way, top = max(moves, key=lambda move: abs(move[2]["difference"]["value"]))
    idle = [r["key"] for r in rows if not any(t["came_into_play"] for w in _WAYS if (t := r[w]))]
    drawn = [r for r in rows if r["key"] not in idle][:MOST_DRAWN] or rows[:1]
    series = {f"one point {w}": [_difference(r[w]) for r in drawn] for w in _WAYS}
    return [
        Text(
            f"{data['a']} scores {stands(data['baseline'])} against {data['b']}. The weightiest point is {row['key']} one {way}: {gap(top['difference'])}, {top['verdict']}.",
            "lead",
        ),
        Picture(
            "weights",
            f"The worth of one point: {data['a']} v {data['b']}",
            Bars([r["key"] for r in drawn], series, "change in side a's score", line=0),
        ),
        Table(
            "weights",
            "The worth of one point, weightiest first",
            ("stat", "now", "one up", "one down"),
            [[r["key"], r["value"], *(gap(_difference(r[w])) for w in _WAYS)] for r in rows],
        ),
        *(
            [Text(f"These never came into play with these strategies: {listed(idle)}.", "note")]
            if idle
            else []
        ),
        Text(PAIRED, "note"),
        *captain_note(data),
    ]


def audit(data: AuditResult) -> list[Block]:
    rows = data["rulings"]
    active = [row for row in rows if row["came_into_play"]]
    top = next((row for row in rows if row["kind"] == "ruling" and row["verdict"] in DECIDED), None)
    lead = f"{data['a']} scores {stands(data['baseline'])} against {data['b']}. "
    lead += (
        f"Settle this first: {top['question']} With {settings(top['set'])} the score is {stands(top)}."
        if top
        else "No ruling moves that by more than the error."
    )
    if flips := [settings(row["set"]) for row in rows if row["flips"]]:
        lead += f" The favourite changes with {listed(flips[:4], 'or')}{' and more' * (len(flips) > 4)}."
    drawn = active[:MOST_DRAWN] or rows[:1]
    chart = Bars(
        [settings(row["set"]) for row in drawn],
        {"difference": [row["difference"] for row in drawn]},
        "change in side a's score",
        line=0,
    )
    return [
        Text(lead, "lead"),
        Picture("audit", f"What the verdict hangs on: {data['a']} v {data['b']}", chart),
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
        *captain_note(data),
    ]
