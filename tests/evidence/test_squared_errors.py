"""A squared error must neither overflow nor vanish."""

import pytest
from conftest import vcbound

COMMAND = "holdout --predictions - --label y"


@pytest.mark.parametrize("metric", ["mse", "rmse", "mae,mse"])
@pytest.mark.parametrize("high", ["1e-200", "1e-160", "1e200"])
def test_a_range_whose_square_no_float_holds_is_refused(metric, high):
    run = vcbound(f"{COMMAND} --metric {metric} --range 0:{high}", stdin=f"y,p\n0,{high}\n0,0\n")
    assert run.is_refusal("--range", "other units")


@pytest.mark.parametrize("high", [1e-100, 1e100])
def test_the_widest_and_the_narrowest_range(high):
    run = vcbound(
        f"{COMMAND} --metric mse --range 0:{high}", stdin=f"y,p\n0,{high}\n{high},{high}\n"
    )
    # One worst loss in two examples: Clopper and Pearson's limit solves 1 - R^2 = 0.05.
    assert float(run.rows[0]["at_most"]) / high**2 == pytest.approx(0.95**0.5)
