"""The class of rules that contains a fitted model, and the conditions of its bound."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from ..errors import FieldError, InputError
from ..numerics.arrays import Array
from .from_lightgbm import read_lightgbm_booster, read_lightgbm_classifier
from .from_sklearn import SHAPE_READERS, read_sklearn
from .from_xgboost import read_xgboost_booster, read_xgboost_classifier
from .libraries import quiet
from .pipelines import read_pipeline
from .structure import Network, Structure, Trees, refusal, require_own_methods, type_name


@dataclass(frozen=True)
class FittedModel:
    """A model that is known to lie in a class of rules."""

    rule_class: str  # As --class takes it.
    training_conditions: tuple[str, ...]  # What the bound needs, and no model can show.
    rule_conditions: tuple[str, ...]  # How the rule that the bound is about predicts.
    features: int  # How many columns the model takes.
    feature_names: tuple[str, ...] | None
    labels: Array  # The labels that the model can predict.
    names_its_labels: bool  # False for a booster, whose labels are only the numbers 0, 1, ...
    classes: int  # How many labels `rule_class` allows; at least as many as `labels`.
    predict: Callable[[Any], Array]  # Takes the model's columns, in the model's order.

    @property
    def conditions(self) -> tuple[str, ...]:
        """The sentences to print with any bound for the model."""
        return self.training_conditions + self.rule_conditions


_ADAPTERS: dict[str, Callable[[Any], Structure]] = {
    **dict.fromkeys(SHAPE_READERS, read_sklearn),
    "sklearn.Pipeline": lambda pipeline: read_pipeline(pipeline, _read),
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
            structure = _read(model)
    except InputError:
        raise
    except (AttributeError, LookupError, TypeError, ValueError):  # What fitting sets is absent.
        raise InputError(
            f"this {type(model).__name__} is not fitted, or was saved by another version of its "
            "library: fit it with the installed version"
        ) from None
    features = _raised("n_features", n_features, structure.features)
    classes = _raised("n_classes", n_classes, max(len(structure.labels), 2))
    return FittedModel(
        rule_class=structure.shape.spell(features, classes),
        training_conditions=_training_conditions(structure, features, classes),
        rule_conditions=_rule_conditions(structure),
        features=structure.features,
        feature_names=structure.feature_names,
        labels=structure.labels,
        names_its_labels=structure.names_its_labels,
        classes=classes,
        predict=structure.predict,
    )


def _read(model: object) -> Structure:
    if adapter := _ADAPTERS.get(type_name(model)):
        require_own_methods(model)
        return adapter(model)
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


def _raised(field: str, given: int | None, own: int) -> int:
    if given is None:
        return own
    if not isinstance(given, Integral) or given < own:
        raise FieldError(field, given, f"must be a whole number, and at least the model's {own}")
    return int(given)


def _training_conditions(structure: Structure, features: int, classes: int) -> tuple[str, ...]:
    choices = "The kind of model"
    if isinstance(structure.shape, Network):
        choices = "The kind of model and the widths of its layers"
    columns = f"{features} feature{'s' * (features != 1)}"
    selection = (
        "no feature may have been encoded or imputed with these examples, and the model's "
        f"must have been selected from at most {columns}"
        if features > structure.features
        else f"none of its {columns} may have been selected, encoded or imputed with these examples"
    )
    return (
        f"{choices} must have been fixed before these examples were seen, with at most {classes} "
        "labels possible.",
        f"Outside the model, {selection}.",
        "The examples must not be resampled: none repeated, made up or dropped for its label.",
    )


def _rule_conditions(structure: Structure) -> tuple[str, ...]:
    shape, sentences = structure.shape, [structure.how_it_predicts]
    if isinstance(shape, Trees):
        if shape.missing_marker is not None:
            sentences.append(
                f"It reads {shape.missing_marker:g} as a missing value, which was decided before "
                "these examples were seen."
            )
        times = "twice" if shape.orderings == 2 else f"{shape.orderings} times"
        sentences.append(
            f"The class counts each feature {times}, as a split can send missing values to either "
            "side."
        )
    return tuple(sentences)
