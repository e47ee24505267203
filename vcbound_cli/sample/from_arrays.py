"""A class on a sample that a program holds in arrays."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..errors import FieldError, InputError, require
from ..numerics.arrays import Array
from .classes import CLASSES, RuleClass, check_size, make_rules
from .labels import Labels


def _matrix(name: str, values: Any) -> Array:
    array = np.asarray(values)
    if array.ndim not in (1, 2) or not array.size:
        raise FieldError(name, None, "must have a row for each example, and at least one column")
    return array.reshape(len(array), -1)


def _codes(name: str, values: Array, labels: Labels) -> Array:
    if values.dtype.kind == "O":
        values = np.array([["" if x is None else str(x) for x in row] for row in values.tolist()])
    distinct, index = np.unique(values, return_inverse=True)
    texts = (str(int(x) if isinstance(x, bool) else x) for x in distinct.tolist())
    codes = np.array([labels.code(text) for text in texts])[index].reshape(values.shape)
    require(codes >= 0, name, values, "is a missing label")
    return codes


def rules_from_arrays(
    values: Any, labels: Any, rule_class: str | None, test: Any, positive: object
) -> RuleClass:
    matrix, truth = _matrix("values", values), _matrix("labels", labels)
    if truth.shape != (len(matrix), 1):
        raise FieldError("labels", None, f"needs one label for each of the {len(matrix)} rows")
    if test is not None:
        test = _matrix("test", test)
        if test.shape[1] != matrix.shape[1]:
            raise FieldError("test", None, "must have the same columns as {values}")
        matrix = np.vstack([matrix, test])
    check_size("values", *matrix.shape)
    named = int(positive) if isinstance(positive, bool) else positive
    known = Labels(None if named is None else str(named))
    codes = _codes("labels", truth, known).ravel()
    if rule_class is None:
        matrix = _codes("values", matrix, known)
    elif rule_class not in CLASSES:
        raise FieldError("rule_class", rule_class, f"must be one of {', '.join(CLASSES)}")
    elif rule_class != "stumps" and matrix.shape[1] > 1:
        raise FieldError("rule_class", rule_class, "takes one feature")
    else:
        try:
            matrix = matrix.astype(float)
        except (TypeError, ValueError):
            raise InputError("values: the features must be numbers") from None
        require(np.isfinite(matrix), "values", matrix, "must be finite")
    names = [f"x{column}" for column in range(matrix.shape[1])]
    return make_rules(rule_class, matrix, codes, names, known)
