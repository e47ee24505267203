"""The rows of JSON Lines or of a JSON document."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from ..errors import InputError
from .cells import HEADER_WITHIN, INDEX_NAME, CellError, Cells, column_key, row_fault
from .json_shapes import Shapes
from .json_values import (
    DECODER,
    JsonObject,
    Path,
    as_cell,
    find_path,
    named_values,
    value_at,
)
from .source import Source
from .table import Page, Rows

MAX_DOCUMENT_LENGTH = 5 * 10**8  # In characters. It does not apply to an array or to JSON Lines.
MAX_UNPACKED_VALUES = 10**7  # Parsed, each takes about a hundred bytes.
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


class JsonRows(Rows):
    """Numbered JSON objects as rows. A value becomes text only if its column is read."""

    def __init__(
        self, name: str, items: Iterator[tuple[int, Any]], index: Sequence[object] | None = None
    ) -> None:
        """The first objects decide the header. `index` has a key for each row."""
        self._name, self._index, early = name, index, list(islice(items, HEADER_WITHIN))
        self._items = chain(early, items)
        self._objects = [item for _, item in early if isinstance(item, dict)]
        self.header = list(dict.fromkeys(chain.from_iterable(self._objects)))
        if not self.header:
            raise InputError(f"{name}: has no valid JSON object with a key")
        self._paths: list[Path | None] = [(key,) for key in self.header]  # None is the index.
        self._keys = set(self.header)
        self._absent: set[str] = set()  # The columns that were looked for in vain.

    def look_for(self, name: str, *, in_header: bool) -> bool:
        key = column_key(name)
        if in_header or key in self._absent:
            return False
        if key == INDEX_NAME and self._index is not None:
            self._paths.append(None)
            return True
        if path := next(filter(None, (find_path(item, name) for item in self._objects)), None):
            self._paths.append(path)
            return True
        self._absent.add(key)
        return False

    def nested_names(self) -> list[str]:
        values = (pair for item in self._objects for pair in islice(named_values(item), 1000))
        names = (name for name, value in values if not isinstance(value, dict))
        return [name for name in dict.fromkeys(names) if "." in name or name not in self.header]

    def _column(self, lines: list[int], items: list[JsonObject], place: int) -> list[list[str]]:
        path, cells = self._paths[place], []
        if path is None:
            return [[as_cell((self._index or ())[line - 1]) for line in lines]]
        try:
            for item in items:
                is_plain = len(path) == 1 and type(item) is dict
                cells.append(as_cell(item.get(str(path[0])) if is_plain else value_at(item, path)))
        except RecursionError:
            raise row_fault(self._name, lines[len(cells)], "is nested too deeply") from None
        except ValueError as error:
            raise row_fault(self._name, lines[len(cells)], f"{error}; keep one value") from None
        return [cells]

    def _fault(self, line: int, item: object) -> CellError | None:
        """Return why an item is no row. A key that is new may be found by name from now on."""
        if not isinstance(item, dict):
            return row_fault(self._name, line, "is not a valid JSON object")
        if late := [
            key for key in item if key not in self._keys and column_key(key) in self._absent
        ]:
            return row_fault(
                self._name, line, f"is a key that the first {HEADER_WITHIN} rows lack", late[0]
            )
        if len(self._objects) < 10 * HEADER_WITHIN:
            self._objects.append(item)
        self._keys.update(item)
        return None

    def read(self, size: int) -> Page:
        lines, items, faults = [], [], []
        for line, item in islice(self._items, size):
            is_plain = isinstance(item, dict) and item.keys() <= self._keys
            if not is_plain and (fault := self._fault(line, item)):
                faults.append(fault)
                break
            lines.append(line)
            items.append(item)
        column = partial(self._column, lines, items)
        return Page(np.array(lines, np.int64), lambda place: Cells(partial(column, place)), faults)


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


def _json_lines(source: Source, lines: Iterable[str]) -> JsonRows:
    source.reading.note_unused_rows(source.name)
    items = ((line, _parsed(text)) for line, text in enumerate(lines, 1) if _has_json(text))
    return JsonRows(source.name, items)


def json_rows(
    source: Source, lines: Iterator[str], wanted: Sequence[str], of_examples: bool
) -> JsonRows:
    """Return the rows of a text that `is_json` accepts. See `read_table` for the arguments."""
    name = source.name
    if source.was_packed and sum(map(source.data.count, b",:[{")) > MAX_UNPACKED_VALUES:
        rule = f"unpacks to more than {MAX_UNPACKED_VALUES:,} keys and values of JSON"
        raise InputError(f"{name}: {rule}; if that is right, unpack it")
    start: list[str] = []
    first_two: list[str] = []
    while len(first_two) < 2 and (text := next(lines, "")):
        start.append(text)
        if _has_json(text):
            first_two.append(text)
    is_array = first_two[0].lstrip().startswith("[")
    if not is_array and len(first_two) == 2 and _parsed(first_two[0]) is not None:
        return _json_lines(source, chain(start, lines))
    whole = _read_whole(name, chain(start, lines), is_array=is_array)
    try:
        documents = _documents("".join(whole))
    except RecursionError:
        raise InputError(f"{name}: is JSON that is nested too deeply") from None
    except json.JSONDecodeError as error:
        if not is_array and first_two[1:] and isinstance(_parsed(first_two[1]), dict):
            return _json_lines(source, whole)  # Only the first row may be broken.
        kind = "array" if is_array else "object"
        rule = f"is not a valid JSON {kind}: {error.msg} in line {error.lineno}"
        raise InputError(f"{name}: {rule}, column {error.colno}") from None
    shapes = Shapes(name, wanted, source.reading, of_examples)
    table = (
        shapes.of_document(documents[0]) if len(documents) == 1 else shapes.of_objects(documents)
    )
    rows = JsonRows(name, enumerate(table.rows, 1), table.row_keys)
    log = documents[0]  # Inspect's log of an evaluation says whether it ran to its end.
    if isinstance(log, dict) and {"eval", "status", "samples"} <= log.keys():
        rows.stopped_as = "" if log["status"] == "success" else str(log["status"])
    return rows
