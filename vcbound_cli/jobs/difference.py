"""The answer of `difference`: pairs of models, whose statements share epsilon."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, permutations, product

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import Method
from ..bounds.question import Question, Request
from ..data.labels import spelling_key
from ..data.tally import MAX_STATEMENTS, Rate, difference_samples, rate_rows, rates
from ..errors import FieldError, InputError
from ..evidence.metrics import METRICS, REGRESSION_METRICS, side_of_loss, spell_range, tidy
from ..evidence.results import Predicted, Scoring, TestSet
from ..evidence.test_sets import (
    ClusterPair,
    LossPair,
    LossSample,
    Pair,
    Pairing,
    TwoTests,
    verdicts,
)
from ..inputs.case import Inputs
from ..inputs.sources import Arrays
from ..numerics.arrays import Array
from ..numerics.columns import blank, constant_column, take
from ..numerics.rounding import SLACK
from ..problem import make_problem
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.columns import columns
from ..rows.results import Results
from ..rows.schema import RowSchema, column_of
from ..solve.evaluate import evaluate
from .counts import with_methods
from .holdout import check_classes
from .runs import state_assumptions
from .statements import MAX_SLOW_STATEMENTS, Asked, Unread, check_statements, from_evidence, named

MAX_COMPARED_ROWS = 10**9  # The rows of a test set, times the pairs of models and the classes.
_TITLES = "model_a model_b group class metric"  # What an interval is about.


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
    if "gaffke" in names and not test_set.has_samples:
        check_statements(statements, remedy="give {method} paired, or ")
    is_slow = test_set.has_samples or "unpaired" in names
    check_statements(statements, MAX_SLOW_STATEMENTS if is_slow else MAX_STATEMENTS)


def _sample_method(request: Request, asked: Asked) -> Method:
    """Return the method for losses, scores or clusters."""
    if others := sorted(asked.case.keys() - {"epsilon"}):
        raise FieldError(others[0], None, "is for right and wrong answers on independent examples")
    names = {method.name for method in request.named_methods()}
    if "all" in request.words or not request.words:
        names = {"gaffke"}
    if names not in ({"gaffke"}, {"anytime"}):
        rule = "losses, scores and clusters are compared by gaffke (a preprint), or by anytime"
        raise FieldError("method", ",".join(request.words), rule)
    return METHODS[names.pop()]


def _of_counts(question: Question, asked: Asked, upper: Inputs, lower: Inputs) -> Results:
    """Return the rows for right and wrong answers. With missing ones, each limit has its counts."""
    if not (parts := upper["N"].size):
        raise InputError("there are no examples on which to compare the models")
    question.check_parameters(asked.case)

    def answered(counts: Inputs) -> Results:
        inputs = Arrays({**asked.case, **counts}).flat
        rows = evaluate(question, make_problem(inputs).sharing(parts))
        return rows.replace(given=take(inputs, rows.case))

    rows = answered(upper)
    if any((upper[name] != lower[name]).any() for name in upper):
        blanks = {name: blank(upper[name].dtype, len(rows)) for name in upper.keys() - {"N", "N_b"}}
        rows = rows.replace(lower=answered(lower).lower).noting(blanks)
    return rows.noting({"epsilon_share": rows.epsilon / parts} | rows.details)


def _in_units(rows: Results, observed: Array, is_gain: bool, ends: tuple[float, float]) -> Results:
    """Turn differences of losses between 0 and 1 into differences of the metric."""
    width, verdict = ends[1] - ends[0], verdicts(rows.bound, rows.lower)
    lower, bound = (-rows.bound, -rows.lower) if is_gain else (rows.lower, rows.bound)
    if width != 1:
        lower = np.maximum((lower - SLACK * np.abs(lower)) * width, -width)
        bound = np.minimum((bound + SLACK * np.abs(bound)) * width, width)
    difference = tidy(np.round(observed, 13) * (-width if is_gain else width)) + 0.0
    details = {"difference": difference, "verdict": verdict}
    details["range"] = constant_column(spell_range(ends), len(rows))
    return rows.replace(lower=lower + 0.0, bound=bound + 0.0, r1=difference).noting(details)


def _answer(
    question: Question, rows: Results, test_sets: Sequence[TestSet], asked: Asked, remarks: Remarks
) -> BoundAnswer:
    """Give named rows their units and their columns.

    Their detail `observed` is A's mean loss minus B's, with each one's missing results against it.
    """
    test_set, is_unpaired = test_sets[0], len(test_sets) > 1
    metric, observed = rows.details["metric"][0], rows.details.pop("observed")
    if asked.all_pairs:
        rows = rows.noting({"pairs": constant_column("all", len(rows))})
    is_gain = METRICS[metric].more_is_better
    has_missing = any(each.missing is not None for each in test_sets)
    has_units = test_set.has_samples or is_gain or has_missing  # Counts do not give such a row.
    kind: type[Pairing] = TwoTests if is_unpaired else Pair
    if has_units:
        kind = LossPair if test_set.clusters is None else ClusterPair
        rows = _in_units(rows, observed, is_gain, test_set.ends_of(metric))
    is_shown = {
        "epsilon_share": len(rows) > 1,
        "group": test_set.groups is not None,
        "class": any(rows.details["class"]),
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


def _for_losses(request: Request, asked: Asked, test_set: TestSet) -> Request:
    """Return the request with the side of the loss, where the user gave that of the metric."""
    metric = METRICS[rates(test_set.results, asked.metrics)[0].metric]
    return request._replace(side=side_of_loss(request.side, metric.more_is_better))


def compare_paired(request: Request, data: Unread, asked: Asked, remarks: Remarks) -> BoundAnswer:
    """Compare the first model, as A, with each of the others, or else compare every pair."""
    test_set = data.read(comparison_scoring(data, asked))
    wanted, names = wanted_rates(test_set, asked, remarks), test_set.names
    request = _for_losses(request, asked, test_set)
    for_counts = with_methods(request, asked.case)  # It also explains a misplaced class size.
    kind = LossPair if test_set.clusters is None else ClusterPair
    if test_set.has_samples:
        method = _sample_method(request, asked).form_for(kind)
        question = Question((method,), side=request.side or "both")
    else:
        question = for_counts.ask({*asked.case, "N", "only_a", "only_b"})
    pairs = _pairs(test_set, len(names), asked, question.side)
    _check_size(len(pairs) * len(wanted) * len(test_set.group_names), question, test_set)
    check_compared_rows(test_set, len(pairs) * len(wanted))

    # A sample holds (A's loss - B's loss + 1) / 2. For a lower limit the models are exchanged.
    about, uppers, lowers, observed = [], [], [], []
    for (a, b), rate in product(pairs, wanted):
        samples = difference_samples(test_set, a, b, rate)
        for group, upper, lower, seen in zip(test_set.group_names, *samples, strict=True):
            if not upper.rows:
                note_no_examples(group, rate, remarks)
                continue
            about.append((names[a], names[b], group, rate.label, rate.metric))
            uppers.append(upper)
            lowers.append(lower)
            observed.append(2 * seen.mean - 1)
    N = np.array([sample.rows for sample in uppers])
    if about and test_set.has_samples:
        rows = from_evidence(question, kind(uppers, lowers), asked.case, len(about))
    else:
        most = {"N": N, "only_a": _count(uppers, 1), "only_b": _count(uppers, 0)}
        least = {"N": N, "only_a": _count(lowers, 0), "only_b": _count(lowers, 1)}
        rows = _of_counts(question, asked, most, least)
        state_assumptions(request, rows.problem(0), remarks)
    rows = named(rows, about, {"rows": N, "observed": np.array(observed)}, _TITLES)
    return _answer(question, rows, [test_set], asked, remarks)


def _count(samples: Sequence[LossSample], loss: int) -> Array:
    return np.array([sample.counts[sample.losses == loss].sum() for sample in samples], np.int64)


def _scores(
    test_set: TestSet, scoring: Scoring, asked: Asked, remarks: Remarks
) -> dict[tuple[str, str, str], tuple[Rate, int, float, float]]:
    """Return the only model's scores that have examples, by group, class and metric.

    A score is a rate, its examples, and the least and the most that missing results let it be.
    """
    is_known, scores = test_set.predicted.models[0] >= 0, {}
    for rate in wanted_rates(test_set, asked, remarks):
        among, errs = rate_rows(test_set.predicted, 0, rate)
        weights = among * (1 if test_set.counts is None else test_set.counts)
        counts = weights * np.array([among, errs & is_known, errs])
        label = spelling_key(rate.label, "exact" if scoring.exact_labels else "any case")
        for group, rows in zip(test_set.group_names, test_set.members, strict=True):
            N, least, most = counts[:, rows].sum(axis=1)
            if N:
                scores[group, label, rate.metric] = rate, int(N), least / N, most / N
    return scores


def compare_unpaired(request: Request, data: Unread, asked: Asked, remarks: Remarks) -> BoundAnswer:
    """Compare models as `compare_paired` does, where each was scored on a test set of its own."""
    test_sets = data.read_separately(scoring := comparison_scoring(data, asked))
    if test_sets[0].has_samples:
        rule = (
            "takes right and wrong answers on independent examples; for losses, scores or "
            "clusters, give each model to vcbound holdout --side both with half of {epsilon}"
        )
        raise FieldError("unpaired", None, rule)
    request = with_methods(_for_losses(request, asked, test_sets[0]), ["rate_a"])
    question = request.ask({*asked.case, "N", "rate_a", "N_b", "rate_b"})
    pairs = _pairs(test_sets[0], len(test_sets), asked, question.side)
    scores = [_scores(test_set, scoring, asked, remarks) for test_set in test_sets]
    _check_size(len(pairs) * max(map(len, scores)), question, test_sets[0])
    about, compared, names = [], [], [test_set.names[0] for test_set in test_sets]
    for a, b in pairs:
        for key, (rate, *_) in (scores[b] | scores[a]).items():
            if key in scores[a] and key in scores[b]:
                about.append((names[a], names[b], key[0], rate.label, rate.metric))
                compared.append(scores[a][key][1:] + scores[b][key][1:])
            else:
                note_no_examples(key[0], rate, remarks)
    N, least_a, most_a, N_b, least_b, most_b = np.reshape(compared, (-1, 6)).T
    upper = {"N": N, "rate_a": most_a, "N_b": N_b, "rate_b": least_b}
    lower = {"N": N, "rate_a": least_a, "N_b": N_b, "rate_b": most_b}
    rows = _of_counts(question, asked, upper, lower)
    rows = named(rows, about, {"rows": N.astype(int), "observed": most_a - most_b}, _TITLES)
    return _answer(question, rows, test_sets, asked, remarks)
