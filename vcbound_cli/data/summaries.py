"""Summary rows, such as the mean or the total under a table, which pass for examples or models.

Among examples they are refused. Among candidates a word does not settle it: `mean` and `median`
also name imputers, and `std` a scaler. So there a row is judged by where the word stands, and by
whether its score is that statistic of the other rows.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from ..evidence.results import Kind
from ..numerics.arrays import Array
from ..remarks import shown_everywhere
from ..table.cells import is_missing, listed
from ..table.table import Column
from .doubts import doubt
from .examples import Examples

_LEFT_OUT = shown_everywhere("summaries-left-out", "{source}: left out as summaries: {words}")
_BARRED = shown_everywhere(
    "summaries-barred",
    "{source}: looks like a summary, so it counts as a candidate but cannot win: {words}; remove "
    "the row, or rename it if it is a model",
)
_MAX_COLUMNS = 8  # The label of a summary of examples stands in an early column.
_MAX_ROWS = 10**4  # Among more examples, only the last row is looked at.
# The words for each statistic. A space stands for a few spaces, points or dashes, or for none.
_WORDS = {
    "location": (
        "(?:(?:macro|micro|weighted|samples|overall|grand|total) )?(?:mean|average|avg)s?"
        "|overall|median|min(?:imum)?|max(?:imum)?|(?:1st|3rd) qu(?:artile)?|q[13]"
        "|mittelwert|durchschnitt|moyenne|promedio|média|平均[值値]?"
    ),
    "percentile": r"(?:25|50|75)(?:\.0)?\x20?%",
    "spread": (
        "std|(?:std?|standard) (?:dev(?:iation)?|err(?:or)?)(?: [ps])?|s d|s e m?|var(?:iance)?"
        "|iqr|mad|range|spread|(?:95 % )?ci(?:95)?|sigma|σ|±"  # noqa: RUF001
        "|standardabweichung|stabw|[ée]cart type|标准差"
    ),
    "total": "(?:grand |sub )?totals?|sum|summe|gesamt|somme|suma|totale|合[计計]|总计",
    "count": "count|n|nobs|anzahl",
}
# What may follow the word, as in "mean error", "std of 5 runs", "mean ± std" and "Total (n=5)".
_QUALIFIER = (
    r"(?:[\x20_](?:err(?:ors?)?|error rate|acc(?:uracy)?|scores?|values?)"
    r"|\s(?:of|over|across)\s[^\n]{1,40}| (?:±|\+/?-)[^\n]{1,12}| \([^\n]{0,40}\))?"
)
_MARKS = r"[^\w\n]{0,8}"  # Spaces, a final point or colon, or the stars of Markdown.
_LABEL = "|".join(f"(?P<{statistic}>{words})" for statistic, words in _WORDS.items())
_PATTERN = rf"\n{_MARKS}(?:{_LABEL}){_QUALIFIER}{_MARKS}(?=\n)".replace(" ", "[ ._-]{0,3}")
# These abbreviations are also ordinary values: a country, a quarter, the answer "no".
_AMBIGUOUS = {"se", "ci", "n", "q1", "q3", "mad", "range", "spread", "sigma"}


def _statistics(texts: Sequence[str]) -> dict[str, str]:
    """Return the statistic that each text may name, for those that name one."""
    # One search of all the texts is much faster than a match of each.
    if not re.search(_PATTERN, "\n".join(["", *texts, ""]).lower()):
        return {}
    found = {x: re.fullmatch(_PATTERN + "\n", f"\n{' '.join(x.lower().split())}\n") for x in texts}
    return {text: str(match.lastgroup) for text, match in found.items() if match}


def is_summary(cell: str) -> bool:
    """Return whether the cell reads like the label of a summary row: "mean", "Std.", "Total:"."""
    return bool(_statistics([cell])) and cell.strip().lower() not in _AMBIGUOUS


def _is_label(cell: str) -> bool:
    # Among examples, "25%" is more likely a rate than a percentile.
    return is_summary(cell) and "%" not in cell and not is_missing(cell)


def check_summaries(examples: Examples, kind: Kind) -> None:
    """Refuse the means and totals among some rows of results.

    A word that recurs, such as a grade `average`, is a value, unless its numbers show otherwise.
    """
    finding = "looks like the label of a summary, which would count as an example; remove the row"
    counts, outcomes = examples.having("count"), [*examples.results, *examples.having("label")]
    every = sorted({*examples.details.values(), *examples.others, *outcomes}, key=lambda c: c.place)
    words = [c for c in every[:_MAX_COLUMNS] if c not in counts and not c.is_typed_number]
    for column, count in product(words, counts):
        sizes, statistics = np.nan_to_num(count.reals()[0]), _statistics(column.distinct())
        for text in column.distinct():
            if text.strip("( )").lower() in ("all", "overall") or statistics.get(text) == "total":
                is_total = column.map(text.__eq__)
                is_total &= 2 * sizes[is_total].sum() == sizes.sum()
                column.refuse(is_total, "is the total of other rows; remove the totals")
    for column in words[:2]:
        if _is_label(last := column.cell(-1)) and column.map(last.__eq__).sum() == 1:
            doubt(column, finding, len(column) - 1)
    if examples.lines.size > _MAX_ROWS or not (counts or kind in ("loss", "score")):
        return
    for column in (column for column in words if column not in outcomes):
        for text in filter(_is_label, _statistics(column.distinct())):
            rows = np.flatnonzero(column.map(text.__eq__))
            # Each run ends in the word's row, which may hold the mean or the sum of the others.
            runs = np.split([*counts, *outcomes, column][0].reals()[0], rows + 1)[:-1]
            sums = ((x[-1], x[:-1].sum() / np.array([1, max(x.size - 1, 1)])) for x in runs)
            if rows.size == 1 or all(np.isclose(both, x, 0.01, 0.005).any() for x, both in sums):
                doubt(column, finding, int(rows[0]))


class _Word(NamedTuple):
    """A cell that names a statistic, in a table of candidates."""

    row: int
    column: Column
    text: str
    statistic: str
    is_label: bool  # The cell stands where a row's name would, and not among its settings.

    def values(self, scores: Array, unit: float) -> list[Array | float]:
        """Return the values that the statistic can have over these scores, by fold."""
        if self.statistic == "count":
            return [len(scores) / unit]
        if self.statistic == "total":
            return [scores.sum(axis=0), scores.mean(axis=0)]
        if self.statistic == "spread":
            stds = [scores.std(axis=0, ddof=ddof) for ddof in (0, 1)]
            return [x for std in stds for x in (std, std / np.sqrt(len(scores)), std**2 * unit)]
        if self.statistic == "percentile":
            return list(np.percentile(scores, [25, 50, 75], axis=0))
        if re.search("(?i)min|max", self.text):
            return [scores.min(axis=0), scores.max(axis=0)]
        return [scores.mean(axis=0), np.median(scores, axis=0)]


def _words(columns: Sequence[Column], name: Column | None) -> Iterator[_Word]:
    for column in (column for column in columns if not column.is_typed_number):
        if statistics := _statistics(cells := column.texts()):
            is_label = np.full(len(column), column is name or column.place == 0)
            is_label |= ~name.map(str.strip) if name else False
            for row, text in ((row, text) for row, text in enumerate(cells) if text in statistics):
                # Outside a label, "25%" and "N" are nearly always ordinary values.
                if is_label[row] or (statistics[text] != "percentile" and is_summary(text)):
                    yield _Word(row, column, text.strip(), statistics[text], is_label[row])


def _suspects(words: Sequence[_Word], means: Array, are_accuracies: bool) -> Iterator[int]:
    """Yield the rows that may be summaries, by their words and their mean error rates."""
    # These are no scores, and can be far below every real error rate.
    no_scores = [word.row for word in words if word.statistic in ("spread", "count")]
    best_score = np.delete(means, no_scores).min(initial=np.inf)
    best_plain = np.delete(means, [word.row for word in words]).min(initial=np.inf)
    uses = Counter((word.column, word.text) for word in words)
    with_means = {word.column for word in words if word.statistic == "location"}
    for row, column, text, statistic, is_label in words:
        if statistic in ("spread", "count"):
            is_lone_label = is_label and is_summary(text) and uses[column, text] == 1
            is_far_below = means[row] < best_score / 2 < np.inf
            is_suspect = is_lone_label or column in with_means or is_far_below
        elif statistic == "total" and are_accuracies:
            is_suspect = is_label or column in with_means
        else:  # A mean, or a sum of errors, is never better than the best row that it covers.
            is_suspect = is_label and is_summary(text) and means[row] >= best_plain
        if is_suspect:
            yield row


def _confirmed(
    words: Sequence[_Word], scores: Array, rounding: Array, unit: float
) -> Iterator[int]:
    """Yield the rows whose scores are their words' statistics of the rows with no such word."""
    plain = np.delete(scores, [word.row for word in words], axis=0)
    plain, uses = plain[~np.isnan(plain).any(axis=1)], Counter((x.column, x.text) for x in words)
    for word in (word for word in words if uses[word.column, word.text] == 1 and len(plain) > 1):
        # A statistic of counts is rounded to a whole number.
        tolerance = np.where(rounding[word.row], rounding[word.row], 0.5 / unit) + 1e-9
        if any((abs(scores[word.row] - x) <= tolerance).all() for x in word.values(plain, unit)):
            yield word.row


