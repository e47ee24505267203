"""Which steps of a scikit-learn pipeline leave a model inside its class.

A class is counted on the features that enter the pipeline. The steps are fitted to the examples
too, so they are allowed only where the class already contains everything that they can do. Each
step listed here was checked against its `transform` in scikit-learn 1.10.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ..numerics.arrays import Array
from .behaviour import is_affine
from .from_sklearn import feature_names
from .structure import (
    Linear,
    Network,
    Structure,
    Trees,
    import_library,
    refusal,
    require_own_methods,
    type_name,
)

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
_NOT_AFFINE = "does more than shift, scale, drop or linearly combine the features"


def read_pipeline(pipeline: Any, read_model: Callable[[Any], Structure]) -> Structure:
    """The structure of a whole pipeline. `read_model` finds that of its last step."""
    *earlier, last = (step for _, step in pipeline.steps)
    model = read_model(last)
    steps = [part for step in earlier for part in _in_sequence(step)]
    if not steps:
        return model
    every_step = [inner for step in steps for inner in _with_branches(step)]
    for step in every_step:
        if objection := _objection(step, model.shape):
            raise refusal(pipeline, f"its step {type(step).__name__} {objection}")
    features, names = int(steps[0].n_features_in_), feature_names(steps[0])
    # What one step puts out, a later step or the model takes in.
    widest = max(model.features, *(getattr(step, "n_features_in_", 0) for step in every_step))
    if widest > features:
        reason = f"a step widens its {features} features to {widest}"
        raise refusal(pipeline, f"{reason}, which can turn rounding noise into further features")

    def predict(X: Any) -> Array:
        if (
            names
            and type_name(steps[0]) == "sklearn.ColumnTransformer"
            and not hasattr(X, "columns")
        ):
            # One that picks columns by name accepts only a data frame.
            X = import_library("pandas", "this model").DataFrame(X, columns=list(names))
        for step in steps:
            X = step.transform(X)
        return model.predict(X)

    return replace(model, features=features, feature_names=names, predict=predict)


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


def _objection(step: Any, shape: Trees | Linear | Network) -> str | None:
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
