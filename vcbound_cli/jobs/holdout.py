"""The answer of `holdout`: what a test set proves of each model. Its statements share epsilon."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.question import Question, Request
from ..bounds.ranked_scores import observed_auc
from ..complexity import KINDS
from ..complexity.kinds import FoldModels
from ..data.tally import Rate, Statement, loss_samples, rates, tally
from ..errors import FieldError
from ..evidence.base import ErrorCount, Evidence
from ..evidence.contest import OutOfFold
from ..evidence.metrics import METRICS, side_of_loss
from ..evidence.results import Groups, Losses, Predicted, Ranking, TestSet
from ..evidence.test_sets import NAMES, ClassErrors, ClusterMeans, MeanLoss
from ..numerics.arrays import Array
from ..problem import one_rule
from ..remarks import Remarks, shown_in_tables
from ..rows.answer import BoundAnswer
from ..rows.results import Results, concatenate, merge_by_case
from .statements import (
    Asked,
    Unread,
    check_statements,
    from_evidence,
    named,
    ranked_samples,
    state_scoring,
    statement_answer,
)

_BOTH_CLASSES = (
    "There is a row for each class, and a gate looks at them all. To keep to one, name it with "
    "--positive."
)
_AVERAGED = shown_in_tables(
    "averaged-classes",
    "The balanced accuracy{whose} is the mean over these classes alone: {labels}.",
)


class _Part(NamedTuple):
    """Some statements that one method answers."""

    method: str
    evidence: Evidence
    about: Sequence[Statement]
    is_empty: Array  # The statements about no examples, for which one wrong example stands in.
    details: Mapping[str, Array] = {}


def _of_samples(test_set: TestSet, asked: Asked) -> _Part:
    """Return the statements on losses, scores or clusters."""
    results, test_sets = test_set.results, [test_set]
    if isinstance(results, Losses) and results.measure:
        test_sets = [replace(test_set, results=results.measured(name)) for name in asked.metrics]
    each = len(test_sets) * len(rates(results, asked.metrics))
    check_statements(len(test_set.names) * len(test_set.group_names) * each)
    statements = [x for s in test_sets for x in loss_samples(s, asked.metrics)]
    about, samples = zip(*statements, strict=True)
    sides = {side_of_loss(asked.side, METRICS[each.metric].more_is_better) for each in about}
    mirrored = []
    if sides - {None, "upper"}:
        mirrored = [x for s in test_sets for _, x in loss_samples(s, asked.metrics, mirror=True)]
    evidence = (MeanLoss if test_set.clusters is None else ClusterMeans)(samples, mirrored)
    sizes = np.array([sample.rows for sample in samples])
    method = "anytime" if asked.anytime else "gaffke"
    return _Part(method, evidence, about, sizes == 0, {"rows": sizes})


def _of_folds(test_set: TestSet, asked: Asked) -> _Part:
    """Return the statements on predictions that were made out of fold."""
    if prices := sorted(asked.case.keys() & KINDS.keys()):
        rule = "does not go with {folds}; list every model that was scored"
        raise FieldError(prices[0], None, rule)
    about, examples, errors = tally(test_set, rates(test_set.results, asked.metrics))
    details = {"errors": errors.sum(axis=1)}
    return _Part("folds", OutOfFold(examples, errors), about, examples.sum(axis=1) == 0, details)


def _of_auc(test_set: TestSet) -> _Part:
    """Return the statements on the AUC, whose examples are those of the smaller class."""
    about, sizes, losses = [], [], []
    for statement, (positives, negatives) in ranked_samples(test_set, "auc"):
        about.append(statement)
        sizes.append(min(positives.size, negatives.size))
        losses.append(1 - observed_auc(positives, negatives) if sizes[-1] else 1.0)
    evidence = ErrorCount.of_rate(np.maximum(sizes, 1), np.array(losses))
    return _Part("auc", evidence, about, np.equal(sizes, 0))


def _class_errors(test_set: TestSet, remarks: Remarks) -> ClassErrors:
    """Return the evidence on the balanced accuracy, by model and group, and name its classes."""
    predicted, groups = test_set.predicted, len(test_set.group_names)
    classes = np.arange(len(predicted.labels))
    counts = tally(test_set, [Rate("fnr", code) for code in classes.tolist()])[1:]
    sizes, errors = np.reshape(counts, (2, -1, classes.size))
    check_statements(len(sizes))
    # A class counts if it is true somewhere, or if the model predicts it.
    occurs = np.array([np.isin(classes, row) for row in predicted.models])
    occurs |= np.isin(classes, predicted.truth)
    for used in np.unique(occurs, axis=0):
        labels, whose = ", ".join(np.array(predicted.labels, object)[used]), ""
        if not (is_own := (occurs == used).all(axis=1)).all():
            whose = " of " + ", ".join(np.array(predicted.names, object)[is_own])
        remarks.condition(_AVERAGED.about(whose=whose, labels=labels))
    if ((averaged := occurs.repeat(groups, axis=0)) & (sizes == 0)).any():
        remarks.note(
            "a class with no example in the test set, or in a group, counts with a recall of 0 in "
            "the lower limit of the balanced accuracy"
        )
    return ClassErrors(sizes, errors, averaged)


def _of_counts(test_set: TestSet, asked: Asked, wanted: list[Rate], remarks: Remarks) -> _Part:
    """Return the statements on independent examples with labels, for the rates of one method."""
    about, *counts = tally(test_set, wanted)
    examples, errors = np.sum(counts, axis=2)
    method, is_empty = METRICS[wanted[0].metric].method, examples == 0
    N, wrong = examples + is_empty, errors + is_empty
    if method == "balanced-accuracy":
        return _Part(method, _class_errors(test_set, remarks), about, is_empty)
    if method == "f1":
        return _Part(method, ErrorCount.of_rate(N, wrong / (2 * N - wrong)), about, is_empty)
    method = "anytime" if asked.anytime else "occam"
    return _Part(method, ErrorCount.of_count(N, wrong), about, is_empty, {"errors": errors})


def _rows(part: _Part, asked: Asked, statements: int, folds: Groups | None) -> Results:
    """Return the rows of a part, each with an equal share of epsilon among all the `statements`."""
    method = METHODS[part.method].form_for(type(part.evidence))
    case, complexity = one_rule(asked.case), folds and FoldModels(1, len(folds.names))
    is_gain, sides = np.array([METRICS[each.metric].more_is_better for each in part.about]), []
    for gain in np.unique(is_gain).tolist():
        own = np.flatnonzero(is_gain == gain)
        question = Question((method,), side=side_of_loss(asked.side, gain))
        rows = from_evidence(question, part.evidence.take(own), case, statements, complexity)
        sides.append(rows.replace(case=own[rows.case]))
    return named(merge_by_case(sides), part.about, part.details).emptied(part.is_empty)


def _note_empty(rows: Results, remarks: Remarks) -> None:
    for i in np.flatnonzero(rows.N == 0)[:5]:
        *names, metric = (rows.details[title][i] for title in NAMES.split())
        outcome = "lower limit 0" if METRICS[metric].more_is_better else "bound 1"
        where, among = ", ".join(filter(None, names)), METRICS[metric].among
        remarks.note(f"{where}: there are no {among}, so {metric} has the {outcome}")


def check_classes(predicted: Predicted, asked: Asked, remarks: Remarks) -> None:
    """Refuse a growing test of classes that the data decide, and note an idle positive label."""
    wanted = rates(predicted, [name for name in asked.metrics if name != "auc"])
    state_scoring(predicted, remarks)
    by_class = [rate for rate in wanted if METRICS[rate.metric].is_by_class]
    if asked.anytime and by_class and not predicted.is_named:
        rule = "missing; with {anytime}, the class must be named before the test starts"
        raise FieldError("positive", None, rule)
    if predicted.is_named and not (predicted.remark or by_class or "auc" in asked.metrics):
        rule = f"has no effect on the {METRICS[wanted[0].metric].words}; see {{metric}}"
        remarks.note(FieldError("positive", None, rule))


def _in_order(rows: Results, test_set: TestSet, wanted: Sequence[Rate]) -> Results:
    """Return the rows of several parts by model, then by group, then by rate, with the AUC last."""
    keys = [[(rate.label, rate.metric) for rate in wanted], test_set.names, test_set.group_names]
    by_rate, by_model, by_group = ({key: i for i, key in enumerate(own)} for own in keys)
    about = zip(*(rows.details[title] for title in NAMES.split()), strict=True)
    places = [(by_model[m], by_group[g], by_rate.get((c, x), len(wanted))) for m, g, c, x in about]
    return rows.take(np.lexsort(np.transpose(places)[::-1])).replace(case=np.arange(len(rows)))


def score_models(test_sets: Sequence[TestSet], asked: Asked, remarks: Remarks) -> BoundAnswer:
    """Bound each model's metrics. The last test set has the raw scores, if the AUC needs them."""
    Request(side=asked.side).ask()  # Refuses an unknown side.
    test_set, results = test_sets[0], test_sets[0].results
    wanted, parts = rates(results, [name for name in asked.metrics if name != "auc"]), []
    if isinstance(results, Predicted):
        check_classes(results, asked, remarks)
    if isinstance(results, Ranking):
        state_scoring(results, remarks)
    elif test_set.has_samples:
        parts.append(_of_samples(test_set, asked))
    elif test_set.folds:
        parts.append(_of_folds(test_set, asked))
    else:
        for method in dict.fromkeys(METRICS[rate.metric].method for rate in wanted):
            own = [rate for rate in wanted if METRICS[rate.metric].method == method]
            parts.append(_of_counts(test_set, asked, own, remarks))
    if "auc" in asked.metrics:
        parts.append(_of_auc(test_sets[-1]))
    statements = sum(len(part.about) for part in parts)
    rows = concatenate([_rows(part, asked, statements, test_set.folds) for part in parts])
    rows = _in_order(rows, test_set, wanted) if parts[1:] else rows
    _note_empty(rows, remarks)
    methods = tuple(METHODS[part.method].form_for(type(part.evidence)) for part in parts)
    side = side_of_loss(asked.side, METRICS[rows.details["metric"][0]].more_is_better)
    kind = type(parts[0].evidence) if test_set.has_samples else None
    answer = statement_answer(Question(methods, side=side), rows, remarks, kind, test_set)
    if len(set(rows.details["class"]) - {""}) == 2:
        answer.hints.append(_BOTH_CLASSES)
    return answer


def answer_holdout(data: Unread, asked: Asked, remarks: Remarks) -> BoundAnswer:
    """Bound each model's metrics on a test set."""
    scoring, threshold = asked.check(data.scoring, data.divisions), data.scoring.threshold
    if "auc" not in asked.metrics:
        return score_models([data.read(scoring)], asked, remarks)
    if scoring.kind != "classes":
        rule = "needs the true labels, and each model's score for the positive label in {models}"
        raise FieldError("metric", "auc", rule)
    if (others := [name for name in asked.metrics if name != "auc"]) and threshold is None:
        rule = f"missing; auc reads scores, which {others[0]} must cut"
        raise FieldError("threshold", None, rule)
    test_sets = [raw := data.read(scoring._replace(kind="ranking", threshold=None))]
    if others and threshold is not None and isinstance(raw.results, Ranking):
        test_sets.insert(0, replace(raw, results=raw.results.cut(threshold)))
    return score_models(test_sets, asked, remarks)
