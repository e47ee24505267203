"""The learners of `fit`: recipes of scikit-learn, and how one candidate is trained and tested."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..errors import FieldError, InputError, quote
from ..numerics.arrays import Array
from .design import Design, random_numbers
from .features import Sample
from .from_sklearn import every_part
from .structure import import_library, quiet, type_name

# Each built-in learner's class in scikit-learn, and its settings.
LEARNERS: dict[str, tuple[str, dict[str, int | str]]] = {
    "logistic": ("linear_model.LogisticRegression", {"max_iter": 1000}),
    "svm": ("svm.SVC", {}),
    "tree": ("tree.DecisionTreeClassifier", {"max_leaf_nodes": 16}),
    "forest": ("ensemble.RandomForestClassifier", {}),
    "boosting": (
        "ensemble.HistGradientBoostingClassifier",
        {"max_depth": 3, "min_samples_leaf": 5},
    ),
    "neighbours": ("neighbors.KNeighborsClassifier", {"algorithm": "brute"}),
}
_MAX_CATEGORIES = 50  # The rarer words of a column count as one.
_ROWS_TRIED_ALONE = 20


def built_in(name: str, has_words: Array) -> Any:
    """Return a pipeline that imputes, scales and encodes a table's columns, and then classifies."""
    path, settings = LEARNERS[name]
    module, classifier = path.split(".")
    learner = getattr(import_library(f"sklearn.{module}", "fit"), classifier)(**settings)
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    by_mean = SimpleImputer(keep_empty_features=True, add_indicator=True)
    blank = {"strategy": "constant", "fill_value": "", "keep_empty_features": True}
    words = make_pipeline(
        SimpleImputer(**blank),
        SimpleImputer(**blank, missing_values=None),  # A data frame may have None as well as NaN.
        OneHotEncoder(handle_unknown="ignore", max_categories=_MAX_CATEGORIES, sparse_output=False),
    )
    branches = [
        ("numbers", make_pipeline(by_mean, StandardScaler()), np.flatnonzero(~has_words).tolist()),
        ("words", words, np.flatnonzero(has_words).tolist()),
    ]
    return make_pipeline(ColumnTransformer(branches), learner)


def own_recipe(estimator: Any, field: str) -> Any:
    """Return an unfitted copy of the user's estimator. `field` is the option that gave it."""
    base = import_library("sklearn.base", "fit")
    try:
        recipe = base.clone(estimator)
        is_classifier = base.is_classifier(recipe)
    except (AttributeError, RuntimeError, TypeError):
        is_classifier = False
    if not is_classifier:
        rule = "must be a classifier, pipeline or search that scikit-learn can clone"
        raise FieldError(field, None, f"is a {quote(type(estimator).__name__)}, and {rule}")
    for part, _ in every_part(recipe):
        if isinstance(part, type) or not hasattr(part, "get_params"):
            continue
        # By scikit-learn's convention, what fitting sets has a name that ends in an underscore.
        names = vars(part).keys() - part.get_params(deep=False).keys()
        has_learned = any(name.endswith("_") and not name.startswith("_") for name in names)
        if has_learned or type_name(part) == "sklearn.FrozenEstimator":
            rule = (
                f"its {quote(type(part).__name__)} stays fitted when it is cloned, so it may have "
                "seen the test rows; put an unfitted estimator in its place"
            )
            raise FieldError(field, None, rule)
    return recipe


class Test(NamedTuple):
    """A model's results on its test rows."""

    truth: Array
    predicted: Array
    clusters: Array | None = None
    scores: Array | None = None  # For the positive class, if the AUC is wanted.

    def confusion(self, classes: int) -> Array:
        """Return the number of examples, by true class and by predicted class."""
        cells = self.truth * np.int64(classes) + self.predicted
        return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def run_test(design: Design, sample: Sample, model: Any, rows: Array) -> Test:
    """Return a model's results on some of the examples."""
    X, codes = sample.features_of(rows), {x: i for i, x in enumerate(sample.labels.tolist())}
    predicted = np.array([codes.get(label, -1) for label in np.ravel(model.predict(X)).tolist()])
    if predicted.shape != rows.shape or predicted.min() < 0:
        raise InputError("the model does not predict one of the labels for each example")
    test = Test(sample.truth[rows], predicted)
    if design.clusters:
        return test._replace(clusters=np.unique(sample.clusters[rows], return_inverse=True)[1])
    if "auc" not in design.settings.metrics:
        return test
    if (positive := sample.labels[design.positive]) not in model.classes_:
        raise InputError("its training rows have no example of the positive class")
    scores = (getattr(model, "predict_proba", None) or model.decision_function)(X)
    if scores.ndim == 1:  # A single score speaks for the second class.
        scores = np.column_stack([-scores, scores])
    scores = scores[:, list(model.classes_).index(positive)]
    if np.isnan(scores).any():
        raise InputError("some of the model's scores are not numbers")
    return test._replace(scores=scores)


@cache
def _thread_pools() -> Any:
    return import_library("threadpoolctl", "fit").ThreadpoolController()


def train_and_test(design: Design, sample: Sample, recipe: Any, candidate: int) -> tuple[Any, Test]:
    """Fit a fresh copy of a recipe, with random streams of its own, and test it on the other rows.

    It runs on one thread, so that the number of jobs cannot change a result.
    """
    model = import_library("sklearn.base", "fit").clone(recipe)
    names = sorted(model.get_params())
    streams = [name for name in names if name.rpartition("__")[2] == "random_state"]
    seeds = random_numbers(design.settings.seed, f"fit {candidate}", len(streams) + 1) % 2**31
    one_job = {name: 1 for name in names if name.rpartition("__")[2] == "n_jobs"}
    model.set_params(**one_job, **dict(zip(streams, seeds[1:].tolist(), strict=True)))
    training_rows, test_rows = design.rows_of(candidate, sample.clusters)
    # A part with no random_state, such as a search's shuffled folds, uses NumPy's global stream.
    outer_state = np.random.get_state()
    np.random.seed(int(seeds[0]))
    try:
        with quiet(), _thread_pools().limit(limits=1):
            model.fit(sample.features_of(training_rows), sample.labels[sample.truth[training_rows]])
            return model, run_test(design, sample, model, test_rows)
    finally:
        np.random.set_state(outer_state)


def check_alone(model: Any, sample: Sample, rows: Array, test: Test) -> None:
    """Refuse a model that predicts otherwise for a row alone: its errors are not independent."""
    with quiet():
        alone = [model.predict(sample.features_of(row)) for row in rows[:_ROWS_TRIED_ALONE, None]]
    if not np.array_equal(np.ravel(alone), sample.labels[test.predicted[:_ROWS_TRIED_ALONE]]):
        raise InputError(
            "the model predicts another label for a row when it is given that row alone, "
            "so its test proves nothing; remove any step that looks at the other rows"
        )
