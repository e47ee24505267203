"""What the writers for people need to know, whatever the format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from typing import Any, Generic, NamedTuple

from ..errors import FieldError
from ..numerics.arrays import Array
from ..rows.answer import Answer
from ..rows.columns import MIN_TABLE_DIGITS, Column, R, filled


class Style(NamedTuple):
    """How the user wants the output to look."""

    format: str
    digits: int | None = None
    header: bool = True
    columns: str | None = None  # The names that the user gave to --columns.
    terminal: bool = False
    title: str | None = None
    booktabs: bool = False
    bold_best: bool = False
    # For a certificate: the release, the command line, and the hash object of each file read.
    version: str = ""
    arguments: Sequence[str] = ()
    digests: Mapping[str, Any] = {}

    @property
    def is_for_people(self) -> bool:
        return self.format in ("table", "markdown", "latex", "report")

    @property
    def has_notes(self) -> bool:
        """Whether sentences go with the rows. If not, a caution must go to standard error."""
        return self.is_for_people and self.columns is None


class Caveat(Enum):
    """What a table in a document can mark, with the words of its legend."""

    POST_HOC = "post-hoc: chosen or tuned on the observed error."
    DERIVED = "derived for vcbound, and not peer reviewed."
    BELOW_FLOOR = "below the floor of the bounds that hold for every class and law."
    NOT_APPLICABLE = "outside the range of the theorem."


class Sheet(Generic[R]):
    """What people see of a page, on a terminal or in a document: a table between sentences."""

    def __init__(
        self,
        rows: R,
        columns: Sequence[Column[R]],
        digits: int = MIN_TABLE_DIGITS,
        above: Iterable[str] = (),
        below: Iterable[str] = (),
    ) -> None:
        self.rows, self.columns, self.digits = rows, columns, digits
        self.above, self.below = list(above), list(below)
        self.marks: dict[Column[R], Array] = {}  # What a terminal puts before a column's cells.


class Report(Generic[R]):
    """How to show one type of answer to people. Formats for programs need only its schema."""

    def __init__(self, answer: Answer[R]) -> None:
        self.answer, self.schema, self.columns = answer, answer.schema, answer.schema.columns

    def caveats(
        self, columns: Sequence[Column[R]], rows: R
    ) -> Iterable[tuple[Column[R], Caveat, Array | None]]:
        """Yield the cells of these columns that a caveat is about. None stands for the title."""
        return ()

    def best_cells(
        self, columns: Sequence[Column[R]], rows: R, digits: int
    ) -> Iterable[tuple[Column[R], Array]]:
        """Yield the cells of these columns that --bold-best sets in bold."""
        return ()

    def pages(self, blocks: Iterable[R]) -> Iterable[R]:
        """Return the blocks joined into the pages that people should see at once."""
        return blocks

    def digits(self, page: R) -> int:
        """Return how many significant digits people need."""
        return MIN_TABLE_DIGITS

    def sheet(self, page: R, style: Style) -> Sheet[R]:
        """Return the columns that people need, with their sentences; or those of --columns."""
        shown, digits = self.schema.for_people, style.digits or self.digits(page)
        if style.columns or shown is None:
            return Sheet(page, self.columns, digits)
        return Sheet(page, filled(shown, page), digits, self.answer.heading, self.answer.hints)

    def text(self, page: R, style: Style) -> str | None:
        """Return the page for a terminal, if it is no table."""
        return None

    def certificate(self, blocks: Iterable[R], style: Style) -> Iterator[str]:
        raise FieldError("format", "report", "is for the commands that give a bound")
