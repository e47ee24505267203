"""Complexities that the user supplies: an entropy on M points, or a growth function."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..inputs.field import ENTROPY_KINDS, KindAndNumber
from ..inputs.quantities import count
from ..numerics.arrays import Array, Real
from ..numerics.columns import constant_column
from .base import Growth, assumed, exact_texts

_POINT_COUNT = count(1, 2 * 10**18, "entropy")
_METHODS_ALLOWED = {
    "annealed": "vapnik, vapnik-pessimistic, leboeuf, ghost-moment, chernoff-median and two-ghost",
    "observed": "the methods of vcbound transductive",
    "conditional": "catoni-4.2 to catoni-4.7",
}
_UNCONFIRMED = (
    "With a conditional entropy, Theorems 4.2 to 4.7 rest on a step that the paper does not "
    "justify, and no other bound here confirms them."
)


class KnownEntropy(Growth):
    """An upper bound H on the logarithm of the number of labellings of M = N + m points.

    The kind says whether H is for the worst case, an average or the observed points. For more than
    M points, H is paid once for each group of M. The spelling KIND:H@M lets a stored row keep its
    M.
    """

    words, reads, traits = ENTROPY_KINDS, ("k", "m"), (*Growth.traits, *ENTROPY_KINDS)
    assumption = assumed(
        "known-entropy",
        "The class was fixed beforehand, and its entropy is at most the stated one.",
    )
    is_concave = False

    def __init__(self, kind: Array, H: Array, M: Array) -> None:
        self.kind, self.H, self.M = kind, H, M

    @classmethod
    def parse(cls, inputs: Inputs) -> KnownEntropy:
        texts, parts = inputs["entropy"], {}
        for text in dict.fromkeys(texts.tolist()):
            head, at, points = text.partition("@")
            try:
                parts[text] = (*KindAndNumber.split(head), _POINT_COUNT.parse(points) if at else -1)
            except FieldError as error:
                require(texts != text, "entropy", texts, error.rule)
        kind, H, M = np.array([parts[text] for text in texts.tolist()], object).T
        M, N = M.astype(np.int64), inputs["N"]
        m = inputs["k"] * N if "k" in inputs else inputs.get("m")
        needs_m = (kind == "observed") | (kind == "conditional") | (M < 0)
        if m is None:
            require(~needs_m, "entropy", texts, "is of N + m points, so give {k} or {m}")
        else:
            M = np.where(M < 0, N + m, M)
            require(~needs_m | (N + m == M), "entropy", texts, "is not of these N + m points")
        return cls(kind, H.astype(float), M)

    @classmethod
    def read(cls, word: str, rest: str) -> dict[str, str]:
        return {"entropy": f"{word}:{rest}"}

    def spell(self, size: int) -> Array:
        return self.kind + ":" + exact_texts(self.H) + "@" + exact_texts(self.M)

    def describe(self) -> str:
        kind = "worst-case" if self.kind[0] == "worst" else self.kind[0]
        return f"{kind} entropy {exact_texts(self.H[:1])[0]} on {self.M[0]} points"

    def has(self, trait: str) -> Array:
        return self.kind == ("worst" if trait in Growth.traits else trait)

    def refusal(self, row: int) -> str:
        kind = self.kind[row]
        return (
            f"cannot take an entropy that is {kind}, which allows {_METHODS_ALLOWED[kind]}"
            if kind in _METHODS_ALLOWED
            else ""
        )

    def details(self) -> dict[str, Array]:
        return {"caution": np.array(["", _UNCONFIRMED], object)[1 * self.has("conditional")]}

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        # Past 2^53, rounding can push n / M just above 1 at n = M; the factor undoes that.
        return np.ceil(n / self.M[rows] * (1 - 4e-16)) * self.H[rows]


class OwnGrowth(Growth):
    """A function T(n) that the library's caller supplies. It is called with one n at a time."""

    is_concave = False

    def __init__(self, function: Callable[[float], float]) -> None:
        self.function = function

    @classmethod
    def parse(cls, inputs: Inputs) -> OwnGrowth:
        if not callable(function := inputs["log_growth"][0]):
            raise FieldError("log_growth", None, "must be a function of the number of points")
        return cls(function)

    def spell(self, size: int) -> Array:
        return constant_column("log_growth", size)

    def describe(self) -> str:
        return "a class with the given growth function"

    def _checked_value(self, n: float) -> float:
        value = self.function(int(n) if n < 2**63 else n)
        with suppress(TypeError, ValueError):
            if float(value) >= 0:
                return float(value)
        raise FieldError(
            "log_growth", None, f"gave {value} at n = {n:.0f}, and must give 0 or more"
        )

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        distinct, place = np.unique(n, return_inverse=True)
        return np.array(list(map(self._checked_value, distinct.tolist())))[place].reshape(
            np.shape(n)
        )
