"""Fleets of a roster, played by experts who have trained on that roster."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from analysis.experiments.experts import playing
from analysis.experiments.lab import Lab
from analysis.questions.price.fleets import Fleet, Pair
from analysis.questions.price.result import Bout
from analysis.stats.summary import brief, score_of
from sim.core.network import Network
from sim.learn.features import with_context
from sim.run.tally import Tally
from sim.scenario.matchup import Matchup

SCREENING = 200  # battles. A pair's misfit is far larger than their error
TRAINING_PAIRS = 80  # pairs of fleets that the experts train on
_TRAININGS, _WORK = 2, 7  # side by side; and each one's work, over that for one duel


@dataclass
class Trials:
    lab: Lab
    networks: list[Network] = field(default_factory=list)

    def name(self, fleet: Fleet) -> str:
        counted = zip(fleet, self.lab.scenario.roster, strict=True)
        return "+".join(
            (f"{count}x" if count > 1 else "") + name for count, name in counted if count
        )

    def matchup(self, pair: Pair) -> Matchup:
        return self.lab.scenario.paired(self.name(pair[0]), self.name(pair[1])).matchup

    def train(self, pairs: Sequence[Pair]) -> None:
        experts = self.lab.experts
        matchups = tuple(with_context(self.matchup(each)) for each in pairs)
        if matchups and matchups[0].untrained:
            work = _WORK * experts.training((self.matchup_of_one,), 0).schedule.work
            wanted = (experts.training(matchups, number) for number in range(_TRAININGS))
            trainings = [replace(t, schedule=replace(t.schedule, work=work)) for t in wanted]
            self.networks = experts.train(trainings, self.lab.doing("Training on fleets").step)
            experts.played |= {each.digest: each for each in self.networks}
            experts.used = True

    @property
    def matchup_of_one(self) -> Matchup:
        first = self.lab.scenario.roster[0]
        return self.lab.scenario.paired(first, first).matchup

    def play(
        self, matchups: Sequence[Matchup], step: str, closely: bool = False, turn: int = 1
    ) -> list[tuple[Matchup, Tally]]:
        """Closely, every training plays each, on fresh dice. Else they take `turn` matchups each."""
        lab = self.lab.doing(step)
        lab = replace(lab, seed=(lab.seed + 1) % 2**63) if closely else lab.at_most(SCREENING)
        lab.seen.update(dict.fromkeys(matchups))
        if not (networks := self.networks):
            ready = lab.experts.pretrained(matchups, learning=False)
        else:
            ready = [
                playing(
                    with_context(m),
                    *(networks if closely else [networks[n // turn % len(networks)]]),
                    margin=lab.experts.margin(m, TRAINING_PAIRS),
                )
                for n, m in enumerate(matchups)
            ]
        return list(zip(ready, lab.each(ready, counted=closely), strict=True))

    def scores(self, pairs: Sequence[Pair], step: str) -> dict[Pair, float]:
        played = self.play(list(map(self.matchup, pairs)), step)
        return {pair: score_of(*each)["value"] for pair, each in zip(pairs, played, strict=True)}

    def bouts(self, pairs: Sequence[Pair], step: str, closely: bool = True) -> list[Bout]:
        return [bout(*each) for each in self.play(list(map(self.matchup, pairs)), step, closely)]


def bout(matchup: Matchup, tally: Tally) -> Bout:
    return {"a": matchup.sides[0].fleet, "b": matchup.sides[1].fleet, **brief(matchup, tally)}
