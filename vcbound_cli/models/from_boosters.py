"""The structure of XGBoost's and LightGBM's models, read from the JSON and the text that they save.

Comments cite the sources of XGBoost 3.2 and LightGBM 4. A model does not record whether it was
trained with a base_margin or an init_score. Without one it starts from a constant, so the rule
that predicts without one is always in the class.
"""

from __future__ import annotations

import json
import re
from typing import Any

import numpy as np

from ..errors import InputError, quote
from ..numerics.arrays import Array
from ..remarks import shown_in_tables
from .structure import (
    CATEGORICAL,
    SEVERAL_LABELS,
    Structure,
    Trees,
    check_tree,
    refusal,
    type_name,
)

_XGBOOST_OBJECTIVES = "binary:(hinge|logistic|logitraw)|multi:(softmax|softprob)|reg:logistic"
_LIGHTGBM_OBJECTIVES = "binary|cross_entropy|multiclass|multiclassova"
_NO_MARGIN = "with no base_margin; an entry that a sparse matrix leaves out is missing"
_XGBOOST_BOOSTER = shown_in_tables(
    "rule-xgboost-booster",
    "The rule is the booster's most probable class, from all its rounds even after early "
    f"stopping, {_NO_MARGIN}, as is NaN, but no other mark.",
)
_XGBOOST_CLASSIFIER = shown_in_tables(
    "rule-xgboost-classifier", f"The rule is the model's own predict method, {_NO_MARGIN}."
)
_LIGHTGBM_BOOSTER = shown_in_tables(
    "rule-lightgbm-booster", "The rule is the booster's most probable class, with no init_score."
)
_LIGHTGBM_CLASSIFIER = shown_in_tables(
    "rule-lightgbm-classifier", "The rule is the model's own predict method, with no init_score."
)
# Bits of a split's decision_type in LightGBM (kCategoricalMask and GetMissingType in tree.h).
_CATEGORICAL_BIT, _MISSING_BITS, _ZERO_IS_MISSING = 0b0001, 0b1100, 0b0100


def _require_classifier(model: object, objective: str, known: str) -> None:
    if not re.fullmatch(known, objective):
        raise refusal(model, f"its objective {quote(objective)} is not one for classification")


def _winner(scores: Array) -> Array:
    """The number of the class with the largest score. A single score is that of class 1."""
    return scores.argmax(axis=1) if scores.ndim > 1 else (scores > 0).astype(int)


def _given_names(names: list[str], default: str = "") -> tuple[str, ...] | None:
    """The features' names, unless they only number them: alone, or after a `default` prefix."""
    defaults = ([f"{prefix}{i}" for i in range(len(names))] for prefix in ("", default))
    return None if names in defaults else tuple(names)


def read_xgboost(model: Any) -> Structure:
    """The structure of a booster or a classifier.

    A split sends a missing value to its default child, and otherwise tests `value < threshold`
    (GetNextNode in src/predictor/predict_fn.h).
    """
    is_booster = type_name(model) == "xgboost.Booster"
    booster = model if is_booster else model.get_booster()
    learner = json.loads(booster.save_raw("json"))["learner"]
    sizes, ensemble = learner["learner_model_param"], learner["gradient_booster"]
    features, classes = int(sizes["num_feature"]), int(sizes["num_class"])
    _require_classifier(model, learner["objective"]["name"], _XGBOOST_OBJECTIVES)
    if int(sizes["num_target"]) > 1:
        raise refusal(model, SEVERAL_LABELS)
    if ensemble["name"] not in ("gbtree", "dart"):
        raise refusal(model, f"its booster {quote(ensemble['name'])} is not made of trees")

    # Dart weights each tree by a constant, and drops trees only in training (Booster.predict).
    ensemble = ensemble.get("gbtree", ensemble)["model"]
    trees, starts = ensemble["trees"], ensemble["iteration_indptr"]
    # tree_info is the class that each tree scores. Prediction uses these indices unchecked.
    has_classes = all(0 <= score < max(classes, 1) for score in ensemble["tree_info"])
    has_rounds = all(0 <= start <= len(trees) for start in starts) and starts == sorted(starts)
    if not (has_classes and has_rounds):
        raise InputError("the model is damaged: a tree belongs to a wrong class or round")
    # After early stopping, predict ends at the best round (XGBModel._get_iteration_range).
    if not is_booster and (best_round := booster.attr("best_iteration")) is not None:
        trees = trees[: starts[: int(best_round) + 2][-1]]
    if "c" in learner["feature_types"] or any(any(tree["split_type"]) for tree in trees):
        raise refusal(model, CATEGORICAL)
    shape = Trees([_xgboost_splits(tree, features) for tree in trees])
    if not is_booster and model.missing is not None and not np.isnan(model.missing):
        shape = shape._replace(missing_marker=float(model.missing))

    def predict(X: Any) -> Array:
        if is_booster:
            return _winner(model.inplace_predict(X, predict_type="margin", validate_features=False))
        predicted = model.predict(X, validate_features=False)
        # With multi:softprob and two classes, XGBClassifier.predict returns two indicators.
        return predicted.argmax(axis=1) if predicted.ndim > 1 else predicted

    names, labels = _given_names(learner["feature_names"]), np.arange(max(classes, 2))
    rule = _XGBOOST_BOOSTER if is_booster else _XGBOOST_CLASSIFIER
    return Structure(shape, features, names, labels, predict, rule, names_its_labels=False)


