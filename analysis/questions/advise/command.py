"""`advise`: how side a should play."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from analysis.command import Command, PairRequest
from analysis.experiments.lab import Lab
from analysis.experiments.solvable import work_to_solve
from analysis.present.blocks import Block
from analysis.present.expert import ONE_SCORE
from analysis.present.kinds import ResultKind
from analysis.present.render import toml_text
from analysis.questions.advise import exact, exact_view, playbook, playbook_view
from analysis.questions.advise.result import AdviseResult, PlaybookResult
from sim.errors import InputError
from sim.scenario.scenario import Scenario

_NOT_A_STRATEGY = (
    "an exact playbook is a table, not a strategy. Add --expert for one that can be saved as TOML."
)


@dataclass(frozen=True)
class AdviseRequest(PairRequest):
    """How should I play it, and what does my script give away?

    >>> advice = wg.advise("sloop:raker", "sloop:brawler", set="max_rounds=4")
    >>> sorted(advice.tables)
    ['actions', 'advise', 'answer', 'scripts', 'verdicts']
    """

    exact: bool = False  # the answer is solved, and is not a list that was learned

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        """A duel that can be solved is, unless the user named an expert or has supports to choose.

        Those need a playbook that is a list of rules.
        """
        request = super().read(given, scenario)
        if "exact" in given:
            return request
        matchup = scenario.matchup(request.a, request.b)
        learned = bool(matchup.networks) or scenario.names_expert(request.a, request.b)
        learned |= matchup.has_supporters(0)
        solved = matchup.has_optimal or (not learned and work_to_solve(matchup) < math.inf)
        return replace(request, exact=solved and not matchup.has_ordinary)

    def to_be_saved_as(self, form: str | None, scenario: Scenario) -> Self:
        if form == "toml" and self.exact and not scenario.matchup(self.a, self.b).untrained:
            raise InputError(_NOT_A_STRATEGY)
        return replace(self, exact=False) if form == "toml" else self


def advise(lab: Lab, request: AdviseRequest) -> AdviseResult | PlaybookResult:
    if request.exact:
        return exact.advise(lab, request.a, request.b)
    return playbook.explained(lab, lab.scenario.matchup(request.a, request.b))


def _answer(data: Any) -> list[Block]:
    return exact_view.answer(data) if data["exact"] else playbook_view.answer(data)


def _details(data: Any) -> list[Block]:
    return exact_view.details(data) if data["exact"] else playbook_view.details(data)


def _strategies_file(data: PlaybookResult) -> str:
    if data["exact"]:
        raise InputError(_NOT_A_STRATEGY)
    return toml_text(data["playbook"], data["system"], "--strategies")


ADVISE = Command(
    "advise",
    AdviseRequest,
    advise,
    [ResultKind("advise", _answer, _details, margin=ONE_SCORE, as_toml=_strategies_file)],
    help={"out": "Also write it here; as .toml, the expert's playbook as a strategy."},
    needs_training=True,
)
