"""The result of `advise` for a duel that is solved."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from analysis.present.blocks import (
    Bars,
    Block,
    Picture,
    Table,
    Text,
    amount,
    decimal,
    score,
    share,
)
from analysis.questions.advise.result import AdviseResult
from analysis.questions.battle.view import GOAL_WORDS, outcome_bars
from analysis.questions.compare.view import stands
from analysis.results import Solved
from sim.core.driver import OUTCOMES
from sim.scenario.reporting import Advice, PlaybookRow
from sim.system import system_named

_PLAYS = {
    "scripted": "as scripted",
    "a_replies": "a's best reply",
    "b_replies": "b's best reply",
    "perfect": "perfect play",
}
_NOTICEABLE = 0.0005


def verdicts(found: Mapping[str, Solved]) -> list[Block]:
    def told(key: str) -> str:
        return stands({"score": found[key]["score"], "stalemate": found[key]["rates"]["stalemate"]})

    scripted = found["scripted"]
    if all(each["rates"] == scripted["rates"] for each in found.values()):
        said = f"{scripted['a']} scores {told('scripted')} against {scripted['b']}"
        return [
            Text(f"{said}, and neither side can do better.", "lead"),
            outcome_bars(
                "verdicts", f"{scripted['a']} v {scripted['b']}", {"perfect play": scripted}
            ),
        ]
    rows = [
        [
            _PLAYS[key],
            score(each["score"]),
            *(share(each["rates"][k]) for k in OUTCOMES),
            amount(each["rounds"]["mean"]),
        ]
        for key, each in found.items()
    ]
    return [
        Text(
            f"{scripted['a']} scores {told('scripted')} against {scripted['b']}. Its best reply would "
            f"score {told('a_replies')}, and with both sides perfect it scores {told('perfect')}.",
            "lead",
        ),
        outcome_bars(
            "verdicts",
            f"Is it the ship or the captain? {scripted['a']} v {scripted['b']}",
            {_PLAYS[k]: v for k, v in found.items()},
        ),
        Table(
            "verdicts",
            "The same ships under other captains, exactly",
            ("play", "score of a", "a wins", "b wins", "both lost", "stalemate", "rounds"),
            rows,
        ),
    ]


def _usual(row: PlaybookRow, layout: Advice) -> str:
    """The usual action for each amount, with like amounts run together."""
    runs = [
        (action, [n for n, _ in run])
        for action, run in groupby(enumerate(row[layout.by_amount]), key=lambda each: each[1])
    ]
    if len(runs) == 1:
        return str(runs[0][0])
    return (
        "; ".join(f"{action} with {ns[0]}{f'-{ns[-1]}' * (len(ns) > 1)}" for action, ns in runs)
        + f" {layout.unit}"
    )


def _playbook(rows: Sequence[PlaybookRow], layout: Advice) -> Table:
    lines = []
    for position, group in groupby(
        rows, key=lambda row: [row[key] for key in layout.position.values()]
    ):
        alike = list(group)
        merged = len({_usual(row, layout) for row in alike}) == 1
        for row in alike[: 1 if merged else None]:
            among = alike if merged else [row]
            shares = {
                a: sum(r["actions"].get(a, 0) for r in among) / len(among)
                for r in among
                for a in r["actions"]
            }
            best = ", ".join(
                f"{a} {part:.0%}"
                for a, part in sorted(shares.items(), key=lambda e: -e[1])
                if part >= 0.1
            )
            lines.append(
                [
                    *position,
                    *("any" if merged else row[key] for key in layout.details),
                    _usual(row, layout),
                    best,
                ]
            )
    return Table(
        "advise",
        "What perfect play does",
        (*layout.position, *layout.details, "do this", "best in such states"),
        lines,
    )


def advise(data: AdviseResult) -> list[Block]:
    solving = system_named(data["system"]).solving
    assert solving
    scripts, actions, layout = data["scripts"], data["actions"], solving.advice
    mine = [row for row in scripts if row["strategy"] == data["strategies"]["a"]["name"]]
    said = [
        f"Against perfect play, {row['strategy']} gives away {decimal(row['gives_away'])} of score."
        for row in mine
    ]
    said += [
        layout.remarks[row["action"]][row["worth"] < _NOTICEABLE].format(
            worth=decimal(row["worth"]), least=_NOTICEABLE
        )
        for row in actions
        if row["action"] in layout.remarks
    ]
    gives = Bars(
        [r["strategy"] for r in scripts],
        {"gives away": [{"value": r["gives_away"]} for r in scripts]},
        "score given away",
    )
    return [
        *verdicts(data["verdicts"]),
        Text(" ".join(said)),
        _playbook(data["playbook"], layout),
        Table(
            "scripts",
            "Each script on side a, against perfect play",
            ("strategy", "score", "stalemate", "gives away"),
            [
                [r["strategy"], score(r["score"]), share(r["stalemate"]), score(r["gives_away"])]
                for r in scripts
            ],
        ),
        Picture("gives_away", "What each script gives away against perfect play", gives),
        Table(
            "actions",
            "What each action is worth, found by forbidding it to side a",
            ("action", "score without", "worth"),
            [[r["action"], score(r["score_without"]), score(r["worth"])] for r in actions],
        ),
        Text(
            f"The score is side a's {GOAL_WORDS[data['goal']]}. {layout.note} "
            "Swap the sides for the other ship's.",
            "note",
        ),
    ]
