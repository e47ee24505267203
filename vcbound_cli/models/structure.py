"""What the adapter of each library reports about a model, and the checks that they share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array

HOLDOUT_ADVICE = (
    "Score it on examples that it has not seen: "
    "vcbound holdout -N TEST_EXAMPLES --errors TEST_ERRORS"
)
CATEGORICAL = (
    "it has categorical features, and a split on a set of categories can fit far more "
    "labellings than a threshold can"
)
SEVERAL_LABELS = "it predicts several labels for one example"


class UnsupportedModelError(InputError):
    """The model is not known to lie in a class that has a bound. The message says why."""


def refusal(model: object, reason: str) -> UnsupportedModelError:
    name = type(model).__name__
    return UnsupportedModelError(f"no training bound for this {name}: {reason}. {HOLDOUT_ADVICE}")


@dataclass(frozen=True)
class Trees:
    """One decision tree or, if `is_ensemble`, trees whose leaves add scores.

    A split that sends missing values to one side is a threshold on one of two orderings of its
    feature: with missing as the least value, or as the greatest. The class counts each of a
    feature's `orderings` as a feature of its own.
    """

    trees: int
    splits: int  # Of all the trees together.
    is_ensemble: bool = True
    orderings: int = 2
    missing_marker: float | None = None  # A number that the splits treat as missing.

    def spell(self, features: int, classes: int) -> str:
        sizes = f"splits={max(self.splits, 1)},features={self.orderings * features}"
        family = f"forest:trees={max(self.trees, 1)}," if self.is_ensemble else "tree:"
        return family + sizes + _spell_classes(classes)


@dataclass(frozen=True)
class Linear:
    """The largest of one affine score for each class.

    The coefficients are never read: to use `nonzero=` only when they came out sparse would be
    to choose the class after seeing the data.
    """

    def spell(self, features: int, classes: int) -> str:
        return f"linear:features={features}{_spell_classes(classes)}"


@dataclass(frozen=True)
class Network:
    """A fully connected ReLU network."""

    hidden_widths: tuple[int, ...]

    def spell(self, features: int, classes: int) -> str:
        widths = (features, *self.hidden_widths, classes if classes > 2 else 1)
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
    how_it_predicts: str = "The rule is the predict method of the model as it was given."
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


def count_splits(left: Array, right: Array, feature: Array, nodes: int, features: int) -> int:
    """Check one tree and return its number of splits. The arrays have an entry for each split.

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
    return len(left)


def winning_class(scores: Array, threshold: float) -> Array:
    """The number of the class with the largest score. A single score is that of class 1."""
    return scores.argmax(axis=1) if scores.ndim > 1 else (scores > threshold).astype(int)
