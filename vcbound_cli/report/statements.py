"""The report of evidence that speaks for itself, such as a test score or a difference.

The kind of evidence supplies the headline, the headings and the legend. Vapnik is left out.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..bounds.method import TARGETS
from ..evidence.base import Summary
from ..numerics.rounding import round_up
from ..rows.bound_columns import COLUMNS, NAMES, constant
from ..rows.columns import DEFAULT_DIGITS, MIN_TABLE_DIGITS, Column
from ..rows.results import Results
from ..rows.schema import column_of
from . import prose
from .bounds import BoundReport

_TOGETHER = "Each of the {} statements gets an equal share of epsilon, so that all hold together."
_EACH_ALONE = "Each method's rows hold by themselves. Choose the method before you see them."


def _compares_methods(rows: Results) -> bool:
    return not np.diff(rows.case).all()


class StatementReport(BoundReport):
    is_plain = True

    @property
    def _limits(self) -> list[Column[Results]]:
        return [column_of(self.schema.evidence, title) for title in self.schema.evidence.limits]

    def digits(self, page: Results) -> int:
        """Return the fewest digits that also show the margins in the metric's own units."""
        if "observed" not in page.details:
            return super().digits(page)
        limits = np.concatenate([-page.details["at_least"], page.details["at_most"]])
        margins = np.abs(limits - np.outer([-1, 1], page.details["observed"]).ravel())
        for digits in range(MIN_TABLE_DIGITS, DEFAULT_DIGITS):
            if not (round_up(limits, digits) - limits > margins / 10).any():
                return digits
        return DEFAULT_DIGITS

    def _summary(self, rows: Results, digits: int) -> Summary:
        def distinct(title: str) -> list[str]:
            return list(dict.fromkeys(column_of(self.schema.evidence, title).cells(rows, digits)))

        epsilon = constant(COLUMNS["epsilon"], rows)
        confidence = f"{prose.percent(epsilon)} confidence" if epsilon else "confidence 1 - epsilon"
        sharing = []
        if _compares_methods(rows):
            sharing = [_EACH_ALONE]
        elif len(rows) > 1 and "epsilon_share" in rows.details and not rows.passed:
            sharing = [_TOGETHER.format(len(rows))]
        return Summary(
            len(rows),
            f"With {confidence}",
            TARGETS[rows.target[0]].subject,
            TARGETS[rows.target[0]].is_on_test_set,
            prose.limits(rows, digits, self._limits),
            sharing,
            distinct,
            rows.problem(0).complexity,
        )

    def claims(self, rows: Results, digits: int) -> list[str]:
        return self.schema.evidence.headline(self._summary(rows, digits))

    def key_columns(self, rows: Results) -> Sequence[Column[Results]]:
        """Return the inputs that vary from row to row, and the filled columns of the evidence."""
        evidence = self.schema.evidence
        inputs = [t for t in ("epsilon", *evidence.class_columns.split()) if t != "m"]
        varying = [t for t in inputs if constant(column_of(evidence, t), rows) is None]
        if _compares_methods(rows):
            varying.append("method")
        headings = {**{title: title for title in varying}, **evidence.headings}
        if constant(COLUMNS["metric"], rows) == "error":  # That goes without saying.
            headings.pop("metric", None)
        named = ((column_of(evidence, title), text) for title, text in headings.items())
        # A table that is too wide repeats its key columns: the names, or else the inputs.
        has_names = not {"model", "model_a"}.isdisjoint(rows.details)
        shown = (
            Column(text, c.kind, c.of, c.title in (*NAMES, "method") if has_names else c.is_key)
            for c, text in named
        )
        return [column for column in shown if any(column.cells(rows, 1))]

    def notes(self, rows: Results) -> list[str]:
        return [
            *self.schema.evidence.legend(self._summary(rows, 1)),
            *prose.rounding(rows),
            *self.table_conditions(rows),
        ]
