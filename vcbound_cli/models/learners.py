"""The learners of `fit`: recipes of scikit-learn, from which each candidate is trained afresh.

Every random choice of `fit`: the splits, each candidate's random stream, and the draw.

All follow from the seed by SHAKE-256, which no new version of a library can change, so that a
certificate can still be checked years later.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ..errors import FieldError, quote, suggest
from ..numerics.arrays import Array
from .from_sklearn import every_part
from .structure import import_library, quiet, type_name

PLACES = 5  # On the shortlist.


def splits_per_learner(learners: int) -> int:
    """An even number, which makes about 100 candidates in all."""
    return 2 * math.ceil(50 / learners)


def random_numbers(seed: int, purpose: str, size: int) -> Array:
    """Return independent whole numbers below 2^64. Each purpose has a stream of its own."""
    return np.frombuffer(hashlib.shake_256(f"{seed} {purpose}".encode()).digest(8 * size), ">u8")


def split_rows(seed: int, split: int, clusters: Array, test_size: int) -> tuple[Array, Array]:
    """Return the training rows and the test rows of one split, each in shuffled order.

    `clusters` numbers each row's cluster from 0, and `test_size` counts clusters. A shuffle is cut
    into as many disjoint test sets as fit. The labels play no part: stratifying breaks the proof.
    """
    units = int(clusters.max()) + 1
    shuffle, piece = divmod(split, units // test_size)
    order = np.argsort(random_numbers(seed, f"shuffle {shuffle}", units), kind="stable")
    place = np.argsort(order)[clusters]
    rows = np.argsort(place, kind="stable")
    is_test = place[rows] // test_size == piece
    return rows[~is_test], rows[is_test]


class Draw(NamedTuple):
    candidate: int
    share: float  # Its chance of being drawn, times the number of places: below 1 if it was tied.


def shortlist(seed: int, scores: Array) -> Array:
    """Return the candidates with the lowest scores, best first, with ties broken at random."""
    return np.lexsort((random_numbers(seed, "ties", scores.size), scores))[:PLACES]


def draw(seed: int, scores: Array) -> Draw:
    """Draw one candidate from the shortlist, each with the same chance."""
    best = shortlist(seed, scores)
    candidate = int(best[int(random_numbers(seed, "draw", 1)[0]) % PLACES])
    better, tied = np.sum(scores < scores[candidate]), np.sum(scores == scores[candidate])
    return Draw(candidate, min(float((PLACES - better) / tied), 1.0))


# Each built-in learner's module in scikit-learn, its class, and its settings.
LEARNERS: dict[str, tuple[str, str, dict[str, object]]] = {
    "logistic": ("linear_model", "LogisticRegression", {"max_iter": 1000}),
    "svm": ("svm", "SVC", {}),
    "tree": ("tree", "DecisionTreeClassifier", {"max_leaf_nodes": 16}),
    "forest": ("ensemble", "RandomForestClassifier", {}),
    "boosting": (
        "ensemble",
        "HistGradientBoostingClassifier",
        {"max_depth": 3, "min_samples_leaf": 5},
    ),
    "neighbours": ("neighbors", "KNeighborsClassifier", {"algorithm": "brute"}),
}
_MAX_ROWS_FOR_SVM = 10**4  # Its time grows with the square of the rows.
_MAX_CATEGORIES = 50  # The rarer words of a column count as one.


def learner_names(typed: Sequence[str], rows: int) -> list[str]:
    """Return the built-in learners that the user named, or else the default for so many rows."""
    if not typed:
        return (
            ["logistic", "svm", "forest"] if rows <= _MAX_ROWS_FOR_SVM else ["logistic", "forest"]
        )
    for name in typed:
        if name not in LEARNERS:
            rule = f"must be one of {', '.join(LEARNERS)}{suggest(name, LEARNERS)}"
            raise FieldError("learner", name, rule)
    return list(dict.fromkeys(typed))


def word_columns(frame: Any) -> Array:
    """Return which columns of a data frame hold something other than numbers."""
    from pandas.api.types import infer_dtype

    numeric = ("boolean", "empty", "floating", "integer", "mixed-integer-float")
    return np.array([infer_dtype(np.asarray(x)) not in numeric for _, x in frame.items()], bool)


def as_table(X: Any) -> Any:
    """Return a data frame of floats and words, with NaN for every missing value."""
    pandas = import_library("pandas", "fit")
    if hasattr(X, "tocsr"):
        raise FieldError("X", None, "is sparse; make it dense, or give your own {learner}")
    frame = pandas.DataFrame(X, columns=getattr(X, "columns", None))
    columns = (
        x.astype(object).where(x.notna(), np.nan) if has_words else x.astype(float)
        for (_, x), has_words in zip(frame.items(), word_columns(frame), strict=True)
    )
    return pandas.concat(columns, axis=1)


def built_in(name: str, has_words: Array) -> Any:
    """Return a pipeline that imputes, scales and encodes a table's columns, and then classifies."""
    module, classifier, settings = LEARNERS[name]
    learner = getattr(import_library(f"sklearn.{module}", "fit"), classifier)(**settings)
    from sklearn.compose import ColumnTransformer
    from sklearn.impute import SimpleImputer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OneHotEncoder, StandardScaler

    numbers = make_pipeline(
        SimpleImputer(keep_empty_features=True, add_indicator=True), StandardScaler()
    )
    words = make_pipeline(
        SimpleImputer(strategy="constant", fill_value="", keep_empty_features=True),
        OneHotEncoder(handle_unknown="ignore", max_categories=_MAX_CATEGORIES, sparse_output=False),
    )
    branches = [
        ("numbers", numbers, np.flatnonzero(~has_words).tolist()),
        ("words", words, np.flatnonzero(has_words).tolist()),
    ]
    return make_pipeline(ColumnTransformer(branches), learner)


