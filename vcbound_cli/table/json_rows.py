"""The rows of JSON Lines or of a JSON document.

A document may be an array of rows, an object of columns, or an object of rows by id. The names of
the wanted columns tell these shapes apart. A dotted name reaches into nested values.
"""

from __future__ import annotations

import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from ..errors import FieldError, InputError
from .cells import HEADER_WITHIN, CellError, Cells, TypedNumber, column_key, listed
from .source import Source
from .table import Page, Rows

Path = tuple[Any, ...]  # The keys and positions that lead to a nested value.
Object = dict[str, Any]
Shape = tuple[list[Any], Sequence[object]]  # An object for each row, and any keys of the rows.

MAX_DOCUMENT_LENGTH = 5 * 10**8  # In characters. It does not apply to an array or to JSON Lines.
MAX_UNPACKED_DOCUMENT = 10**8  # In bytes.
MAX_UNPACKED_VALUES = 10**7  # Parsed, each takes about a hundred bytes.
_COMMENTS = ("```", "#", "//")  # Lines that no JSON starts with.
_START = re.compile(r'\s*(\{\s*("|$)|\[\s*(\{|$))')
_ATTEMPTED = ("submitted_ids", "completed_ids", "unresolved_ids", "empty_patch_ids", "error_ids")
_SAVE_AS_ROWS = "save an object for each row, as pandas' to_json(orient='records') does"


def _object(pairs: list[tuple[str, object]]) -> Object:
    members = dict(pairs)
    if len(members) < len(pairs) and (keys := [k for k, value in pairs if members[k] != value]):
        raise ValueError(f"repeats a key, {listed(keys[:1])}; keep one value")
    return members


_DECODER = json.JSONDecoder(
    parse_float=TypedNumber, parse_int=TypedNumber, parse_constant=str, object_pairs_hook=_object
)


def _is_nested(value: object) -> bool:
    return isinstance(value, (dict, list))


def _dumped(value: object) -> str:
    """Return a value as JSON, with its numbers as they were written."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_dumped(k)}: {_dumped(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_dumped, value)) + "]"
    return value if isinstance(value, TypedNumber) else json.dumps(value, ensure_ascii=False)


def _as_cell(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return str(value).lower() if isinstance(value, bool) else _dumped(value)


def find_path(value: Any, name: str) -> Path | None:
    """Return the path that a dotted name stands for. A key with a real dot comes first."""
    parts = name.split(".")
    for size in range(len(parts), 0, -1):
        word, steps = ".".join(parts[:size]), list[Any]()
        if isinstance(value, dict):
            alike = (key for key in value if column_key(key) == column_key(word))
            steps = [word] if word in value else list(alike)
        elif isinstance(value, list) and re.fullmatch("[0-9]{1,9}", word):
            steps = [int(word)] if int(word) < len(value) else []
        for step in steps:
            rest = find_path(value[step], ".".join(parts[size:])) if parts[size:] else ()
            if rest is not None:
                return (step, *rest)
    return None


def _value_at(value: Any, path: Path) -> Any:
    try:
        for step in path:
            value = None if isinstance(value, str) else value[step]
    except (LookupError, TypeError):
        return None
    return value


def field_names(members: Object, prefix: str = "", depth: int = 3) -> Iterator[str]:
    """Yield the dotted name of each value in some nested objects."""
    for key, value in members.items():
        if not isinstance(value, dict):
            yield prefix + key
        elif depth:
            yield from field_names(value, f"{prefix}{key}.", depth - 1)


class JsonRows(Rows):
    """Numbered JSON objects as rows. A value becomes text only if its column is read."""

    def __init__(self, name: str, items: Iterator[tuple[int, Any]], has_index: bool) -> None:
        """The first objects decide the header. An index is a key `id` that is kept out of it."""
        self._name, early = name, list(islice(items, HEADER_WITHIN))
        self._items, self._absent = chain(early, items), set[str]()
        self._samples = [item for _, item in early if isinstance(item, dict)]  # To find names in.
        self._keys = dict.fromkeys(chain.from_iterable(self._samples))
        if early and not self._keys:
            raise CellError(name, self._learn(early[0][1]) or "has no key", early[0][0])
        self.header = [key for key in self._keys if not (has_index and key == "id")]
        self._paths: list[Path] = [(key,) for key in self.header]
        names = chain.from_iterable(islice(field_names(item), 1000) for item in self._samples)
        self.nested_names = sorted(set(names).difference(self.header))

    def look_for(self, name: str) -> bool:
        if path := next(filter(None, (find_path(item, name) for item in self._samples)), None):
            self._paths.append(path)
        else:
            self._absent.add(column_key(name))
        return bool(path)

    def _learn(self, item: object) -> str | None:
        """Let an item's new keys be found by name from now on, or return why it is no row."""
        if not isinstance(item, dict):
            return str(item) if isinstance(item, ValueError) else "is not a valid JSON object"
        new = [key for key in item if key not in self._keys]
        if late := [key for key in new if column_key(key) in self._absent]:
            return f"has {listed(late)}, which the first {HEADER_WITHIN} rows lack; add it there"
        if len(self._samples) < 10 * HEADER_WITHIN:
            self._samples.append(item)
            self.nested_names = [*self.nested_names, *new]
        self._keys |= item
        return None

    def read(self, size: int) -> Page:
        lines, items, faults = [], [], []
        for line, item in islice(self._items, size):
            is_known = isinstance(item, dict) and item.keys() <= self._keys.keys()
            if not is_known and (rule := self._learn(item)):
                faults.append(CellError(self._name, rule, line))
                break
            lines.append(line)
            items.append(item)

        def cells(place: int) -> Cells:
            values = (_value_at(item, self._paths[place]) for item in items)
            try:
                texts = list(map(_as_cell, values))
            except RecursionError:
                raise CellError(self._name, "is JSON that is nested too deeply") from None
            return Cells(lambda: [texts])

        return Page(np.array(lines, np.int64), cells, faults)


