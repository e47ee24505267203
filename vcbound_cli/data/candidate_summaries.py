"""Tell the summary rows of a table of candidates from models that only have such a name.

A word does not settle it: `mean` and `median` also name imputers, and `std` a scaler. So a row is
judged by where the word stands and by whether its score is that statistic of the other rows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..errors import quote
from ..numerics.arrays import Array
from ..remarks import Condition, Prominence
from ..table.cells import CellError, listed
from ..table.table import Column
from .doubts import doubt
from .summaries import Statistic, find_statistics, is_summary

_LEFT_OUT = Condition(
    "summaries-left-out", "{source}: left out as summaries: {words}", Prominence.EVERYWHERE
)
_BARRED = Condition(
    "summaries-barred",
    "{source}: looks like a summary, so it counts as a candidate but cannot win: {words}; remove "
    "the row, or rename it if it is a model",
    Prominence.EVERYWHERE,
)
_NO_SCORES = (Statistic.SPREAD, Statistic.COUNT)  # These can be far below every real error rate.


class _Word(NamedTuple):
    """A cell that names a statistic."""

    row: int
    column: Column
    text: str
    statistic: Statistic
    is_label: bool  # The cell stands where a row's name would, and not among its settings.


def _expected_values(word: _Word, scores: Array, unit: float) -> list[Array | float]:
    """Return the values that the word's statistic can have over these scores, by fold."""
    if word.statistic is Statistic.COUNT:
        return [len(scores) / unit]
    if word.statistic is Statistic.TOTAL:
        return [scores.sum(axis=0), scores.mean(axis=0)]
    if word.statistic is Statistic.SPREAD:
        stds = [scores.std(axis=0, ddof=ddof) for ddof in (0, 1)]
        return [x for std in stds for x in (std, std / np.sqrt(len(scores)), std**2 * unit)]
    if word.statistic is Statistic.PERCENTILE:
        return list(np.percentile(scores, [25, 50, 75], axis=0))
    if "min" in word.text.lower() or "max" in word.text.lower():
        return [scores.min(axis=0), scores.max(axis=0)]
    return [scores.mean(axis=0), np.median(scores, axis=0)]


def _label_columns(columns: Sequence[Column], name: Column | None) -> list[Column]:
    return [column for column in columns if column is name or column.place == 0]


def explain_summary(fault: CellError, columns: Sequence[Column], name: Column | None) -> CellError:
    """Return the fault of a cell, reworded if its row is labelled as a summary."""
    for column in _label_columns(columns, name):
        rows = np.flatnonzero(column.lines == fault.line).tolist()
        if rows and is_summary(label := column.cell(rows[0])):
            remedy = f"the row {quote(label)} looks like a summary; remove such rows"
            fault.rule = f"{remedy}. If it is a model, this cell {fault.rule}"
            return fault
    return fault


def _find_words(columns: Sequence[Column], name: Column | None) -> list[_Word]:
    words, labels = [], _label_columns(columns, name)
    for column in (column for column in columns if not column.is_typed_number):
        cells = column.texts()
        if statistics := find_statistics(cells):
            names = name.texts() if name else None
            for row, statistic in statistics.items():
                is_label = column in labels or (names is not None and not names[row].strip())
                # Elsewhere "25%" and "N" are nearly always ordinary values.
                if is_label or (statistic is not Statistic.PERCENTILE and is_summary(cells[row])):
                    words.append(_Word(row, column, cells[row].strip(), statistic, is_label))
    return words


def _suspects(words: Sequence[_Word], means: Array, are_accuracies: bool) -> set[int]:
    """Return the rows that may be summaries, by their words and their mean error rates."""
    is_plain, is_score = np.tile(~np.isnan(means), (2, 1))
    is_plain[[word.row for word in words]] = False
    is_score[[word.row for word in words if word.statistic in _NO_SCORES]] = False
    best_score = means[is_score].min() if is_score.any() else 0
    best_plain = means[is_plain].min(initial=np.inf)
    uses = Counter((word.column, word.text) for word in words)
    with_means = {word.column for word in words if word.statistic is Statistic.LOCATION}

    def is_suspect(word: _Word) -> bool:
        is_label = word.is_label and is_summary(word.text)
        if word.statistic in _NO_SCORES:
            is_lone_label = is_label and uses[word.column, word.text] == 1
            return is_lone_label or word.column in with_means or means[word.row] < best_score / 2
        if word.statistic is Statistic.TOTAL and are_accuracies:
            return word.is_label or word.column in with_means
        # A mean, or a sum of errors, is never better than the best row that it covers.
        return is_label and means[word.row] >= best_plain

    return {word.row for word in words if is_suspect(word)}


def _confirmed(words: Sequence[_Word], scores: Array, rounding: Array, unit: float) -> set[int]:
    """Return the rows whose scores are their words' statistics of the rows with no such word."""
    plain = np.delete(scores, [word.row for word in words], axis=0)
    if len(plain := plain[~np.isnan(plain).any(axis=1)]) < 2:
        return set()
    uses, confirmed = Counter((word.column, word.text) for word in words), set()
    for word in (word for word in words if uses[word.column, word.text] == 1):
        # A statistic of counts is rounded to a whole number.
        tolerance = np.where(rounding[word.row], rounding[word.row], 0.5 / unit) + 1e-9
        values = _expected_values(word, plain, unit)
        if any((abs(scores[word.row] - value) <= tolerance).all() for value in values):
            confirmed.add(word.row)
    return confirmed


def judge_summaries(
    columns: Sequence[Column],
    name: Column | None,
    rates: Array,
    scores: Array,
    rounding: Array,
    unit: float,
    *,
    are_folds: bool,
) -> tuple[Array, Array]:
    """Return which rows can win, and which are kept.

    A barred row is still paid for as a candidate, so a wrong guess cannot make the bound too
    small. Only where a summary has the best score, or the rows are folds, are the confirmed
    summaries left out. `scores` are the error `rates` as the file has them, in which `unit`
    stands for 1: it is 1, 100 for percentages, or N for counts of errors.
    """
    means, places = rates.mean(axis=1), np.arange(len(rates))
    if not (words := [w for w in _find_words(columns, name) if not np.isnan(means[w.row])]):
        return places >= 0, places >= 0
    table, confirmed = columns[0].table, _confirmed(words, scores, rounding, unit)
    suspects = _suspects(words, means, scores is not rates) | confirmed

    def about(condition: Condition, rows: set[int]) -> Condition:
        texts = dict.fromkeys(word.text for word in words if word.row in rows)
        return condition.about(source=table.name, words=listed(list(texts)))

    can_win, means = ~np.isin(places, list(suspects)), np.nan_to_num(means, nan=np.inf)
    best = means[can_win].min(initial=np.inf)
    would_win = bool((means < best).any())
    if left_out := confirmed if would_win or are_folds else set():
        table.remarks.condition(about(_LEFT_OUT, left_out))
    if (barred := suspects - left_out) and would_win:
        table.remarks.condition(about(_BARRED, barred))
    elif barred:
        table.remarks.note(about(_BARRED, barred).text)
    for word in (w for w in words if can_win[w.row] and means[w.row] == best and not are_folds):
        if word.is_label and is_summary(word.text):
            finding = "has the best score, and may be a summary of other runs; remove the row"
            doubt(word.column, finding, word.row)
    return can_win, ~np.isin(places, list(left_out))
