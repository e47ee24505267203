"""The answer of `difference`: pairs of models, whose statements share epsilon."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.question import Question, Request
from ..data.labels import spelling_key
from ..data.tally import MAX_STATEMENTS, Rate, difference_samples, rate_rows, rates
from ..errors import FieldError, InputError
from ..evidence.metrics import METRICS, REGRESSION_METRICS, side_of_loss, spell_range, tidy
from ..evidence.results import Losses, Predicted, Scoring, TestSet
from ..evidence.test_sets import (
    ClusterPair,
    LossPair,
    LossSample,
    Pair,
    Pairing,
    TwoTests,
    verdicts,
)
from ..inputs.sources import Arrays
from ..numerics.arrays import Array
from ..numerics.columns import blank, constant_column
from ..numerics.rounding import SLACK
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.columns import columns
from ..rows.results import Results, concatenate
from ..rows.schema import RowSchema, column_of
from .counts import with_methods
from .holdout import check_classes
from .runs import Run
from .statements import MAX_SLOW_STATEMENTS, Asked, Unread, from_evidence, named, value_range

MAX_COMPARED_ROWS = 10**9  # The rows of a test set, times the pairs of models and the classes.


class _Statement(NamedTuple):
    """What one interval is about."""

    model_a: str
    model_b: str
    group: str
    label: str
    metric: str
    rows: int
    observed: float  # A's mean loss minus B's. Each model's missing results count against it.


def comparison_scoring(data: Unread, asked: Asked) -> Scoring:
    """Refuse what no bound on a difference covers, and return how the results are to be read."""
    if "rmse" in asked.metrics:
        raise FieldError("metric", "rmse", "is no mean; give mse, which orders the models alike")
    if len(asked.metrics) > 1 and {*asked.metrics} & {*REGRESSION_METRICS, "brier"}:
        raise FieldError("metric", ",".join(asked.metrics), "compare on one of these at a time")
    for name in asked.metrics:
        if METRICS[name].method or METRICS[name].counted == "fdr":
            rule = (
                "is no mean over examples that both models share, so they cannot be paired on it; "
                "give the models to vcbound holdout --side both, and see if their limits overlap"
            )
            raise FieldError("metric", name, rule)
    if len({METRICS[name].more_is_better for name in asked.metrics}) > 1:
        rule = "mixes metrics of which less and more is better; keep to error, fnr and fpr"
        raise FieldError("metric", ",".join(asked.metrics), rule)
    return asked.check(data.scoring, data.divisions)._replace(against_rest=True)


def wanted_rates(test_set: TestSet, asked: Asked, remarks: Remarks) -> list[Rate]:
    """Return the rates on which the models are to be compared."""
    if isinstance(test_set.results, Predicted):
        check_classes(test_set.results, asked, remarks)
    return rates(test_set.results, asked.metrics)


def has_samples(test_set: TestSet) -> bool:
    """Return whether a comparison rests on whole samples of losses, and not on counts of errors."""
    return isinstance(test_set.results, Losses) or test_set.clusters is not None


def check_compared_rows(test_set: TestSet, comparisons: int) -> None:
    if comparisons * test_set.rows > MAX_COMPARED_ROWS:
        rule = f"has over {MAX_COMPARED_ROWS:,} rows, counted once for each pair and class"
        raise FieldError("predictions", None, f"{rule}; compare fewer models")


def note_no_examples(group: str, rate: Rate, remarks: Remarks) -> None:
    where, among = ", ".join(filter(None, (group, rate.label))), METRICS[rate.metric].among
    remarks.note(f"{where}: there are no {among}, so {rate.metric} has no row")


def _pairs(test_set: TestSet, models: int, asked: Asked, side: str | None) -> list[tuple[int, int]]:
    """Return the places of A and B. No decision may depend on the order of a long table's rows."""
    if models < 2:
        raise FieldError("models", None, "needs two models to compare, and there is one")
    if not asked.all_pairs:
        if test_set.is_ordered_by_rows and (side != "both" or asked.has_gate or models > 2):
            rule = (
                "missing; the order of the rows would decide which model is A. Name the models, "
                "with A first, or give {all_pairs}"
            )
            raise FieldError("models", None, rule)
        return [(0, b) for b in range(1, models)]
    if models * (models - 1) > 2 * MAX_STATEMENTS:
        rule = f"makes over {MAX_STATEMENTS:,} pairs of {models:,} models"
        raise FieldError("all_pairs", None, rule)
    if side != "both" or (test_set.is_ordered_by_rows and asked.has_gate):
        return list(permutations(range(models), 2))
    return list(combinations(range(models), 2))


