"""Complexities that add nats to ln(1/epsilon): a rule's prior weight, or a KL divergence."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from ..inputs.case import Inputs
from ..numerics.arrays import Array, Real
from ..numerics.rounding import log_decimal
from ..numerics.tails import LN2
from .base import ALL, Complexity, assumed, exact_texts


class Penalty(Complexity):
    """A complexity that is one number for each case. `words[0]` names the input that gives it."""

    phrase: ClassVar[str]  # The description, with {} in place of the number.

    def __init__(self, value: Array) -> None:
        self.value, self.price = value, self.nats(value)

    @staticmethod
    def nats(value: Array) -> Array:
        """Convert the number that the user gave to nats."""
        return value

    @classmethod
    def parse(cls, inputs: Inputs) -> Penalty:
        return cls(inputs[cls.words[0].replace("-", "_")])

    @classmethod
    def read(cls, word: str, rest: str) -> dict[str, str]:
        return {word.replace("-", "_"): rest}

    def spell(self, size: int) -> Array:
        return f"{self.words[0]}:" + exact_texts(self.value)

    def describe(self) -> str:
        return self.phrase.format(exact_texts(self.value[:1])[0])


class KL(Penalty):
    """The KL divergence of a posterior from its prior, for the PAC-Bayes bounds."""

    words, traits, phrase = ("kl",), ("kl",), "KL = {} nats"
    assumption = assumed(
        "fixed-prior",
        "The prior does not depend on these N examples, and the KL is exact or over-stated.",
    )


class Nats(Penalty):
    """Minus ln of a rule's prior weight. The rule is bounded alone, at that share of epsilon."""

    words: ClassVar[tuple[str, ...]] = ("nats",)
    traits, phrase = ("growth", "finite"), "a rule of prior weight e^-{}"
    assumption = assumed(
        "fixed-code", "The prior, or the prefix-free code, was fixed before the examples were seen."
    )

    def log_growth(self, n: Real, rows: Array | slice = ALL) -> Real:
        return np.zeros(np.shape(n))


class Bits(Nats):
    """The length of a rule in a prefix-free code, which is a prior weight of 2^-bits."""

    words, phrase = ("bits",), "a rule with a code of {} bits"

    @staticmethod
    def nats(value: Array) -> Array:
        return value * LN2


class PriorMass(Nats):
    """A rule's weight under a prior."""

    words, phrase = ("prior-mass",), "a rule of prior weight {}"

    @staticmethod
    def nats(value: Array) -> Array:
        return 0.0 - log_decimal(value)