def _are_objects(values: Iterable[object]) -> bool:
    return all(isinstance(value, dict) for value in values)


def _row_expressions(value: Any, path: str = "", depth: int = 4) -> Iterator[tuple[str, list[Any]]]:
    """Yield the JMESPath expression of each array of objects in a document, with its objects.

    Arrays that lie side by side under many keys are offered together.
    """
    if isinstance(value, list) and path and value and isinstance(value[0], dict):
        yield path.removeprefix("."), value
    elif isinstance(value, dict) and depth:
        members = value.values()
        if len(value) > 2 and all(isinstance(x, list) and x and _are_objects(x) for x in members):
            yield f"{path}.*[]".removeprefix("."), list(chain.from_iterable(members))
            return
        for key, member in value.items():
            step = key if key.isascii() and key.isidentifier() else json.dumps(key)
            yield from _row_expressions(member, f"{path}.{step}", depth - 1)


def _pandas_table(document: Object) -> Shape | None:
    """Return the table of pandas' `to_json` with the orient "split" or "table", if it is one."""
    data, columns, schema = document.get("data"), document.get("columns"), document.get("schema")
    if not isinstance(data, list) or not document.keys() <= {"data", "columns", "index", "schema"}:
        return None
    if isinstance(schema, dict) and _are_objects(data):
        has_index = schema.get("primaryKey") == ["index"]
        return data, [row.pop("index", None) for row in data if has_index]
    if not isinstance(columns, list) or not all(isinstance(row, list) for row in data):
        return None
    rows = [_object(list(zip(map(str, columns), row, strict=True))) for row in data]
    return rows, index if isinstance(index := document.get("index"), list) else ()


def _swe_bench_table(report: Object) -> Shape | None:
    """Return the columns `id` and `resolved` of a SWE-bench run's report, if this is one.

    An instance with an error or an empty patch is not resolved. The result of an instance that
    was never submitted is missing.
    """

    def ids(*keys: str) -> list[str]:
        lists = (value for value in map(report.get, keys) if isinstance(value, list))
        return [item for value in lists for item in value if isinstance(item, str)]

    remedy = (
        "give a file with a result for every instance, or give vcbound holdout the number of "
        "instances (-N) and of those not resolved (--errors)"
    )
    if ids("resolved") and report.keys() & {"no_generation", "no_logs", "generated"}:
        raise ValueError(f"does not list the instances that failed; {remedy}")
    if not isinstance(report.get("resolved_ids"), list):
        return None
    # A run on a part of the instances also lists the submissions for the others.
    for attempted in (_ATTEMPTED, _ATTEMPTED[1:]):
        results: dict[str, bool | None] = dict.fromkeys(ids("incomplete_ids"))
        results |= dict.fromkeys(ids(*attempted), False) | dict.fromkeys(ids("resolved_ids"), True)
        if report.get("total_instances") == str(len(results)):
            return [{"id": key, "resolved": results[key]} for key in sorted(results)], ()
    raise ValueError(f"its lists do not add up to its 'total_instances'; {remedy}")


