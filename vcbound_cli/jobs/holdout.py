"""The answer of `holdout`: what a test set proves of each model. Its statements share epsilon."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.metrics import observed_auc
from ..bounds.question import Question, Request
from ..complexity import KINDS
from ..complexity.kinds import FoldModels
from ..data.tally import (
    Statement,
    Tally,
    class_tally,
    group_members,
    loss_samples,
    one_group,
    rates,
    tally,
    tally_folds,
)
from ..errors import FieldError, InputError
from ..evidence.base import ErrorCount, Evidence
from ..evidence.contest import OutOfFold
from ..evidence.mean_losses import ClassErrors, ClusterMeans, LossSample, MeanLoss
from ..evidence.metrics import METRICS, more_is_better, side_of_loss
from ..evidence.results import Losses, Predicted, Ranking, TestSet
from ..numerics.arrays import Array
from ..numerics.columns import blank
from ..problem import one_rule
from ..remarks import Condition, Prominence, Remarks
from ..rows.answer import BoundAnswer
from ..rows.results import Results, merge_by_case
from .statements import (
    Asked,
    Unread,
    check_slow_statements,
    from_evidence,
    named,
    state_scoring,
    statement_answer,
)

_BOTH_CLASSES = (
    "There is a row for each class, and a gate looks at them all. To keep to one, name it with "
    "--positive."
)
_NAMES = ("model", "group", "class", "metric")
_AVERAGED = Condition(
    "averaged-classes",
    "The balanced accuracy{whose} is the mean over these classes alone: {labels}.",
    Prominence.TABLES,
)
# Gives the rows of the statements at some places, for one side of their loss.
Bounder = Callable[[Array, "str | None"], Results]


def _names(counts: Tally) -> dict[str, Array]:
    return dict(zip(_NAMES, counts[:4], strict=True))


def _note_empty(names: dict[str, Array], empty: Array, remarks: Remarks) -> None:
    for i in np.flatnonzero(empty)[:5]:
        where = ", ".join(filter(None, (names[title][i] for title in ("model", "group", "class"))))
        metric = names["metric"][i]
        outcome = "lower limit 0" if METRICS[metric].more_is_better else "bound 1"
        among = METRICS[metric].among
        remarks.note(InputError(f"{where}: there are no {among}, so {metric} has the {outcome}"))


def _by_side(metrics: Array, places: Array, side: str | None, bounder: Bounder) -> list[Results]:
    """Return the rows of some statements, in a part for each direction of their metrics."""
    is_gain, parts = more_is_better(metrics[places]), []
    for gain in (False, True):
        if (own := places[is_gain == gain]).size:
            rows = bounder(own, side_of_loss(side, gain))
            parts.append(rows.replace(case=own[rows.case]))
    return parts


def _question(rows: Results, asked: Asked) -> Question:
    """Return the question that some statements answer. Its side is that of the first one's loss."""
    kinds = (type(problem.evidence) for problem in rows.batch)
    forms = dict.fromkeys(zip(rows.method.tolist(), kinds, strict=True))
    side = side_of_loss(asked.side, METRICS[rows.details["metric"][0]].more_is_better)
    return Question(tuple(METHODS[name].form_for(kind) for name, kind in forms), side=side)


def _evidence_rows(
    name: str, evidence: Evidence, metrics: Array, asked: Asked, folds: int = 0
) -> Results:
    method, size = METHODS[name].form_for(type(evidence)), metrics.size

    def bounder(places: Array, side: str | None) -> Results:
        question, case = Question((method,), side=side), asked.case
        if folds:
            return from_evidence(question, evidence.take(places), case, size, FoldModels(1, folds))
        return from_evidence(question, evidence.take(places), one_rule(case), size)

    return merge_by_case(_by_side(metrics, np.arange(size), asked.side, bounder))


def _of_samples(test_set: TestSet, asked: Asked, only_positive: bool) -> tuple[Results, Array]:
    """Return the rows for losses, scores or clusters, and which have no examples."""
    results, groups = test_set.results, test_set.groups or one_group(0)
    if not isinstance(results, Losses):
        test_sets, each = [test_set], len(rates(test_set.predicted, asked.metrics, only_positive))
    else:
        measures = asked.metrics if results.measure else [""]
        test_sets = [replace(test_set, results=results.measured(name)) for name in measures]
        each = len(test_sets)
    check_slow_statements(len(test_set.names) * len(groups.names) * each)

    def every_sample(*, mirror: bool) -> list[tuple[Statement, LossSample]]:
        found = (loss_samples(x, asked.metrics, only_positive, mirror=mirror) for x in test_sets)
        return list(chain.from_iterable(found))

    statements, samples = zip(*every_sample(mirror=False), strict=True)
    names = dict(zip(_NAMES, np.array(statements, object).T, strict=True))
    sides = {side_of_loss(asked.side, METRICS[name].more_is_better) for name in names["metric"]}
    mirrored = (
        [sample for _, sample in every_sample(mirror=True)] if sides - {None, "upper"} else []
    )
    evidence = (MeanLoss if test_set.clusters is None else ClusterMeans)(samples, mirrored)
    method = "anytime" if asked.anytime else "gaffke"
    sizes = np.array([sample.rows for sample in samples])
    rows = _evidence_rows(method, evidence, names["metric"], asked)
    return named(rows, names | {"rows": sizes}), sizes == 0


