"""A class on a sample that a program holds in arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..errors import FieldError, InputError, require
from ..numerics.arrays import Array
from .labels import Labels
from .lines import ON_SAMPLES, make_rules
from .predicted import Predicted, Spellings, UnknownLabelError, from_labels, from_scores
from .rules import Predictions, RuleClass, check_size
from .tally import Groups, grouped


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
    parts: dict[str, Array],
    truth: Array,
    names: list[str],
    positive: str | None,
    threshold: Any,
    note: Callable[[str], None] = lambda message: None,
    merge: bool = True,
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
        return from_labels(names, known.texts, codes, models.T, positive, note, merge)
    except UnknownLabelError as error:
        name = "values" if error.row < codes.size else "test"
        raise FieldError(name, error.value, error.rule) from None


def _truth(labels: Any, rows: int) -> Array:
    if (truth := _matrix("labels", labels)).shape != (rows, 1):
        raise FieldError("labels", None, f"needs one label for each of the {rows} rows")
    return truth


def _check_alignment(*columns: Any) -> None:
    """Rows are paired by position, which pandas users would not expect of unlike indexes."""
    indexes = [x.index for x in columns if hasattr(getattr(x, "index", None), "equals")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError("the pandas indexes differ; align the columns, or pass their .to_numpy()")


def predicted_from_arrays(
    values: Any,
    labels: Any,
    positive: object,
    threshold: float | None,
    note: Callable[[str], None],
    merge: bool = True,
) -> Predicted:
    """A mapping or a data frame names its models."""
    if isinstance(values, Mapping) or hasattr(values, "columns"):
        names, columns = list(map(str, values)), [values[name] for name in values]
        _check_alignment(*columns, labels)
        arrays = [_matrix("predictions", column) for column in columns]
        if not arrays or any(array.shape != (len(arrays[0]), 1) for array in arrays):
            raise FieldError(
                "predictions", None, "needs one column for each name, all equally long"
            )
        alike = len({array.dtype for array in arrays}) == 1
        matrix = np.hstack(arrays if alike else [array.astype(object) for array in arrays])
    else:
        _check_alignment(values, labels)
        matrix, name = _matrix("predictions", values), getattr(values, "name", None)
        names = [f"x{i}" for i in range(matrix.shape[1])] if name is None else [str(name)]
    check_size("predictions", *matrix.shape)
    named = None if positive is None else _text(positive)
    return _predicted(
        {"values": matrix}, _truth(labels, len(matrix)), names, named, threshold, note, merge
    )


def groups_from_arrays(by: Any, rows: int) -> Groups:
    if len(matrix := _matrix("by", by)) != rows:
        raise FieldError("by", None, f"needs a group for each of the {rows} rows")
    texts = np.array(
        [
            ["" if x is None or str(x) in ("nan", "<NA>") else str(x) for x in row]
            for row in matrix.tolist()
        ]
    )
    require(texts != "", "by", texts, "is a missing group")
    names, codes = zip(*(np.unique(column, return_inverse=True) for column in texts.T), strict=True)
    return grouped([each.tolist() for each in names], codes)


def rules_from_arrays(
    values: Any,
    labels: Any,
    rule_class: str | None,
    test: Any,
    positive: object,
    threshold: float | None = None,
) -> RuleClass:
    parts = {"values": _matrix("values", values)}
    truth, width = _truth(labels, len(parts["values"])), parts["values"].shape[1]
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