def _check_size(statements: int, question: Question, test_set: TestSet) -> None:
    names = {method.name for method in question.methods}
    is_slow = has_samples(test_set) or names & {"gaffke", "unpaired"}
    most = MAX_SLOW_STATEMENTS if is_slow else MAX_STATEMENTS
    if statements > most:
        rule = f"makes {statements:,} statements, and this method takes at most {most:,}; "
        if "gaffke" in names and not has_samples(test_set):
            rule += "give {method} paired, or "
        raise FieldError("predictions", None, f"{rule}ask for fewer models, groups or classes")


def _sample_question(request: Request, asked: Asked, kind: type[LossPair]) -> Question:
    if others := sorted(asked.case.keys() - {"epsilon"}):
        raise FieldError(others[0], None, "is for right and wrong answers on independent examples")
    names = {method.name for method in request.named_methods()}
    if "all" in request.words or not request.words:
        names = {"gaffke"}
    if names not in ({"gaffke"}, {"anytime"}):
        rule = "losses, scores and clusters are compared by gaffke (a preprint), or by anytime"
        raise FieldError("method", ",".join(request.words), rule)
    return Question((METHODS[names.pop()].form_for(kind),), side=request.side or "both")


def _paired_samples(
    test_set: TestSet, pairs: Sequence[tuple[int, int]], wanted: Sequence[Rate], remarks: Remarks
) -> tuple[list[_Statement], list[LossSample], list[LossSample]]:
    """Return the statements that have examples, and the samples for their upper and lower limits.

    A sample holds (A's loss - B's loss + 1) / 2. For a lower limit the models are exchanged.
    """
    statements, uppers, lowers, names = [], [], [], test_set.names
    for a, b in pairs:
        for rate in wanted:
            samples = difference_samples(test_set, a, b, rate)
            for group, upper, lower, seen in zip(test_set.group_names, *samples, strict=True):
                if not upper.rows:
                    note_no_examples(group, rate, remarks)
                    continue
                about = names[a], names[b], group, rate.label, rate.metric
                statements.append(_Statement(*about, upper.rows, 2 * seen.mean - 1))
                uppers.append(upper)
                lowers.append(lower)
    return statements, uppers, lowers


def _of_counts(
    request: Request,
    asked: Asked,
    upper: Mapping[str, Array],
    lower: Mapping[str, Array],
    remarks: Remarks,
) -> tuple[Question, Results]:
    """Return the rows for right and wrong answers. With missing ones, each limit has its counts."""
    parts = upper["N"].size
    if not parts:
        raise InputError("there are no examples on which to compare the models")

    def answered(counts: Mapping[str, Array]) -> tuple[Question, Results]:
        statements = Arrays({**asked.case, **counts})
        statements.parts = parts
        rows = concatenate(list((run := Run(request, statements, remarks)).rows()))
        return run.question, rows.noting({"epsilon_share": rows.epsilon / parts} | rows.details)

    question, rows = answered(upper)
    unknown = [name for name in upper if (upper[name] != lower[name]).any()]
    if unknown:
        blanks = {name: blank(upper[name].dtype, len(rows)) for name in upper.keys() - {"N", "N_b"}}
        rows = rows.replace(lower=answered(lower)[1].lower).noting(blanks)
    return question, rows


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


def _answer(
    question: Question,
    rows: Results,
    statements: Sequence[_Statement],
    test_sets: Sequence[TestSet],
    asked: Asked,
    remarks: Remarks,
) -> BoundAnswer:
    """Name the rows, and give them their columns."""
    test_set, is_unpaired = test_sets[0], len(test_sets) > 1
    titles = ("model_a", "model_b", "group", "class", "metric")
    names = dict(zip(titles, np.array([s[:5] for s in statements], object).T, strict=True))
    names["rows"] = np.array([statement.rows for statement in statements])
    if asked.all_pairs:
        names["pairs"] = constant_column("all", len(statements))
    rows = named(rows, names)

    is_gain = METRICS[statements[0].metric].more_is_better
    has_missing = any(each.missing is not None for each in test_sets)
    has_units = has_samples(test_set) or is_gain or has_missing  # Counts do not give such a row.
    kind: type[Pairing] = TwoTests if is_unpaired else Pair
    if has_units:
        kind = LossPair if test_set.clusters is None else ClusterPair
        observed = np.array([statement.observed for statement in statements])
        rows = _in_units(rows, observed, is_gain, value_range(test_set))
    is_shown = {
        "epsilon_share": len(rows) > 1,
        "group": test_set.groups is not None,
        "class": any(names["class"]),
        "metric": has_units or bool(asked.metrics),
        "range": has_units,
        "rows": kind.is_clustered,
        "N_b": is_unpaired,
    }
    extra = [column_of(kind, title) for title in is_shown if is_shown[title]]
    schema = RowSchema(kind, question, [*columns("model_a model_b"), *extra])
    if has_units:
        schema.show_limits_of(rows)
    return BoundAnswer(question, schema, [rows], remarks)


