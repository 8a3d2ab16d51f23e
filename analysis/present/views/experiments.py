"""The results of `compare`, `sweep`, `weights` and `audit`."""

from collections.abc import Iterator, Sequence
from typing import Final

from analysis.present.blocks import (
    Bars,
    Block,
    Heat,
    Lines,
    Picture,
    Table,
    Text,
    amount,
    decimal,
    gap,
    listed,
    percent,
    score,
    settings,
    share,
)
from analysis.present.views import house
from analysis.present.views.battle import captain_note, mean_length
from analysis.present.views.matrix import mix
from analysis.results import (
    DECIDED,
    AuditResult,
    CompareResult,
    Estimate,
    Game,
    RosterResult,
    Standing,
    SweepResult,
    Trial,
    WeightsResult,
)
from analysis.stats.summary import stalled, standing
from sim.scenario.settings.fields import written

_PAIRED = "Differences are in side a's score, on the same dice. Their intervals hold together 95% of the time."
_MOST_DRAWN = 16
_WAYS: Final = ("up", "down")


def stands(each: Standing) -> str:
    return f"{decimal(each['score']['value'])} ({percent(each['stalemate']['value'])} stalemates)"


def _idle(names: list[str], where: str) -> list[Block]:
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
    effects = []
    for each in variants:
        found = each["side_effects"]
        effects += [
            [
                each["name"],
                "stalemates",
                share(baseline["rates"]["stalemate"]["value"]),
                share(each["result"]["rates"]["stalemate"]),
            ],
            [
                each["name"],
                "rounds",
                amount(baseline["rounds"]["mean"]),
                amount(mean_length(each["result"]["rounds"])),
            ],
        ]
        effects += [
            [
                each["name"],
                f"{m['side']}: {m['label']}",
                amount(m["baseline"]["value"], m["share"]),
                amount(m["variant"], m["share"]),
            ]
            for m in found["metrics"]
            if m["baseline"]["value"] or m["variant"]["value"]
        ]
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
        *_idle(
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
        Text(_PAIRED, "note"),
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
    )[:_MOST_DRAWN]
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
        *_idle(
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
    return [
        *blocks,
        Text(_PAIRED, "note"),
        *(Text(note, "note") for note in notes),
    ]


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
    drawn = [r for r in rows if r["key"] not in idle][:_MOST_DRAWN] or rows[:1]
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
        *[Text(f"These never came into play with these strategies: {listed(idle)}.", "note")]
        * bool(idle),
        Text(_PAIRED, "note"),
        *captain_note(data),
    ]


def audit(data: AuditResult) -> list[Block]:
    rows = data["rulings"]
    active = [row for row in rows if row["came_into_play"]]
    top = next(
        (row for row in rows if row["kind"] == "ruling" and row["verdict"] in DECIDED),
        None,
    )
    lead = f"{data['a']} scores {stands(data['baseline'])} against {data['b']}. "
    lead += (
        f"Settle this first: {top['question']} With {settings(top['set'])} the score is {stands(top)}."
        if top
        else "No ruling moves that by more than the error."
    )
    if flips := [settings(row["set"]) for row in rows if row["flips"]]:
        lead += f" The favourite changes with {listed(flips[:4], 'or')}{' and more' * (len(flips) > 4)}."
    drawn = active[:_MOST_DRAWN] or rows[:1]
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
        Text(_PAIRED, "note"),
        *captain_note(data),
    ]
