"""The library's functions that train a model, or bound one that is already fitted."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..bounds.question import Request
from ..errors import InputError
from ..evidence.results import Scoring
from ..jobs.fit import fit_model, parse_settings
from ..jobs.fitted import note_if_useless, score_model
from ..jobs.runs import answer_case
from ..models.features import check_examples, examples_of_arrays, prepare
from ..models.inspection import inspect_model
from ..models.learners import own_recipe
from ..numerics.arrays import Array
from ..table.arrays import as_text
from .cases import given_values
from .result import Result, answer_rows
from .test_sets import as_list, make_reading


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
    reading = make_reading(despite)
    remarks = reading.remarks
    fitted = inspect_model(model, n_features=n_features, n_classes=n_classes)
    scored = score_model(fitted, X, y, len(getattr(X, "columns", ())))
    check_examples(examples_of_arrays(X, y, reading))
    rule_class = scored.fitted.rule_class
    inputs = {"N": scored.N, "errors": scored.errors, "rule_class": rule_class, "epsilon": epsilon}
    if np.ndim(epsilon or 0):
        raise InputError("epsilon must be one number")
    remarks.conditions += scored.fitted.conditions
    answer = answer_case(Request(as_list(methods), claim=True), given_values(inputs), remarks)
    (rows,) = answer.blocks
    for line in answer.advice(rows):
        remarks.note(line)
    note_if_useless(scored, rows, remarks)
    return answer_rows(answer)[0]


@dataclass(frozen=True)
class Fitted:
    """A model, and what is proven of it.

    Attributes
    ----------
    model
        The fitted classifier of scikit-learn.
    results : list of Result
        A row for each metric and class, as from `holdout`. `details` also has the `learner`, the
        `seed`, and the `estimate`: the mean over that learner's splits. `r1` is no estimate, since
        the model was picked for it.
    test_rows : array of int
        The positions of the rows that the model was tested on. It was trained on the others.
    """

    model: Any
    results: list[Result]
    test_rows: Array

    @property
    def result(self) -> Result:
        """The first of the `results`."""
        return self.results[0]


def fit(
    X: Any,
    y: Any,
    *,
    learner: Any = (),
    metric: str | Sequence[str] = "error",
    epsilon: float | None = None,
    positive: object = None,
    cluster: Any = None,
    despite: str | Sequence[str] = (),
    test_size: float | None = None,
    seed: int | None = None,
    jobs: int | None = None,
) -> Fitted:
    """Train a classifier, with a guarantee that is usually tighter than that of a test set.

    About 100 candidates are each trained on a random half of the rows, and tested on the other.
    One of the five best is drawn. Call this once: the best of several runs has no guarantee.

    Parameters
    ----------
    X : data frame or array_like
        The features: numbers, words and blanks, or whatever your own learner takes.
    y : array_like
        The labels.
    learner : str, list of str, or estimator, optional
        Some of "logistic", "svm", "tree", "forest", "boosting" and "neighbours", or your own
        classifier, pipeline or search, which is cloned and fitted afresh. The default is logistic,
        svm and forest, without svm above 10,000 rows.
    metric : str or list of str, default "error"
        As for `holdout`. The first ranks the candidates, and all hold together.
    epsilon, positive, cluster, despite
        As for `holdout`.
    test_size : float, default 0.5
        The share of the rows that each candidate is tested on.
    seed : int, optional
        Repeats an earlier run. Otherwise the operating system gives the seed.
    jobs : int, optional
        The number of processes, which does not change the result. The default is one for each core
        on Linux, and one elsewhere, where more need `if __name__ == "__main__"` in a script.

    Returns
    -------
    Fitted
        The `model`, and its `result`.

    Examples
    --------
    >>> X, y = [[x % 7, x / 10] for x in range(200)], [x % 7 > 3 for x in range(200)]
    >>> fitted = fit(X, y, learner="tree")
    >>> fitted.model.predict([[6, 0.0]]).tolist(), round(fitted.result.bound, 4)
    ([True], 0.0295)
    """
    is_own = not isinstance(learner, str | list | tuple)
    settings = parse_settings(
        None if is_own else as_list(learner),
        as_list(metric),
        names_positive=positive is not None,
        has_clusters=cluster is not None,
        test_size=test_size,
        epsilon=epsilon,
        seed=seed,
    )
    recipe = own_recipe(learner, "learner") if is_own else None
    reading = make_reading(despite, "cluster")
    scoring = Scoring(positive=None if positive is None else as_text(positive), exact_labels=True)
    design, sample = prepare(examples_of_arrays(X, y, reading, cluster), settings, scoring, X, y)
    if jobs is None and sys.platform != "linux":
        jobs = 1
    model, test_rows, answer = fit_model(design, sample, recipe, jobs, reading.remarks)
    return Fitted(model, answer_rows(answer), test_rows)
