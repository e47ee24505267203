"""Complexities that are a price in nats, and no limit on labellings: a prior's weight, or a KL."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from ..inputs.case import Inputs
from ..numerics.arrays import Array, Real
from ..numerics.rounding import log_decimal
from ..numerics.tails import LN2
from .base import ALL, Complexity, spelled


class Penalty(Complexity):
    """One number for each case, given by the input that its spelling begins with."""

    phrase: ClassVar[str]

    def __init__(self, value: Array) -> None:
        self.value, self.price = value, self.nats(value)

    @staticmethod
    def nats(value: Array) -> Array:
        return value

    @classmethod
    def parse(cls, inputs: Inputs) -> Penalty:
        return cls(inputs[cls.words[0].replace("-", "_")])

    @classmethod
    def read(cls, word: str, rest: str) -> dict[str, str]:
        return {word.replace("-", "_"): rest}

    def spell(self, size: int) -> Array:
        return f"{self.words[0]}:" + spelled(self.value)

    def describe(self) -> str:
        return self.phrase.format(spelled(self.value[:1])[0])


class KL(Penalty):
    words, traits, phrase = ("kl",), ("kl",), "KL = {} nats"
    assumption = (
        "The prior does not depend on these N examples, and the KL is exact or over-stated."
    )


class Nats(Penalty):
    """A rule's weight under a prior. It is a class of one rule, at that share of epsilon."""

    words: ClassVar[tuple[str, ...]] = ("nats",)
    traits, phrase = ("growth", "finite"), "a rule of prior weight e^-{}"
    assumption = "The prior, or the prefix-free code, was fixed before the examples were seen."

    def log_growth(self, n: Real, rows: Array | slice = ALL) -> Real:
        return np.zeros(np.shape(n))


class Bits(Nats):
    words, phrase = ("bits",), "a rule with a code of {} bits"

    @staticmethod
    def nats(value: Array) -> Array:
        return value * LN2


class PriorMass(Nats):
    words, phrase = ("prior-mass",), "a rule of prior weight {}"

    @staticmethod
    def nats(value: Array) -> Array:
        return 0.0 - log_decimal(value)
