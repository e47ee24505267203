"""The answers of `growth` and `entropy`, which measure a class of rules."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import repeat

from ..complexity.named import named_class
from ..evidence.rules import RuleClass
from ..inputs.sources import Grid
from ..numerics.arrays import Array
from ..remarks import Remarks
from ..rows.answer import Answer, EntropyAnswer
from ..rows.measures import Labellings, entropy_schema, growth_schema
from ..solve.measures import entropies, labellings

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


def answer_entropy(
    rules: RuleClass, radii: Array, draws: int | None, seed: int, progress: Callable[[float], None]
) -> EntropyAnswer:
    """Measure a class on its sample. With no `draws`, skip the Rademacher averages."""
    rows, patterns = entropies(rules, radii, draws, seed, progress)
    answer = EntropyAnswer(entropy_schema(rules.remark), [rows])
    heading = (
        f"The class labels these {rules.labelled} examples in {patterns} ways: "
        f"its VC entropy is about {math.log(patterns):.4f}."
    )
    answer.heading, answer.hints = list(filter(None, [heading, rules.remark])), [_ENTROPY_LEGEND]
    answer.patterns = patterns
    return answer
