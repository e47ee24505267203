"""A test set, or a class of rules on a sample, from the arrays of a program."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from ..errors import FieldError, InputError, require
from ..evidence.lines import ON_SAMPLES, make_rules
from ..evidence.results import Scoring, TestSet
from ..evidence.rules import Predictions, RuleClass
from ..inputs.quantities import Quantity
from ..numerics.arrays import Array
from ..table.missing import is_missing
from .assembly import assemble, check_scoring
from .columns import Columns, Fault, Needed, Remarks, Spellings, check_size, complete_rows
from .joining import Detail, Role, Sheet
from .labels import Classes, missing_spellings, two_sides
from .predicted import THRESHOLD_TEXTS, threshold_codes, winner_codes

_THRESHOLD = Quantity("threshold", "rate", -1e300, 1e300, "must be a finite number")


def _is_masked(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return any(map(_is_masked, values))
    return isinstance(values, np.ma.MaskedArray) and bool(np.ma.is_masked(values))


def _matrix(argument: str, values: Any) -> Array:
    """Return an argument as an array with a row for each example."""
    if _is_masked(values):
        raise FieldError(argument, None, "has masked values; fill them in, or leave their rows out")
    rule = "must have a row for each example, and at least one column"
    try:
        array = np.asarray(values)
    except ValueError:  # The rows differ in length.
        raise FieldError(argument, None, rule) from None
    if array.ndim not in (1, 2) or not array.size:
        raise FieldError(argument, None, rule)
    return array.reshape(len(array), -1)


def _group_text(value: object) -> str:
    """Return a value as text, which is blank for the missing values of Python, NumPy and pandas."""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    text = "" if value is None or value is np.ma.masked else str(value)
    return "" if text in ("nan", "<NA>", "NaT") else text


def label_text(label: object) -> str:
    """Return a label as text: True is 1, and a missing value is blank."""
    return str(int(label)) if isinstance(label, bool | np.bool_) else _group_text(label)


def _exact_text(label: object) -> str:
    """Return a label as text, where 1.0 is 1: a number in an array has no spelling of its own."""
    is_whole = isinstance(label, float | np.floating) and float(label).is_integer()
    return str(int(label)) if is_whole else label_text(label)  # type: ignore[call-overload]


def _id_text(value: object) -> str:
    """Return an id or a cluster as text, as a file's is read: 17.0 is 17, and spaces are cut."""
    return unicodedata.normalize("NFC", _exact_text(value)).strip()


def _fault(argument: str, names: Sequence[str]) -> Fault:
    def fault(column: int, row: int, value: object, rule: str) -> FieldError:
        place = f"row {row}" + (f" of {names[column]!r}" if len(names) > 1 else "")
        return FieldError(argument, value, f"{place} {rule}")

    return fault


def _texts(
    argument: str,
    matrix: Array,
    text: Callable[[object], str],
    names: Sequence[str] = ("",),
    spellings: Spellings | None = None,
) -> Columns:
    spellings = spellings or Spellings()
    if matrix.dtype.kind == "O":
        codes = spellings.encode(map(text, matrix.T.flat))
    else:
        distinct, index = np.unique(matrix.T, return_inverse=True)
        codes = spellings.encode(map(text, distinct))[index]
    return Columns(names, codes.reshape(matrix.T.shape), spellings.texts(), _fault(argument, names))


def _floats(argument: str, matrix: Array) -> Array:
    """Return numbers as floats, NaN where missing. Narrow floats keep their type."""
    try:
        if matrix.dtype.kind in "OUS":
            cells = [np.nan if is_missing(label_text(cell)) else cell for cell in matrix.flat]
            matrix = np.array(cells, object).reshape(matrix.shape)
        matrix = matrix if matrix.dtype.kind == "f" else matrix.astype(float)
    except (TypeError, ValueError):
        raise InputError(f"{argument}: features and scores must be numbers") from None
    require(~np.isinf(matrix), argument, matrix, "must be finite")
    return matrix


def _numbers(argument: str, matrix: Array, names: Sequence[str] = ("",)) -> Columns:
    values = np.ascontiguousarray(_floats(argument, matrix).T, float)
    return Columns(names, values, (), _fault(argument, names))


