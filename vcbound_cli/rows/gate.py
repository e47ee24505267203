"""--fail-above and --fail-below: goals for the limits, which decide the exit status."""

from __future__ import annotations

import numpy as np

from ..bounds.method import TARGETS
from ..bounds.question import Question
from ..errors import FieldError
from ..evidence.base import Evidence
from ..evidence.metrics import more_is_better, parse_range
from ..inputs.quantities import share
from ..numerics.rounding import round_up
from .columns import DEFAULT_DIGITS
from .results import Results
from .schema import column_of

# A loss or a score has a range of its own, so the goal is checked only once the rows are known.
GATE = share("fail_above")._replace(low=-1e300, high=1e300)
_NO_SUCH_METRIC = {
    1: "is for a metric of which less is better, and this run has none; give {fail_below}",
    -1: "is for a metric of which more is better, and this run has none; give {metric} accuracy, "
    "or {fail_above}",
}
_OPTIONS = {1: "fail_above", -1: "fail_below"}


class Gate:
    """Watches the cases' claims go by, and remembers the worst of their limits.

    The goals are in the metric's units, and each looks only at its own kind of metric. A goal goes
    by its sign: 1 for a most, where less is better, and -1 for a least, where more is better.
    """

    def __init__(
        self, above: float | None, below: float | None, question: Question, evidence: type[Evidence]
    ) -> None:
        self._goals = {sign: goal for sign, goal in ((1, above), (-1, below)) if goal is not None}
        self._worst = dict.fromkeys(self._goals, -np.inf)  # Times the sign.
        self._evidence = evidence
        self._is_signed = any(TARGETS[method.target].least < 0 for method in question.methods)
        if not evidence.needs_file:
            self._check_goals("0:1")

    def _check_goals(self, ends: str) -> None:
        """Refuse a goal outside the values that a metric of this range can have."""
        low, high = parse_range(ends)
        if self._is_signed:
            low, high = low - high, high - low
        for sign, goal in self._goals.items():
            if not low <= goal <= high:
                rule = GATE.rule if high == 1 else f"must lie between {low:g} and {high:g}"
                raise FieldError(_OPTIONS[sign], goal, rule)

    def watch(self, rows: Results) -> None:
        self._check_goals(rows.detail("range", object)[0] or "0:1")
        # A row with only a lower bound leaves the risk as high as 1, and a loss higher still.
        unbounded = 1e300 if self._evidence.needs_file else 1.0
        for sign in self._goals:
            is_own = more_is_better(rows.detail("metric", object)) == (sign < 0)
            if not is_own.any():
                raise FieldError(_OPTIONS[sign], None, _NO_SUCH_METRIC[sign])
            limits = column_of(self._evidence, self._evidence.limits[sign > 0]).of(rows)[is_own]
            limits = np.nan_to_num(sign * limits, nan=unbounded)
            self._worst[sign] = limits.max(initial=self._worst[sign])

    @property
    def missed(self) -> list[int]:
        """The goals that the rows so far miss."""
        return [sign for sign, goal in self._goals.items() if self._worst[sign] > sign * goal]

    def _comparison(self, sign: int, bound: str) -> str:
        """Return the worst limit beside a goal. `bound` is what to call an upper limit."""
        worst = sign * round_up(np.array([self._worst[sign]]), DEFAULT_DIGITS)[0] + 0.0
        limit, way = (bound, "above") if sign > 0 else ("a lower limit", "below")
        relation = way if sign in self.missed else f"not {way}"
        return f"{limit} is {worst:.10g}, {relation} --fail-{way} {self._goals[sign]}"

    def outcome(self, bound: str) -> str:
        """Return one line on the goals that were missed, or on all if none was."""
        reasons = "; ".join(self._comparison(sign, bound) for sign in self.missed or self._goals)
        return f"the goal was {'missed' if self.missed else 'met'}: {reasons}"

    def verdict(self) -> str:
        """Return sentences that give each goal, and say whether the rows so far meet it."""
        sentences = []
        for sign, goal in self._goals.items():
            limit = "a bound of at most" if sign > 0 else "a lower limit of at least"
            reason = self._comparison(sign, "a case's tightest bound")
            outcome = f"missed: {reason}" if sign in self.missed else "met"
            sentences.append(f"The goal was {limit} {goal}. It was {outcome}.")
        return " ".join(sentences)
