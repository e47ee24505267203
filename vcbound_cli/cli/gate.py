"""The output of bounds, watched on their way for --fail-above and for a mistaken epsilon."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache

import click
import numpy as np

from ..bounds.method import TARGETS
from ..errors import FieldError
from ..inputs.quantities import share
from ..inputs.sources import Grid
from ..numerics.rounding import round_up
from ..report.bounds import BoundReport
from ..report.columns import DEFAULT_DIGITS
from ..solve.ranking import best_rows
from ..solve.results import Results
from .messages import note, say
from .output import Output
from .params import Params

ABOVE_GATE = 3
_GATE = share("fail_above")._replace(low=-1)  # A difference can be negative.


def _warn_of_large(epsilon: float) -> bool:
    if epsilon > 0.5:
        message = f"epsilon is the probability of failure; for {epsilon:.4%} confidence, give"
        say("warning", f"{message.replace('.0000%', '%')} {1 - epsilon:.6g}, not {epsilon}")
    return epsilon > 0.5


class BoundOutput(Output):
    def __init__(self, params: Params) -> None:
        super().__init__(params)
        self._gate, self._worst = params.number(_GATE), -1.0
        self._caution, self._explains = cache(note), "explain" in params
        self._warned = params.text("solve") == "epsilon"
        if self._gate is not None and params.text("side") == "lower":
            raise FieldError("fail_above", None, "needs an upper bound, not --side lower")

    def _watched(
        self,
        report: BoundReport,
        blocks: Iterable[Results],
        done: Callable[[Results], float | None],
    ) -> Iterator[Results]:
        for rows in blocks:
            self._warned = self._warned or _warn_of_large(float(rows.epsilon.max()))
            if self._gate is not None:
                bounds = rows.bound[best_rows(rows, rows.width, report.question.target)]
                # A row with only a lower bound leaves the risk as high as 1.
                self._worst = np.nan_to_num(bounds, nan=1.0).max(initial=self._worst)
            if not self.style.has_notes or self._explains:
                for caution in rows.cautions:
                    self._caution(caution)
            self.progress.update(done(rows))
            yield rows

    def send_bounds(
        self,
        report: BoundReport,
        blocks: Iterable[Results],
        done: Callable[[Results], float | None] = lambda rows: 1.0,
    ) -> None:
        """`done` is the share of the work that is finished with some rows, if that is known."""
        least = min((TARGETS[method.target].least for method in report.question.methods), default=0)
        if self._gate is not None and self._gate < least:
            raise FieldError("fail_above", self._gate, _GATE.rule)
        if not report.question.clip and not any(m.may_exceed_one for m in report.question.methods):
            say("warning", "--no-clip applies only to the textbook methods; try --method all")
        if self._explains:
            from ..report.explanation import Explanation

            report = Explanation(report.question)
        self.send(report, self._watched(report, blocks, done))
        if self._gate is not None and self._worst > self._gate:
            worst = round_up(np.array([self._worst]), DEFAULT_DIGITS)[0]
            say("gate", f"a case's tightest bound is {worst:.10g}, above --fail-above {self._gate}")
            raise click.exceptions.Exit(ABOVE_GATE)

    def send_grid(self, report: BoundReport, blocks: Iterable[Results], grid: Grid) -> None:
        if self.figure:
            report.logs = self.figure.check(grid, len(report.question.methods))
        self.send_bounds(report, blocks, lambda rows: float(rows.case[-1] + 1) / grid.size)
