"""The one table reader: delimited text or JSON, as people and programs really save it."""

from __future__ import annotations

import csv
import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple

from ..errors import FieldError, InputError, quote, suggest
from .numerals import Numerals
from .source import Source, open_source

_DELIMITERS = ";\t,"  # The first wins a tie, so a lone column may have decimal commas.
_HEADER_WITHIN = 40
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)
_REMARKS = ("```", "#", "//")  # Lines that no JSON starts with.
_SUMMARIES = {"total", "totals", "grand_total", "sum", "mean", "average"}
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*(\{|$))')

Record = tuple[int, list[str]]  # A row's number as an editor shows it, and its cells.


class Reading(NamedTuple):
    """What the user has said about how to read, and where to tell them what was skipped."""

    decimal: str | None = None
    note: Callable[[str], None] = lambda message: None


class CellError(FieldError):
    """A fault at a place in a file."""

    def __init__(self, place: str, line: int, value: object, rule: str) -> None:
        self.place, self.line = place, line
        super().__init__("", value, rule)

    def naming(self, label: Callable[[str], str]) -> str:
        return super().naming(lambda field: label(field) if field else self.place)


class Block(NamedTuple):
    lines: list[int]
    columns: list[tuple[str, ...]]
    faults: list[CellError]  # Rows that could not be split into the header's columns.


def column_key(name: str) -> str:
    """What makes two column names the same: `VC dim`, `--vc-dim` and `vc_dim` are."""
    name = unicodedata.normalize("NFKC", name).replace("\ufeff", "").casefold()
    return re.sub(r"[\s_-]+", "_", name).strip("_#")


def _has_json(line: str) -> bool:
    return not line.isspace() and not line.lstrip().startswith(_REMARKS)


def _json_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


