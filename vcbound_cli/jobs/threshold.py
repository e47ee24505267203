"""Choose a threshold on a test set, with a guarantee on one rate."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ..bounds.metrics import FALLBACK, ORDER_STATISTIC
from ..bounds.occam import union_nats
from ..bounds.question import Question
from ..bounds.ranked_scores import ByClass, confusion
from ..bounds.thresholds import NoThreshold, fdr_threshold, fnr_threshold, fpr_threshold
from ..data.tally import Statement
from ..errors import FieldError, InputError, UnreachableError, quote
from ..evidence.metrics import METRICS, UNIT_RANGE, metric_names, parse_range, spell_range
from ..evidence.results import Ranking
from ..evidence.test_sets import ChosenThreshold
from ..inputs.case import QUANTITIES
from ..inputs.sources import Arrays
from ..numerics.arrays import Array
from ..problem import make_problem, one_rule
from ..remarks import Remarks
from ..rows.answer import ThresholdAnswer
from ..rows.columns import detail_column
from .statements import (
    Unread,
    from_evidence,
    named,
    ranked_samples,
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

    def choose(self, scores: ByClass, nats: float) -> float | NoThreshold:
        if self.counted == "fdr":
            return fdr_threshold(scores, self.loss, nats, self.score_range)
        return (fnr_threshold if self.counted == "fnr" else fpr_threshold)(scores, self.loss, nats)


def _errors_and_others(table: Iterable[Array]) -> dict[str, tuple[Array, Array]]:
    """Return, for each rate of errors, its errors and its other examples."""
    hits, alarms, misses, rejections = table
    return {"fnr": (misses, hits), "fpr": (alarms, rejections), "fdr": (alarms, hits)}


def _observed_rates(table: Iterable[Array], goal: Goal) -> dict[str, Array]:
    """Return the three rates of some confusion tables. A rate among no examples is NaN."""
    as_gains, pairs = METRICS[goal.metric].more_is_better, _errors_and_others(table).values()
    return {
        name: (right if as_gains else wrong) / np.where(wrong + right, wrong + right, np.nan)
        for name, (wrong, right) in zip(GAIN_RATES if as_gains else LOSS_RATES, pairs, strict=True)
    }


def _curves(scores: ByClass, chosen: float, goal: Goal) -> tuple[Array, dict[str, Array]]:
    """Return many thresholds, among them the chosen one, and the rates observed at each."""
    seen = np.union1d(*(ranked.scores[np.isfinite(ranked.scores)] for ranked in scores))
    at = np.union1d(seen[:: max(1, seen.size // _CURVE_POINTS)], [chosen, *seen[-1:]])
    return at, _observed_rates(confusion(*scores, at), goal)


def _storable(thresholds: Array, scores: Array) -> Array:
    """Return the least number of the scores' type that reaches each threshold.

    It makes the same predictions, whether they are compared in that type or as doubles.
    """
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(scores.dtype)
        above = np.nextafter(nearest, scores.dtype.type(np.inf))
    nearest = np.where(nearest < thresholds, above, nearest).astype(float)
    return np.where(np.isfinite(nearest), nearest, thresholds) + 0.0


def _why_not(about: Statement, goal: Goal, failure: NoThreshold, statements: int) -> str:
    whose = f" for {quote(about.model)}" if about.model else ""
    if about.group:
        whose += f" in the group {quote(about.group)}"
    remedies = "More examples, an easier target or a larger epsilon would help"
    if statements > 1:
        remedies += f", and so would fewer models or groups, as the {statements} share epsilon"
    if failure.needed is None:  # The scores have been looked at, and not only counted.
        remedies += ". Try that on new examples: a goal that is picked to fit these is not covered"
    metric = METRICS[goal.metric]
    wanted = f"a {metric.words} of at {'least' if metric.more_is_better else 'most'} {goal.target}"
    return f"no threshold is proven to give {wanted}{whose}: {failure.reason}. {remedies}"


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


def _costs(about: Sequence[Statement], rates: Mapping[str, Array]) -> Iterator[str]:
    """Yield a sentence for each threshold, on those rates that its guarantee leaves out."""
    for row, statement in enumerate(about):
        seen = [f"{name} {x[row]:.4g}" for name, x in rates.items() if not np.isnan(x[row])]
        whose = f" for {', '.join(filter(None, statement[:2]))}" if len(about) > 1 else ""
        if seen:
            yield f"The cost{whose}, as observed here and not guaranteed: {', '.join(seen)}."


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
    samples = list(ranked_samples(test_set, goal.metric))
    problem = make_problem(Arrays({**case, "N": 1, "errors": 0}).flat).sharing(len(samples))
    found, reasons = [], []
    for statement, ranked in samples:
        if isinstance(choice := goal.choose(ranked, float(union_nats(problem)[0])), NoThreshold):
            reasons.append(_why_not(statement, goal, choice, len(samples)))
        else:
            found.append((statement, ranked, choice, confusion(*ranked, choice)))
    for reason in reasons if found else reasons[:-1]:
        on_miss(reason)
    if not found:
        raise UnreachableError(reasons[-1])

    about, scores, thresholds, tables = zip(*found, strict=True)
    table = dict(zip(CONFUSION, np.transpose(tables), strict=True))
    errors, others = _errors_and_others(table.values())[goal.counted]
    question = Question((FALLBACK if goal.counted == "fdr" else ORDER_STATISTIC,))
    evidence = ChosenThreshold(errors + others, errors, goal.loss)
    rows = from_evidence(question, evidence, case, len(samples))
    threshold = _storable(np.array(thresholds), ranking.scores)
    rows = named(rows, about, {"errors": errors, "threshold": threshold} | table)
    state_scoring(ranking, remarks)
    plain = statement_answer(question, rows, remarks, ChosenThreshold, extra=[_THRESHOLD])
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
    del rates[answer.rate]
    answer.curves = lambda row: _curves(scores[row], thresholds[row], goal)
    answer.advice = lambda rows: list(_costs(about, rates))
    return answer
