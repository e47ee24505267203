"""The rows of `threshold`: a model's errors at a threshold that was chosen on the same examples."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ..complexity.base import Complexity
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from .base import Summary, headed
from .holdout import InUnits

_ROUNDING = Condition(
    "rounded-scores",
    "The guarantee is for scores that are rounded as they are here, and compared as doubles. "
    "Round new scores the same way before you apply the threshold.",
    Prominence.TABLES,
)
_INDEPENDENT = Condition(
    "independent-scores",
    "The examples must be independent draws from one distribution, and their number and the target "
    "fixed before any look at the scores.",
    Prominence.TABLES,
)
_LISTED = Condition(
    "listed-for-threshold",
    "The models, the groups and the metric were listed before the scores were seen.",
)


class ChosenThreshold(InUnits):
    """The errors among the N examples that a rate is about, and the `goal` for that rate."""

    wanted = "needs the score of each example; see vcbound threshold"
    needs_file = True
    is_holdout = False  # Clusters and growing tests are no option here, so it has its own words.
    headings = headed(
        "model group metric threshold N errors observed at_least at_most", N="examples"
    )

    def __init__(self, N: Array, errors: Array, goal: float) -> None:
        self.N, self.r, self.errors, self.goal = N * 1.0, errors / N, errors, np.full(N.size, goal)

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        score = summary.cell("threshold") if summary.rows == 1 else "the threshold"
        rule = f"Predict the class {summary.cell('class')} for a score of {score} or more."
        return [rule, *super().headline(summary)]

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        return [_ROUNDING, *super().conditions(complexity, ()), _INDEPENDENT, _LISTED]
