"""Count a model's errors among the examples that each statement is about.

A missing prediction is an error of every kind that it could have been.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, suggest
from ..numerics.arrays import Array
from .labels import label_order
from .results import Groups, Predicted, TestSet

__all__ = ["METRICS", "Groups", "Rate", "Tally", "disagreements", "tally"]

MAX_STATEMENTS = 10**6
MAX_FOLD_COUNTS = 10**7
# Each metric in words, and the examples that it is a rate among.
METRICS = {
    "error": ("error rate", "examples"),
    "fnr": ("miss rate", "examples of the class"),
    "fpr": ("false-alarm rate", "examples of the other classes"),
    "fdr": ("false-discovery rate (1 - precision)", "examples predicted to be of the class"),
}


class Rate(NamedTuple):
    """One of the METRICS, for one class. The plain error rate has no class."""

    metric: str = "error"
    code: int = 0
    label: str = ""


class Tally(NamedTuple):
    """An entry for each statement."""

    model: Array
    group: Array
    label: Array
    metric: Array
    examples: Array
    errors: Array


def rates(predicted: Predicted, metrics: Sequence[str], only_positive: bool) -> list[Rate]:
    """Return the rates to count: the plain error rate first, and then by class and by metric."""
    for metric in metrics:
        if metric not in METRICS:
            rule = f"must be one of {', '.join(METRICS)}{suggest(metric, METRICS)}"
            raise FieldError("metric", metric, rule)
        if metric != "error" and not predicted.has_classes:
            rule = "needs predicted and true labels, which {correct} does not give"
            raise FieldError("metric", metric, rule)
    labels = predicted.labels
    classes = sorted(range(len(labels)), key=lambda code: label_order(labels[code]))
    classes = [predicted.positive or 0] if only_positive else classes
    by_class = [metric for metric in dict.fromkeys(metrics) if metric != "error"]
    return [Rate()] * ("error" in metrics) + [
        Rate(metric, code, labels[code]) for code in classes for metric in by_class
    ]


def check_statements(count: int) -> None:
    if count > MAX_STATEMENTS:
        raise FieldError("by", None, f"with {{metric}}, makes over {MAX_STATEMENTS:,} statements")


def _counts(
    truth: Array, guess: Array, group: Array, weights: Array | None, shape: tuple[int, int]
) -> dict[str, tuple[Array, Array]]:
    """Return each metric's examples and errors, by group and class."""

    def by_class(codes: Array, among: Array | slice) -> Array:
        cells = group[among] * shape[1] + codes[among]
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
    }


def _count_all(
    predicted: Predicted, wanted: Sequence[Rate], parts: Array, size: int, counts: Array | None
) -> Array:
    """Return the examples and the errors, by model, by part of the rows and by rate."""
    totals = np.empty((2, len(predicted.names), size, len(wanted)), np.int64)
    for model, guess in enumerate(predicted.models):
        found = _counts(predicted.truth, guess, parts, counts, (size, len(predicted.labels)))
        for place, rate in enumerate(wanted):
            totals[:, model, :, place] = [each[:, rate.code] for each in found[rate.metric]]
    return totals


def _named(
    models: Sequence[str], groups: Groups, wanted: Sequence[Rate], examples: Array, errors: Array
) -> Tally:
    model, group, rate = np.indices((len(models), len(groups.names), len(wanted))).reshape(3, -1)
    words = np.array(wanted, object)[rate]
    names = np.array(models, object)[model], np.array(groups.names, object)[group]
    return Tally(*names, words[:, 2], words[:, 0], examples, errors)


def one_group(rows: int) -> Groups:
    return Groups([""], np.zeros(rows, np.int64))


def tally(
    predicted: Predicted,
    metrics: Sequence[str],
    groups: Groups | None,
    only_positive: bool,
    counts: Array | None = None,
) -> Tally:
    """Count by model, then by group, then in the order of `rates`.

    `counts` says how many examples each row stands for.
    """
    wanted = rates(predicted, metrics, only_positive)
    groups = groups or one_group(predicted.truth.size)
    size = len(groups.names)
    check_statements(size * max(len(predicted.names) * len(wanted), len(predicted.labels)))
    examples, errors = _count_all(predicted, wanted, groups.codes, size, counts)
    return _named(predicted.names, groups, wanted, examples.ravel(), errors.ravel())


