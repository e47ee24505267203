"""The rows of a sheet in a workbook (xlsx, xlsb, xls or ods), read by python-calamine.

That library reads an error such as #N/A as a blank, and a formula as its stored value, which some
programs write as 0 without computing it. So an xlsx file is also searched for those two.
"""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from ..errors import InputError, quote
from .cells import HEADER_WITHIN, CellError, TypedNumber, column_key, listed
from .layout import find_layout
from .rows import Record, RecordRows, in_batches
from .source import ZIP, Source

MAX_UNPACKED_BYTES = 10**9
MAX_SHEET_CELLS = 3 * 10**7  # From the first used cell to the last, empty cells included.
_LAST_CELL = re.compile(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')
_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^<>]*>\s*<f\b[^<]*(?:</f>|/>)\s*(?:<v>([^<]*))?'
)
_ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError, SyntaxError)


def _unreadable(name: str, error: BaseException) -> InputError:
    return InputError(f"{name}: cannot be read as a workbook ({error}); save the table as CSV")


def _check_cells(name: str, cells: int) -> None:
    if cells > MAX_SHEET_CELLS:
        rule = f"has a sheet that spans more than {MAX_SHEET_CELLS:,} cells"
        raise InputError(f"{name}: {rule}; delete the cells outside the table, or save it as CSV")


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**i for i, code in enumerate(reversed(letters)))


