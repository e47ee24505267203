"""What each statement about a test set rests on: counts of errors, or a sample of losses.

A missing prediction is an error of every kind that it could have been. A sample holds independent
losses in [0, 1], those of examples or of clusters. Each is rounded up, so a sample serves an upper
limit on its mean, and a lower limit is 1 minus the upper limit of the mirrored sample.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ..errors import FieldError
from ..evidence.metrics import ERROR_RATES, METRICS
from ..evidence.results import Groups, Losses, Predicted, Ranking, TestSet
from ..evidence.test_sets import LossSample
from ..numerics.arrays import Array
from .labels import has_usual_positive, label_order

MAX_STATEMENTS = 10**6
MAX_FOLD_COUNTS = 10**7
_EPSILON = float(np.finfo(float).eps)


class Rate(NamedTuple):
    """One of the METRICS, for one class. The plain error rate has no class."""

    metric: str = "error"
    code: int = 0
    label: str = ""

    @property
    def counted(self) -> str:
        """The metric whose errors are counted, such as `fnr` for the recall."""
        return METRICS[self.metric].counted


class Statement(NamedTuple):
    """What one bound is about. For losses and scores, the metric is `loss` or `score`."""

    model: str
    group: str
    label: str
    metric: str


def rates(results: Predicted | Losses | Ranking, metrics: Sequence[str]) -> list[Rate]:
    """Return the rates to count: those of all classes together, and then by class and by metric.

    With labels such as 0 and 1, a metric other than fnr, fpr and fdr speaks of the positive alone.
    """
    if not isinstance(results, Predicted):
        return [Rate(results.metric if isinstance(results, Losses) else "auc")]
    predicted, metrics, labels = results, metrics or ["error"], results.labels
    for metric in metrics:
        if metric not in ("error", "accuracy") and not predicted.has_classes:
            rule = "needs predicted and true labels, which {correct} does not give"
            raise FieldError("metric", metric, rule)
    is_usual = len(labels) == 2 and has_usual_positive(labels)

    def is_wanted(metric: str, code: int) -> bool:
        has_one = predicted.is_named or (metric not in ERROR_RATES and is_usual)
        return METRICS[metric].is_by_class and (not has_one or code == (predicted.positive or 0))

    classes = sorted(range(len(labels)), key=lambda code: label_order(labels[code]))
    return [Rate(metric) for metric in metrics if not METRICS[metric].is_by_class] + [
        Rate(metric, code, labels[code])
        for code in classes
        for metric in metrics
        if is_wanted(metric, code)
    ]


def _counts(
    truth: Array, guess: Array, group: Array, weights: Array | None, shape: tuple[int, int]
) -> dict[str, tuple[Array, Array]]:
    """Return each metric's examples and errors, by group and class."""

    def by_class(codes: Array, among: Array | slice) -> Array:
        cells = group[among] * shape[1] + codes[among] if shape[0] > 1 else codes[among]
        sums = np.bincount(cells, None if weights is None else weights[among], shape[0] * shape[1])
        return sums.astype(np.int64).reshape(shape)

    wrong = np.flatnonzero(guess != truth)
    is_blank = guess[wrong] < 0
    true, missed = by_class(truth, slice(None)), by_class(truth, wrong)
    blank = by_class(truth, wrong[is_blank])
    alarms = by_class(guess, wrong[~is_blank]) + blank.sum(axis=1, keepdims=True) - blank
    total = true.sum(axis=1, keepdims=True)
    return {
        "error": (total, missed.sum(axis=1, keepdims=True)),
        "fnr": (true, missed),
        "fpr": (total - true, alarms),
        "fdr": (true - missed + alarms, alarms),
        "f1": (true + alarms, missed + alarms),
    }


def _check_statements(count: int) -> None:
    if count > MAX_STATEMENTS:
        raise FieldError("by", None, f"with {{metric}}, makes over {MAX_STATEMENTS:,} statements")


def tally(test_set: TestSet, wanted: Sequence[Rate]) -> tuple[list[Statement], Array, Array]:
    """Return the statements by model, group and rate, with their examples and their errors.

    The counts have a column for each fold. A fold may have no example that a statement is about.
    """
    predicted, whole = test_set.predicted, Groups([""], np.zeros(test_set.rows, np.int64))
    groups, folds = test_set.groups or whole, test_set.folds or whole
    shape, classes = (len(predicted.names), len(groups.names), len(wanted)), len(predicted.labels)
    _check_statements(size := shape[1] * max(shape[0] * shape[2], classes))
    if size * len(folds.names) > MAX_FOLD_COUNTS:
        rule = f"makes over {MAX_FOLD_COUNTS:,} counts, one for each statement and fold"
        raise FieldError("folds", None, rule)
    parts, count = groups.codes * len(folds.names) + folds.codes, shape[1] * len(folds.names)
    totals = np.empty((2, *shape, len(folds.names)), np.int64)
    for model, guess in enumerate(predicted.models):
        found = _counts(predicted.truth, guess, parts, test_set.counts, (count, classes))
        for place, rate in enumerate(wanted):
            own = [each[:, rate.code] for each in found[rate.counted]]
            totals[:, model, :, place] = np.reshape(own, (2, shape[1], -1))
    about = product(predicted.names, groups.names, wanted)
    statements = [Statement(model, group, rate.label, rate.metric) for model, group, rate in about]
    examples, errors = totals.reshape(2, len(statements), -1)
    return statements, examples, errors


def rate_rows(predicted: Predicted, model: int, rate: Rate) -> tuple[Array, Array]:
    """Return which rows a model's rate is about, and on which rows the model makes that error."""
    truth, guess = predicted.truth, predicted.models[model]
    wrong, is_class = guess != truth, truth == rate.code
    if rate.counted == "error":
        return np.ones(truth.size, bool), wrong
    if rate.counted == "fnr":
        return is_class, is_class & wrong
    alarms = ~is_class & ((guess == rate.code) | (guess < 0))
    return (~is_class if rate.counted == "fpr" else alarms | (is_class & ~wrong)), alarms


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


def loss_samples(
    test_set: TestSet, metrics: Sequence[str] = (), *, mirror: bool = False
) -> Iterator[tuple[Statement, LossSample]]:
    """Yield every statement with its sample, in the order of `tally`. A sample may be empty.

    With clusters, the losses are the means of the clusters that have a row that the statement is
    about. With `mirror`, each loss x is 1 - x. A missing result has the loss 1, before mirroring.
    """
    results, members, wanted = test_set.results, test_set.members, rates(test_set.results, metrics)
    _check_statements(len(test_set.names) * len(members) * len(wanted))

    def samples(model: int, rate: Rate) -> list[LossSample]:
        if isinstance(results, Losses):
            losses = np.nan_to_num(results.scaled(model, mirror=mirror), nan=0 if mirror else 1)
            return [_sample(test_set, losses, rows) for rows in members]
        among, errs = rate_rows(test_set.predicted, model, rate)
        losses = (errs != mirror).astype(float)
        return [_sample(test_set, losses, rows[among[rows]]) for rows in members]

    for model, name in enumerate(test_set.names):
        by_rate = [samples(model, rate) for rate in wanted]
        for place, group in enumerate(test_set.group_names):
            for rate, by_group in zip(wanted, by_rate, strict=True):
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

    def samples(first: int, second: int, missing: float = 0) -> list[LossSample]:
        among, halves = _halved_differences(test_set, first, second, rate, missing)
        return [_sample(test_set, halves, rows[among[rows]]) for rows in test_set.members]

    upper = samples(a, b)
    return upper, samples(b, a), upper if test_set.missing is None else samples(a, b, 1)
