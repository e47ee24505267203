"""The library's functions of predictions: arrays, lists, or the columns of a data frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..bounds.question import Request
from ..errors import FieldError
from ..evidence.from_arrays import groups_from_arrays, predicted_from_arrays
from ..inputs.case import Case
from .cases import compare, given_values, warn
from .result import Result, each_row
from .scores import compare_models, score_models

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    Models = ArrayLike | Mapping[str, ArrayLike]


def _not_counted(case: Case, *counted: str) -> dict[str, object]:
    values = given_values(case)
    for name in values.keys() & {"N", *counted}:
        raise FieldError(name, None, "does not go with predictions, which are counted")
    for name in (name for name, value in values.items() if np.ndim(value)):  # type: ignore[arg-type]
        raise FieldError(name, None, "takes one value with predictions")
    return values


def holdout(
    predictions: Models,
    labels: ArrayLike,
    *,
    metric: str | Sequence[str] = "error",
    by: ArrayLike | None = None,
    positive: object = None,
    threshold: float | None = None,
    exact_labels: bool = False,
    side: str | None = None,
    **case: Unpack[Case],
) -> list[Result]:
    """What a test set proves of each model, class and group, all at once.

    `predictions` is one column, a column for each model, or a mapping from names to columns.

    >>> (row,) = holdout(["cat"] * 299, ["cat"] * 299)
    >>> row.details["errors"], row.bound < 0.01
    (0, True)
    """
    predicted = predicted_from_arrays(
        predictions, labels, positive, threshold, warn, merge=False, exact_labels=exact_labels
    )
    groups = None if by is None else groups_from_arrays(by, predicted.truth.size)
    metrics = metric.split(",") if isinstance(metric, str) else list(metric)
    values = _not_counted(case, "r1", "errors")
    return each_row(score_models(predicted, metrics, groups, side, values, warn)[1])


def difference(
    predictions: Models | None = None,
    labels: ArrayLike | None = None,
    *,
    positive: object = None,
    threshold: float | None = None,
    exact_labels: bool = False,
    side: str | None = None,
    **case: Unpack[Case],
) -> list[Result]:
    """The first model's error minus each other's: from predictions, or N, only_a and only_b.

    >>> difference(N=10_000, only_a=200, only_b=300)[0].details["verdict"]
    'a-better'
    """
    if predictions is None:
        if not (labels is None and positive is None and threshold is None):
            raise FieldError("predictions", None, "missing; labels and scores need them")
        return compare("difference", side=side, **case)
    if labels is None:
        raise FieldError("labels", None, "missing; give the true labels")
    predicted = predicted_from_arrays(
        predictions, labels, positive, threshold, warn, exact_labels=exact_labels
    )
    values = _not_counted(case, "only_a", "only_b")
    return each_row(
        compare_models(Request(family="difference", side=side), predicted, values, warn)[1]
    )
