"""The classes of rules that `--class` names. Defining a subclass adds it to `CLASSES`."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ..errors import FieldError
from ..inputs.case import QUANTITIES, Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import constant_column
from ..numerics.tails import LN2, log_binomial_sum
from ..remarks import Condition
from .base import Growth

if TYPE_CHECKING:
    from typing_extensions import Self

CLASSES: dict[str, type[NamedClass]] = {}
_TRAITS_WITH_CUTS = (*Growth.traits, "cuts")
FEATURES_WERE_FIXED = Condition(
    "features",
    "The features are counted before any selection, and none was encoded or imputed with these "
    "examples outside the model.",
)


class NamedClass(Growth):
    """A class of rules that all the cases of a batch share, written `name` or `name:...`.

    This base class reads `name:P`, where P is the number of features. Subclasses read more.
    """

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
    def conditions(self) -> tuple[Condition, ...]:
        return (self.assumption, FEATURES_WERE_FIXED)

    def take(self, rows: Array | slice) -> Self:
        return self

    def brackets(self, G: Array) -> tuple[Array, float]:
        """Return ln of the ways to place a rule's cuts in G cells, and the number of cuts.

        Only the classes with the trait `cuts` have this method.
        """
        raise NotImplementedError

    def arguments(self) -> str:
        """Return the text after the colon in the class's spelling."""
        return str(self.features or "")

    def spell(self, size: int) -> Array:
        return constant_column(":".join(filter(None, [self.name, self.arguments()])), size)

    def describe(self) -> str:
        where = {0: "a line", 1: "1 feature"}.get(self.features, f"{self.features} features")
        return f"{self.name} on {where}"


def named_class(text: str) -> NamedClass:
    """Return the class that a text such as `stumps:30` names."""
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
    """Rules on a line that predict the positive label on one fixed side of a threshold."""

    traits = _TRAITS_WITH_CUTS

    def brackets(self, G: Array) -> tuple[Array, float]:
        return np.log(G), 1

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log1p(n)


class Intervals(NamedClass, usage="intervals"):
    """Rules on a line that predict the positive label inside an interval."""

    traits = _TRAITS_WITH_CUTS

    def brackets(self, G: Array) -> tuple[Array, float]:
        return np.log(G * (G + 1) / 2), 2

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log1p(n * (n + 1) / 2)


class Stumps(NamedClass, usage="stumps:P"):
    """Rules that compare one of P features with a threshold, in either direction."""

    traits = _TRAITS_WITH_CUTS

    def brackets(self, G: Array) -> tuple[Array, float]:
        return np.log(2.0 * self.features * G), 1

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log(2 + 2 * float(self.features) * (n - 1))


def log_cells(q: Real, W: float) -> Real:
    """Return ln of the most cells that q hyperplanes through 0 cut in W dimensions (Cover 1965)."""
    return LN2 + log_binomial_sum(q - 1, W - 1)


class Halfspaces(NamedClass, usage="halfspaces:P"):
    """Rules that predict by the side of a hyperplane in P dimensions."""

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return log_cells(n, self.features + 1)

    def known_vc_dimension(self) -> Real:
        return self.features + 1


class Boxes(NamedClass, usage="boxes:P"):
    """Rules that predict the positive label inside an axis-parallel box in P dimensions."""

    traits = _TRAITS_WITH_CUTS

    def brackets(self, G: Array) -> tuple[Array, float]:
        return self.features * np.log(G * (G + 1) / 2), 2 * self.features

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return self.features * np.log1p(n * (n + 1) / 2)
