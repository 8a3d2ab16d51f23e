"""The result of `train`."""

from analysis.present.blocks import (
    ANSWER,
    Bars,
    Block,
    Picture,
    Table,
    Text,
    points,
    rounded,
    score,
    share,
)
from analysis.present.expert import leaning, slack_table
from analysis.present.sentences import pair_in, score_note, scores, side_cell
from analysis.questions.train.result import TrainResult
from analysis.stats.estimates import opposite
from sim.core.driver import SIDES
from sim.scenario.wording.words import plural


def answer(data: TrainResult) -> list[Block]:
    pair = pair_in(data)
    return [
        Text(f"As trained, {scores(pair, data)}.{leaning(data, pair)}", "lead"),
        Table(
            ANSWER,
            f"Over {plural(data['battles'], 'battle')} on fresh dice",
            ("side", "score", "a challenger gains on it"),
            [
                [pair.heading(side), rounded(each), points(data["slack"][SIDES[side]]["value"])]
                for side, each in enumerate((data["score"], opposite(data["score"])))
            ],
        ),
        Text(
            "Saved with --out NAME.json, it plays as SHIP:NAME with --strategies NAME.json.", "note"
        ),
        score_note(data["goal"]),
    ]


def details(data: TrainResult) -> list[Block]:
    pair = pair_in(data)
    rows = [
        [
            side_cell(data["a"], data),
            side_cell(data["b"], data),
            score(data["score"]),
            share(data["stalemate"]),
        ]
    ]
    chart = Bars(
        [pair.heading(side) for side in (0, 1)],
        {"slack": [data["slack"][key] for key in SIDES]},
        "score that a challenger gains",
    )
    return [
        Table(
            "train",
            f"{data['battles']:,} battles on fresh dice",
            ("a", "b", "score", "stalemate"),
            rows,
        ),
        *slack_table(data),
        Picture("slack", f"Slack: {pair.title}", chart),
    ]
