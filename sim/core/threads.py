"""Keeping numpy's matrix products to one thread, as the other cores have workers of their own."""

import sys
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()  # finding the libraries is slow


def one_thread() -> AbstractContextManager[object]:
    if sys.platform == "emscripten":  # which has no other threads
        return nullcontext()
    limited: AbstractContextManager[object] = _controller().limit(limits=1)
    return limited
