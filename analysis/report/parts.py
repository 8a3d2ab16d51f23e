"""What a study is asked, and what its sections make and find."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from analysis.present.blocks import Block
from analysis.questions.compare.command import Variant
from analysis.questions.matrix.result import MatrixResult, PairGame
from analysis.questions.overview.result import OverviewResult
from analysis.questions.tune.request import TuneRequest
from analysis.questions.tune.result import TuneResult
from analysis.results import BattleResult, Solved
from analysis.stats.summary import look_up
from sim.core.driver import SideKey
from sim.scenario.matchup import Matchup, Written
from sim.scenario.reporting import Alarm
from sim.scenario.settings.changes import Changes
from sim.scenario.wording.names import Named

STALEMATE_TRAP = 0.3
RECOMMENDED = "recommended.toml"  # in a report's folder


@dataclass(frozen=True)
class Plan:
    title: str
    feature: tuple[str, str]
    sections: Sequence[str]
    play: Sequence[str]
    variants: Sequence[tuple[str, Variant]]  # each as it is written on the command line
    sweep: Sequence[str]
    tune: TuneRequest
    options: Sequence[str]  # of the command line, that give the same scenario
    roster_options: Sequence[str]  # and, for the commands that use one, the same roster
    tune_options: Sequence[str]
    recommended: Changes | None = None
    recommended_file: str = ""


@dataclass
class Section:
    name: str
    title: str
    blocks: list[Block]
    command: str = ""


@dataclass(frozen=True)
class ClaimTested:
    text: str
    holds: bool
    pair: tuple[str, str]
    takes: str = ""  # to make it hold


@dataclass(frozen=True)
class Recommendation:
    rules: Written  # with the study's own, as one file
    sides: tuple[str, str]
    text: str
    holds: bool


@dataclass
class Results:
    """What the sections have found, for those that follow and for the findings."""

    overview: OverviewResult | None = None
    matrix: MatrixResult | None = None
    usual: MatrixResult | None = None  # between experts, unless the study asks for none
    strong: list[BattleResult] = field(default_factory=list)  # with no script on either side
    recommendation: Recommendation | None = None
    first_moves: list[BattleResult] = field(default_factory=list)
    claim: ClaimTested | None = None
    profiles: dict[str, tuple[BattleResult, SideKey]] = field(default_factory=dict)
    verdicts: dict[str, Solved] | None = None
    tune: TuneResult | None = None
    notes: list[str] = field(default_factory=list)

    def alarmed(self, alarm: Alarm) -> list[tuple[float, str]]:
        """The sides that surely pass it, with their values, the worst first."""
        found = (
            (look_up(cell["metrics"][side], alarm.key), label)
            for label, (cell, side) in self.profiles.items()
        )
        raised = [
            (e["value"] or 0, label)
            for e, label in found
            if e and (e["low"] or 0) > alarm.above and not is_aimless(label)
        ]
        return sorted(raised, key=lambda each: -each[0])


def is_unscripted(matchup: Matchup) -> bool:
    return not any(side.strategy.scripted for side in matchup.sides)


def ships_in(a: str, b: str) -> str:
    """Two sides, without their strategies."""
    return " v ".join(Named.labelled(each).bare for each in (a, b))


def is_aimless(side: str) -> bool:
    """Random play is a floor to measure from, and says nothing about the rules."""
    return side.rpartition(":")[2] == "random"


def stalemate_traps(data: MatrixResult) -> list[PairGame]:
    """Each pair of ships once, the worst first."""
    order = {ship: at for at, ship in enumerate(data["never_worth_playing"])}
    traps = [
        game
        for game in data["games"]
        if game["stalemate"] > STALEMATE_TRAP and order[game["a"]] <= order[game["b"]]
    ]
    return sorted(traps, key=lambda game: -game["stalemate"])
