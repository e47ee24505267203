"""What every complexity can do, and the two sorts that there are."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from ..inputs.case import Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import Rowwise
from ..numerics.tails import LN2

ALL = slice(None)


def spelled(numbers: Array) -> Array:
    """As text that reads back to the same numbers."""
    distinct, place = np.unique(numbers, return_inverse=True)
    return np.array([repr(x).removesuffix(".0") for x in distinct.tolist()], object)[place]


class Complexity(Rowwise, ABC):
    """The complexity of each case of a batch."""

    words: ClassVar[tuple[str, ...]] = ()  # How its spellings begin.
    companions: ClassVar[tuple[str, ...]] = ()  # Inputs that go only with the one that gives it.
    reads: ClassVar[tuple[str, ...]] = ()  # Parameters that it has a use for, whatever the method.
    traits: tuple[str, ...] = ()  # What a method may need of it.
    is_concave = True  # Whether T is, so that a search may stop at the first minimum.
    h: Array | None = None
    log_size: Real = 0.0  # ln H, with the trait `finite`.
    price: Real = 0.0  # Nats that every method adds to ln(1/epsilon). They are never capped.
    assumption = "The class of rules was fixed before the examples were seen."

    @property
    def conditions(self) -> tuple[str, ...]:
        """The sentences that a certificate must state, with `assumption` first."""
        return (self.assumption,)

    @property
    def is_derived(self) -> bool:
        """Whether the count of labellings was derived for this project, and not published."""
        return False

    @classmethod
    def parse(cls, inputs: Inputs) -> Complexity:
        """For the kinds that an input gives."""
        raise NotImplementedError

    @classmethod
    def read(cls, word: str, rest: str) -> dict[str, str]:
        """The inverse of `spell`: the inputs, as text, that `word:rest` stands for."""
        raise NotImplementedError

    @classmethod
    def may_have(cls, trait: str) -> bool:
        return trait in cls.traits

    @abstractmethod
    def spell(self, size: int) -> Array:
        """The column `capacity`."""

    @abstractmethod
    def describe(self) -> str:
        """Its first case, in words."""

    def has(self, trait: str) -> Array | bool:
        return trait in self.traits

    def refusal(self, row: int) -> str:
        """Why a method cannot take it, where it knows better than the method does."""
        return ""

    def details(self) -> dict[str, Array]:
        """What a row should say of it, besides its spelling."""
        return {}

    def log_growth(self, n: Real, rows: Array | slice = ALL) -> Real:
        """T(n), for all cases or some rows of them. Only the trait `growth` promises one."""
        raise NotImplementedError


class Growth(Complexity):
    """A limit on the labellings of n points, which is never above 2^n."""

    traits: tuple[str, ...] = ("growth", "capacity")
    classes = 2

    def known_vc_dimension(self) -> Real:
        """Where floats could not tell the count from 2^n just past it."""
        return None

    @abstractmethod
    def log_count(self, n: Real, rows: Array | slice) -> Real:
        """The logarithm of the kind's own formula."""

    def log_growth(self, n: Real, rows: Array | slice = ALL) -> Real:
        return np.minimum(self.log_count(n, rows), n * LN2)
