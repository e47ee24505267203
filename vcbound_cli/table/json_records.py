"""The rows of JSON Lines or of a JSON document."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from ..errors import InputError, quote
from .block import Block, LazyColumns
from .json_shapes import JsonTable, table_in_document, table_in_objects
from .json_values import (
    DECODER,
    JsonObject,
    Path,
    as_cell,
    find_path,
    named_values,
    repeated_keys,
    value_at,
)
from .records import HEADER_WITHIN, CellError, column_key, row_fault
from .row_source import INDEX_NAME, RowSource
from .settings import Reading

MAX_DOCUMENT_LENGTH = 5 * 10**8  # In characters. It does not apply to an array or to JSON Lines.
_COMMENTS = ("```", "#", "//")  # Lines that no JSON starts with.
_START = re.compile(r'\s*(\{\s*("|$)|\[\s*(\{|$))')
_SPACE = re.compile(r"\s*")


def _has_json(line: str) -> bool:
    return not line.isspace() and not line.lstrip().startswith(_COMMENTS)


def _parsed(text: str) -> object:
    try:
        return DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


def is_json(head: list[str]) -> bool:
    """Return whether a text is JSON, judged by its first lines."""
    lines = list(filter(_has_json, head))
    if len(lines) == 1 and lines[0].lstrip().startswith("[") and lines[0].rstrip().endswith("]"):
        return True
    return bool(lines and _START.match(lines[0]))


class JsonRows(RowSource):
    """Numbered JSON objects as rows. A value becomes text only if its column is read."""

    def __init__(
        self,
        name: str,
        early: list[tuple[int, Any]],
        later: Iterator[tuple[int, Any]],
        reading: Reading,
        index: Sequence[object] | None = None,
    ) -> None:
        """The `early` objects decide the header. `index` has a key for each row."""
        self._name, self._reading, self._index = name, reading, index
        self._items = chain(early, later)
        self._early = [item for _, item in early if isinstance(item, dict)]
        self.header = list(dict.fromkeys(chain.from_iterable(self._early)))
        if not self.header:
            raise InputError(f"{name}: has no valid JSON object with a key")
        self._known = set(self.header)
        self._paths: list[Path | None] = [(key,) for key in self.header]  # None is the index.
        self._wanted: set[str] = set()

    def look_for(self, name: str, *, in_header: bool) -> bool:
        key = column_key(name)
        is_new = key not in self._wanted and not in_header
        self._wanted.add(key)
        if is_new and key == INDEX_NAME and self._index is not None:
            self._paths.append(None)
            return True
        if is_new and any(key.startswith(f"{column_key(title)}.") for title in self.header):
            for path in filter(None, (find_path(item, name) for item in self._early)):
                self._paths.append(path)
                return True
        return False

    def other_names(self) -> list[str]:
        values = islice(named_values(self._early[0]), 1000)
        return [name for name, value in values if "." in name and not isinstance(value, dict)]

    def _fault(self, line: int, item: object) -> CellError | None:
        if not isinstance(item, dict):
            return row_fault(self._name, line, "is not a valid JSON object")
        for key in sorted(repeated_keys(item)):
            if column_key(key) in self._wanted:
                return row_fault(self._name, line, f"repeats a key, {quote(key)}; keep one value")
        for key in sorted(item.keys() - self._known):
            rule = f"is a key that the first {HEADER_WITHIN} rows lack"
            # Logs of results often add a key to a rare row, such as the message of an error.
            if not self._reading.id_values or column_key(key) in self._wanted:
                return row_fault(self._name, line, rule, key)
            self._reading.note(f"{self._name}, row {line}: {quote(key)} {rule}, and is not read")
            self._known.add(key)
        return None

    def _column(self, lines: list[int], items: list[JsonObject], place: int) -> tuple[str, ...]:
        path, cells = self._paths[place], []
        try:
            if path is None:
                return tuple(as_cell((self._index or ())[line - 1]) for line in lines)
            for item in items:
                value = item.get(str(path[0])) if len(path) == 1 else value_at(item, path)
                cells.append(as_cell(value))
        except RecursionError:
            raise row_fault(self._name, lines[len(cells)], "is nested too deeply") from None
        except ValueError as error:
            raise row_fault(self._name, lines[len(cells)], f"{error}; keep one value") from None
        return tuple(cells)

    def blocks(self, sizes: Iterable[int]) -> Iterator[Block]:
        for size in sizes:
            lines, items, faults = [], [], []
            for line, item in islice(self._items, size):
                is_plain = type(item) is dict and item.keys() <= self._known
                if not is_plain and (fault := self._fault(line, item)):
                    faults.append(fault)
                else:
                    lines.append(line)
                    items.append(item)
            if not lines and not faults:
                return
            columns = LazyColumns(len(self._paths), partial(self._column, lines, items))
            yield Block(lines, columns, faults)


def _documents(text: str) -> list[Any]:
    """Parse JSON values that follow each other, as `jq` prints them."""
    documents, end = [], len(text) - len(text.lstrip())
    while end < len(text):
        document, end = DECODER.raw_decode(text, end)
        documents.append(document)
        end = space.end() if (space := _SPACE.match(text, end)) else end
    return documents


def _read_whole(name: str, lines: Iterable[str], *, is_array: bool) -> list[str]:
    """Return the lines of a document, with comments blanked so that line numbers stay right."""
    kept, length = [], 0
    for text in lines:
        kept.append(text if _has_json(text) else "\n")
        length += len(text)
        if length > MAX_DOCUMENT_LENGTH and not is_array:
            rule = f"is a JSON document of more than {MAX_DOCUMENT_LENGTH:,} characters"
            raise InputError(f"{name}: {rule}; save its rows as JSON Lines")
    return kept


def _json_lines(name: str, lines: Iterable[str], reading: Reading) -> JsonRows:
    reading.note_unused_rows(name)
    items = ((line, _parsed(text)) for line, text in enumerate(lines, 1) if _has_json(text))
    return JsonRows(name, list(islice(items, HEADER_WITHIN)), items, reading)


def json_rows(name: str, lines: Iterator[str], wanted: Sequence[str], reading: Reading) -> JsonRows:
    """Return the rows of a text that `is_json` accepts. `wanted` is as in `open_table`."""
    start: list[str] = []
    first_two: list[str] = []
    while len(first_two) < 2 and (text := next(lines, "")):
        start.append(text)
        first_two += [text] * _has_json(text)
    is_array = first_two[0].lstrip().startswith("[")
    if not is_array and len(first_two) == 2 and _parsed(first_two[0]) is not None:
        return _json_lines(name, chain(start, lines), reading)
    whole = _read_whole(name, chain(start, lines), is_array=is_array)
    try:
        documents = _documents("".join(whole))
    except RecursionError:
        raise InputError(f"{name}: is JSON that is nested too deeply") from None
    except json.JSONDecodeError as error:
        if not is_array and first_two[1:] and isinstance(_parsed(first_two[1]), dict):
            return _json_lines(name, whole, reading)  # Only the first row may be broken.
        kind = "array" if is_array else "object"
        rule = f"is not a valid JSON {kind}: {error.msg} in line {error.lineno}"
        raise InputError(f"{name}: {rule}, column {error.colno}") from None
    table: JsonTable
    if len(documents) == 1:
        table = table_in_document(name, documents[0], wanted, reading)
    else:
        table = table_in_objects(name, documents, reading)
    return JsonRows(name, list(enumerate(table.rows, 1)), iter(()), reading, table.row_keys)
