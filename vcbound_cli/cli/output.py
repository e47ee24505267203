"""Deliver a command's results, and end the command."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from typing import TypeVar

import click

from ..report.base import Report
from ..report.writers import WRITERS
from . import options as opt
from .messages import ProgressBar, note, say
from .params import Params
from .sink import PARTIAL, open_target, write_standard_output
from .style import read_style

Block = TypeVar("Block", bound=Sized)


class Output:
    """Where a command's results go. It is made before any work, to refuse bad options at once."""

    def __init__(self, params: Params) -> None:
        path = None if params[opt.OUTPUT] == "-" else params[opt.OUTPUT]
        self.style, self.progress, self.figure = read_style(params, path), ProgressBar(), None
        if (plot := params[opt.PLOT]) is not None:
            from .figure import Figure

            self.figure = Figure(plot, params)
        self._file = None if path is None else open_target("output", path, params)
        self._failure = 0  # The exit status for the end of a run in which some rows failed.
        click.get_current_context().call_on_close(self.progress.clear)

    def fail(self, message: str, status: int) -> None:
        """Report an error now, and exit with this status once the other rows are written."""
        say("error", message)
        self._failure = status

    def _write(self, text: str) -> None:
        if self._file:
            self._file.write(text.encode("utf-8", "backslashreplace"))
            return
        if self.style.terminal:
            self.progress.clear()
        write_standard_output(text, in_locale=self.style.format == "table")

    def send(self, report: Report[Block], blocks: Iterable[Block] | None = None) -> None:
        """Write the blocks, by default the answer's own, and put the files in place."""
        blocks = report.answer.blocks if blocks is None else blocks
        if self.style.columns is not None:
            report.columns = report.schema.chosen(self.style.columns)
        drawn: list[Block] = []
        blocks, answered = self.figure.keeping(blocks, drawn) if self.figure else blocks, False
        for text in WRITERS[self.style.format](report, blocks, self.style):
            answered |= text not in ("", "[]\n")
            self._write(text)
        self.progress.clear()
        if self._failure:
            if self._file and answered and (partial := self._file.commit(PARTIAL)):
                note(
                    f"{self._file.path} is untouched; the rows that were answered are in {partial}"
                )
            raise click.exceptions.Exit(self._failure)
        if self.figure:
            self.figure.draw(report, drawn)
            self.figure.file.commit()
        if self._file:
            self._file.commit()
