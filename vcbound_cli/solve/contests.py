"""The bounds for the winner among some candidates, or of a class on a sample."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..bounds.bracketing import BRACKETING
from ..bounds.catalogue import METHODS
from ..bounds.entropy import GLOBAL_ENTROPY, LOCAL_ENTROPY
from ..bounds.folds import FOLD_MEANS, FOLDS
from ..bounds.ghost import GHOST_MOMENT
from ..bounds.gibbs import LOCAL_GIBBS, LOCAL_GIBBS_ON_TEST, UNION
from ..bounds.hypergeometric import BLUM_LANGFORD
from ..bounds.losses import KL_UNION
from ..bounds.method import Method
from ..bounds.occam import MAX_EXACT_SAMPLES, OCCAM
from ..bounds.question import Question, Request
from ..bounds.textbook import VAPNIK
from ..complexity.base import Complexity
from ..complexity.kinds import Families, Finite, FoldModels, VCDimension
from ..errors import FieldError
from ..evidence.base import ErrorCount
from ..evidence.contest import (
    Candidates,
    Contest,
    FoldMeans,
    Folds,
    SampleWinner,
    contenders,
    partition_condition,
)
from ..evidence.rules import RuleClass
from ..numerics.arrays import Array
from ..numerics.columns import constant_column
from ..problem import Problem
from ..rows.ranking import keep_best
from ..rows.results import Results
from .evaluate import assign, baseline, evaluate

_ON_A_SAMPLE = (LOCAL_GIBBS, LOCAL_ENTROPY, GLOBAL_ENTROPY, OCCAM, GHOST_MOMENT, VAPNIK, BRACKETING)


class Winner(NamedTuple):
    """The rule that won, with the problem that it poses and the methods that may answer it."""

    rule: str
    problem: Problem
    methods: tuple[Method, ...]
    details: Mapping[str, int | str]  # What every row says of the contest.
    vapnik: Array | None = None  # Vapnik's bound, if he answers a different problem.

    def _asked_for(self, request: Request) -> Results:
        """Return the rows of the methods that the request names, or else all, tightest first."""
        rows = evaluate(Question(self.methods, named=False), self.problem)
        rows = rows.take(np.argsort(rows.cost, kind="stable"))
        shown = rows.method.tolist()
        chosen = request.among([METHODS[name] for name in shown])
        rows = rows.take(np.array([shown.index(method.name) for method in chosen]))
        return keep_best(rows) if request.best else rows

    def rows(self, request: Request) -> Results:
        """Return the winner's bounds, or its claim."""
        if request.claim:
            answering = assign(Question(self.methods, named=False), self.problem)
            methods = request.among([method for method, _ in answering])
            question = Question(tuple(methods), bool(request.named_methods()), claim=True)
            rows = evaluate(question, self.problem)
        else:
            rows = self._asked_for(request)
        if self.vapnik is not None:
            rows.vapnik[:] = self.vapnik
        details = {
            name: constant_column(x, len(rows)) if isinstance(x, str) else np.full(len(rows), x)
            for name, x in self.details.items()
        }
        return rows.replace(
            details={"rule": constant_column(self.rule, len(rows)), **rows.details, **details}
        )


def _best_setting(candidates: Candidates, epsilon: float) -> Winner:
    """Return the best setting of a cross-validation."""
    names, eligible = candidates.names, candidates.eligible()
    folds = Folds(candidates.N, candidates.rates, candidates.fold_size)
    problem = Problem(folds, FoldModels(*candidates.rates.shape), epsilon)
    winner = int(eligible[FOLDS.upper(problem)[0].bound[eligible].argmin()])
    partition = partition_condition(candidates.N, folds.each.r.shape[1], candidates.fold_size).text
    details: dict[str, int | str] = {"partition": partition, "candidates": len(names)}
    return Winner(names[winner], problem.take(np.array([winner])), (FOLDS,), details)


def _best_mean_loss(candidates: Candidates, epsilon: float) -> Winner:
    """Return the candidate with the least mean of a loss between 0 and 1."""
    eligible, count = candidates.eligible(), len(candidates.names)
    winner = int(eligible[candidates.rates[eligible, 0].argmin()])
    N, r, among = candidates.N, candidates.rates[winner], Finite(np.array([count]))
    if size := candidates.fold_size:
        problem = Problem(FoldMeans(N, r, size), among, epsilon)
        return Winner(candidates.names[winner], problem, (FOLD_MEANS,), {"candidates": count})
    problem = Problem(ErrorCount.of_rate(np.array([N]), r), among, epsilon)
    return Winner(candidates.names[winner], problem, (KL_UNION,), {"candidates": count})


def best_candidate(candidates: Candidates, epsilon: float, growth: str) -> Winner:
    """Return the candidate whose bound by `local-gibbs` is least."""
    names, N, rates, h = candidates[:4]
    if N > MAX_EXACT_SAMPLES:
        raise FieldError("N", N, f"local-gibbs takes at most {MAX_EXACT_SAMPLES:,}")
    candidates.check()
    if rates.shape[1] > 1:
        return _best_setting(candidates, epsilon)
    if candidates.is_fractional or candidates.fold_size:
        return _best_mean_loss(candidates, epsilon)
    scores, eligible = ErrorCount.of_rate(np.full(h.size, N), rates[:, 0]), candidates.eligible()
    front = eligible[contenders(scores.r[eligible], h[eligible])]
    own = VCDimension(h[front], growth)
    # A rival that may be better than it looks competes as if it were.
    best = rates if candidates.best_rates is None else candidates.best_rates
    rivals = ErrorCount.of_rate(scores.N, best[:, 0]).down
    contest = Contest(scores.take(front), h[front] > 0, own, (rivals, 1))
    among = Families(h[front], growth, len(names)) if h.any() else Finite(np.array([len(names)]))
    problem = Problem(contest, among, epsilon)
    winner = np.lexsort((contest.up, LOCAL_GIBBS.upper(problem)[0].bound))[:1]
    methods = (LOCAL_GIBBS, UNION if h.any() else OCCAM)
    return Winner(
        names[front[winner[0]]], problem.take(winner), methods, {"candidates": len(names)}
    )


def best_rule(rules: RuleClass, epsilon: float) -> Winner:
    """Return the best rule of a class. If some rows are unlabelled, the bounds are about those."""
    least, histogram = rules.least_errors(), rules.histogram()
    score = ErrorCount.of_count(np.array([rules.labelled]), least.min(keepdims=True))
    whole: Complexity = rules.complexity(least.size) or Finite(np.array([least.size]))
    own, patterns = rules.complexity(1), int(histogram.sum())  # A candidate is one column's rules.
    winner = SampleWinner(score, np.array([own is not None]), own or whole, (least, 1))
    winner.histogram = histogram[None]
    problem = Problem(winner, whole, epsilon)
    # A tie goes by name, so that the order of the columns changes nothing.
    best = min(np.flatnonzero(least == least.min()).tolist(), key=rules.names.__getitem__)
    rule, details = rules.describe(best), {"patterns": patterns}
    if not (m := len(rules.signs) - rules.labelled):
        return Winner(rule, problem, _ON_A_SAMPLE, details)
    winner.error_histogram = (present := np.flatnonzero(histogram), histogram[present])
    counted = Problem(winner, Finite(np.array([patterns])), epsilon, {"m": np.array([m])})
    # Vapnik's bound cannot use the count of patterns, and takes the whole class.
    methods = (LOCAL_GIBBS_ON_TEST, BLUM_LANGFORD)
    return Winner(rule, counted, methods, details, vapnik=baseline(problem))
