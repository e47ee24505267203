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

    @property
    def is_met(self) -> bool:
        return bool(self.worst <= self.sign * self.limit)

    def comparison(self, bound: str) -> str:
        """Return the worst limit beside the goal. `bound` is what to call an upper limit."""
        worst = self.sign * round_up(np.array([self.worst]), DEFAULT_DIGITS)[0] + 0.0
        if self.sign > 0:
            relation = "not above" if self.is_met else "above"
            return f"{bound} is {worst:.10g}, {relation} --fail-above {self.limit}"
        relation = "not below" if self.is_met else "below"
        return f"a lower limit is {worst:.10g}, {relation} --fail-below {self.limit}"

    def verdict(self) -> str:
        goal = "a bound of at most" if self.sign > 0 else "a lower limit of at least"
        if self.is_met:
            return f"The goal was {goal} {self.limit}. It was met."
        reason = self.comparison("a case's tightest bound")
        return f"The goal was {goal} {self.limit}. It was missed: {reason}."


class Gate:
    """Watches the cases' claims go by, and remembers the worst of their limits.

    The goals are in the metric's units, and each looks only at its own kind of metric.
    """

    def __init__(
        self, above: float | None, below: float | None, question: Question, evidence: type[Evidence]
    ) -> None:
        limits = ((above, 1), (below, -1))
        self._goals = [_Goal(limit, sign) for limit, sign in limits if limit is not None]
        self._evidence = evidence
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
        """Return the limits of the rows that the goal is about, with the goal's sign."""
        is_own = more_is_better(rows.detail("metric", object)) == (goal.sign < 0)
        if not is_own.any():
            raise goal.wrong_metric()
        rows = rows if is_own.all() else rows.take(is_own)
        column = column_of(self._evidence, self._evidence.limits[goal.sign > 0])
        limits = goal.sign * column.of(rows)
        # A row with only a lower bound leaves the risk as high as 1, and a loss higher still.
        return np.nan_to_num(limits, nan=1e300 if self._evidence.needs_file else 1.0)

    def watch(self, rows: Results) -> None:
        for goal in self._goals:
            self._check(goal, rows.detail("range", object)[0])
            goal.worst = self._limits(goal, rows).max(initial=goal.worst)

    @property
    def is_met(self) -> bool:
        return all(goal.is_met for goal in self._goals)

    def outcome(self, bound: str) -> str:
        """Return one line on the goals that were missed, or on all if none was."""
        goals = [goal for goal in self._goals if goal.is_met == self.is_met]
        comparisons = "; ".join(goal.comparison(bound) for goal in goals)
        return f"the goal was {'met' if self.is_met else 'missed'}: {comparisons}"

    def verdict(self) -> str:
        """Return sentences that give each goal, and say whether the rows so far meet it."""
        return " ".join(goal.verdict() for goal in self._goals)