def _for_losses(request: Request, rate: Rate) -> Request:
    """Return the request with the side of the loss, where the user gave that of the metric."""
    return request._replace(side=side_of_loss(request.side, METRICS[rate.metric].more_is_better))


def compare_paired(request: Request, data: Unread, asked: Asked, remarks: Remarks) -> BoundAnswer:
    """Compare the first model, as A, with each of the others, or else compare every pair."""
    test_set = data.read(comparison_scoring(data, asked))
    wanted = wanted_rates(test_set, asked, remarks)
    request = _for_losses(request, wanted[0])
    kind = LossPair if test_set.clusters is None else ClusterPair
    if has_samples(test_set):
        with_methods(request, asked.case)  # Explains a misplaced class size.
        question = _sample_question(request, asked, kind)
    else:
        request = with_methods(request, asked.case)
        question = request.ask({*asked.case, "N", "only_a", "only_b"})
    models, groups = len(test_set.names), len(test_set.group_names)
    pairs = _pairs(test_set, models, asked, question.side)
    _check_size(len(pairs) * len(wanted) * groups, question, test_set)
    check_compared_rows(test_set, len(pairs) * len(wanted))
    statements, uppers, lowers = _paired_samples(test_set, pairs, wanted, remarks)
    if statements and has_samples(test_set):
        rows = from_evidence(question, kind(uppers, lowers), asked.case, len(statements))
    else:
        N = np.array([sample.rows for sample in uppers])
        upper = {"N": N, "only_a": _count(uppers, 1), "only_b": _count(uppers, 0)}
        lower = {"N": N, "only_a": _count(lowers, 0), "only_b": _count(lowers, 1)}
        question, rows = _of_counts(request, asked, upper, lower, remarks)
    return _answer(question, rows, statements, [test_set], asked, remarks)


def _count(samples: Sequence[LossSample], loss: int) -> Array:
    return np.array([sample.counts[sample.losses == loss].sum() for sample in samples], np.int64)


class _Score(NamedTuple):
    """One model's error rate on its own examples. A missing result may or may not be an error."""

    rate: Rate
    N: int
    least: float
    most: float


def _scores(
    test_set: TestSet, scoring: Scoring, asked: Asked, remarks: Remarks
) -> dict[tuple[str, str, str], _Score]:
    """Return the only model's scores that have examples, by group, class and metric."""
    is_known, scores = test_set.predicted.models[0] >= 0, {}
    for rate in wanted_rates(test_set, asked, remarks):
        among, errs = rate_rows(test_set.predicted, 0, rate)
        weights = among * (1 if test_set.counts is None else test_set.counts)
        counts = weights * np.array([among, errs & is_known, errs])
        label = spelling_key(rate.label, "exact" if scoring.exact_labels else "any case")
        for group, rows in zip(test_set.group_names, test_set.members, strict=True):
            N, least, most = counts[:, rows].sum(axis=1)
            if N:
                scores[group, label, rate.metric] = _Score(rate, int(N), least / N, most / N)
    return scores


def compare_unpaired(request: Request, data: Unread, asked: Asked, remarks: Remarks) -> BoundAnswer:
    """Compare models as `compare_paired` does, where each was scored on a test set of its own."""
    test_sets = data.read_separately(scoring := comparison_scoring(data, asked))
    if has_samples(test_sets[0]):
        rule = (
            "takes right and wrong answers on independent examples; for losses, scores or "
            "clusters, give each model to vcbound holdout --side both with half of {epsilon}"
        )
        raise FieldError("unpaired", None, rule)
    request = _for_losses(request, wanted_rates(test_sets[0], asked, remarks)[0])
    request = with_methods(request, ["rate_a"])
    question = request.ask({*asked.case, "N", "rate_a", "N_b", "rate_b"})
    pairs = _pairs(test_sets[0], len(test_sets), asked, question.side)
    scores = [_scores(test_set, scoring, asked, remarks) for test_set in test_sets]
    _check_size(len(pairs) * max(map(len, scores)), question, test_sets[0])
    statements, compared = [], []
    for a, b in pairs:
        for key, (rate, *_) in (scores[b] | scores[a]).items():
            if key not in scores[a] or key not in scores[b]:
                note_no_examples(key[0], rate, remarks)
                continue
            first, second = scores[a][key], scores[b][key]
            about = test_sets[a].names[0], test_sets[b].names[0], key[0], rate.label, rate.metric
            statements.append(_Statement(*about, first.N, first.most - second.most))
            compared.append((*first[1:], *second[1:]))
    N, least_a, most_a, N_b, least_b, most_b = np.reshape(compared, (-1, 6)).T
    upper = {"N": N, "rate_a": most_a, "N_b": N_b, "rate_b": least_b}
    lower = {"N": N, "rate_a": least_a, "N_b": N_b, "rate_b": most_b}
    question, rows = _of_counts(request, asked, upper, lower, remarks)
    return _answer(question, rows, statements, test_sets, asked, remarks)
