"""Deliver a command's results in the format that is asked for, and apply the gates."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from typing import Any

import click

from ..errors import FieldError
from ..inputs.sources import Grid
from ..remarks import Prominence
from ..report import for_people
from ..report.writers import EXTENSIONS, Style, for_programs
from ..rows.answer import Answer, BoundAnswer
from ..rows.gate import Gate
from ..rows.results import Results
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
        explains=params[opt.EXPLAIN],
        arguments=params.arguments,
        digests=params.digests,
    )


class Output:
    """Where a command's results go. It is made before any work, to refuse bad options at once."""

    def __init__(self, params: Params) -> None:
        path = None if params[opt.OUTPUT] == "-" else params[opt.OUTPUT]
        self.style, self.progress = _style(params, path), ProgressBar()
        self._plot = None
        if (plot := params[opt.PLOT]) is None:
            params.refuse([opt.X_SCALE, opt.Y_SCALE, opt.Y_AXIS], "applies only with {plot}")
        else:
            from ..report.figures import Plot

            scales = params[opt.X_SCALE], params[opt.Y_SCALE]
            self._plot = Plot(plot, params[opt.TITLE], *scales, params[opt.Y_AXIS] == "margin")
            if os.path.realpath(path or "") == os.path.realpath(plot):
                raise FieldError("plot", plot, "is also the file of {output}")
            self._plot_file = open_target("plot", plot, params)
        self._file = None if path is None else open_target("output", path, params)
        self._failure = 0  # The exit status for the end of a run in which some rows failed.
        click.get_current_context().call_on_close(self.progress.clear)

    def fail(self, message: str, status: int = 1) -> None:
        """Report an error now, and exit with this status once the other rows are written."""
        say("error", message)
        self._failure = status

    def write(self, texts: Iterable[str], answer: Answer[Any] | None = None) -> None:
        """Write the texts. If no row has failed, draw any figure, and put the files in place."""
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
            if self._file and answered and (kept := self._file.commit(PARTIAL)):
                note(f"{self._file.path} is untouched; the rows that were answered are in {kept}")
            raise click.exceptions.Exit(self._failure)
        if self._plot and answer:
            self._plot_file.write(self._plot.draw(answer))
            self._plot_file.commit()
        if self._file:
            self._file.commit()

    def send(self, answer: Answer[Any]) -> None:
        """Write an answer, and draw its figure if one was asked for."""
        if self.style.columns is not None:
            answer.schema.choose(self.style.columns)
        blocks = map(self._plot.keep, answer.blocks) if self._plot else answer.blocks
        writer = for_people if self.style.is_for_people else for_programs
        self.write(writer(answer, blocks, self.style), answer)


class BoundOutput(Output):
    """The output of a command that gives bounds."""

    checks_epsilon = True  # Off where vcbound found epsilon, and the user did not give it.

    def __init__(self, params: Params) -> None:
        super().__init__(params)
        self._above, self._below = params[opt.FAIL_ABOVE], params[opt.FAIL_BELOW]
        self._gates_best, style = params[opt.BEST], self.style
        shows_sentences = style.has_notes and style.header and not style.explains
        self._shows_conditions = shows_sentences and style.format == "table"
        params.remarks.announces_conditions = not self._shows_conditions
        if style.explains or style.format == "value":
            params.refuse([opt.FLOOR], "is a column; for the number alone, give --columns floor")
        if self._above is not None and params[opt.SIDE] == "lower":
            raise FieldError("fail_above", None, "needs an upper bound, not --side lower")
        if self._below is not None and params[opt.SIDE] == "upper":
            raise FieldError("fail_below", None, "needs a lower limit, not --side upper")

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

    def send_bounds(self, answer: BoundAnswer, grid: Grid | None = None) -> None:
        """Write the answer, and apply the gate. `grid` has the cases, if they are known ahead."""
        question = answer.question
        if self._plot and grid is not None:
            self._plot.check(grid, len(question.methods))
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
