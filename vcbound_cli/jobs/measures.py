"""`growth` and `entropy`: how many ways a class can label points, at most or on a sample."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import repeat

import numpy as np

from ..complexity.base import Growth
from ..complexity.named import named_class
from ..errors import FieldError, InputError
from ..evidence.rules import RuleClass, allowed_range, average
from ..inputs.case import Inputs
from ..inputs.quantities import count, share
from ..inputs.sources import Grid
from ..numerics.arrays import Array
from ..numerics.columns import blank
from ..numerics.rounding import floor_and_ceiling, pad_up
from ..numerics.search import first_true
from ..numerics.tails import LN2
from ..problem import make_problem
from ..remarks import Remarks
from ..rows.answer import Answer, EntropyAnswer
from ..rows.measures import Entropy, Labellings, entropy_schema, growth_schema

RADIUS, DRAWS, SEED = share("radius"), count(2, 10**9, "draws"), count(0, 10**18, "seed")
DEFAULT_DRAWS = 1000
MAX_WORK = 10**11
_EXACT_BELOW = 1e12  # Up to here a logarithm still tells whole numbers apart.
_MAX_POINTS = 4e15
_PAGE_ROWS = 10_000
_LABELLINGS = "The most ways in which the class can label N points."
_ERROR_PATTERNS = (
    "The most error patterns of the class on N labelled points: the different sets of points that "
    "its rules can get wrong. With more than two classes, the column labellings counts these, as "
    "the bounds do; the rules can give many more labellings."
)
_GROWTH_LEGEND = [
    "labellings: at most so many; exact while short, and else rounded up. entropy: its logarithm.",
    "vc_dim: for two labels, the largest n at which the formula still reaches 2^n. The class's VC "
    "dimension is at most that.",
]
_ENTROPY_LEGEND = (
    "patterns: the labellings with a training error of at most the radius; entropy: ln of "
    "their number. min, max: the Rademacher complexity that so many labellings can have."
)


def _vc_dimension(growth: Growth, size: int) -> Array:
    """Return the largest n at which the count still reaches 2^n. A near tie counts as reached."""
    if growth.classes > 2:
        return blank(np.int64, size)
    if (known := growth.known_vc_dimension()) is not None:
        return np.broadcast_to(known, size).astype(np.int64)

    def falls_short(rows: Array, n: Array) -> Array:
        return growth.log_count(n, rows) < n * LN2 * (1 - 4e-15)

    n = first_true(falls_short, 1, _MAX_POINTS, np.ones(size))
    return np.where(n < _MAX_POINTS, n - 1, -1).astype(np.int64)


def labellings(inputs: Inputs) -> Labellings:
    """Return a growth function's values, and the VC dimension that they imply."""
    N = inputs.get("N", np.ones(0))
    growth = make_problem({**inputs, "errors": 0 * N}).complexity
    if not isinstance(growth, Growth) or not np.all(growth.has("capacity")):
        rule = "missing; give a class, as a prior or a KL has no growth function"
        raise FieldError("h", None, rule)
    T = growth.log_growth(N * 1.0) + np.zeros(N.size)
    count = np.exp(np.minimum(T, 40))
    count = np.where(count < _EXACT_BELOW, np.ceil(count * (1 - 5e-14)), -1).astype(np.int64)
    h = inputs.get("h", blank(np.int64, N.size))
    return Labellings(N, growth.spell(N.size), count, pad_up(T), _vc_dimension(growth, N.size), h)


def answer_entropy(
    rules: RuleClass,
    radii: Array,
    draws: int | None,
    seed: int,
    progress: Callable[[float], None] = lambda done: None,
) -> EntropyAnswer:
    """Measure a class on its sample, radius by radius. The Rademacher averages need `draws`."""
    N = rules.labelled
    if draws and (work := rules.draws_needed(draws) * rules.work) > MAX_WORK:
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
        least[some], greatest[some] = np.array(allowed_range(N, within[limits]))[:, place]
        if draws:
            estimate = average(rules, limits, draws, seed, progress)
            mean[some], error[some] = np.array(estimate)[:, place]
    entropy = pad_up(np.log(np.maximum(patterns, 1)))
    rows = Entropy(radii, patterns, entropy, mean, error, least, greatest)
    answer = EntropyAnswer(entropy_schema(rules.remark), [rows])
    answer.patterns, answer.hints = int(within[-1]), [_ENTROPY_LEGEND]
    heading = (
        f"The class labels these {N} examples in {answer.patterns} ways: "
        f"its VC entropy is about {math.log(answer.patterns):.4f}."
    )
    answer.heading = list(filter(None, [heading, rules.remark]))
    return answer


def answer_growth(grid: Grid, remarks: Remarks, *, has_heading: bool) -> Answer[Labellings]:
    """Return the growth function of each case of the grid."""
    grid.check_size(1)
    blocks = (labellings(page.batches[0].inputs) for page in grid.pages(repeat(_PAGE_ROWS)))
    answer = Answer(growth_schema("h" in grid.varying), blocks, remarks)
    answer.heading, answer.hints = [_LABELLINGS], _GROWTH_LEGEND
    if "rule_class" in grid.axes and named_class(grid.axes["rule_class"].values()[0]).classes > 2:
        answer.heading = [_ERROR_PATTERNS]
        if not has_heading:
            remarks.note("for more than two classes, labellings counts error patterns")
    return answer
