"""A few lines of advice for the party, what following them scores, and the costliest mistake."""

from collections.abc import Sequence

from analysis.experiments.lab import Lab
from analysis.questions.encounter.result import Advised
from analysis.stats.summary import score_of
from sim.learn.habits import HabitSearch, Picks, lists_of
from sim.scenario.encounters import Topic
from sim.scenario.matchup import Matchup
from sim.scenario.strategy.lists import read_strategy

ADVISED = "advised"
_NEAR = 0.05  # below the party's own chance, for advice to be good enough


def lines_of(topics: Sequence[Topic], picks: Picks) -> list[str]:
    said: dict[int, list[str]] = {}
    for topic, pick in zip(topics, picks, strict=True):
        if words := topic.habits[pick].says:
            said.setdefault(topic.line, [f"{topic.who}:"] * bool(topic.who)).append(words)
    return [" ".join(each) for each in said.values()]


def advice_for(lab: Lab, matchup: Matchup, chance: float) -> tuple[list[str], Advised]:
    """`chance` is the party's without it. Habits are picked on other dice than measure them."""
    assert matchup.system.encounters
    topics = matchup.system.encounters.topics(matchup)
    search = HabitSearch(matchup, topics, (lab.seed + 5) % 2**63)
    best = search.best(chance - _NEAR, lab.report())
    mistake = search.worst_mistake(best)
    tables = [lists_of(topics, each) for each in ([best, mistake[0]] if mistake else [best])]
    played = [
        matchup.with_strategy(read_strategy(ADVISED, each, matchup.questions), 0) for each in tables
    ]
    followed, *slipped = map(score_of, played, lab.each(played, counted=False))
    advised: Advised = {"strategies": {ADVISED: tables[0]}, "score": followed, "mistake": None}
    if mistake and slipped[0]["high"] < followed["low"]:
        advised["mistake"] = {"text": mistake[1].mistake, "score": slipped[0]}
    return lines_of(topics, best), advised
