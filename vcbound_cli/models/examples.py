"""Running a model on labelled examples, to count its errors."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..data.labels import label_key
from ..errors import FieldError, InputError, quote, suggest
from ..numerics.arrays import Array
from .inspection import FittedModel
from .structure import Structure, first_line, quiet

_UNKNOWN = -1  # The code of a label that the model cannot predict.


def count_errors(fitted: FittedModel, X: Any, y: Any) -> tuple[int, int]:
    """Return the number of examples, and how many of them the model gets wrong.

    X is an array with NaN for missing values, a data frame or a sparse matrix. Columns are matched
    by name if both they and the model have names, and otherwise in order. y holds the model's
    labels, as values or as text.
    """
    model = fitted.structure
    table, truth = _model_columns(model, X), _label_codes(model, y, fitted.classes)
    N = table.shape[0]
    if len(truth) != N:
        raise InputError(f"there are {N} rows of features but {len(truth)} labels")
    is_right = (truth != _UNKNOWN) & (_predict(model, table) == model.labels[truth])
    return N, N - int(is_right.sum())


def feature_columns(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """The positions of a model's `wanted` features among the data's columns, in that order."""
    exact, loose = defaultdict(list), defaultdict(list)
    for position, name in enumerate(names):
        exact[name].append(position)
        loose[_loose_name(name)].append(position)
    positions = []
    for name in wanted:
        found = exact.get(name) or loose.get(_loose_name(name))
        if not found:
            hint = suggest(name, set(names) - set(wanted))
            raise InputError(f"the data have no column for the model's feature {quote(name)}{hint}")
        if len(found) > 1:
            raise InputError(f"the data have {len(found)} columns for the feature {quote(name)}")
        positions.append(found[0])
    if len(set(positions)) < len(positions):
        raise InputError("two of the model's features match one column: spell the names exactly")
    return positions


def _loose_name(name: str) -> str:
    """Ignore case and spaces. LightGBM stores those as underscores, in set_feature_names."""
    return re.sub(r"\s", "_", name).strip("_").casefold()


def _model_columns(model: Structure, X: Any) -> Any:
    """X with the model's columns in the model's order, in a form that every library takes."""
    names = list(getattr(X, "columns", ()))
    if model.feature_names and names and all(isinstance(name, str) for name in names):
        return X[[names[position] for position in feature_columns(model.feature_names, names)]]
    if hasattr(X, "tocsr"):
        from scipy.sparse import csr_matrix

        X = csr_matrix(X)
    elif not hasattr(X, "columns"):
        X = _as_array(X, "the features")
    if len(X.shape) != 2:
        raise InputError("the features must be a table, with a row for each example")
    if X.shape[1] != model.features:
        raise InputError(
            f"the model takes {model.features} features, but the data have {X.shape[1]} besides "
            "the label: give exactly the columns that it was fitted to, in the same order"
        )
    return X


def _as_array(values: Any, what: str) -> Array:
    try:
        with quiet():
            return np.asarray(values)
    except ValueError:
        raise InputError(f"{what} have rows of different lengths") from None


def _predict(model: Structure, table: Any) -> Array:
    try:
        with quiet():
            predicted = np.asarray(model.predict(table))
    except InputError:
        raise
    except Exception as error:  # Each library has its own exceptions for data that it rejects.
        reason = first_line(error)
        if "NaN" in reason:
            reason = (
                "it takes no missing values; fill them as in training, which keeps the bound true "
                "only if the filling was fixed before the examples were seen"
            )
        raise InputError(f"the model cannot predict on these data: {reason}") from None
    if predicted.shape != table.shape[:1] or not np.isin(predicted, model.labels).all():
        raise InputError("the model does not predict one of its labels for each example")
    return predicted


def _label_codes(model: Structure, y: Any, classes: int) -> Array:
    """Each true label's position among the model's labels, or _UNKNOWN."""
    labels = _as_array(y, "the labels")
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or labels.size == 0:
        raise InputError("there must be at least one example, and one label for each example")
    texts = list(map(str, labels.tolist()))
    find = _label_finder(model.labels)
    codes = {text: find(text) for text in dict.fromkeys(texts)}
    unknown = [text for text, code in codes.items() if code == _UNKNOWN]
    for text in unknown:
        if label_key(text) is None or text in ("None", "<NA>"):
            raise InputError(f"example {texts.index(text) + 1} has no label")
    if len(unknown) == len(codes) or len(unknown) > classes - len(model.labels):
        raise _unknown_label(model, unknown[0], len(unknown) < len(codes))
    return np.array([codes[text] for text in texts])


def _label_finder(labels: Array) -> Callable[[str], int]:
    """Match a text to a label by spelling alone, never by what would give fewer errors.

    An exact match comes first. Failing that, 1.0 and true match 1, and Yes matches yes, unless the
    model has two labels that the text could mean.
    """
    exact = {str(label): code for code, label in enumerate(labels.tolist())}
    loose = defaultdict(list)
    for text, code in exact.items():
        loose[_loose_key(text)].append(code)

    def find(text: str) -> int:
        key = _loose_key(text)
        similar = loose.get(key, []) if key is not None else []
        return exact.get(text, similar[0] if len(similar) == 1 else _UNKNOWN)

    return find


def _loose_key(text: str) -> str | None:
    key = label_key(text)
    return {"false": "0", "true": "1"}.get(key, key) if key else None


def _unknown_label(model: Structure, label: str, others_match: bool) -> InputError:
    if not model.names_its_labels:
        rule = (
            f"is not a class number: the booster knows its classes only as 0 to "
            f"{len(model.labels) - 1}, so give each label the number that it had in training"
        )
        return FieldError("label", label, rule)
    shown = [quote(str(known)) for known in model.labels[:4].tolist()]
    known = ", ".join(shown) + (", ..." if len(model.labels) > 4 else "")
    known = known.replace("{", "{ ")  # In a rule, braces would name an option.
    rule = f"is not one of the model's labels ({known}); spell the labels as in training"
    remedy = ", or raise {n_classes} if it is a further one" if others_match else ""
    return FieldError("label", label, rule + remedy)
