"""The complexities of a class on a sample, radius by radius."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..errors import InputError
from ..evidence import rademacher
from ..evidence.rules import RuleClass
from ..inputs.quantities import count, share
from ..numerics.arrays import Array
from ..numerics.columns import blank
from ..numerics.rounding import floor_and_ceiling, pad_up
from ..rows.measures import Entropy

RADIUS, DRAWS, SEED = share("radius"), count(2, 10**9, "draws"), count(0, 10**18, "seed")
DEFAULT_DRAWS = 1000
MAX_WORK = 10**11


def entropies(
    rules: RuleClass,
    radii: Array,
    draws: int | None,
    seed: int,
    progress: Callable[[float], None] = lambda done: None,
) -> tuple[Entropy, int]:
    """Return a row for each radius, and the number of all patterns. Averages need `draws`."""
    N = rules.labelled
    if draws and (work := rademacher.draws_needed(rules, draws) * rules.work) > MAX_WORK:
        raise InputError(
            f"the Rademacher averages would take {work:.1e} steps, and the limit is "
            f"{MAX_WORK:.0e}: use fewer --draws, or --no-rademacher"
        )
    within = np.cumsum(rules.histogram())
    most_errors = floor_and_ceiling(radii, np.full(radii.size, float(N)))[0].astype(np.int64)
    patterns = within[most_errors]
    mean, error, least, greatest = (blank(float, radii.size) for _ in range(4))
    if (some := patterns > 0).any():
        limits, place = np.unique(most_errors[some], return_inverse=True)
        least[some], greatest[some] = np.array(rademacher.allowed_range(N, within[limits]))[
            :, place
        ]
        if draws:
            estimate = rademacher.average(rules, limits, draws, seed, progress)
            mean[some], error[some] = np.array(estimate)[:, place]
    entropy = pad_up(np.log(np.maximum(patterns, 1)))
    return Entropy(radii, patterns, entropy, mean, error, least, greatest), int(within[-1])
