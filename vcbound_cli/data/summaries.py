"""Summary rows, such as the mean or the total under a table, which would pass for examples."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum

import numpy as np

from ..evidence.results import Kind
from ..numerics.arrays import Array
from ..table.missing import is_missing
from ..table.table import Column
from .doubts import doubt
from .examples import Examples

_MAX_COLUMNS = 8  # The label of a summary stands in an early column.
_MAX_ROWS = 10**4  # In a longer table, only the last row is looked at.


class Statistic(Enum):
    """What a summary row says about the rows that it summarises."""

    LOCATION = "location"  # A mean, median, minimum or maximum: it lies within their range.
    PERCENTILE = "percentile"  # Within their range too, but spelled like a number: 25%.
    SPREAD = "spread"
    TOTAL = "total"
    COUNT = "count"


# In these patterns a space stands for any run of spaces, points, hyphens and underscores, or none.
_WORDS = {
    Statistic.LOCATION: (
        "(?:(?:macro|micro|weighted|samples|overall|grand|total) )?(?:mean|average|avg)s?"
        "|overall|median|min(?:imum)?|max(?:imum)?|(?:1st|3rd) qu(?:artile)?|q[13]"
        "|mittelwert|durchschnitt|moyenne|promedio|média|平均[值値]?"
    ),
    Statistic.PERCENTILE: r"(?:25|50|75)(?:\.0)? ?%",
    Statistic.SPREAD: (
        "std|(?:std?|standard) (?:dev(?:iation)?|err(?:or)?)(?: [ps])?|s d|s e m?|var(?:iance)?"
        "|iqr|mad|range|spread|(?:95 % )?ci(?:95)?|sigma|σ|±"  # noqa: RUF001
        "|standardabweichung|stabw|[ée]cart type|标准差"
    ),
    Statistic.TOTAL: "(?:grand |sub )?totals?|sum|summe|gesamt|somme|suma|totale|合[计計]|总计",
    Statistic.COUNT: "count|n|nobs|anzahl",
}
# What may follow the word, as in "mean error", "std of 5 runs", "mean ± std" and "Total (n=5)".
_QUALIFIER = (
    "(?:[ _](?:err(?:ors?)?|error rate|acc(?:uracy)?|scores?|values?)"
    r"|\s(?:of|over|across)\s[^\n]{1,40}| (?:±|\+/?-)[^\n]{1,12}| \([^\n]{0,40}\))?"
)
_MARKS = r"[^\w\n]{0,8}"  # Spaces, a final point or colon, or the stars of Markdown.
_LABEL = "|".join(f"(?P<{statistic.value}>{words})" for statistic, words in _WORDS.items())
_LINE = rf"\n{_MARKS}(?:{_LABEL}){_QUALIFIER}{_MARKS}(?=\n)"
_PATTERN = _LINE.replace("[ _]", r"[\x20_]").replace(" ?", r"\x20?").replace(" ", "[ ._-]{0,3}")
# These abbreviations are also ordinary values: a country, a quarter, the answer "no".
_AMBIGUOUS = {"se", "ci", "n", "q1", "q3", "mad", "range", "spread", "sigma"}


def statistic_of(cell: str) -> Statistic | None:
    """Return the statistic that the cell may name, or None if it names no statistic."""
    match = re.fullmatch(_PATTERN + "\n", f"\n{' '.join(cell.lower().split())}\n")
    return Statistic(match.lastgroup) if match else None


def is_summary(cell: str) -> bool:
    """Return whether the cell reads like the label of a summary row: "mean", "Std.", "Total:"."""
    return statistic_of(cell) is not None and cell.strip().lower() not in _AMBIGUOUS


def find_statistics(cells: Sequence[str]) -> dict[int, Statistic]:
    """Return the statistic that each cell of a column may name, by the cell's position."""
    distinct = set(cells)
    # One search of the whole column is much faster than a match of each cell.
    if not re.search(_PATTERN, "\n".join(["", *distinct, ""]).lower()):
        return {}
    named = {cell: statistic for cell in distinct if (statistic := statistic_of(cell))}
    return {i: named[cell] for i, cell in enumerate(cells) if cell in named}


def _is_label(cell: str) -> bool:
    # "25%" is more likely a rate than a percentile.
    return is_summary(cell) and "%" not in cell and not is_missing(cell)


def _refuse_totals(column: Column, counts: Array) -> None:
    """Refuse rows that are named like a total, if their counts add up to those of the others."""
    texts, codes = column.coded
    statistics = find_statistics(texts)
    for code, text in enumerate(texts):
        if (
            text.strip("( )").lower() in ("all", "overall")
            or statistics.get(code) is Statistic.TOTAL
        ):
            is_total = codes == code
            if 2 * counts[is_total].sum() == counts.sum():
                column.refuse(is_total, "is the total of other rows; remove the totals")


def _is_statistic_of_rows_above(values: Array, rows: Array) -> bool:
    """Return whether each of some rows holds the mean or the sum of those since the one before."""
    for start, row in zip([0, *(rows + 1)], rows, strict=False):
        run = values[start:row]
        if not (run.size and np.isclose([run.mean(), run.sum()], values[row], 0.01, 0.005).any()):
            return False
    return True


def check_summaries(examples: Examples, kind: Kind) -> None:
    """Refuse the means and totals among some rows of results.

    A word that recurs, such as a grade `average`, is a value, unless its numbers show otherwise.
    """
    finding = "looks like the label of a summary, which would count as an example; remove the row"
    counts, details = examples.having("count"), list(examples.details.values())
    every = sorted({*details, *examples.others, *examples.results}, key=lambda c: c.place)
    words = [c for c in every[:_MAX_COLUMNS] if c not in counts and not c.is_typed_number]
    for column in words if counts and examples.lines.size <= 10 * _MAX_ROWS else ():
        _refuse_totals(column, np.nan_to_num(counts[0].reals()[0]))
    for column in words[:2]:
        if _is_label(last := column.cell(-1)) and column.map(last.__eq__).sum() == 1:
            doubt(column, finding, len(column) - 1)
    if examples.lines.size > _MAX_ROWS or not (counts or kind in ("loss", "score")):
        return
    for column in (c for c in words if c not in [*examples.results, *examples.having("label")]):
        texts, codes = column.coded
        for code in (code for code in find_statistics(texts) if _is_label(texts[code])):
            rows = np.flatnonzero(codes == code)
            numbers = (counts or examples.results or [column])[0].reals()[0]
            if rows.size == 1 or (rows.size and _is_statistic_of_rows_above(numbers, rows)):
                doubt(column, finding, int(rows[0]))
