"""What a classifier is made of, whatever its library, and the check that it predicts accordingly.

The reader of each library refuses the options that are known to take a model out of its class, but
libraries gain new ones. So every model is also run, on made-up rows and on its examples, and is
refused unless it predicts as a member of its class must. The libraries' own messages are silenced.
"""

from __future__ import annotations

import importlib
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, NamedTuple

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from ..remarks import Condition

INSTALL = "in vcbound's clone, run pip install '.[models]'"


def import_library(module: str, needed_for: str) -> Any:
    try:
        with quiet():
            return importlib.import_module(module)
    except ImportError:
        raise InputError(f"{needed_for} needs {module.partition('.')[0]}; {INSTALL}") from None


@contextmanager
def quiet() -> Iterator[list[warnings.WarningMessage]]:
    """Discard what is printed, and collect the warnings. LightGBM logs to standard output."""
    log = io.StringIO()
    with redirect_stdout(log), redirect_stderr(log), warnings.catch_warnings(record=True) as caught:
        warnings.resetwarnings()  # scikit-learn copies every filter for each tree of a forest.
        warnings.simplefilter("always")
        yield caught


def first_line(error: Exception) -> str:
    """A library's error in one short, printable line."""
    line = str(error).strip().partition("\n")[0][:200].rstrip(".")
    return "".join(filter(str.isprintable, line)) or type(error).__name__


def predictions(model: Any, X: Any, remedy_for_blanks: str) -> Array:
    """What a model predicts, or an error that says why it rejects the data."""
    try:
        with quiet():
            return np.asarray(model.predict(X))
    except InputError:
        raise
    except Exception as error:  # Each library has its own exceptions for data that it rejects.
        reason = first_line(error)
        if "NaN" in reason:
            reason = f"it takes no missing values; {remedy_for_blanks}"
        raise InputError(f"the model cannot predict on these data: {reason}") from None


CATEGORICAL = (
    "it has categorical features, and a split on a set of categories can fit far more "
    "labellings than a threshold can"
)
SEVERAL_LABELS = "it predicts several labels for one example"
_MAX_ROWS, _MAX_CELLS = 1000, 2 * 10**6  # Of one check.
_NEAR = 1e-6  # The libraries round a value and a threshold to 32 bits, each in its own way.


class Trees(NamedTuple):
    """One decision tree or, if `is_ensemble`, trees whose leaves add scores.

    A split that sends missing values to one side is a threshold on one of two orderings of its
    feature: with missing as the least value, or as the greatest. The class counts each of a
    feature's `orderings` as a feature of its own.
    """

    splits: Sequence[Array]  # For each tree, a row of its splits' features and one of thresholds.
    is_ensemble: bool = True
    orderings: int = 2
    missing_marker: float | None = None  # A number that the splits treat as missing.


class Scores(NamedTuple):
    """The largest of one score for each class: affine, or from a fully connected ReLU network.

    The coefficients are never counted: to use `nonzero=` only when they came out sparse would be
    to choose the class after seeing the data.
    """

    of: Callable[[Array], Array]  # Computed from the weights, and not by the library.
    hidden: Sequence[int] | None = None  # The widths of the hidden layers, if it is a network.


class Structure(NamedTuple):
    """A classifier, described in terms that do not depend on its library."""

    shape: Trees | Scores
    features: int
    feature_names: tuple[str, ...] | None
    labels: Array
    predict: Callable[[Any], Array]  # Returns one of `labels` for each row.
    how_it_predicts: Condition
    names_its_labels: bool = True  # False for a booster, which only numbers them.


def refusal(model: object, reason: str) -> InputError:
    """The error for a model that is not known to lie in a class that has a bound."""
    return InputError(
        f"no training bound for this {type(model).__name__}: {reason}. Train it with vcbound fit, "
        "which has a bound for any classifier, or score it on examples that it has not seen: "
        "vcbound holdout -N TEST_EXAMPLES --errors TEST_ERRORS"
    )


def type_name(value: object) -> str:
    """The package and name of a value's exact type, such as `sklearn.Pipeline`.

    A subclass can predict anything, so models are recognised by this name and not by isinstance.
    """
    kind = type(value)
    return f"{kind.__module__.partition('.')[0]}.{kind.__qualname__}"


