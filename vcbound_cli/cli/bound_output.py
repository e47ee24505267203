"""Deliver bounds: watch them for the gates, and print the conditions that the format cannot."""

from __future__ import annotations

from collections.abc import Iterator

import click

from ..errors import FieldError
from ..remarks import Prominence
from ..report.bounds import BoundReport
from ..rows.answer import BoundAnswer
from ..rows.gate import Gate
from ..rows.results import Results
from . import options as opt
from .messages import say
from .option_types import Flag
from .output import Output
from .params import Params

FAILED_GATE = 3  # The exit status.
# fmt: off
FLOOR = Flag(opt.SHOWING, "--floor", "Also show the floor, below which no bound for every such "
             "class can lie. It says nothing of your own risk.")
# fmt: on


def _report_for(answer: BoundAnswer) -> BoundReport:
    """Return the report that suits the answer's schema."""
    if answer.schema.is_wide:
        from ..report.wide import WideReport

        return WideReport(answer)
    if answer.schema.evidence.headings:
        from ..report.statements import StatementReport

        return StatementReport(answer)
    return BoundReport(answer)


def _warn_of_large(epsilon: float) -> bool:
    """Warn if epsilon looks like a confidence, and return whether it does."""
    if epsilon > 0.5:
        message = f"epsilon is the probability of failure; for {epsilon:.4%} confidence, give"
        say("warning", f"{message.replace('.0000%', '%')} {1 - epsilon:.6g}, not {epsilon}")
    return epsilon > 0.5


class BoundOutput(Output):
    """The output of a command that gives bounds."""

    checks_epsilon = True  # Off where vcbound found epsilon, and the user did not give it.

    def __init__(self, params: Params) -> None:
        super().__init__(params)
        self._above, self._below = params[opt.FAIL_ABOVE], params[opt.FAIL_BELOW]
        self._explains, self._gates_best = params[opt.EXPLAIN], params[opt.BEST]
        shows_sentences = self.style.has_notes and self.style.header and not self._explains
        self._shows_conditions = shows_sentences and self.style.format == "table"
        params.remarks.announces_conditions = not self._shows_conditions
        if self._explains or self.style.format == "value":
            params.refuse([FLOOR], "is a column; for the number alone, give --columns floor")
        if self._above is not None and params[opt.SIDE] == "lower":
            raise FieldError("fail_above", None, "needs an upper bound, not --side lower")
        if self._below is not None and params[opt.SIDE] == "upper":
            raise FieldError("fail_below", None, "needs a lower limit, not --side upper")

    def _watched(self, answer: BoundAnswer, gate: Gate | None) -> Iterator[Results]:
        for rows in answer.blocks:
            if self.checks_epsilon:
                self.checks_epsilon = not _warn_of_large(float(rows.epsilon.max()))
            if gate:
                gate.watch(rows if self._gates_best else answer.claims(rows))
            if not self._shows_conditions and self.style.format != "report":
                urgent = (
                    c for c in answer.conditions(rows) if c.prominence == Prominence.EVERYWHERE
                )
                for condition in urgent:
                    answer.remarks.note(condition.text)
                if answer.schema.curves:
                    from ..report.prose import below_floor

                    for line in below_floor(answer.schema, rows):
                        answer.remarks.note(line)
            self.progress.update(answer.progress(rows))
            yield rows

    def send_bounds(self, answer: BoundAnswer, report: BoundReport | None = None) -> None:
        """Write the answer, by default in the report that suits its schema, and apply the gate."""
        question, report = answer.question, report or _report_for(answer)
        if (self._above, self._below) != (None, None):
            answer.gate = Gate(self._above, self._below, question, answer.schema.evidence)
        gate = answer.gate
        if not question.clip and not any(method.may_exceed_one for method in question.methods):
            say("warning", "--no-clip applies only to the textbook methods; try --method all")
        if self._explains:
            from ..jobs.commentary import add_work
            from ..report.explanation import Explanation

            add_work(answer)
            report = Explanation(answer)
        elif self.style.has_notes or self.style.format == "report":
            from ..jobs.commentary import add_advice

            add_advice(answer)
        self.send(report, self._watched(answer, gate))
        if gate:
            say("gate", gate.outcome("the claim" if answer.claims_of else "the bound"))
            if not gate.is_met:
                raise click.exceptions.Exit(FAILED_GATE)
