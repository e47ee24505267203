"""Two rules, A and B, on the same examples."""

from __future__ import annotations

import numpy as np

from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from .base import Evidence, Summary

A_BETTER, B_BETTER, UNDECIDED = "a-better", "b-better", "undecided"


class Pair(Evidence, given_by="only_a"):
    """The examples on which only A errs, and only B. r is A's error rate minus B's."""

    companions, needs_complexity = ("only_b",), False
    name, wanted = "a difference", "compares two rules; see vcbound difference"

    columns = "N only_a only_b epsilon method target difference lower bound verdict choice"
    class_columns = "h capacity k m disagreement"
    results = {"difference": "rate", "verdict": "word"}
    verdicts = {"verdict": UNDECIDED}
    signature = frozenset({"only_a", "verdict"})
    headings = {
        "model_a": "A",
        "model_b": "B",
        "N": "N",
        "only_a": "only A",
        "only_b": "only B",
        "difference": "A - B",
        "lower": "at least",
        "bound": "at most",
        "verdict": "verdict",
    }

    def __init__(self, N: Array, only_a: Array, only_b: Array) -> None:
        rule = "and {only_a} together cannot exceed the number of examples"
        require(only_a + only_b <= N, "only_b", only_b, rule)
        self.N, self.only_a, self.only_b, self.r = N * 1.0, only_a, only_b, (only_a - only_b) / N

    @staticmethod
    def from_row(inputs: Inputs) -> Pair:
        if "only_b" not in inputs:
            raise FieldError("only_b", None, "missing; give the examples on which only B errs")
        return Pair(inputs["N"], inputs["only_a"], inputs["only_b"])

    def swapped(self) -> Pair:
        """Return the same evidence with A and B exchanged."""
        return Pair(self.N, self.only_b, self.only_a)

    def to_row(self, bound: Array, lower: Array) -> dict[str, Array]:
        verdict = np.array([UNDECIDED, A_BETTER, B_BETTER], object)[(bound < 0) + 2 * (lower > 0)]
        return {
            "only_a": self.only_a,
            "only_b": self.only_b,
            "difference": self.r,
            "verdict": verdict,
        }

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        if summary.rows > 1:
            return super().headline(summary)
        a, b = summary.cell("model_a") or "A", summary.cell("model_b") or "B"
        better = "will err less on the test set" if summary.is_on_test_set else "is better"
        verdicts = {
            A_BETTER: f"{a} {better} than {b}.",
            B_BETTER: f"{b} {better} than {a}.",
            UNDECIDED: f"These examples do not show whether {a} or {b} {better}.",
        }
        return [verdicts[summary.cell("verdict")], *super().headline(summary)]

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        counts = "only A, only B: of the N examples, those on which that model alone errs."
        return [counts, *summary.sharing]
