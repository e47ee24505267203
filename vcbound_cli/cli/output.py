"""Deliver a command's rows: to the screen or a file, to a figure, and past the gate."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.util import find_spec

import click
import numpy as np

from ..engine.grid import Grid
from ..engine.question import Question
from ..engine.ranking import tightest
from ..engine.rows import Rows, concatenate, length
from ..errors import FieldError, VCBoundError
from ..notation.quantities import QUANTITIES, count
from ..numerics.rounding import MOST_DIGITS, round_up
from ..tables.columns import COLUMNS, DEFAULT_DIGITS, DETAILS, STANDARD, Column, choose
from ..tables.destination import Destination, writing
from ..tables.report import Report, Style, answer_columns
from ..tables.writers import EXTENSIONS, WRITERS
from .messages import ProgressBar, note, say
from .params import Params, warn_of_large_epsilon

ABOVE_GATE = 3
_SOURCES = ("data", "predictions", "candidates", "test")
_PLOT_KINDS = ("svg", "png", "pdf")


def bound_report(question: Question, extra: Sequence[Column] = ()) -> Report:
    lower = [COLUMNS["lower"]] if question.side else []
    columns = list(dict.fromkeys([*STANDARD, *lower, *extra]))
    answer, from_file = answer_columns(question.side), COLUMNS["rule"] in extra
    return Report(columns, answer, DETAILS, question=question, from_file=from_file)


def _style(params: Params, path: str | None) -> Style:
    terminal = path is None and sys.stdout is not None and sys.stdout.isatty()
    name = params["format"] or ("table" if terminal else "csv")
    extension = os.path.splitext(path or "")[1].lower()
    if extension and not params["format"]:
        if extension not in EXTENSIONS:
            rule = f"has no known extension ({', '.join(EXTENSIONS)}); give {{format}}"
            raise FieldError("output", path, rule)
        name = EXTENSIONS[extension]
    digits = params["digits"]
    if digits is not None:
        digits = count("digits", 1, MOST_DIGITS).parse(digits)
    chosen = params["columns"] is not None
    if chosen and name == "value":
        raise FieldError("columns", None, "conflicts with --format value; use {no_header} instead")
    return Style(name, digits, not params["no_header"], chosen, terminal)


def _plot_kind(path: str) -> str:
    kind = os.path.splitext(path)[1].lower()[1:]
    if kind not in _PLOT_KINDS:
        raise FieldError("plot", path, "must end in .svg, .png or .pdf")
    if find_spec("matplotlib") is None:
        raise VCBoundError(
            "--plot needs matplotlib; in vcbound's clone, run: pip install '.[plot]'"
        )
    return kind


def _check_target(option: str, path: str, params: Params) -> None:
    if not os.path.basename(path):
        raise FieldError(option, path, "must name a file")
    for source in _SOURCES:
        if params.get(source) is not None and os.path.isfile(path):
            with suppress(OSError):
                read = os.stat(0 if params[source] == "-" else params[source])
                if os.path.samestat(read, os.stat(path)):
                    raise FieldError(option, path, f"would replace the file of {{{source}}}")


def _open(path: str) -> Destination:
    """Its draft is removed when the command ends, however it ends."""
    destination = Destination(path)
    click.get_current_context().call_on_close(destination.discard)
    return destination


class Output:
    """Made before any work, so that a bad option or an unwritable file is refused at once."""

    def __init__(self, params: Params) -> None:
        self._params = params
        path, plot = None if params["output"] == "-" else params["output"], params.get("plot")
        for option, name in (("output", path), ("plot", plot)):
            if name is not None:
                _check_target(option, name, params)
        self.style, self.progress = _style(params, path), ProgressBar()
        self._plot_kind = None if plot is None else _plot_kind(plot)
        gate = params.get("fail_above")
        self._gate = None if gate is None else QUANTITIES["fail_above"].parse(gate)
        if gate is not None and params.get("side") == "lower":
            raise FieldError("fail_above", None, "needs an upper bound, not --side lower")
        if path and plot and os.path.realpath(path) == os.path.realpath(plot):
            raise FieldError("plot", plot, "is also the file of {output}")
        self.failure = 0  # An exit status for the end of the run, after every row that can be.
        self._worst, self._warned, self._answered = 0.0, False, False
        self.plotted: list[Rows] = []  # A command may add rows that are drawn and not printed.
        self._logs: Collection[str] | None = None
        click.get_current_context().call_on_close(self.progress.clear)
        self._file, self._figure = (None if name is None else _open(name) for name in (path, plot))

    def follow(self, grid: Grid, methods: int) -> Callable[[Rows], float]:
        """Check that the grid can be plotted, if it is to be. Returns its measure of progress."""
        if self._figure:
            from ..tables.plots import check_layout, check_points

            longest = max(axis.size for axis in grid.axes.values())
            check_layout(longest, grid.size // longest)
            check_points(grid.size * methods)
            self._logs = [name for name, axis in grid.axes.items() if axis.log]
        return lambda rows: float(rows["case"][-1] + 1) / grid.size

    def fail(self, message: str, status: int) -> None:
        say("error", message)
        self.failure = status

    def _watched(
        self, report: Report, blocks: Iterable[Rows], done: Callable[[Rows], float | None]
    ) -> Iterator[Rows]:
        for rows in blocks:
            if "epsilon" in rows and not self._warned and report.solved != "epsilon":
                self._warned = warn_of_large_epsilon(float(rows["epsilon"].max()))
            if self._gate is not None:
                bounds = tightest(rows, report.question and report.question.target)["bound"]
                # A row with only a lower bound leaves the risk as high as 1.
                self._worst = np.nan_to_num(bounds, nan=1.0).max(initial=self._worst)
            if self._figure:
                from ..tables.plots import check_points

                self.plotted.append(rows)
                check_points(sum(map(length, self.plotted)))
            self._answered = True
            self.progress.update(done(rows))
            yield rows

    def write(self, text: str) -> None:
        if self._file:
            self._file.write(text.encode("utf-8", "backslashreplace"))
            return
        if sys.stdout is None:
            raise VCBoundError("cannot write standard output: it is closed")
        if self.style.terminal:
            self.progress.clear()
        assert isinstance(sys.stdout, io.TextIOWrapper)
        encoding = sys.stdout.encoding if self.style.format == "table" else "utf-8"
        data = memoryview(text.encode(encoding, "backslashreplace"))
        with writing("standard output"):
            while data:  # An unbuffered stream may take only a part.
                data = data[sys.stdout.buffer.write(data) :]
            sys.stdout.buffer.flush()

    def finish(self) -> None:
        """Put the files in place, and set the exit status."""
        self.progress.clear()
        if self.failure:
            if self._file and self._answered and (partial := self._file.commit(".partial")):
                note(
                    f"{self._file.path} is untouched; the rows that were answered are in {partial}"
                )
            raise click.exceptions.Exit(self.failure)
        for destination in filter(None, (self._figure, self._file)):
            destination.commit()
        if self._gate is not None and self._worst > self._gate:
            worst = round_up(np.array([self._worst]), DEFAULT_DIGITS)[0]
            say("gate", f"a case's tightest bound is {worst:.10g}, above --fail-above {self._gate}")
            raise click.exceptions.Exit(ABOVE_GATE)

    def send(
        self,
        report: Report,
        blocks: Iterable[Rows],
        done: Callable[[Rows], float | None] = lambda rows: 1.0,
    ) -> None:
        if self.style.chosen:
            available = [*report.columns, *(() if report.wide else report.details)]
            report = report._replace(columns=choose(self._params["columns"], available))
        for text in WRITERS[self.style.format](
            report, self._watched(report, blocks, done), self.style
        ):
            self.write(text)
        if self._figure and self._plot_kind and not self.failure:
            from ..tables.plots import draw

            os.environ.pop("MPLBACKEND", None)  # A file needs none, and Jupyter's may not load.
            rows = concatenate(self.plotted)
            self._figure.write(draw(rows, self._plot_kind, report.solved, self._logs))
        self.finish()
