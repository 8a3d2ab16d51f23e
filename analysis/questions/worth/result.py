"""The shape of the result of `worth`."""

from analysis.results import Brief, Experiment, Paired


class Count(Brief):
    count: int
    instead: Paired | None


class WorthResult(Experiment):
    ship: str
    enemies: int
    instead: str | None
    max: int | None
    counts: list[Count]
    even: int | None
    enough: int | None
    crossing: float | None
