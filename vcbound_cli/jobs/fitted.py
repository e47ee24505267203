"""What a fitted model gives a training bound: its class, its errors, and what would do better."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..bounds.method import RISK
from ..bounds.occam import holdout
from ..data.samples import SampleSpec, feature_numbers, read_sample
from ..errors import FieldError, quote
from ..models import FittedModel, count_errors, feature_columns
from ..numerics.rounding import round_up
from ..remarks import Remarks
from ..rows.results import Results
from ..table.missing import is_always_missing
from ..table.source import Reading
from ..table.table import learn_decimal_mark
from .features import check_examples, examples_of_arrays

_TRY_FIT = "vcbound fit trains a model on the same examples, and nearly always proves more."


class ModelCase(NamedTuple):
    """A fitted model, and how it does on its examples. Without them, N is 0."""

    fitted: FittedModel
    N: int = 0
    errors: int = 0
    commonest: tuple[str, int] = ("", 0)  # The commonest label, and how many examples have it.


def _score(fitted: FittedModel, X: Any, y: Any, columns: int) -> ModelCase:
    """Count a model's errors. It could have used any of the data's `columns`, so all count."""
    N, errors = count_errors(fitted, X, y)
    if fitted.n_features is None:
        fitted = replace(fitted, n_features=max(columns, fitted.features))
    (commonest,) = Counter(map(str, np.ravel(y).tolist())).most_common(1)
    return ModelCase(fitted, N, errors, commonest)


def score_on_arrays(fitted: FittedModel, X: Any, y: Any, reading: Reading) -> ModelCase:
    """Count a model's errors on a program's examples."""
    case = _score(fitted, X, y, len(getattr(X, "columns", ())))
    check_examples(examples_of_arrays(X, y, reading))
    return case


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
    return _score(fitted, X, label.texts(), len(examples.results))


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
