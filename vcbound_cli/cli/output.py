"""Deliver a command's results in the format that is asked for, and apply the gates."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable
from typing import Any

import click

from ..errors import FieldError, VCBoundError
from ..inputs.sources import Grid
from ..remarks import Prominence
from ..report import report_for
from ..report.writers import EXTENSIONS, Report, Style, for_people, for_programs
from ..rows.answer import Answer, BoundAnswer
from ..rows.columns import R
from ..rows.gate import Gate
from ..rows.results import Results
from ..version import __version__
from . import options as opt
from .command import Params
from .destination import PARTIAL, open_target, write_standard_output
from .messages import ProgressBar, note, say
from .options import Option

FAILED_GATE = 3  # The exit status.
_ONLY_IN: dict[Option[Any], tuple[str, ...]] = {  # The formats in which an option has a meaning.
    opt.EXPLAIN: ("table",),
    opt.BOOKTABS: ("latex",),
    opt.BOLD_BEST: ("markdown", "latex", "report"),
    opt.TITLE: ("table", "markdown", "latex", "report"),
}


def _format(params: Params, path: str | None, terminal: bool) -> str:
    if name := params[opt.FORMAT]:
        return name
    if extension := os.path.splitext(path or "")[1].lower():
        if extension not in EXTENSIONS:
            rule = f"has no known extension ({', '.join(EXTENSIONS)}); give {{format}}"
            raise FieldError("output", path, rule)
        return EXTENSIONS[extension]
    if params[opt.BOOKTABS]:
        return "latex"
    return "table" if terminal or params[opt.EXPLAIN] else "csv"


def _style(params: Params, path: str | None) -> Style:
    """Return the style for this file, or for standard output. Refuse options with no effect."""
    terminal = path is None and sys.stdout is not None and sys.stdout.isatty()
    name = _format(params, path, terminal)
    if params[opt.EXPLAIN]:
        params.refuse([opt.COLUMNS], "conflicts with {explain}")
    if name == "value":
        params.refuse([opt.COLUMNS], "conflicts with --format value; use {no_header} instead")
    for option, formats in _ONLY_IN.items():
        if name not in formats and not (option is opt.TITLE and opt.PLOT in params):
            params.refuse([option], f"applies only to the format {' or '.join(formats)}")
    return Style(
        format=name,
        digits=params[opt.DIGITS],
        header=not params[opt.NO_HEADER],
        columns=params[opt.COLUMNS],
        terminal=terminal,
        title=None if opt.PLOT in params else params[opt.TITLE],
        booktabs=params[opt.BOOKTABS],
        bold_best=params[opt.BOLD_BEST],
        version=__version__,
        arguments=params.arguments,
        digests=params.digests,
    )


class _Figure:
    """The file of --plot, and the rows that it is to show."""

    def __init__(self, path: str, params: Params) -> None:
        from importlib.util import find_spec

        from ..report.figures import Look

        if (kind := os.path.splitext(path)[1].lower()[1:]) not in ("svg", "png", "pdf"):
            raise FieldError("plot", path, "must end in .svg, .png or .pdf")
        if find_spec("matplotlib") is None:
            remedy = "in vcbound's clone, run: pip install '.[plot]'"
            raise VCBoundError(f"--plot needs matplotlib; {remedy}")
        if os.path.realpath(params[opt.OUTPUT] or "") == os.path.realpath(path):
            raise FieldError("plot", path, "is also the file of {output}")
        scales, is_margin = (
            (params[opt.X_SCALE], params[opt.Y_SCALE]),
            params[opt.Y_AXIS] == "margin",
        )
        self.look = Look(kind, params[opt.TITLE], *scales, is_margin)
        self.file, self.blocks = open_target("plot", path, params), list[Any]()

    def check(self, grid: Grid, methods: int) -> None:
        """Refuse a grid that cannot be drawn."""
        from ..report.figures import check_layout, check_points

        longest = max(axis.size for axis in grid.axes.values())
        check_layout(longest, grid.size // longest)
        check_points(grid.size * methods)

    def keep(self, block: Any) -> Any:
        from ..report.figures import check_points

        self.blocks.append(block)
        check_points(sum(map(len, self.blocks)))
        return block

    def save(self, answer: Answer[R]) -> None:
        from ..report.figures import draw

        os.environ.pop("MPLBACKEND", None)  # A file needs none, and Jupyter's may not load.
        self.file.write(draw(answer, self.blocks, self.look))
        self.file.commit()


class Output:
    """Where a command's results go. It is made before any work, to refuse bad options at once."""

    def __init__(self, params: Params) -> None:
        path = None if params[opt.OUTPUT] == "-" else params[opt.OUTPUT]
        self.style, self.progress = _style(params, path), ProgressBar()
        if (plot := params[opt.PLOT]) is None:
            params.refuse([opt.X_SCALE, opt.Y_SCALE, opt.Y_AXIS], "applies only with {plot}")
        self.figure = None if plot is None else _Figure(plot, params)
        self._file = None if path is None else open_target("output", path, params)
        self._failure = 0  # The exit status for the end of a run in which some rows failed.
        click.get_current_context().call_on_close(self.progress.clear)

    def fail(self, message: str, status: int = 1) -> None:
        """Report an error now, and exit with this status once the other rows are written."""
        say("error", message)
        self._failure = status

    def write(self, texts: Iterable[str], finish: Callable[[], None] = lambda: None) -> None:
        """Write the texts. If no row has failed, call `finish` and put the file in place."""
        answered = False
        for text in texts:
            answered |= text not in ("", "[]\n")
            if self._file:
                self._file.write(text.encode("utf-8", "backslashreplace"))
                continue
            if self.style.terminal:
                self.progress.clear()
            write_standard_output(text, in_locale=self.style.format == "table")
        self.progress.clear()
        if self._failure:
            if self._file and answered and (partial := self._file.commit(PARTIAL)):
                note(
                    f"{self._file.path} is untouched; the rows that were answered are in {partial}"
                )
            raise click.exceptions.Exit(self._failure)
        finish()
        if self._file:
            self._file.commit()

    def _report(self, answer: Any) -> Report[Any]:
        return Report(answer)

    def send(self, answer: Answer[R]) -> None:
        """Write an answer, and draw its figure if one was asked for."""
        figure, style = self.figure, self.style
        if style.columns is not None:
            answer.schema.choose(style.columns)
        blocks = map(figure.keep, answer.blocks) if figure else answer.blocks
        if style.is_for_people:
            texts = for_people(self._report(answer), blocks, style)
        else:
            texts = for_programs(answer, blocks, style)
        self.write(texts, lambda: figure.save(answer) if figure else None)


