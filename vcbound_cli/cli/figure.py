"""--plot: a figure beside the rows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence, Sized
from importlib.util import find_spec
from typing import TypeVar

from ..errors import FieldError, VCBoundError
from ..inputs.sources import Grid
from ..report.base import Look, Report
from ..report.bound_plot import check_layout, check_points
from ..report.figures import draw
from ..rows.columns import R
from . import options as opt
from .params import Params
from .sink import open_target

Block = TypeVar("Block", bound=Sized)


class Figure:
    def __init__(self, path: str, params: Params) -> None:
        self.kind = os.path.splitext(path)[1].lower()[1:]
        if self.kind not in ("svg", "png", "pdf"):
            raise FieldError("plot", path, "must end in .svg, .png or .pdf")
        if find_spec("matplotlib") is None:
            raise VCBoundError(
                "--plot needs matplotlib; in vcbound's clone, run: pip install '.[plot]'"
            )
        if os.path.realpath(params[opt.OUTPUT] or "") == os.path.realpath(path):
            raise FieldError("plot", path, "is also the file of {output}")
        self.look = Look(params[opt.TITLE], params[opt.X_SCALE], params[opt.Y_SCALE])
        self.file = open_target("plot", path, params)

    def check(self, grid: Grid, methods: int) -> None:
        """Refuse a grid that cannot be drawn."""
        longest = max(axis.size for axis in grid.axes.values())
        check_layout(longest, grid.size // longest)
        check_points(grid.size * methods)

    def keeping(self, blocks: Iterable[Block], kept: list[Block]) -> Iterator[Block]:
        for block in blocks:
            kept.append(block)
            check_points(sum(map(len, kept)))
            yield block

    def draw(self, report: Report[R], blocks: Sequence[R]) -> None:
        os.environ.pop("MPLBACKEND", None)  # A file needs none, and Jupyter's may not load.
        self.file.write(draw(report, blocks, self.kind, self.look))