class Table:
    """A header and a stream of rows. The header is the early row that names most of `wanted`."""

    def __init__(self, source: Source, wanted: Collection[str], reading: Reading) -> None:
        self.source, self.name, self.note = source, source.name, reading.note
        self._faults: list[CellError] = []
        lines = source.lines()
        head = list(islice(lines, _HEADER_WITHIN))
        first = next((line for line in head if _has_json(line)), "")
        if not "".join(head).strip():
            raise InputError(f"{self.name}: is empty; it needs a header and at least one row")
        delimiter = ","
        if _JSON_START.match(first):
            self._records = self._json_records(chain(head, lines), first.lstrip()[0] == "[")
        else:
            start, delimiter = self._find_header(head, {column_key(name) for name in wanted})
            self._records = self._text_records(chain(head[start:], lines), start, delimiter)
        self.numerals = Numerals(reading.decimal, european=delimiter == ";")
        line, cells = next(self._records, (0, []))
        if not cells:
            raise InputError(f"{self.name}: has no valid JSON object with a key")
        while len(cells) > 1 and not cells[-1].strip():  # Spreadsheets leave stray separators.
            cells.pop()
        self.header = [cell.replace("\ufeff", "").strip() for cell in cells]
        self.keys = [column_key(cell) for cell in cells]
        self._places: dict[str, list[int]] = {}
        for place, key in enumerate(self.keys):
            self._places.setdefault(key, []).append(place)
        self.header_line = line

    def _find_header(self, head: list[str], wanted: set[str]) -> tuple[int, str]:
        declared = _SEPARATOR_LINE.fullmatch(head[0])
        delimiters = declared[1] if declared and declared[1] in _DELIMITERS else _DELIMITERS
        best, found, names = (0, False), None, set()
        for start in range(len(head)):
            splits = []
            for delimiter in delimiters:
                try:
                    cells = next(
                        csv.reader(head[start:], delimiter=delimiter, skipinitialspace=True)
                    )
                except csv.Error:
                    cells = []
                keys = set(map(column_key, cells)) - {""}
                splits.append((len(keys & wanted), len(keys), len(cells) > 1, delimiter))
                names |= keys if start < 5 else set()
            matches, width, _, delimiter = max(splits, key=lambda split: split[:3])
            if matches and (matches, width > 1) > best:
                best, found = (matches, width > 1), (start, delimiter)
            if best >= (len(wanted), True):
                break
        if found is None:
            some = (
                " or ".join(map(quote, sorted(wanted)[:3])) if len(wanted) < 4 else "of the input"
            )
            hint = suggest(min(wanted), names) if len(wanted) == 1 else ""
            where = f"in the first {_HEADER_WITHIN} rows"
            raise InputError(f"{self.name}: no header {where} has a column {some}{hint}")
        titles = [line for line in head[bool(declared) : found[0]] if line.strip(" \r\n;\t,")]
        if titles:
            self.note(f"{self.name}: the header is row {found[0] + 1}; the rows above are skipped")
        return found

    def _text_records(self, lines: Iterable[str], offset: int, delimiter: str) -> Iterator[Record]:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        line = offset + 1
        try:
            for cells in reader:
                # A row of separators is empty, and so are a code fence and DOS's end-of-file mark.
                if cells and (cells[0].strip(" \t\xa0\x1a`") or "".join(cells[1:]).strip()):
                    yield line, cells
                line = offset + reader.line_num + 1
        except csv.Error as error:
            # Rows may have been swallowed into one cell, so there is no going on from here.
            raise self.fault(
                line, None, None, f"a quote is misplaced or unclosed ({error})"
            ) from None

    def _json_records(self, lines: Iterable[str], is_array: bool) -> Iterator[Record]:
        decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode

        def parsed(text: str) -> object:
            try:
                return decode(text)
            except (ValueError, RecursionError):
                return None

        items: Iterable[tuple[int, object]]
        if not is_array:
            items = ((line, parsed(text)) for line, text in enumerate(lines, 1) if _has_json(text))
        elif isinstance(array := parsed("".join(filter(_has_json, lines))), list):
            items = enumerate(array, 1)
        else:
            raise InputError(f"{self.name}: is not a valid JSON array")
        rest = iter(items)
        early = list(islice(rest, None if is_array else _HEADER_WITHIN))
        header = dict.fromkeys(key for _, item in early if isinstance(item, dict) for key in item)
        yield 1, list(header)
        for line, item in chain(early, rest):
            if not isinstance(item, dict):
                self._faults.append(self.fault(line, None, None, "is not a valid JSON object"))
            elif item.keys() <= header.keys():
                yield line, [_json_text(item.get(name)) for name in header]
            else:
                rule = f"is a key that the first {_HEADER_WITHIN} rows lack"
                self._faults.append(self.fault(line, None, min(item.keys() - header.keys()), rule))

    def title(self, column: int) -> str:
        return self.header[column] or f"column_{column + 1}"

    def find(self, *names: str) -> int | None:
        """The column that goes by one of these names, if there is one."""
        places = [place for name in names for place in self._places.get(column_key(name), ())]
        if len(places) > 1:
            rule = f"says the same as column {min(places) + 1}; remove or rename one"
            raise self.fault(self.header_line, max(places), None, rule)
        return places[0] if places else None

    def need(self, name: str) -> int:
        column = self.find(name)
        if column is None:
            raise InputError(
                f"{self.name}: has no column {quote(name)}{suggest(name, self.header)}"
            )
        return column

    def fault(self, line: int, column: int | None, value: object, rule: str) -> CellError:
        place = f"{self.name}, row {line}"
        if column is not None:
            place += f", column {quote(self.title(column))}"
        return CellError(place + ("" if value is None else ", value"), line, value, rule)

    def _fitted(self, line: int, cells: list[str]) -> bool:
        """Pad or trim a row to the header's width, unless that would lose something."""
        width = len(self.header)
        if extra := "".join(cells[width:]).strip():
            rule = f"lies beyond the header's {width} columns; name its column, or quote the cell"
            self._faults.append(self.fault(line, None, extra, rule))
            return False
        cells[:] = cells[:width] + [""] * (width - len(cells))
        return True

    def blocks(self, sizes: Iterable[int], *, strict: bool = True) -> Iterator[Block]:
        """The rows below the header. Unless `strict`, a malformed row is handed on, not raised."""
        width, empty = len(self.header), True
        last: Record = (0, [])
        for size in sizes:
            records = list(islice(self._records, size))
            if not records and not self._faults:
                break
            empty = False
            records = [row for row in records if len(row[1]) == width or self._fitted(*row)]
            faults, self._faults = self._faults, []
            if faults and strict:
                raise min(faults, key=lambda fault: fault.line)
            columns = list(zip(*(cells for _, cells in records), strict=True)) or [()] * width
            last = records[-1] if records else last
            yield Block([line for line, _ in records], columns, faults)
        if empty:
            raise InputError(f"{self.name}: has a header but no rows")
        if any(column_key(cell).rstrip(":") in _SUMMARIES for cell in last[1][:2]):
            self.note(f"{self.name}, row {last[0]}: looks like a summary, but counts as a row")


@contextmanager
def open_table(path: str, wanted: Sequence[str], reading: Reading) -> Iterator[Table]:
    with open_source(path) as source:
        yield Table(source, wanted, reading)
