"""The result of `train`."""

from analysis.present.blocks import Bars, Block, Picture, Table, Text, score, share
from analysis.present.expert import leaning, slack_table
from analysis.questions.compare.view import stands
from analysis.questions.train.result import TrainResult
from sim.core.driver import SIDES


def train(data: TrainResult) -> list[Block]:
    rows = [[data["a"], data["b"], score(data["score"]), share(data["stalemate"])]]
    chart = Bars(
        [f"side {key}" for key in SIDES],
        {"slack": [data["slack"][key] for key in SIDES]},
        "score that a challenger gains",
    )
    return [
        Text(f"{data['a']} scores {stands(data)} against {data['b']}.{leaning(data)}", "lead"),
        Table(
            "train",
            f"{data['battles']:,} battles on fresh dice",
            ("a", "b", "score", "stalemate"),
            rows,
        ),
        *slack_table(data),
        Picture("slack", f"Slack: {data['a']} v {data['b']}", chart),
        Text(
            "Saved with --out NAME.json, it plays as SHIP:NAME with --strategies NAME.json.", "note"
        ),
    ]