def _of_folds(test_set: TestSet, asked: Asked, only_positive: bool) -> tuple[Results, Array]:
    """Return the rows for predictions that were made out of fold, and which have no examples."""
    if prices := sorted(asked.case.keys() & KINDS.keys()):
        raise FieldError(
            prices[0], None, "does not go with {folds}; list every model that was scored"
        )
    counts = tally_folds(test_set, asked.metrics, only_positive)
    evidence = OutOfFold(counts.examples, counts.errors)
    rows = _evidence_rows("folds", evidence, counts.metric, asked, counts.examples.shape[1])
    names = _names(counts) | {"errors": counts.errors.sum(axis=1)}
    return named(rows, names), counts.examples.sum(axis=1) == 0


def _auc_tally(test_set: TestSet, ranking: Ranking) -> tuple[Tally, Array]:
    """Return the statements on the AUC, with the smaller class as their examples, and 1 - AUC."""
    groups = test_set.groups or one_group(test_set.rows)
    check_slow_statements(len(ranking.names) * len(groups.names))
    members = group_members(groups)

    def statements() -> Iterator[tuple[object, ...]]:
        for model, scores in zip(ranking.names, ranking.scores, strict=True):
            for group, rows in zip(groups.names, members, strict=True):
                truth, size, loss = ranking.truth[rows], 0, 1.0
                if truth.any() and not truth.all():
                    weights = None if test_set.counts is None else test_set.counts[rows]
                    auc, *sizes = observed_auc(scores[rows].astype(float), truth, weights)
                    size, loss = min(sizes), 1 - auc
                yield model, group, ranking.labels[1], "auc", size, -1, loss

    *words, sizes, errors, losses = np.array(list(statements()), object).T
    counts = Tally._make([*words, sizes.astype(np.int64), errors.astype(np.int64)])
    return counts, losses.astype(float)


def _tally_all(test_set: TestSet, asked: Asked, predicted: Predicted | None) -> tuple[Tally, Array]:
    """Return the statements by model and group, and their observed losses where no count tells."""
    parts, size = [], len(test_set.names) * len((test_set.groups or one_group(0)).names)
    if predicted:
        others = [name for name in asked.metrics if name != "auc"]
        counts = tally(predicted, others, test_set.groups, predicted.is_named, test_set.counts)
        f1_loss = counts.errors / np.maximum(2 * counts.examples - counts.errors, 1)
        is_f1 = counts.metric == "f1"
        errors = np.where(is_f1, -1, counts.errors)
        parts.append((*counts[:5], errors, np.where(counts.examples == 0, 1, f1_loss)))
    if isinstance(test_set.results, Ranking):
        counts, losses = _auc_tally(test_set, test_set.results)
        parts.append((*counts, losses))
    *joined, losses = (
        np.hstack([column.reshape(size, -1) for column in same]).ravel()
        for same in zip(*parts, strict=True)
    )
    return Tally(*joined), losses


