"""The rows of `fit`: the test of a model that was drawn from the best of many candidates."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ..complexity.base import Complexity
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from .base import Summary, headed
from .holdout import InUnits, MetricScore, explain_metrics

_ONE_RUN = Condition(
    "one-run",
    "The bound is for the model that this run drew, and not for the best of several runs or seeds, "
    "nor for a model that is refitted on all the rows.",
    Prominence.EVERYWHERE,
)
_SETTLED = Condition(
    "settled-before-fit",
    "The rows must be independent draws from one distribution. The learners, features, classes and "
    "metrics must have been settled without a look at them, and nothing fitted to them beforehand.",
    Prominence.TABLES,
)
_SETTLED_FOR_CLUSTERS = _SETTLED._replace(
    key="settled-before-fit-of-clusters", wording=_SETTLED.wording.replace("rows", "clusters")
)


class Shortlisted(InUnits):
    """The drawn model's errors on its N test rows, and its `share` of a place on the shortlist."""

    wanted = "needs the result of every candidate; verify the certificate of vcbound fit"
    needs_file = True
    is_holdout = False  # The model was picked on its test, so the usual conditions do not apply.
    results = {**InUnits.results, "learner": "word", "estimate": "near"}
    signature = MetricScore.signature | {"learner", "estimate", "seed"}
    # The drawn model's own test result is left out, lest it be taken for an estimate.
    headings = headed("learner class metric N estimate at_least at_most", N="test examples")

    def __init__(self, N: Array, errors: Array, share: float) -> None:
        self.N, self.r, self.errors = N * 1.0, errors / N, errors * 1.0
        self.share = np.full(N.size, share)

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        estimate = (
            "estimate: the mean over all the splits of this learner. It is not guaranteed. The "
            "model's own test result is too good, since the model was picked for it."
        )
        return [*(explain_metrics(summary) if summary.rows > 1 else []), estimate, *summary.sharing]

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        return [_ONE_RUN, _SETTLED_FOR_CLUSTERS if cls.is_clustered else _SETTLED]


class ShortlistedOnClusters(Shortlisted):
    """The same, where the splits keep clusters whole. N counts the clusters."""

    is_clustered = True
    signature = Shortlisted.signature | {"range", "rows"}
    headings = Shortlisted.headings | {"N": "test clusters"}
