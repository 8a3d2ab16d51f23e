"""What is asked about a voyage."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Annotated, Any, Self

from analysis.command import Request
from analysis.options import Argument, Option, read_share, whole_number
from sim.core.network import Network
from sim.errors import InputError
from sim.scenario.scenario import Scenario
from sim.scenario.voyage.definition import Voyage
from sim.scenario.voyage.keys import MOST_LEGS

_FILE = Argument("FILE", "A voyage: a party, and the legs that it plays in turn.")


@dataclass(frozen=True)
class AboutAVoyage(Request):
    voyage: Annotated[Voyage, _FILE]

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        request = super().read(given, scenario)
        request.check(scenario)
        return request

    def check(self, scenario: Scenario) -> None:
        for number in self.voyage.open:
            raise InputError(
                f"{self.voyage.place_of(number)} has no enemy. Give it one, as in enemy = "
                f'"{scenario.roster[0]}", or have it picked by the command voyage with --win 0.6.'
            )
        self.voyage.matchups(scenario)

    @classmethod
    def held_in(cls, result: Any, scenario: Scenario, networks: Mapping[str, Network]) -> Self:
        held = result["request"]
        return cls.read({**held, "voyage": Voyage.read(held["voyage"], scenario)}, scenario)

    @property
    def written(self) -> dict[str, Any]:
        return super().written | {"voyage": self.voyage.written}

    @property
    def a(self) -> str:
        return self.voyage.party

    @property
    def uses_roster(self) -> bool:
        return False


@dataclass(frozen=True)
class VoyageRequest(AboutAVoyage):
    """Will my players get through a whole night of scenes?

    `voyage` is a file, or a dict of the same shape. `left` is a dict, or `KEY=VALUE` text.

    >>> legs = [{"enemy": "sloop:raker"}, {"enemy": "sloop:brawler", "rest": "none"}]
    >>> night = wg.voyage({"party": "frigate:captain", "leg": legs}, battles=2000)
    >>> first, last = (leg["passed"]["value"] for leg in night.to_dict()["legs"])
    >>> first > last == night.score.value
    True
    """

    _: KW_ONLY
    win: Annotated[
        float | None,
        Option(
            str,
            "CHANCE",
            "Pick an enemy for each leg that has none, so that the party has this chance.",
            read=partial(read_share, example="0.6 or 60%", least=0.01),
        ),
    ] = None
    # The voyage itself holds these two, once it is read.
    after: Annotated[
        int,
        Option(int, "N", "So many legs have been played.", read=whole_number(0, MOST_LEGS)),
    ] = 0
    left: Annotated[
        Any,
        Option(
            list[str],
            "KEY=VALUE",
            "How they left the party, before its rest: fate_points=2, 2.out=true. Repeatable.",
        ),
    ] = None
    roster: Sequence[str] = ()  # if the user chose one

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        request = super().read({**given, "after": None, "left": None}, scenario)
        return replace(request, roster=scenario.roster if request.roster else ())

    def check(self, scenario: Scenario) -> None:
        if self.win is None:
            super().check(scenario)
        self.voyage.matchups(scenario)

    @property
    def uses_roster(self) -> bool:
        return self.win is not None

    def to_be_saved_as(self, form: str | None, scenario: Scenario) -> Self:
        sides = (side for each in self.voyage.matchups(scenario) for side in each.sides)
        saved = (s.strategy for s in sides if s.strategy.learned and not s.strategy.untrained)
        if form == "toml" and (expert := next(saved, None)):
            raise InputError(
                f"a voyage that we write holds all that it needs, and cannot hold the saved expert "
                f"{expert.name}. Allowed: .json, which does."
            )
        return self
