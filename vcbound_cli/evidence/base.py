"""What every kind of evidence can do, and the plainest kind: a count of errors.

A kind owns the form of the rows that are about it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from ..complexity.base import Complexity
from ..errors import require
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from ..numerics.columns import Rowwise
from ..numerics.rounding import error_counts
from ..remarks import Condition

# How a column is written. `exact` numbers are written in full, `up` and `down` numbers are rounded
# that way, and `near` numbers to nearest. A `rate` is exact for programs, and for people no longer
# than a bound. A `word` is one of our own words, and so is a `label`, which may hold a comma.
# `text` came from the user and must be escaped.
CellKind = Literal["exact", "rate", "up", "down", "near", "word", "label", "text"]

KINDS: list[type[Evidence]] = []  # Every kind of evidence. A subclass enters by being defined.
BY_INPUT: dict[str, type[Evidence]] = {}  # The kinds that numbers can give, by the input that does.


def headed(titles: str, **headings: str) -> dict[str, str]:
    """Return some columns with their headings for people. Most are the title, with spaces."""
    headings = {"lower": "at least", "bound": "at most", **headings}
    return {title: headings.get(title, title.replace("_", " ")) for title in titles.split()}


class Summary(NamedTuple):
    """Some answered rows as text, which a kind of evidence puts into sentences."""

    rows: int
    confidence: str  # "With 95% confidence"
    subject: str  # What the method bounds: "the true risk".
    is_on_test_set: bool  # The bound is about one test set, and not about all new data.
    limits: str  # Of the first row: "at most 0.07".
    sharing: list[str]  # The line that says how the rows share epsilon, if they do.
    distinct: Callable[[str], list[str]]  # The different cells of a column, in order.
    complexity: Complexity  # Of the first row.

    def cell(self, title: str) -> str:
        """Return the first row's cell in a column."""
        return self.distinct(title)[0]


class Evidence(Rowwise):
    """What was observed on N examples, for each case of a batch. r sums it up in one number.

    A subclass that numbers can give names the inputs that give it:
    `class ErrorCount(Evidence, given_by="r1 errors")`.
    """

    N: Array
    r: Array

    # Its inputs.
    given_by: ClassVar[tuple[str, ...]] = ()  # Any one of these inputs gives this kind.
    companions: ClassVar[tuple[str, ...]] = ()  # Inputs that go only with one of `given_by`.
    needs_complexity: ClassVar[bool] = True
    name: ClassVar[str] = "this evidence"  # In a message: "--wide does not go with ...".
    wanted: ClassVar[str]  # What a method that needs this kind says when it gets another.
    needs_file: ClassVar[bool] = False  # A row holds too little of it to be computed again.
    is_holdout: ClassVar[bool] = False  # It is the result of fixed models on a test set.
    is_clustered: ClassVar[bool] = False  # N counts independent clusters of examples.

    # Its rows.
    columns: ClassVar[str] = (  # The titles that every row starts with.
        "N h capacity epsilon r1 method target k m alpha bound vapnik gain status choice"
    )
    class_columns: ClassVar[str] = ""  # Titles that end the row if a method takes a complexity.
    # The columns that `to_row` computes. `verify` checks those that are `up` or `down`.
    results: ClassVar[Mapping[str, CellKind]] = {}
    # The columns of the two limits that people, the format `value` and the gates are given.
    limits: ClassVar[tuple[str, str]] = ("lower", "bound")
    # The results that make a claim in a word, each with the word that claims nothing.
    verdicts: ClassVar[Mapping[str, str]] = {}
    # A stored table holds rows of this kind only if it has all these columns. In any other table,
    # a column named like one of `results` is the user's own.
    signature: ClassVar[frozenset[str]] = frozenset()

    # Its table for people: the columns to show, with their headings. A kind that has none is shown
    # as a comparison of methods.
    headings: ClassVar[Mapping[str, str]] = {}

    def __init_subclass__(cls, given_by: str = "") -> None:
        cls.given_by = tuple(given_by.split())
        KINDS.append(cls)
        BY_INPUT.update(dict.fromkeys(cls.given_by, cls))

    @staticmethod
    def from_row(inputs: Inputs) -> Evidence:
        """Build the evidence from options, keywords or the columns of a stored row."""
        raise NotImplementedError

    def to_row(self, bound: Array, lower: Array) -> dict[str, Array]:
        """Return this kind's own columns, for rows that have these limits."""
        return {}

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        """Return the sentences that open a table or a certificate."""
        limits = summary.limits if summary.rows == 1 else "within the limits below"
        return [f"{summary.confidence}, {summary.subject} is {limits}."]

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        """Return the lines that explain the table's columns."""
        return summary.sharing

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        """Return what must be true of the examples and the rules. The rows have these `columns`."""
        return list(complexity.conditions)


class ErrorCount(Evidence, given_by="r1 errors"):
    """An error rate r. `down` and `up` are the floor and the ceiling of rN."""

    wanted = "needs a count or a rate of errors"
    signature = frozenset({"status"})
    is_counted = False  # The errors were given as a count, and not as a rate.

    def __init__(self, N: Array, r: Array, down: Array, up: Array) -> None:
        self.N, self.r, self.down, self.up = N, r, down, up

    @staticmethod
    def of_count(N: Array, errors: Array) -> ErrorCount:
        require(errors <= N, "errors", errors, "cannot exceed the number of examples")
        return ErrorCount(N * 1.0, errors / N, errors * 1.0, errors * 1.0).replace(is_counted=True)

    @staticmethod
    def of_rate(N: Array, r: Array) -> ErrorCount:
        down, up = error_counts(r, N := N * 1.0)
        # The formulas in r take it as typed, unless it is the count's rate to the last bits.
        is_count = (down == up) & (np.abs(r - up / N) <= 1e-13 * up / N)
        return ErrorCount(N, np.where(is_count, up / N, r) + 0.0, down, up)  # -0 becomes 0.

    @staticmethod
    def from_row(inputs: Inputs) -> ErrorCount:
        if "errors" in inputs:
            return ErrorCount.of_count(inputs["N"], inputs["errors"])
        return ErrorCount.of_rate(inputs["N"], inputs["r1"])