def _is_fitted(part: Any) -> bool:
    """By scikit-learn's convention, what fitting sets has a name that ends in an underscore."""
    if type_name(part) == "sklearn.FrozenEstimator":
        return True
    if isinstance(part, type) or not hasattr(part, "get_params"):
        return False
    learned = vars(part).keys() - part.get_params(deep=False).keys()
    return any(name.endswith("_") and not name.startswith("_") for name in learned)


def own_recipe(estimator: Any, field: str) -> Any:
    """Return an unfitted copy of the user's estimator. `field` is the option that gave it."""
    base = import_library("sklearn.base", "fit")
    kind = quote(type(estimator).__name__)
    try:
        recipe = base.clone(estimator)
        is_classifier = base.is_classifier(recipe)
    except (AttributeError, RuntimeError, TypeError):
        is_classifier = False
    if not is_classifier:
        rule = (
            f"is a {kind}, and must be a classifier, pipeline or search that scikit-learn can clone"
        )
        raise FieldError(field, None, rule)
    if fitted := [part for part, _ in every_part(recipe) if _is_fitted(part)]:
        rule = (
            f"its {quote(type(fitted[0]).__name__)} stays fitted when it is cloned, so it may have "
            "seen the test rows; put an unfitted estimator in its place"
        )
        raise FieldError(field, None, rule)
    return recipe


@cache
def _thread_pools() -> Any:
    return import_library("threadpoolctl", "fit").ThreadpoolController()


@contextmanager
def fresh_copy(recipe: Any, seed: int, candidate: int) -> Iterator[Any]:
    """Yield an unfitted copy of a recipe, with random streams of its own.

    Within the block it runs on one thread, so that the number of jobs cannot change a result.
    """
    from sklearn.base import clone

    model = clone(recipe)
    names = sorted(model.get_params())
    streams = [name for name in names if name.rpartition("__")[2] == "random_state"]
    shared, *own = (random_numbers(seed, f"fit {candidate}", len(streams) + 1) % 2**31).tolist()
    model.set_params(**dict(zip(streams, own, strict=True)))
    model.set_params(**{name: 1 for name in names if name.rpartition("__")[2] == "n_jobs"})
    # A part with no random_state, such as a search's shuffled folds, uses NumPy's global stream.
    outer_state = np.random.get_state()
    np.random.seed(shared)
    try:
        with quiet(), _thread_pools().limit(limits=1):
            yield model
    finally:
        np.random.set_state(outer_state)


def take_rows(X: Any, rows: Array) -> Any:
    """Return some rows of a data frame, an array, a sparse matrix or a list."""
    from sklearn.utils import _safe_indexing  # Despite its name, it is in the public reference.

    return _safe_indexing(X, rows)


def class_scores(model: Any, X: Any, label: object) -> Array:
    """Return a score for each row, which is high if the model takes it for this class."""
    column = list(model.classes_).index(label)
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, column]
    scores = model.decision_function(X)
    return (np.column_stack([-scores, scores]) if scores.ndim == 1 else scores)[:, column]