def tally_folds(test_set: TestSet, metrics: Sequence[str], only_positive: bool) -> Tally:
    """Count as `tally` does, but give `examples` and `errors` a column for each fold.

    A fold may have no example that a statement is about.
    """
    predicted, whole = test_set.predicted, one_group(test_set.rows)
    wanted = rates(predicted, metrics, only_positive)
    groups, folds = test_set.groups or whole, test_set.folds or whole
    shape = len(predicted.names), len(groups.names), len(folds.names), len(wanted)
    check_statements(shape[0] * shape[1] * shape[3])
    if shape[1] * shape[2] * max(shape[0] * shape[3], len(predicted.labels)) > MAX_FOLD_COUNTS:
        rule = f"makes over {MAX_FOLD_COUNTS:,} counts, one for each statement and fold"
        raise FieldError("folds", None, rule)
    parts = groups.codes * shape[2] + folds.codes
    totals = _count_all(predicted, wanted, parts, shape[1] * shape[2], test_set.counts)
    examples, errors = totals.reshape(2, *shape).swapaxes(3, 4).reshape(2, -1, shape[2])
    return _named(predicted.names, groups, wanted, examples, errors)


def rate_rows(predicted: Predicted, model: int, rate: Rate) -> tuple[Array, Array]:
    """Return which rows a model's rate is about, and on which rows the model makes that error."""
    truth, guess = predicted.truth, predicted.models[model]
    wrong, is_class = guess != truth, truth == rate.code
    if rate.metric == "error":
        return np.ones(truth.size, bool), wrong
    if rate.metric == "fnr":
        return is_class, is_class & wrong
    alarms = ~is_class & ((guess == rate.code) | (guess < 0))
    return (~is_class if rate.metric == "fpr" else alarms | (is_class & ~wrong)), alarms


def check_two_models(names: Sequence[str]) -> None:
    if len(names) < 2:
        raise FieldError("models", None, "needs two models to compare, and there is one")


def paired_rows(predicted: Predicted, a: int, b: int, rate: Rate) -> tuple[Array, Array, Array]:
    """Return which rows a rate is about, where only model a errs, and where only model b errs.

    These serve an upper limit on a's rate minus b's: a missing prediction is an error for a, and
    is right for b. For a lower limit, exchange the models.
    """
    if rate.metric == "fdr":
        rule = "is a rate among each model's own alarms, so two models cannot be paired on it"
        raise FieldError("metric", rate.metric, rule)
    among, a_errs = rate_rows(predicted, a, rate)
    b_errs = rate_rows(predicted, b, rate)[1] & (predicted.models[b] >= 0)
    return among, a_errs & ~b_errs, b_errs & ~a_errs


def paired_counts(
    predicted: Predicted, a: int, b: int, rate: Rate, counts: Array | None = None
) -> tuple[int, int, int]:
    """Return N, only_a and only_b: the numbers of examples in the `paired_rows`."""
    N, only_a, only_b = (
        int(np.count_nonzero(rows) if counts is None else counts[rows].sum())
        for rows in paired_rows(predicted, a, b, rate)
    )
    return N, only_a, only_b


def disagreements(predicted: Predicted, counts: Array | None = None) -> tuple[Array, Array]:
    """Return only_a and only_b of `paired_counts`, with the first model against each other one."""
    check_two_models(predicted.names)
    others = range(1, len(predicted.names))
    _, only_a, only_b = np.array(
        [paired_counts(predicted, 0, b, Rate(), counts) for b in others], np.int64
    ).T
    return only_a, only_b


def grouped(names: Sequence[Sequence[str]], codes: Sequence[Array]) -> Groups:
    """Return the combinations of some columns' values that occur, in order.

    Each array of `codes` indexes its list of `names`.
    """
    combined, titles = np.zeros(codes[0].size, np.int64), [""]
    for values, column in zip(names, codes, strict=True):
        order = sorted(range(len(values)), key=lambda code: label_order(values[code]))
        present, combined = np.unique(
            combined * len(order) + np.argsort(order)[column], return_inverse=True
        )
        pairs = (divmod(code, len(order)) for code in present.tolist())
        titles = [" / ".join(filter(None, [titles[i], values[order[j]]])) for i, j in pairs]
    return Groups(titles, combined)
