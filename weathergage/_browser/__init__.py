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
from weathergage._browser.messages import for_the_page
from weathergage._browser.relay import PROGRESS
from weathergage._browser.setup import TABLE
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

    told = str if method == "sort" else for_the_page  # a file that is being dropped keeps its name
    before = PROGRESS.set(Progress(tell))
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", Notice)
            value = _METHODS[method](**json.loads(arguments))
        notes = (str(each.message) for each in caught if each.category is Notice)
        # A ship in the table is meant to take another's place.
        notices = (
            told(each) for each in notes if not each.startswith(TABLE) or "built-in" not in each
        )
        return json.dumps({"value": {**value, "notices": list(dict.fromkeys(notices))}})
    except (InputError, RunError) as error:
        return json.dumps({"refusal": told(str(error))})
    except _Cancelled:
        return json.dumps({"cancelled": True})
    finally:
        PROGRESS.reset(before)
