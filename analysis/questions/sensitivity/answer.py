"""What `sweep`, `weights` and `audit` found, in a few sentences."""

from typing import Final

from analysis.present.blocks import ANSWER, Block, Table, Text, points, rounded
from analysis.present.sentences import (
    captain_note,
    change_cell,
    in_points,
    pair_in,
    score_note,
    scores,
    stands,
    verdict_cell,
)
from analysis.questions.sensitivity.result import (
    AuditResult,
    Point,
    SweepResult,
    Trial,
    Weight,
    WeightsResult,
)
from analysis.results import DECIDED, Estimate, Experiment, Settings
from analysis.stats.summary import stalled
from sim.scenario.wording.settings import key_in_words, settings_in_words, value_in_words
from sim.scenario.wording.words import per_cent, some_of
from sim.system import system_named

WAYS: Final = ("up", "down")
_MOST_ROWS = 8
_OF_SLOTS = (
    "Where slots are listed, one up adds a slot of the next size, and one down drops the last."
)


def _told(values: Settings, data: Experiment) -> str:
    return settings_in_words(values, system_named(data["system"]), pair_in(data))


def _key(key: str, data: Experiment) -> str:
    return key_in_words(key, system_named(data["system"]), pair_in(data))


def sweep(data: SweepResult) -> list[Block]:
    tried, pair = data["points"], pair_in(data)
    values = [point["score"]["value"] for point in tried]

    def unfairness(point: Point) -> tuple[bool, float]:
        return stalled(point["stalemate"]["value"]), abs(point["score"]["value"] - 0.5)

    fairest, *others = sorted(tried, key=unfairness)
    low, high = per_cent(min(values)), per_cent(max(values))
    span = f"stays at {low}" if low == high else f"runs from {low} to {high}"
    said = [f"The score of {pair.introduced(0)} against {pair.introduced(1)} {span}."]
    if low != high and not unfairness(fairest)[0]:
        said.append(f"It is nearest to fair with {_told(fairest['set'], data)}: {stands(fairest)}.")
    if idle := sum(unfairness(point)[0] for point in tried):
        said.append(
            f"At {idle} of the {len(tried)} points most battles are stalemates, which is no fair fight."
        )
    is_few, system = len(tried) <= 2 * _MOST_ROWS, system_named(data["system"])
    rows = [
        [
            *(
                v if type(v) is int else value_in_words(v, k, system)
                for k, v in each["set"].items()
            ),
            rounded(each["score"]),
            rounded(each["stalemate"]),
        ]
        for each in (tried if is_few else [fairest, *others][:_MOST_ROWS])
    ]
    columns = (*(_key(key, data) for key in data["vary"]), "score", "stalemates")
    return [
        Text(" ".join(said), "lead"),
        Table(ANSWER, f"For {pair[0]}" if is_few else f"The fairest, for {pair[0]}", columns, rows),
        score_note(data["goal"]),
        *captain_note(data),
    ]


def difference_of(trial: Trial | None) -> Estimate | None:
    return trial["difference"] if trial else None


def value_of(row: Weight) -> int | str:
    return row["value"] if isinstance(row["value"], int) else str(row["value"])


def is_idle(row: Weight) -> bool:
    return not any(trial["came_into_play"] for way in WAYS if (trial := row[way]))


def weights(data: WeightsResult) -> list[Block]:
    rows, pair = data["weights"], pair_in(data)
    moves = [(row, way, trial) for row in rows for way in WAYS if (trial := row[way])]
    row, way, top = max(moves, key=lambda move: abs(move[2]["difference"]["value"]))
    lead = "No one point moves the score by more than the error."
    if top["verdict"] in DECIDED:
        lead = (
            f"What matters most is {_key(row['key'], data)}: one point {way} {verdict_cell(top['verdict'], pair)} "
            f"by {in_points(top['difference']['value'])} of score."
        )
    return [
        Text(f"{lead} As it stands, {scores(pair, data['baseline'])}.", "lead"),
        Table(
            ANSWER,
            f"The change in the score of {pair[0]}, in points",
            ("stat", "now", "one up", "one down"),
            [
                [_key(r["key"], data), value_of(r), *(points(difference_of(r[w])) for w in WAYS)]
                for r in rows[:_MOST_ROWS]
            ],
        ),
        *[Text(_OF_SLOTS, "note")] * any(isinstance(row["value"], list) for row in rows),
        score_note(data["goal"]),
        *captain_note(data),
    ]


def audit(data: AuditResult) -> list[Block]:
    rows, pair = data["rulings"], pair_in(data)
    top = next((row for row in rows if row["kind"] == "ruling" and row["verdict"] in DECIDED), None)
    lead = f"No ruling moves the score by more than the error. As we read the rules, {scores(pair, data['baseline'])}."
    if top:
        lead = (
            f"Settle this first: {top['question']} As we read it, {scores(pair, data['baseline'])}. "
            f"With {_told(top['set'], data)}, it scores {stands(top)}."
        )
    if flips := [_told(row["set"], data) for row in rows if row["flips"]]:
        lead += f" The favourite changes with {some_of(flips, 3, 'or')}."
    return [
        Text(lead, "lead"),
        Table(
            ANSWER,
            f"The score of {pair[0]} under the other readings that move it most",
            ("with", "score", "change"),
            [
                [
                    _told(row["set"], data),
                    rounded(row["score"]),
                    change_cell(data["baseline"]["score"], row["score"], row["difference"]),
                ]
                for row in rows[:_MOST_ROWS]
                if row["came_into_play"]
            ],
        ),
        score_note(data["goal"]),
        *captain_note(data),
    ]