def require_own_methods(model: object) -> None:
    """Refuse an object whose methods were overwritten: like a subclass, it can predict anything."""
    for method in ("predict", "predict_proba", "decision_function", "transform"):
        if not isinstance(model, type) and method in getattr(model, "__dict__", ()):
            raise refusal(model, f"its {method} method has been replaced")


def check_tree(left: Array, right: Array, feature: Array, nodes: int, features: float) -> None:
    """Refuse a damaged tree. The arrays have an entry for each split.

    The libraries follow these indices without checking them, so a damaged tree would crash the
    process or loop for ever. No loop can be reached if the root, node 0, has no parent and no
    other node has two.
    """
    children = np.concatenate([left, right])
    is_linked = np.all((children > 0) & (children < nodes))
    has_one_parent = np.unique(children).size == children.size
    has_features = np.all((feature >= 0) & (feature < features))
    if not (nodes > 0 and is_linked and has_one_parent and has_features):
        raise InputError("the model is damaged: a tree points to a wrong node or feature")


def _rows_to_check(features: int) -> int:
    return int(np.clip(_MAX_CELLS // features, 2, _MAX_ROWS))


def _made_up_rows(features: int) -> Array:
    """Numbers of many sizes. Half of the rows are small whole numbers, like codes of categories."""
    random, rows = np.random.default_rng(0), _rows_to_check(features)
    X = random.normal(size=(rows, features)) * 10 ** random.uniform(-2, 4, (rows, 1))
    X[::2] = np.round(np.abs(X[::2])) % 256
    return X


def _moved_between_thresholds(X: Array, trees: Trees) -> Array:
    """Replace each value by the first in its column that every split sends the same way."""
    features, thresholds = np.concatenate([np.empty((2, 0)), *trees.splits], axis=1)
    marker = [] if trees.missing_marker is None else [trees.missing_marker]
    moved = np.ones_like(X)  # A feature that no split tests cannot matter.
    for feature in np.unique(features).astype(int):
        cuts = np.union1d(thresholds[(features == feature) & np.isfinite(thresholds)], marker)
        values, margin = X[:, feature], _NEAR * np.abs(cuts) + 1e-30
        gap = np.searchsorted(cuts + margin, values)
        is_clear = np.isfinite(values) & (gap == np.searchsorted(cuts - margin, values, "right"))
        _, first, same_gap = np.unique(gap[is_clear], return_index=True, return_inverse=True)
        moved[:, feature] = values
        moved[is_clear, feature] = values[is_clear][first][same_gap]
    return moved


def _check_predictions(model: object, structure: Structure, X: Array) -> None:
    shape, predicted = structure.shape, np.asarray(structure.predict(X))
    if isinstance(shape, Trees):
        if not np.array_equal(predicted, structure.predict(_moved_between_thresholds(X, shape))):
            raise refusal(model, "its predictions depend on more than its splits' thresholds")
        return
    scores = shape.of(X).reshape(len(X), -1)
    if scores.shape[1] == 1:  # A single score speaks for the second label.
        scores = np.column_stack([np.zeros(len(X)), scores])
    chosen = (predicted[:, None] == structure.labels).argmax(axis=1)
    shortfall = scores.max(axis=1) - scores[np.arange(len(X)), chosen]
    if not np.all(shortfall <= _NEAR * np.abs(scores).max()):
        raise refusal(model, "its predictions are not those that its weights give")


def checked(model: object, structure: Structure) -> Structure:
    """Check a model on made-up rows, and return a structure that checks it on any data too."""
    _check_predictions(model, structure, _made_up_rows(structure.features))

    def predict(X: Any) -> Array:
        predicted, top = structure.predict(X), X[: _rows_to_check(X.shape[1])]
        if hasattr(top, "iloc"):
            top = top.to_numpy(float, na_value=np.nan)
        elif hasattr(top, "toarray"):
            top = top.toarray()
        _check_predictions(model, structure, np.asarray(top, float))
        return predicted

    return structure._replace(predict=predict)


def is_affine(step: Any) -> bool:
    """Whether a transformer maps the midpoint of two rows to the midpoint of their images."""
    X = _made_up_rows(step.n_features_in_)
    images, middle = (np.asarray(step.transform(rows)) for rows in (X, (X + X[::-1]) / 2))
    deviation = np.abs(middle - (images + images[::-1]) / 2)
    return bool(np.all(deviation <= _NEAR * np.abs(images).max(axis=0)))
