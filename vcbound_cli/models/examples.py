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
from .libraries import first_line, quiet

_UNKNOWN = -1  # The code of a label that the model cannot predict.


def count_errors(
    fitted: FittedModel,
    X: Any,
    y: Any,
    *,
    names: Sequence[str] | None = None,
    note: Callable[[str], None] = lambda message: None,
) -> tuple[int, int]:
    """Return the number of examples, and how many of them the model gets wrong.

    X is an array with NaN for missing values, a data frame or a sparse matrix. `names` names the
    columns of an array. Columns are matched by name if both they and the model have names, and
    otherwise in order. y holds the model's labels, as values or as text.
    """
    table = _model_columns(fitted, X, names, note)
    truth = _label_codes(fitted, y)
    N = table.shape[0]
    if len(truth) != N:
        raise InputError(f"there are {N} rows of features but {len(truth)} labels")
    predicted = _predict(fitted, table)
    is_right = (truth != _UNKNOWN) & (predicted == fitted.labels[truth])
    return N, N - int(is_right.sum())


def feature_columns(
    fitted: FittedModel, names: Sequence[str], note: Callable[[str], None] = lambda message: None
) -> list[int]:
    """The positions of the model's features among named columns, in the model's order.

    Leave the column of labels out of `names`.
    """
    if fitted.feature_names is None:
        _require_width(fitted, len(names))
        return list(range(len(names)))
    exact, loose = defaultdict(list), defaultdict(list)
    for position, name in enumerate(names):
        exact[name].append(position)
        loose[_loose_name(name)].append(position)
    positions = []
    for name in fitted.feature_names:
        found = exact.get(name) or loose.get(_loose_name(name))
        if not found:
            hint = suggest(name, set(names) - set(fitted.feature_names))
            raise InputError(f"the data have no column for the model's feature {quote(name)}{hint}")
        if len(found) > 1:
            raise InputError(f"the data have {len(found)} columns for the feature {quote(name)}")
        positions.append(found[0])
    if len(set(positions)) < len(positions):
        raise InputError("two of the model's features match one column: spell the names exactly")
    if unused := sorted(set(range(len(names))) - set(positions)):
        note(
            f"the model does not use {len(unused)} of the columns, such as "
            f"{quote(names[unused[0]])}; if its features were selected with these examples, the "
            "bound holds only if --n-features (n_features in Python) counts all the candidates"
        )
    return positions


def _loose_name(name: str) -> str:
    """Ignore case and spaces. LightGBM stores those as underscores, in set_feature_names."""
    return re.sub(r"\s", "_", name).strip("_").casefold()


def _require_width(fitted: FittedModel, columns: int) -> None:
    if columns != fitted.features:
        raise InputError(
            f"the model takes {fitted.features} features, but the data have {columns} besides the "
            "label: give exactly the columns that it was fitted to, in the same order"
        )


def _model_columns(
    fitted: FittedModel, X: Any, names: Sequence[str] | None, note: Callable[[str], None]
) -> Any:
    """X with the model's columns in the model's order, in a form that every library takes."""
    if hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns):
        names = list(X.columns)
        wanted = [names[position] for position in feature_columns(fitted, names, note)]
        return X if wanted == names else X[wanted]
    if hasattr(X, "tocsr"):
        from scipy.sparse import csr_matrix

        X = csr_matrix(X)
    elif not hasattr(X, "columns"):
        X = _as_array(X, "the features")
    if len(X.shape) != 2:
        raise InputError("the features must be a table, with a row for each example")
    if names is not None:
        return X[:, feature_columns(fitted, names, note)]
    _require_width(fitted, X.shape[1])
    return X


def _as_array(values: Any, what: str) -> Array:
    try:
        with quiet():
            return np.asarray(values)
    except ValueError:
        raise InputError(f"{what} have rows of different lengths") from None


def _predict(fitted: FittedModel, table: Any) -> Array:
    try:
        with quiet():
            predicted = np.asarray(fitted.predict(table))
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
    if predicted.shape != table.shape[:1] or not np.isin(predicted, fitted.labels).all():
        raise InputError("the model does not predict one of its labels for each example")
    return predicted


def _label_codes(fitted: FittedModel, y: Any) -> Array:
    """Each true label's position among the model's labels, or _UNKNOWN."""
    labels = _as_array(y, "the labels")
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    if labels.ndim != 1 or labels.size == 0:
        raise InputError("there must be at least one example, and one label for each example")
    texts = list(map(str, labels.tolist()))
    find = _label_finder(fitted.labels)
    codes = {text: find(text) for text in dict.fromkeys(texts)}
    unknown = [text for text, code in codes.items() if code == _UNKNOWN]
    for text in unknown:
        if label_key(text) is None or text in ("None", "<NA>"):
            raise InputError(f"example {texts.index(text) + 1} has no label")
    if len(unknown) == len(codes) or len(unknown) > fitted.classes - len(fitted.labels):
        raise _unknown_label(fitted, unknown[0], len(unknown) < len(codes))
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


def _unknown_label(fitted: FittedModel, label: str, others_match: bool) -> InputError:
    if not fitted.names_its_labels:
        rule = (
            f"is not a class number: the booster knows its classes only as 0 to "
            f"{len(fitted.labels) - 1}, so give each label the number that it had in training"
        )
        return FieldError("label", label, rule)
    shown = [quote(str(known)) for known in fitted.labels[:4].tolist()]
    known = ", ".join(shown) + ", ..." * (len(fitted.labels) > 4)
    known = known.replace("{", "{ ")  # In a rule, braces would name an option.
    rule = f"is not one of the model's labels ({known}); spell the labels as in training"
    remedy = ", or raise {n_classes} if it is a further one" if others_match else ""
    return FieldError("label", label, rule + remedy)