def judge_summaries(
    columns: Sequence[Column],
    name: Column | None,
    rates: Array,
    rounding: Array,
    unit: float,
    are_accuracies: bool,
    are_folds: bool,
) -> tuple[Array, Array]:
    """Return which candidates can win, and which are kept.

    A barred row is still paid for as a candidate, so a wrong guess cannot make the bound too
    small. Only where a summary has the best score, or the rows are folds, are the confirmed
    summaries left out. In the file, `unit` stands for a rate of 1: it is 1, 100 or N.
    """
    means, places = np.nan_to_num(rates.mean(axis=1), nan=np.inf), np.arange(len(rates))
    if not (words := [word for word in _words(columns, name) if means[word.row] < np.inf]):
        return places >= 0, places >= 0
    confirmed = set(_confirmed(words, 1 - rates if are_accuracies else rates, rounding, unit))
    table, suspects = columns[0].table, confirmed.union(_suspects(words, means, are_accuracies))
    can_win = ~np.isin(places, list(suspects))
    best = means[can_win].min(initial=np.inf)
    would_win = (means < best).any()
    left_out = confirmed if would_win or are_folds else set()
    for condition, rows in ((_LEFT_OUT, left_out), (_BARRED, suspects - left_out)):
        if texts := list(dict.fromkeys(word.text for word in words if word.row in rows)):
            remark = condition.about(source=table.name, words=listed(texts))
            if would_win or condition is _LEFT_OUT:
                table.remarks.condition(remark)
            else:
                table.remarks.note(remark.text)
    for word in (w for w in words if can_win[w.row] and means[w.row] == best and not are_folds):
        if word.is_label and is_summary(word.text):
            finding = "has the best score, and may be a summary of other runs; remove the row"
            doubt(word.column, finding, word.row)
    return can_win, ~np.isin(places, list(left_out))
