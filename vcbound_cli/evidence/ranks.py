"""Many models on the same examples, and the ranks that each of them could have."""

from __future__ import annotations

from collections.abc import Collection

from ..complexity.base import Complexity
from ..numerics.arrays import Array
from ..remarks import Condition
from .base import Evidence, Summary, headed
from .holdout import explain_metrics
from .metrics import METRICS
from .pair import ALL_PAIRS, NONE_TRAINED


class Ranks(Evidence):
    """For each of so many `models`, its mean loss r and the ends of its range of ranks."""

    name, is_holdout, needs_file = "a ranking", True, True
    wanted = "needs the results of several models; see vcbound rank"

    columns = "model observed rank best_rank worst_rank"
    results = {"observed": "rate"}
    limits = ("best_rank", "worst_rank")
    headings = headed("group class metric model observed rank")
    headings |= {"best_rank": "at best", "worst_rank": "at worst"}

    def __init__(self, N: Array, r: Array, best: Array, worst: Array, models: int) -> None:
        self.N, self.r, self.best, self.worst, self.models = N, r, best, worst, models

    def to_row(self, bound: Array, lower: Array) -> dict[str, Array]:
        return {"best_rank": self.best, "worst_rank": self.worst}

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        metrics = summary.distinct("metric")
        words = METRICS[metrics[0]].words if len(metrics) == 1 else "rate"
        where = " on new clusters" if cls.is_clustered else ""
        subject = f"every model's rank by its true {words}{where}"
        return [f"{summary.confidence}, {subject} is within the limits below."]

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        return ["rank: as observed on these examples, and not proven.", *explain_metrics(summary)]

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        return [NONE_TRAINED, ALL_PAIRS]


class ClusterRanks(Ranks):
    """The same, by the models' mean losses in each cluster. N counts the clusters."""

    is_clustered = True
