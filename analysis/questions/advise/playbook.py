"""Where nothing is solved: the expert's play as a few lines, and what they cost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from analysis.experiments.inputs import opening
from analysis.experiments.lab import Lab
from analysis.questions.advise.result import ListRow, PlaybookResult
from analysis.stats import estimates
from analysis.stats.summary import brief, score_of
from sim.core.dice import Dice
from sim.core.driver import counters_for, finish
from sim.learn.imitation import Line, Observer, lists_of, nudged
from sim.learn.policy import policies_of
from sim.scenario.matchup import GOALS, Matchup
from sim.scenario.strategy.lists import read_strategy

NAME = "playbook"
MOST_LINES = 10
_WORTH_A_LINE = 0.003  # of score
_WATCHED, _TRIED, _CONFIRMED = 1600, 16_000, 40_000  # battles, for a duel
_DRAFTS = 3


class _Editor:
    """Tries lists against side b, all on the same dice."""

    def __init__(self, lab: Lab, matchup: Matchup) -> None:
        self.matchup, self.ships = matchup, max(len(side.ships) for side in matchup.sides)
        self.lab = replace(
            lab, seed=(lab.seed + 3) % 2**63, battles=_TRIED // self.ships, precision=None
        )
        self._scores: dict[Matchup, float] = {}

    def played(self, lines: Sequence[Line]) -> Matchup:
        table = lists_of(lines, self.matchup)
        return self.matchup.with_strategy(read_strategy(NAME, table, self.matchup.questions), 0)

    def scores(self, drafts: Sequence[Sequence[Line]], step: str) -> list[float]:
        matchups = list(map(self.played, drafts))
        new = [each for each in dict.fromkeys(matchups) if each not in self._scores]
        for each, tally in zip(new, self.lab.doing(step).each(new, counted=False), strict=True):
            self._scores[each] = score_of(each, tally)["value"]
        return [self._scores[each] for each in matchups]

    def drafted(self) -> list[Line]:
        """Each draft is played in turn, so that the next is fitted to where it really goes."""
        observer = Observer(self.matchup, np.random.default_rng(self.lab.seed))
        drafts = list[list[Line]]()
        report = self.lab.doing("Watching the expert").report()
        for number in range(_DRAFTS):
            played = self.played(drafts[-1]) if drafts else self.matchup
            engine = played.system.engine([played], False, None)
            size = _WATCHED // self.ships
            state = engine.start(dice := Dice.of(self.lab.seed, number * size, (number + 1) * size))
            observer.player, enemy = policies_of(played, self.lab.runner.resources, dice)
            finish(engine, state, (observer, enemy), dice, counters_for(engine, state, on=False))
            drafts.append(observer.lines())
            report((number + 1) / _DRAFTS)
        scores = self.scores(drafts, "Trying the drafts")
        return drafts[scores.index(max(scores))]

    def shortened(self, lines: list[Line]) -> list[Line]:
        """Without the lines that earn too little, the least useful going first."""
        while lines:
            without = [lines[:at] + lines[at + 1 :] for at in range(len(lines))]
            now, *scores = self.scores([lines, *without], f"Shortening {len(lines)} lines")
            order = sorted(range(len(lines)), key=lambda at: -scores[at])
            idle = [at for at in order if scores[at] > now - _WORTH_A_LINE]
            if not idle and len(lines) <= MOST_LINES:
                break
            # Two lines may each be idle only for the other's sake, so fewer are tried too.
            cuts = [idle[:count] for count in (len(idle), len(idle) // 2, len(idle) // 4) if count]
            drafts = [
                [line for at, line in enumerate(lines) if at not in cut]
                for cut in (*cuts, order[:1])
            ]
            found = self.scores(drafts, f"Shortening {len(lines)} lines")
            worths = [
                each - _WORTH_A_LINE * len(draft) for each, draft in zip(found, drafts, strict=True)
            ]
            lines = drafts[worths.index(max(worths))]
        return lines

    def sharpened(self, lines: list[Line]) -> list[Line]:
        for at in range(len(lines)):
            drafts = [lines, *([*lines[:at], each, *lines[at + 1 :]] for each in nudged(lines[at]))]
            scores = self.scores(drafts, f"Sharpening line {at + 1} of {len(lines)}")
            if max(scores) > scores[0] + _WORTH_A_LINE / 2:
                lines = drafts[scores.index(max(scores))]
        return lines


def explained(lab: Lab, asked: Matchup) -> PlaybookResult:
    """Side a's own strategy is measured too. If that is a saved expert, it is the one explained."""
    scenario, own = lab.scenario, asked.sides[0].strategy
    (matchup,) = lab.each_ready(
        [asked if own.learned and own.skill is None else asked.with_strategy(scenario.expert, 0)],
        solver=False,
    )
    editor = _Editor(lab, matchup)
    lines = editor.shortened(editor.sharpened(editor.shortened(editor.drafted())))
    listed = editor.played(lines)
    scripts = scenario.scripts(fleets=not matchup.is_duel)
    scripts += [own] * (own.scripted and own not in scripts)
    group = [matchup, listed, *(matchup.with_strategy(each, 0) for each in scripts)]
    group += [matchup.with_slips_of(asked)] if own.skill is not None else []
    final = lab.at_most(_CONFIRMED // editor.ships).doing("Playing", last=True)
    (tallies,) = final.sample([group], counted=False)
    losses = [1 - each for each in GOALS[matchup.goal]]
    rows: list[ListRow] = [
        {
            "strategy": m.sides[0].strategy.name,
            **brief(m, tally),
            "gives_up": estimates.difference(tally["joint"], losses),
        }
        for m, tally in zip(group[1:], tallies[1:], strict=True)
    ]
    names = {name: each for q in matchup.questions.values() for name, each in q.names.items()}
    return {
        **opening("advise", lab, matchup),
        "exact": False,
        "own": own.name,
        "expert": brief(matchup, tallies[0]),
        "playbook": {NAME: lists_of(lines, matchup)},
        "list": rows[0],
        "scripts": sorted(rows[1:], key=lambda row: row["gives_up"]["value"]),
        "names": {name: names[name].meaning for name in sorted(listed.sides[0].strategy.reads)},
    }
