"""The result of `advise` for a duel that is solved."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

from analysis.present.blocks import (
    ANSWER,
    Bars,
    Block,
    Picture,
    Table,
    Text,
    amount,
    score,
    share,
)
from analysis.present.sentences import in_points, pair_in, score_note, scores, stands
from analysis.questions.advise.result import AdviseResult
from analysis.questions.battle.view import outcome_bars
from analysis.results import Solved
from analysis.stats.summary import standing
from sim.core.driver import OUTCOMES
from sim.scenario.reporting import Advice, PlaybookRow
from sim.scenario.wording.words import capital, spaced
from sim.system import system_named

_PLAYS = {
    "scripted": "as scripted",
    "a_replies": "a's best reply",
    "b_replies": "b's best reply",
    "perfect": "perfect play",
}
_NOTICEABLE = 0.0005


def _is_perfect(found: Mapping[str, Solved]) -> bool:
    return all(each["rates"] == found["scripted"]["rates"] for each in found.values())


def verdict(found: Mapping[str, Solved], result: Mapping[str, Any]) -> Text:
    said = capital(scores(pair_in(found["scripted"], result), standing(found["scripted"])))
    if _is_perfect(found):
        return Text(f"{said}, and neither side can do better.", "lead")
    reply, perfect = (stands(standing(found[key])) for key in ("a_replies", "perfect"))
    return Text(
        f"{said}. Its best reply would score {reply}, and with both sides perfect it scores {perfect}.",
        "lead",
    )


def evidence(found: Mapping[str, Solved]) -> list[Block]:
    title = pair_in(found["scripted"]).title
    if _is_perfect(found):
        return [outcome_bars("verdicts", capital(title), {"perfect play": found["scripted"]})]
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
        outcome_bars(
            "verdicts",
            f"Is it the ship or the captain? {title}",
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
        (spaced(action), [n for n, _ in run])
        for action, run in groupby(enumerate(row[layout.by_amount]), key=lambda each: each[1])
    ]
    if len(runs) == 1:
        return str(runs[0][0])
    return (
        "; ".join(
            f"{action} with {ns[0]}{f' to {ns[-1]}' if ns[1:] else ''}" for action, ns in runs
        )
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
                f"{spaced(a)} {part:.0%}"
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


def _layout(data: AdviseResult) -> Advice:
    solving = system_named(data["system"]).solving
    assert solving
    return solving.advice


def answer(data: AdviseResult) -> list[Block]:
    layout, pair = _layout(data), pair_in(data)
    said = [
        f"Against perfect play, {spaced(row['strategy'])} gives away {in_points(row['gives_away'])}."
        for row in data["scripts"]
        if row["strategy"] == data["strategies"]["a"]["name"]
    ]
    said += [
        layout.remarks[row["action"]][row["worth"] < _NOTICEABLE].format(
            worth=in_points(row["worth"]), ship=capital(pair[0])
        )
        for row in data["actions"]
        if row["action"] in layout.remarks
    ]
    positions = groupby(
        data["playbook"], key=lambda row: [row[key] for key in layout.position.values()]
    )
    return [
        verdict(data["verdicts"], data),
        *([Text(" ".join(said))] if said else []),
        Table(
            ANSWER,
            f"What {pair[0]} should usually do, {layout.at_first}",
            (*layout.position, "do this"),
            [[*position, _usual(next(rows), layout)] for position, rows in positions],
        ),
        score_note(data["goal"]),
        Text("Swap the sides for the other ship's advice.", "note"),
    ]


def details(data: AdviseResult) -> list[Block]:
    scripts, actions, layout = data["scripts"], data["actions"], _layout(data)
    gives = Bars(
        [r["strategy"] for r in scripts],
        {"gives away": [{"value": r["gives_away"]} for r in scripts]},
        "score given away",
    )
    return [
        *evidence(data["verdicts"]),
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
        Text(layout.note, "note"),
    ]
