"""The structure of scikit-learn's classifiers. Comments cite the source of version 1.10."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from types import MethodType
from typing import Any

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from .structure import (
    CATEGORICAL,
    SEVERAL_LABELS,
    Linear,
    Network,
    Structure,
    Trees,
    check_tree,
    refusal,
    require_own_methods,
    type_name,
)

_TREES = {
    "sklearn.DecisionTreeClassifier",
    "sklearn.ExtraTreeClassifier",
    "sklearn.DecisionTreeRegressor",  # Gradient boosting is made of these.
}
# All predict by LinearClassifierMixin.predict: the largest of X @ coef_.T + intercept_, or the
# sign of a single score. That holds whether coef_ is a matrix, a vector or sparse.
_LINEAR = {
    "sklearn.LinearDiscriminantAnalysis",
    "sklearn.LinearSVC",
    "sklearn.LogisticRegression",
    "sklearn.LogisticRegressionCV",
    "sklearn.PassiveAggressiveClassifier",
    "sklearn.Perceptron",
    "sklearn.RidgeClassifier",
    "sklearn.RidgeClassifierCV",
    "sklearn.SGDClassifier",
}
_SUPPORT_VECTOR_MACHINES = {"sklearn.SVC", "sklearn.NuSVC"}


def feature_names(estimator: Any) -> tuple[str, ...] | None:
    names = getattr(estimator, "feature_names_in_", None)
    return None if names is None else tuple(map(str, names))


def read_sklearn(model: Any) -> Structure:
    """The structure of a model whose type is in `SHAPE_READERS`."""
    shape = SHAPE_READERS[type_name(model)](model)
    labels = np.asarray(model.classes_)
    return Structure(shape, int(model.n_features_in_), feature_names(model), labels, model.predict)


def every_part(model: object) -> Iterator[tuple[Any, float]]:
    """Yield each object within a model, and the number of columns that it is handed unchecked."""
    parts: list[tuple[Any, float]] = [(model, math.inf)]
    seen = set()
    while parts:
        part, features = parts.pop()
        if (id(part), features) in seen:
            continue
        seen.add((id(part), features))
        yield part, features
        if isinstance(part, dict):
            parts += [(inner, features) for inner in part.values()]
        elif isinstance(part, list | tuple):
            parts += [(inner, features) for inner in part]
        elif isinstance(part, np.ndarray) and part.dtype == object:
            parts += [(inner, features) for inner in part.flat]
        elif isinstance(part, MethodType):
            parts.append((part.__self__, math.inf))
        elif isinstance(attributes := getattr(part, "__dict__", None), dict):
            features = min(features, attributes.get("n_features_in_", features))
            for name, inner in attributes.items():
                is_unchecked = name in ("tree_", "estimators_", "_predictors")
                parts.append((inner, features if is_unchecked else math.inf))


def check_every_tree(model: object) -> None:
    """Refuse a model with a damaged scikit-learn tree anywhere in it, even in a selector."""
    for part, features in every_part(model):
        if type_name(part) == "sklearn.Tree":
            if part.node_count > part.capacity:
                raise InputError("the model is damaged: a tree lacks some of its nodes")
            at = part.children_left != -1
            links = part.children_left[at], part.children_right[at], part.feature[at]
            check_tree(*links, part.node_count, min(features, part.n_features))
        elif type_name(part) == "sklearn.TreePredictor":
            inner = part.nodes[part.nodes["is_leaf"] == 0]
            links = inner["left"].astype(int), inner["right"].astype(int), inner["feature_idx"]
            check_tree(*links, len(part.nodes), features)


def _require_numeric_splits(estimator: Any) -> None:
    if getattr(estimator, "is_categorical_", None) is not None:
        raise refusal(estimator, CATEGORICAL)


def _splits(estimator: Any) -> Array:
    """Each node has a missing_go_to_left, even if training met no missing value (User Guide,
    "Decision Trees", "Missing Values Support"). A leaf's left child is -1."""
    tree = estimator.tree_
    if tree.n_outputs != 1:
        raise refusal(estimator, SEVERAL_LABELS)
    _require_numeric_splits(estimator)
    return np.array([tree.feature, tree.threshold])[:, tree.children_left != -1]


def _tree(model: Any) -> Trees:
    return Trees([_splits(model)], is_ensemble=False)


