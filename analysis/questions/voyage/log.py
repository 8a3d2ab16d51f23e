"""`replay` of a voyage: one night, roll by roll."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Annotated

from analysis.command import Command
from analysis.experiments.lab import Lab
from analysis.present.blocks import Block, Table, Text
from analysis.present.kinds import ResultKind
from analysis.questions.battle import log
from analysis.questions.battle.command import WHICH_BATTLE
from analysis.questions.battle.records import as_a_replay
from analysis.questions.voyage.command import IGNORES, notes_on
from analysis.questions.voyage.planning import plan
from analysis.questions.voyage.request import AboutAVoyage
from analysis.questions.voyage.result import LogResult, ToldLeg
from analysis.questions.voyage.words import leg_named, rest_in_words, state_in_words
from analysis.results import header
from sim.run.sailing import play_legs
from sim.scenario.matchup import Matchup
from sim.scenario.voyage.definition import Voyage
from sim.scenario.wording.names import SideNames
from sim.scenario.wording.words import capital
from sim.system import Event

_NAME = "replay_voyage"


@dataclass(frozen=True)
class LogRequest(AboutAVoyage):
    _: KW_ONLY
    battle: Annotated[int, WHICH_BATTLE] = 0

    @property
    def kind(self) -> str:
        return _NAME


def replay(lab: Lab, request: LogRequest) -> LogResult:
    legs = plan(lab, request.voyage.matchups(lab.scenario)).legs
    return told(lab, request.voyage, legs, request.battle)


def told(lab: Lab, voyage: Voyage, legs: Sequence[Matchup], which: int) -> LogResult:
    events, found = [list[Event]() for _ in legs], list[ToldLeg]()
    sailing = play_legs(legs, lab.seed, which, which + 1, lab.runner.resources, events=events)
    for number, matchup, own, sailed in zip(voyage.ahead, legs, events, sailing, strict=True):
        if len(sailed.rows):
            leg, alone = voyage.leg(number, lab.scenario), replace(matchup, passage=None)
            found.append(
                {
                    "number": number + 1,
                    "name": leg.name,
                    "rest": leg.rest if number else None,
                    "gain": leg.gain,
                    "arrival": state_in_words(matchup, sailed.arrived),
                    "battle": as_a_replay(alone, sailed.played, own, which, lab.seed),
                    "passed": bool(sailed.passed[0]),
                    "left": state_in_words(matchup, sailed.left),
                }
            )
    return {
        **header(_NAME),
        "system": lab.scenario.system.name,
        "battle": which,
        "seed": lab.seed,
        "completed": len(found) == len(legs) and found[-1]["passed"],
        "legs": found,
        "notes": notes_on(lab, voyage, legs),
    }


def answer(data: LogResult) -> list[Block]:
    end = (
        "the party gets through"
        if data["completed"]
        else f"it ends at {leg_named(data['legs'][-1])}"
    )
    blocks: list[Block] = [Text(f"Voyage {data['battle']}, seed {data['seed']}: {end}.", "lead")]
    for leg in data["legs"]:
        matchup = Matchup.from_dict(leg["battle"])
        rest = rest_in_words(matchup.system, leg["rest"], leg["gain"])
        blocks += [
            Text(f"{capital(leg_named(leg))}: {SideNames.of(matchup).title}", "heading"),
            Text(f"{rest} The party begins with {leg['arrival']}.".lstrip()),
            *log.rounds_of(leg["battle"], matchup),
            Text(
                f"The party {'passes' if leg['passed'] else 'fails'} this leg, with {leg['left']}.",
                "aside",
            ),
        ]
    return blocks


def events(data: LogResult) -> list[Block]:
    tables = [(leg, log.events_of(leg["battle"])) for leg in data["legs"]]
    rows = [[leg["number"], *row] for leg, table in tables for row in table.rows]
    return [Table(_NAME, "Events", ("leg", *tables[0][1].columns), rows, True, True)]


_KIND = ResultKind(_NAME, answer, events, is_a_list=True, margin="")
REPLAY = Command("replay", LogRequest, replay, [_KIND], ignores=IGNORES)
