"""What a job hands to a writer: rows, their schema, and what a reader must know about them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Generic

from ..bounds.question import Question
from ..numerics.arrays import Array
from ..remarks import Condition, Remarks
from .columns import R, Schema
from .conditions import every_condition, said_once
from .gate import Gate
from .results import Results
from .schema import PlanSchema, RowSchema

if TYPE_CHECKING:
    from .measures import Entropy  # noqa: F401


class Answer(Generic[R]):
    """`blocks` hold the rows: a list for one case, and a stream for many."""

    def __init__(
        self, schema: Schema[R], blocks: Iterable[R], remarks: Remarks | None = None
    ) -> None:
        self.schema, self.blocks, self.remarks = schema, blocks, remarks or Remarks()
        # The sentences above and below a table for people. A certificate has neither.
        self.heading: list[str] = []
        self.hints: list[str] = []


class BoundAnswer(Answer[Results]):
    """Rows of bounds, and the question that they answer."""

    schema: RowSchema
    is_first_look = False  # There is one case, and the user named no method.
    # Gives the claim of each case of some rows. None if the rows leave nothing to choose.
    claims_of: Callable[[Results], Results] | None = None
    # A sweep with no method named is summed up by Vapnik's bound, Catoni's best and the claim.
    shows_overview = plots_overview = False
    gate: Gate | None = None  # The goals of --fail-above and --fail-below.
    log_inputs: Collection[str] | None = None  # The log-spaced inputs, if they are known.

    def __init__(
        self, question: Question, schema: RowSchema, blocks: Iterable[Results], remarks: Remarks
    ) -> None:
        super().__init__(schema, blocks, remarks)
        self.question = question
        self.record: dict[str, str] = {}  # What a certificate keeps of a job too long to repeat.
        # The share of the work that is finished once some rows have come, if that is known.
        self.progress: Callable[[Results], float | None] = lambda rows: 1.0
        # Sentences on some rows that take work, and so are made only if people will read them.
        self.advice: Callable[[Results], list[str]] = lambda rows: []

    def claims(self, rows: Results) -> Results:
        """Return the rows that may stand for these: for each case and target, its claim."""
        return self.claims_of(rows) if self.claims_of else rows

    def conditions(self, rows: Results) -> list[Condition]:
        """Return everything that some of the rows rest on, each condition once."""
        return said_once(every_condition(rows, self.schema.evidence, self.remarks.conditions))

    def conditions_by_row(self, rows: Results) -> list[tuple[str, ...]]:
        """Return the conditions of each row of the output."""
        if self.schema.is_wide:  # There a row of the output holds all the rows of a case.
            return [tuple(c.text for c in self.conditions(rows))] * len(set(rows.case.tolist()))
        # Rows that agree in these columns have the same conditions.
        words = (rows.detail(name, object).tolist() for name in ("contenders", "caution"))
        kinds = list(zip(rows.batch.tolist(), rows.method.tolist(), *words, strict=True))
        texts = {
            kind: tuple(condition.text for condition in self.conditions(rows.take(slice(i, i + 1))))
            for kind, i in dict(zip(kinds, range(len(rows)), strict=True)).items()
        }
        return [texts[kind] for kind in kinds]


class PlanAnswer(BoundAnswer):
    """The cases that just meet a goal."""

    schema: PlanSchema
    is_gap: bool  # The goal is a distance above r1, and not a value of the bound.
    sizes_a_test: bool  # The plan is for a test that a good model will pass.
    reference: Callable[[], Sequence[Results]]  # Solves for Vapnik's rows, which a figure draws.


class ThresholdAnswer(BoundAnswer):
    """A row for each model and group for which a threshold is proven."""

    target: float  # In the metric's units.
    rate: str  # The name of the metric among the rates of `curves`.
    # For a figure: some thresholds of one row, and the rates observed at them, by their names.
    curves: Callable[[int], tuple[Array, dict[str, Array]]]


class EntropyAnswer(Answer["Entropy"]):
    """The entropies of a class that gives its sample so many `patterns` in all."""

    patterns: int
