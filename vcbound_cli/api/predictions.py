"""The library's `holdout`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from ..bounds.question import Request
from ..errors import FieldError
from ..inputs.case import Case
from ..inputs.quantities import Axis
from ..inputs.sources import Arrays, Grid
from ..jobs.holdout import answer_counts, error_rate, score_models, scoring_for
from ..jobs.statements import Asked
from ..problem import one_rule
from ..remarks import Remarks
from .cases import warn
from .result import Result, answer_rows
from .results import Data, as_metrics, make_scoring, one_case

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    Models = ArrayLike | Mapping[str, ArrayLike]


def holdout(
    predictions: Models | None = None,
    labels: ArrayLike | None = None,
    *,
    metric: str | Sequence[str] | None = None,
    by: ArrayLike | None = None,
    positive: object = None,
    threshold: float | None = None,
    exact_labels: bool = False,
    side: str | None = None,
    probabilities: Models | None = None,
    correct: Models | None = None,
    loss: Models | None = None,
    score: Models | None = None,
    range: Sequence[float] | str | None = None,
    cluster: ArrayLike | None = None,
    count: ArrayLike | None = None,
    folds: ArrayLike | None = None,
    name: ArrayLike | None = None,
    id: ArrayLike | None = None,
    missing: Literal["refuse", "worst"] = "refuse",
    despite: str | Sequence[str] = (),
    anytime: bool = False,
    accuracy: float | str | None = None,
    **case: Unpack[Case],
) -> list[Result]:
    """Bound each model's true error rate, or another metric, from its results on a test set.

    Give one of `predictions`, `probabilities`, `correct`, `loss` and `score`, or else counts. Each
    of the five is one column, a column for each model, or a mapping or data frame of named columns.

    Parameters
    ----------
    predictions : array_like or mapping, optional
        Predicted labels; with `threshold` or the metric "auc", scores for the positive label.
    labels : array_like, optional
        The true labels, for `predictions` and `probabilities`.
    metric : str or sequence of str, default "error"
        Any of error, accuracy, balanced-accuracy and auc; and for a class, recall (sensitivity),
        specificity, precision, f1, fnr, fpr and fdr. For predicted numbers, mae, mse and rmse; for
        probabilities, brier.
    by : array_like, optional
        Each row's group. Every group gets its own statements.
    positive : optional
        The positive label. By default 1, True, "yes" or "positive", beside its opposite.
    threshold : float, optional
        The score from which the positive label is predicted, chosen without these examples.
    exact_labels : bool, default False
        Take labels to be the same only if they are spelled the same.
    side : {"upper", "lower", "both"}, optional
        Which limits to give, in the metric's units. By default, the limit on how bad it can be.
    probabilities : array_like or mapping, optional
        One model's score for each class, of which the largest wins. Columns with no names are
        those of the classes 0, 1, 2, ...
    correct : array_like or mapping, optional
        Whether each answer was right.
    loss, score : array_like or mapping, optional
        Numbers of which less, or more, is better. The method is `gaffke`.
    range : (float, float), default (0, 1)
        The least and the greatest value that a loss, a score or a true value could take.
    cluster : array_like, optional
        Rows with the same value belong together. The bound is then about the mean over clusters.
    count : array_like, optional
        How many examples each row stands for.
    folds : array_like, optional
        Each row's fold, in one or more columns, for predictions that were made out of fold.
    name, id : array_like, optional
        For a long table: the model that each row is about, and its example.
    missing : {"refuse", "worst"}, default "refuse"
        Whether a missing result is an error, or counts against the model.
    despite : str or sequence of str, optional
        Columns or arguments that only look as if they mattered, such as "labels" where `None` is a
        class. They raise no doubt, and that becomes a condition.
    anytime : bool, default False
        Give a bound that holds at every size of a growing test at once.
    accuracy : float or str, optional
        With `N`, the observed accuracy, in place of `r1` or `errors`.
        It is then the default metric.
    **case
        `epsilon`, and what a model cost to choose, such as `class_size`. For counts, `N` and
        `errors` or `r1`.

    Returns
    -------
    list of Result
        A row for each model, group, class and metric; they all hold together. `r1`, `lower` and
        `bound` speak of a loss between 0 and 1. For a metric other than error, fnr, fpr and fdr,
        `details` has `observed`, `at_least` and `at_most` in its own units.

    Examples
    --------
    >>> (row,) = holdout(["cat"] * 299, ["cat"] * 299)
    >>> row.details["errors"], row.bound < 0.01
    (0, True)
    >>> (row,) = holdout([1, 0, 1, 0], [1, 1, 0, 0], count=[80, 20, 10, 890], metric="f1")
    >>> round(row.details["at_least"], 6)
    0.786959
    >>> (row,) = holdout(score=[9, 8, 7, 6, 5], range=(0, 10))
    >>> row.method, round(row.details["at_least"], 5)
    ('gaffke', 3.76447)
    """
    data = Data(
        (predictions, probabilities, correct, loss, score),
        {"labels": labels, "by": by, "cluster": cluster, "count": count, "folds": folds}
        | {"name": name, "id": id},
        make_scoring(positive, threshold, exact_labels, missing, range)._replace(anytime=anytime),
        despite,
    )
    remarks = Remarks(warn)
    if not data.kinds:
        data.refuse_for_counts()
        values = one_rule(one_case(case))
        if accuracy is not None:
            if others := sorted(values.keys() & {"r1", "errors"}):
                raise FieldError(others[0], None, "conflicts with accuracy; give the result once")
            values["r1"] = error_rate(accuracy)
            metric = metric or "accuracy"
        grid = Grid({field: Axis.of(value) for field, value in Arrays(values).flat.items()})
        request = Request(["anytime" if anytime else "occam"], side=side)
        return answer_rows(answer_counts(request, grid, as_metrics(metric), remarks))
    if accuracy is not None:
        raise FieldError("accuracy", None, "does not go with predictions, which are counted")
    asked = Asked(as_metrics(metric), side, one_case(case, "N", "r1", "errors"), anytime)
    asked.check(scoring := data.checked_scoring(asked.metrics), data.divisions)
    test_set = data.read(scoring_for(asked, scoring), remarks)
    return answer_rows(score_models(test_set, asked, remarks, scoring.threshold))
