"""The class of rules that contains a fitted model, and the conditions of its bound."""

from __future__ import annotations

from numbers import Integral
from typing import Any, NamedTuple

from ..errors import FieldError, InputError
from ..remarks import Condition, shown_in_tables
from .from_boosters import read_lightgbm, read_xgboost
from .from_sklearn import check_every_tree, read_pipeline, read_sklearn
from .structure import (
    Structure,
    Trees,
    checked,
    quiet,
    require_own_methods,
    type_name,
)

_FIXED = (
    "must have been fixed before these examples were seen, with at most {classes} labels possible."
)
_MODEL_FIXED = shown_in_tables("model-fixed", f"The kind of model {_FIXED}")
_NETWORK_FIXED = shown_in_tables(
    "network-fixed", f"The kind of model and the widths of its layers {_FIXED}"
)
_UNTOUCHED = shown_in_tables(
    "features-untouched",
    "Outside the model, none of its {features} may have been selected, encoded or imputed with "
    "these examples.",
)
_SELECTED = shown_in_tables(
    "features-selected",
    "Outside the model, no feature may have been encoded or imputed with these examples, and the "
    "model's must have been selected from at most {features}.",
)
_NOT_RESAMPLED = shown_in_tables(
    "not-resampled",
    "The examples must not be resampled: none repeated, made up or dropped for its label.",
)
_MARKER = shown_in_tables(
    "missing-marker",
    "It reads {marker} as a missing value, which was decided before these examples were seen.",
)
_EITHER_SIDE = shown_in_tables(
    "missing-either-side",
    "The class counts each feature {times}, as a split can send missing values to either side.",
)


class FittedModel(NamedTuple):
    """A model that is known to lie in a class of rules."""

    structure: Structure
    n_features: int | None  # How many features the model's own were selected from, if known.
    classes: int  # How many labels the class allows: at least as many as the model has.

    @property
    def features(self) -> int:
        """How many features the class allows."""
        return self.n_features or self.structure.features

    @property
    def rule_class(self) -> str:
        """The class, as --class takes it."""
        shape = self.structure.shape
        classes = f",classes={self.classes}" if self.classes > 2 else ""
        if isinstance(shape, Trees):
            splits = sum(tree.shape[1] for tree in shape.splits)
            sizes = f"splits={max(splits, 1)},features={shape.orderings * self.features}{classes}"
            if shape.is_ensemble:
                return f"forest:trees={max(len(shape.splits), 1)},{sizes}"
            return f"tree:{sizes}"
        if shape.hidden is None:
            return f"linear:features={self.features}{classes}"
        widths = self.features, *shape.hidden, self.classes if self.classes > 2 else 1
        return "relu:" + "-".join(map(str, widths))

    @property
    def conditions(self) -> list[Condition]:
        """What the bound needs and no model can show, and how its rule predicts."""
        shape = self.structure.shape
        fixed = _MODEL_FIXED if isinstance(shape, Trees) or shape.hidden is None else _NETWORK_FIXED
        selection = _SELECTED if self.features > self.structure.features else _UNTOUCHED
        features = "1 feature" if self.features == 1 else f"{self.features} features"
        conditions = [
            fixed.about(classes=self.classes),
            selection.about(features=features),
            _NOT_RESAMPLED,
            self.structure.how_it_predicts,
        ]
        if isinstance(shape, Trees):
            if shape.missing_marker is not None:
                conditions.append(_MARKER.about(marker=f"{shape.missing_marker:g}"))
            times = "twice" if shape.orderings == 2 else f"{shape.orderings} times"
            conditions.append(_EITHER_SIDE.about(times=times))
        return conditions


def inspect_model(
    model: object, *, n_features: int | None = None, n_classes: int | None = None
) -> FittedModel:
    """Find the class of rules that contains a fitted classifier.

    `n_features` is the number of features before any were selected outside the model, and
    `n_classes` the number of labels that could occur. Both default to the model's own, and can only
    be raised. A model that is not known to lie in a class is refused, with the reason.
    """
    try:
        with quiet():
            check_every_tree(model)
            structure = _read(model)
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError):  # What fitting sets is absent.
        raise InputError(
            f"this {type(model).__name__} is not fitted, or was saved by another version of its "
            "library: fit it with the installed version"
        ) from None
    features, classes = structure.features, max(len(structure.labels), 2)
    for name, given, own in ("n_features", n_features, features), ("n_classes", n_classes, classes):
        if given is not None and (not isinstance(given, Integral) or given < own):
            raise FieldError(name, given, f"must be a whole number, and at least the model's {own}")
    return FittedModel(structure, n_features, n_classes or classes)


def _read(model: Any) -> Structure:
    require_own_methods(model)
    kind = type_name(model)
    if kind == "sklearn.Pipeline":
        return read_pipeline(model, _read(model.steps[-1][1]))
    if kind in ("xgboost.Booster", "xgboost.XGBClassifier", "xgboost.XGBRFClassifier"):
        return checked(model, read_xgboost(model))
    if kind in ("lightgbm.Booster", "lightgbm.LGBMClassifier"):
        return checked(model, read_lightgbm(model))
    return checked(model, read_sklearn(model))
