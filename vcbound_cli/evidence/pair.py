"""Two rules, A and B: on the same examples, or each on a test set of its own."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ..complexity.base import Complexity
from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from .base import ErrorCount, Evidence, Summary, headed
from .holdout import explain_metrics
from .metrics import METRICS

A_BETTER, B_BETTER, UNDECIDED = "a-better", "b-better", "undecided"

NONE_TRAINED = Condition(
    "none-trained", "No model was trained or tuned on these examples.", Prominence.TABLES
)
_NAMED_BEFORE = Condition(
    "named-before",
    "A and its rivals must have been named before any score was seen. To pick a winner afterwards, "
    "give every model that was scored, with --all-pairs.",
    Prominence.TABLES,
)
ALL_PAIRS = Condition(
    "all-pairs",
    "Every pair is paid for, so the winner may be picked now, if every model that was scored on "
    "these examples is in this run.",
    Prominence.TABLES,
)


def verdicts(bound: Array, lower: Array) -> Array:
    """Return which model is better, given the limits on A's loss minus B's."""
    return np.array([UNDECIDED, A_BETTER, B_BETTER], object)[(bound < 0) + 2 * (lower > 0)]


def pair_headings(counts: str, **headings: str) -> dict[str, str]:
    """Return the headings of a table of differences, in which some columns hold `counts`."""
    titles = f"model_a model_b group class metric {counts} difference lower bound verdict"
    return headed(titles, model_a="A", model_b="B", difference="A - B", **headings)


class Pairing(Evidence):
    """The columns and the words that all the rows of `difference` share."""

    name, is_holdout = "a difference", True

    columns = "N only_a only_b epsilon method target difference lower bound verdict choice"
    class_columns = "h capacity k m disagreement"
    results = {"difference": "rate", "verdict": "word"}
    verdicts = {"verdict": UNDECIDED}
    headings = pair_headings("N only_a only_b", only_a="only A", only_b="only B")

    def swapped(self) -> Pairing:
        """Return the same evidence with A and B exchanged."""
        raise NotImplementedError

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
        lines = []
        if summary.cell("only_a"):
            lines.append("only A, only B: of the N examples, those on which that model alone errs.")
        if summary.cell("N_b"):
            lines.append("N counts A's examples. B was scored on others.")
        return [*lines, *explain_metrics(summary), *summary.sharing]

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        conditions = super().conditions(complexity, columns)
        if "unchosen" not in complexity.traits:  # A class's bound holds for any two of its rules.
            return conditions
        return [NONE_TRAINED, ALL_PAIRS] if "pairs" in columns else [*conditions, _NAMED_BEFORE]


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
        return Pair(self.N, self.only_b, self.only_a)

    def to_row(self, bound: Array, lower: Array) -> dict[str, Array]:
        observed = {"only_a": self.only_a, "only_b": self.only_b}
        return observed | {"difference": self.r, "verdict": verdicts(bound, lower)}


class TwoTests(Pairing, given_by="rate_a"):
    """A's error rate on N examples, and B's on N_b others. r is the first minus the second."""

    companions, needs_complexity = ("N_b", "rate_b"), False
    wanted = "compares two separate test sets; see vcbound difference --versus"
    signature = frozenset({"rate_a", "verdict"})
    columns = "N rate_a N_b rate_b epsilon method target difference lower bound verdict choice"
    results = {"rate_a": "rate", "rate_b": "rate", **Pairing.results}
    headings = pair_headings("N rate_a N_b rate_b", rate_a="rate A", N_b="N of B", rate_b="rate B")

    def __init__(self, a: ErrorCount, b: ErrorCount) -> None:
        self.a, self.b, self.N = a, b, a.N
        self.r = np.round(a.r - b.r, 15) + 0.0

    @staticmethod
    def from_row(inputs: Inputs) -> TwoTests:
        for name in TwoTests.companions:
            if name not in inputs:
                raise FieldError(name, None, "missing; give B's examples and its error rate")
        a = ErrorCount.of_rate(inputs["N"], inputs["rate_a"])
        return TwoTests(a, ErrorCount.of_rate(inputs["N_b"], inputs["rate_b"]))

    def swapped(self) -> TwoTests:
        return TwoTests(self.b, self.a)

    def to_row(self, bound: Array, lower: Array) -> dict[str, Array]:
        observed = {"rate_a": self.a.r, "N_b": self.b.N.astype(np.int64), "rate_b": self.b.r}
        return observed | {"difference": self.r, "verdict": verdicts(bound, lower)}
