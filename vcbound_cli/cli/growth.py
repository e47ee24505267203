"""vcbound growth"""

from __future__ import annotations

from ..bounds.method import MAX_BATCH
from ..report.growths import GrowthReport
from ..solve.growths import labellings
from ..solve.sweep import pages
from .command import command
from .options import (
    OUTPUT,
)
from .output import Output
from .params import Params


@command("In how many ways can a class label N points?", "N h growth class_size rule_class", OUTPUT)
def growth(params: Params) -> None:
    """Print a class's growth function, its logarithm, and the VC dimension that it implies.

    Numbers may be lists and ranges, as in sweep.

    \b
    Examples:
      vcbound growth -N 1:10 --class intervals
      vcbound growth -N 569 --class tree:depth=3,features=30
    """
    grid, output = params.grid(lists=True), Output(params)
    params.need("N", "give the number of points")
    grid.check_size(1)
    blocks = (labellings(page.batches[0].inputs) for page in pages(grid, MAX_BATCH))
    output.send(GrowthReport("h" in grid.varying), blocks)
