"""Notice the means and totals among the rows of results, which would pass for examples."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..errors import quote
from ..evidence.results import Kind
from ..table.reader import Block, Table
from ..table.summary_rows import Statistic, find_statistics, is_summary
from .columns import Columns, Spellings
from .joining import Detail, Sheet
from .sample_columns import file_columns

_MAX_COLUMNS = 8  # The label of a summary stands in an early column.
_MAX_ROWS = 10**4  # Further down, only the last row is looked at.
_MAX_CLASSES = 10**5  # Among more labels than this, no total is looked for.


def _refuse_totals(columns: Columns, counts: Columns) -> None:
    """Refuse rows that are named like a total, if their counts add up to those of the others."""
    if len(columns.texts) > _MAX_CLASSES:
        return
    weights, statistics = np.nan_to_num(counts.values[0]), find_statistics(columns.texts)
    for code, text in enumerate(columns.texts):
        if (
            text.strip("( )").lower() in ("all", "overall")
            or statistics.get(code) is Statistic.TOTAL
        ):
            is_total = columns.values == code
            is_total &= 2 * (is_total @ weights)[:, None] == weights.sum()
            columns.refuse(is_total, "is the total of other rows; remove the totals")


def refuse_margins(sheet: Sheet) -> None:
    """Refuse the totals of a table of counts, as R's `addmargins` and pandas' `crosstab` add."""
    for counts in sheet.having("count"):
        named = [*sheet.having("label"), *sheet.having("by"), *sheet.having("name")]
        for columns in filter(None, [*named, sheet.results]):
            _refuse_totals(columns, counts)


class SummaryChecks:
    """Watches the columns in which a summary of losses, of scores or of counts may be named."""

    def __init__(
        self, table: Table, results: Sequence[int], details: Mapping[Detail, int], kind: Kind
    ) -> None:
        self._table, self._is_numeric = table, kind in ("loss", "score")
        self._rows, self._last_line = 0, 0
        self._spellings = Spellings()
        self._codes: dict[int, list[int]] = {}
        if self._is_numeric or ("count", 0) in details:
            taken = {*results, details.get(("count", 0)), details.get(("label", 0))}
            others = [column for column in range(len(table.keys)) if column not in taken]
            self._codes = {column: [] for column in others[:_MAX_COLUMNS]}
        table.on_summary = self._on_last_row

    def _on_last_row(self, line: int) -> None:
        """Refuse a mean below some losses. Below labels, the word may be a label."""
        if self._is_numeric:
            rule = "looks like a summary; remove the row, or if it is an example, move it up"
            raise self._table.fault(line, None, None, rule)
        self._last_line = line

    def watch(self, block: Block) -> None:
        if (room := _MAX_ROWS - self._rows) > 0:
            for column, codes in self._codes.items():
                codes += self._spellings.encode(block.columns[column][:room]).tolist()
        self._rows += len(block.lines)

    def check(self, sheet: Sheet, on_summary: Callable[[str], None]) -> None:
        """Refuse totals of counts, and give `on_summary` a remark on any other suspect row."""
        table, texts = self._table, self._spellings.texts()
        # "25%" is more likely a rate than a percentile.
        words = [i for i in find_statistics(texts) if is_summary(texts[i]) and "%" not in texts[i]]
        suspects = {self._last_line: ""} if self._last_line else {}
        for column, codes in self._codes.items():
            columns = file_columns(table, [column], np.array([codes]), sheet.lines, texts)
            if sheet.having("count") and self._rows <= _MAX_ROWS:
                _refuse_totals(columns, sheet.having("count")[0])
            rows = np.flatnonzero(np.isin(codes, words))
            if 0 < rows.size < len(codes):
                suspects.setdefault(int(sheet.lines[rows[0]]), f"{quote(texts[codes[rows[0]]])} ")
        for line, word in sorted(suspects.items()):
            on_summary(f"{table.name}, row {line}: {word}looks like a summary, but counts as a row")
