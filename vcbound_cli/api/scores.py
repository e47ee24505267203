"""Bounds from the predictions of models on a test set. The statements of a run share epsilon."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..bounds.question import Question, Request
from ..errors import FieldError, InputError
from ..evidence.holdout import HoldoutScore
from ..evidence.pair import Pair
from ..evidence.predicted import Predicted
from ..evidence.tally import METRICS, Groups, disagreements, tally
from ..inputs.sources import Arrays
from ..numerics.arrays import Array
from ..numerics.columns import same
from ..problem import one_rule
from ..remarks import Note, Remarks
from ..rows.answer import BoundAnswer
from ..rows.bound_columns import columns, input_columns
from ..rows.results import Results, concatenate
from ..rows.schema import RowSchema
from .runs import Run

if TYPE_CHECKING:
    from .files import RuleSource

Remark = Callable[[Note], None]


def _together(
    request: Request, inputs: Mapping[str, object], remark: Remark
) -> tuple[Question, Results]:
    statements = Arrays(inputs)
    statements.parts = statements.size
    rows = concatenate(list((run := Run(request, statements, Remarks(remark))).rows()))
    share = rows.details.get("epsilon_share", rows.epsilon)
    return run.question, rows.noting({"epsilon_share": share})


def _named(rows: Results, names: Mapping[str, Array], predicted: Predicted) -> Results:
    names = {title: column[rows.case] for title, column in names.items()}
    return rows.noting(
        names | {"caution": same(predicted.remark and f"Scored as: {predicted.remark}.", len(rows))}
    )


def score_models(
    predicted: Predicted,
    metrics: Sequence[str],
    groups: Groups | None,
    side: str | None,
    case: Mapping[str, object],
    remark: Remark,
) -> tuple[Question, Results]:
    """`case` may give epsilon, and what a model cost to choose."""
    counts = tally(predicted, metrics or ["error"], groups, predicted.is_named)
    if predicted.is_named and not predicted.remark and set(counts.metric) == {"error"}:
        remark(FieldError("positive", None, "has no effect on the error rate; see {metric}"))
    empty = counts.examples == 0  # One example, wrong, gives the same bound: 1.
    sizes = {"N": counts.examples + empty, "errors": counts.errors + empty}
    question, rows = _together(Request(["occam"], side=side), {**one_rule(case), **sizes}, remark)
    rows = rows.emptied(empty)
    for i in np.flatnonzero(empty)[:5]:
        where = ", ".join(filter(None, (counts.model[i], counts.group[i], counts.label[i])))
        among = METRICS[counts.metric[i]][1]
        remark(InputError(f"{where}: there are no {among}, so {counts.metric[i]} has the bound 1"))
    names = {"model": counts.model, "group": counts.group, "class": counts.label}
    return question, _named(
        rows, names | {"metric": counts.metric, "errors": counts.errors}, predicted
    )


def compare_models(
    request: Request, predicted: Predicted, case: Mapping[str, object], remark: Remark
) -> tuple[Question, Results]:
    """The first model is A, and each of the others is B in turn."""
    only_a, only_b = disagreements(predicted)
    counts = {"N": predicted.truth.size, "only_a": only_a, "only_b": only_b}
    question, rows = _together(request, {**case, **counts}, remark)
    names = {
        "model_a": same(predicted.names[0], only_a.size),
        "model_b": np.array(predicted.names[1:], object),
    }
    return question, _named(rows, names, predicted)


def answer_holdout(
    source: RuleSource,
    metrics: Sequence[str],
    side: str | None,
    case: Mapping[str, object],
    remarks: Remarks,
) -> BoundAnswer:
    """Bound each model's rates on a file of predictions."""
    from ..read.prediction_file import read_predictions

    predicted, groups = read_predictions(source.spec, source.threshold, source.reading, merge=False)
    question, rows = score_models(predicted, metrics, groups, side, case, remarks.note)
    extra = columns("model group class metric errors epsilon_share") + input_columns(case)
    return BoundAnswer(question, RowSchema(HoldoutScore, question, extra), [rows], remarks)


def answer_difference(
    request: Request, source: RuleSource, case: Mapping[str, object], remarks: Remarks
) -> BoundAnswer:
    """Compare the first model in a file of predictions with each of the others."""
    from ..read.prediction_file import read_predictions

    predicted, _ = read_predictions(source.spec, source.threshold, source.reading)
    question, rows = compare_models(request, predicted, case, remarks.note)
    extra = columns("model_a model_b epsilon_share" if len(rows) > 1 else "model_a model_b")
    return BoundAnswer(question, RowSchema(Pair, question, extra), [rows], remarks)
