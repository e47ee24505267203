"""What `api` hands to a report: rows, their schema, and what a reader must know about them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Generic

from ..bounds.catalogue import METHODS
from ..bounds.question import Question
from ..remarks import Condition, Note, Remarks
from .columns import R, Schema
from .measures import Entropy
from .results import Results
from .schema import PlanSchema, RowSchema

_SAMPLING = {
    "iid": "The examples were drawn independently, from one distribution.",
    "independent": "The examples were drawn independently; each may have its own distribution, and "
    "the bound is then about their average.",
}
_NO_SHIFT = "New data come from the same source as these examples. No bound covers a shift."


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


class BoundAnswer(Answer[Results]):
    """Rows of bounds, and the question that they answer."""

    schema: RowSchema
    is_first_look = False  # There is one case, and the user named no method.
    log_inputs: Collection[str] | None = None  # The log-spaced inputs, if they are known.

    def __init__(
        self, question: Question, schema: RowSchema, blocks: Iterable[Results], remarks: Remarks
    ) -> None:
        super().__init__(schema, blocks, remarks)
        self.question = question
        self.own_conditions: list[Condition] = []  # Those that only the command knows of.

    def conditions(self, rows: Results) -> list[Condition]:
        """Return everything that some of the rows rest on, each condition once."""
        conditions = [
            condition
            for problem in rows.problems()
            for condition in self.schema.evidence.conditions(problem.complexity, rows.details)
        ]
        # "iid" sorts first, and is the stronger assumption.
        sampling = min(METHODS[name].assumes for name in set(rows.method.tolist()))
        conditions += [*self.own_conditions, Condition(_SAMPLING[sampling]), Condition(_NO_SHIFT)]
        return list(dict.fromkeys(conditions))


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


class EntropyAnswer(Answer[Entropy]):
    """The entropies of a class that gives N examples so many `patterns` in all."""

    N: int
    patterns: int
    rule: str  # What the errors are of, if they are not of the labels as they stand.
