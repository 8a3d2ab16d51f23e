"""What the web page asks of the engine. JSON goes in and comes out; `web/src/engine/api.ts` has its types.

Each question is a command's request, read from files, so that the command line gives the same numbers.
"""

import json
import warnings
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any

from sim.core.progress import Progress, Status
from sim.errors import InputError, RunError
from weathergage._browser import answers, balance, controls, downloads, dropped, plans
from weathergage._browser.messages import for_the_page
from weathergage._browser.relay import PROGRESS, TEAM
from weathergage._browser.setup import TABLE
from weathergage._browser.team import Team, work
from weathergage._files.text import Notice

_METHODS: dict[str, Callable[..., dict[str, Any]]] = {
    each.__name__: each
    for each in (
        controls.start,
        controls.describe,
        dropped.sort,
        dropped.character,
        plans.plan,
        plans.trainings,
        plans.train,
        plans.ready,
        answers.provisional,
        answers.play,
        answers.show,
        answers.recall,
        answers.night,
        downloads.download,
        balance.broken,
        balance.fix,
        work,
    )
}


class _Cancelled(KeyboardInterrupt):
    """As with Ctrl-C, a search then ends with the best that it has."""


def call(
    method: str,
    arguments: str,
    going_on: Callable[[str, float, str], bool],
    team: int = 0,
    send: Callable[[str], Any] | None = None,
) -> str:
    """`going_on` is told the step, the share of it that is done and the best so far. It may end the work.

    `send` gives work to one of a `team` of other workers, and returns a promise.
    """
    is_cancelled = False

    def tell(status: Status) -> None:
        nonlocal is_cancelled
        if not is_cancelled and not going_on(status.step, status.done, status.best):
            is_cancelled = True
            raise _Cancelled

    def sent(parcel: str) -> Callable[[], str]:
        assert send
        return partial(resolve_name("pyodide.ffi:run_sync"), send(parcel))

    TEAM.set(Team(team, sent) if team else None)
    # A file that is being dropped keeps its name.
    told = str if method in ("sort", "character") else for_the_page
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
