"""What the adapter of each library reports about a model, and the checks that they share.

Importing the optional libraries, and keeping their messages out of vcbound's output.
"""

from __future__ import annotations

import importlib
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence

INSTALL = "in vcbound's clone, run pip install '.[models]'"


def import_library(module: str, needed_for: str) -> Any:
    try:
        with quiet():
            return importlib.import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise InputError(f"{needed_for} needs {package}; {INSTALL}") from None


@contextmanager
def quiet() -> Iterator[list[warnings.WarningMessage]]:
    """Discard what is printed, and collect the warnings. LightGBM logs to standard output."""
    with (
        warnings.catch_warnings(record=True) as caught,
        redirect_stdout(io.StringIO()),
        redirect_stderr(io.StringIO()),
    ):
        warnings.simplefilter("always")
        yield caught


def first_line(error: Exception) -> str:
    """A library's error in one short, printable line."""
    line = str(error).strip().partition("\n")[0][:200].rstrip(".")
    return "".join(filter(str.isprintable, line)) or type(error).__name__


_ADVICE = (
    "Train it with vcbound fit, which has a bound for any classifier, or score it on examples that "
    "it has not seen: vcbound holdout -N TEST_EXAMPLES --errors TEST_ERRORS"
)
CATEGORICAL = (
    "it has categorical features, and a split on a set of categories can fit far more "
    "labellings than a threshold can"
)
SEVERAL_LABELS = "it predicts several labels for one example"


def model_condition(key: str, wording: str) -> Condition:
    """A condition of a fitted model's bound. These are also printed below a table."""
    return Condition(key, wording, Prominence.TABLES)


_AS_GIVEN = model_condition(
    "rule-as-given", "The rule is the predict method of the model as it was given."
)


class UnsupportedModelError(InputError):
    """The model is not known to lie in a class that has a bound. The message says why."""


def refusal(model: object, reason: str) -> UnsupportedModelError:
    name = type(model).__name__
    return UnsupportedModelError(f"no training bound for this {name}: {reason}. {_ADVICE}")


@dataclass(frozen=True)
class Trees:
    """One decision tree or, if `is_ensemble`, trees whose leaves add scores.

    A split that sends missing values to one side is a threshold on one of two orderings of its
    feature: with missing as the least value, or as the greatest. The class counts each of a
    feature's `orderings` as a feature of its own.
    """

    splits: Sequence[Array]  # For each tree, a row of its splits' features and one of thresholds.
    is_ensemble: bool = True
    orderings: int = 2
    missing_marker: float | None = None  # A number that the splits treat as missing.

    def spell(self, features: int, classes: int) -> str:
        splits = sum(tree.shape[1] for tree in self.splits)
        sizes = f"splits={max(splits, 1)},features={self.orderings * features}"
        family = f"forest:trees={max(len(self.splits), 1)}," if self.is_ensemble else "tree:"
        return family + sizes + _spell_classes(classes)


@dataclass(frozen=True)
class Linear:
    """The largest of one affine score for each class.

    The coefficients are never counted: to use `nonzero=` only when they came out sparse would be
    to choose the class after seeing the data.
    """

    scores: Callable[[Array], Array]  # Computed from the coefficients, and not by the library.

    def spell(self, features: int, classes: int) -> str:
        return f"linear:features={features}{_spell_classes(classes)}"


@dataclass(frozen=True)
class Network:
    """A fully connected ReLU network."""

    weights: Sequence[Array]  # For each layer, a matrix with a column for each of its units.
    biases: Sequence[Array]

    def scores(self, X: Array) -> Array:
        for weights, biases in zip(self.weights[:-1], self.biases[:-1], strict=True):
            X = np.maximum(X @ weights + biases, 0)
        return X @ self.weights[-1] + self.biases[-1]

    def spell(self, features: int, classes: int) -> str:
        hidden = (weights.shape[1] for weights in self.weights[:-1])
        widths = (features, *hidden, classes if classes > 2 else 1)
        return "relu:" + "-".join(map(str, widths))


def _spell_classes(classes: int) -> str:
    return f",classes={classes}" if classes > 2 else ""


@dataclass(frozen=True)
class Structure:
    """A classifier, described in terms that do not depend on its library."""

    shape: Trees | Linear | Network
    features: int
    feature_names: tuple[str, ...] | None
    labels: Array
    predict: Callable[[Any], Array]  # Returns one of `labels` for each row.
    how_it_predicts: Condition = _AS_GIVEN
    names_its_labels: bool = True  # False for a booster, which only numbers them.


def type_name(value: object) -> str:
    """The package and name of a value's exact type, such as `sklearn.Pipeline`.

    A subclass can predict anything, so models are recognised by this name and not by isinstance.
    """
    kind = type(value)
    return f"{kind.__module__.partition('.')[0]}.{kind.__qualname__}"


def require_own_methods(model: object) -> None:
    """Refuse an object whose methods were overwritten: like a subclass, it can predict anything."""
    for method in ("predict", "predict_proba", "decision_function", "transform"):
        if method in getattr(model, "__dict__", ()):
            raise refusal(model, f"its {method} method has been replaced")


def check_tree(left: Array, right: Array, feature: Array, nodes: int, features: float) -> None:
    """Refuse a damaged tree. The arrays have an entry for each split.

    The libraries follow these indices without checking them, so a damaged tree would crash the
    process or loop for ever. No loop can be reached if the root, node 0, has no parent and no
    other node has two.
    """
    children = np.concatenate([left, right])
    is_sound = nodes > 0 and (
        children.size == 0
        or (
            0 < children.min() <= children.max() < nodes
            and np.bincount(children).max() == 1
            and 0 <= feature.min() <= feature.max() < features
        )
    )
    if not is_sound:
        raise InputError("the model is damaged: a tree points to a wrong node or feature")


def winning_class(scores: Array, threshold: float) -> Array:
    """The number of the class with the largest score. A single score is that of class 1."""
    return scores.argmax(axis=1) if scores.ndim > 1 else (scores > threshold).astype(int)
