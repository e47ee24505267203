"""Check what a model does against the structure that was counted.

The adapters refuse the options that are known to take a model out of its class, but libraries gain
new ones. So every model is also run, on made-up rows and on its examples, and is refused unless it
predicts as a member of its class must.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ..numerics.arrays import Array
from .structure import Linear, Network, Structure, Trees, refusal

_MAX_ROWS, _MAX_CELLS = 1000, 2 * 10**6  # Of one check.
_NEAR = 1e-6  # The libraries round a value and a threshold to 32 bits, each in its own way.


def _rows_to_check(features: int) -> int:
    return int(np.clip(_MAX_CELLS // features, 2, _MAX_ROWS))


def _made_up_rows(features: int) -> Array:
    """Numbers of many sizes. Half of the rows are small whole numbers, like codes of categories."""
    random, rows = np.random.default_rng(0), _rows_to_check(features)
    X = random.normal(size=(rows, features)) * 10 ** random.uniform(-2, 4, (rows, 1))
    X[::2] = np.round(np.abs(X[::2])) % 256
    return X


def _first_rows(X: Any) -> Array:
    """The top of an array, a sparse matrix or a data frame, as an array of floats."""
    top = X[: _rows_to_check(X.shape[1])]
    if hasattr(top, "iloc"):
        return top.to_numpy(float, na_value=np.nan)
    return np.asarray(top.toarray() if hasattr(top, "toarray") else top, float)


def _moved_between_thresholds(X: Array, trees: Trees) -> Array:
    """Replace each value by the first in its column that every split sends the same way."""
    features, thresholds = np.concatenate([np.empty((2, 0)), *trees.splits], axis=1)
    marker = [] if trees.missing_marker is None else [trees.missing_marker]
    moved = np.ones_like(X)  # A feature that no split tests cannot matter.
    for feature in np.unique(features).astype(int):
        cuts = np.union1d(thresholds[(features == feature) & np.isfinite(thresholds)], marker)
        values, margin = X[:, feature], _NEAR * np.abs(cuts) + 1e-30
        gap = np.searchsorted(cuts + margin, values)
        is_clear = np.isfinite(values) & (gap == np.searchsorted(cuts - margin, values, "right"))
        _, first, same_gap = np.unique(gap[is_clear], return_index=True, return_inverse=True)
        moved[:, feature] = values
        moved[is_clear, feature] = values[is_clear][first][same_gap]
    return moved


def _has_the_top_score(X: Array, shape: Linear | Network, chosen: Array) -> bool:
    """Whether each row's `chosen` label scores highest, up to rounding."""
    scores = shape.scores(X).reshape(len(X), -1)
    if scores.shape[1] == 1:  # A single score speaks for the second label.
        scores = np.column_stack([np.zeros(len(X)), scores])
    shortfall = scores.max(axis=1) - scores[np.arange(len(X)), chosen]
    return bool(np.all(shortfall <= _NEAR * np.abs(scores).max()))


def _check(model: object, structure: Structure, X: Array) -> None:
    shape, predicted = structure.shape, np.asarray(structure.predict(X))
    if isinstance(shape, Trees):
        if not np.array_equal(predicted, structure.predict(_moved_between_thresholds(X, shape))):
            raise refusal(model, "its predictions depend on more than its splits' thresholds")
    elif not _has_the_top_score(X, shape, (predicted[:, None] == structure.labels).argmax(axis=1)):
        raise refusal(model, "its predictions are not those that its weights give")


def checked(model: object, structure: Structure) -> Structure:
    """Check a model on made-up rows, and return a structure that checks it on any data too."""
    _check(model, structure, _made_up_rows(structure.features))

    def predict(X: Any) -> Array:
        predicted = structure.predict(X)
        _check(model, structure, _first_rows(X))
        return predicted

    return replace(structure, predict=predict)


def is_affine(step: Any) -> bool:
    """Whether a transformer maps the midpoint of two rows to the midpoint of their images."""
    X = _made_up_rows(step.n_features_in_)
    images, middle = (np.asarray(step.transform(rows)) for rows in (X, (X + X[::-1]) / 2))
    deviation = np.abs(middle - (images + images[::-1]) / 2)
    return bool(np.all(deviation <= _NEAR * np.abs(images).max(axis=0)))
