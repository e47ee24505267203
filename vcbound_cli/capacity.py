"""Growth functions: T(n), the logarithm of the most labellings that a class gives n points."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .errors import FieldError, suggest
from .notation.quantities import QUANTITIES, log_class_size
from .numerics.arrays import Array, Real
from .numerics.tails import LN2, log_binomial_sum


def _exp(n: Real, h: Real) -> Real:
    """(en/h)^h. It shrinks again once h passes n, where all 2^n labellings are possible."""
    return np.where(n > h, h * (1 + np.log(n / np.maximum(h, 1))), np.inf)


_GROWTH: dict[str, Callable[[Real, Real], Real]] = {
    "exp": _exp,
    "sauer": log_binomial_sum,
    "power": lambda n, h: np.logaddexp(h * np.log(n), 0),
    "finite": lambda n, log_size: log_size,
    "thresholds": lambda n, _: np.log1p(n),
    "intervals": lambda n, _: np.log1p(n * (n + 1) / 2),
    "stumps": lambda n, p: np.log(2 + 2 * p * (n - 1)),
    "halfspaces": lambda n, p: LN2 + log_binomial_sum(n - 1, p),  # Cover 1965
}
VC_GROWTHS = ("exp", "sauer", "power")
DEFAULT_GROWTH = "exp"
NAMED_CLASSES = ("thresholds", "intervals", "stumps:P", "halfspaces:P")


class Capacity(NamedTuple):
    """One kind of growth function, with a size for each case: h, ln H or the number of features."""

    kind: str
    size: Array
    label: Array  # What the `capacity` column shows.

    @classmethod
    def vc(cls, h: Array, growth: str = DEFAULT_GROWTH) -> Capacity:
        if growth not in VC_GROWTHS:
            raise FieldError("growth", growth, f"must be one of {', '.join(VC_GROWTHS)}")
        return cls(growth, h.astype(float), np.array([growth], object).repeat(h.size))

    @classmethod
    def finite(cls, sizes: Array) -> Capacity:
        texts = [str(size).strip() for size in sizes.tolist()]
        logs = {text: log_class_size(text) for text in set(texts)}
        labels = np.array([f"finite:{text}" for text in texts], object)
        return cls("finite", np.array([logs[text] for text in texts]), labels)

    @classmethod
    def named(cls, name: str, cases: int = 1) -> Capacity:
        kind, colon, features = name.strip().lower().partition(":")
        if kind + (":P" if colon else "") not in NAMED_CLASSES:
            rule = f"must be one of {', '.join(NAMED_CLASSES)}, with P the number of features"
            raise FieldError("rule_class", name, rule + suggest(kind, NAMED_CLASSES))
        try:
            size = QUANTITIES["N"].parse(features) if colon else 0
        except FieldError as error:
            raise FieldError("rule_class", name, f"P {error.rule}") from None
        label = f"{kind}:{size}" if colon else kind
        return cls(kind, np.full(cases, float(size)), np.array([label], object).repeat(cases))

    @property
    def has_vc_dimension(self) -> bool:
        return self.kind in VC_GROWTHS

    def take(self, rows: Array) -> Capacity:
        return Capacity(self.kind, self.size[rows], self.label[rows])

    def log_growth(self, n: Real, rows: Array | slice = slice(None)) -> Real:
        """T(n), for all cases or some rows of them."""
        return np.minimum(_GROWTH[self.kind](n, self.size[rows]), n * LN2)
