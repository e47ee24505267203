"""The one pass over intervals against a list of them all."""

import numpy as np
import pytest

from vcbound_cli.evidence.rules import interval_suprema


@pytest.mark.parametrize("cuts", [2, 16, 17, 700])
@pytest.mark.parametrize("steps", [(-1, 1), (1,), (-1,), (0,), (-9, -1, 0, 2, 7), (-1, 1, 1)])
def test_against_every_interval(cuts, steps):
    rng = np.random.default_rng(cuts)
    walk = np.cumsum(rng.choice(steps, cuts), dtype=np.int32)
    sums = np.cumsum(rng.integers(-2, 3, (cuts, 5)), axis=0, dtype=np.int32)
    a, b = np.triu_indices(cuts)
    drops, gains = walk[a] - walk[b], sums[b] - sums[a]
    allowances = np.unique(np.linspace(drops.min(), drops.max() + 2, 15).astype(int))
    expected = [gains[drops <= allowance].max(axis=0) for allowance in allowances]
    assert np.array_equal(interval_suprema(walk, sums, allowances), expected)
