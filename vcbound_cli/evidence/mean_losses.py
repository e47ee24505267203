"""Evidence that is a whole sample of losses, so that a row cannot hold all of it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from .base import Evidence, Summary, headed
from .holdout import NAMES, InUnits, MetricScore
from .metrics import tidy
from .pair import Pair, Pairing, pair_headings

_WANTED = "needs the result of each example; see vcbound holdout or difference, with --predictions"


class LossSample(NamedTuple):
    """Losses in rising order, and how many examples, or clusters, have each loss."""

    losses: Array
    counts: Array
    rows: int  # The examples behind the losses. Without clusters, this is the sum of the counts.

    @property
    def mean(self) -> float:
        """The mean loss, or 1 if there are no losses."""
        return float(self.losses @ self.counts / self.counts.sum()) if self.rows else 1.0


class Samples(Evidence):
    """For each case, independent losses between 0 and 1 that are rounded up.

    `mirrored` holds 1 minus each loss, also rounded up, and is needed only for lower limits. A
    case with no losses has N = 1, as if it had one example of the worst kind.
    """

    needs_file, wanted = True, _WANTED

    def __init__(self, samples: Sequence[LossSample], mirrored: Sequence[LossSample] = ()) -> None:
        self.samples = np.fromiter(samples, object, len(samples))
        self.mirrored = np.fromiter(mirrored or samples, object, len(samples))
        self.has_mirror = bool(mirrored)
        self.N = np.array([max(each.counts.sum(), 1) for each in samples], float)
        self.r = tidy(np.array([each.mean for each in samples]))


class MeanLoss(InUnits, Samples):
    """A model's loss or score on each example."""

    signature = MetricScore.signature | {"range"}


class ClusterMeans(MeanLoss):
    """A model's mean loss in each cluster. N counts the clusters."""

    signature = MeanLoss.signature | {"rows"}
    headings = headed(f"{NAMES} N rows errors observed at_least at_most", N="clusters")
    whose = "{metric} of {model}, averaged over new clusters,"
    is_clustered = True


class LossPair(Pairing, Samples):
    """For each example, (A's loss - B's loss + 1) / 2. `mirrored` has the two models exchanged.

    Its rows are in the metric's units, and also serve any other difference that the counts
    only_a and only_b do not determine.
    """

    signature = Pair.signature | {"metric", "range"}

    def __init__(self, samples: Sequence[LossSample], mirrored: Sequence[LossSample] = ()) -> None:
        super().__init__(samples, mirrored)
        self.r = 2 * self.r - 1

    @classmethod
    def subject(cls, summary: Summary) -> str:
        subject = super().subject(summary)
        return f"{subject}, averaged over new clusters," if cls.is_clustered else subject


class ClusterPair(LossPair):
    """The mean of those differences in each cluster. N counts the clusters."""

    signature = LossPair.signature | {"rows"}
    headings = pair_headings("N rows", N="clusters")
    is_clustered = True


class ClassErrors(Evidence):
    """The examples and the errors of each class, with a column for a class. r is the mean of the
    miss rates of the classes that have examples. A class that is not `averaged` plays no part."""

    needs_file, wanted = True, _WANTED

    def __init__(self, sizes: Array, errors: Array, averaged: Array) -> None:
        self.sizes, self.errors, self.averaged = sizes, errors, averaged
        self.N = sizes.sum(axis=1) * 1.0
        self.r = tidy((errors / np.maximum(sizes, 1)).sum(axis=1) / (sizes > 0).sum(axis=1))
