"""Deliver a command's results, and end the command."""

from __future__ import annotations

from collections.abc import Iterable, Sized
from typing import TypeVar

import click

from ..report.base import Report
from ..report.columns import choose
from ..report.writers import WRITERS
from .messages import ProgressBar, note, say
from .params import Params
from .sink import open_target, write_standard_output
from .style import read_style

Block = TypeVar("Block", bound=Sized)


class Output:
    """Made before any work, so that a bad option or an unwritable file is refused at once."""

    def __init__(self, params: Params) -> None:
        path = None if params.text("output") == "-" else params.text("output")
        self.style, self.progress, self.figure = read_style(params, path), ProgressBar(), None
        if (plot := params.text("plot")) is not None:
            from .figure import Figure

            self.figure = Figure(plot, params)
        self._file = None if path is None else open_target("output", path, params)
        self._failure = 0  # An exit status for the end of the run, after every row that can be.
        click.get_current_context().call_on_close(self.progress.clear)

    def fail(self, message: str, status: int) -> None:
        say("error", message)
        self._failure = status

    def _write(self, text: str) -> None:
        if self._file:
            self._file.write(text.encode("utf-8", "backslashreplace"))
            return
        if self.style.terminal:
            self.progress.clear()
        write_standard_output(text, in_locale=self.style.format == "table")

    def send(self, report: Report[Block], blocks: Iterable[Block]) -> None:
        """Write the blocks, and put the files in place."""
        if self.style.columns is not None:
            report.columns = choose(
                self.style.columns, [*report.columns, *report.details, *report.optional]
            )
        drawn: list[Block] = []
        blocks, answered = self.figure.keeping(blocks, drawn) if self.figure else blocks, False
        for text in WRITERS[self.style.format](report, blocks, self.style):
            answered |= text not in ("", "[]\n")
            self._write(text)
        self.progress.clear()
        if self._failure:
            if self._file and answered and (partial := self._file.commit(".partial")):
                note(
                    f"{self._file.path} is untouched; the rows that were answered are in {partial}"
                )
            raise click.exceptions.Exit(self._failure)
        if self.figure:
            self.figure.draw(report, drawn)
            self.figure.file.commit()
        if self._file:
            self._file.commit()
