"""Two rules on the same examples."""

from __future__ import annotations

import numpy as np

from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from .errors import Evidence

A_BETTER, B_BETTER, UNDECIDED = "a-better", "b-better", "undecided"


class Pair(Evidence):
    """On how many examples only A errs, and only B. r is A's error rate less B's."""

    wanted = "compares two rules; see vcbound difference"
    companions, needs_complexity = ("only_b",), False

    def __init__(self, N: Array, only_a: Array, only_b: Array) -> None:
        rule = "and {only_a} together cannot exceed the number of examples"
        require(only_a + only_b <= N, "only_b", only_b, rule)
        self.N, self.only_a, self.only_b, self.r = N * 1.0, only_a, only_b, (only_a - only_b) / N

    @staticmethod
    def parse(inputs: Inputs) -> Pair:
        if "only_b" not in inputs:
            raise FieldError("only_b", None, "missing; give the examples on which only B errs")
        return Pair(inputs["N"], inputs["only_a"], inputs["only_b"])

    def swapped(self) -> Pair:
        return Pair(self.N, self.only_b, self.only_a)

    def details(self, bound: Array, lower: Array) -> dict[str, Array]:
        verdict = np.array([UNDECIDED, A_BETTER, B_BETTER], object)[(bound < 0) + 2 * (lower > 0)]
        return {
            "only_a": self.only_a,
            "only_b": self.only_b,
            "difference": self.r,
            "verdict": verdict,
        }
