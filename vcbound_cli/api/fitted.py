"""The library's functions for a model that is already fitted."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..bounds.question import Request
from ..errors import InputError
from ..inputs.sources import Arrays
from ..jobs.commentary import with_advice
from ..jobs.fitted import note_if_useless, score_model
from ..jobs.runs import Run
from ..models.features import check_examples, examples_of_arrays
from ..models.inspection import inspect_model
from ..remarks import Remarks
from ..rows.advice import vacuous_advice
from ..table.source import Reading
from .cases import given_values, warn
from .result import Result, as_result
from .results import as_list


def model_class(
    model: object, *, n_features: int | None = None, n_classes: int | None = None
) -> str:
    """Find a class of rules that contains a fitted classifier.

    Parameters
    ----------
    model
        A fitted tree, forest, boosted ensemble, linear classifier or ReLU network of scikit-learn,
        a classifier or booster of XGBoost or LightGBM, or a pipeline that ends in one of these.
    n_features : int, optional
        The number of features that the model's own were selected from.
    n_classes : int, optional
        The number of labels that can occur, if that is more than the model has seen.

    Returns
    -------
    str
        The class, as `rule_class` and --class take it. A tree counts each feature twice, because
        a split can send missing values to either side.

    Raises
    ------
    InputError
        If the model is not known to lie in a class that has a bound. The message says why.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> model_class(DecisionTreeClassifier().fit([[0], [1], [2]], ["a", "b", "a"]))
    'tree:splits=2,features=2'
    """
    return inspect_model(model, n_features=n_features, n_classes=n_classes).rule_class


def certify(
    model: object,
    X: Any,
    y: Any,
    *,
    epsilon: float | None = None,
    methods: Sequence[str] = (),
    n_features: int | None = None,
    n_classes: int | None = None,
    despite: str | Sequence[str] = (),
) -> Result:
    """Bound the true risk of a fitted classifier, from its training examples alone.

    Parameters
    ----------
    model
        A fitted classifier that `model_class` knows.
    X : array_like, data frame or sparse matrix
        The features of the training examples. Columns are matched by name if both they and the
        model have names, and otherwise in order. Those that the model does not use count as
        features that it could have used, unless `n_features` is given.
    y : array_like
        Their labels, as the model spells them.
    epsilon : float, optional
        The probability that the bound fails. The default is 0.05.
    methods : list of str
        The methods that may contend for the claim, in place of the default list.
    n_features, n_classes : int, optional
        As for `model_class`.
    despite : str or list of str
        Columns that only look as if the rows were not independent.

    Returns
    -------
    Result
        The claim. Read its `conditions`: no model shows what was done to the data before it. If
        the bound is vacuous, or no better than a constant prediction, a warning says so.

    Raises
    ------
    InputError
        If the model is not known to lie in a class that has a bound, or does not fit the data.

    Examples
    --------
    >>> from sklearn.linear_model import RidgeClassifier
    >>> X, y = [[x] for x in range(1000)], [x >= 500 for x in range(1000)]
    >>> claim = certify(RidgeClassifier().fit(X, y), X, y, epsilon=0.05)
    >>> claim.capacity, claim.r1, claim.bound < 0.02
    ('linear:features=1', 0.0, True)
    """
    remarks = Remarks(warn)
    reading = Reading(remarks, despite=as_list(despite))
    fitted = inspect_model(model, n_features=n_features, n_classes=n_classes)
    scored = score_model(fitted, X, y, len(getattr(X, "columns", ())))
    check_examples(examples_of_arrays(X, y, reading))
    rule_class = scored.fitted.rule_class
    inputs = {"N": scored.N, "errors": scored.errors, "rule_class": rule_class, "epsilon": epsilon}
    case = Arrays(given_values(inputs))
    if case.shape:
        raise InputError("epsilon must be one number")
    run = Run(Request(as_list(methods), claim=True), case, remarks)
    rows = with_advice(run.question, next(run.rows()).take(slice(1)))
    if advice := vacuous_advice(rows):
        remarks.note(" ".join(advice))
    note_if_useless(scored, rows, remarks)
    return as_result(rows, others=[*remarks.conditions, *scored.fitted.conditions])
