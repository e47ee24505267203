"""Choose a threshold on a test set, with a guarantee on one rate."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..bounds.metric_methods import FALLBACK, ORDER_STATISTIC
from ..bounds.occam import union_nats
from ..bounds.question import Question
from ..bounds.ranked_scores import rank_by_class
from ..bounds.thresholds import NoThreshold, Threshold, fdr_threshold, fnr_threshold, fpr_threshold
from ..errors import FieldError, InputError, UnreachableError, quote
from ..evidence.metrics import METRICS, UNIT_RANGE, metric_names, parse_range, spell_range
from ..evidence.results import Ranking, TestSet
from ..evidence.test_sets import ChosenThreshold
from ..inputs.case import QUANTITIES
from ..inputs.sources import Arrays
from ..numerics.arrays import Array
from ..numerics.columns import constant_column
from ..problem import make_problem, one_rule
from ..remarks import Remarks
from ..rows.answer import ThresholdAnswer
from ..rows.columns import detail_column
from .statements import (
    Unread,
    check_slow_statements,
    from_evidence,
    named,
    state_scoring,
    statement_answer,
)

# The details that hold each threshold's confusion table.
CONFUSION = ("true_positives", "false_positives", "false_negatives", "true_negatives")
# The metrics that a threshold can be chosen for. A cost is shown in the same kind as the goal.
LOSS_RATES = ("fnr", "fpr", "fdr")
GAIN_RATES = ("recall", "specificity", "precision")
_CURVE_POINTS = 400
_THRESHOLD = detail_column("threshold", "exact")


class Goal(NamedTuple):
    """What the threshold must guarantee."""

    metric: str
    target: float  # In the metric's units.
    loss: float  # The most that the metric's rate of errors may be.
    score_range: tuple[float, float]

    @classmethod
    def parse(cls, metrics: Sequence[str], target: object, score_range: str | None) -> Goal:
        names = metric_names(metrics)
        if len(names) != 1 or METRICS[names[0]].counted not in LOSS_RATES:
            choices = ", ".join((*GAIN_RATES, *LOSS_RATES))
            raise FieldError("metric", ",".join(metrics) or None, f"must be one of {choices}")
        metric, rate = METRICS[names[0]], QUANTITIES["r1"]._replace(name="target")
        value = rate.parse(text := str(target))
        loss = float(Fraction(1) - rate.exact(text)) if metric.more_is_better else value
        if not 0 < loss < 1:
            raise FieldError("target", text, "must lie above 0 and below 1; no test proves more")
        if score_range is not None and metric.counted != "fdr":
            raise FieldError("range", None, "applies only to a target for precision or fdr")
        return cls(names[0], value, loss, parse_range(score_range) if score_range else UNIT_RANGE)

    @property
    def counted(self) -> str:
        """The rate of errors that the metric is, or is 1 minus."""
        return METRICS[self.metric].counted

    def __str__(self) -> str:
        metric = METRICS[self.metric]
        return (
            f"a {metric.words} of at {'least' if metric.more_is_better else 'most'} {self.target}"
        )


def _errors_and_others(confusion: Iterable[Array]) -> dict[str, tuple[Array, Array]]:
    """Return, for each rate of errors, its errors and its other examples."""
    hits, alarms, misses, rejections = confusion
    return {"fnr": (misses, hits), "fpr": (alarms, rejections), "fdr": (alarms, hits)}


def _observed_rates(confusion: Iterable[Array], goal: Goal) -> dict[str, Array]:
    """Return the three rates of some confusion tables. A rate among no examples is NaN."""
    as_gains, pairs = METRICS[goal.metric].more_is_better, _errors_and_others(confusion).values()
    return {
        name: (right if as_gains else wrong) / np.where(wrong + right, wrong + right, np.nan)
        for name, (wrong, right) in zip(GAIN_RATES if as_gains else LOSS_RATES, pairs, strict=True)
    }


class _Sample(NamedTuple):
    """One model's scores in one group."""

    model: str
    group: str
    scores: Array
    truth: Array
    counts: Array | None
    stored_type: type[np.floating]  # The type of the scores, before they were made doubles.

    def storable(self, threshold: float) -> float:
        """Return the least score of the stored type that reaches a threshold.

        It makes the same predictions, whether they are compared in that type or as doubles.
        """
        with np.errstate(over="ignore"):
            nearest = self.stored_type(threshold)
            if float(nearest) < threshold:
                nearest = np.nextafter(nearest, self.stored_type(np.inf))
        return float(nearest) if np.isfinite(nearest) else threshold

    def choose(self, goal: Goal, nats: float) -> Threshold | NoThreshold:
        arguments = (self.scores, self.truth, goal.loss, nats, self.counts)
        if goal.counted == "fdr":
            return fdr_threshold(*arguments, goal.score_range)
        return (fnr_threshold if goal.counted == "fnr" else fpr_threshold)(*arguments)

    def curves(self, chosen: float, goal: Goal) -> tuple[Array, dict[str, Array]]:
        """Return many thresholds, among them the chosen one, and the rates observed at each."""
        seen = np.unique(self.scores[np.isfinite(self.scores)])
        at = np.union1d(seen[:: max(1, seen.size // _CURVE_POINTS)], [chosen, *seen[-1:]])
        positives, negatives = rank_by_class(self.scores, self.truth, self.counts)
        misses, rejections = positives.count_below(at), negatives.count_below(at)
        confusion = (positives.size - misses, negatives.size - rejections, misses, rejections)
        return at, _observed_rates(confusion, goal)


def _samples(test_set: TestSet, ranking: Ranking) -> Iterator[_Sample]:
    check_slow_statements(len(ranking.names) * len(test_set.group_names))
    for model, scores in zip(ranking.names, ranking.scores, strict=True):
        for group, rows in zip(test_set.group_names, test_set.members, strict=True):
            counts = None if test_set.counts is None else test_set.counts[rows]
            doubles = scores[rows].astype(float, copy=False)
            yield _Sample(model, group, doubles, ranking.truth[rows], counts, scores.dtype.type)


def _why_not(sample: _Sample, goal: Goal, failure: NoThreshold, statements: int) -> str:
    whose = f" for {quote(sample.model)}" if sample.model else ""
    if sample.group:
        whose += f" in the group {quote(sample.group)}"
    remedies = "More examples, an easier target or a larger epsilon would help"
    if statements > 1:
        remedies += f", and so would fewer models or groups, as the {statements} share epsilon"
    if failure.needed is None:  # The scores have been looked at, and not only counted.
        remedies += ". Try that on new examples: a goal that is picked to fit these is not covered"
    return f"no threshold is proven to give {goal}{whose}: {failure.reason}. {remedies}"


def _check_scores(ranking: Ranking, goal: Goal, remarks: Remarks) -> None:
    if ranking.truth.all() or not ranking.truth.any():
        raise InputError("all the examples are of one class, and a threshold must separate two")
    (low, high), scores = goal.score_range, ranking.scores
    if goal.counted == "fdr" and (np.isfinite(scores) & ((scores < low) | (scores > high))).any():
        rule = (
            f"is {spell_range(goal.score_range)}, and thresholds are tried only within it, but "
            "some scores lie outside; state the range that the model can give, not that of the data"
        )
        remarks.note(FieldError("range", None, rule))


def _answer(
    found: Sequence[tuple[_Sample, Threshold]],
    ranking: Ranking,
    goal: Goal,
    case: Mapping[str, object],
    statements: int,
    remarks: Remarks,
) -> ThresholdAnswer:
    """Return the rows of the thresholds that were found, among so many `statements` in all."""
    table = {name: np.array([getattr(each, name) for _, each in found]) for name in CONFUSION}
    errors, others = _errors_and_others(table.values())[goal.counted]
    question = Question((FALLBACK if goal.counted == "fdr" else ORDER_STATISTIC,))
    evidence = ChosenThreshold(errors + others, errors, goal.loss)
    names = {
        "model": np.array([sample.model for sample, _ in found], object),
        "group": np.array([sample.group for sample, _ in found], object),
        "class": constant_column(ranking.labels[1], len(found)),
        "metric": constant_column(goal.metric, len(found)),
        "errors": errors,
        "threshold": np.array([sample.storable(each.value) for sample, each in found]) + 0.0,
    }
    rows = named(from_evidence(question, evidence, case, statements), names | table)
    state_scoring(ranking, remarks)
    plain = statement_answer(question, rows, remarks, kind=ChosenThreshold, extra=[_THRESHOLD])
    (rows,), schema = plain.blocks, plain.schema
    if METRICS[goal.metric].more_is_better:
        # 1 - bound is rounded down, but a bound within the goal proves the target exactly.
        proven = np.where(rows.bound <= goal.loss, goal.target, 0)
        rows = rows.noting({"at_least": np.maximum(rows.details["at_least"], proven)})
    schema.value = [_THRESHOLD]
    schema.details = [*schema.details, *(detail_column(name, "exact") for name in CONFUSION)]
    answer = ThresholdAnswer(question, schema, [rows], remarks)
    rates = _observed_rates(table.values(), goal)
    answer.target, answer.rate = goal.target, list(rates)[LOSS_RATES.index(goal.counted)]
    answer.curves = lambda row: found[row][0].curves(found[row][1].value, goal)
    costs = []
    for row, (sample, _) in enumerate(found):
        seen = ((name, values[row]) for name, values in rates.items() if name != answer.rate)
        cost = ", ".join(f"{name} {value:.4g}" for name, value in seen if not np.isnan(value))
        whose = f" for {', '.join(filter(None, sample[:2]))}" if len(found) > 1 else ""
        costs += [f"The cost{whose}, as observed here and not guaranteed: {cost}."] if cost else []
    answer.advice = lambda rows: costs
    return answer


def answer_threshold(
    data: Unread,
    goal: Goal,
    case: Mapping[str, object],
    remarks: Remarks,
    on_miss: Callable[[str], None],
) -> ThresholdAnswer:
    """Choose a threshold for each model and group. `on_miss` is told why some have none.

    If none has one, the last reason is raised as an UnreachableError.
    """
    test_set = data.read(data.scoring._replace(kind="ranking"))
    ranking, case = test_set.results, one_rule(case)
    assert isinstance(ranking, Ranking)
    _check_scores(ranking, goal, remarks)
    samples = list(_samples(test_set, ranking))
    problem = make_problem(Arrays({**case, "N": 1, "errors": 0}).flat).sharing(len(samples))
    found, reasons = [], []
    for sample in samples:
        if isinstance(choice := sample.choose(goal, float(union_nats(problem)[0])), Threshold):
            found.append((sample, choice))
        else:
            reasons.append(_why_not(sample, goal, choice, len(samples)))
    for reason in reasons if found else reasons[:-1]:
        on_miss(reason)
    if not found:
        raise UnreachableError(reasons[-1])
    return _answer(found, ranking, goal, case, len(samples), remarks)
