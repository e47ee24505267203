"""The library's functions of the results of models on a test set."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from ..bounds.question import Request
from ..data.doubts import is_vouched_for
from ..data.examples import Examples, guess_role
from ..data.test_sets import check_scoring, make_separate_test_sets, make_test_set
from ..errors import FieldError
from ..evidence.metrics import metric_names, parse_range
from ..evidence.results import Kind, Scoring
from ..inputs.case import Case
from ..inputs.quantities import DEFAULT_EPSILON, Quantity
from ..jobs.counts import answer_test_score, difference_request, versus_case, with_methods
from ..jobs.difference import compare_paired, compare_unpaired
from ..jobs.holdout import answer_holdout
from ..jobs.rank import answer_rank
from ..jobs.statements import Asked, Unread
from ..jobs.threshold import Goal, answer_threshold
from ..remarks import Remarks
from ..table.arrays import array_table, as_text
from ..table.source import Reading
from ..table.table import Column
from .cases import compare, given_values, raise_unreachable
from .result import Result, answer_rows, warn

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    Models = ArrayLike | Mapping[str, ArrayLike]


_KINDS: tuple[Kind, ...] = ("classes", "probabilities", "correct", "loss", "score")
_THRESHOLD = Quantity("threshold", "rate", -1e300, 1e300, "must be a finite number")


def as_list(words: str | Sequence[str] | None) -> list[str]:
    """Return a list of names, which may be given as one text with commas."""
    return words.split(",") if isinstance(words, str) else list(map(str, words or ()))


def as_range(ends: Sequence[float] | str | None) -> str | None:
    return ends if ends is None or isinstance(ends, str) else ":".join(map(str, np.ravel(ends)))


def one_case(case: Case, *counted: str) -> dict[str, object]:
    """Return the inputs that were given. Each must be one value, and none may be `counted`."""
    values = given_values(case)
    for name, value in values.items():
        if name in counted:
            raise FieldError(name, None, "does not go with predictions, which are counted")
        if np.ndim(value):  # type: ignore[arg-type]
            raise FieldError(name, None, "takes one value here")
    return values


def make_reading(despite: str | Sequence[str], *offers: str) -> Reading:
    """Return how arrays are to be read, with any notes as warnings. A remedy may name `offers`."""
    return Reading(Remarks(warn), despite=as_list(despite), offers=set(offers))


def make_scoring(
    positive: object = None,
    threshold: object = None,
    exact_labels: bool = False,
    missing: str = "refuse",
    range: Sequence[float] | str | None = None,
) -> Scoring:
    """Return the `Scoring` for a program's arguments. A threshold may be text, such as "70%"."""
    if isinstance(threshold, str):
        threshold = _THRESHOLD.parse(threshold)
    if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
        raise FieldError("threshold", threshold, _THRESHOLD.rule)
    if missing not in ("refuse", "worst"):
        raise FieldError("missing", missing, "must be refuse or worst")
    return Scoring(
        positive=None if positive is None else as_text(positive),
        threshold=None if threshold is None else float(threshold),
        range=None if (ends := as_range(range)) is None else parse_range(ends),
        exact_labels=exact_labels,
        missing="worst" if missing == "worst" else "refuse",
    )


