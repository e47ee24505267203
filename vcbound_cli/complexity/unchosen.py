"""Rules that were fixed before the examples were seen, so that no class is paid for."""

from __future__ import annotations

import math

from ..inputs.case import Inputs
from ..numerics.arrays import Array
from ..numerics.columns import constant_column
from .base import Complexity, assumed


class Unchosen(Complexity):
    """Two models to be compared, neither of which was chosen on these examples."""

    traits = ("unchosen",)
    assumption = assumed(
        "unchosen", "Neither model was trained, tuned or picked on these examples."
    )

    @classmethod
    def parse(cls, inputs: Inputs) -> Unchosen:
        return cls()

    def spell(self, size: int) -> Array:
        return constant_column("", size)

    def describe(self) -> str:
        return ""


class FoldModels(Complexity):
    """A cross-validation's models, one for each setting and fold, which share epsilon equally."""

    traits = ("folds",)
    assumption = assumed("every-setting", "Every setting that was tried is listed.")

    def __init__(self, settings: int, folds: int) -> None:
        self.settings, self.folds, self.price = settings, folds, math.log(settings * folds)

    def spell(self, size: int) -> Array:
        return constant_column(f"folds:{self.settings}x{self.folds}", size)

    def describe(self) -> str:
        return f"{self.settings} settings in {self.folds} folds"