def _xgboost_splits(tree: dict[str, Any], features: int) -> Array:
    fields = "left_children", "right_children", "split_indices"
    left, right, feature = (np.array(tree[field]) for field in fields)
    at = left != -1
    # GetNextNode takes the node after the left child as the right child, so check both readings.
    check_tree(left[at], left[at] + 1, feature[at], len(left), features)
    check_tree(left[at], right[at], feature[at], len(left), features)
    return np.array([feature, tree["split_conditions"]])[:, at]


def read_lightgbm(model: Any) -> Structure:
    """The structure of a booster or a classifier.

    Tree::NumericalDecision in tree.h tests `value <= threshold`. Each split records whether NaN
    goes to a default side, or NaN is read as zero, or both NaN and zero go to a default side.
    """
    booster = model if type_name(model) == "lightgbm.Booster" else model.booster_
    # Booster.model_to_string and Booster.predict both end at the best round, if there is one.
    text, _, parameters = booster.model_to_string().partition("\nend of trees\n")
    header, *trees = (dict(re.findall(r"(?m)^(\w+)=(.*)", part)) for part in text.split("\nTree="))
    _require_classifier(model, header.get("objective", "custom").split()[0], _LIGHTGBM_OBJECTIVES)
    if any(tree.get("is_linear", "0") != "0" for tree in trees):
        raise refusal(model, "it has linear models in its leaves (linear_tree)")
    split_types = {int(code) for tree in trees for code in tree["decision_type"].split()}
    if booster.pandas_categorical or any(code & _CATEGORICAL_BIT for code in split_types):
        raise refusal(model, CATEGORICAL)

    features, names = booster.num_feature(), _given_names(booster.feature_name(), "Column_")
    shape = Trees([_lightgbm_splits(tree, features) for tree in trees])
    moves_zero = any(code & _MISSING_BITS == _ZERO_IS_MISSING for code in split_types)
    if moves_zero or "\n[zero_as_missing: 1]" in parameters:
        # Training decides which splits treat zero as missing, so zero may keep its place in the
        # order or move with NaN, and NaN may be least or greatest: four orderings.
        shape = shape._replace(orderings=4, missing_marker=0.0)

    def predict(X: Any) -> Array:
        return _winner(booster.predict(X, raw_score=True))

    labels = np.arange(max(int(header["num_class"]), 2))
    if booster is model:
        return Structure(shape, features, names, labels, predict, _LIGHTGBM_BOOSTER, False)
    # LGBMModel.predict passes the model's own parameters on to the booster's predict.
    if model.get_params().get("pred_early_stop"):
        raise refusal(model, "with pred_early_stop, it adds different trees for each example")
    if labels.size != max(len(model.classes_), 2):
        raise refusal(model, "its num_class is not its number of labels")
    return Structure(shape, features, names, model.classes_, model.predict, _LIGHTGBM_CLASSIFIER)


def _lightgbm_splits(tree: dict[str, str], features: int) -> Array:
    fields = "left_child", "right_child", "split_feature"
    *sides, feature = (np.array(tree[field].split(), int) for field in fields)
    splits = len(sides[0])
    # Number the leaves after the splits. LightGBM writes leaf i as ~i (Tree::GetLeaf).
    left, right = (np.select([x < 0, x < splits], [splits + ~x, x], -1) for x in sides)
    check_tree(left, right, feature, 2 * splits + 1, features)
    return np.array([feature, np.array(tree["threshold"].split(), float)])
