"""The library's `threshold`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np

from ..data.columns import Remarks as ReaderRemarks
from ..data.from_arrays import make_scoring, results_from_arrays
from ..errors import FieldError, UnreachableError
from ..jobs.threshold import Goal, choose_thresholds
from ..remarks import Remarks
from .cases import given_values, warn
from .result import Result, answer_rows

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


def threshold(
    scores: ArrayLike | Mapping[str, ArrayLike],
    labels: ArrayLike,
    *,
    metric: str,
    target: float | str,
    epsilon: float | None = None,
    positive: object = None,
    range: Sequence[float] | str | None = None,
    by: ArrayLike | None = None,
    count: ArrayLike | None = None,
    name: ArrayLike | None = None,
    id: ArrayLike | None = None,
    missing: Literal["refuse", "worst"] = "refuse",
    exact_labels: bool = False,
) -> list[Result]:
    """Choose a threshold on a test set, so that one rate is guaranteed to meet a target.

    The positive label is predicted from the threshold upward. The guarantee is for scores that are
    rounded as these are.

    Parameters
    ----------
    scores : array_like or mapping
        Scores for the positive label: one column, or a column for each model.
    labels : array_like
        The true labels.
    metric : {"recall", "specificity", "precision", "fnr", "fpr", "fdr"}
        The rate to guarantee.
    target : float or str
        The least value of one of the first three metrics, or the most of one of the others. It
        must be fixed before the scores are seen.
    epsilon : float, default 0.05
        The probability that some row's guarantee fails.
    range : (float, float), default (0, 1)
        For precision and fdr, the range within which thresholds are tried. State it beforehand.
    positive, by, count, name, id, missing, exact_labels
        As for `holdout`.

    Returns
    -------
    list of Result
        A row for each model and group, as from `holdout`. `details` has the `threshold`, its limit
        `at_least` or `at_most`, and the observed `true_positives`, `false_positives`,
        `false_negatives` and `true_negatives`.

    Raises
    ------
    UnreachableError
        If no threshold is proven for some model or group. The message says what it would take.

    Examples
    --------
    >>> scores, labels = [-1, *range(1, 201)], ["healthy"] + ["ill"] * 200
    >>> (row,) = threshold(scores, labels, metric="fnr", target=0.05)
    >>> row.details["threshold"], round(row.bound, 6)
    (5.0, 0.04518)
    """

    def on_miss(reason: str) -> None:
        raise UnreachableError(reason)

    if missing not in ("refuse", "worst"):
        raise FieldError("missing", missing, "must be refuse or worst")
    if np.ndim(epsilon):  # type: ignore[arg-type]
        raise FieldError("epsilon", None, "takes one value here")
    ends = None if range is None else ":".join(map(str, np.ravel(range)))
    goal, remarks = Goal.parse([metric], target, ends), Remarks(warn)
    scoring = make_scoring(positive, None, exact_labels)._replace(kind="ranking", missing=missing)
    columns = {"labels": labels, "by": by, "count": count, "name": name, "id": id}
    listener = ReaderRemarks(remarks.note, remarks.condition)
    test_set = results_from_arrays(scores, scoring, listener, **columns)
    case = given_values({"epsilon": epsilon})
    return answer_rows(choose_thresholds(test_set, goal, case, remarks, on_miss))
