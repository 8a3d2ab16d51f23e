"""The result of `advise` where nothing is solved."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from analysis.present.blocks import Bars, Block, Picture, Table, Text, decimal, gap, score, share
from analysis.questions.advise.result import PlaybookResult
from analysis.questions.battle.view import GOAL_WORDS
from analysis.questions.compare.view import stands
from sim.core.policy import Question
from sim.system import system_named

_WORDS = {
    r">= (-?\d+)": r"is \1 or more",
    r"<= (-?\d+)": r"is \1 or less",
    r"== '(\w+)'": r"is \1",
    r"!= '(\w+)'": r"is not \1",
    r"in \('(\w+)', '(\w+)', '(\w+)'\)": r"is \1, \2 or \3",
    r"\benemy\.": "the enemy's ",
    "_": " ",
}


def _plain(text: str) -> str:
    for pattern, words in _WORDS.items():
        text = re.sub(pattern, words, text)
    return text


def _deed(rule: Mapping[str, Any], question: Question) -> str:
    meaning = question.options.get(rule["do"], "")
    if question.answer != "option":
        text = meaning
    elif kind := re.match(r"(?:that|the) (deed|command|effect)", meaning):
        text = f"{_plain(rule['do'])} ({kind[1]})"
    else:
        text = _plain(rule["do"])
    return text + "".join(f", {_plain(key)} too" for key in rule if key not in ("when", "do"))


def _lines(question: Question, own: Sequence[Mapping[str, Any]]) -> Iterator[list[str]]:
    """With the rules that follow every list, since a reader at the table must follow them too."""
    rules = [*own, *(each for each in question.fallback if each not in own)]
    for at, rule in enumerate(rules):
        if "when" in rule:
            when = f"if {_plain(rule['when'])}"
        else:
            when = "otherwise" if 0 < at == len(rules) - 1 else "if it can"
        yield [question.key * (not at), when, _deed(rule, question)]


def advise(data: PlaybookResult) -> list[Block]:
    questions, ((name, lists),) = system_named(data["system"]).questions, data["playbook"].items()
    lines = [line for key, rules in lists.items() for line in _lines(questions[key], rules)]
    meanings = {key: questions[key].meaning.partition(", among")[0] for key in lists}
    listed, rows = data["list"], [data["list"], *data["scripts"]]
    lead = (
        f"{data['a']} scores {stands(data['expert'])} against {data['b']}. The playbook "
        f"below scores {stands(listed)}, and so gives up {decimal(max(listed['gives_up']['value'], 0))}."
    )
    lead += "".join(
        f" {row['strategy']} scores {stands(row)}."
        for row in data["scripts"]
        if row["strategy"] == data["own"]
    )
    chart = Bars(
        [row["strategy"] for row in rows],
        {"gives up": [row["gives_up"] for row in rows]},
        "score given up",
        line=0,
    )
    return [
        Text(lead, "lead"),
        Table(
            "advise",
            "The playbook: take the first line that applies and can be done",
            ("choice", "when", "do this"),
            lines,
        ),
        *(Text(f'The choice "{key}": {meaning}', "item") for key, meaning in meanings.items()),
        *(Text(f"{_plain(key)}: {meaning}", "item") for key, meaning in data["names"].items()),
        Table(
            "scripts",
            f"Each on side a, against {data['b']}",
            ("strategy", "score", "stalemate", "gives up"),
            [
                [
                    r["strategy"],
                    score(r["score"]),
                    share(r["stalemate"]["value"]),
                    gap(r["gives_up"]),
                ]
                for r in rows
            ],
        ),
        Picture("gives_away", "What each list gives up, beside the expert", chart),
        Text(
            f"The score is side a's {GOAL_WORDS[data['goal']]}. These lines are for this enemy, which does not adapt to them. "
            f"Other choices go as in any strategy that leaves them out. --out FILE.toml saves them as the strategy {name}.",
            "note",
        ),
    ]
