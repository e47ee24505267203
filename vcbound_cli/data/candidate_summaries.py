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
from ..table.reader import Block, Table
from ..table.records import CellError, listed
from ..table.summary_rows import Statistic, find_statistics, is_summary
from .score_columns import ScoredRows

_NO_SCORES = (Statistic.SPREAD, Statistic.COUNT)  # These can be far below every real error rate.


class _Word(NamedTuple):
    """A cell that names a statistic."""

    row: int
    column: int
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


class Summaries:
    """Collects the words for statistics, block by block, and then judges their rows.

    `unit` is the number that the file writes for a rate of 1: 1, 100 for percentages, or N for
    counts of errors.
    """

    def __init__(
        self, table: Table, columns: Sequence[int], name: int | None, unit: float, is_accuracy: bool
    ) -> None:
        self._table, self._columns, self._name = table, columns, name
        self._unit, self._is_accuracy = unit, is_accuracy
        self._label_columns = [c for c in dict.fromkeys([name or 0, 0]) if c in columns]
        self._words: list[_Word] = []
        self._rows_seen = 0
        table.on_summary = None

    def scan(self, block: Block) -> None:
        """Record the cells of a block that name a statistic."""
        for column in self._columns:
            cells = block.columns[column]
            for i, statistic in find_statistics(cells).items():
                is_unnamed = self._name is not None and not block.columns[self._name][i].strip()
                is_label = is_unnamed or column in self._label_columns
                # Elsewhere "25%" and "N" are nearly always ordinary values.
                if is_label or (statistic is not Statistic.PERCENTILE and is_summary(cells[i])):
                    row, text = self._rows_seen + i, cells[i].strip()
                    self._words.append(_Word(row, column, text, statistic, is_label))
        self._rows_seen += len(block.lines)

    def explain(self, block: Block, fault: CellError) -> None:
        """Reword the fault of a cell if its row is labelled as a summary."""
        if fault.line in block.lines:
            i = block.lines.index(fault.line)
            for label in (block.columns[column][i] for column in self._label_columns):
                if is_summary(label):
                    remedy = f"the row {quote(label)} looks like a summary; remove such rows"
                    fault.rule = f"{remedy}. If it is a model, this cell {fault.rule}"
                    return

    def _judge(self, rows: ScoredRows) -> tuple[set[int], set[int]]:
        """Return the rows that may be summaries, and the rows whose scores show that they are."""
        means = rows.rates.mean(axis=1)
        is_plain = ~np.isnan(means)
        words = [word for word in self._words if is_plain[word.row]]
        is_score = is_plain.copy()
        is_score[[word.row for word in words if word.statistic in _NO_SCORES]] = False
        is_plain[[word.row for word in words]] = False
        best_plain = means[is_plain].min(initial=np.inf)
        best_score = means[is_score].min() if is_score.any() else 0
        scores = 1 - rows.rates if self._is_accuracy else rows.rates
        plain_scores = scores[is_plain]
        uses = Counter((word.column, word.text) for word in words)
        with_means = {word.column for word in words if word.statistic is Statistic.LOCATION}
        suspected, confirmed = set(), set()
        for word in words:
            mean, is_lone = means[word.row], uses[word.column, word.text] == 1
            if word.statistic in _NO_SCORES:
                is_lone_label = word.is_label and is_summary(word.text) and is_lone
                is_suspect = is_lone_label or word.column in with_means or mean < best_score / 2
            elif word.statistic is Statistic.TOTAL and self._is_accuracy:
                is_suspect = word.is_label or word.column in with_means
            else:  # A mean, or a sum of errors, is never better than the best row that it covers.
                is_suspect = word.is_label and is_summary(word.text) and mean >= best_plain
            if is_suspect:
                suspected.add(word.row)
            if is_lone and len(plain_scores) > 1:
                # A statistic of counts is rounded to a whole number.
                tolerance = np.where(
                    rows.rounding[word.row], rows.rounding[word.row], 0.5 / self._unit
                )
                values = _expected_values(word, plain_scores, self._unit)
                if any((abs(scores[word.row] - x) <= tolerance + 1e-9).all() for x in values):
                    confirmed.add(word.row)
        return suspected | confirmed, confirmed

    def apply(self, rows: ScoredRows, *, are_folds: bool) -> ScoredRows:
        """Return the rows with every possible summary barred from winning.

        A barred row is still paid for as a candidate, so a wrong guess cannot make the bound too
        small. Only where a summary has the best score, or the rows are folds, are the confirmed
        summaries left out.
        """
        if not self._words:
            return rows
        table, (suspected, confirmed) = self._table, self._judge(rows)
        can_win = ~np.isin(np.arange(len(rows)), list(suspected))
        means = np.nan_to_num(rows.rates.mean(axis=1), nan=np.inf)
        best = means[can_win].min(initial=np.inf)
        would_win = bool((means < best).any())
        left_out = confirmed if would_win or are_folds else set()
        if left_out:
            table.condition(f"{table.name}: left out as summaries: {self._listed(left_out)}")
        if barred := suspected - left_out:
            (table.condition if would_win else table.note)(
                f"{table.name}: looks like a summary, so it counts as a candidate but cannot win: "
                f"{self._listed(barred)}; remove the row, or rename it if it is a model"
            )
        labelled = {w.row for w in self._words if w.is_label and is_summary(w.text)} - suspected
        leaders = {row for row in labelled if means[row] == best}
        if leaders and not are_folds:
            table.condition(
                f"{table.name}: {self._listed(leaders)} is taken for one model's name; if the row "
                "is a summary of other runs, the bound does not apply"
            )
        kept = ~np.isin(np.arange(len(rows)), list(left_out))
        return rows.replace(can_win=can_win).take(kept)

    def _listed(self, rows: set[int]) -> str:
        return listed(list(dict.fromkeys(word.text for word in self._words if word.row in rows)))