class BoundOutput(Output):
    """The output of a command that gives bounds."""

    checks_epsilon = True  # Off where vcbound found epsilon, and the user did not give it.

    def __init__(self, params: Params) -> None:
        super().__init__(params)
        self._above, self._below = params[opt.FAIL_ABOVE], params[opt.FAIL_BELOW]
        self._explains = params[opt.EXPLAIN]
        self._gates_best, style = params[opt.BEST], self.style
        shows_sentences = style.has_notes and style.header and not self._explains
        self._shows_conditions = shows_sentences and style.format == "table"
        params.remarks.announces_conditions = not self._shows_conditions
        if self._explains or style.format == "value":
            params.refuse([opt.FLOOR], "is a column; for the number alone, give --columns floor")
        if self._above is not None and params[opt.SIDE] == "lower":
            raise FieldError("fail_above", None, "needs an upper bound, not --side lower")
        if self._below is not None and params[opt.SIDE] == "upper":
            raise FieldError("fail_below", None, "needs a lower limit, not --side upper")

    def _report(self, answer: Any) -> Report[Any]:
        if self._explains:
            from ..report.explanation import Explanation

            return Explanation(answer)
        return report_for(answer)

    def _watch(self, answer: BoundAnswer, rows: Results) -> Results:
        """Let the gate see some rows, and say of them what the format has no room for."""
        if self.checks_epsilon and (epsilon := float(rows.epsilon.max())) > 0.5:
            self.checks_epsilon, level = False, f"{epsilon:.4%}".replace(".0000%", "%")
            remedy = f"for {level} confidence, give {1 - epsilon:.6g}, not {epsilon}"
            say("warning", f"epsilon is the probability of failure; {remedy}")
        if answer.gate:
            answer.gate.watch(rows if self._gates_best else answer.claims(rows))
        if not self._shows_conditions and self.style.format != "report":
            for condition in answer.conditions(rows):
                if condition.prominence == Prominence.EVERYWHERE:
                    answer.remarks.note(condition.text)
            if answer.schema.curves and not (self.style.has_notes and self.style.header):
                from ..report.prose import below_floor

                for line in below_floor(answer.schema, rows):
                    answer.remarks.note(line)
        self.progress.update(answer.progress(rows))
        return rows

    def send_bounds(self, answer: BoundAnswer) -> None:
        """Write the answer, and apply the gate."""
        question = answer.question
        if (self._above, self._below) != (None, None):
            answer.gate = Gate(self._above, self._below, question, answer.schema.evidence)
        if not question.clip and not any(method.may_exceed_one for method in question.methods):
            say("warning", "--no-clip applies only to the textbook methods; try --method all")
        answer.blocks = (self._watch(answer, rows) for rows in answer.blocks)
        self.send(answer)
        if answer.gate:
            say("gate", answer.gate.outcome("the claim" if answer.claims_of else "the bound"))
            if answer.gate.missed:
                raise click.exceptions.Exit(FAILED_GATE)
