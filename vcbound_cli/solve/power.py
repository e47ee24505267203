"""The smallest test that a good model can be expected to pass.

A test of N examples allows J(N) errors, the most that still prove the goal. A model of true risk p
passes with chance Bin(J(N); N, p), which goes up and down as N grows.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from fractions import Fraction
from statistics import NormalDist

import numpy as np

from ..bounds.occam import MAX_EXACT_SAMPLES, OCCAM, union_nats
from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import take
from ..numerics.rounding import pad_down
from ..numerics.search import first_true
from ..numerics.tails import binomial_tail
from ..problem import Problem, make_problem
from ..rows.results import Results
from .evaluate import assign, evaluate
from .plan import Plan
from .ties import MAX_TIE_SAMPLES, exact, exact_level, exact_tail, with_ties_settled

DEFAULT_POWER = 0.9
_BEYOND = MAX_EXACT_SAMPLES + 1


def normal_quantile(nats: float) -> float:
    """Return about the z that a normal variable exceeds with chance e^-nats, to start a search."""
    return -NormalDist().inv_cdf(math.exp(-nats)) if 1e-9 < nats < 700 else math.sqrt(2 * nats)


class _Test:
    """One case. `nats` is ln(H/epsilon), and `level` is epsilon/H if that is known exactly."""

    def __init__(
        self, goal: float, risk: float, power: float, nats: float, level: Fraction | None
    ) -> None:
        self.exact_goal, self.exact_risk, self.level = goal, risk, level
        self.goal = goal * (1 - 2e-12)  # So that the bound meets it even once it is padded.
        self.risk, self.power, self.nats = max(risk, 1e-300), power, nats
        self.z = normal_quantile(nats)

    def _tail(self, j: Real, N: Real, p: float) -> tuple[Array, Array]:
        return binomial_tail(j, N, p, 1 - p)

    def _proves(self, j: Array, N: Array) -> Array:
        """Return whether j errors in N examples prove the goal."""
        excess = self._tail(j, N, self.goal)[0] + self.nats
        proves = excess <= 0
        if self.level:
            for i in np.flatnonzero(~proves & (excess < 1e-6) & (N <= MAX_TIE_SAMPLES)):
                proves[i] = exact_tail(j[i], N[i], self.exact_goal) <= self.level
        return proves

    def _has_power(self, j: Array, N: Array, power: Array) -> Array:
        """Return whether tests that allow j errors in N have enough of the computed `power`."""
        enough = power >= self.power
        for i in np.flatnonzero((np.abs(power - self.power) < 1e-12) & (N <= MAX_TIE_SAMPLES)):
            enough[i] = exact_tail(j[i], N[i], self.exact_risk) >= exact(self.power)
        return enough

    def _too_many(self, N: Array) -> Array:
        """Return J(N) + 1."""
        guess = N * self.goal - self.z * np.sqrt(N * self.goal * (1 - self.goal))
        return first_true(lambda i, j: ~self._proves(j, N[i]), 0, N, guess)

    def _could_pass(self, rows: Array, N: Array) -> Array:
        """Return whether the power is reached by a test that also passes J(N) + 1 errors, as often
        as epsilon allows.

        By the Neyman-Pearson lemma its power is above the power of J(N), and it rises with N.
        """
        j = self._too_many(N)
        (level, mass), (chance, own) = (self._tail(j, N, p) for p in (self.goal, self.risk))
        refused = np.exp(np.minimum(level - mass, 700)) * -np.expm1(-self.nats - level)
        return np.exp(chance) - np.clip(refused, 0, 1) * np.exp(own) >= self.power - 1e-9

    def _fewest(self, j: Array, guess: Array) -> Array:
        """Return the least N that allows j errors."""
        return first_true(lambda i, N: self._proves(j[i], N), j + 1, _BEYOND, guess)

    def solve(self) -> tuple[float, float, float]:
        """Return N, J(N) and the power. N is past the limit if no test has the power."""
        spread = self.z * math.sqrt(self.goal * (1 - self.goal))
        spread += NormalDist().inv_cdf(self.power) * math.sqrt(self.risk * (1 - self.risk))
        lead = max(self.goal - self.risk, 1e-150)
        guess = (spread / lead) ** 2 + 1 / lead
        N = first_true(self._could_pass, 1, _BEYOND, guess)
        j, slope, count = np.maximum(self._too_many(N) - 1, 0), 1 / self.goal, 4
        step = np.arange(count)
        # Among the N that allow j errors the first is the likeliest to pass, so only those count.
        while N[-1] < _BEYOND:
            j, N = j[-1] + step, self._fewest(j[-1] + step, N[-1] + slope * step)
            power = np.exp(self._tail(j, np.maximum(N, j + 1), self.risk)[0])
            if (passes := self._has_power(j, N, power) & (N < _BEYOND)).any():
                return N[passes][0], j[passes][0], power[passes][0]
            slope, count = (N[-1] - N[0]) / (count - 1), min(2 * count, 64)
            step = np.arange(1, count + 1)
        return _BEYOND, 0, 0


class PowerPlan(Plan):
    """The plan for `--true-risk`: the size of a hold-out test."""

    __slots__ = ()

    def check_fields(self, given: Collection[str]) -> None:
        if self.unknown != "N" or [method.name for method in self.question.methods] != ["occam"]:
            rule = "plans the size N of a hold-out test, by occam alone"
            raise FieldError("true_risk", None, rule)
        if clashes := [name for name in ("gap", "r1", "errors") if name in given]:
            rule = "conflicts with {true_risk}, which plans for {target}"
            raise FieldError(clashes[0], None, rule)
        super().check_fields([*given, "errors"])

    def _problem(self, inputs: Inputs, N: Real, errors: Real) -> Problem:
        whole = np.zeros(inputs["target"].size, np.int64)
        counts = {"N": whole + np.int64(N), "errors": whole + np.int64(errors)}
        return make_problem({**self.completed(inputs), **counts})

    def check(self, inputs: Inputs) -> None:
        risk = inputs["true_risk"]
        rule = "must be below {target}: no test can show more than is true"
        require(risk < inputs["target"], "true_risk", risk, rule)
        assign(self.question, self._problem(inputs, 1, 0))

    def solve(self, inputs: Inputs) -> tuple[Results | None, dict[int, str]]:
        self.check(inputs)
        goal, problem = inputs["target"], self._problem(inputs, 1, 0)
        wanted = inputs.get("power", np.full(goal.size, DEFAULT_POWER))
        numbers = (x.tolist() for x in (goal, inputs["true_risk"], wanted, union_nats(problem)))
        tests = map(_Test, *numbers, (exact_level(problem, i) for i in range(goal.size)))
        N, j, power = np.array([test.solve() for test in tests]).T
        reason = f"no test of up to {MAX_EXACT_SAMPLES:,} examples has that power"
        misses, found = dict.fromkeys(np.flatnonzero(N == _BEYOND).tolist(), reason), N < _BEYOND
        if not found.any():
            return None, misses
        problem = self._problem(take(inputs, found), N[found], j[found])
        rows = with_ties_settled(evaluate(self.question, problem), OCCAM, problem, goal[found])
        reached = np.maximum(pad_down(power[found]), wanted[found])
        details = {"N": rows.N, "errors": j[found].astype(np.int64), "power": reached}
        return rows.replace(case=np.flatnonzero(found)).noting(details), misses
