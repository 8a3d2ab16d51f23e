"""What a game master asks of `encounter`."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Annotated, Any, Self

from analysis.command import Request
from analysis.options import (
    ROUNDS,
    Argument,
    Option,
    read_share,
    read_shares,
    read_tolerance,
    texts,
    whole_number,
)
from analysis.questions.encounter.constraints import EncounterConstraints
from sim.errors import InputError
from sim.scenario.scenario import Scenario
from sim.scenario.sides import MOST_SHIPS, split_side

WIN, TOLERANCE = 0.7, 0.05
_read_win = partial(read_share, example="0.7 or 70%")


@dataclass(frozen=True)
class EncounterRequest(Request):
    """Which opponents give my players the scene that I want?

    It finds three, as for `win=0.7, rounds=(4, 8)`. Unless it is told otherwise, the scene is
    `fight`, the party plays `ordinary`, the effort is `quick` and `battles` is 20,000.

    >>> scene = wg.encounter("sloop", "merchantman", battles=1000)
    >>> scene.save("scene.html")  # a page to print
    >>> len(scene.to_dict()["encounters"][0]["advice"]) > 0
    True
    """

    a: Annotated[str, Argument("A", "The party: a ship or a fleet, perhaps with :STRATEGY.")]
    b: Annotated[str | None, Argument("B", "The opponent's ships, if they are settled.")] = None
    _: KW_ONLY
    win: Annotated[
        float | None,
        Option(str, "CHANCE", "The party's chance. Default 0.7; with B, any.", read=_read_win),
    ] = None
    tolerance: Annotated[
        float | None,
        Option(str, "T", "How near is near enough. Default 0.05.", read=read_tolerance),
    ] = None
    rounds: Annotated[tuple[int, int] | None, ROUNDS] = None
    hurt: Annotated[
        tuple[float, float] | None,
        Option(
            str,
            "LO..HI",
            "The share of the party's hull to be used up, on average.",
            read=read_shares,
        ),
    ] = None
    play: Annotated[
        Sequence[str],
        Option(
            list[str], "STRATEGY", "Give the opponent only these scripts. Repeatable.", read=texts
        ),
    ] = ()
    including: Annotated[
        str | None,
        Option(str, "SHIPS", "Every opponent has these ships, and whatever else it takes."),
    ] = None
    min_ships: Annotated[
        int,
        Option(
            int, "N", "Every opponent has at least so many ships.", read=whole_number(1, MOST_SHIPS)
        ),
    ] = 1
    roster: Sequence[str] = ()  # if the user chose one
    typed: Sequence[str] = ()  # the options that say what is played, for the printed commands

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        request = super().read(given, scenario)
        if request.win is None and request.b is not None and request.tolerance is not None:
            raise InputError(
                "tolerance says how near to win is near enough. Give --win too, or leave it out."
            )
        if request.min_ships > (most := scenario.system.most_ships):
            raise InputError(
                f"min_ships cannot be {request.min_ships}. Allowed: a whole number from 1 to {most}."
            )
        if request.b is not None and (request.including or request.min_ships > 1):
            raise InputError(
                f"{request.b} settles the opponent's ships. To add to them, give them as --including instead."
            )
        if (
            split_side(request.a, scenario.keys.nameable)[1] is None
            and not scenario.default_is_chosen
        ):
            request = replace(request, a=f"{request.a}:{scenario.ordinary.name}")
        return replace(request, roster=scenario.roster if request.roster else ())

    @property
    def constraints(self) -> EncounterConstraints:
        """Against an opponent that is settled, there need be no wish for the chance."""
        win = WIN if self.win is None and self.b is None else self.win
        return EncounterConstraints(win, self.tolerance or TOLERANCE, self.rounds, self.hurt)

    @property
    def uses_roster(self) -> bool:
        return self.b is None
