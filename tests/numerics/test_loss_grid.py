import numpy as np
import pytest

from vcbound_cli.numerics.loss_grid import losses_on_grid


def test_few_values_are_sorted_and_merged_but_not_rounded():
    values, counts = losses_on_grid([0.3, 0.1, 0.3, 0.7], [1, 2, 3, 0])
    assert values.tolist() == [0.1, 0.3]
    assert counts.tolist() == [2, 4]


def test_many_values_move_a_little_upward():
    uniform = np.random.default_rng(0).random(30_000)
    losses = np.sort(np.concatenate([[0, 1], uniform, uniform * 1e-6, 1 - uniform * 1e-6]))
    values, counts = losses_on_grid(losses, 1)
    moved = values.repeat(counts.astype(int)) - losses
    assert values.size < losses.size / 2
    assert moved.min() == 0
    assert moved.max() < 2**-16
    assert moved[np.minimum(losses, 1 - losses) < 1e-6].max() < 1e-9


@pytest.mark.parametrize(
    ("value", "count"), [(1.1, 1), (-0.1, 1), (np.nan, 1), (0.5, -1), (0.5, 1.5)]
)
def test_bad_input_is_refused(value, count):
    with pytest.raises(ValueError, match="between 0 and 1"):
        losses_on_grid([value], [count])