def _check_alignment(*columns: Any) -> None:
    """Refuse unlike pandas indexes, since rows are paired by position and not by index."""
    indexes = [x.index for x in columns if hasattr(getattr(x, "index", None), "equals")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise InputError("the pandas indexes differ; align the columns, or pass their .to_numpy()")


def _named_matrix(
    argument: str, values: Any, others: Sequence[Any], prefix: str = "x"
) -> tuple[list[str], Array]:
    """Return the names and the values of columns. A mapping or a data frame has its own names."""
    if not (isinstance(values, Mapping) or hasattr(values, "columns")):
        _check_alignment(values, *others)
        matrix, name = _matrix(argument, values), getattr(values, "name", None)
        numbered = [f"{prefix}{column}" for column in range(matrix.shape[1])]
        return numbered if name is None else [str(name)], matrix
    # Arrow's tables have `column_names`, and the frames of pandas and Polars have `columns`.
    is_arrow = hasattr(type(values), "column_names")
    names = list(values.column_names if is_arrow else getattr(values, "columns", values))
    columns = [values[name] for name in names]
    _check_alignment(*columns, *others)
    arrays = [_matrix(argument, column) for column in columns]
    if not arrays or any(array.shape != (len(arrays[0]), 1) for array in arrays):
        raise FieldError(argument, None, "needs one column for each name, all equally long")
    if len({array.dtype for array in arrays}) > 1:
        arrays = [array.astype(object) for array in arrays]
    return list(map(str, names)), np.hstack(arrays)


def _label_speller(scoring: Scoring) -> Callable[[object], str]:
    return _exact_text if scoring.exact_labels else label_text


def _results(
    argument: str, names: Sequence[str], matrix: Array, scoring: Scoring, spellings: Spellings
) -> Columns:
    if scoring.kind == "probabilities":
        if len(names) < 2:
            raise FieldError(argument, None, "needs a column for each class, so at least two")
        codes = winner_codes(_floats(argument, matrix).T)[None]
        return Columns([argument], codes, ["", *names], _fault(argument, [""]))
    if scoring.threshold is not None:
        codes = threshold_codes(_floats(argument, matrix).T, scoring.threshold)
        return Columns(names, codes, THRESHOLD_TEXTS, _fault(argument, names))
    if scoring.kind in ("classes", "correct"):
        return _texts(argument, matrix, _label_speller(scoring), names, spellings)
    if scoring.kind == "ranking":
        return Columns(names, _floats(argument, matrix).T, (), _fault(argument, names))
    return _numbers(argument, matrix, names)


def _details(role: Role, values: Any, rows: int, scoring: Scoring) -> dict[Detail, Columns]:
    """Return the columns of an argument that describes the rows."""
    argument = "labels" if role == "label" else role
    matrix = _matrix(argument, values)
    if len(matrix) != rows or (matrix.shape[1] > 1 and role not in ("by", "folds")):
        what = {"label": "one label", "by": "a group"}.get(role, "one value")
        raise FieldError(argument, None, f"needs {what} for each of the {rows} rows")
    if role == "count":
        return {(role, 0): _numbers(argument, matrix, [argument])}
    spellers = {"label": _label_speller(scoring), "id": _id_text, "cluster": _id_text}
    text = spellers.get(role, _group_text)
    return {
        (role, i): _texts(argument, column[:, None], text, [argument])
        for i, column in enumerate(matrix.T)
    }


def make_scoring(
    positive: object = None, threshold: object = None, exact_labels: bool = False
) -> Scoring:
    """Return the `Scoring` for a program's positive label and threshold, which may be "70%"."""
    if isinstance(threshold, str):
        threshold = _THRESHOLD.parse(threshold)
    if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
        raise FieldError("threshold", threshold, _THRESHOLD.rule)
    scoring = Scoring(
        threshold=None if threshold is None else float(threshold),
        exact_labels=exact_labels,
        missing=None,
        skip_incomplete=None,
    )
    return scoring._replace(
        positive=None if positive is None else _label_speller(scoring)(positive)
    )


def results_from_arrays(
    results: Any,
    scoring: Scoring,
    remarks: Remarks,
    *,
    labels: Any = None,
    by: Any = None,
    cluster: Any = None,
    count: Any = None,
    folds: Any = None,
    name: Any = None,
    id: Any = None,
) -> TestSet:
    """Return the test set that a program holds in lists, arrays or pandas objects.

    `results` is a column, a matrix with a column for each model, or a mapping or a data frame that
    names its columns. `scoring.kind` says what they hold. Probabilities with no names are those of
    the classes 0, 1, 2, ... Each other argument has a value for each row, and means what the option
    of the same name does; `by` and `folds` may have several columns.
    """
    check_scoring(scoring, labels is not None)
    given: dict[Role, Any] = {"label": labels, "by": by, "cluster": cluster, "count": count}
    given |= {"folds": folds, "name": name, "id": id}
    argument = "predictions" if scoring.kind in ("classes", "ranking") else scoring.kind
    prefix = "" if scoring.kind == "probabilities" else "x"
    names, matrix = _named_matrix(argument, results, list(given.values()), prefix)
    check_size(argument, *matrix.shape)
    details: dict[Detail, Columns] = {}
    for role, values in given.items():
        details |= {} if values is None else _details(role, values, len(matrix), scoring)
    columns = _results(argument, names, matrix, scoring, Spellings())
    return assemble(
        [Sheet(argument, np.arange(len(matrix)), columns, details, {})], scoring, remarks
    )


def _single_rules(
    parts: Mapping[str, Array],
    details: Mapping[Detail, Columns],
    scoring: Scoring,
    remarks: Remarks,
) -> RuleClass:
    names, spellings = [f"x{i}" for i in range(parts["values"].shape[1])], Spellings()
    columns = {
        name: _results(name, names, part, scoring, spellings) for name, part in parts.items()
    }
    texts = max((each.texts for each in columns.values()), key=len)
    labelled, *unlabelled = (
        Sheet(name, np.arange(each.size), each._replace(texts=texts), {}, {})
        for name, each in columns.items()
    )
    test = unlabelled[0] if unlabelled else None
    test_set = assemble([labelled._replace(details=details)], scoring, remarks, unlabelled=test)
    return Predictions(test_set.predicted)


def _rules_of_features(
    rule_class: str, parts: Mapping[str, Array], truth: Columns, scoring: Scoring, remarks: Remarks
) -> RuleClass:
    features = np.vstack([_floats(name, part) for name, part in parts.items()]).astype(float)
    require(~np.isnan(features), "values", features, "must be finite")
    is_true = np.ones(len(truth.texts), bool)
    missing = missing_spellings(truth.texts, is_true, scoring.positive)
    needed = Needed(truth, missing[truth.values], "fill it in, or leave its row out")
    complete_rows([needed], False, "labels", np.arange(truth.size), remarks)
    classes = Classes(
        truth.texts, is_true, missing, "exact" if scoring.exact_labels else "any case"
    )
    positive = two_sides(classes, scoring.positive, lambda *broken: FieldError("label", *broken))
    classes.report(remarks)
    names = [f"x{column}" for column in range(features.shape[1])]
    is_positive = classes.codes[truth.values[0]] == positive
    return make_rules(rule_class, features, is_positive, names, classes.sides(positive), {})


def rules_from_arrays(
    values: Any,
    labels: Any,
    rule_class: str | None,
    test: Any,
    positive: object,
    threshold: float | None = None,
    *,
    exact_labels: bool = False,
    remarks: Remarks | None = None,
) -> RuleClass:
    """Return the rules of a class on features, or with no class, the columns as single rules.

    Unless `remarks` are given, conditions become warnings and other notes are dropped.
    """
    remarks = remarks or Remarks(note=lambda message: None)
    scoring = make_scoring(positive, threshold, exact_labels)._replace(against_rest=True)
    parts = {"values": _matrix("values", values)}
    rows, width = parts["values"].shape
    details = _details("label", labels, rows, scoring)
    if test is not None:
        parts["test"] = _matrix("test", test)
        if parts["test"].shape[1] != width:
            raise FieldError("test", None, "must have the same columns as {values}")
    check_size("values", sum(map(len, parts.values())), width)
    if rule_class is None:
        return _single_rules(parts, details, scoring, remarks)
    if threshold is not None:
        raise FieldError("threshold", None, "is for scores, and conflicts with {rule_class}")
    if rule_class not in ON_SAMPLES:
        raise FieldError("rule_class", rule_class, f"must be one of {', '.join(ON_SAMPLES)}")
    if rule_class != "stumps" and width > 1:
        raise FieldError("rule_class", rule_class, "takes one feature")
    return _rules_of_features(rule_class, parts, details["label", 0], scoring, remarks)
