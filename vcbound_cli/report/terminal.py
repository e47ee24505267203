"""Tables for the terminal. A table that is too wide is split into panels; a number is never cut."""

from __future__ import annotations

import io
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..rows.columns import Column, R
from .escaping import one_line
from .writers import Caveat, Sheet, Style

_GAP = 2
_WIDEST_TEXT = 32  # The user's longer text runs over several lines.
_ASCII_RULE = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)


class _Written(NamedTuple):
    """A column as text."""

    title: str
    cells: list[str]
    width: int
    is_number: bool
    is_label: bool  # It says what a row is about, so every panel repeats it.


def _written(sheet: Sheet[R], column: Column[R]) -> _Written:
    title, cells = one_line(column.title), column.cells(sheet.rows, sheet.digits, pad=True)
    if column in sheet.marks:
        cells = [mark + cell for mark, cell in zip(sheet.marks[column], cells, strict=True)]
    cells = list(map(one_line, cells))
    width = max(map(cell_len, [title, *cells]))
    if column.kind == "text":
        width = min(width, _WIDEST_TEXT)
    first_text = next((each for each in sheet.columns if each.kind == "text"), None)
    return _Written(title, cells, width, column.is_number, column.is_key or column is first_text)


def _is_unicode() -> bool:
    # Under LANG=C, Python sets LC_CTYPE to C.UTF-8 by itself.
    coerced = os.environ.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8")
    names = ("LC_ALL", "LANG") if coerced else ("LC_ALL", "LC_CTYPE", "LANG")
    locale = next(filter(None, map(os.environ.get, names)), "")
    encoding = "utf-8" if sys.stdout is None else sys.stdout.encoding or ""
    return "utf" in encoding.lower() and locale not in ("C", "POSIX")


def _span(panel: Sequence[_Written], gap: int) -> int:
    return sum(column.width + gap for column in panel) - gap


def _panels(table: list[_Written], width: int) -> Iterator[list[_Written]]:
    """Yield the table whole if a narrower gap lets it fit, and else in parts."""
    if _span(table, 1) <= width:
        yield table
        return
    labels = [column for column in table if column.is_label]
    panel: list[_Written] = []
    for column in (column for column in table if not column.is_label):
        if panel and _span([*labels, *panel, column], _GAP) > width:
            yield labels + panel
            panel = []
        panel.append(column)
    yield labels + panel


def draw(sheet: Sheet[R], style: Style) -> str:
    """Draw paragraphs, a table and more paragraphs. All text is literal, never markup."""
    table = [_written(sheet, column) for column in sheet.columns]
    above, below = (sheet.above, sheet.below) if style.header or not table else ((), ())
    width = max(shutil.get_terminal_size().columns or 80, 40) if style.terminal else 80
    colour = style.terminal and not os.environ.get("NO_COLOR")
    page = io.StringIO()
    console = Console(file=page, force_terminal=colour, color_system="auto" if colour else None)
    console.size = (width, 25)
    for number, line in enumerate(above):
        console.print(Text(one_line(line), "" if number else "bold"))
    for panel in _panels(table, width) if table else ():
        grid = Table(
            box=box.SIMPLE_HEAD if _is_unicode() else _ASCII_RULE,
            show_header=style.header,
            show_edge=False,
            padding=(0, 1, 0, 0) if _span(panel, _GAP) <= width else 0,
            pad_edge=False,
        )
        for column in panel:
            side: Literal["right", "left"] = "right" if column.is_number else "left"
            title = Text(column.title)
            grid.add_column(title, justify=side, max_width=column.width, overflow="fold")
        for row in zip(*(column.cells for column in panel), strict=True):
            is_starred = style.header and not panel[0].title and row[0] == "*"
            grid.add_row(*map(Text, row), style="bold green" if is_starred else None)
        console.size = (max(width, _span(panel, _GAP)), 25)
        console.line(int(page.tell() > 0))
        console.print(grid)
    console.size = (width, 25)
    console.line(int(bool(below)))
    if any("!" in marks for marks in sheet.marks.values()) and below:
        console.print(Text(f"! {Caveat.BELOW_FLOOR.value}"))
    for line in below:
        console.print(Text(one_line(line)))
    return "".join(line.rstrip() + "\n" for line in page.getvalue().splitlines())
