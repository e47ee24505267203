"""Finds the table in a JSON document: an array of rows, an object of columns, or one of rows by id.

The names of the wanted columns tell the shapes apart. An object whose wanted members are arrays
or objects is never taken for a single row.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from ..errors import InputError, quote
from .json_values import JsonObject, find_path, is_nested, named_values, repeated_keys, value_at
from .records import HEADER_WITHIN, CellError, column_key, listed
from .row_source import INDEX_NAME
from .settings import Reading
from .tool_logs import check_inspect_log, swe_bench_rows

_SAVE_AS_ROWS = "save an object for each row, as pandas' to_json(orient='records') does"


class JsonTable(NamedTuple):
    rows: list[Any]  # An object for each row.
    row_keys: Sequence[object] | None = None  # A key for each row, if the document gives them.


def _is_array_of_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _pandas_table(document: JsonObject) -> JsonTable | None:
    """Return the table of pandas' `to_json` with the orient "split" or "table", if it is one."""
    data, columns, schema = document.get("data"), document.get("columns"), document.get("schema")
    if not isinstance(data, list) or not document.keys() <= {"data", "columns", "index", "schema"}:
        return None
    if isinstance(schema, dict) and "fields" in schema:
        if schema.get("primaryKey") == ["index"] and all(isinstance(row, dict) for row in data):
            return JsonTable(data, [row.pop("index", None) for row in data])
        return JsonTable(data)
    if not isinstance(columns, list) or len(set(names := list(map(str, columns)))) < len(names):
        return None
    if not all(isinstance(row, list) and len(row) == len(names) for row in data):
        return None
    index = document.get("index")
    has_index = isinstance(index, list) and len(index) == len(data)
    return JsonTable([dict(zip(names, r, strict=True)) for r in data], index if has_index else None)


