"""The claim of a case: the least of a few bounds, itself a bound at the case's epsilon.

The few methods are the contenders. They are chosen and tuned without a look at the training error,
and they share epsilon equally. docs/mathematics/claim.md has the rule and its proof.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..bounds.method import TARGETS, Method
from ..bounds.question import Question
from ..bounds.rate_lines import distinct_settings
from ..evidence.base import ErrorCount
from ..evidence.contest import Contest
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from ..numerics.rounding import log_decimal
from ..problem import Problem
from .tightest import Work, bounds_to_compare, part_of
from .workers import Workers

# The training errors at which the methods are compared, in per cent. The first is the usual one.
REFERENCE_PERCENTS = (10, 1, 0, 30)
# For each trait of a complexity that depends on the data: the methods that can be the only
# contender, in order of preference.
SOLE_CONTENDERS = {
    "kl": ("maurer", "catoni-2.5"),
    "compression": ("campi-garatti", "langford"),
    "observed": ("blum-langford",),
    "conditional": ("catoni-4.6", "catoni-4.2"),
}
# For the winner among candidates, or of a class on a sample, these contend wherever they are run.
LOCAL_CONTENDERS = ("local-gibbs", "union", "blum-langford")


class Choice:
    """The contenders for one target. Each matrix has a row for a method and a column for a case."""

    def __init__(self, question: Question, problem: Problem, work: Work) -> None:
        self.question, self.problem = question, problem
        self.methods = [method for method, _ in work]
        self.answers = np.zeros((len(work), len(problem)), bool)
        for i, (_, cases) in enumerate(work):
            self.answers[i, cases] = True
        self.contends = np.zeros_like(self.answers)
        # Methods that choose their own test size make different statements, so one rate picks one.
        chooses_size = TARGETS[self.methods[0].target].is_on_test_set and "m" not in problem.fixed
        percents = np.array(REFERENCE_PERCENTS[:1] if chooses_size else REFERENCE_PERCENTS)
        # The rates at which the methods are compared, in a row for each rate.
        self.rates = -(-percents[:, None] * problem.N.astype(np.int64) // 100) / problem.N
        if "tune_at" in problem.fixed:
            self.rates = problem.fixed["tune_at"][None]
        self.tune_at = np.tile(self.rates[0], (len(work), 1))
        self.competitors = [i for i, method in enumerate(self.methods) if self._may_compete(method)]

    def _rows(self, names: Sequence[str]) -> list[int]:
        return [i for name in names for i, method in enumerate(self.methods) if method.name == name]

    def _add_first(self, rows: Sequence[int], cases: Array | bool) -> None:
        """In those cases that have no contender yet, add the first method that answers."""
        for i in rows:
            self.contends[i] |= cases & self.answers[i] & ~self.contends.any(axis=0)

    def _may_compete(self, method: Method) -> bool:
        is_extra = method.without_errors or method.name == self.question.baseline
        return method.evidence is ErrorCount and (self.question.named or not is_extra)

    def _add_winners(self, cases: Array, workers: Workers) -> None:
        """Add the methods that are tightest at a reference rate, and note where to tune each."""
        is_open = self.answers & ~self.contends
        if not (entrants := [i for i in self.competitors if is_open[i, cases].any()]):
            return
        first, setting = distinct_settings(part_of(self.problem, cases))
        # Each distinct case once for each rate.
        columns, rates = np.tile(cases[first], len(self.rates)), self.rates[:, cases[first]]
        trials = self.problem.take(columns)
        # A method that won only by its special form at r = 0 would cost epsilon at every other r.
        trials.evidence, trials.sharpens = ErrorCount.of_rate(trials.N, rates.ravel()), False
        trials.fixed.pop("tune_at", None)
        work = [(self.methods[i], np.flatnonzero(self.answers[i, columns])) for i in entrants]
        wins = np.zeros((len(entrants), columns.size), bool)
        side, costs_by_side = self.question.side, []  # A tighter bound costs less, a vacuous one 1.
        trials = trials.sharing(2) if side == "both" else trials
        if side != "lower":
            costs_by_side.append([x.bound for x, _ in bounds_to_compare(work, trials, workers)])
        if side in ("lower", "both"):
            costs_by_side.append([1 - m.lower(part_of(trials, at)) for m, at in work if m.lower])
        for costs in costs_by_side:
            table = np.ones(wins.shape)
            for row, (_, at), cost in zip(table, work, costs, strict=True):
                row[at] = cost
            wins[table.argmin(axis=0), np.arange(columns.size)] |= table.min(axis=0) < 1
        for i, won in zip(entrants, wins.reshape(-1, *rates.shape), strict=True):
            nearest = np.where(won, np.abs(rates - 0.1), np.inf).argmin(axis=0)
            self.contends[i, cases] |= won.any(axis=0)[setting]
            self.tune_at[i, cases] = self.rates[nearest[setting], cases]

    def _choose(self, workers: Workers) -> None:
        """Fill `contends` and `tune_at`."""
        problem, named = self.problem, self.question.named
        is_local = isinstance(problem.evidence, Contest)
        # Cases in which no comparison of the methods is independent of the data.
        is_counted = isinstance(problem.evidence, ErrorCount)
        is_fixed = np.full(len(problem), not is_counted or (is_local and named))
        for trait, names in SOLE_CONTENDERS.items():
            is_fixed |= problem.complexity.has(trait)
            self._add_first(self._rows(names), problem.complexity.has(trait))
        if named:
            self.contends |= self.answers & is_fixed
        elif is_local:
            rows = self._rows(LOCAL_CONTENDERS)
            self.contends[rows] = self.answers[rows]
        has_choice = len(self.methods) > 1 or self.methods[0].tunes_on_r(problem.fixed)
        if has_choice and not is_fixed.all():
            self._add_winners(np.flatnonzero(~is_fixed), workers)
        self._add_first([*self.competitors, *range(len(self.methods))], True)

    def contenders(self, workers: Workers) -> Iterator[tuple[Method, Array, Problem, Inputs]]:
        """Yield each contender, its cases, their problem, and their columns about the claim.

        The problem is at the method's share of epsilon, and has its tuning fixed.
        """
        self._choose(workers)
        problem, count = self.problem, self.contends.sum(axis=0)
        # The caller may have divided epsilon already, among several statements.
        earlier_parts = np.exp(problem.log_inverse_epsilon + log_decimal(problem.epsilon)).round(9)
        share, names = problem.epsilon / (earlier_parts * count), np.full(count.size, "", object)
        for method, contends in zip(self.methods, self.contends, strict=True):
            names[contends & (names != "")] += ","
            names[contends] += method.name
        is_conditional = np.broadcast_to(problem.complexity.has("conditional"), count.shape)
        for method, contends, rate in zip(self.methods, self.contends, self.tune_at, strict=True):
            needs_alpha = is_conditional & (method.uses("alpha") and "alpha" not in problem.fixed)
            for has_alpha in (False, True):
                if not (cases := np.flatnonzero(contends & (needs_alpha == has_alpha))).size:
                    continue
                own = problem.take(cases).sharing(count[cases])
                if has_alpha:  # A tuned alpha would depend on the entropy, and so on the sample.
                    own.fixed["alpha"] = np.ones(cases.size)
                if method.tunes_on_r(own.fixed):
                    own.fixed["tune_at"] = rate[cases]
                details = {"epsilon_share": share[cases], "contenders": names[cases]}
                yield method, cases, own, details
