"""From an answer to text and figures. Nothing here works out a bound."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..errors import FieldError
from ..evidence.test_sets import Pair
from ..rows.answer import Answer, BoundAnswer, PlanAnswer
from ..rows.columns import MIN_TABLE_DIGITS, filled
from .escaping import one_line
from .writers import Sheet, Style

if TYPE_CHECKING:
    from .bounds import BoundReport


def report_for(answer: BoundAnswer) -> BoundReport:
    """Return the report that shows an answer to people. Formats for programs never load one."""
    from . import bounds, plans, statements

    evidence = answer.schema.evidence
    if isinstance(answer, PlanAnswer) and answer.sizes_a_test:
        return plans.PairedReport(answer) if evidence is Pair else plans.PowerReport(answer)
    if isinstance(answer, PlanAnswer):
        return plans.PlanReport(answer)
    if "best_rank" in evidence.limits:
        return statements.RankReport(answer)
    if evidence.headings:
        return statements.StatementReport(answer)
    return bounds.WideReport(answer) if answer.schema.is_wide else bounds.BoundReport(answer)


def _sheets(answer: Answer[Any], blocks: Iterable[Any], style: Style) -> Iterable[Sheet[Any]]:
    """Return the columns that people need, with their sentences; or those of --columns."""
    if isinstance(answer, BoundAnswer):
        return report_for(answer).sheets(blocks, style)
    shown, digits = answer.schema.for_people, style.digits or MIN_TABLE_DIGITS
    if style.columns or shown is None:
        return (Sheet(rows, answer.schema.columns, digits) for rows in blocks)
    return (Sheet(x, filled(shown, x), digits, answer.heading, answer.hints) for x in blocks)


def for_people(answer: Answer[Any], blocks: Iterable[Any], style: Style) -> Iterator[str]:
    """Write a table for a terminal or a document, or a certificate."""
    if style.format == "report":
        from .certificate import write_certificate

        if not isinstance(answer, BoundAnswer):
            raise FieldError("format", "report", "is for the commands that give a bound")
        yield from write_certificate(report_for(answer), blocks, style)
    elif style.format == "table":
        from .terminal import draw

        texts: Iterable[str] = (draw(sheet, style) for sheet in _sheets(answer, blocks, style))
        if style.explains and isinstance(answer, BoundAnswer):
            from .explanation import explain

            texts = explain(report_for(answer), blocks, style)
        title = f"{one_line(style.title)}\n\n" if style.title else ""
        yield from (f"\n{text}" if number else title + text for number, text in enumerate(texts))
    else:
        from .typeset import latex_table, markdown_table

        table = latex_table if style.format == "latex" else markdown_table
        yield from table(_sheets(answer, blocks, style), style)