def _unread(
    results: Mapping[Kind, object], rows: Mapping[str, object], scoring: Scoring, reading: Reading
) -> Unread | None:
    """Return the test set in a function's arguments, or None if they hold no results.

    `rows` are the arguments with a value for each row, such as `labels` and `cluster`.
    """
    given = [kind for kind, values in results.items() if values is not None]
    if not given:
        others = (*rows.values(), scoring.positive, scoring.threshold, scoring.range)
        if any(value is not None for value in others) or reading.despite:
            raise FieldError("predictions", None, "missing; labels and scores need them")
        return None
    kind, argument = given[0], "predictions" if given[0] == "classes" else given[0]
    if given[1:]:
        raise FieldError(given[1], None, f"conflicts with {argument}; give the results once")
    if kind in ("classes", "probabilities") and rows["labels"] is None:
        raise FieldError("labels", None, "missing; give the true labels")

    def examples(scoring: Scoring) -> list[Examples]:
        check_scoring(scoring, rows["labels"] is not None)
        arrays = {argument: results[kind], **rows}
        prefix = "" if kind == "probabilities" else "x"  # Their numbers are the classes.
        columns = array_table(arrays, reading, prefix=prefix, wide=("by", "folds"))
        every = columns.pop(argument)
        kept = [c for c in every if not (is_vouched_for(c) and guess_role(c.title))] or every
        if kind == "probabilities" and len(kept) < 2:
            raise FieldError(argument, None, "needs a column for each class, so at least two")
        details: dict[Any, Column] = {
            ("label" if name == "labels" else name, i): column
            for name, own in columns.items()
            for i, column in enumerate(own)
        }
        names = [argument] if kind == "probabilities" else [column.title for column in kept]
        return [Examples(argument, every[0].table, kept, details, names, every)]

    return Unread(
        scoring._replace(kind=kind),
        [name for name, values in rows.items() if values is not None],
        lambda scoring: make_test_set(examples(scoring), scoring),
        lambda scoring: make_separate_test_sets(examples(scoring), scoring),
    )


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
    reading, metrics = make_reading(despite, "missing"), metric_names(as_list(metric))
    results = dict(zip(_KINDS, (predictions, probabilities, correct, loss, score), strict=True))
    rows = {"labels": labels, "by": by, "cluster": cluster, "count": count, "folds": folds}
    scoring = make_scoring(positive, threshold, exact_labels, missing, range)
    if (data := _unread(results, rows | {"name": name, "id": id}, scoring, reading)) is None:
        request, counts = Request(["anytime" if anytime else "occam"], side=side), one_case(case)
        return answer_rows(answer_test_score(request, counts, accuracy, metrics, reading.remarks))
    if accuracy is not None:
        raise FieldError("accuracy", None, "does not go with predictions, which are counted")
    asked = Asked(metrics, side, one_case(case, "N", "r1", "errors"), anytime)
    return answer_rows(answer_holdout(data, asked, reading.remarks))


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
    despite: str | Sequence[str] = (),
    anytime: bool = False,
    all_pairs: bool = False,
    models: str | Sequence[str] = (),
    unpaired: bool = False,
    versus: str | None = None,
    accuracy: float | str | None = None,
    method: str | Sequence[str] = (),
    **case: Unpack[Case],
) -> list[Result]:
    """Bound the first model's error rate, loss or score minus that of each other model.

    The first model must have been named before any score was seen, unless `all_pairs` is set.

    Parameters
    ----------
    predictions, labels, probabilities, correct, loss, score, range
        The results of two or more models, as for `holdout`.
    positive, threshold, exact_labels, by, cluster, count, name, id, despite, anytime
        As for `holdout`. A named positive label is set against all the others.
    side : {"upper", "lower", "both"}, default "both"
        Which limits to give, in the metric's units.
    metric : str or sequence of str, default "error"
        error, fnr or fpr; or else accuracy, recall or specificity. For numbers, mae, mse or brier.
    missing : {"refuse", "worst"}, default "refuse"
        Whether a missing result is an error, or counts against each limit.
    all_pairs : bool, default False
        Compare every pair of models and pay for them all, so that the winner may be picked later.
    models : sequence of str, optional
        The models to take from a long table, with A first. One side, or more than two models, need
        this or `all_pairs`.
    unpaired : bool, default False
        Each model of a long table was scored on examples of its own.
    versus : str, optional
        In place of results, B's errors on a test set of its own, such as "32/80". A's are then `N`
        with `errors`, `r1` or `accuracy`.
    method : str, default "gaffke"
        For right and wrong answers, "paired" is wider, and does not rest on a preprint.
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
    >>> round(difference(N=70, errors=14, versus="32/80")[0].bound, 4)
    -0.0236
    """
    results = dict(zip(_KINDS, (predictions, probabilities, correct, loss, score), strict=True))
    rows = {"labels": labels, "by": by, "cluster": cluster, "count": count, "name": name, "id": id}
    scoring = make_scoring(positive, threshold, exact_labels, missing, range)
    reading = make_reading(despite, "missing")
    data = _unread(results, rows, scoring._replace(models=as_list(models)), reading)
    request = difference_request(Request(as_list(method), side=side), anytime)
    if accuracy is not None and versus is None:
        raise FieldError("accuracy", None, "needs versus")
    if data is None:
        if all_pairs or metric or models or unpaired:
            raise FieldError("predictions", None, "missing; metrics and models need them")
        counts: Any = given_values(case)
        if versus is not None:
            counts = versus_case(counts, accuracy, str(versus))
        methods = with_methods(request, counts).methods
        return compare("difference", methods=methods, side=side, **counts)
    if versus is not None:
        raise FieldError("versus", None, "does not go with predictions; see unpaired")
    values = one_case(case, "N", "only_a", "only_b", "errors", "r1")
    metrics = metric_names(as_list(metric))
    asked = Asked(metrics, None, values, "anytime" in request.words, all_pairs)
    job = compare_unpaired if unpaired else compare_paired
    return answer_rows(job(request, data, asked, reading.remarks))


