"""Log binomials and outward rounding, against exact arithmetic."""

from decimal import Decimal

import numpy as np
import oracle
import pytest

from vcbound_cli.numerics import rounding, stirling


def test_log_binomials_do_not_cancel():
    for n, j, m in [(10**12, 10**12 - 1, 10**6), (10**12, 0, 4 * 10**12), (7, 3, 1), (40, 0, 33)]:
        expected = oracle.log_choose(n + m, m) - oracle.log_choose(j + m, m)
        computed = stirling.log_choose_ratio(*map(np.float64, (n, j, m)))
        assert abs(float(computed) / expected - 1) < 1e-15


@pytest.mark.parametrize("digits", [1, 4, 10, 15])
def test_rounding_agrees_with_decimal_arithmetic(digits):
    rng = np.random.default_rng(digits)
    short = np.round(rng.random(500), 3)
    powers = 10.0 ** rng.integers(-30, 5, 200)
    near = [np.nextafter(x, side) for x in (short[short > 0], powers) for side in (0, 1e9)]
    x = np.concatenate(
        [short, powers, *near, rng.normal(size=500) * 10.0 ** rng.integers(-40, 9, 500)]
    )
    for function, mode in (
        (rounding.round_up, "ROUND_CEILING"),
        (rounding.round_down, "ROUND_FLOOR"),
    ):
        for value, result in zip(x.tolist(), function(x, digits).tolist(), strict=True):
            typed = Decimal(repr(value))
            unit = Decimal(1).scaleb(typed.adjusted() - digits + 1)
            assert Decimal(f"{result:.{digits}g}") == typed.quantize(unit, mode)
