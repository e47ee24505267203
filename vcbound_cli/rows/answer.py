"""What `api` hands to a report: rows, their schema, and what a reader must know about them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Generic

from ..bounds.question import Question
from ..remarks import Condition, Note, Remarks
from .columns import R, Schema
from .conditions import conditions_of, rows_alike
from .gate import Gate
from .results import Results
from .schema import PlanSchema, RowSchema

if TYPE_CHECKING:
    from .measures import Entropy, Labellings  # noqa: F401


class Answer(Generic[R]):
    """`blocks` hold the rows: a list for one case, and a stream for many."""

    def __init__(
        self, schema: Schema[R], blocks: Iterable[R], remarks: Remarks | None = None
    ) -> None:
        self.schema, self.blocks, self.remarks = schema, blocks, remarks or Remarks()
        # The share of the work that is finished once a block has come, if that is known.
        self.progress: Callable[[R], float | None] = lambda block: 1.0

    @property
    def notes(self) -> Sequence[Note]:
        """The notes so far. A stream can add more as it is read."""
        return self.remarks.notes

    def conditions_by_row(self, rows: R) -> Sequence[tuple[str, ...]] | None:
        """Return the conditions of each row of the output, or None if rows have none."""
        return None


class BoundAnswer(Answer[Results]):
    """Rows of bounds, and the question that they answer."""

    schema: RowSchema
    is_first_look = False  # There is one case, and the user named no method.
    # Gives the claim of each case of some rows. None if the rows leave nothing to choose.
    claims_of: Callable[[Results], Results] | None = None
    # A sweep with no method named is summed up by Vapnik's bound, Catoni's best and the claim.
    shows_overview = plots_overview = False
    plots_margin = False  # A figure shows each bound minus r1.
    gate: Gate | None = None  # The goals of --fail-above and --fail-below.
    log_inputs: Collection[str] | None = None  # The log-spaced inputs, if they are known.

    def __init__(
        self, question: Question, schema: RowSchema, blocks: Iterable[Results], remarks: Remarks
    ) -> None:
        super().__init__(schema, blocks, remarks)
        self.question = question
        self.own_conditions: list[Condition] = []  # Those that only the command knows of.
        self.record: dict[str, str] = {}  # What a certificate keeps of a job too long to repeat.
        self.hints: list[str] = []  # What else the user might try. Only a table shows these.

    def claims(self, rows: Results) -> Results:
        """Return the rows that may stand for these: for each case and target, its claim."""
        return self.claims_of(rows) if self.claims_of else rows

    def conditions(self, rows: Results) -> list[Condition]:
        """Return everything that some of the rows rest on, each condition once."""
        others = [*self.remarks.conditions, *self.own_conditions]
        return conditions_of(rows, self.schema.evidence, others)

    def conditions_by_row(self, rows: Results) -> Sequence[tuple[str, ...]] | None:
        if self.schema.is_wide:  # There a row of the output holds all the rows of a case.
            return [tuple(c.text for c in self.conditions(rows))] * len(set(rows.case.tolist()))
        each: list[tuple[str, ...]] = [()] * len(rows)
        for places in rows_alike(rows):
            texts = tuple(condition.text for condition in self.conditions(rows.take(places[:1])))
            for place in places.tolist():
                each[place] = texts
        return each


class PlanAnswer(BoundAnswer):
    """The cases that just meet a goal."""

    schema: PlanSchema
    is_gap: bool  # The goal is a distance above r1, and not a value of the bound.
    sizes_a_test: bool  # The plan is for a hold-out test that a good model will pass.
    reference: Sequence[Results] = ()  # Vapnik's rows, which a figure draws for comparison.
    find_reference: Callable[[], Sequence[Results]]

    def add_reference(self) -> None:
        """Solve for `reference`, which is too slow to do when there is no figure."""
        self.reference = self.find_reference()


class GrowthAnswer(Answer["Labellings"]):
    """A growth function. For more than two classes it counts error patterns, not labellings."""

    has_two_classes: bool


class EntropyAnswer(Answer["Entropy"]):
    """The entropies of a class that gives N examples so many `patterns` in all."""

    N: int
    patterns: int
    rule: str  # What the errors are of, if they are not of the labels as they stand.
