"""What a fitted model gives a training bound: its class, its errors, and what would do better."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ..bounds.method import RISK
from ..bounds.occam import holdout
from ..data.labels import label_key
from ..data.samples import SampleSpec, feature_numbers, read_sample
from ..errors import FieldError, InputError, quote
from ..models.features import check_examples, feature_columns
from ..models.inspection import FittedModel
from ..models.structure import Structure, predictions, quiet
from ..numerics.arrays import Array
from ..numerics.rounding import round_up
from ..remarks import Remarks
from ..rows.results import Results
from ..table.cells import is_always_missing
from ..table.source import Reading
from ..table.table import learn_decimal_mark

_UNKNOWN = -1  # The code of a label that the model cannot predict.
_NO_BLANKS = (
    "fill them as in training, which keeps the bound true only if the filling was fixed before the "
    "examples were seen"
)
_TRY_FIT = "vcbound fit trains a model on the same examples, and nearly always proves more."


class ModelCase(NamedTuple):
    """A fitted model, and how it does on its examples. Without them, N is 0."""

    fitted: FittedModel
    N: int = 0
    errors: int = 0
    commonest: tuple[str, int] = ("", 0)  # The commonest label, and how many examples have it.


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


def _label_codes(model: Structure, y: Any, classes: int) -> Array:
    """Each true label's position among the model's labels, or _UNKNOWN.

    Labels are matched by spelling alone, never by what would give fewer errors. An exact match
    comes first. Failing that, 1.0 and true match 1, and Yes matches yes, unless the model has two
    labels that the text could mean.
    """
    labels = _as_array(y, "the labels")
    if labels.ndim == 0 or labels.size == 0 or labels.size != len(labels):
        raise InputError("there must be at least one example, and one label for each example")
    texts, known = list(map(str, labels.ravel().tolist())), list(map(str, model.labels.tolist()))
    keys, codes = list(map(label_key, known)), {}
    for text in dict.fromkeys(texts):
        key = label_key(text)
        if text in known:
            codes[text] = known.index(text)
        elif key and keys.count(key) == 1:
            codes[text] = keys.index(key)
        elif key is None or text in ("None", "<NA>"):
            raise InputError(f"example {texts.index(text) + 1} has no label")
    unknown = [text for text in dict.fromkeys(texts) if text not in codes]
    if codes and len(unknown) <= classes - len(known):
        return np.array([codes.get(text, _UNKNOWN) for text in texts])
    if not model.names_its_labels:
        rule = (
            f"is not a class number: the booster knows its classes only as 0 to {len(known) - 1}, "
            "so give each label the number that it had in training"
        )
        raise FieldError("label", unknown[0], rule)
    shown = ", ".join(map(quote, known[:4])) + (", ..." if len(known) > 4 else "")
    shown = shown.replace("{", "{ ")  # In a rule, braces would name an option.
    rule = f"is not one of the model's labels ({shown}); spell the labels as in training"
    remedy = ", or raise {n_classes} if it is a further one" if codes else ""
    raise FieldError("label", unknown[0], rule + remedy)


def count_errors(fitted: FittedModel, X: Any, y: Any) -> tuple[int, int]:
    """Return the number of examples, and how many of them the model gets wrong.

    X is an array with NaN for missing values, a data frame or a sparse matrix. Columns are matched
    by name if both they and the model have names, and otherwise in order. y holds the model's
    labels, as values or as text.
    """
    model = fitted.structure
    X, truth = _model_columns(model, X), _label_codes(model, y, fitted.classes)
    if X.shape[0] != truth.size:
        raise InputError(f"there are {X.shape[0]} rows of features but {truth.size} labels")
    predicted = predictions(model, X, _NO_BLANKS)
    if predicted.shape != truth.shape or not np.isin(predicted, model.labels).all():
        raise InputError("the model does not predict one of its labels for each example")
    return truth.size, int(np.sum((truth == _UNKNOWN) | (predicted != model.labels[truth])))


def score_model(fitted: FittedModel, X: Any, y: Any, columns: int) -> ModelCase:
    """Count a model's errors. It could have used any of the data's `columns`, so all count."""
    N, errors = count_errors(fitted, X, y)
    if fitted.n_features is None:
        fitted = fitted._replace(n_features=max(columns, fitted.features))
    (commonest,) = Counter(map(str, np.ravel(y).tolist())).most_common(1)
    return ModelCase(fitted, N, errors, commonest)


def score_on_file(fitted: FittedModel, spec: SampleSpec, reading: Reading) -> ModelCase:
    """Count a model's errors on the examples in a file."""
    model, examples = fitted.structure, read_sample(spec, reading)
    check_examples(examples)
    features, (label,) = examples.results, examples.having("label")
    if model.feature_names and reading.has_header:
        features = [features[i] for i in feature_columns(model.feature_names, examples.names)]
    elif len(features) > model.features:
        rule = (
            f"has {len(features)} columns besides the label, but the model takes "
            f"{model.features} and does not name them; leave out the others with {{ignore}}"
        )
        raise FieldError("data", spec.path, rule)
    rule = "is missing; give exactly the examples that the model was fitted to"
    label.refuse(label.map(is_always_missing), rule)
    learn_decimal_mark(features)
    remedy = ", or save the numbers that the model was given in training"
    X = np.column_stack([feature_numbers(column, remedy) for column in features])
    return score_model(fitted, X, label.texts(), len(examples.results))


def note_if_useless(case: ModelCase, claim: Results, remarks: Remarks) -> None:
    """Say so if a model's claim is vacuous, or no better than a rule that ignores the features."""
    bound, (label, count) = claim.bound[0], case.commonest
    if bound >= 1:
        remarks.note(f"This bound proves nothing. {_TRY_FIT}")
    elif case.N and claim.target[0] == RISK:
        constant = holdout(case.N, case.N - count, -np.log(claim.epsilon[:1]))
        if bound >= constant[0]:
            remarks.note(
                "This bound is no better than always predicting the commonest label, "
                f"{quote(label)}, for which these examples prove {round_up(constant, 4)[0]:g}. "
                + _TRY_FIT
            )
