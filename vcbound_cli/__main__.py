"""The entry point of the `vcbound` command."""

from __future__ import annotations

import atexit
import gc
import os
import signal
import sys
from types import FrameType


def _terminate(number: int, frame: FrameType | None) -> None:
    """Exit through an exception, so that a half-written file is removed."""
    sys.exit(128 + number)


def main() -> None:
    # Nothing here is faster on several threads, and starting them delays every call.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup's setting is kept.
            signal.signal(number, _terminate)
    # Imports and rows of text make many objects and no cycles, so the collector can run rarely.
    gc.set_threshold(200_000)
    # Once glibc has freed a block this large, it keeps NumPy's temporaries for reuse and does not
    # map them afresh. Without this line a sweep takes about 16% more CPU time.
    bytes(1 << 23)
    try:
        from .cli.main import run

        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    if status == 130 and os.name == "posix":  # A shell's loop stops only if we die by the signal.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.kill(os.getpid(), signal.SIGINT)
    sys.exit(status)


def script() -> None:
    """Run `main` as a process of its own, which need not take NumPy apart before it ends.

    That would be a twentieth of a short call. `run` has flushed the output by then, and other exit
    handlers still run, since they are registered later and so called earlier.
    """
    statuses: list[int] = []
    atexit.register(lambda: statuses and os._exit(statuses[0]))
    try:
        main()
    except SystemExit as end:
        statuses += [end.code] if isinstance(end.code, int) else []
        raise


if __name__ == "__main__":
    main()
