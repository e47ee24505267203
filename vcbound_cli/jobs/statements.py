"""What the jobs on a test set share: statements that hold all together."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..bounds.question import Question
from ..bounds.ranked_scores import ByClass, rank_by_class
from ..complexity.base import Complexity
from ..data.tally import Statement
from ..errors import FieldError
from ..evidence.base import Evidence
from ..evidence.metrics import (
    ERROR_RATES,
    METRICS,
    REGRESSION_METRICS,
    UNIT_RANGE,
    UNIT_TITLES,
    in_units,
    spell_range,
)
from ..evidence.results import Predicted, Ranking, Scoring, TestSet
from ..evidence.test_sets import NAMES, HoldoutScore, MetricScore
from ..inputs.quantities import DEFAULT_EPSILON
from ..inputs.sources import Arrays
from ..numerics.arrays import Array
from ..numerics.columns import take
from ..problem import Problem, complexity_kinds
from ..remarks import Remarks, shown_everywhere
from ..rows.answer import BoundAnswer
from ..rows.columns import Column, columns, input_columns
from ..rows.results import Results
from ..rows.schema import RowSchema, column_of
from ..solve.evaluate import evaluate

# Each statement on a sample of losses takes some hundredths of a second.
MAX_SLOW_STATEMENTS = 10**4
_SCORED_AS = shown_everywhere("scored-as", "Scored as: {rule}.")


class Unread(NamedTuple):
    """A test set in files or in arrays, which is read only once the request has been checked."""

    scoring: Scoring  # As far as the options that name the results tell it.
    divisions: Collection[str]  # Those of `by`, `cluster` and `folds` that are given.
    read: Callable[[Scoring], TestSet]
    read_separately: Callable[[Scoring], list[TestSet]]  # Each model had examples of its own.


class Asked(NamedTuple):
    """What the user wants to know of a test set."""

    metrics: Sequence[str] = ()  # Names from `metric_names`. By default the results decide.
    side: str | None = None  # In the metric's units.
    case: Mapping[str, object] = {}  # Epsilon, and what a model cost to choose.
    anytime: bool = False
    all_pairs: bool = False
    has_gate: bool = False  # A decision will rest on the answer.

    def check(self, scoring: Scoring, divisions: Collection[str]) -> Scoring:
        """Refuse what no bound covers, and return how the results are to be read."""
        scoring = _with_measure(scoring, self.metrics)._replace(anytime=self.anytime)
        special = [name for name in ("folds", "cluster") if name in divisions]
        if self.anytime:
            special.append("anytime")
        if len(special) > 1 and special[0] == "folds":
            raise FieldError("folds", None, f"does not go with {{{special[1]}}}")
        if self.anytime and "by" in divisions:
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
        if (is_numeric or scoring.measure) and "folds" in special:
            numbers = scoring.measure or f"{{{scoring.kind}}}"
            raise FieldError("folds", None, f"counts errors, so it does not go with {numbers}")
        return scoring


def state_scoring(results: Predicted | Ranking, remarks: Remarks) -> None:
    """Say what the errors are of, if they are not of the predictions as they stand."""
    if results.remark:
        remarks.condition(_SCORED_AS.about(rule=results.remark))


def _with_measure(scoring: Scoring, metrics: Sequence[str]) -> Scoring:
    """Return how to read the predictions, which some metrics take for numbers or chances."""
    numeric = next((name for name in metrics if name in (*REGRESSION_METRICS, "brier")), None)
    if numeric is None:
        return scoring
    family = ("brier",) if numeric == "brier" else REGRESSION_METRICS
    if others := [name for name in metrics if name not in family]:
        rule = f"reads the predictions in another way than {others[0]}; ask for one at a time"
        raise FieldError("metric", numeric, rule)
    if scoring.kind != "classes":
        what = "probability of the positive label" if numeric == "brier" else "predicted numbers"
        rule = f"needs the truth, and each model's {what} in {{models}}"
        raise FieldError("metric", numeric, rule)
    if numeric == "brier":
        return scoring._replace(kind="chances", measure="brier")
    if scoring.positive is not None:
        raise FieldError("positive", None, f"does not go with {numeric}, which has no classes")
    if scoring.range is None:
        rule = "missing; give the least and the greatest true value that any example could have"
        raise FieldError("range", None, f"{rule}, as 0:100, and do not read them off the data")
    low, high = scoring.range
    if {"mse", "rmse"} & {*metrics} and not 1e-100 <= high - low <= 1e100:
        rule = "must be from 1e-100 to 1e100 wide, so that errors can be squared; use other units"
        raise FieldError("range", spell_range(scoring.range), rule)
    return scoring._replace(kind="values", measure=numeric)


def check_statements(count: int, most: int = MAX_SLOW_STATEMENTS, remedy: str = "") -> None:
    if count > most:
        rule = f"makes {count:,} statements, and this method takes at most {most:,}; {remedy}"
        raise FieldError("predictions", None, f"{rule}ask for fewer models, groups or classes")


def ranked_samples(test_set: TestSet, metric: str) -> Iterator[tuple[Statement, ByClass]]:
    """Yield a statement on each model's raw scores in each group, with those scores."""
    ranking = test_set.results
    assert isinstance(ranking, Ranking)
    check_statements(len(ranking.names) * len(test_set.group_names))
    for model, scores in zip(ranking.names, ranking.scores, strict=True):
        for group, rows in zip(test_set.group_names, test_set.members, strict=True):
            counts = None if test_set.counts is None else test_set.counts[rows]
            ranked = rank_by_class(scores[rows], ranking.truth[rows], counts)
            yield Statement(model, group, ranking.labels[1], metric), ranked


