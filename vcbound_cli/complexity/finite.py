"""A finite class of rules."""

from __future__ import annotations

import numpy as np

from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..inputs.quantities import log_class_size
from ..numerics.arrays import Array, Real
from .base import Growth, assumed


class Finite(Growth):
    """A class of H rules. H is kept as text, since a size like 2^5000 is beyond a float."""

    words, traits = ("finite",), (*Growth.traits, "finite")
    assumption = assumed(
        "fixed-rules",
        "All the rules were fixed before these examples were seen, and none is left out.",
    )

    def __init__(self, sizes: Array) -> None:
        texts, logs = list(map(str, sizes.tolist())), {}
        self.sizes = np.array(texts, object)
        for text in dict.fromkeys(texts):
            try:
                logs[text] = log_class_size(text)
            except FieldError as error:
                require(self.sizes != text, error.field, self.sizes, error.rule)
        self.log_size = np.array(list(map(logs.__getitem__, texts)))

    @classmethod
    def parse(cls, inputs: Inputs) -> Finite:
        return cls(inputs["class_size"])

    @classmethod
    def read(cls, word: str, rest: str) -> dict[str, str]:
        return {"class_size": rest}

    def spell(self, size: int) -> Array:
        return "finite:" + self.sizes

    def describe(self) -> str:
        size = self.sizes[0]
        return "one rule fixed in advance" if size == "1" else f"a class of {size} rules"

    def log_count(self, n: Real, rows: Array | slice) -> Real:
        return self.log_size[rows]
