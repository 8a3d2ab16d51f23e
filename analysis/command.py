"""A command: the request that it takes, the work that answers it, and its kinds of result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields
from typing import Annotated, Any, Generic, Self, TypeVar

from analysis.experiments.lab import BATTLES, Lab
from analysis.options import A, Argument, B, Option
from analysis.present.kinds import ResultKind
from analysis.results import Header
from sim.core.network import Network
from sim.errors import InputError
from sim.scenario.matchup import Matchup
from sim.scenario.scenario import Scenario

R = TypeVar("R", bound="Request")


def _plain(value: object) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list | tuple) else value


@dataclass(frozen=True)
class Request:
    """A command's own options, checked. Each field that users may give has an Option or an Argument.

    The first line of a request's docstring is the command's line in `--help`.
    """

    @classmethod
    def declared(cls) -> dict[str, Option | Argument]:
        hints = {each.name: getattr(each.type, "__metadata__", ()) for each in fields(cls)}
        return {name: own[0] for name, own in hints.items() if own}

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        """From what the command line, Python, a study or the page gives, or a result holds."""
        values, declared = {}, cls.declared()
        for each in fields(cls):
            required = each.default is MISSING and each.default_factory is MISSING
            if (value := given.get(each.name)) is not None or required:
                own = declared.get(each.name)
                values[each.name] = own.read(each.name, value) if isinstance(own, Option) else value
        return cls(**values)

    @classmethod
    def held_in(cls, result: Any, scenario: Scenario, networks: Mapping[str, Network]) -> Self:
        """The request that gave a saved result, to be run again."""
        return cls.read(result["request"], scenario)

    @property
    def written(self) -> dict[str, Any]:
        """As its result holds it, and as `read` takes it."""
        return {each.name: _plain(getattr(self, each.name)) for each in fields(self)}

    @property
    def kind(self) -> str:
        """Of its result, if that is not named as the command is."""
        return ""

    @property
    def uses_roster(self) -> bool:
        return True

    def to_be_saved_as(self, form: str | None, scenario: Scenario) -> Self:
        """Refuses, before any work, a form that its result could not be written in."""
        return self


@dataclass(frozen=True)
class PairRequest(Request):
    a: Annotated[str, A]
    b: Annotated[str, B]

    @property
    def uses_roster(self) -> bool:
        return False


@dataclass(frozen=True)
class MatchupRequest(PairRequest):
    """It is about one matchup, which its result holds in full. So it needs no scenario to run again."""

    matchup: Matchup = field(kw_only=True)

    @classmethod
    def read(cls, given: Mapping[str, Any], scenario: Scenario) -> Self:
        matchup = given.get("matchup") or scenario.matchup(given["a"], given["b"])
        a, b = (side.label for side in matchup.sides)
        return super().read({**given, "a": a, "b": b, "matchup": matchup}, scenario)

    @classmethod
    def held_in(cls, result: Any, scenario: Scenario, networks: Mapping[str, Network]) -> Self:
        matchup = Matchup.from_dict(result, networks)
        asked = (side.strategy.as_asked for side in matchup.sides)
        own = {"a": result["a"], "b": result["b"], "matchup": matchup.with_strategies(*asked)}
        return cls.read({**result["request"], **own}, scenario)

    @property
    def written(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.declared()}


def pair_of(a: str | None, b: str | None) -> tuple[str, str] | None:
    if (a is None) != (b is None):
        raise InputError("give two sides, or none.")
    return None if a is None or b is None else (a, b)


@dataclass(frozen=True)
class Command(Generic[R]):
    name: str
    request: type[R]
    answer: Callable[[Lab, R], Header] | None = None  # none, where its work is all with files
    kinds: Sequence[ResultKind] = ()
    _: KW_ONLY
    # What it assumes for these shared options, and its own words for any of them.
    battles: int = BATTLES
    scene: str = ""
    effort: str = "normal"
    help: Mapping[str, str] = field(default_factory=dict)
    ignores: Mapping[str, str] = field(default_factory=dict)  # shared options, each with the reason
    needs_training: bool = False  # so it refuses --effort none
    searches: bool = False  # so on other dice it asks for other trainings
    records: Callable[[Lab, R, Any], Iterator[dict[str, Any]]] | None = None  # for --records
    in_study: bool = False  # a study has a table of its options, and so it takes --study

    def kind_of(self, request: R) -> ResultKind:
        return next(each for each in self.kinds if each.name == (request.kind or self.name))
