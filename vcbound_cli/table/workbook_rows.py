"""The rows of a sheet in a workbook (xlsx, xlsb, xls or ods), read by python-calamine."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from ..errors import InputError, quote
from .layout import find_layout
from .records import HEADER_WITHIN, CellError, Record, TypedNumber, column_key, listed
from .row_source import RecordRows
from .settings import Reading
from .source import ZIP, BinaryFile

MAX_UNPACKED_BYTES = 10**9
MAX_SHEET_CELLS = 3 * 10**7  # From the first used cell to the last, empty cells included.
_LAST_CELL = re.compile(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')


def _unreadable(name: str, error: BaseException) -> InputError:
    return InputError(f"{name}: cannot be read as a workbook ({error}); save the table as CSV")


def _check_cells(name: str, cells: int) -> None:
    if cells > MAX_SHEET_CELLS:
        rule = f"has a sheet that spans more than {MAX_SHEET_CELLS:,} cells"
        raise InputError(f"{name}: {rule}; delete the cells outside the table, or save it as CSV")


def _check_archive(file: BinaryFile) -> None:
    """Refuse what is too large before it is unpacked, since the library holds a sheet whole."""
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        names = archive.namelist()
        if any(name.startswith("_journal/") or name == "header.json" for name in names):
            rule = "is an Inspect log in the format .eval; save it as JSON with inspect log dump"
            raise InputError(f"{file.name}: {rule}")
        if not any(name.startswith("xl/") or name == "content.xml" for name in names):
            rule = "is an archive but no workbook; unpack it, or save the table as CSV"
            raise InputError(f"{file.name}: {rule}")
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            rule = f"unpacks to more than {MAX_UNPACKED_BYTES:,} bytes"
            raise InputError(f"{file.name}: {rule}; save the table as CSV or Parquet")
        for name in (name for name in names if name.startswith("xl/worksheets/")):
            with archive.open(name) as sheet:
                last = _LAST_CELL.search(sheet.read(4096))
            if last:
                width = sum((code - 64) * 26**i for i, code in enumerate(reversed(last[1])))
                _check_cells(file.name, width * int(last[2]))


def _load_sheets(file: BinaryFile, chosen: str | None) -> dict[str, Any]:
    """Return the sheets that are not empty, or only the chosen sheet if there is one so named."""
    try:
        if file.data.startswith(ZIP):
            _check_archive(file)
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
        raise _unreadable(file.name, error) from None
    try:
        import python_calamine as calamine
    except ImportError:
        raise file.needs_extra("a workbook") from None
    try:
        book = calamine.load_workbook(io.BytesIO(file.data))
        names = [s.name for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        named = [name for name in names if name.casefold() == (chosen or "").casefold()]
        sheets = {name: book.get_sheet_by_name(name) for name in named or names}
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A damaged file can make the Rust code panic.
        raise _unreadable(file.name, error) from None
    if chosen is not None and not named:
        rule = f"has no sheet {quote(chosen)}; give {{rows}} one of {listed(names)}"
        raise CellError(file.name, 1, None, rule)
    return {name: sheet for name, sheet in sheets.items() if sheet.start is not None}


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        # A spreadsheet shows and exports 15 digits. The rest is noise, as in a typed 0.7%.
        return TypedNumber(f"{value:.15g}" if abs(value) < 1e15 else repr(value))
    return str(value)


def _rows(sheet: Any) -> Iterator[list[str]]:
    """Yield a sheet's rows from row 1, starting at its first used column."""
    return (list(map(_text, row)) for row in sheet.iter_rows())


def _head(sheet: Any) -> list[str]:
    """Return a sheet's first rows as lines of tab-separated text, in which to find the header."""
    rows = islice(_rows(sheet), HEADER_WITHIN)
    return ["\t".join(" ".join(c.replace('"', "'").split()) for c in row) + "\n" for row in rows]


def _choose_sheet(
    name: str, sheets: dict[str, Any], wanted: Sequence[str], reading: Reading
) -> Any:
    """Return the only sheet that has any of the wanted columns."""
    if len(sheets) == 1:
        return next(iter(sheets.values()))
    keys = set(map(column_key, wanted))
    fitting = [
        title
        for title, sheet in sheets.items()
        if any(column_key(cell) in keys for line in _head(sheet) for cell in line.split("\t"))
    ]
    if len(fitting) != 1 or not reading.has_header:
        rule = f"has several sheets; name one with {{rows}}: {listed(fitting or list(sheets))}"
        raise CellError(name, 1, None, rule)
    others = listed([title for title in sheets if title != fitting[0]])
    reading.note(f"{name}: read the sheet {quote(fitting[0])} and not {others}; --rows names one")
    return sheets[fitting[0]]


def _records(file: BinaryFile, sheet: Any, start: int, reading: Reading) -> Iterator[Record]:
    """Yield the rows after the first `start`. The library reads an error such as #N/A as blank."""
    empty, width = [], 0
    for line, cells in islice(enumerate(_rows(sheet), 1), start, None):
        file.rows_read = line
        width = width or sum(bool(cell.strip()) for cell in cells)
        if width == 1 or "".join(cells).strip():  # With one column, a blank is a missing value.
            yield line, cells
        else:
            empty.append(line)
    if empty:
        some = ", ".join(map(str, empty[:5])) + ", ..." * (len(empty) > 5)
        reading.condition(
            f"{file.name}: left out {len(empty)} rows that are empty or hold only errors: {some}"
        )


def workbook_rows(
    file: BinaryFile, wanted: Sequence[str], reading: Reading, *, numbered: bool
) -> RecordRows:
    """Return the rows of the sheet that `reading.rows` names, or of the only one that fits."""
    sheets = _load_sheets(file, reading.rows)
    if not sheets:
        return RecordRows(file.name, iter(()))
    sheet = _choose_sheet(file.name, sheets, wanted, reading)
    file.rows = sheet.end[0] + 1
    _check_cells(file.name, file.rows * sheet.width)
    layout = find_layout(file.name, _head(sheet), wanted, reading, numbered=numbered, known="\t")
    records = _records(file, sheet, layout.start, reading)
    return RecordRows(file.name, records, has_header=reading.has_header)
