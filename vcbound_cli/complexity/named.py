"""The classes that `--class` names. Each enters the one registry by being defined."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..errors import FieldError
from ..inputs.case import QUANTITIES, Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import same
from ..numerics.tails import LN2, log_binomial_sum
from .base import Growth

if TYPE_CHECKING:
    from typing_extensions import Self

CLASSES: dict[str, type[NamedClass]] = {}
_CUTTING = (*Growth.traits, "cuts")
FEATURES_WERE_FIXED = (
    "The features are counted before any selection, and none was encoded or imputed with these "
    "examples outside the model."
)


class NamedClass(Growth):
    """One class for the whole batch, written `name` or `name:...`; as it stands, `name:P`."""

    name: ClassVar[str]
    usage: ClassVar[str]

    def __init_subclass__(cls, usage: str = "") -> None:
        if usage:
            cls.usage, cls.name = usage, usage.partition(":")[0]
            CLASSES[cls.name] = cls

    def __init__(self, features: str = "") -> None:
        try:
            self.features: int = QUANTITIES["N"].parse(features) if ":" in self.usage else 0
        except FieldError as error:
            raise FieldError("rule_class", None, f"P {error.rule}") from None

    @classmethod
    def parse(cls, inputs: Inputs) -> NamedClass:
        return named_class(inputs["rule_class"][0])

    @classmethod
    def read(cls, word: str, rest: str) -> dict[str, str]:
        return {"rule_class": f"{word}:{rest}" if rest else word}

    @classmethod
    def may_have(cls, trait: str) -> bool:
        return any(trait in kind.traits for kind in CLASSES.values())

    @property
    def conditions(self) -> tuple[str, ...]:
        return (self.assumption, FEATURES_WERE_FIXED)

    def take(self, rows: Array | slice) -> Self:
        return self

    def brackets(self, G: Array) -> tuple[Array, float]:
        """With the trait `cuts`: ln of the ways that they can fall in G cells, and how many."""
        raise NotImplementedError

    def arguments(self) -> str:
        return str(self.features or "")

    def spell(self, size: int) -> Array:
        return same(":".join(filter(None, [self.name, self.arguments()])), size)

    def describe(self) -> str:
        where = {0: "a line", 1: "1 feature"}.get(self.features, f"{self.features} features")
        return f"{self.name} on {where}"


def named_class(text: str) -> NamedClass:
    name, colon, sizes = str(text).strip().lower().partition(":")
    if name not in CLASSES or (":" in CLASSES[name].usage) != bool(colon):
        from difflib import get_close_matches

        if nearest := get_close_matches(name[:100], CLASSES, n=1):
            rule = f"is no class; did you mean {CLASSES[nearest[0]].usage!r}?"
        else:
            rule = f"must be one of {', '.join(kind.usage for kind in CLASSES.values())}"
        raise FieldError("rule_class", text, rule)
    try:
        return CLASSES[name](sizes)
    except FieldError as error:
        raise FieldError("rule_class", text, error.rule) from None


class Thresholds(NamedClass, usage="thresholds"):
    traits = _CUTTING

    def brackets(self, G: Array) -> tuple[Array, float]:
        return np.log(G), 1

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log1p(n)


class Intervals(NamedClass, usage="intervals"):
    traits = _CUTTING

    def brackets(self, G: Array) -> tuple[Array, float]:
        return np.log(G * (G + 1) / 2), 2

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log1p(n * (n + 1) / 2)


class Stumps(NamedClass, usage="stumps:P"):
    traits = _CUTTING

    def brackets(self, G: Array) -> tuple[Array, float]:
        return np.log(2.0 * self.features * G), 1

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log(2 + 2 * float(self.features) * (n - 1))


def log_cells(q: Real, W: float) -> Real:
    """ln of the most cells that q hyperplanes through 0 cut in W dimensions (Cover 1965)."""
    return LN2 + log_binomial_sum(q - 1, W - 1)


class Halfspaces(NamedClass, usage="halfspaces:P"):
    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return log_cells(n, self.features + 1)

    def known_vc_dimension(self) -> Real:
        return self.features + 1


class Boxes(NamedClass, usage="boxes:P"):
    """The positive label inside an axis-parallel box."""

    traits = _CUTTING

    def brackets(self, G: Array) -> tuple[Array, float]:
        return self.features * np.log(G * (G + 1) / 2), 2 * self.features

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return self.features * np.log1p(n * (n + 1) / 2)
