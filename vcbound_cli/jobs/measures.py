"""The answers of `growth` and `entropy`, which measure a class of rules."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from ..bounds.method import MAX_BATCH
from ..complexity.named import named_class
from ..inputs.sources import Grid
from ..numerics.arrays import Array
from ..remarks import Remarks
from ..rows.answer import EntropyAnswer, GrowthAnswer
from ..rows.measures import entropy_schema, growth_schema
from ..solve.measures import DEFAULT_DRAWS, DRAWS, RADIUS, SEED, entropies, labellings
from ..solve.sweep import pages

if TYPE_CHECKING:
    from ..evidence.rules import RuleClass

__all__ = ["DEFAULT_DRAWS", "DRAWS", "RADIUS", "SEED", "answer_entropy", "answer_growth"]


def answer_growth(grid: Grid, remarks: Remarks) -> GrowthAnswer:
    """Return the growth function of each case of the grid."""
    grid.check_size(1)
    blocks = (labellings(page.batches[0].inputs) for page in pages(grid, MAX_BATCH))
    answer = GrowthAnswer(growth_schema("h" in grid.varying), blocks, remarks)
    named = grid.axes.get("rule_class")
    answer.has_two_classes = named is None or named_class(named.values()[0]).classes == 2
    return answer


def answer_entropy(
    rules: RuleClass,
    radii: Array,
    draws: int | None,
    seed: int,
    remarks: Remarks,
    progress: Callable[[float], None],
) -> EntropyAnswer:
    """Measure a class on its sample. With no `draws`, skip the Rademacher averages."""
    rows, patterns = entropies(rules, radii, draws, seed, progress)
    answer = EntropyAnswer(entropy_schema(rules.remark), [rows], remarks)
    answer.N, answer.patterns, answer.rule = rules.labelled, patterns, rules.remark
    return answer
