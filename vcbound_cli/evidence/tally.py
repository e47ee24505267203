"""Count a model's errors among the examples that each statement is about."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, suggest
from ..numerics.arrays import Array
from .labels import label_order
from .predicted import Predicted

MAX_STATEMENTS = 10**6
# Each metric in words, and the examples that it is a rate among.
METRICS = {
    "error": ("error rate", "examples"),
    "fnr": ("miss rate", "examples of the class"),
    "fpr": ("false-alarm rate", "examples of the other classes"),
    "fdr": ("false-discovery rate (1 - precision)", "examples predicted to be of the class"),
}


class Groups(NamedTuple):
    names: Sequence[str]
    codes: Array  # Of each example.


class Tally(NamedTuple):
    """An entry for each statement."""

    model: Array
    group: Array
    label: Array
    metric: Array
    examples: Array
    errors: Array


def _counts(
    truth: Array, guess: Array, group: Array, shape: tuple[int, int]
) -> dict[str, tuple[Array, Array]]:
    """For each metric, its examples and its errors, by group and class."""

    def by_class(codes: Array, among: Array | slice) -> Array:
        cells = group[among] * shape[1] + codes[among]
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)

    wrong, every = np.flatnonzero(guess != truth), slice(None)
    true, missed, alarms = by_class(truth, every), by_class(truth, wrong), by_class(guess, wrong)
    total = true.sum(axis=1, keepdims=True)
    return {
        "error": (total, missed.sum(axis=1, keepdims=True)),
        "fnr": (true, missed),
        "fpr": (total - true, alarms),
        "fdr": (true - missed + alarms, alarms),
    }


def tally(
    predicted: Predicted, metrics: Sequence[str], groups: Groups | None, only_positive: bool
) -> Tally:
    """By model, then group, then class, then metric; the plain error rate comes first."""
    for metric in metrics:
        if metric not in METRICS:
            rule = f"must be one of {', '.join(METRICS)}{suggest(metric, METRICS)}"
            raise FieldError("metric", metric, rule)
    labels, truth = predicted.labels, predicted.truth
    groups = groups or Groups([""], np.zeros(truth.size, np.int64))
    classes = sorted(range(len(labels)), key=lambda code: label_order(labels[code]))
    classes = [predicted.positive or 0] if only_positive else classes
    kinds = [(0, "", "error")] if "error" in metrics else []
    kinds += [(c, labels[c], m) for c in classes for m in dict.fromkeys(metrics) if m != "error"]
    shape = (len(predicted.names), len(groups.names), len(kinds))
    if max(shape[0] * shape[1] * shape[2], shape[1] * len(labels)) > MAX_STATEMENTS:
        raise FieldError("by", None, f"with {{metric}}, makes over {MAX_STATEMENTS:,} statements")
    examples, errors = np.empty((2, *shape), np.int64)
    for i, guess in enumerate(predicted.models):
        counts = _counts(truth, guess, groups.codes, (shape[1], len(labels)))
        for place, (code, _, metric) in enumerate(kinds):
            examples[i, :, place], errors[i, :, place] = (c[:, code] for c in counts[metric])
    model, group, kind = np.indices(shape).reshape(3, -1)
    words = np.array(kinds, object)[kind]
    names = np.array(predicted.names, object)[model], np.array(groups.names, object)[group]
    return Tally(*names, words[:, 1], words[:, 2], examples.ravel(), errors.ravel())


def disagreements(predicted: Predicted) -> tuple[Array, Array]:
    """For each model after the first: where only the first errs, and where only that one does."""
    if len(predicted.names) < 2:
        raise FieldError("features", None, "needs two models to compare, and there is one")
    first, *others = (guess != predicted.truth for guess in predicted.models)
    counts = [
        (np.count_nonzero(first & ~other), np.count_nonzero(other & ~first)) for other in others
    ]
    only_a, only_b = np.array(counts, np.int64).T
    return only_a, only_b


def grouped(names: Sequence[Sequence[str]], codes: Sequence[Array]) -> Groups:
    """The combinations of some columns' values that occur, in order. `codes` index `names`."""
    combined, titles = np.zeros(codes[0].size, np.int64), [""]
    for values, column in zip(names, codes, strict=True):
        order = sorted(range(len(values)), key=lambda code: label_order(values[code]))
        present, combined = np.unique(
            combined * len(order) + np.argsort(order)[column], return_inverse=True
        )
        pairs = (divmod(code, len(order)) for code in present.tolist())
        titles = [" / ".join(filter(None, [titles[i], values[order[j]]])) for i, j in pairs]
    return Groups(titles, combined)
