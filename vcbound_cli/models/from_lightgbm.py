"""The structure of LightGBM's boosters and classifiers, read from the text that they save.

Comments cite the source of version 4. Tree::NumericalDecision in include/LightGBM/tree.h tests
`value <= threshold` and treats missing values in one of three ways, which each split records:
NaN goes to a default side, or NaN is read as zero, or both NaN and zero go to a default side.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import quote
from ..numerics.arrays import Array
from .structure import (
    CATEGORICAL,
    Structure,
    Trees,
    check_tree,
    model_condition,
    refusal,
    winning_class,
)

_OBJECTIVES = {"binary", "cross_entropy", "multiclass", "multiclassova"}
# Bits of a split's decision_type (kCategoricalMask and GetMissingType in tree.h).
_CATEGORICAL_BIT, _MISSING_BITS, _ZERO_IS_MISSING = 0b0001, 0b1100, 0b0100
_OF_BOOSTER = model_condition(
    "rule-lightgbm-booster", "The rule is the booster's most probable class, with no init_score."
)
_OF_CLASSIFIER = model_condition(
    "rule-lightgbm-classifier", "The rule is the model's own predict method, with no init_score."
)


def read_lightgbm_booster(booster: Any) -> Structure:
    return _read(booster, booster)


def read_lightgbm_classifier(model: Any) -> Structure:
    # LGBMModel.predict passes the model's own parameters on to the booster's predict.
    if model.get_params().get("pred_early_stop"):
        raise refusal(model, "with pred_early_stop, it adds different trees for each example")
    structure = _read(model, model.booster_)
    if len(structure.labels) != max(len(model.classes_), 2):
        raise refusal(model, "its num_class is not its number of labels")
    return replace(
        structure,
        labels=np.asarray(model.classes_),
        predict=model.predict,
        how_it_predicts=_OF_CLASSIFIER,
        names_its_labels=True,
    )


def _read(model: object, booster: Any) -> Structure:
    # Booster.model_to_string and Booster.predict both end at the best round, if there is one.
    text, _, parameters = booster.model_to_string().partition("\nend of trees\n")
    header, *trees = map(_fields, text.split("\nTree="))
    objective = header.get("objective", "custom").split()[0]
    if objective not in _OBJECTIVES:
        raise refusal(model, f"its objective {quote(objective)} is not one for classification")
    if any(tree.get("is_linear", "0") != "0" for tree in trees):
        raise refusal(model, "it has linear models in its leaves (linear_tree)")
    split_types = {int(code) for tree in trees for code in tree["decision_type"].split()}
    if booster.pandas_categorical or any(code & _CATEGORICAL_BIT for code in split_types):
        raise refusal(model, CATEGORICAL)

    features, names = booster.num_feature(), tuple(booster.feature_name())
    shape = Trees([_splits(tree, features) for tree in trees])
    if "\n[zero_as_missing: 1]" in parameters or any(
        code & _MISSING_BITS == _ZERO_IS_MISSING for code in split_types
    ):
        # Training decides which splits treat zero as missing, so zero may keep its place in the
        # order or move with NaN, and NaN may be least or greatest: four orderings.
        shape = replace(shape, orderings=4, missing_marker=0.0)
    is_named = names not in (
        tuple(f"Column_{i}" for i in range(features)),
        tuple(map(str, range(features))),
    )
    # An init_score is neither saved nor used by predict, so the rule without it is in the class.
    return Structure(
        shape,
        features,
        names if is_named else None,
        np.arange(max(int(header["num_class"]), 2)),
        lambda X: winning_class(booster.predict(X, raw_score=True), 0),
        _OF_BOOSTER,
        names_its_labels=False,
    )


def _fields(block: str) -> dict[str, str]:
    return {name: value for name, _, value in (line.partition("=") for line in block.split("\n"))}


def _splits(tree: dict[str, str], features: int) -> Array:
    left, right, feature = (
        np.array(tree[field].split(), dtype=int)
        for field in ("left_child", "right_child", "split_feature")
    )
    splits = len(left)

    def node_numbers(children: Array) -> Array:
        """Number the leaves after the splits. LightGBM writes leaf i as ~i (Tree::GetLeaf)."""
        return np.select([children < 0, children < splits], [splits + ~children, children], -1)

    check_tree(node_numbers(left), node_numbers(right), feature, 2 * splits + 1, features)
    return np.array([feature, np.array(tree["threshold"].split(), dtype=float)])
