"""The library's `fit`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..evidence.results import Scoring
from ..jobs.fit import fit_model, parse_settings
from ..models.features import examples_of_arrays, prepare
from ..models.learners import own_recipe
from ..numerics.arrays import Array
from ..remarks import Remarks
from ..table.arrays import as_text
from ..table.source import Reading
from .cases import warn
from .result import Result, answer_rows
from .results import as_list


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
    reading = Reading(Remarks(warn), despite=as_list(despite), offers={"cluster"})
    scoring = Scoring(positive=None if positive is None else as_text(positive), exact_labels=True)
    design, sample = prepare(examples_of_arrays(X, y, reading, cluster), settings, scoring, X, y)
    if jobs is None and sys.platform != "linux":
        jobs = 1
    model, test_rows, answer = fit_model(design, sample, recipe, jobs, reading.remarks)
    return Fitted(model, answer_rows(answer), test_rows)
