"""The result of `advise` where nothing is solved."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from analysis.present.blocks import Bars, Block, Picture, Table, Text, gap, score, share
from analysis.present.sentences import in_points, pair_in, score_note, scores, stands
from analysis.questions.advise.result import PlaybookResult
from sim.core.policy import Question
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import read_rules
from sim.scenario.wording.conditions import condition_in_words
from sim.scenario.wording.phrasebook import Phrasebook
from sim.scenario.wording.scripts import choice_in_words
from sim.scenario.wording.words import spaced
from sim.system import system_named


def _lines(
    question: Question, own: Sequence[Mapping[str, Any]], phrases: Phrasebook
) -> Iterator[list[str]]:
    """With the rules that follow every list, since a reader at the table must follow them too."""
    rules = read_rules(
        question.key, [*own, *(each for each in question.fallback if each not in own)], question
    )
    for at, rule in enumerate(rules):
        when = "otherwise" if 0 < at == len(rules) - 1 else "if it can"
        if rule.when:
            when = f"if {condition_in_words(rule.when, phrases)}"
        yield ["" if at else question.key, when, choice_in_words(rule, question.key, phrases)]


def answer(data: PlaybookResult) -> list[Block]:
    matchup, ((name, lists),) = Matchup.from_dict(data), data["playbook"].items()
    questions, phrases = matchup.questions, matchup.system.phrases
    lead = (
        f"Played well, {scores(pair_in(data), data['expert'])}. The playbook below scores "
        f"{stands(data['list'])}, and so gives up {in_points(max(data['list']['gives_up']['value'], 0))}."
    )
    lead += "".join(
        f" Playing {spaced(row['strategy'])}, it scores {stands(row)}."
        for row in data["scripts"]
        if row["strategy"] == data["own"]
    )
    return [
        Text(lead, "lead"),
        Table(
            "advise",
            "The playbook: take the first line that applies and can be done",
            ("choice", "when", "do this"),
            [
                line
                for key, rules in lists.items()
                for line in _lines(questions[key], rules, phrases)
            ],
        ),
        Text(
            "These lines are for this enemy, which does not adapt to them. Other choices go as in any "
            f"strategy that leaves them out. --out FILE.toml saves them as the strategy {name}.",
            "note",
        ),
        score_note(data["goal"]),
    ]


def details(data: PlaybookResult) -> list[Block]:
    questions, (lists,) = system_named(data["system"]).questions, data["playbook"].values()
    meanings = {key: questions[key].meaning.partition(", among")[0] for key in lists}
    rows = [data["list"], *data["scripts"]]
    chart = Bars(
        [row["strategy"] for row in rows],
        {"gives up": [row["gives_up"] for row in rows]},
        "score given up",
        line=0,
    )
    return [
        *(Text(f'The choice "{key}": {meaning}', "item") for key, meaning in meanings.items()),
        *(Text(f"{spaced(key)}: {meaning}", "item") for key, meaning in data["names"].items()),
        Table(
            "scripts",
            f"Each against {pair_in(data).introduced(1)}",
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
    ]