def _sum_of_trees(model: Any, members: list[Any]) -> Trees:
    for member in members:
        if type_name(member) not in _TREES:
            raise refusal(model, f"its member {type(member).__name__} is not a decision tree")
        require_own_methods(member)
    return Trees(list(map(_splits, members)))


def _forest(model: Any) -> Trees:
    """Forests and bagging add their leaves' class probabilities (their predict_proba), and
    AdaBoost adds a weighted vote for each leaf (its decision_function)."""
    if getattr(model, "n_outputs_", 1) != 1:
        raise refusal(model, SEVERAL_LABELS)
    return _sum_of_trees(model, model.estimators_)


def _bagging(model: Any) -> Trees:
    """Each member is given its own selection of the features, and numbers them from 0."""
    trees = _forest(model)
    for splits, selection in zip(trees.splits, model.estimators_features_, strict=True):
        splits[0] = selection[splits[0].astype(int)]
    return trees


def _gradient_boosting(model: Any) -> Trees:
    """estimators_ has a row for each round, with a tree for each class if there are over two.

    The starting score comes from init_ (_raw_predict_init), by default the classes' frequencies.
    """
    start = model.init_
    is_prior = type_name(start) == "sklearn.DummyClassifier" and start.strategy == "prior"
    if not (is_prior or start == "zero"):
        raise refusal(model, "its starting score comes from another model (init), not a constant")
    return _sum_of_trees(model, list(model.estimators_.ravel()))


def _histogram_boosting(model: Any) -> Trees:
    """_raw_predict adds the trees in _predictors to a constant. They have no public interface."""
    _require_numeric_splits(model)
    trees = [predictor.nodes for one_round in model._predictors for predictor in one_round]
    inner = [nodes[nodes["is_leaf"] == 0] for nodes in trees]
    return Trees([np.array([nodes["feature_idx"], nodes["num_threshold"]]) for nodes in inner])


def _require_one_label(model: Any, binarizer: Any) -> None:
    if binarizer is not None and binarizer.y_type_ not in ("binary", "multiclass"):
        raise refusal(model, SEVERAL_LABELS)


def _linear(model: Any) -> Linear:
    # Only the ridge classifiers accept several labels, and their predict tests this attribute.
    _require_one_label(model, getattr(model, "_label_binarizer", None))
    return Linear(lambda X: X @ model.coef_.T + model.intercept_)


def _support_vector_machine(model: Any) -> Linear:
    if model.kernel != "linear":
        raise refusal(model, "its kernel is not linear (`vcbound compression` may apply)")
    # User Guide, "Support Vector Machines", "Multi-class classification".
    if len(model.classes_) > 2:
        raise refusal(model, "it votes one class against another, which is not a linear rule")
    return _linear(model)


def _one_against_rest(model: Any) -> Linear:
    """OneVsRestClassifier.predict takes the largest of its members' decision functions."""
    _require_one_label(model, model.label_binarizer_)
    members = []
    for member in model.estimators_:
        if type_name(member) not in _LINEAR | _SUPPORT_VECTOR_MACHINES:
            raise refusal(model, f"its member {type(member).__name__} is not a linear classifier")
        require_own_methods(member)
        is_machine = type_name(member) in _SUPPORT_VECTOR_MACHINES
        members.append(_support_vector_machine(member) if is_machine else _linear(member))
    return Linear(lambda X: np.column_stack([member.scores(X) for member in members]))


def _network(model: Any) -> Network:
    """_forward_pass_fast applies each dense matrix of coefs_, with the activation between them."""
    _require_one_label(model, model._label_binarizer)
    if model.activation != "relu":
        raise refusal(model, "its activation is not relu")
    return Network(model.coefs_, model.intercepts_)


SHAPE_READERS: dict[str, Callable[[Any], Trees | Linear | Network]] = {
    "sklearn.DecisionTreeClassifier": _tree,
    "sklearn.ExtraTreeClassifier": _tree,
    "sklearn.RandomForestClassifier": _forest,
    "sklearn.ExtraTreesClassifier": _forest,
    "sklearn.BaggingClassifier": _bagging,
    "sklearn.AdaBoostClassifier": _forest,
    "sklearn.GradientBoostingClassifier": _gradient_boosting,
    "sklearn.HistGradientBoostingClassifier": _histogram_boosting,
    **dict.fromkeys(_LINEAR, _linear),
    **dict.fromkeys(_SUPPORT_VECTOR_MACHINES, _support_vector_machine),
    "sklearn.OneVsRestClassifier": _one_against_rest,
    "sklearn.MLPClassifier": _network,
}
