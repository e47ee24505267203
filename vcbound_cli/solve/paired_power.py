"""The size of a test on which one model is likely to be shown no worse than another.

Of N examples, A alone errs on b and B alone on c. The test is passed if Gaffke's upper limit on A's
error rate minus B's is at most a goal. For each c there is a largest b that passes, b(c).
"""

from __future__ import annotations

import math
from collections.abc import Collection
from functools import cache
from statistics import NormalDist

import numpy as np

from ..bounds.gaffke import gaffke_log_p
from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..inputs.quantities import DEFAULT_EPSILON
from ..numerics.arrays import Array
from ..numerics.columns import take
from ..numerics.rounding import log_decimal, pad_down
from ..numerics.search import first_true
from ..numerics.tails import binomial_log_mass
from ..problem import make_problem
from ..rows.results import Results
from .evaluate import evaluate
from .plan import Plan
from .power import DEFAULT_POWER, normal_quantile

MAX_PAIRED_SAMPLES = 10**8
_INPUTS = ("true_only_a", "true_only_b", "target", "power", "epsilon")
_DIFFERENCES = np.array([-1.0, 0, 1])
_KNOTS = 16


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


def _size(
    only_a: float, only_b: float, goal: float, power: float, nats: float
) -> tuple[float, float]:
    """Return an N that has the power where N - 1 does not, and its chance. N is 0 if none has."""
    chance = cache(lambda N: chance_to_pass(int(N), only_a, only_b, goal, nats))
    lead, variance = goal - (only_a - only_b), max(only_a + only_b - (only_a - only_b) ** 2, 0)
    z = max(normal_quantile(nats) + NormalDist().inv_cdf(power), 0)
    guess = z * z * variance / lead**2 + 2 / lead
    beyond = MAX_PAIRED_SAMPLES + 1
    N = first_true(lambda _, N: np.array([chance(N[0]) >= power]), 1, beyond, guess)[0]
    return (N, chance(N)) if beyond > N else (0, 0)


class PairedPlan(Plan):
    """The plan for `--true-only-a`. Its rows are those of the counts that are to be expected."""

    __slots__ = ()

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
