"""What a fitted model gives a training bound: its class, its errors, and what would do better."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from ..bounds.occam import holdout
from ..bounds.targets import RISK
from ..errors import FieldError, quote
from ..models import FittedModel, count_errors, feature_columns, inspect_model, load_model
from ..numerics.rounding import round_up
from ..remarks import Remarks
from ..rows.results import Results
from ..table.source import read_whole
from .files import Reading, SampleSpec

_TRY_FIT = "vcbound fit trains a model on the same examples, and nearly always proves more."


class ModelSource(NamedTuple):
    """The file of a fitted model, and what the user has said about it."""

    path: str
    reading: Reading
    unpickle: bool = False
    n_features: int | None = None
    n_classes: int | None = None
    examples: SampleSpec | None = None  # The file of its training examples.


class ModelCase(NamedTuple):
    """A fitted model, and how it does on its examples. Without them, N is 0."""

    fitted: FittedModel
    N: int = 0
    errors: int = 0
    commonest: tuple[str, int] = ("", 0)  # The commonest label, and how many examples have it.


def score_on_examples(fitted: FittedModel, X: Any, y: Any, columns: int) -> ModelCase:
    """Count a model's errors. It could have used any of the data's `columns`, so all count."""
    N, errors = count_errors(fitted, X, y)
    if fitted.n_features is None:
        fitted = replace(fitted, n_features=max(columns, fitted.features))
    (commonest,) = Counter(map(str, np.ravel(y).tolist())).most_common(1)
    return ModelCase(fitted, N, errors, commonest)


def _score_on_file(fitted: FittedModel, spec: SampleSpec, reading: Reading) -> ModelCase:
    from ..data.example_file import read_examples

    model = fitted.structure
    columns: list[str] = []

    def choose(names: Sequence[str]) -> Sequence[int]:
        columns.extend(names)
        if model.feature_names and reading.has_header:
            return feature_columns(model.feature_names, names)
        if len(names) > model.features:
            rule = (
                f"has {len(names)} columns besides the label, but the model takes "
                f"{model.features} and does not name them; leave out the others with {{ignore}}"
            )
            raise FieldError("data", spec.path, rule)
        return range(len(names))

    examples = read_examples(spec, reading, choose)
    return score_on_examples(fitted, examples.features, examples.labels, len(columns))


def read_model(source: ModelSource) -> ModelCase:
    """Open a model's file, find its class, and count its errors if its examples are given."""
    reading = source.reading
    if source.examples and source.path == source.examples.path == "-":
        raise FieldError("data", "-", "standard input can be read only once")
    data = read_whole(source.path, reading)
    model = load_model(data, source.path, unpickle=source.unpickle, note=reading.note)
    fitted = inspect_model(model, n_features=source.n_features, n_classes=source.n_classes)
    if source.examples is None:
        return ModelCase(fitted)
    return _score_on_file(fitted, source.examples, reading)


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
