"""The complexities of a class on a sample, radius by radius."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from ..numerics.rounding import pad_up, whole_parts
from ..sample import rademacher
from ..sample.classes import RuleClass
from .rows import Rows, blank

DEFAULT_RADII = "0:0.5:0.05,1"
DEFAULT_DRAWS = 1000
MOST_RADII = 10_000
MOST_WORK = 10**11


def entropy_rows(
    rules: RuleClass,
    radii: Array,
    draws: int | None = DEFAULT_DRAWS,
    seed: int = 0,
    progress: Callable[[float], None] = lambda done: None,
) -> Rows:
    """A row for each radius. With no draws, the Monte Carlo columns stay blank."""
    N = rules.labelled
    if draws and (work := rademacher.draws_needed(rules, draws) * rules.work) > MOST_WORK:
        raise InputError(
            f"the Rademacher averages would take {work:.1e} steps, and the limit is "
            f"{MOST_WORK:.0e}: use fewer --draws, or --no-rademacher"
        )
    within = np.cumsum(rules.histogram())
    most_errors = whole_parts(radii, np.full(radii.size, float(N)))[0].astype(np.int64)
    patterns = within[most_errors]
    rows = {
        "radius": radii,
        "patterns": patterns,
        "entropy": pad_up(np.log(np.maximum(patterns, 1))),
        "N": np.full(radii.size, N),
        "all_patterns": np.full(radii.size, within[-1]),
    }
    names = ("rademacher", "rademacher_error", "rademacher_min", "rademacher_max")
    rows |= {name: blank(float, radii.size) for name in names}
    some = patterns > 0
    if some.any():
        limits, place = np.unique(most_errors[some], return_inverse=True)
        columns = dict(zip(names[2:], rademacher.allowed_range(N, within[limits]), strict=True))
        if draws:
            estimate = rademacher.average(rules, limits, draws, seed, progress)
            columns.update(zip(names[:2], estimate, strict=True))
        for name, values in columns.items():
            rows[name][some] = values[place]
    return rows