def _columns(source: Source, document: Object, kind: type) -> Shape:
    """Read an object of columns of one `kind`: arrays, or objects from the rows' keys to values."""
    columns: Object = {key: value for key, value in document.items() if isinstance(value, kind)}
    if others := [key for key in document if key not in columns]:
        source.reading.remarks.note(f"{source.name}: skipped {listed(others)}, beside the columns")
    if kind is dict:
        index = list(dict.fromkeys(chain.from_iterable(columns.values())))
        return [{key: column.get(row) for key, column in columns.items()} for row in index], index
    if len(set(map(len, columns.values()))) > 1:
        sizes = ", ".join(f"{listed([k])} {len(v)}" for k, v in islice(columns.items(), 8))
        raise ValueError(f"has arrays of different lengths ({sizes}); {_SAVE_AS_ROWS}")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)], ()


def _unnamed_shape(source: Source, document: Object, has_values: bool) -> Shape:
    """Read examples from an object in which no wanted name occurs. Its keys may be their ids."""
    values = list(document.values())
    if all(isinstance(value, list) for value in values) and not has_values:
        return _columns(source, document, list)
    if _are_objects(values) and all(map(str.isdigit, chain.from_iterable(values))):
        return _columns(source, document, dict)  # As pandas saves them.
    if not any(isinstance(value, dict) for value in values):
        return [{"id": key, "value": value} for key, value in document.items()], ()
    if _are_objects(value or {} for value in values):
        return [value or {} for value in values], list(document)
    raise ValueError(
        "is a JSON object that holds no table; give a file with a row for each example, such as "
        "the samples that lm-evaluation-harness writes with --log_samples"
    )


def _shape(source: Source, root: Any, part: Any, wanted: Sequence[str], of_examples: bool) -> Shape:
    """Return the table in a part of a document. A ValueError says why there is none."""
    if isinstance(part, list):
        if of_examples and not any(map(_is_nested, part)):
            return [{"value": value} for value in part], ()
        if part and not any(isinstance(item, dict) for item in part):
            raise ValueError(f"is a JSON array with no names for its columns; {_SAVE_AS_ROWS}")
        return part, ()
    if table := _pandas_table(part) or _swe_bench_table(part):
        return table

    def found(row: object) -> list[Any]:
        paths = {find_path(row, name) for name in wanted} if isinstance(row, dict) else set()
        return [_value_at(row, path) for path in paths if path]

    def matches(rows: Iterable[object]) -> int:
        return max(map(len, map(found, islice(rows, HEADER_WITHIN))), default=0)

    rows, arrays = [value or {} for value in part.values()], dict(_row_expressions(part))
    columns = list(filter(_is_nested, found(part)))
    in_arrays = max(map(matches, arrays.values()), default=0)
    # A plain value under a wanted name suggests one row. A single example is unlikely, though.
    is_row = len(found(part)) > len(columns) and not (of_examples and columns)
    by_id = matches(rows) if _are_objects(rows) else 0
    if not is_row and by_id > len(columns):
        return rows, list(part)
    if not is_row and by_id < len(columns) >= in_arrays:
        return _columns(source, part, type(columns[0]))
    if in_arrays or (arrays and of_examples and not is_row):
        offers = [path for path, _ in sorted(_row_expressions(root), key=lambda x: -matches(x[1]))]
        offers += ["[@]"] if is_row and not of_examples else []  # The object as the only row.
        raise ValueError(f"is JSON; say where its rows lie with {{rows}}: {listed(offers)}")
    if columns and not is_row:
        raise ValueError(f"is a JSON object of either rows or columns; {_SAVE_AS_ROWS}")
    if of_examples and not is_row:
        return _unnamed_shape(source, part, "value" in map(column_key, wanted))
    return [part], ()


