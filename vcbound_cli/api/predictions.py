"""The library's functions of results on a test set: arrays, lists, or columns of a data frame."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ..bounds.question import Request
from ..data.columns import Remarks as ReaderRemarks
from ..data.from_arrays import make_scoring, results_from_arrays
from ..errors import FieldError
from ..evidence.metrics import metric_names, parse_range
from ..evidence.results import Kind, Scoring, TestSet
from ..inputs.case import Case
from ..inputs.ranges import Axis
from ..inputs.sources import Arrays, Grid
from ..jobs.difference import check_comparison, compare_models
from ..jobs.holdout import answer_counts, error_rate, score_models, scoring_for
from ..jobs.statements import Asked
from ..problem import one_rule
from ..remarks import Remarks
from .cases import compare, given_values, warn
from .result import Result, answer_rows

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    Models = ArrayLike | Mapping[str, ArrayLike]

_KINDS: tuple[Kind, ...] = ("classes", "probabilities", "correct", "loss", "score")


def _one_case(case: Case, *counted: str) -> dict[str, object]:
    values = given_values(case)
    for name in values.keys() & counted:
        raise FieldError(name, None, "does not go with predictions, which are counted")
    for name in (name for name, value in values.items() if np.ndim(value)):  # type: ignore[arg-type]
        raise FieldError(name, None, "takes one value here")
    return values


def _metrics(metric: str | Sequence[str] | None) -> list[str]:
    return metric_names(metric.split(",") if isinstance(metric, str) else list(metric or ()))


class _Data(NamedTuple):
    """The arguments that hold a test set. Each is None if it was not given."""

    results: Sequence[object]  # In the order of _KINDS.
    rows: Mapping[str, object]  # Those with a value for each row, such as `labels` and `cluster`.
    scoring: Scoring
    range: Sequence[float] | str | None
    missing: str

    @property
    def kinds(self) -> list[Kind]:
        return [
            kind for kind, values in zip(_KINDS, self.results, strict=True) if values is not None
        ]

    @property
    def divisions(self) -> dict[str, bool]:
        return {name: self.rows.get(name) is not None for name in ("by", "cluster", "folds")}

    def refuse_for_counts(self) -> None:
        scoring = self.scoring
        given = (*self.rows.values(), scoring.positive, scoring.threshold, self.range)
        if any(value is not None for value in given):
            raise FieldError("predictions", None, "missing; labels and scores need them")

    def checked_scoring(self) -> Scoring:
        kind, *others = self.kinds
        for other in others:
            first = "predictions" if kind == "classes" else kind
            raise FieldError(other, None, f"conflicts with {first}; give the results once")
        if kind in ("classes", "probabilities") and self.rows["labels"] is None:
            raise FieldError("labels", None, "missing; give the true labels")
        if self.missing not in ("refuse", "worst"):
            raise FieldError("missing", self.missing, "must be refuse or worst")
        scoring = self.scoring._replace(
            kind=kind, missing="worst" if self.missing == "worst" else "refuse"
        )
        if self.range is None:
            return scoring
        if kind not in ("loss", "score"):
            raise FieldError("range", None, "needs loss or score")
        text = (
            self.range if isinstance(self.range, str) else ":".join(map(str, np.ravel(self.range)))
        )
        return scoring._replace(range=parse_range(text))

    def read(self, scoring: Scoring, remarks: Remarks) -> TestSet:
        listener = ReaderRemarks(remarks.note, remarks.condition)
        results = self.results[_KINDS.index(self.kinds[0])]
        return results_from_arrays(results, scoring, listener, **self.rows)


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
        specificity, precision, f1, fnr, fpr and fdr.
    by : array_like, optional
        Each row's group. Every group gets its own statements.
    positive : optional
        The positive label. By default, the later of two.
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
        The least and the greatest value that a loss or score could take.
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
    data = _Data(
        (predictions, probabilities, correct, loss, score),
        {"labels": labels, "by": by, "cluster": cluster, "count": count, "folds": folds}
        | {"name": name, "id": id},
        make_scoring(positive, threshold, exact_labels),
        range,
        missing,
    )
    remarks = Remarks(warn)
    if not data.kinds:
        data.refuse_for_counts()
        values = one_rule(_one_case(case))
        if accuracy is not None:
            for other in values.keys() & {"r1", "errors"}:
                raise FieldError(other, None, "conflicts with accuracy; give the result once")
            values["r1"] = error_rate(accuracy)
            metric = metric or "accuracy"
        grid = Grid({field: Axis.of(value) for field, value in Arrays(values).flat.items()})
        request = Request(["anytime" if anytime else "occam"], side=side)
        return answer_rows(answer_counts(request, grid, _metrics(metric), remarks))
    if accuracy is not None:
        raise FieldError("accuracy", None, "does not go with predictions, which are counted")
    asked = Asked(_metrics(metric), side, _one_case(case, "N", "r1", "errors"), anytime)
    asked.check(scoring := data.checked_scoring(), data.divisions)
    test_set = data.read(scoring_for(asked, scoring), remarks)
    return answer_rows(score_models(test_set, asked, remarks, scoring.threshold))


def difference(
    predictions: Models | None = None,
    labels: ArrayLike | None = None,
    *,
    positive: object = None,
    threshold: float | None = None,
    exact_labels: bool = False,
    side: str | None = None,
    metric: str | Sequence[str] | None = None,
    by: ArrayLike | None = None,
    probabilities: Models | None = None,
    correct: Models | None = None,
    loss: Models | None = None,
    score: Models | None = None,
    range: Sequence[float] | str | None = None,
    cluster: ArrayLike | None = None,
    count: ArrayLike | None = None,
    name: ArrayLike | None = None,
    id: ArrayLike | None = None,
    missing: Literal["refuse", "worst"] = "refuse",
    anytime: bool = False,
    all_pairs: bool = False,
    method: str | Iterable[str] = (),
    **case: Unpack[Case],
) -> list[Result]:
    """Bound the first model's error rate, loss or score minus that of each other model.

    The first model must have been named before any score was seen, unless `all_pairs` is set.

    Parameters
    ----------
    predictions, labels, probabilities, correct, loss, score, range
        The results of two or more models, as for `holdout`.
    positive, threshold, exact_labels, by, cluster, count, name, id, anytime
        As for `holdout`. A named positive label is set against all the others.
    side : {"upper", "lower", "both"}, default "both"
        Which limits to give, in the metric's units.
    metric : str or sequence of str, default "error"
        error, fnr or fpr; or else accuracy, recall or specificity.
    missing : {"refuse", "worst"}, default "refuse"
        Whether a missing result is an error, or counts against each limit.
    all_pairs : bool, default False
        Compare every pair of models and pay for them all, so that the winner may be picked later.
    method : str, optional
        By default "paired" for right and wrong answers, for which "gaffke" is narrower; and
        "gaffke" for losses, scores and clusters.
    **case
        `epsilon`. In place of results, `N`, `only_a` and `only_b`: the examples, and those on
        which only the first model errs and only the second.

    Returns
    -------
    list of Result
        A row for each pair, class and group; they all hold together. `lower`, `bound` and
        ``details["difference"]`` are in the metric's units, and ``details["verdict"]`` is
        "a-better", "b-better" or "undecided".

    Examples
    --------
    >>> difference(N=10_000, only_a=200, only_b=300)[0].details["verdict"]
    'a-better'
    >>> (row,) = difference(score={"new": [9, 8] * 50, "old": [6, 7] * 50}, range=(0, 10))
    >>> row.details["difference"], row.details["verdict"]
    (2.0, 'a-better')
    """
    data = _Data(
        (predictions, probabilities, correct, loss, score),
        {"labels": labels, "by": by, "cluster": cluster, "count": count, "name": name, "id": id},
        make_scoring(positive, threshold, exact_labels)._replace(against_rest=True),
        range,
        missing,
    )
    methods = [method] if isinstance(method, str) else list(method)
    request = Request(methods or ["anytime"] * anytime, "difference", side)
    if anytime and set(request.words) != {"anytime"}:
        raise FieldError("method", ",".join(methods), "conflicts with anytime")
    if not data.kinds:
        data.refuse_for_counts()
        if all_pairs or metric:
            raise FieldError("all_pairs" if all_pairs else "metric", None, "needs predictions")
        return compare("difference", methods=request.methods, side=side, **case)
    values, remarks = _one_case(case, "N", "only_a", "only_b"), Remarks(warn)
    asked = Asked(_metrics(metric), None, values, "anytime" in request.words, all_pairs)
    check_comparison(asked, scoring := data.checked_scoring(), data.divisions)
    return answer_rows(compare_models(request, data.read(scoring, remarks), asked, remarks))
