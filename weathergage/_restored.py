"""A saved result, as it is read back and worked on."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

from analysis.experiments.inputs import scenario_from
from analysis.experiments.lab import Lab
from sim.core.network import Network
from sim.errors import InputError
from sim.run.runner import Runner
from weathergage._commands import command_of
from weathergage._lab import lab_of


@contextlib.contextmanager
def damage_told() -> Iterator[None]:
    """For reading a saved result, which may have been cut short or edited."""
    try:
        yield
    except (
        LookupError,
        TypeError,
        AttributeError,
        ValueError,
        ArithmeticError,
        AssertionError,
    ) as error:
        raise InputError(
            f"it is damaged: part of the result is missing or wrong ({error})."
        ) from None


def networks_in(data: Mapping[str, Any]) -> dict[str, Network]:
    """Those that its own battles play."""
    return {key: Network.read(each) for key, each in data.get("experts", {}).items()}


@contextlib.contextmanager
def lab_behind(data: Mapping[str, Any], runner: Runner | None = None) -> Iterator[Lab]:
    """With the scenario, the seed and the networks that gave a result."""
    with damage_told():
        networks = networks_in(data)
        command, scenario = command_of(data["request"]), scenario_from(data["inputs"], networks)
    with lab_of(command, scenario, {"seed": data["seed"], "jobs": 1}, runner) as lab:
        lab.experts.played |= networks
        yield lab
