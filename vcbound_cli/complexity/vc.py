"""A VC dimension, and the three bounds on the growth function that follow from it."""

from __future__ import annotations

import numpy as np

from ..errors import FieldError
from ..inputs.case import DEFAULT_GROWTH, VC_GROWTHS, Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import constant_column
from ..numerics.tails import log_binomial_sum
from .base import Growth

_GROWTH_DESCRIPTIONS = {"exp": "", "sauer": " (Sauer's sum)", "power": " (growth n^h + 1)"}


class VCDimension(Growth):
    """A class of VC dimension h. `growth` picks the bound: (en/h)^h, Sauer's sum or n^h + 1."""

    words, companions, traits = VC_GROWTHS, ("growth",), (*Growth.traits, "vc")
    h: Array

    def __init__(self, h: Array, growth: str = DEFAULT_GROWTH) -> None:
        if np.size(growth) != 1 or growth not in VC_GROWTHS:
            raise FieldError("growth", growth, f"must be one of {', '.join(VC_GROWTHS)}")
        self.h, self.growth = h.astype(float), growth

    @classmethod
    def parse(cls, inputs: Inputs) -> VCDimension:
        return cls(inputs["h"], inputs["growth"][0] if "growth" in inputs else DEFAULT_GROWTH)

    @classmethod
    def read(cls, word: str, rest: str) -> dict[str, str]:
        return {"growth": f"{word}:{rest}" if rest else word}

    def spell(self, size: int) -> Array:
        return constant_column(self.growth, size)

    def describe(self) -> str:
        return f"VC dimension h = {self.h[0]:.0f}{_GROWTH_DESCRIPTIONS[self.growth]}"

    def known_vc_dimension(self) -> Real:
        return self.h if self.growth == "sauer" else None

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        h = self.h[rows]
        if self.growth == "sauer":
            return log_binomial_sum(n, h)
        if self.growth == "power":
            return np.logaddexp(h * np.log(n), 0)
        # (en/h)^h shrinks again once h passes n, where all 2^n labellings are possible.
        return np.where(n > h, h * (1 + np.log(n / np.maximum(h, 1))), np.inf)


class Families(VCDimension):
    """The winner among several candidate classes, which share epsilon equally.

    h = 0 stands for a candidate that is a single rule.
    """

    def __init__(self, h: Array, growth: str, candidates: int) -> None:
        super().__init__(h, growth)
        self.candidates, self.price = candidates, float(np.log(candidates))

    def spell(self, size: int) -> Array:
        return constant_column(f"candidates:{self.candidates}", size)

    def describe(self) -> str:
        return f"{self.candidates} candidates, the winner with h = {self.h[0]:.0f}"