def _chosen_part(source: Source, document: Any, text: str) -> Any:
    """Return the part of a document that the option `rows` names, by a path or in JMESPath."""
    if (rows := source.reading.rows) is None:
        return document
    if (path := find_path(document, rows)) and _is_nested(part := _value_at(document, path)):
        return part
    import jmespath

    try:  # An expression may compare numbers, which `document` holds as text.
        found = jmespath.search(rows, json.loads(text))
    except jmespath.exceptions.JMESPathError as error:
        if any(mark in rows for mark in "[]*|"):  # Otherwise it may be meant for a sheet.
            reason = str(error).partition("\n")[0].rstrip(":").replace("{", "{ ")
            raise FieldError("rows", rows, f"is no valid JMESPath expression: {reason}") from None
        found = None
    if found and _is_nested(found):
        return _DECODER.decode(json.dumps(found))
    if (arrays := list(dict(_row_expressions(document)))) or found is not None:
        remedy = f"give {{rows}} one of {listed(arrays)}" if arrays else "mend {rows}"
        raise ValueError(f"has no rows at {listed([rows])}; {remedy}")
    source.has_one_table()
    return document


def _has_json(line: str) -> bool:
    return not line.isspace() and not line.lstrip().startswith(_COMMENTS)


def is_json(head: list[str]) -> bool:
    """Return whether a text is JSON, judged by its first lines."""
    first, *others = [line.strip() for line in head if _has_json(line)] or [""]
    return bool(_START.match(first)) or (not others and first[:1] == "[" and first[-1:] == "]")


def _parsed(line: str) -> object:
    """Return the value in a line, or the error if it repeats a key, or None if it is no JSON."""
    try:
        return _DECODER.decode(line)
    except (json.JSONDecodeError, RecursionError):
        return None
    except ValueError as error:
        return error


def _document_rows(source: Source, text: str, wanted: Sequence[str], of_examples: bool) -> JsonRows:
    document = _DECODER.decode(text)
    part = _chosen_part(source, document, text)
    items, index = _shape(source, document, part, wanted, of_examples)
    has_index = len(index) == len(items) > 0 and not any(find_path(item, "id") for item in items)
    if has_index:
        items = [{**item, "id": key} for item, key in zip(items, index, strict=True)]
    rows = JsonRows(source.name, enumerate(items, 1), has_index)
    # Inspect's log of an evaluation says whether it ran to its end.
    if isinstance(document, dict) and {"eval", "status", "samples"} <= document.keys():
        rows.stopped_as = "" if document["status"] == "success" else str(document["status"])
    return rows


def json_rows(
    source: Source, head: list[str], lines: Iterator[str], wanted: Sequence[str], of_examples: bool
) -> JsonRows:
    """Return the rows of some `lines`, which start with the `head`. See `read_table`."""
    name, (first, *others) = source.name, [line.strip() for line in head if _has_json(line)]
    if source.was_packed and sum(map(source.data.count, b",:[{")) > MAX_UNPACKED_VALUES:
        rule = f"unpacks to more than {MAX_UNPACKED_VALUES:,} keys and values of JSON"
        raise CellError(name, f"{rule}; if need be, unpack it")
    # In JSON Lines, one of the first two rows may be broken.
    is_open = first.startswith("[") or first.endswith(("[", ":"))
    if others and not is_open and any(_parsed(x) and x[0] == "{" for x in (first, others[0])):
        source.has_one_table()
        items = ((line, _parsed(x)) for line, x in enumerate(lines, 1) if _has_json(x))
        return JsonRows(name, items, has_index=False)
    if source.was_packed and len(source.data) > MAX_UNPACKED_DOCUMENT:
        rule = f"unpacks to a JSON document of more than {MAX_UNPACKED_DOCUMENT:,} bytes"
        raise CellError(name, f"{rule}; if need be, unpack it")
    text = io.StringIO()
    for line in lines:
        text.write(line if _has_json(line) else "\n")  # So the line numbers stay right.
        if text.tell() > MAX_DOCUMENT_LENGTH and not first.startswith("["):
            rule = f"is a JSON document of more than {MAX_DOCUMENT_LENGTH:,} characters"
            raise CellError(name, f"{rule}; save its rows as JSON Lines")
    try:
        return _document_rows(source, text.getvalue(), wanted, of_examples)
    except InputError:
        raise
    except RecursionError:
        raise CellError(name, "is JSON that is nested too deeply") from None
    except json.JSONDecodeError as error:
        rule = f"is not valid JSON: {error.msg} in line {error.lineno}, column {error.colno}"
        if error.msg == "Extra data":
            rule += "; put each row on a line with jq -c, or join objects by id with jq -s add"
        raise CellError(name, rule) from None
    except ValueError as error:
        raise CellError(name, str(error)) from None