def _class_errors(test_set: TestSet, predicted: Predicted, remarks: Remarks) -> ClassErrors:
    """Return the evidence on the balanced accuracy, by model and group, and name its classes."""
    sizes, errors, averaged = class_tally(predicted, test_set.groups, test_set.counts)
    check_slow_statements(len(sizes))
    for used in np.unique(averaged, axis=0):
        labels = ", ".join(np.array(predicted.labels, object)[used])
        whose = ""
        if not (averaged == used).all():
            models = np.array(predicted.names, object).repeat(len(sizes) // len(predicted.names))
            whose = " of " + ", ".join(dict.fromkeys(models[(averaged == used).all(axis=1)]))
        remarks.condition(_AVERAGED.about(whose=whose, labels=labels))
    if (averaged & (sizes == 0)).any():
        remarks.note(
            "a class with no example in the test set, or in a group, counts with a recall of 0 in "
            "the lower limit of the balanced accuracy"
        )
    return ClassErrors(sizes, errors, averaged)


def _of_counts(
    test_set: TestSet, asked: Asked, predicted: Predicted | None, remarks: Remarks
) -> tuple[Results, Array]:
    """Return the rows for independent examples with labels, and which have no examples."""
    counts, losses = _tally_all(test_set, asked, predicted)
    empty, case, size = counts.examples == 0, one_rule(asked.case), counts.metric.size
    plain = "anytime" if asked.anytime else "occam"
    methods = blank(object, size)
    for name in asked.metrics:
        methods[counts.metric == name] = METRICS[name].method or plain

    def bounder(places: Array, side: str | None) -> Results:
        method = METHODS[methods[places[0]]]
        if predicted and method.evidence is ClassErrors:
            evidence = _class_errors(test_set, predicted, remarks)
            return from_evidence(Question((method,), side=side), evidence, case, size)
        # With no examples, one wrong example gives the same bound: 1.
        N = (counts.examples + empty)[places]
        if method.name == plain:
            counted = ErrorCount.of_count(N, (counts.errors + empty)[places])
        else:
            counted = ErrorCount.of_rate(N, losses[places])
        return from_evidence(
            Question((method.form_for(ErrorCount),), side=side), counted, case, size
        )

    parts = [
        rows
        for name in dict.fromkeys(methods.tolist())
        for rows in _by_side(counts.metric, np.flatnonzero(methods == name), asked.side, bounder)
    ]
    names = _names(counts) | {"errors": np.where(methods == plain, counts.errors, -1)}
    return named(merge_by_case(parts), names), empty


def check_classes(predicted: Predicted, asked: Asked, remarks: Remarks) -> None:
    """Refuse a growing test of classes that the data decide, and note an idle positive label."""
    wanted = rates(predicted, [m for m in asked.metrics if m != "auc"], predicted.is_named)
    state_scoring(predicted, remarks)
    by_class = [rate for rate in wanted if METRICS[rate.metric].is_by_class]
    if asked.anytime and by_class and not predicted.is_named:
        rule = "missing; with {anytime}, the class must be named before the test starts"
        raise FieldError("positive", None, rule)
    if predicted.is_named and not (predicted.remark or by_class):
        rule = f"has no effect on the {METRICS[wanted[0].metric].words}; see {{metric}}"
        remarks.note(FieldError("positive", None, rule))


def score_models(
    test_set: TestSet, asked: Asked, remarks: Remarks, threshold: float | None = None
) -> BoundAnswer:
    """Bound each model's metrics. `threshold` cuts raw scores for the metrics beside the AUC."""
    Request(side=asked.side).ask()  # Refuses an unknown side.
    results, kind = test_set.results, None
    asked = asked._replace(metrics=asked.metrics or ["error"])
    predicted = results if isinstance(results, Predicted) else None
    if isinstance(results, Ranking) and threshold is not None and len(asked.metrics) > 1:
        predicted = results.cut(threshold)
    if predicted:
        check_classes(predicted, asked, remarks)
    elif isinstance(results, Ranking):
        state_scoring(results, remarks)
    is_named = bool(predicted and predicted.is_named)
    if isinstance(results, Losses) or test_set.clusters is not None:
        rows, empty = _of_samples(test_set, asked, is_named)
        kind = type(rows.batch[0].evidence)
    elif test_set.folds:
        rows, empty = _of_folds(test_set, asked, is_named)
    else:
        rows, empty = _of_counts(test_set, asked, predicted, remarks)
    _note_empty(rows.details, empty, remarks)
    question, losses = _question(rows, asked), results if isinstance(results, Losses) else None
    answer = statement_answer(question, rows.emptied(empty), remarks, kind=kind, losses=losses)
    if len(set(rows.details["class"]) - {""}) == 2:
        answer.hints.append(_BOTH_CLASSES)
    return answer


def answer_holdout(data: Unread, asked: Asked, remarks: Remarks) -> BoundAnswer:
    """Bound each model's metrics on a test set."""
    scoring, threshold = asked.check(data.scoring, data.divisions), data.scoring.threshold
    if "auc" in asked.metrics:  # It needs the raw scores, which are cut only later.
        if scoring.kind != "classes":
            rule = (
                "needs the true labels, and each model's score for the positive label in {models}"
            )
            raise FieldError("metric", "auc", rule)
        if threshold is None and (others := [name for name in asked.metrics if name != "auc"]):
            rule = f"missing; auc reads scores, which {others[0]} must cut"
            raise FieldError("threshold", None, rule)
        scoring = scoring._replace(kind="ranking", threshold=None)
    return score_models(data.read(scoring), asked, remarks, threshold)
