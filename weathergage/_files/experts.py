"""A saved expert: the JSON of a result of `train`, read as a strategy."""

import re
from collections.abc import Mapping

from sim.core.network import Network, damaged
from sim.errors import InputError
from sim.learn.features import CONTEXT, HOUSE, context_names, inputs_of
from sim.scenario.strategy.lists import Learned, Strategy
from sim.system import System
from weathergage._files.text import Source, check_system, decode, path_of, read_bytes, read_json

MOST_BYTES = 64 << 20


def is_saved_expert(source: Source) -> bool:
    """Any JSON but priority lists, each of which has an action or a base."""
    if isinstance(source, Mapping) or not (path := path_of(source)).is_file():
        return False  # a pipe can be read only once
    try:
        text = decode(read_bytes(path, MOST_BYTES))
    except InputError:
        return False
    if re.match(r"\s*\{", text):
        return bool(
            re.search(r'"(schema|experts)"\s*:', text) or not re.search('"action"|"base"', text)
        )
    return path.suffix.lower() == ".json" and "=" not in text


def read_expert(source: Source, name: str, system: System) -> Strategy:
    try:
        data = read_json(source, MOST_BYTES)
    except InputError as error:
        raise damaged(str(error).rstrip(".")) from None
    if not isinstance(data, dict) or data.get("kind") != "train":
        raise InputError(
            "it is not a saved expert. Make one with: weathergage train A B --out NAME.json"
        )
    try:
        check_system(data["system"], system)
        own = data["strategies"][data["learned"][0]]
        network = Network.read(data["experts"][own["networks"][0]])
        learned = Learned.of(network, context=tuple(map(str, own["cues"])))
        description = f"Learned for {data['a']} v {data['b']}, goal {data['goal']}."
    except (LookupError, TypeError, AttributeError) as error:
        raise damaged(f"part of it is missing or wrong ({error})") from None
    check_system(network.system, system)
    known = {*inputs_of(system), *context_names(system)}
    if strange := [
        each
        for each in network.usual
        if each not in known and not each.startswith((CONTEXT, HOUSE))
    ]:
        raise InputError(
            f"its expert reads {strange[0]!r}, which the {system.name} system does not have. "
            "It may need a later weathergage."
        )
    return Strategy(name, description, (), learned=learned)