class _Shapes:
    """Tries the shapes of table on the documents of one file."""

    def __init__(self, name: str, wanted: Sequence[str], reading: Reading) -> None:
        self.name, self.reading = name, reading
        self.wanted = list({column_key(title): title for title in wanted}.values())
        self.keys = set(map(column_key, wanted))

    def refusal(self, rule: str) -> CellError:
        return CellError(self.name, 1, None, rule)

    def wanted_values(self, members: JsonObject) -> list[Any]:
        values = [value for key, value in members.items() if column_key(key) in self.keys]
        paths = (find_path(members, name) for name in self.wanted if "." in name)
        return values + [value_at(members, path) for path in paths if path and len(path) > 1]

    def matches(self, rows: Iterable[object]) -> int:
        """Return the largest number of wanted columns that an early row has."""
        early = (row for row in islice(rows, HEADER_WITHIN) if isinstance(row, dict))
        return max((len(self.wanted_values(row)) for row in early), default=0)

    def of_array(self, array: list[Any]) -> JsonTable:
        if not array or any(isinstance(item, dict) for item in array):
            return JsonTable(array)
        if self.reading.id_values and not any(map(is_nested, array)):
            return JsonTable([{"value": value} for value in array])
        raise self.refusal(f"is a JSON array with no names for its columns; {_SAVE_AS_ROWS}")

    def is_one_row(self, document: JsonObject, fitting_arrays: list[str]) -> bool:
        """`fitting_arrays` names the document's arrays whose objects have a wanted column."""
        values = self.wanted_values(document)
        plain = [value for value in values if not is_nested(value)]
        if self.reading.id_values:  # A single example is far less likely than a summary of many.
            return len(plain) == len(values) > 0 and not fitting_arrays
        if not fitting_arrays:
            return bool(plain)
        # Beside such an array, a name alone is a title, but a wanted number makes a row.
        has_number = any(str(value)[:1].isdigit() for value in plain)
        if has_number:
            self.reading.note(
                f"{self.name}: is read as one row; for the rows in {listed(fitting_arrays)}, "
                "give --rows"
            )
        return has_number

    def refuse_repeats(self, members: object) -> None:
        for key in sorted(repeated_keys(members)):
            raise InputError(f"{self.name}: repeats a key, {quote(key)}; keep one value")

    def of_columns(self, document: JsonObject) -> JsonTable:
        """Read an object of columns, each an array, or an object from the rows' keys to values."""
        kind = type(next(filter(is_nested, chain(self.wanted_values(document), document.values()))))
        kind = list if kind is list else dict
        columns: JsonObject = {k: v for k, v in document.items() if isinstance(v, kind)}
        if others := [key for key in document if key not in columns]:
            self.reading.note(f"{self.name}: skipped {listed(others)}, beside the columns")
        if kind is list:
            if len(set(map(len, columns.values()))) > 1:
                sizes = ", ".join(f"{quote(k)} {len(v)}" for k, v in islice(columns.items(), 8))
                rule = f"has arrays of different lengths ({sizes}), which are no table's columns"
                raise InputError(f"{self.name}: {rule}; {_SAVE_AS_ROWS}")
            rows = zip(*columns.values(), strict=True)
            return JsonTable([dict(zip(columns, row, strict=True)) for row in rows])
        for column in columns.values():
            self.refuse_repeats(column)
        index = list(dict.fromkeys(chain.from_iterable(columns.values())))
        return JsonTable([{k: v.get(row) for k, v in columns.items()} for row in index], index)

    def looks_like_columns(self, document: JsonObject) -> bool:
        """Judge an object in which no wanted name occurs, by the way that pandas saves columns."""
        values = list(document.values())
        if all(isinstance(value, list) for value in values):
            return "value" not in self.keys
        return all(isinstance(v, dict) and v and all(map(str.isdigit, v)) for v in values)

    def of_ids(self, document: JsonObject) -> JsonTable:
        """Read an object in which no wanted name occurs, whose keys may be the examples' ids."""
        values = list(document.values())
        if values and self.looks_like_columns(document):
            return self.of_columns(document)
        objects = sum(isinstance(value, dict) for value in values)
        if not objects:
            return JsonTable([{INDEX_NAME: key, "value": v} for key, v in document.items()])
        if objects + values.count(None) == len(values):
            return JsonTable([value or {} for value in values], list(document))
        raise self.refusal(
            "is a JSON object that holds no table; give a file with a row for each example, such "
            "as the samples that lm-evaluation-harness writes with --log_samples"
        )

    def of_object(self, document: JsonObject) -> JsonTable:
        if table := _pandas_table(document):
            return table
        arrays = arrays_of_rows(document)
        matches = {path: self.matches(rows) for path, rows in arrays.items()}
        if self.is_one_row(document, [path for path in arrays if matches[path]]):
            return JsonTable([document])
        if rows := swe_bench_rows(self.name, document):
            return JsonTable(rows)
        self.refuse_repeats(document)
        as_columns = sum(map(is_nested, self.wanted_values(document)))
        values = list(document.values())
        is_by_id = all(isinstance(value, dict) or value is None for value in values)
        as_rows = self.matches(values) if is_by_id else 0
        in_arrays = max(matches.values(), default=0)
        if as_rows > as_columns:
            return JsonTable([value or {} for value in values], list(document))
        if as_columns > as_rows and as_columns >= in_arrays:
            return self.of_columns(document)
        if in_arrays or (arrays and self.reading.id_values):
            paths = listed(sorted(arrays, key=lambda path: -matches[path])).replace("{", "{ ")
            raise self.refusal(f"is a JSON document; say where its rows lie with {{rows}}: {paths}")
        if as_columns:
            raise self.refusal(f"is a JSON object of either rows or columns; {_SAVE_AS_ROWS}")
        return self.of_ids(document) if self.reading.id_values else JsonTable([document])

    def chosen_part(self, document: Any, rows: str) -> Any:
        """Return the part of a document that the option `rows` names."""
        path = find_path(document, rows)
        if path is not None and is_nested(part := value_at(document, path)):
            check_inspect_log(self.name, document, self.reading.condition)
            return part
        arrays = arrays_of_rows(document) if isinstance(document, dict) else {}
        if not arrays:  # The option may be meant for another file of the same command.
            self.reading.note_unused_rows(self.name)
            return document
        rule = f"has no rows at {quote(rows)}; give {{rows}} one of "
        raise self.refusal(rule + listed(list(arrays)).replace("{", "{ "))


def arrays_of_rows(document: JsonObject) -> dict[str, Any]:
    """Return the arrays of objects in a document, by their dotted names."""
    return {name: value for name, value in named_values(document) if _is_array_of_objects(value)}


def table_in_document(
    name: str, document: Any, wanted: Sequence[str], reading: Reading
) -> JsonTable:
    """Return the table that a JSON array or object holds, or raise an error with a remedy."""
    shapes = _Shapes(name, wanted, reading)
    try:
        if reading.rows is not None:
            document = shapes.chosen_part(document, reading.rows)
        return (
            shapes.of_array(document) if isinstance(document, list) else shapes.of_object(document)
        )
    except InputError:
        raise
    except ValueError as error:  # From `value_at`.
        raise InputError(f"{name}: {error}; keep one value") from None


def table_in_objects(name: str, objects: list[Any], reading: Reading) -> JsonTable:
    """Return the table of several JSON values, each of which may span many lines."""
    if not all(isinstance(item, dict) for item in objects):
        raise InputError(f"{name}: is not a valid JSON array, but several values; {_SAVE_AS_ROWS}")
    reading.note_unused_rows(name)
    inner = [value for item in objects for value in item.values()]
    keys = [key for item in objects for key in item]
    # Files of the form {id: {...}} that were joined, such as SWE-bench's report of each instance.
    is_by_id = len(keys) == len(objects) and len(set(keys)) > 1
    if is_by_id and reading.id_values and all(isinstance(value, dict) for value in inner):
        return JsonTable(inner, keys)
    return JsonTable(objects)
