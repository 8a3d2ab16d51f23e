"""The shape of the result of `price`."""

from typing import Literal, TypedDict

from analysis.results import Brief, Experiment, Reading, Sides
from sim.scenario.matchup import Written


class Bout(Sides, Brief):
    pass


class Check(TypedDict):
    """How far from even the score is, on average, between fleets that cost the same."""

    gap: Reading
    pairs: list[Bout]


class Flaw(TypedDict):
    kind: Literal["never worth buying", "outclassed", "swarm", "standoff", "circle"]
    ships: list[str]
    bouts: list[Bout]  # that show it


class BestFleet(TypedDict):
    fleet: str
    cost: int
    score: Reading  # on average, against its rivals
    rivals: int
    tried: int


class PriceResult(Experiment):
    """Its matchup is the roster's first two ships, for the rules and the scene."""

    kind_of_price: str  # cost; or in an earlier release a rating from duels, with no gaps or budget
    roster: list[Written]
    prices: dict[str, int]
    gap: float | None
    baseline_gap: float | None
    own_gap: float | None
    checked: list[Bout]
    checks: dict[str, Check]  # under the `prices`, the sum of `stats`, and the user's `own`
    flaws: list[Flaw]
    asked_budget: int | None
    budget: int | None
    best_fleet: BestFleet | None
    stat_costs: dict[str, Reading]
    fitted: int  # pairs
