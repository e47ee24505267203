"""The library's `threshold`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from ..errors import UnreachableError
from ..jobs.threshold import Goal, choose_thresholds
from ..remarks import Remarks
from .cases import warn
from .result import Result, answer_rows
from .results import Data, as_range, make_scoring, one_case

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
    despite: str | Sequence[str] = (),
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
    positive, by, count, name, id, missing, exact_labels, despite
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
    >>> scores, labels = [-1, *range(1, 201)], [0] + [1] * 200
    >>> (row,) = threshold(scores, labels, metric="fnr", target=0.05)
    >>> row.details["threshold"], round(row.bound, 6)
    (5.0, 0.04518)
    """

    def on_miss(reason: str) -> None:
        raise UnreachableError(reason)

    goal, remarks = Goal.parse([metric], target, as_range(range)), Remarks(warn)
    rows = {"labels": labels, "by": by, "count": count, "name": name, "id": id}
    data = Data([scores], rows, make_scoring(positive, None, exact_labels, missing), despite)
    test_set = data.read(data.scoring._replace(kind="ranking"), remarks)
    case = one_case({} if epsilon is None else {"epsilon": epsilon})
    return answer_rows(choose_thresholds(test_set, goal, case, remarks, on_miss))
