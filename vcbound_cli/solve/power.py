"""The smallest test that is likely to be passed: by one model, or by one model against another.

A hold-out test of N examples allows J(N) errors, the most that still prove the goal. A model of
true risk p passes with chance Bin(J(N); N, p), which goes up and down as N grows.

In a paired test, A alone errs on b examples and B alone on c. It is passed if Gaffke's upper limit
on A's error rate minus B's is at most the goal. For each c there is a largest b that passes, b(c).
"""

from __future__ import annotations

import math
from collections.abc import Collection
from fractions import Fraction
from functools import cache
from statistics import NormalDist

import numpy as np

from ..bounds.gaffke import gaffke_log_p
from ..bounds.occam import MAX_EXACT_SAMPLES, OCCAM, union_nats
from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..inputs.quantities import DEFAULT_EPSILON
from ..numerics.arrays import Array, Real
from ..numerics.columns import take
from ..numerics.rounding import log_decimal, pad_down
from ..numerics.search import first_true
from ..numerics.tails import binomial_log_mass, binomial_tail
from ..problem import Problem, make_problem
from ..rows.results import Results
from .evaluate import assign, evaluate
from .plan import Plan
from .ties import MAX_TIE_SAMPLES, exact, exact_level, exact_tail, with_ties_settled

DEFAULT_POWER = 0.9
_BEYOND = MAX_EXACT_SAMPLES + 1
MAX_PAIRED_SAMPLES = 10**8
_INPUTS = ("true_only_a", "true_only_b", "target", "power", "epsilon")
_DIFFERENCES = np.array([-1.0, 0, 1])
_KNOTS = 16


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

    def _proves(self, j: Array, N: Array) -> Array:
        """Return whether j errors in N examples prove the goal."""
        excess = binomial_tail(j, N, self.goal, 1 - self.goal)[0] + self.nats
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
        level, mass = binomial_tail(j, N, self.goal, 1 - self.goal)
        chance, own = binomial_tail(j, N, self.risk, 1 - self.risk)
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
            power = np.exp(binomial_tail(j, np.maximum(N, j + 1), self.risk, 1 - self.risk)[0])
            if (passes := self._has_power(j, N, power) & (N < _BEYOND)).any():
                return N[passes][0], j[passes][0], power[passes][0]
            slope, count = (N[-1] - N[0]) / (count - 1), min(2 * count, 64)
            step = np.arange(1, count + 1)
        return _BEYOND, 0, 0


class PowerPlan(Plan):
    """The plan for `--true-risk`: the size of a hold-out test."""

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


def most_errors(N: int, c: Array, goal: float, nats: float) -> Array:
    """Return b(c) for some consecutive c, with -1 where no b passes.

    Each test of a b takes an integral, and there may be thousands of c. But the point at which the
    p-value crosses epsilon is a smooth curve in c. So it is found at a few knots and interpolated,
    and b is tested only where the curve may be near a whole number.
    """

    @cache
    def excess(b: float, c: float) -> float:
        log_p = gaffke_log_p(_DIFFERENCES, np.array([c, N - b - c, b]), goal)
        return math.sqrt(nats) - math.sqrt(max(-log_p, 0))

    def search(c: Array, guess: Array) -> Array:
        def fails(rows: Array, b: Array) -> Array:
            return np.array(list(map(excess, b.tolist(), c[rows].tolist()))) > 0

        return first_true(fails, 0, N - c + 1, guess + 1) - 1

    knots = np.unique(np.rint(np.linspace(c[0], c[-1], _KNOTS)))
    guess = knots + goal * N
    for _ in range(3):  # The normal approximation serves only to start the search.
        variance = np.maximum(guess + knots - goal * goal * N, 0)
        guess = knots + goal * N - normal_quantile(nats) * np.sqrt(variance) - 1
    whole = search(knots, np.floor(guess))
    if knots.size == c.size:
        return whole
    curve = whole.copy()
    is_inside = (whole >= 0) & (whole < N - knots)
    for i in np.flatnonzero(is_inside):
        passed, failed = excess(whole[i], knots[i]), excess(whole[i] + 1, knots[i])
        curve[i] += passed / (passed - failed)
    # A chord misses a smooth curve by an eighth of its second difference, and this allows it all.
    bend = np.abs(np.diff(np.diff(curve) / np.diff(knots))) * np.diff(knots).max()
    error = np.pad(bend, 1, "edge") + np.where(is_inside, 1 / (whole + 2), 1)
    error = np.maximum(error[:-1], error[1:])[np.searchsorted(knots[1:], c)]
    b = np.interp(c, knots, curve)
    unsure = np.abs(b - np.rint(b)) <= error
    b = np.floor(b)
    b[unsure] = search(c[unsure], b[unsure])
    return b


