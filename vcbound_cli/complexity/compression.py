"""A rule that can be rebuilt from a few of its training examples and a short message."""

from __future__ import annotations

import numpy as np

from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from ..numerics.tails import LN2
from .base import Complexity, assumed, exact_texts

_BOOLEANS = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


class Compression(Complexity):
    """A rule that is rebuilt from `size` training examples and a message of `bits` bits."""

    words, companions, traits = ("compression",), ("bits", "stable"), ("compression", "stable")
    assumption = assumed(
        "rebuilt",
        "The rule is rebuilt from the kept examples and the message alone, by a procedure fixed "
        "beforehand. A kernel, a scaling or a penalty that was fitted to the same data is not.",
    )

    def __init__(self, size: Array, bits: Array, is_stable: bool) -> None:
        self.size, self.bits, self.is_stable, self.price = size, bits, is_stable, bits * LN2

    @classmethod
    def parse(cls, inputs: Inputs) -> Compression:
        size, stable = inputs["size"], inputs.get("stable", ["no"])[0]
        require(size < inputs["N"], "size", size, "must be below the number of examples")
        if str(stable).lower() not in _BOOLEANS:
            raise FieldError("stable", stable, "must be yes or no")
        return cls(size, inputs.get("bits", np.zeros(size.size)), _BOOLEANS[str(stable).lower()])

    @classmethod
    def read(cls, word: str, rest: str) -> dict[str, str]:
        pairs = dict(item.partition("=")[::2] for item in rest.split(","))
        if pairs.keys() - {"size", *cls.companions}:
            return {"size": rest}  # The parser of `size` then refuses the whole text.
        return {"size": "", "bits": "0", "stable": "no"} | {k: v or "yes" for k, v in pairs.items()}

    def spell(self, size: int) -> Array:
        message = np.where(self.bits > 0, ",bits=" + exact_texts(self.bits), "")
        return (
            "compression:size="
            + exact_texts(self.size)
            + message
            + (",stable" if self.is_stable else "")
        )

    def describe(self) -> str:
        message = f" and {exact_texts(self.bits[:1])[0]} bits" if self.bits[0] else ""
        return (
            f"a {'stable ' if self.is_stable else ''}rule rebuilt from {self.size[0]} of "
            f"them{message}"
        )

    def has(self, trait: str) -> Array | bool:
        return self.is_stable & (self.bits == 0) if trait == "stable" else trait in self.traits
