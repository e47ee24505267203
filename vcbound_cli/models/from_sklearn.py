"""The structure of scikit-learn's classifiers and pipelines. Comments cite version 1.10."""

from __future__ import annotations

import math
from collections.abc import Iterator
from types import MethodType
from typing import Any

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from ..remarks import shown_in_tables
from .structure import (
    CATEGORICAL,
    SEVERAL_LABELS,
    Scores,
    Structure,
    Trees,
    check_tree,
    import_library,
    is_affine,
    refusal,
    require_own_methods,
    type_name,
)

_TREES = {
    "sklearn.DecisionTreeClassifier",
    "sklearn.ExtraTreeClassifier",
    "sklearn.DecisionTreeRegressor",  # Gradient boosting is made of these.
}
# Forests add their leaves' class probabilities (predict_proba), and AdaBoost their weighted votes.
_FORESTS = {
    "sklearn.AdaBoostClassifier",
    "sklearn.ExtraTreesClassifier",
    "sklearn.RandomForestClassifier",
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
# The steps that a pipeline may have. Each was checked against the source of its `transform`.
_SELECTORS = {
    "sklearn.GenericUnivariateSelect",
    "sklearn.RFE",
    "sklearn.RFECV",
    "sklearn.SelectFdr",
    "sklearn.SelectFpr",
    "sklearn.SelectFromModel",
    "sklearn.SelectFwe",
    "sklearn.SelectKBest",
    "sklearn.SelectPercentile",
    "sklearn.SequentialFeatureSelector",
    "sklearn.VarianceThreshold",
}
_SCALERS = {
    "sklearn.MaxAbsScaler",
    "sklearn.MinMaxScaler",
    "sklearn.RobustScaler",
    "sklearn.StandardScaler",
}
_AFFINE_MAPS = {
    "sklearn.FactorAnalysis",
    "sklearn.FastICA",
    "sklearn.GaussianRandomProjection",
    "sklearn.IncrementalPCA",
    "sklearn.LinearDiscriminantAnalysis",
    "sklearn.PCA",
    "sklearn.SparseRandomProjection",
    "sklearn.TruncatedSVD",
}
_ONE_AGAINST_ONE = "it votes one class against another, which is not a linear rule"
_NOT_AFFINE = "does more than shift, scale, drop or linearly combine the features"
_AS_GIVEN = shown_in_tables(
    "rule-as-given", "The rule is the predict method of the model as it was given."
)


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


def _sum_of_trees(model: Any, members: list[Any]) -> Trees:
    for member in members:
        if type_name(member) not in _TREES:
            raise refusal(model, f"its member {type(member).__name__} is not a decision tree")
        require_own_methods(member)
    return Trees(list(map(_splits, members)))


def _linear(model: Any) -> Scores:
    if type_name(model) in _SUPPORT_VECTOR_MACHINES:
        if model.kernel != "linear":
            raise refusal(model, "its kernel is not linear (`vcbound compression` may apply)")
        # User Guide, "Support Vector Machines", "Multi-class classification".
        if len(model.classes_) > 2:
            raise refusal(model, _ONE_AGAINST_ONE)
    return Scores(lambda X: X @ model.coef_.T + model.intercept_)


def _one_against_rest(model: Any) -> Scores:
    """OneVsRestClassifier.predict takes the largest of its members' decision functions."""
    for member in model.estimators_:
        if type_name(member) not in _LINEAR | _SUPPORT_VECTOR_MACHINES:
            raise refusal(model, f"its member {type(member).__name__} is not a linear classifier")
        require_own_methods(member)
    members = list(map(_linear, model.estimators_))
    return Scores(lambda X: np.column_stack([member.of(X) for member in members]))


def _network(model: Any) -> Scores:
    """_forward_pass_fast applies each dense matrix of coefs_, with the activation between them."""
    if model.activation != "relu":
        raise refusal(model, "its activation is not relu")

    def scores(X: Array) -> Array:
        for weights, biases in zip(model.coefs_[:-1], model.intercepts_[:-1], strict=True):
            X = np.maximum(X @ weights + biases, 0)
        return X @ model.coefs_[-1] + model.intercepts_[-1]

    return Scores(scores, [weights.shape[1] for weights in model.coefs_[:-1]])


def _shape(model: Any) -> Trees | Scores:
    """The shape of a classifier. Any type that is not named here is refused."""
    kind = type_name(model)
    if kind in ("sklearn.DecisionTreeClassifier", "sklearn.ExtraTreeClassifier"):
        return Trees([_splits(model)], is_ensemble=False)
    if kind in _FORESTS:
        if getattr(model, "n_outputs_", 1) != 1:
            raise refusal(model, SEVERAL_LABELS)
        return _sum_of_trees(model, model.estimators_)
    if kind == "sklearn.BaggingClassifier":
        # Each member is given its own selection of the features, and numbers them from 0.
        trees = _sum_of_trees(model, model.estimators_)
        for splits, selection in zip(trees.splits, model.estimators_features_, strict=True):
            splits[0] = selection[splits[0].astype(int)]
        return trees
    if kind == "sklearn.GradientBoostingClassifier":
        # The starting score is that of init_ (_raw_predict_init), by default the classes' shares.
        start = model.init_
        is_prior = type_name(start) == "sklearn.DummyClassifier" and start.strategy == "prior"
        if not (is_prior or start == "zero"):
            reason = "its starting score comes from another model (init), not a constant"
            raise refusal(model, reason)
        return _sum_of_trees(model, list(model.estimators_.ravel()))
    if kind == "sklearn.HistGradientBoostingClassifier":
        # _raw_predict adds the trees in _predictors to a constant. They have no public interface.
        _require_numeric_splits(model)
        tables = [tree.nodes for one_round in model._predictors for tree in one_round]
        inner = [nodes[nodes["is_leaf"] == 0] for nodes in tables]
        return Trees([np.array([nodes["feature_idx"], nodes["num_threshold"]]) for nodes in inner])
    if kind in _LINEAR | _SUPPORT_VECTOR_MACHINES:
        return _linear(model)
    if kind == "sklearn.OneVsRestClassifier":
        return _one_against_rest(model)
    if kind == "sklearn.MLPClassifier":
        return _network(model)
    raise refusal(
        model,
        "vcbound knows only classifiers of scikit-learn, XGBoost and LightGBM that are trees, "
        "sums of trees, linear or ReLU networks, and no subclass of them",
    )


def _feature_names(estimator: Any) -> tuple[str, ...] | None:
    return tuple(map(str, getattr(estimator, "feature_names_in_", ()))) or None


def read_sklearn(model: Any) -> Structure:
    """The structure of a classifier that is no pipeline."""
    if type_name(model) == "sklearn.OneVsOneClassifier":
        raise refusal(model, _ONE_AGAINST_ONE)
    if type_name(model).endswith("SearchCV"):
        reason = "a search can choose the family, the features or a network's widths from the data"
        raise refusal(model, reason)
    shape = _shape(model)
    # Ridge, one against the rest and networks can give several labels, if their binarizer does.
    binarizer = getattr(model, "_label_binarizer", getattr(model, "label_binarizer_", None))
    if binarizer is not None and binarizer.y_type_ not in ("binary", "multiclass"):
        raise refusal(model, SEVERAL_LABELS)
    features, labels = int(model.n_features_in_), np.asarray(model.classes_)
    return Structure(shape, features, _feature_names(model), labels, model.predict, _AS_GIVEN)


def read_pipeline(pipeline: Any, model: Structure) -> Structure:
    """The structure of a whole pipeline, given that of the `model` in its last step.

    A class is counted on the features that enter the pipeline. The steps are fitted to the examples
    too, so they are allowed only where the class already contains everything that they can do.
    """
    steps = [part for _, step in pipeline.steps[:-1] for part in _in_sequence(step)]
    if not steps:
        return model
    every_step = [inner for step in steps for inner in _with_branches(step)]
    for step in every_step:
        if objection := _objection(step, model.shape):
            raise refusal(pipeline, f"its step {type(step).__name__} {objection}")
    features, names = int(steps[0].n_features_in_), _feature_names(steps[0])
    # What one step puts out, a later step or the model takes in.
    widest = max(model.features, *(getattr(step, "n_features_in_", 0) for step in every_step))
    if widest > features:
        reason = f"a step widens its {features} features to {widest}"
        raise refusal(pipeline, f"{reason}, which can turn rounding noise into further features")

    def predict(X: Any) -> Array:
        picks_columns = type_name(steps[0]) == "sklearn.ColumnTransformer"
        if picks_columns and names and not hasattr(X, "columns"):
            # One that picks columns by name accepts only a data frame.
            X = import_library("pandas", "this model").DataFrame(X, columns=list(names))
        for step in steps:
            X = step.transform(X)
        return model.predict(X)

    return model._replace(features=features, feature_names=names, predict=predict)


def _in_sequence(step: Any) -> Iterator[Any]:
    """The transformers that a step applies, with nested pipelines opened and no-ops left out."""
    require_own_methods(step)
    if type_name(step) == "sklearn.Pipeline":
        for _, inner in step.steps:
            yield from _in_sequence(inner)
    elif step not in (None, "passthrough", "drop"):
        yield step


def _with_branches(step: Any) -> Iterator[Any]:
    """A step, after every transformer that it applies to some of the columns."""
    if type_name(step) == "sklearn.ColumnTransformer":
        for _, branch, _ in step.transformers_:
            for inner in _in_sequence(branch):
                yield from _with_branches(inner)
    yield step


def _objection(step: Any, shape: Trees | Scores) -> str | None:
    """What takes the model out of its class, if the step does."""
    kind = type_name(step)
    if kind in _SELECTORS or (kind == "sklearn.FunctionTransformer" and step.func is None):
        return None
    if isinstance(shape, Trees) and shape.missing_marker is not None:
        return "may change which values equal the model's mark for a missing value"
    if kind == "sklearn.ColumnTransformer":
        # XGBoost reads the zeros that a sparse matrix leaves out as missing values.
        is_risky = step.sparse_output_ and isinstance(shape, Trees)
        return "makes sparse output, in which a zero may count as missing" if is_risky else None
    if getattr(step, "clip", False):
        return "clips the features"
    if kind not in _SCALERS | _AFFINE_MAPS:
        return _NOT_AFFINE
    if not getattr(step, "copy", True):
        return "has copy=False, so fitting may have overwritten the training examples"
    if kind in _AFFINE_MAPS and isinstance(shape, Trees):
        return "combines features, so a split is no longer a threshold on one of them"
    # A branch that is given no columns is never fitted, and never run.
    return _NOT_AFFINE if hasattr(step, "n_features_in_") and not is_affine(step) else None
