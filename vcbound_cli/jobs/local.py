"""`local`: the bounds for the winner among some candidates, or of a class on a sample."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.folds import FOLD_MEANS, FOLDS
from ..bounds.local import LOCAL_GIBBS, LOCAL_GIBBS_ON_TEST
from ..bounds.method import Method
from ..bounds.occam import MAX_EXACT_SAMPLES
from ..bounds.question import Question, Request
from ..complexity.base import Complexity
from ..complexity.kinds import Families, Finite, FoldModels, VCDimension
from ..errors import FieldError
from ..evidence.base import ErrorCount
from ..evidence.contest import Candidates, Contest, FoldMeans, Folds, SampleWinner
from ..evidence.rules import RuleClass
from ..numerics.arrays import Array, argmin_by_group
from ..numerics.columns import constant_column
from ..problem import Problem
from ..remarks import Remarks, shown_in_tables
from ..rows.answer import BoundAnswer
from ..rows.columns import columns
from ..rows.results import Results, ranked
from ..rows.schema import RowSchema
from ..solve.evaluate import assign, baseline, evaluate

_ON_A_SAMPLE = "local-gibbs local-entropy global-entropy occam ghost-moment vapnik bracketing"
_NOT_ADAPTIVE = shown_in_tables(
    "not-adaptive",
    "This holds only if no candidate was proposed or stopped by its score on these examples, as "
    "in a Bayesian search or with pruning.",
)


class Winner(NamedTuple):
    """The rule that won, with the problem that it poses and the methods that may answer it."""

    rule: str
    problem: Problem
    methods: tuple[Method, ...]
    details: Mapping[str, int | str]  # What every row says of the contest.
    vapnik: Array | None = None  # Vapnik's bound, if he answers a different problem.

    def rows(self, request: Request) -> Results:
        """Return the winner's claim, the bounds that the request names, or all, tightest first."""
        work = assign(Question(self.methods, named=False), self.problem)
        methods = tuple(request.among([method for method, _ in work]))
        is_named = bool(request.named_methods())
        question = Question(methods, is_named, best=request.best, claim=request.claim)
        rows = ranked(question, evaluate(question, self.problem))
        if self.vapnik is not None:
            rows.vapnik[:] = self.vapnik
        details = {"rule": constant_column(self.rule, len(rows)), **rows.details}
        for name, value in self.details.items():
            details[name] = np.full(len(rows), value, object if isinstance(value, str) else None)
        return rows.replace(details=details)

    def answer(self, request: Request, remarks: Remarks) -> BoundAnswer:
        rows = self.rows(request)
        question = Question((), target=rows.target[0], claim=request.claim)
        schema = RowSchema(Contest, question, columns("rule competitors"))
        answer = BoundAnswer(question, schema, [rows], remarks)
        answer.is_first_look = not request.methods
        if "candidates" in self.details:
            remarks.condition(_NOT_ADAPTIVE)
        if not request.claim:
            answer.claims_of = lambda rows: self.rows(request._replace(best=False, claim=True))
        return answer


def best_candidate(candidates: Candidates, epsilon: float, growth: str) -> Winner:
    """Return the candidate, or the setting of a cross-validation, whose bound is least."""
    names, N, rates, h, fold_size = candidates[:5]
    if N > MAX_EXACT_SAMPLES:
        raise FieldError("N", N, f"local-gibbs takes at most {MAX_EXACT_SAMPLES:,}")
    has_folds = rates.shape[1] > 1
    if candidates.is_fractional and (has_folds or h.any()):
        kind = "a cross-validation" if has_folds else "families of rules (a column h)"
        rule = f"does not go with {kind}; score the winner on fresh examples instead"
        raise FieldError("fractional", None, f"{rule}, with vcbound holdout --loss")
    if (has_folds or fold_size) and h.any():
        rule = "a cross-validation scores single models, so it has no h"
        raise FieldError("candidates", None, rule)
    can_win = candidates.can_win
    eligible = np.arange(h.size) if can_win is None else np.flatnonzero(can_win)
    details, among = {"candidates": len(names)}, Finite(np.array([len(names)]))

    if has_folds:
        problem = Problem(folds := Folds(N, rates, fold_size), FoldModels(*rates.shape), epsilon)
        best = eligible[FOLDS.upper(problem)[0].bound[eligible].argmin()]
        partition = {"partition": folds.partition.text}
        return Winner(names[best], problem.take(best[None]), (FOLDS,), partition | details)

    if candidates.is_fractional or fold_size:  # Means of a loss between 0 and 1.
        best = eligible[rates[eligible, 0].argmin()]
        if fold_size:
            problem = Problem(FoldMeans(N, rates[best], fold_size), among, epsilon)
            return Winner(names[best], problem, (FOLD_MEANS,), details)
        problem = Problem(ErrorCount.of_rate(np.array([N]), rates[best]), among, epsilon)
        return Winner(names[best], problem, (METHODS["kl-union"],), details)

    # Only a candidate that no other beats on both its error rate and its h can win.
    scores = ErrorCount.of_rate(np.full(h.size, N), rates[:, 0])
    front = eligible[argmin_by_group(h[eligible], scores.r[eligible])]
    r = scores.r[front]
    front = front[np.append(True, r[1:] < np.minimum.accumulate(r)[:-1])]
    # A rival that may be better than it looks competes as if it were.
    least = rates if candidates.best_rates is None else candidates.best_rates
    rivals = ErrorCount.of_rate(scores.N, least[:, 0]).down
    contest = Contest(scores.take(front), h[front] > 0, VCDimension(h[front], growth), rivals)
    problem = Problem(contest, Families(h[front], growth, h.size) if h.any() else among, epsilon)
    best = np.lexsort((contest.up, LOCAL_GIBBS.upper(problem)[0].bound))[0]
    methods = (LOCAL_GIBBS, METHODS["union" if h.any() else "occam"])
    return Winner(names[front[best]], problem.take(best[None]), methods, details)


def best_rule(rules: RuleClass, epsilon: float) -> Winner:
    """Return the best rule of a class. If some rows are unlabelled, the bounds are about those."""
    least, histogram = rules.least_errors(), rules.histogram()
    score = ErrorCount.of_count(np.array([rules.labelled]), least.min(keepdims=True))
    whole: Complexity = rules.complexity(least.size) or Finite(np.array([least.size]))
    own, patterns = rules.complexity(1), int(histogram.sum())  # A candidate is one column's rules.
    winner = SampleWinner(score, np.array([own is not None]), own or whole, least)
    winner.histogram = histogram[None]
    problem = Problem(winner, whole, epsilon)
    # A tie goes by name, so that the order of the columns changes nothing.
    best = min(np.flatnonzero(least == least.min()).tolist(), key=rules.names.__getitem__)
    rule = rules.describe(best) + (f" ({rules.remark})" if rules.remark else "")
    details = {"patterns": patterns}
    if not (m := len(rules.signs) - rules.labelled):
        return Winner(rule, problem, tuple(METHODS[name] for name in _ON_A_SAMPLE.split()), details)
    winner.error_histogram = (present := np.flatnonzero(histogram), histogram[present])
    counted = Problem(winner, Finite(np.array([patterns])), epsilon, {"m": np.array([m])})
    # Vapnik's bound cannot use the count of patterns, and takes the whole class.
    methods = (LOCAL_GIBBS_ON_TEST, METHODS["blum-langford"])
    return Winner(rule, counted, methods, details, vapnik=baseline(problem))
