"""The base class of every complexity, and of the complexities that are growth functions.

T(n) is the logarithm of the growth function: the most ways in which a class can label n points.
"""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from ..inputs.case import Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import Rowwise, constant_column
from ..numerics.tails import LN2
from ..remarks import Condition, shown_in_tables

ALL = slice(None)


def exact_texts(numbers: Array) -> Array:
    """Return the numbers as text that reads back to the same values."""
    distinct, place = np.unique(numbers, return_inverse=True)
    return np.array([repr(x).removesuffix(".0") for x in distinct.tolist()], object)[place]


class Complexity(Rowwise):
    """How many rules training could choose from, for each case of a batch."""

    companions: ClassVar[tuple[str, ...]] = ()  # Inputs that are valid only with this kind.
    traits: tuple[str, ...] = ()  # What a method can require, and some cases of this kind have.
    spelling = description = ""  # What `spell` and `describe` give, unless they are overridden.
    is_concave = True  # If T(n) is concave, a search may stop at its first minimum.
    is_derived = False  # The count of labellings was derived for this project, and not published.
    h: Array | None = None
    log_size: Real = 0.0  # ln of the number of rules, if the class has the trait `finite`.
    price: Real = 0.0  # Nats that every method adds to ln(1/epsilon). They are never capped.
    assumption = shown_in_tables(
        "fixed-class", "The class of rules was fixed before the examples were seen."
    )
    further_conditions: tuple[Condition, ...] = ()

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """What a certificate must state."""
        return (self.assumption, *self.further_conditions)

    @classmethod
    def parse(cls, inputs: Inputs) -> Complexity:
        """Build the complexity from the user's inputs."""
        return cls()

    def spell(self, size: int) -> Array:
        """Return the output column `capacity` for a batch of `size` cases."""
        return constant_column(self.spelling, size)

    def describe(self) -> str:
        """Return the complexity of the first case in words."""
        return self.description

    def has(self, trait: str) -> Array | bool:
        """Return whether the complexity has the trait, for all cases or for each."""
        return trait in self.traits

    def refusal(self, row: int) -> str:
        """Return the reason why a method cannot take this case, or '' for the method's own."""
        return ""

    def details(self) -> dict[str, Array]:
        """Return any extra output columns, besides `capacity`."""
        return {}

    def log_growth(self, n: Real, rows: Array | slice = ALL) -> Real:
        """Return T(n) for all cases or for some rows. Needs the trait `growth`."""
        raise NotImplementedError


class Growth(Complexity):
    """An upper bound on the number of labellings of n points, capped at 2^n."""

    traits: tuple[str, ...] = ("growth", "capacity")
    classes = 2

    def known_vc_dimension(self) -> Real:
        """Return the VC dimension if a formula gives it, or else None.

        Just past the VC dimension the count is so close to 2^n that floats cannot tell them apart.
        """
        return None

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        """Return the logarithm of this kind's bound on the labellings, before the cap."""
        raise NotImplementedError

    def log_growth(self, n: Real, rows: Array | slice = ALL) -> Real:
        return np.minimum(self.log_count(n, rows), n * LN2)
