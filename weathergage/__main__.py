"""The command line's way in, and its exit statuses."""

import atexit
import gc
import os
import sys

from weathergage._shadow import shadowed


def main() -> None:
    if problem := shadowed():
        print(f"error: {problem}", file=sys.stderr)
        sys.exit(2)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads only slow the start
    try:
        # Modules last until the exit. Searching them for garbage is a quarter of a short command.
        gc.disable()
        from weathergage._cli import app, spelt_out

        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)
        app(spelt_out(sys.argv[1:]), prog_name="weathergage")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
