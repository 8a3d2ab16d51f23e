"""What the web page asks of the engine. JSON goes in and comes out; `web/src/engine/api.ts` has its types.

Each question is a command's request, read from files, so that the command line gives the same numbers.
"""

import json
import warnings
from collections.abc import Callable
from typing import Any

from sim.core.progress import Progress, Status
from sim.errors import InputError, RunError
from weathergage._browser import answers, controls, downloads, dropped, plans
from weathergage._browser.relay import PROGRESS
from weathergage._files.text import Notice

_METHODS: dict[str, Callable[..., dict[str, Any]]] = {
    each.__name__: each
    for each in (
        controls.start,
        controls.describe,
        dropped.sort,
        plans.plan,
        plans.trainings,
        plans.train,
        plans.ready,
        answers.provisional,
        answers.play,
        answers.show,
        answers.recall,
        downloads.download,
    )
}


class _Cancelled(BaseException):
    """Like Ctrl-C, it is no error of the work that it ends."""


def call(method: str, arguments: str, going_on: Callable[[str, float], bool]) -> str:
    """`going_on` is told the step and the share of it that is done, and may end the work."""

    def tell(status: Status) -> None:
        if not going_on(status.step, status.done):
            raise _Cancelled

    before = PROGRESS.set(Progress(tell))
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", Notice)
            value = _METHODS[method](**json.loads(arguments))
        notices = (str(each.message) for each in caught if each.category is Notice)
        return json.dumps({"value": {**value, "notices": list(dict.fromkeys(notices))}})
    except (InputError, RunError) as error:
        return json.dumps({"refusal": str(error)})
    except _Cancelled:
        return json.dumps({"cancelled": True})
    finally:
        PROGRESS.reset(before)
