"""The classes that `--class` names. Each enters the one registry by being defined."""

from __future__ import annotations

from typing import ClassVar

import numpy as np

from ..errors import FieldError, suggest
from ..inputs.case import QUANTITIES, Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import same
from ..numerics.tails import LN2, log_binomial_sum
from .base import Growth

CLASSES: dict[str, type[NamedClass]] = {}


class NamedClass(Growth):
    """One class for the whole batch, written `name` or `name:P`."""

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

    def spell(self, size: int) -> Array:
        return same(f"{self.name}:{self.features}" if self.features else self.name, size)

    def describe(self) -> str:
        where = {0: "a line", 1: "1 feature"}.get(self.features, f"{self.features} features")
        return f"{self.name} on {where}"


def named_class(text: str) -> NamedClass:
    name, colon, sizes = str(text).strip().lower().partition(":")
    if name not in CLASSES or (":" in CLASSES[name].usage) != bool(colon):
        usages = [kind.usage for kind in CLASSES.values()]
        rule = f"must be one of {', '.join(usages)}, with P the number of features"
        raise FieldError("rule_class", text, rule + suggest(name, usages))
    try:
        return CLASSES[name](sizes)
    except FieldError as error:
        raise FieldError("rule_class", text, error.rule) from None


class Thresholds(NamedClass, usage="thresholds"):
    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log1p(n)


class Intervals(NamedClass, usage="intervals"):
    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log1p(n * (n + 1) / 2)


class Stumps(NamedClass, usage="stumps:P"):
    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return np.log(2 + 2 * float(self.features) * (n - 1))


class Halfspaces(NamedClass, usage="halfspaces:P"):
    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return LN2 + log_binomial_sum(n - 1, self.features)  # Cover 1965
