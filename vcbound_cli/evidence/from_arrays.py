"""A class on a sample that a program holds in arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from ..errors import FieldError, InputError, require
from ..numerics.arrays import Array
from .labels import Labels
from .lines import ON_SAMPLES, make_rules
from .predicted import Predicted, Spellings, StrangerError, from_labels, from_scores
from .rules import Predictions, RuleClass, check_size


def _is_masked(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return any(map(_is_masked, values))
    return isinstance(values, np.ma.MaskedArray) and bool(np.ma.is_masked(values))


def _matrix(name: str, values: Any) -> Array:
    if _is_masked(values):
        raise FieldError(name, None, "has masked values; fill them in, or leave their rows out")
    array = np.asarray(values)
    if array.ndim not in (1, 2) or not array.size:
        raise FieldError(name, None, "must have a row for each example, and at least one column")
    return array.reshape(len(array), -1)


def _text(label: object) -> str:
    if isinstance(label, bool | np.bool_):
        return str(int(label))
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    # The last two are how NumPy and pandas mark a missing value.
    return "" if label is None or label is np.ma.masked or str(label) == "<NA>" else str(label)


def _codes(name: str, values: Array, code: Callable[[str], int]) -> Array:
    if values.dtype.kind == "O":
        values = np.array([list(map(_text, row)) for row in values.tolist()])
    distinct, index = np.unique(values, return_inverse=True)
    codes = np.array([code(_text(x)) for x in distinct])[index].reshape(values.shape)
    require(codes >= 0, name, values, "is a missing label")
    return codes


def _numbers(parts: dict[str, Array]) -> Array:
    matrix = np.vstack(list(parts.values()))
    try:
        matrix = matrix if matrix.dtype.kind == "f" else matrix.astype(float)
    except (TypeError, ValueError):
        raise InputError("values: features and scores must be numbers") from None
    require(np.isfinite(matrix), "values", matrix, "must be finite")
    return matrix


def _predicted(
    parts: dict[str, Array], truth: Array, names: list[str], positive: str | None, threshold: Any
) -> Predicted:
    known = Spellings()
    codes = _codes("labels", truth, known.__getitem__).ravel()
    if threshold is not None:
        if not isinstance(threshold, Real) or not math.isfinite(threshold):
            raise FieldError("threshold", threshold, "must be a finite number")
        reached = float(threshold) <= _numbers(parts).T
        return from_scores(names, known.texts, codes, reached, positive, float(threshold))
    models = np.vstack([_codes(name, part, known.__getitem__) for name, part in parts.items()])
    try:
        return from_labels(names, known.texts, codes, models.T, positive)
    except StrangerError as error:
        name = "values" if error.row < codes.size else "test"
        raise FieldError(name, error.value, error.rule) from None


def rules_from_arrays(
    values: Any,
    labels: Any,
    rule_class: str | None,
    test: Any,
    positive: object,
    threshold: float | None = None,
) -> RuleClass:
    parts, truth = {"values": _matrix("values", values)}, _matrix("labels", labels)
    rows, width = parts["values"].shape
    if truth.shape != (rows, 1):
        raise FieldError("labels", None, f"needs one label for each of the {rows} rows")
    if test is not None:
        parts["test"] = _matrix("test", test)
        if parts["test"].shape[1] != width:
            raise FieldError("test", None, "must have the same columns as {values}")
    check_size("values", sum(map(len, parts.values())), width)
    named = None if positive is None else _text(positive)
    names = [f"x{column}" for column in range(width)]
    if rule_class is None:
        return Predictions(_predicted(parts, truth, names, named, threshold))
    if threshold is not None:
        raise FieldError("threshold", None, "is for scores, and conflicts with {rule_class}")
    if rule_class not in ON_SAMPLES:
        raise FieldError("rule_class", rule_class, f"must be one of {', '.join(ON_SAMPLES)}")
    if rule_class != "stumps" and width > 1:
        raise FieldError("rule_class", rule_class, "takes one feature")
    known = Labels(named)
    codes = _codes("labels", truth, known.code).ravel()
    return make_rules(rule_class, _numbers(parts).astype(float), codes, names, known, {})
