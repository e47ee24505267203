"""--fail-above: a goal for the bounds, which decides the exit status."""

from __future__ import annotations

import numpy as np

from ..bounds.method import TARGETS
from ..bounds.question import Question
from ..errors import FieldError
from ..inputs.quantities import share
from ..numerics.rounding import round_up
from .columns import DEFAULT_DIGITS
from .ranking import best_rows
from .results import Results

GATE = share("fail_above")._replace(low=-1)  # A difference can be negative.


class Gate:
    """Watches rows go by, and remembers the worst of the cases' tightest bounds."""

    def __init__(self, limit: float, question: Question) -> None:
        if limit < min((TARGETS[method.target].least for method in question.methods), default=0):
            raise FieldError("fail_above", limit, GATE.rule)
        self._limit, self._target, self._worst = limit, question.target, -1.0

    def watch(self, rows: Results) -> None:
        bounds = rows.bound[best_rows(rows, rows.width, self._target)]
        # A row with only a lower bound leaves the risk as high as 1.
        self._worst = np.nan_to_num(bounds, nan=1.0).max(initial=self._worst)

    def failure(self) -> str | None:
        """Return why the rows so far miss the goal, or None if they meet it."""
        if self._worst <= self._limit:
            return None
        worst = round_up(np.array([self._worst]), DEFAULT_DIGITS)[0]
        return f"a case's tightest bound is {worst:.10g}, above --fail-above {self._limit}"

    def verdict(self) -> str:
        """Return a sentence that gives the goal, and says whether the rows so far meet it."""
        outcome = f"It was missed: {failure}." if (failure := self.failure()) else "It was met."
        return f"The goal was a bound of at most {self._limit}. {outcome}"
