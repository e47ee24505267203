"""The class of rules that contains a fitted model, and the conditions of its bound."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ..errors import FieldError, InputError
from ..remarks import Condition
from .behaviour import checked
from .from_lightgbm import read_lightgbm_booster, read_lightgbm_classifier
from .from_sklearn import SHAPE_READERS, check_every_tree, read_sklearn
from .from_xgboost import read_xgboost_booster, read_xgboost_classifier
from .pipelines import read_pipeline
from .structure import (
    Network,
    Structure,
    Trees,
    model_condition,
    quiet,
    refusal,
    require_own_methods,
    type_name,
)

_FIXED = (
    "must have been fixed before these examples were seen, with at most {classes} labels possible."
)
_MODEL_FIXED = model_condition("model-fixed", f"The kind of model {_FIXED}")
_NETWORK_FIXED = model_condition(
    "network-fixed", f"The kind of model and the widths of its layers {_FIXED}"
)
_UNTOUCHED = model_condition(
    "features-untouched",
    "Outside the model, none of its {features} may have been selected, encoded or imputed with "
    "these examples.",
)
_SELECTED = model_condition(
    "features-selected",
    "Outside the model, no feature may have been encoded or imputed with these examples, and the "
    "model's must have been selected from at most {features}.",
)
_NOT_RESAMPLED = model_condition(
    "not-resampled",
    "The examples must not be resampled: none repeated, made up or dropped for its label.",
)
_MARKER = model_condition(
    "missing-marker",
    "It reads {marker} as a missing value, which was decided before these examples were seen.",
)
_EITHER_SIDE = model_condition(
    "missing-either-side",
    "The class counts each feature {times}, as a split can send missing values to either side.",
)


@dataclass(frozen=True)
class FittedModel:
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
        return self.structure.shape.spell(self.features, self.classes)

    @property
    def conditions(self) -> list[Condition]:
        """What the bound needs and no model can show, and how its rule predicts."""
        shape = self.structure.shape
        fixed = _NETWORK_FIXED if isinstance(shape, Network) else _MODEL_FIXED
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


_ADAPTERS: dict[str, Callable[[Any], Structure]] = {
    **dict.fromkeys(SHAPE_READERS, read_sklearn),
    "xgboost.Booster": read_xgboost_booster,
    "xgboost.XGBClassifier": read_xgboost_classifier,
    "xgboost.XGBRFClassifier": read_xgboost_classifier,
    "lightgbm.Booster": read_lightgbm_booster,
    "lightgbm.LGBMClassifier": read_lightgbm_classifier,
}


def inspect_model(
    model: object, *, n_features: int | None = None, n_classes: int | None = None
) -> FittedModel:
    """Find the class of rules that contains a fitted classifier.

    `n_features` is the number of features before any were selected outside the model, and
    `n_classes` the number of labels that could occur. Both default to the model's own, and can only
    be raised. A model that is not known to lie in a class raises UnsupportedModelError.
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
    least_classes = max(len(structure.labels), 2)
    _require_at_least("n_features", n_features, structure.features)
    _require_at_least("n_classes", n_classes, least_classes)
    return FittedModel(structure, n_features, n_classes or least_classes)


def _read(model: object) -> Structure:
    if not isinstance(model, type):
        require_own_methods(model)
    if type_name(model) == "sklearn.Pipeline":
        return read_pipeline(model, _read)
    if adapter := _ADAPTERS.get(type_name(model)):
        return checked(model, adapter(model))
    raise refusal(model, _why_unknown(model))


def _why_unknown(model: object) -> str:
    name = type(model).__name__
    if name.endswith("SearchCV"):
        return "a search can choose the family, the features or a network's widths from the data"
    if name == "OneVsOneClassifier":
        return "it votes one class against another, which is not a linear rule"
    return (
        "vcbound knows only classifiers of scikit-learn, XGBoost and LightGBM that are trees, "
        "sums of trees, linear or ReLU networks, and no subclass of them"
    )


def _require_at_least(field: str, given: int | None, own: int) -> None:
    if given is not None and (not isinstance(given, Integral) or given < own):
        raise FieldError(field, given, f"must be a whole number, and at least the model's {own}")
