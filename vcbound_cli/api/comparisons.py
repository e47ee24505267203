"""The library's functions that compare models."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

from ..bounds.question import Request
from ..errors import FieldError
from ..inputs.case import Case
from ..inputs.quantities import DEFAULT_EPSILON
from ..jobs.difference import check_comparison, compare_models, compare_unpaired
from ..jobs.difference_case import versus_case, with_methods
from ..jobs.rank import rank_models
from ..jobs.statements import Asked
from ..remarks import Remarks
from .cases import compare, given_values, warn
from .result import Result, answer_rows
from .results import Data, as_list, as_metrics, make_scoring, one_case

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

    Models = ArrayLike | Mapping[str, ArrayLike]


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
    data = Data(
        (predictions, probabilities, correct, loss, score),
        {"labels": labels, "by": by, "cluster": cluster, "count": count, "name": name, "id": id},
        make_scoring(positive, threshold, exact_labels, missing, range)._replace(against_rest=True),
        despite,
    )
    request = Request(as_list(method) or (["anytime"] if anytime else []), "difference", side)
    if anytime and set(request.words) != {"anytime"}:
        raise FieldError("method", ",".join(request.words), "conflicts with anytime")
    if accuracy is not None and versus is None:
        raise FieldError("accuracy", None, "needs versus")
    if not data.kinds:
        data.refuse_for_counts()
        if all_pairs or metric or models or unpaired:
            raise FieldError("predictions", None, "missing; metrics and models need them")
        counts: Any = given_values(case)
        if versus is not None:
            counts = versus_case(counts, accuracy, str(versus))
        methods = with_methods(request, counts).methods
        return compare("difference", methods=methods, side=side, **counts)
    if versus is not None:
        raise FieldError("versus", None, "does not go with predictions; see unpaired")
    values, remarks = one_case(case, "N", "only_a", "only_b", "errors", "r1"), Remarks(warn)
    asked = Asked(as_metrics(metric), None, values, "anytime" in request.words, all_pairs)
    scoring = data.checked_scoring(asked.metrics)
    scoring = scoring._replace(models=as_list(models), anytime=asked.anytime)
    check_comparison(asked, scoring, data.divisions)
    if unpaired:
        test_sets = data.read_separately(scoring, remarks)
        return answer_rows(compare_unpaired(request, test_sets, scoring, asked, remarks))
    return answer_rows(compare_models(request, data.read(scoring, remarks), asked, remarks))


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
    data = Data(
        (predictions, None, correct, loss, score),
        {"labels": labels, "by": by, "cluster": cluster, "count": count, "name": name, "id": id},
        make_scoring(positive, threshold, exact_labels, missing, range)._replace(against_rest=True),
        despite,
    )
    if not data.kinds:
        raise FieldError("predictions", None, "missing; give them, or correct, loss or score")
    asked, remarks = Asked(as_metrics(metric), case=one_case({"epsilon": epsilon})), Remarks(warn)
    check_comparison(asked, scoring := data.checked_scoring(asked.metrics), data.divisions)
    return answer_rows(rank_models(data.read(scoring, remarks), asked, remarks))
