"""What a command hands to a writer, whatever the format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum
from typing import TYPE_CHECKING, Generic, NamedTuple

from ..errors import FieldError
from ..numerics.arrays import Array
from ..rows.answer import Answer
from ..rows.columns import MIN_TABLE_DIGITS, Column, R

if TYPE_CHECKING:
    from typing import Protocol

    from matplotlib.figure import Figure

    class Digest(Protocol):
        def hexdigest(self) -> str: ...


_PAGE_ROWS = 10_000


class Provenance(NamedTuple):
    """The command line, and the digest of each file that it read."""

    version: str
    arguments: Sequence[str]
    files: Mapping[str, Digest]


class Style(NamedTuple):
    """How the user wants the output to look."""

    format: str
    digits: int | None = None
    header: bool = True
    columns: str | None = None  # The names that the user gave to --columns.
    terminal: bool = False
    provenance: Provenance = Provenance("", (), {})
    title: str | None = None
    booktabs: bool = False
    bold_best: bool = False

    @property
    def has_notes(self) -> bool:
        """Whether sentences go with the rows. If not, a caution must go to standard error."""
        return self.format in ("table", "markdown", "latex", "report") and self.columns is None


class Caveat(Enum):
    """What a table in a document can mark, with the words of its legend."""

    POST_HOC = "post-hoc: chosen or tuned on the observed error."
    DERIVED = "derived for vcbound, and not peer reviewed."
    BELOW_FLOOR = "below the floor of the bounds that hold for every class and law."
    NOT_APPLICABLE = "outside the range of the theorem."


class Look(NamedTuple):
    """What the user asked of a figure."""

    title: str | None = None
    x_scale: str | None = None
    y_scale: str | None = None


def gathered(
    blocks: Iterable[R], size: Callable[[R], int], join: Callable[[list[R]], R]
) -> Iterator[R]:
    """Join blocks into long pages, so that a table lines up and still takes bounded memory."""
    page: list[R] = []
    for block in blocks:
        page.append(block)
        if sum(map(size, page)) >= _PAGE_ROWS:
            yield join(page)
            page = []
    if page:
        yield join(page)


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
        self.answer, self.schema = answer, answer.schema
        self.columns = answer.schema.columns  # --columns replaces these.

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
        """Return the columns that people need, with the sentences that explain them."""
        return Sheet(page, self.columns, style.digits or self.digits(page))

    def chosen_sheet(self, page: R, style: Style) -> Sheet[R]:
        """Return the report's sheet, or only the columns that --columns names."""
        return Report.sheet(self, page, style) if style.columns else self.sheet(page, style)

    def text(self, page: R, style: Style) -> str | None:
        """Return the page for a terminal, if it is no table."""
        return None

    def certificate(self, blocks: Iterable[R], style: Style) -> Iterator[str]:
        raise FieldError("format", "report", "is for the commands that give a bound")

    def plot(self, figure: Figure, blocks: Sequence[R]) -> None:
        raise NotImplementedError
