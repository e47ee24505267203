"""--fail-above and --fail-below: goals for the limits, which decide the exit status."""

from __future__ import annotations

import numpy as np

from ..bounds.method import TARGETS
from ..bounds.question import Question
from ..errors import FieldError
from ..evidence.base import Evidence
from ..evidence.metrics import more_is_better, parse_range
from ..inputs.quantities import share
from ..numerics.arrays import Array
from ..numerics.rounding import round_up
from .columns import DEFAULT_DIGITS
from .ranking import best_rows
from .results import Results
from .schema import column_of

# A loss or a score has a range of its own, so the goal is checked only once the rows are known.
GATE = share("fail_above")._replace(low=-1e300, high=1e300)


class _Goal:
    """A most for the metrics of which less is better, or with the sign -1 a least for the rest."""

    def __init__(self, limit: float, sign: int) -> None:
        self.limit, self.sign, self.worst = limit, sign, -np.inf
        self.field = "fail_above" if sign > 0 else "fail_below"

    def wrong_metric(self) -> FieldError:
        rule = "is for a metric of which less is better, and this run has none; give {fail_below}"
        if self.sign < 0:
            rule = (
                "is for a metric of which more is better, and this run has none; give {metric} "
                "accuracy, or {fail_above}"
            )
        return FieldError(self.field, None, rule)

    def failure(self) -> str | None:
        if self.worst <= self.sign * self.limit:
            return None
        worst = self.sign * round_up(np.array([self.worst]), DEFAULT_DIGITS)[0] + 0.0
        if self.sign > 0:
            return f"a case's tightest bound is {worst:.10g}, above --fail-above {self.limit}"
        return f"a lower limit is {worst:.10g}, below --fail-below {self.limit}"

    def verdict(self) -> str:
        outcome = f"It was missed: {failure}." if (failure := self.failure()) else "It was met."
        goal = "a bound of at most" if self.sign > 0 else "a lower limit of at least"
        return f"The goal was {goal} {self.limit}. {outcome}"


class Gate:
    """Watches rows go by, and remembers the worst of the cases' tightest limits.

    The goals are in the metric's units, and each looks only at its own kind of metric.
    """

    def __init__(
        self, above: float | None, below: float | None, question: Question, evidence: type[Evidence]
    ) -> None:
        limits = ((above, 1), (below, -1))
        self._goals = [_Goal(limit, sign) for limit, sign in limits if limit is not None]
        self._target, self._evidence = question.target, evidence
        self._least = min((TARGETS[m.target].least for m in question.methods), default=0)
        for goal in self._goals if not evidence.needs_file else ():
            self._check(goal, None)

    def _check(self, goal: _Goal, stated: str | None) -> None:
        """Refuse a goal outside the values that the metric can have, given any `stated` range."""
        low, high = parse_range(stated or "0:1")
        low, high = (low - high, high - low) if self._least < 0 else (low, high)
        if not low <= goal.limit <= high:
            rule = GATE.rule if high == 1 else f"must lie between {low:g} and {high:g}"
            raise FieldError(goal.field, goal.limit, rule)

    def _limits(self, goal: _Goal, rows: Results) -> Array:
        """Return each case's tightest limit, with the goal's sign."""
        is_own = more_is_better(rows.detail("metric", object)) == (goal.sign < 0)
        if not is_own.any():
            raise goal.wrong_metric()
        rows = rows if is_own.all() else rows.take(is_own)
        limits = column_of(self._evidence, self._evidence.limits[goal.sign > 0]).of(rows)
        limits = goal.sign * limits[best_rows(rows, rows.width, self._target)]
        # A row with only a lower bound leaves the risk as high as 1, and a loss higher still.
        return np.nan_to_num(limits, nan=1e300 if self._evidence.needs_file else 1.0)

    def watch(self, rows: Results) -> None:
        for goal in self._goals:
            self._check(goal, rows.detail("range", object)[0])
            goal.worst = self._limits(goal, rows).max(initial=goal.worst)

    def failure(self) -> str | None:
        """Return why the rows so far miss a goal, or None if they meet every goal."""
        return "; ".join(filter(None, (goal.failure() for goal in self._goals))) or None

    def verdict(self) -> str:
        """Return sentences that give each goal, and say whether the rows so far meet it."""
        return " ".join(goal.verdict() for goal in self._goals)
