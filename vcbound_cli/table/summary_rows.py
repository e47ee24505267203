"""The words that label a summary row, such as the mean or the total under a table."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum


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
