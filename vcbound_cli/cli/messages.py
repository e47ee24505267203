"""Everything that goes to standard error: errors, warnings, notes and progress."""

from __future__ import annotations

import os
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from ..report.escaping import one_line

if TYPE_CHECKING:
    from rich.progress import Progress


_PATIENCE = 1.0  # Seconds before a progress bar appears.


def say(kind: str, message: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError):
            print(f"vcbound: {kind}: {one_line(message)}", file=sys.stderr, flush=True)


def note(message: str) -> None:
    say("note", message)


class ProgressBar:
    """Shown on a terminal only, and only once a run has proved to be long."""

    def __init__(self) -> None:
        self._wanted = sys.stderr is not None and sys.stderr.isatty()
        self._since = time.monotonic()
        self._bar: Progress | None = None

    def update(self, done: float | None) -> None:
        """`done` is the share of the work that is finished, if that is known."""
        if self._bar is None and self._wanted and time.monotonic() - self._since > _PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            is_plain = os.environ.get("NO_COLOR")
            console = Console(stderr=True, color_system=None if is_plain else "auto")
            self._bar = Progress(console=console, transient=True, redirect_stdout=False)
            self._bar.add_task("vcbound", total=None if done is None else 1)
            self._bar.start()
        if self._bar is not None:
            self._bar.update(self._bar.task_ids[0], completed=done)

    def clear(self) -> None:
        """Take the bar off the screen. It comes back after another wait."""
        if self._bar is not None:
            self._bar.stop()
        self._bar, self._since = None, time.monotonic()
