"""The answer of `difference` for results: pairs of models, whose statements share epsilon."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, permutations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.question import Question, Request
from ..data.loss_samples import difference_samples
from ..data.tally import Rate, check_statements, check_two_models, one_group, rates
from ..errors import FieldError, InputError
from ..evidence.mean_losses import ClusterPair, LossPair, LossSample
from ..evidence.metrics import METRICS, side_of_loss, spell_range, tidy
from ..evidence.pair import Pair, verdicts
from ..evidence.results import Losses, Scoring, TestSet
from ..numerics.arrays import Array
from ..numerics.columns import blank, constant_column
from ..numerics.rounding import SLACK
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.bound_columns import columns
from ..rows.results import Results
from ..rows.schema import RowSchema
from .holdout import check_classes
from .statements import (
    Asked,
    check_slow_statements,
    from_evidence,
    from_numbers,
    named,
    value_range,
)

if TYPE_CHECKING:
    from .files import Reading, ResultsSpec

MAX_COMPARED_ROWS = 10**9  # The rows of a test set, times the pairs of models and the classes.


class _Comparison(NamedTuple):
    """One statement, with the samples of (A's loss - B's loss + 1) / 2 that it rests on."""

    model_a: str
    model_b: str
    group: str
    label: str
    metric: str
    upper: LossSample  # A missing result counts against A.
    lower: LossSample  # The models are exchanged, and a missing result counts against B.
    observed: float  # Each model's missing results count against that model.


def check_comparison(asked: Asked, scoring: Scoring, given: dict[str, bool]) -> None:
    """Refuse what no bound on a difference covers, before any data is read."""
    for name in asked.metrics:
        if METRICS[name].method or METRICS[name].counted == "fdr":
            rule = (
                "is no mean over examples that both models share, so they cannot be paired on it; "
                "give both models to vcbound holdout --side both, and see if their limits overlap"
            )
            raise FieldError("metric", name, rule)
    if len({METRICS[name].more_is_better for name in asked.metrics}) > 1:
        rule = "mixes metrics of which less and more is better; keep to error, fnr and fpr"
        raise FieldError("metric", ",".join(asked.metrics), rule)
    asked.check(scoring, given)


def _pairs(models: int, asked: Asked, side: str | None) -> list[tuple[int, int]]:
    """Return the places of A and B. To pick a winner from one-sided limits takes both orders."""
    if not asked.all_pairs:
        return [(0, b) for b in range(1, models)]
    if models * (models - 1) > 2 * 10**6:
        raise FieldError("all_pairs", None, f"makes over 1,000,000 pairs of {models:,} models")
    return list((combinations if side == "both" else permutations)(range(models), 2))


def _comparisons(
    test_set: TestSet, pairs: Sequence[tuple[int, int]], wanted: Sequence[Rate], remarks: Remarks
) -> list[_Comparison]:
    """Return the statements that have examples, by pair, then by rate and then by group."""
    found, names = [], test_set.names
    groups = (test_set.groups or one_group(0)).names
    for a, b in pairs:
        for rate in wanted:
            samples = difference_samples(test_set, a, b, rate)
            for group, upper, lower, seen in zip(groups, *samples, strict=True):
                if upper.rows:
                    words = names[a], names[b], group, rate.label, rate.metric
                    found.append(_Comparison(*words, upper, lower, 2 * seen.mean - 1))
                elif (a, b) == pairs[0]:
                    where = ", ".join(filter(None, (group, rate.label)))
                    among = METRICS[rate.metric].among
                    remarks.note(f"{where}: there are no {among}, so {rate.metric} has no row")
    if not found:
        raise InputError("there are no examples on which to compare the models")
    return found


def _counts(samples: Sequence[LossSample]) -> dict[str, Array]:
    """Return N, only_a and only_b, for samples whose differences are whole errors."""
    counts = [
        (s.rows, s.counts[s.losses == 1].sum(), s.counts[s.losses == 0].sum()) for s in samples
    ]
    return dict(zip(("N", "only_a", "only_b"), np.array(counts, np.int64).T, strict=True))


def _of_counts(
    request: Request, found: Sequence[_Comparison], asked: Asked, remarks: Remarks
) -> tuple[Question, Results]:
    """Return the rows for right and wrong answers. With missing ones, each side has its counts."""
    upper, lower = _counts([c.upper for c in found]), _counts([c.lower for c in found])
    lower |= {"only_a": lower["only_b"], "only_b": lower["only_a"]}
    question, rows = from_numbers(request, {**asked.case, **upper}, len(found), remarks)
    if any((upper[name] != lower[name]).any() for name in upper):
        other = from_numbers(request, {**asked.case, **lower}, len(found), remarks)[1]
        unknown = dict.fromkeys(("only_a", "only_b"), blank(np.int64, len(rows)))
        rows = rows.replace(lower=other.lower).noting(unknown)
    return question, rows


def _sample_question(request: Request, asked: Asked, kind: type[LossPair]) -> Question:
    for name in asked.case.keys() - {"epsilon"}:
        raise FieldError(name, None, "is for right and wrong answers on independent examples")
    names = [method.name for method in request.named_methods()] or ["gaffke"]
    if len(set(names)) > 1 or names[0] not in ("gaffke", "anytime"):
        rule = "losses, scores and clusters are compared by gaffke, or else by anytime"
        raise FieldError("method", ",".join(names), rule)
    return Question((METHODS[names[0]].form_for(kind),), side=request.side or "both")


def _in_units(rows: Results, observed: Array, is_gain: bool, ends: tuple[float, float]) -> Results:
    """Turn differences of losses between 0 and 1 into differences of the metric."""
    width, verdict = ends[1] - ends[0], verdicts(rows.bound, rows.lower)
    lower, bound = (-rows.bound, -rows.lower) if is_gain else (rows.lower, rows.bound)
    if width != 1:
        lower = np.maximum((lower - SLACK * np.abs(lower)) * width, -width)
        bound = np.minimum((bound + SLACK * np.abs(bound)) * width, width)
    difference = tidy(np.round(observed[rows.case], 13) * (-width if is_gain else width)) + 0.0
    details = {"difference": difference, "verdict": verdict}
    details["range"] = constant_column(spell_range(ends), len(rows))
    return rows.replace(lower=lower + 0.0, bound=bound + 0.0, r1=difference).noting(details)


def _wanted(test_set: TestSet, asked: Asked, remarks: Remarks) -> list[Rate]:
    results = test_set.results
    if isinstance(results, Losses):
        return [Rate("score" if results.more_is_better else "loss")]
    predicted, metrics = test_set.predicted, asked.metrics or ["error"]
    check_classes(
        predicted, asked._replace(metrics=metrics), remarks if asked.metrics else Remarks()
    )
    return rates(predicted, metrics, predicted.is_named)


def compare_models(
    request: Request, test_set: TestSet, asked: Asked, remarks: Remarks
) -> BoundAnswer:
    """Compare the first model, as A, with each of the others, or else compare every pair."""
    check_two_models(test_set.names)
    wanted, results = _wanted(test_set, asked, remarks), test_set.results
    is_gain = METRICS[wanted[0].metric].more_is_better
    request = request._replace(side=side_of_loss(request.side, is_gain))
    kind = LossPair if test_set.clusters is None else ClusterPair
    if has_samples := isinstance(results, Losses) or test_set.clusters is not None:
        question = _sample_question(request, asked, kind)
    else:
        question = request.ask({*asked.case, "N", "only_a", "only_b"})
    pairs = _pairs(len(test_set.names), asked, question.side)
    size = len(pairs) * len(wanted) * len((test_set.groups or one_group(0)).names)
    is_slow = any(method.name == "gaffke" for method in question.methods) or has_samples
    (check_slow_statements if is_slow else check_statements)(size)
    if len(pairs) * len(wanted) * test_set.rows > MAX_COMPARED_ROWS:
        rule = f"has over {MAX_COMPARED_ROWS:,} rows, counted once for each pair and class"
        raise FieldError("predictions", None, f"{rule}; compare fewer models")
    found = _comparisons(test_set, pairs, wanted, remarks)
    if has_samples:
        evidence = kind([c.upper for c in found], [c.lower for c in found])
        rows = from_evidence(question, evidence, asked.case, len(found))
    else:
        question, rows = _of_counts(request, found, asked, remarks)
    titles = ("model_a", "model_b", "group", "class", "metric")
    names = dict(zip(titles, np.array([c[:5] for c in found], object).T, strict=True))
    names["rows"] = np.array([c.upper.rows for c in found])
    if asked.all_pairs:
        names["pairs"] = constant_column("all", len(found))
    rows = named(rows, names, "" if isinstance(results, Losses) else results.remark)
    shown = (
        "model_a model_b" + " epsilon_share" * (len(rows) > 1) + " group" * bool(test_set.groups)
    )
    shown += " class" * any(rate.label for rate in wanted)
    if not (has_samples or is_gain or test_set.missing is not None):
        shown += " metric" * bool(asked.metrics)
        return BoundAnswer(question, RowSchema(Pair, question, columns(shown)), [rows], remarks)
    observed = np.array([c.observed for c in found])
    rows = _in_units(rows, observed, is_gain, value_range(test_set))
    shown += " metric range" + " rows" * kind.is_clustered
    schema = RowSchema(kind, question, columns(shown))
    schema.show_limits_of(rows)
    return BoundAnswer(question, schema, [rows], remarks)


def answer_difference(
    request: Request, spec: ResultsSpec, reading: Reading, asked: Asked, remarks: Remarks
) -> BoundAnswer:
    """Compare the models in some files of results."""
    from ..data.prediction_file import read_results

    check_comparison(asked, spec.scoring, spec.divisions())
    return compare_models(request, read_results(spec, reading), asked, remarks)
