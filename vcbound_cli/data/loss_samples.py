"""The independent losses in [0, 1] that a statement rests on: those of examples, or of clusters.

Every loss is rounded up, so a sample serves an upper limit on its mean. A lower limit is 1 minus
the upper limit of the mirrored sample.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..evidence.mean_losses import LossSample
from ..evidence.results import Losses, TestSet
from ..numerics.arrays import Array
from .tally import Rate, check_statements, group_members, one_group, rate_rows, rates

_EPSILON = float(np.finfo(float).eps)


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
        wanted = [Rate(test_set.results.metric)]
    else:
        wanted = rates(test_set.predicted, metrics, only_positive)
    groups = test_set.groups or one_group(test_set.rows)
    check_statements(len(test_set.names) * len(groups.names) * len(wanted))
    members = group_members(groups)
    for model, name in enumerate(test_set.names):
        samples = [
            [_sample(test_set, losses, rows[among[rows]]) for rows in members]
            for among, losses in _losses_by_rate(test_set, model, wanted, mirror)
        ]
        for place, group in enumerate(groups.names):
            for rate, by_group in zip(wanted, samples, strict=True):
                yield Statement(name, group, rate.label, rate.metric), by_group[place]


def _halved_differences(
    test_set: TestSet, a: int, b: int, rate: Rate, missing_b: float
) -> tuple[Array, Array]:
    """Return the rows that a rate is about, and (a's loss - b's loss + 1) / 2, rounded up.

    A missing result has the loss 1 for model a, and `missing_b` for model b.
    """
    results = test_set.results
    if not isinstance(results, Losses):
        predicted = test_set.predicted
        among, a_errs = rate_rows(predicted, a, rate)
        b_errs = rate_rows(predicted, b, rate)[1] & ((predicted.models[b] >= 0) | bool(missing_b))
        return among, (1.0 + a_errs - b_errs) / 2
    first = np.nan_to_num(results.scaled(a), nan=1)
    second = np.nan_to_num(results.scaled(b, mirror=True), nan=1 - missing_b)
    is_exact = (first % 1 == 0) & (second % 1 == 0)
    halves = np.minimum((first + second) / 2 * np.where(is_exact, 1, 1 + 2 * _EPSILON), 1)
    halves[results.values[a] == results.values[b]] = 0.5
    return np.ones(test_set.rows, bool), halves


def difference_samples(
    test_set: TestSet, a: int, b: int, rate: Rate
) -> tuple[list[LossSample], list[LossSample], list[LossSample]]:
    """Return three samples of (a's loss - b's loss + 1) / 2, each for every group.

    The first serves an upper limit on the difference: a missing result is the worst for model a
    and the best for model b. The second has the models exchanged, and serves a lower limit. The
    third is what was observed, with a missing result as the worst for either model.
    """
    members = group_members(test_set.groups) if test_set.groups else [np.arange(test_set.rows)]

    def samples(first: int, second: int, missing: float = 0) -> list[LossSample]:
        among, halves = _halved_differences(test_set, first, second, rate, missing)
        return [_sample(test_set, halves, rows[among[rows]]) for rows in members]

    upper = samples(a, b)
    return upper, samples(b, a), upper if test_set.missing is None else samples(a, b, 1)
