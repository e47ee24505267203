"""What `holdout`, `difference` and `threshold` share: statements that hold all together."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..bounds.question import Question, Request
from ..complexity.base import Complexity
from ..errors import FieldError
from ..evidence.base import Evidence
from ..evidence.holdout import HoldoutScore, MetricScore
from ..evidence.metrics import (
    METRICS,
    RELEASED_METRICS,
    UNIT_RANGE,
    UNIT_TITLES,
    in_units,
    spell_range,
)
from ..evidence.results import Losses, Scoring, TestSet
from ..inputs.case import Inputs
from ..inputs.quantities import DEFAULT_EPSILON
from ..inputs.sources import Arrays
from ..numerics.arrays import Array
from ..numerics.columns import constant_column
from ..problem import Problem, complexity_kinds
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.bound_columns import columns, input_columns
from ..rows.columns import Column
from ..rows.results import Results, concatenate
from ..rows.schema import RowSchema, column_of
from ..solve.evaluate import evaluate
from .runs import Run

# Each statement on a sample of losses takes some hundredths of a second.
MAX_SLOW_STATEMENTS = 10**4


class Asked(NamedTuple):
    """What the user wants to know of a test set."""

    metrics: Sequence[str] = ()  # Names from `metric_names`. By default the results decide.
    side: str | None = None  # In the metric's units.
    case: Mapping[str, object] = {}  # Epsilon, and what a model cost to choose.
    anytime: bool = False
    all_pairs: bool = False

    def check(self, scoring: Scoring, given: Mapping[str, bool]) -> None:
        """Refuse what no bound covers. `given` says if there are `by`, `cluster` and `folds`."""
        special = [name for name in ("folds", "cluster") if given[name]]
        special += ["anytime"] * self.anytime
        if len(special) > 1 and special[0] == "folds":
            raise FieldError("folds", None, f"does not go with {{{special[1]}}}")
        if self.anytime and given["by"]:
            rule = (
                "does not go with {anytime}, since a group that appears later would not have been "
                "paid for; test each group in a run of its own, and divide {epsilon} among them"
            )
            raise FieldError("by", None, rule)
        is_numeric = scoring.kind in ("loss", "score")
        for name in self.metrics:
            if is_numeric and name != scoring.kind:
                rule = f"does not go with {{{scoring.kind}}}, whose mean is the metric"
                raise FieldError("metric", name, rule)
            if name in ("loss", "score") and not is_numeric:
                raise FieldError("metric", name, f"needs columns of numbers, given as {{{name}}}")
            if special and METRICS[name].method:
                rule = f"has no bound with {{{special[0]}}}; recall and precision have one"
                raise FieldError("metric", name, rule)
        if is_numeric and given["folds"]:
            rule = f"counts errors, so it does not go with {{{scoring.kind}}}"
            raise FieldError("folds", None, rule)


def check_slow_statements(count: int) -> None:
    if count > MAX_SLOW_STATEMENTS:
        rule = (
            f"makes {count:,} statements, and this method takes at most {MAX_SLOW_STATEMENTS:,}; "
            "ask for fewer models, groups or classes"
        )
        raise FieldError("predictions", None, rule)


def from_numbers(
    request: Request, inputs: Mapping[str, object], parts: int, remarks: Remarks
) -> tuple[Question, Results]:
    """Return the rows of some cases that numbers give. Each has 1/`parts` of epsilon."""
    statements = Arrays(inputs)
    statements.parts = parts
    rows = concatenate(list((run := Run(request, statements, remarks)).rows()))
    share = rows.details.get("epsilon_share", rows.epsilon)
    return run.question, rows.noting({"epsilon_share": share})


def from_evidence(
    question: Question,
    evidence: Evidence,
    case: Mapping[str, object],
    parts: int,
    complexity: Complexity | None = None,
) -> Results:
    """Return the rows of evidence that only data can give. Each has 1/`parts` of epsilon."""
    size = evidence.N.size
    inputs: Inputs = {name: x.repeat(size) for name, x in Arrays(case).flat.items()}
    complexity = complexity or complexity_kinds(inputs)[0].parse(inputs)
    problem = Problem(evidence, complexity, inputs.get("epsilon", DEFAULT_EPSILON))
    rows = evaluate(question, problem.sharing(parts)).replace(given=dict(inputs))
    return rows.noting({"epsilon_share": rows.details.get("epsilon_share", rows.epsilon / parts)})


def value_range(test_set: TestSet) -> tuple[float, float]:
    """Return the least and the greatest value that the metric can take."""
    results = test_set.results
    return (results.low, results.high) if isinstance(results, Losses) else UNIT_RANGE


def named(rows: Results, names: Mapping[str, Array], remark: str) -> Results:
    """Return the rows with each statement's names. `remark` says how predictions were scored."""
    cautions = rows.detail("caution", object)
    if remark:
        cautions = np.array([f"{text} Scored as: {remark}.".lstrip() for text in cautions], object)
    details = {title: column[rows.case] for title, column in names.items()}
    return rows.noting(details | {"caution": cautions})


def statement_answer(
    question: Question,
    rows: Results,
    remarks: Remarks,
    *,
    kind: type[Evidence] | None = None,
    ends: tuple[float, float] = UNIT_RANGE,
    extra: Sequence[Column[Results]] = (),
) -> BoundAnswer:
    """Return the answer of `holdout` for rows of losses, with their metrics' own units added.

    The rows' details name each `model`, `group`, `class` and `metric`, and may count the `errors`.
    By default the metrics decide the `kind` of row. `extra` columns come last.
    """
    metrics = rows.details["metric"]
    kind = kind or (HoldoutScore if set(metrics) <= {*RELEASED_METRICS} else MetricScore)
    titles = "lower" * bool(question.side or not np.isnan(rows.lower).all())
    shown = columns(f"{titles} model group class metric errors epsilon_share")
    shown += input_columns(rows.given)
    if kind is not HoldoutScore:
        rows = rows.noting(in_units(metrics, rows.r1, rows.lower, rows.bound, ends))
        shown += [column_of(kind, title) for title in UNIT_TITLES.split()]
    if "range" in kind.signature:
        rows = rows.noting({"range": constant_column(spell_range(ends), len(rows))})
        shown += columns("range rows" if kind.is_clustered else "range")
    schema = RowSchema(kind, question, [*shown, *extra])
    schema.show_limits_of(rows)
    return BoundAnswer(question, schema, [rows], remarks)