def rank(
    predictions: Models | None = None,
    labels: ArrayLike | None = None,
    *,
    positive: object = None,
    threshold: float | None = None,
    exact_labels: bool = False,
    metric: str | Sequence[str] | None = None,
    by: ArrayLike | None = None,
    correct: Models | None = None,
    loss: Models | None = None,
    score: Models | None = None,
    range: Sequence[float] | str | None = None,
    cluster: ArrayLike | None = None,
    count: ArrayLike | None = None,
    name: ArrayLike | None = None,
    id: ArrayLike | None = None,
    missing: Literal["refuse", "worst"] = "refuse",
    despite: str | Sequence[str] = (),
    epsilon: float = DEFAULT_EPSILON,
) -> list[Result]:
    """Give each model the best and the worst rank that it could truly have.

    Parameters
    ----------
    predictions, labels, correct, loss, score, range
        The results of every model that was scored on these examples, as for `holdout`.
    positive, threshold, exact_labels, metric, by, cluster, count, name, id, missing, despite
        As for `difference`.
    epsilon : float, default 0.05
        The chance that any model's true rank lies outside its limits.

    Returns
    -------
    list of Result
        A row for each model, best first, in each group and class. Its `details` are `model`,
        `observed`, `rank`, `best_rank` and `worst_rank`.

    Examples
    --------
    >>> rows = rank(correct={f"m{j}": [0] * j + [1] * (100 - j) for j in (20, 12, 10)})
    >>> [(row.details["model"], row.details["worst_rank"]) for row in rows]
    [('m10', 2), ('m12', 2), ('m20', 3)]
    """
    results = dict(zip(_KINDS, (predictions, None, correct, loss, score), strict=True))
    rows = {"labels": labels, "by": by, "cluster": cluster, "count": count, "name": name, "id": id}
    scoring = make_scoring(positive, threshold, exact_labels, missing, range)
    reading = make_reading(despite, "missing")
    if (data := _unread(results, rows, scoring, reading)) is None:
        raise FieldError("predictions", None, "missing; give them, or correct, loss or score")
    asked = Asked(metric_names(as_list(metric)), case=one_case({"epsilon": epsilon}))
    return answer_rows(answer_rank(data, asked, reading.remarks))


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
    goal, reading = Goal.parse([metric], target, as_range(range)), make_reading(despite, "missing")
    rows = {"labels": labels, "by": by, "count": count, "name": name, "id": id}
    scoring = make_scoring(positive, None, exact_labels, missing)
    if (data := _unread({"classes": scores}, rows, scoring, reading)) is None:
        raise FieldError("scores", None, "missing; give each example's score")
    case = one_case({} if epsilon is None else {"epsilon": epsilon})
    return answer_rows(answer_threshold(data, goal, case, reading.remarks, raise_unreachable))
