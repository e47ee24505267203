"""Tables for documents, in Markdown and LaTeX. A caveat stays with its number."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from ..numerics.columns import map_texts
from ..rows.columns import TEXT_KINDS, Column, R
from .base import Caveat, Report, Sheet, Style
from .escaping import markdown, paragraph
from .latex import latex


class Markup(NamedTuple):
    layout: str  # Of tabulate.
    escape: Callable[[str], str]
    bold: str
    marks: tuple[str, ...]  # For the caveats of `_MARKED`.


_MARKED = (Caveat.POST_HOC, Caveat.DERIVED, Caveat.BELOW_FLOOR)
_MARKDOWN = Markup("pipe", markdown, "**{}**", ("\N{DAGGER}", "\N{DOUBLE DAGGER}", "!"))
_LATEX = Markup("latex_raw", latex, r"\textbf{{{}}}", (r"$^\dagger$", r"$^\ddagger$", "!"))
_NOT_APPLICABLE = "n/a"
_NARROWEST_NOTE = 60  # Characters in a line below a LaTeX table.


def _marked(markup: Markup, text: str, caveat: Caveat, column: Column[R]) -> str:
    if caveat is Caveat.NOT_APPLICABLE:
        return _NOT_APPLICABLE
    mark = markup.marks[_MARKED.index(caveat)]
    # A mark that takes no room keeps the digits in line.
    return text + (rf"\rlap{{{mark}}}" if markup is _LATEX and column.is_number else mark)


def _typeset(
    markup: Markup, report: Report[R], sheet: Sheet[R], style: Style
) -> tuple[list[str], list[str]]:
    """Return the lines of a table as `tabulate` writes them, and the legend of its marks."""
    rows, columns, found = sheet.rows, sheet.columns, set()
    titles = {column: markup.escape(column.title) for column in columns}
    texts = {column: column.cells(rows, sheet.digits, pad=True) for column in columns}
    texts |= {c: map_texts(texts[c], markup.escape) for c in columns if c.kind in TEXT_KINDS}
    for column, best in report.best_cells(columns, rows, sheet.digits) if style.bold_best else ():
        for i in np.flatnonzero(best).tolist():
            texts[column][i] = markup.bold.format(texts[column][i])
    for column, caveat, cells in report.caveats(columns, rows):
        if cells is None:
            titles[column] = _marked(markup, titles[column], caveat, column)
        for i in () if cells is None else np.flatnonzero(cells).tolist():
            texts[column][i] = _marked(markup, texts[column][i], caveat, column)
        if cells is None or cells.any():
            found.add(caveat)
    body = list(zip(*texts.values(), strict=True))
    sides = ["right" if column.is_number else "left" for column in texts]
    table = tabulate(
        body, list(titles.values()), markup.layout, disable_numparse=True, colalign=sides
    )
    marks = dict(zip(Caveat, (*markup.marks, f"{_NOT_APPLICABLE}:"), strict=True))
    return table.split("\n"), [f"{marks[c]} {c.value}" for c in Caveat if c in found]


def markdown_table(
    report: Report[R], blocks: Iterable[R], style: Style, columns: Sequence[Column[R]] = ()
) -> Iterator[str]:
    """Write a table for each page, between its sentences. With `columns`, write only those."""
    for number, page in enumerate(report.pages(blocks)):
        if columns:
            sheet = Sheet(page, columns, style.digits or report.digits(page))
        else:
            sheet = report.chosen_sheet(page, style)
        lines, legend = _typeset(_MARKDOWN, report, sheet, style)
        parts = [f"**{markdown(style.title.strip())}**"] if style.title else []
        if style.header:
            parts += [*map(paragraph, sheet.above), "\n".join(lines), *legend]
            parts += map(paragraph, sheet.below)
        else:
            parts += ["\n".join(lines[2:]), *legend]
        yield ("\n" if number else "") + "\n\n".join(parts) + "\n"


def latex_table(report: Report[R], blocks: Iterable[R], style: Style) -> Iterator[str]:
    """Write a `tabular` for each page. The sentences are rows of it, so it can go anywhere."""
    top, middle, bottom = (
        (r"\toprule", r"\midrule", r"\bottomrule") if style.booktabs else (r"\hline",) * 3
    )
    for page in report.pages(blocks):
        sheet = report.chosen_sheet(page, style)
        (begin, _, titles, _, *body, _, end), legend = _typeset(_LATEX, report, sheet, style)
        across = rf"\multicolumn{{{len(sheet.columns)}}}"
        lines = [begin, rf"{across}{{c}}{{{latex(style.title)}}} \\"] if style.title else [begin]
        lines += [top, titles, middle] if style.header else [top]
        width = max(_NARROWEST_NOTE, 9 * len(sheet.columns))
        if style.header:
            above, below = (
                [latex(line) for text in texts for line in textwrap.wrap(text, width)]
                for texts in (sheet.above, sheet.below)
            )
            legend = [*above, *legend, *below]
        notes = (rf"{across}{{l}}{{\footnotesize {line}}} \\" for line in legend)
        yield "\n".join([*lines, *body, bottom, *notes, end]) + "\n"
