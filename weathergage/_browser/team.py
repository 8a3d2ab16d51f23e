"""Sharing a search's work with the page's other workers, while this one does its own part.

It has to wait for them in the middle of a call, which takes a browser that can suspend WebAssembly.
"""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any

from sim.run import tasks
from sim.run.machine import Machine
from sim.run.trainer import Training
from sim.run.waves import Watch, Wave
from weathergage._browser.relay import PROGRESS


def _text(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _parcel(own: Sequence[tasks.Task]) -> dict[str, Any]:
    """Bundles travel as one, so that their network does only once."""
    if trainings := [each for each in own if isinstance(each, Training)]:
        return {"packed": [_text(tasks.pack(each)) for each in trainings], "sizes": []}
    bundles = [each for each in own if not isinstance(each, Training)]
    runs = [run for each in bundles for run in each]
    return {"packed": [_text(tasks.pack(runs))], "sizes": list(map(len, bundles))}


def work(packed: list[str], sizes: list[int]) -> dict[str, Any]:
    own = [tasks.unpacked(base64.b64decode(each)) for each in packed]
    if not isinstance(own[0], Training):
        runs = iter(own[0])
        own = [list(islice(runs, size)) for size in sizes]
    report = PROGRESS.get().step("Helping")
    found = [tasks.do(each, report) for each in own]
    return {
        "done": json.dumps([_text(each) if isinstance(each, bytes) else each for each in found])
    }


class Team(Machine):
    """`send` gives the arguments of `work` to one of `size` other workers.

    What it returns waits for the result, which is empty if that failed.
    """

    def __init__(self, size: int, send: Callable[[str], Callable[[], str]]) -> None:
        super().__init__(1)
        self._size, self._send = size, send

    def wave(self, waiting: Mapping[int, tasks.Task], watch: Watch) -> Wave:
        numbers, hands = sorted(waiting, key=lambda n: -tasks.cost(waiting[n])), self._size + 1
        mine, *others = (numbers[hand::hands] for hand in range(hands))
        sent = [
            (own, self._send(json.dumps(_parcel([waiting[n] for n in own]))))
            for own in others
            if own
        ]
        yield from super().wave({n: waiting[n] for n in mine}, watch)
        for own, result in sent:
            if not (text := result()):  # as on a phone that is short of memory
                yield from super().wave({n: waiting[n] for n in own}, watch)
                continue
            for number, each in zip(own, json.loads(text), strict=True):
                yield number, base64.b64decode(each) if isinstance(each, str) else each
