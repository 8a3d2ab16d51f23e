"""A study as it runs: what its sections share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from analysis.command import Command, R
from analysis.experiments.lab import Lab
from analysis.present.blocks import Block
from analysis.present.kinds import notes_of
from analysis.questions.matrix.command import matrix, roster_sides
from analysis.questions.matrix.result import MatrixResult
from analysis.report.parts import Plan, Results
from analysis.results import Header
from analysis.stats.margins import margins_in, widest
from sim.commands import command_line
from sim.core.driver import SIDES
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario
from sim.scenario.settings.fields import written
from sim.scenario.strategy.lists import DEFAULT


@dataclass
class Study:
    lab: Lab
    plan: Plan
    results: Results = field(default_factory=Results)

    def command(
        self, *words: str, lab: Lab | None = None, samples: bool = True, more: Sequence[str] = ()
    ) -> str:
        sampling = (lab or self.lab).words if samples else []
        roster = self.plan.roster_options if words[0] in ("overview", "matrix", "tune") else ()
        return command_line(*words, *self.plan.options, *roster, *more, *sampling)

    def battle(self, a: str, b: str, settings: Mapping[str, object] | None = None) -> str:
        """The command for a cell of the table."""
        values = {**self.lab.scenario.paired(a, b).settings, **(settings or {})}
        more = [word for k, v in values.items() for word in ("--set", f"{k}={written(v)}")]
        return self.command("battle", a, b, more=more)

    @property
    def featured(self) -> Matchup:
        return self.lab.scenario.matchup(*self.plan.feature)

    def ask(
        self, command: Command[Any], lab: Lab | None = None, **given: Any
    ) -> tuple[Any, list[Block]]:
        """A command's result and its blocks, for the featured matchup unless others are given."""
        sides = dict(zip(SIDES, self.plan.feature, strict=True))
        return self.answer(command, command.request.read(sides | given, self.lab.scenario), lab)

    def answer(
        self, command: Command[R], request: R, lab: Lab | None = None
    ) -> tuple[Any, list[Block]]:
        assert command.answer
        data = command.answer(lab or self.lab, request)
        self.results.notes += notes_of(data)
        margins = list(margins_in(data))
        shown = cast(Header, {**data, "margin": widest(margins)}) if margins else data
        return data, command.kind_of(request).blocks(shown)

    @property
    def table_scenario(self) -> Scenario:
        """Experts meet only each other in a report, since each script would need its own solution."""
        scenario = self.lab.scenario
        return (
            scenario
            if scenario.default_is_chosen or scenario.settings.scene
            else replace(scenario, default=DEFAULT)
        )

    def matrix(self) -> MatrixResult:
        if self.results.matrix is None:
            sides, notes = roster_sides(self.table_scenario, self.plan.play)
            self.results.matrix = matrix(self.lab, sides, notes, halve=True, first_moves=False)
            self.results.notes += self.results.matrix["notes"]
        return self.results.matrix
