"""Tables for documents, in Markdown and LaTeX. A caveat stays with its number."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from ..numerics.columns import map_texts
from ..rows.columns import Column, R
from .base import Caveat, Report, Style
from .escaping import markdown
from .latex import latex


class Markup(NamedTuple):
    layout: str  # Of tabulate.
    escape: Callable[[str], str]
    bold: str
    marks: dict[Caveat, str]


MARKDOWN = Markup(
    "pipe", markdown, "**{}**", {Caveat.POST_HOC: "\N{DAGGER}", Caveat.DERIVED: "\N{DOUBLE DAGGER}"}
)
LATEX = Markup(
    "latex_raw",
    latex,
    r"\textbf{{{}}}",
    {Caveat.POST_HOC: r"$^\dagger$", Caveat.DERIVED: r"$^\ddagger$"},
)
_NOT_APPLICABLE = "n/a"


class _Page:
    """The lines of a page's table, and the caveats that they mark."""

    def __init__(
        self, markup: Markup, report: Report[R], columns: Sequence[Column[R]], rows: R, style: Style
    ) -> None:
        self.markup, self.caveats = markup, set[Caveat]()
        digits = style.digits or report.digits(rows)
        texts = {column: column.cells(rows, digits, pad=True) for column in columns}
        texts = {c: t if c.is_number else map_texts(t, markup.escape) for c, t in texts.items()}
        titles = {column: markup.escape(column.title) for column in columns}
        for column, best in report.best_cells(columns, rows, digits) if style.bold_best else ():
            for i in np.flatnonzero(best).tolist():
                texts[column][i] = markup.bold.format(texts[column][i])
        for column, caveat, cells in report.caveats(columns, rows):
            if cells is None:
                titles[column] = self._marked(titles[column], caveat, column)
            for i in () if cells is None else np.flatnonzero(cells).tolist():
                texts[column][i] = self._marked(texts[column][i], caveat, column)
        body = list(zip(*texts.values(), strict=True))
        alignment = ["right" if column.is_number else "left" for column in texts]
        lines = tabulate(
            body, list(titles.values()), markup.layout, disable_numparse=True, colalign=alignment
        ).split("\n")
        end = len(lines) - (2 if markup is LATEX else 0)
        self.head, self.body = lines[: end - len(body)], lines[end - len(body) : end]
        if not style.header:
            self.head = self.head[:-2]  # The titles and the rule under them.

    def _marked(self, text: str, caveat: Caveat, column: Column[R]) -> str:
        self.caveats.add(caveat)
        if caveat is Caveat.NOT_APPLICABLE:
            return _NOT_APPLICABLE
        mark = self.markup.marks[caveat]
        # A mark that takes no room keeps the digits in line.
        return text + (rf"\rlap{{{mark}}}" if self.markup is LATEX and column.is_number else mark)


def _legend(markup: Markup, caveats: set[Caveat]) -> list[str]:
    return [
        f"{markup.marks.get(c, f'{_NOT_APPLICABLE}:')} {c.value}" for c in Caveat if c in caveats
    ]


def _joined(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def markdown_table(
    report: Report[R], blocks: Iterable[R], style: Style, columns: Sequence[Column[R]] = ()
) -> Iterator[str]:
    caveats: set[Caveat] = set()
    for number, rows in enumerate(report.pages(blocks)):
        page = _Page(MARKDOWN, report, columns or report.columns, rows, style)
        title = [f"**{markdown(style.title.strip())}**", ""] if style.title else []
        caveats |= page.caveats
        yield _joined(page.body if number else title + page.head + page.body)
    yield "".join(f"\n{line}\n" for line in _legend(MARKDOWN, caveats))


def latex_table(report: Report[R], blocks: Iterable[R], style: Style) -> Iterator[str]:
    """Write one `tabular`. The title and the legend are rows of it, so it can go anywhere."""
    top, middle, bottom = (
        (r"\toprule", r"\midrule", r"\bottomrule") if style.booktabs else (r"\hline",) * 3
    )
    across, caveats, number = rf"\multicolumn{{{len(report.columns)}}}", set[Caveat](), -1
    for number, rows in enumerate(report.pages(blocks)):
        page = _Page(LATEX, report, report.columns, rows, style)
        title = [rf"{across}{{c}}{{{latex(style.title)}}} \\"] if style.title else []
        head = [page.head[0], *title, top, *([page.head[2], middle] if style.header else [])]
        caveats |= page.caveats
        yield _joined(page.body if number else head + page.body)
    legend = (rf"{across}{{l}}{{\footnotesize {line}}} \\" for line in _legend(LATEX, caveats))
    yield _joined([bottom, *legend, r"\end{tabular}"] if number >= 0 else [])
