"""The rows of a sheet in a workbook (xlsx, xlsb, xls or ods), read by python-calamine.

That library reads an error such as #N/A as a blank, and a formula as its stored value, which some
programs write as 0 without computing it. So an xlsx file is also searched for those two.
"""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from ..errors import InputError
from .cells import HEADER_WITHIN, CellError, TypedNumber, column_key, listed
from .delimited import Record, RecordRows, find_layout
from .source import ZIP, Source

MAX_UNPACKED_BYTES = 10**9
MAX_SHEET_CELLS = 3 * 10**7  # From the first used cell to the last, empty cells included.
_LAST_CELL = re.compile(rb'dimension ref="[A-Z]+[0-9]+:([A-Z]{1,3})([0-9]{1,9})"')
_FORMULA = re.compile(
    rb'<c r="([A-Z]{1,3})([0-9]{1,9})"[^<>]*>\s*<f\b[^<]*(?:</f>|/>)\s*(?:<v>([^<]*))?'
)


def _check_cells(name: str, cells: int) -> None:
    if cells > MAX_SHEET_CELLS:
        rule = f"has a sheet that spans more than {MAX_SHEET_CELLS:,} cells"
        raise CellError(name, f"{rule}; delete the cells outside the table, or save it as CSV")


def _column_number(letters: bytes) -> int:
    return sum((code - 64) * 26**i for i, code in enumerate(reversed(letters)))


def _check_archive(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse what is too large before it is unpacked, since the library holds a sheet whole."""
    members = archive.namelist()
    if any(member.startswith("_journal/") or member == "header.json" for member in members):
        raise CellError(name, "is an Inspect log in .eval; save it as JSON with inspect log dump")
    if not any(member.startswith("xl/") or member == "content.xml" for member in members):
        raise CellError(name, "is an archive but no workbook; unpack it, or save it as CSV")
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise CellError(name, f"unpacks to more than {MAX_UNPACKED_BYTES:,} bytes; save it as CSV")
    for member in (member for member in members if member.startswith("xl/worksheets/")):
        if last := _LAST_CELL.search(archive.open(member).read(4096)):
            _check_cells(name, _column_number(last[1]) * int(last[2]))


def _sheet_xml(archive: zipfile.ZipFile, title: str) -> bytes:
    """Return the text of a sheet in an xlsx file."""
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    sheet = next(each for each in book.iterfind("*/{*}sheet") if each.get("name") == title)
    key = next(value for name, value in sheet.items() if name.endswith("}id"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    return archive.read(next(name for name in archive.namelist() if f"/{name}".endswith(target)))


def _text(value: object) -> str:
    if isinstance(value, float):
        # A spreadsheet shows and exports 15 digits. The rest is noise, as in a typed 0.7%.
        return TypedNumber(f"{value:.15g}" if abs(value) < 1e15 else repr(value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _head(sheet: Any) -> list[str]:
    """Return a sheet's first rows as lines of tab-separated text, in which to find the header."""
    rows = (map(_text, row) for row in islice(sheet.iter_rows(), HEADER_WITHIN))
    return ["\t".join(" ".join(c.replace('"', "'").split()) for c in row) + "\n" for row in rows]


def _choose_sheet(source: Source, book: Any, wanted: Sequence[str]) -> Any:
    """Return the sheet that the user named, or the only visible one with a wanted column."""
    name, chosen, keys = source.name, source.reading.rows, set(map(column_key, wanted))
    every = [each for each in book.sheets_metadata if str(each.typ).endswith(".WorkSheet")]
    titles = [each.name for each in every]
    visible = [each.name for each in every if str(each.visible).endswith(".Visible")]
    if chosen is not None:
        visible = [title for title in titles if title.casefold() == chosen.casefold()]
        if not visible:
            rule = f"has no sheet {listed([chosen])}; give {{rows}} one of {listed(titles)}"
            raise CellError(name, rule)
    loaded = map(book.get_sheet_by_name, titles if chosen is None else visible)
    if not (sheets := {sheet.name: sheet for sheet in loaded if sheet.start is not None}):
        raise CellError(name, "is empty; it needs a header and at least one row")
    cells = {title: "\t".join(_head(sheet)).split("\t") for title, sheet in sheets.items()}
    fitting = [x for x in sheets if not keys.isdisjoint(map(column_key, cells[x]))] or list(sheets)
    if not (shown := [title for title in fitting if title in visible]):
        rule = f"has its table only in a hidden sheet, {listed(fitting)}; check the columns' "
        raise CellError(name, rule + "names, or name that sheet with {rows}")
    others = [title for title in sheets if title in visible and title != shown[0]]
    if shown[1:] or (others and not source.reading.has_header):
        raise CellError(name, f"has several sheets; name one with {{rows}}: {listed(shown)}")
    if others:
        note = f"read the sheet {listed(shown)} and not {listed(others)}; --rows names one"
        source.reading.remarks.note(f"{name}: {note}")
    return sheets[shown[0]]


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
        from python_calamine import load_workbook
    except ImportError:
        raise source.needs_extra("a workbook") from None
    try:
        if archive := source.data.startswith(ZIP) and zipfile.ZipFile(io.BytesIO(source.data)):
            _check_archive(name, archive)
        sheet = _choose_sheet(source, load_workbook(io.BytesIO(source.data)), wanted)
        if archive and "xl/workbook.xml" in archive.namelist():
            xml = _sheet_xml(archive, sheet.name)
            # A program that cannot compute formulas asks the spreadsheet to do so on opening.
            is_stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A damaged file can make the Rust code panic.
        rule = f"cannot be read as a workbook ({error}); save it as CSV"
        raise InputError(f"{name}: {rule}") from None
    _check_cells(name, (sheet.end[0] + 1) * sheet.width)
    start, _ = find_layout(source, _head(sheet), wanted, advice, "\t")
    records = _records(sheet, start, may_have_errors=xml is None or b't="e"' in xml)
    rows = RecordRows(source, records, "")
    if xml and is_stale:  # A column whose formulas all hold 0 or nothing was never computed.
        formulas = [(x, value) for x, line, value in _FORMULA.findall(xml) if int(line) > start + 1]
        computed = {letters for letters, value in formulas if value not in (b"", b"0")}
        uncomputed = {letters for letters, _ in formulas} - computed
        rows.unreadable = {_column_number(letters) - 1 - sheet.start[1] for letters in uncomputed}
    return rows
