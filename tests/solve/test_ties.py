"""A goal that is met exactly is met."""

from fractions import Fraction
from itertools import count
from math import comb

import pytest

import vcbound_cli


def tail(j, N, p):
    p = Fraction(p)
    return sum(comb(N, i) * p**i * (1 - p) ** (N - i) for i in range(j + 1))


@pytest.mark.parametrize(
    ("errors", "target", "epsilon", "rules", "N"),
    [
        (0, 0.5, 0.25, 1, 2),  # 0.5^2
        (0, 0.9, 0.001, 1, 3),  # 0.1^3
        (0, 0.5, 0.25, 4, 4),  # 4 * 0.5^4
        (1, 0.5, 0.1875, 1, 5),  # (1 + 5)/2^5
        (0, 0.5, 0.2499999999999, 1, 3),  # Just short of a tie.
    ],
)
def test_the_least_N(errors, target, epsilon, rules, N):
    case = {"errors": errors, "epsilon": epsilon, "class_size": rules}
    row = vcbound_cli.plan("N", "occam", target=target, **case)
    assert row.N == N
    assert row.bound <= target


def test_the_least_epsilon_and_the_most_errors():
    assert vcbound_cli.plan("epsilon", "occam", target=0.5, N=2, errors=0).epsilon == 0.25
    assert vcbound_cli.plan("r1", "occam", target=0.5, N=5, epsilon=0.1875).r1 == 0.2


@pytest.mark.parametrize("target", ["0.5", "0.9"])
@pytest.mark.parametrize("epsilon", ["0.25", "0.5", "0.01", "0.1875"])
@pytest.mark.parametrize(("risk", "power"), [("0", "0.9"), ("0.1", "0.9"), ("0.1", "0.81")])
def test_the_least_test_with_a_power(target, epsilon, risk, power):
    def passes(N):
        allowed = [j for j in range(N) if tail(j, N, target) <= Fraction(epsilon)]
        return allowed and tail(allowed[-1], N, risk) >= Fraction(power)

    numbers = {"target": target, "epsilon": epsilon, "true_risk": risk, "power": power}
    row = vcbound_cli.plan("N", "occam", **{name: float(x) for name, x in numbers.items()})
    assert next(filter(passes, count(1))) == row.N
    assert row.bound <= float(target)