def from_evidence(
    question: Question,
    evidence: Evidence,
    case: Mapping[str, object],
    parts: int,
    complexity: Complexity | None = None,
) -> Results:
    """Return the rows of evidence that only data can give. Each has 1/`parts` of epsilon."""
    inputs = {name: x.repeat(evidence.N.size) for name, x in Arrays(case).flat.items()}
    complexity = complexity or complexity_kinds(inputs)[0].parse(inputs)
    problem = Problem(evidence, complexity, inputs.get("epsilon", DEFAULT_EPSILON))
    rows = evaluate(question, problem.sharing(parts)).replace(given=inputs)
    return rows.noting({"epsilon_share": rows.details.get("epsilon_share", rows.epsilon / parts)})


def named(
    rows: Results, about: Sequence[Sequence[str]], details: Mapping[str, Array], titles: str = NAMES
) -> Results:
    """Return the rows with the words that say what each statement is `about`, and its details."""
    words = dict(zip(titles.split(), np.array(about, object).T, strict=True))
    return rows.noting(take({**words, **details}, rows.case))


def statement_answer(
    question: Question,
    rows: Results,
    remarks: Remarks,
    kind: type[Evidence] | None = None,
    test_set: TestSet | None = None,
    extra: Sequence[Column[Results]] = (),
) -> BoundAnswer:
    """Return the answer of `holdout` for rows of losses, with their metrics' own units added.

    The rows' details name each `model`, `group`, `class` and `metric`, and may count the `errors`.
    By default the metrics decide the `kind` of row. A `test_set` of losses gives the range of its
    metrics, and `extra` columns come last.
    """
    metrics = rows.details["metric"]
    kind = kind or (HoldoutScore if set(metrics) <= {*ERROR_RATES} else MetricScore)
    shown = columns("model group class metric errors epsilon_share") + input_columns(rows.given)
    if question.side or not np.isnan(rows.lower).all():
        shown = columns("lower") + shown
    ends = [test_set.ends_of(metric) if test_set else UNIT_RANGE for metric in metrics.tolist()]
    if kind is not HoldoutScore:
        lows, highs = np.array(ends).T
        rows = rows.noting(in_units(metrics, rows.r1, rows.lower, rows.bound, (lows, highs)))
        shown += [column_of(kind, title) for title in UNIT_TITLES.split()]
    if "range" in kind.signature:
        rows = rows.noting({"range": np.array(list(map(spell_range, ends)), object)})
        shown += columns("range rows" if kind.is_clustered else "range")
    schema = RowSchema(kind, question, [*shown, *extra])
    schema.show_limits_of(rows)
    return BoundAnswer(question, schema, [rows], remarks)
