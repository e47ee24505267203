"""Two rules, A and B, on the same examples."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ..complexity.base import Complexity
from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from .base import Evidence, Summary
from .holdout import explain_metrics
from .metrics import METRICS

A_BETTER, B_BETTER, UNDECIDED = "a-better", "b-better", "undecided"

_NAMED_BEFORE = (
    "A and its rivals must have been named before any score was seen. To pick a winner afterwards, "
    "give every model that was scored, with --all-pairs."
)
_ALL_PAIRS = (
    "Every pair is paid for, so the winner may be picked now, if every model that was scored on "
    "these examples is in this run."
)


def verdicts(bound: Array, lower: Array) -> Array:
    """Return which model is better, given the limits on A's loss minus B's."""
    return np.array([UNDECIDED, A_BETTER, B_BETTER], object)[(bound < 0) + 2 * (lower > 0)]


class Pairing(Evidence):
    """The columns and the words that all the rows of `difference` share."""

    name, is_holdout = "a difference", True

    columns = "N only_a only_b epsilon method target difference lower bound verdict choice"
    class_columns = "h capacity k m disagreement"
    results = {"difference": "rate", "verdict": "word"}
    verdicts = {"verdict": UNDECIDED}
    headings = {
        "model_a": "A",
        "model_b": "B",
        "group": "group",
        "class": "class",
        "metric": "metric",
        "N": "N",
        "only_a": "only A",
        "only_b": "only B",
        "difference": "A - B",
        "lower": "at least",
        "bound": "at most",
        "verdict": "verdict",
    }

    @classmethod
    def subject(cls, summary: Summary) -> str:
        """Return what the rows bound, in words."""
        metrics = summary.distinct("metric")
        words = METRICS[metrics[0] or "error"].words if len(metrics) == 1 else "rate"
        if summary.is_on_test_set:
            return summary.subject.replace("error rate", words)
        return f"A's true {words} minus B's"

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        lines = super().headline(summary._replace(subject=cls.subject(summary)))
        if summary.rows > 1:
            return lines
        a, b = summary.cell("model_a") or "A", summary.cell("model_b") or "B"
        better = "will err less on the test set" if summary.is_on_test_set else "is better"
        where = f" for the class {label}" if (label := summary.cell("class")) else ""
        where += f" in the group {group}" if (group := summary.cell("group")) else ""
        sentences = {
            A_BETTER: f"{a} {better} than {b}{where}.",
            B_BETTER: f"{b} {better} than {a}{where}.",
            UNDECIDED: f"These examples do not show whether {a} or {b} {better}{where}.",
        }
        return [sentences[summary.cell("verdict")], *lines]

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        counts = "only A, only B: of the N examples, those on which that model alone errs."
        lines = [counts] if summary.cell("only_a") else []
        return [*lines, *explain_metrics(summary), *summary.sharing]

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        conditions = super().conditions(complexity, columns)
        if "unchosen" not in complexity.traits:  # A class's bound holds for any two of its rules.
            return conditions
        if "pairs" in columns:
            conditions = [
                Condition(
                    "none-trained",
                    "No model was trained or tuned on these examples.",
                    Prominence.TABLES,
                )
            ]
        text = _ALL_PAIRS if "pairs" in columns else _NAMED_BEFORE
        return [*conditions, Condition("pairs", text, Prominence.TABLES)]


class Pair(Pairing, given_by="only_a"):
    """The examples on which only A errs, and only B. r is A's error rate minus B's."""

    companions, needs_complexity = ("only_b",), False
    wanted = "compares two rules; see vcbound difference"
    signature = frozenset({"only_a", "verdict"})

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
        return {
            "only_a": self.only_a,
            "only_b": self.only_b,
            "difference": self.r,
            "verdict": verdicts(bound, lower),
        }
