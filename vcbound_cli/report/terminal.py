"""Tables for the terminal. A table that is too wide is split into panels; a number is never cut."""

from __future__ import annotations

import io
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..rows.columns import Column, R
from .base import Style
from .escaping import one_line

_GAP = 2
_WIDEST_TEXT = 32
_ASCII_RULE = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


class TableColumn(NamedTuple):
    title: str
    cells: list[str]
    right: bool = False
    folds: bool = False  # Long text may run over several lines.
    is_key: bool = False  # Repeated in every panel.

    @staticmethod
    def of(column: Column[R], rows: R, digits: int) -> TableColumn:
        texts = column.cells(rows, digits, pad=True)
        if column.kind == "text":
            return TableColumn(one_line(column.title), list(map(one_line, texts)), folds=True)
        return TableColumn(
            one_line(column.title), texts, right=column.is_number, is_key=column.is_key
        )

    @property
    def width(self) -> int:
        widest = max(map(cell_len, [self.title, *self.cells]))
        return min(widest, _WIDEST_TEXT) if self.folds else widest


def _is_unicode() -> bool:
    # Under LANG=C, Python sets LC_CTYPE to C.UTF-8 by itself.
    coerced = os.environ.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8")
    names = ("LC_ALL", "LANG") if coerced else ("LC_ALL", "LC_CTYPE", "LANG")
    locale = next(filter(None, map(os.environ.get, names)), "")
    encoding = "utf-8" if sys.stdout is None else sys.stdout.encoding or ""
    return "utf" in encoding.lower() and locale not in ("C", "POSIX")


def _panels(table: Sequence[TableColumn], width: int) -> Iterator[list[TableColumn]]:
    def fits(panel: Sequence[TableColumn]) -> bool:
        return sum(column.width + _GAP for column in panel) - _GAP <= width

    keys = [column for column in table if column.is_key]
    if fits(table) or len(keys) == len(table):
        yield list(table)
        return
    panel: list[TableColumn] = []
    for column in (column for column in table if not column.is_key):
        if panel and not fits([*keys, *panel, column]):
            yield keys + panel
            panel = []
        panel.append(column)
    yield keys + panel


def draw(
    above: Sequence[str],
    table: Sequence[TableColumn],
    below: Sequence[str],
    style: Style,
    bold: Sequence[bool] = (),
) -> str:
    """Draw paragraphs, a table and more paragraphs. All text is literal, never markup."""
    above, below = (above, below) if style.header or not table else ((), ())
    width = max(shutil.get_terminal_size().columns or 80, 40) if style.terminal else 80
    colour = style.terminal and not os.environ.get("NO_COLOR")
    page = io.StringIO()
    console = Console(file=page, force_terminal=colour, color_system="auto" if colour else None)
    console.size = (width, 25)
    for number, line in enumerate(above):
        console.print(Text(one_line(line), "" if number else "bold"))
    for panel in _panels(table, width) if table else ():
        rule = box.SIMPLE_HEAD if _is_unicode() else _ASCII_RULE
        grid = Table(
            box=rule,
            show_header=style.header,
            show_edge=False,
            padding=(0, 1, 0, 0),
            pad_edge=False,
        )
        for column in panel:
            grid.add_column(
                Text(column.title),
                justify="right" if column.right else "left",
                max_width=column.width,
                overflow="fold",
            )
        for i, row in enumerate(zip(*(column.cells for column in panel), strict=True)):
            grid.add_row(*map(Text, row), style="bold green" if bold and bold[i] else None)
        console.size = (max(width, sum(column.width + _GAP for column in panel)), 25)
        console.line(int(page.tell() > 0))
        console.print(grid)
    console.size = (width, 25)
    console.line(int(bool(below)))
    for line in below:
        console.print(Text(one_line(line)))
    return "".join(line.rstrip() + "\n" for line in page.getvalue().splitlines())