def chance_to_pass(N: int, only_a: float, only_b: float, goal: float, nats: float) -> float:
    """Return the chance to pass, given the chances that A alone errs, and that B alone does.

    The counts c that are left out have a chance below 1e-10, and could only add to it.
    """
    from scipy.special import betainc

    only_b, others = max(only_b, 1e-300), max(1 - only_b, 1e-300)
    mean, reach = N * only_b, 7 * math.sqrt(N * only_b * others) + 8
    c = np.arange(max(math.floor(mean - reach), 0), min(math.ceil(mean + reach), N) + 1.0)
    b = most_errors(N, c, goal, nats)
    b, c = b[b >= 0], c[b >= 0]
    too_many = betainc(b + 1, np.maximum(N - c - b, 1), min(only_a / others, 1)) * (b < N - c)
    return float(np.exp(binomial_log_mass(c, N, only_b, others)) @ (1 - too_many))


def _size(only_a: float, only_b: float, goal: float, power: float, nats: float) -> list[float]:
    """Return an N that has the power where N - 1 does not, and its chance. N is 0 if none has."""
    chance = cache(lambda N: chance_to_pass(int(N), only_a, only_b, goal, nats))
    lead, variance = goal - (only_a - only_b), max(only_a + only_b - (only_a - only_b) ** 2, 0)
    z = max(normal_quantile(nats) + NormalDist().inv_cdf(power), 0)
    guess = z * z * variance / lead**2 + 2 / lead
    beyond = MAX_PAIRED_SAMPLES + 1
    N = first_true(lambda _, N: np.array([chance(N[0]) >= power]), 1, beyond, guess)[0]
    return [N, chance(N)] if beyond > N else [0, 0]


class PairedPlan(Plan):
    """The plan for `--true-only-a`. Its rows are those of the counts that are to be expected."""

    def check_fields(self, given: Collection[str]) -> None:
        if self.unknown != "N" or [method.name for method in self.question.methods] != ["gaffke"]:
            rule = "plans the size N of a comparison, by gaffke alone"
            raise FieldError("true_only_a", None, rule)
        if self.question.side == "lower":
            rule = "gives no upper limit for {target}; give upper, and exchange A and B"
            raise FieldError("side", "lower", rule)
        if others := [name for name in given if name not in _INPUTS]:
            raise FieldError(others[0], None, "does not go with the plan of a comparison")
        for name in ("true_only_a", "true_only_b"):
            if name not in given:
                raise FieldError(name, None, "missing; give the chance that this model alone errs")
        if "target" not in given:
            rule = "missing; give the most by which A may be worse, or 0 to show that it is better"
            raise FieldError("target", None, rule)

    def check(self, inputs: Inputs) -> None:
        only_a, only_b, goal = inputs["true_only_a"], inputs["true_only_b"], inputs["target"]
        rule = "and {true_only_a} add up to more than 1, though no example is of both kinds"
        require(only_a + only_b <= 1 + 1e-15, "true_only_b", only_b, rule)
        rule = "must be above {true_only_a} minus {true_only_b}: no test can show more than is true"
        require(only_a - only_b < goal - 1e-15, "target", goal, rule)

    def solve(self, inputs: Inputs) -> tuple[Results | None, dict[int, str]]:
        self.check(inputs)
        ones = np.ones(inputs["target"].size)
        inputs = {"power": DEFAULT_POWER * ones, "epsilon": DEFAULT_EPSILON * ones, **inputs}
        *numbers, epsilon = (inputs[name] for name in _INPUTS)
        nats = math.log(2 if self.question.side == "both" else 1) - log_decimal(epsilon)
        N, power = np.array([_size(*case) for case in np.column_stack([*numbers, nats]).tolist()]).T
        reason = f"no test of up to {MAX_PAIRED_SAMPLES:,} examples has that power"
        misses, found = dict.fromkeys(np.flatnonzero(N == 0).tolist(), reason), N > 0
        if not found.any():
            return None, misses
        inputs, N = take(inputs, found), N[found]
        b, c = np.floor(N * inputs["true_only_a"]), np.rint(N * inputs["true_only_b"])
        counts = {"N": N, "only_a": np.minimum(b, N - c), "only_b": c}
        counts = {name: column.astype(np.int64) for name, column in counts.items()}
        rows = evaluate(self.question, make_problem({**counts, "epsilon": inputs["epsilon"]}))
        details = {"N": rows.N, "power": np.maximum(pad_down(power[found]), inputs["power"])}
        return rows.replace(case=np.flatnonzero(found)).noting(details), misses
