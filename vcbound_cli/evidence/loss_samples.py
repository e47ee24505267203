"""The independent losses in [0, 1] that a statement rests on: those of examples, or of clusters.

Every loss is rounded up, so a sample serves an upper limit on its mean. A lower limit is 1 minus
the upper limit of the mirrored sample.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from .results import Losses, TestSet
from .tally import Rate, check_statements, one_group, paired_rows, rate_rows, rates

_EPSILON = float(np.finfo(float).eps)


class LossSample(NamedTuple):
    """Losses in rising order, and how many examples, or clusters, have each loss."""

    losses: Array
    counts: Array
    rows: int  # The examples behind the losses. Without clusters, this is the sum of the counts.


class Statement(NamedTuple):
    """What one bound is about. For losses and scores, the metric is `loss` or `score`."""

    model: str
    group: str
    label: str
    metric: str


def _sample(test_set: TestSet, losses: Array, rows: Array) -> LossSample:
    """Return the sample of some rows, given the losses of all rows."""
    losses = losses[rows]
    weights = None if test_set.counts is None else test_set.counts[rows]
    examples = rows.size if weights is None else int(weights.sum())
    if test_set.clusters is not None:
        cluster = np.unique(test_set.clusters[rows], return_inverse=True)[1]
        sums = np.bincount(cluster, losses if weights is None else losses * weights)
        means = sums / np.bincount(cluster, weights)
        # A sum of n terms is off by less than n units of its last place, and one of 0s and 1s is
        # exact. The same slack for every cluster keeps equal means equal.
        terms = 0 if np.all(losses % 1 == 0) else np.bincount(cluster).max()
        losses, weights = np.minimum(means * (1 + (terms + 2) * _EPSILON), 1), None
    if weights is None:
        return LossSample(*np.unique(losses, return_counts=True), examples)
    values, index = np.unique(losses, return_inverse=True)
    return LossSample(values, np.bincount(index, weights).astype(np.int64), examples)


def _losses_by_rate(
    test_set: TestSet, model: int, wanted: Sequence[Rate], mirror: bool
) -> Iterator[tuple[Array, Array]]:
    """Yield the rows that each rate is about, and the loss of every row."""
    if isinstance(test_set.results, Losses):
        losses = test_set.results.scaled(model, mirror=mirror)
        yield np.ones(test_set.rows, bool), np.nan_to_num(losses, nan=0 if mirror else 1)
        return
    for rate in wanted:
        among, errs = rate_rows(test_set.predicted, model, rate)
        yield among, (errs != mirror).astype(float)


def loss_samples(
    test_set: TestSet,
    metrics: Sequence[str] = ("error",),
    only_positive: bool = False,
    *,
    mirror: bool = False,
) -> Iterator[tuple[Statement, LossSample]]:
    """Yield every statement with its sample, in the order of `tally`. A sample may be empty.

    With clusters, the losses are the means of the clusters that have a row that the statement is
    about. With `mirror`, each loss x is 1 - x. A missing result has the loss 1, before mirroring.
    `metrics` and `only_positive` apply to predictions, and not to losses or scores.
    """
    if isinstance(test_set.results, Losses):
        wanted = [Rate("score" if test_set.results.more_is_better else "loss")]
    else:
        wanted = rates(test_set.predicted, metrics, only_positive)
    groups = test_set.groups or one_group(test_set.rows)
    check_statements(len(test_set.names) * len(groups.names) * len(wanted))
    ends = np.cumsum(np.bincount(groups.codes))
    members = np.split(np.argsort(groups.codes, kind="stable"), ends[:-1])
    for model, name in enumerate(test_set.names):
        samples = [
            [_sample(test_set, losses, rows[among[rows]]) for rows in members]
            for among, losses in _losses_by_rate(test_set, model, wanted, mirror)
        ]
        for place, group in enumerate(groups.names):
            for rate, by_group in zip(wanted, samples, strict=True):
                yield Statement(name, group, rate.label, rate.metric), by_group[place]


def difference_sample(test_set: TestSet, a: int, b: int, rate: Rate | None = None) -> LossSample:
    """Return the sample of (a's loss - b's loss + 1) / 2, for an upper limit on the difference.

    A missing result is the worst for model a and the best for model b. For a lower limit, exchange
    the models. `rate` applies to predictions, and is the error rate unless given.
    """
    results = test_set.results
    if not isinstance(results, Losses):
        among, only_a, only_b = paired_rows(test_set.predicted, a, b, rate or Rate())
        return _sample(test_set, (1.0 + only_a - only_b) / 2, np.flatnonzero(among))
    first = np.nan_to_num(results.scaled(a), nan=1)
    second = np.nan_to_num(results.scaled(b, mirror=True), nan=1)
    is_exact = (first % 1 == 0) & (second % 1 == 0)
    halves = np.minimum((first + second) / 2 * np.where(is_exact, 1, 1 + 2 * _EPSILON), 1)
    halves[results.values[a] == results.values[b]] = 0.5
    return _sample(test_set, halves, np.arange(test_set.rows))
