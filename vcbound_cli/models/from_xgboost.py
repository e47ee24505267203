"""The structure of XGBoost's boosters and classifiers, read from the JSON that they save.

Comments cite the source of version 3.2. A split sends a missing value to its default child and
otherwise tests `value < threshold` (GetNextNode in src/predictor/predict_fn.h).
"""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..errors import InputError, quote
from ..numerics.arrays import Array
from ..remarks import Condition
from .structure import (
    CATEGORICAL,
    SEVERAL_LABELS,
    Structure,
    Trees,
    check_tree,
    model_condition,
    refusal,
    winning_class,
)

_OBJECTIVES = {
    "binary:hinge",
    "binary:logistic",
    "binary:logitraw",
    "multi:softmax",
    "multi:softprob",
    "reg:logistic",
}
# A model does not record whether it was trained with a base_margin. Without one it starts from
# its constant base_score, so the rule that predicts without one is always in the class.
_NO_MARGIN = "with no base_margin; an entry that a sparse matrix leaves out is missing"
_OF_BOOSTER = model_condition(
    "rule-xgboost-booster",
    "The rule is the booster's most probable class, from all its rounds even after early "
    f"stopping, {_NO_MARGIN}, as is NaN, but no other mark.",
)
_OF_CLASSIFIER = model_condition(
    "rule-xgboost-classifier", f"The rule is the model's own predict method, {_NO_MARGIN}."
)


def read_xgboost_booster(booster: Any) -> Structure:
    def predict(X: Any) -> Array:
        margins = booster.inplace_predict(X, predict_type="margin", validate_features=False)
        return winning_class(margins, 0)

    return _read(booster, _learner(booster), predict, _OF_BOOSTER, math.nan)


def read_xgboost_classifier(model: Any) -> Structure:
    def predict(X: Any) -> Array:
        predicted = model.predict(X, validate_features=False)
        # With multi:softprob and two classes, XGBClassifier.predict returns two indicators.
        return predicted.argmax(axis=1) if predicted.ndim > 1 else predicted

    booster = model.get_booster()
    # After early stopping, predict ends at the best round (XGBModel._get_iteration_range).
    best_round = booster.attr("best_iteration")
    rounds = None if best_round is None else int(best_round) + 1
    marker = math.nan if model.missing is None else float(model.missing)
    return _read(model, _learner(booster), predict, _OF_CLASSIFIER, marker, rounds)


def _learner(booster: Any) -> dict[str, Any]:
    return json.loads(booster.save_raw("json"))["learner"]


def _read(
    model: object,
    learner: dict[str, Any],
    predict: Callable[[Any], Array],
    rule: Condition,
    marker: float,
    rounds: int | None = None,
) -> Structure:
    sizes, objective = learner["learner_model_param"], learner["objective"]["name"]
    if objective not in _OBJECTIVES:
        raise refusal(model, f"its objective {quote(objective)} is not one for classification")
    if int(sizes["num_target"]) > 1:
        raise refusal(model, SEVERAL_LABELS)
    features, classes = int(sizes["num_feature"]), max(int(sizes["num_class"]), 2)
    trees = _trees(model, learner["gradient_booster"], int(sizes["num_class"]), rounds)
    if "c" in learner["feature_types"] or any(any(tree["split_type"]) for tree in trees):
        raise refusal(model, CATEGORICAL)
    splits = [_splits(tree, features) for tree in trees]
    shape = Trees(splits, missing_marker=None if math.isnan(marker) else marker)
    names = tuple(learner["feature_names"])
    is_named = names != tuple(map(str, range(len(names))))  # Not a data frame's default numbers.
    labels = np.arange(classes)
    return Structure(
        shape, features, names if is_named else None, labels, predict, rule, names_its_labels=False
    )


def _trees(
    model: object, booster: dict[str, Any], classes: int, rounds: int | None
) -> list[dict[str, Any]]:
    """Every tree of the first rounds: a round has num_parallel_tree trees for each class."""
    if booster["name"] not in ("gbtree", "dart"):
        raise refusal(model, f"its booster {quote(booster['name'])} is not made of trees")
    # Dart weights each tree by a constant, and drops trees only in training (Booster.predict).
    ensemble = booster.get("gbtree", booster)["model"]
    trees, starts = ensemble["trees"], ensemble["iteration_indptr"]
    # tree_info is the class that each tree scores. Prediction uses these indices unchecked.
    if not (
        all(0 <= score < max(classes, 1) for score in ensemble["tree_info"])
        and all(0 <= start <= len(trees) for start in starts)
        and starts == sorted(starts)
    ):
        raise InputError("the model is damaged: a tree belongs to a wrong class or round")
    return trees if rounds is None else trees[: starts[: rounds + 1][-1]]


def _splits(tree: dict[str, Any], features: int) -> Array:
    left, right, feature = (
        np.array(tree[field]) for field in ("left_children", "right_children", "split_indices")
    )
    at = left != -1
    # GetNextNode takes the node after the left child as the right child, so check both readings.
    check_tree(left[at], left[at] + 1, feature[at], len(left), features)
    check_tree(left[at], right[at], feature[at], len(left), features)
    return np.array([feature, tree["split_conditions"]])[:, at]