def _check_archive(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse what is too large before it is unpacked, since the library holds a sheet whole."""
    members = archive.namelist()
    if any(member.startswith("_journal/") or member == "header.json" for member in members):
        rule = "is an Inspect log in the format .eval; save it as JSON with inspect log dump"
        raise InputError(f"{name}: {rule}")
    if not any(member.startswith("xl/") or member == "content.xml" for member in members):
        raise InputError(f"{name}: is an archive but no workbook; unpack it, or save it as CSV")
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        rule = f"unpacks to more than {MAX_UNPACKED_BYTES:,} bytes"
        raise InputError(f"{name}: {rule}; save the table as CSV or Parquet")
    for member in (member for member in members if member.startswith("xl/worksheets/")):
        with archive.open(member) as sheet:
            if last := _LAST_CELL.search(sheet.read(4096)):
                _check_cells(name, _column_number(last[1]) * int(last[2]))


def _sheet_xml(archive: zipfile.ZipFile, title: str) -> bytes | None:
    """Return the text of a sheet, if the workbook is an xlsx file."""
    if "xl/workbook.xml" not in archive.namelist():
        return None
    book, links = (
        ElementTree.fromstring(archive.read(member))
        for member in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    sheets = (each for each in book.iterfind("*/{*}sheet") if each.get("name") == title)
    keys = [value for each in sheets for key, value in each.items() if key.endswith("}id")]
    targets = [link.get("Target", "") for link in links if link.get("Id") in keys]
    members = [member for member in archive.namelist() for x in targets if f"/{member}".endswith(x)]
    return archive.read(members[0]) if members else None


def _uncomputed_formulas(xml: bytes, header_line: int) -> dict[int, int]:
    """Return the first row of each column, by its number, whose formulas all hold 0 or nothing."""
    rows, computed = defaultdict(list), set()
    for letters, row, value in _FORMULA.findall(xml):
        if int(row) > header_line:
            rows[letters].append(int(row))
            if value not in (b"", b"0"):
                computed.add(letters)
    return {_column_number(key): lines[0] for key, lines in rows.items() if key not in computed}


def _load_sheets(source: Source) -> tuple[dict[str, Any], list[str]]:
    """Return the sheets that are not empty, or the one that the user named; and the hidden ones."""
    try:
        import python_calamine as calamine
    except ImportError:
        raise source.needs_extra("a workbook") from None
    chosen = source.reading.rows
    try:
        book = calamine.load_workbook(io.BytesIO(source.data))
        every = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        titles = [sheet.name for sheet in every]
        hidden = [s.name for s in every if s.visible != calamine.SheetVisibleEnum.Visible]
        named = [title for title in titles if title.casefold() == (chosen or "").casefold()]
        sheets = {title: book.get_sheet_by_name(title) for title in named or titles}
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A damaged file can make the Rust code panic.
        raise _unreadable(source.name, error) from None
    if chosen is not None and not named:
        rule = f"has no sheet {quote(chosen)}; give {{rows}} one of {listed(titles)}"
        raise CellError(source.name, 1, None, rule)
    filled = {title: sheet for title, sheet in sheets.items() if sheet.start is not None}
    return filled, [] if named else hidden


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        # A spreadsheet shows and exports 15 digits. The rest is noise, as in a typed 0.7%.
        return TypedNumber(f"{value:.15g}" if abs(value) < 1e15 else repr(value))
    return str(value)


def _head(sheet: Any) -> list[str]:
    """Return a sheet's first rows as lines of tab-separated text, in which to find the header."""
    rows = (map(_text, row) for row in islice(sheet.iter_rows(), HEADER_WITHIN))
    return ["\t".join(" ".join(c.replace('"', "'").split()) for c in row) + "\n" for row in rows]


def _choose_sheet(source: Source, wanted: Sequence[str]) -> tuple[str, Any]:
    """Return the only visible sheet that has any of the wanted columns, with its title."""
    name, keys = source.name, set(map(column_key, wanted))
    sheets, hidden = _load_sheets(source)
    if not sheets:
        raise InputError(f"{name}: is empty; it needs a header and at least one row")
    fitting = [
        title
        for title, sheet in sheets.items()
        if any(column_key(cell) in keys for line in _head(sheet) for cell in line.split("\t"))
    ]
    if set(fitting or sheets) <= set(hidden):
        rule = f"has its table only in a hidden sheet, {listed(fitting or hidden)}; check the "
        raise CellError(name, 1, None, rule + "columns' names, or name that sheet with {rows}")
    visible = [title for title in sheets if title not in hidden]
    if len(visible) == 1:
        return visible[0], sheets[visible[0]]
    fitting = [title for title in fitting if title in visible]
    if len(fitting) != 1 or not source.reading.has_header:
        rule = f"has several sheets; name one with {{rows}}: {listed(fitting or visible)}"
        raise CellError(name, 1, None, rule)
    others = listed([title for title in visible if title != fitting[0]])
    note = f"{name}: read the sheet {quote(fitting[0])} and not {others}; --rows names one"
    source.reading.remarks.note(note)
    return fitting[0], sheets[fitting[0]]


def _records(sheet: Any, start: int, *, may_have_errors: bool) -> Iterator[Record]:
    """Yield the rows after the first `start`, from the sheet's first used column on."""
    errors: list[str] = []  # What a row that looks empty may really hold.
    for line, row in islice(enumerate(sheet.iter_rows(), 1), start, None):
        cells = list(map(_text, row))
        errors = errors or ["#N/A" if title.strip() else "" for title in cells]
        yield line, errors if may_have_errors and not any(cells) else cells


def workbook_rows(source: Source, wanted: Sequence[str], advice: str) -> RecordRows:
    """Return the rows of the sheet that the option `rows` names, or of the only one that fits."""
    name, xml, is_stale = source.name, None, False
    try:
        archive = zipfile.ZipFile(io.BytesIO(source.data)) if source.data.startswith(ZIP) else None
        if archive:
            _check_archive(name, archive)
        title, sheet = _choose_sheet(source, wanted)
        if archive and (xml := _sheet_xml(archive, title)):
            # A program that cannot compute formulas asks the spreadsheet to do so on opening.
            is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    except _ARCHIVE_ERRORS as error:
        raise _unreadable(name, error) from None
    _check_cells(name, (sheet.end[0] + 1) * sheet.width)
    layout = find_layout(name, _head(sheet), wanted, source.reading, advice, known="\t")
    records = _records(sheet, layout.start, may_have_errors=xml is None or b't="e"' in xml)
    rows = RecordRows(name, in_batches(records), source.reading, "")
    rule = "holds a formula that was never computed; open the workbook in a spreadsheet and save it"
    formulas = _uncomputed_formulas(xml, rows.header_line) if xml and is_stale else {}
    rows.unreadable = {
        number - 1 - sheet.start[1]: CellError(
            f"{name}, row {line}, column {number}", line, None, rule
        )
        for number, line in formulas.items()
    }
    return rows
