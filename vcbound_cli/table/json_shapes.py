"""Finds the table in a JSON document: an array of rows, an object of columns, or one of rows by id.

The names of the wanted columns tell the shapes apart. An object whose wanted members are arrays
or objects is never taken for a single row.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from ..errors import FieldError, InputError, quote
from .cells import HEADER_WITHIN, INDEX_NAME, CellError, TypedNumber, column_key, listed
from .json_values import (
    DECODER,
    JsonObject,
    find_path,
    is_nested,
    repeated_keys,
    value_at,
)
from .source import Reading

_ATTEMPTED = ("submitted_ids", "completed_ids", "unresolved_ids", "empty_patch_ids", "error_ids")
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


def _swe_bench_rows(name: str, report: JsonObject) -> list[JsonObject] | None:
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
        raise InputError(f"{name}: does not list the instances that failed; {remedy}")
    if not isinstance(report.get("resolved_ids"), list):
        return None
    # A run on a part of the instances also lists the submissions for the others.
    for attempted in (_ATTEMPTED, _ATTEMPTED[1:]):
        results: dict[str, bool | None] = dict.fromkeys(ids("incomplete_ids"))
        results |= dict.fromkeys(ids(*attempted), False) | dict.fromkeys(ids("resolved_ids"), True)
        if report.get("total_instances") == str(len(results)):
            return [{"id": key, "resolved": results[key]} for key in sorted(results)]
    raise InputError(f"{name}: its lists do not add up to its 'total_instances'; {remedy}")


def _with_numbers(value: Any) -> Any:
    """Return a document whose numbers are numbers, which an expression can compare."""
    if isinstance(value, dict):
        if repeated := sorted(repeated_keys(value)):
            raise ValueError(f"repeats a key, {quote(repeated[0])}")
        return {key: _with_numbers(member) for key, member in value.items()}
    if isinstance(value, list):
        return list(map(_with_numbers, value))
    return json.loads(value) if isinstance(value, TypedNumber) else value


def _step(key: str | int) -> str:
    """Return one step of a path in JMESPath."""
    if isinstance(key, int):
        return f"[{key}]"
    return f".{key}" if key.isascii() and key.isidentifier() else f".{json.dumps(key)}"


def _row_expressions(value: Any, path: str = "", depth: int = 4) -> Iterator[tuple[str, list[Any]]]:
    """Yield the JMESPath expression of each array of objects in a document, with its objects.

    Arrays that lie side by side under many keys are offered together.
    """
    if _is_array_of_objects(value) and path:
        yield path, value
    elif isinstance(value, dict) and depth:
        if len(value) > 2 and all(map(_is_array_of_objects, value.values())):
            yield f"{path}.*[]".removeprefix("."), list(chain.from_iterable(value.values()))
            return
        for key, member in value.items():
            yield from _row_expressions(member, (path + _step(key)).removeprefix("."), depth - 1)


class Shapes:
    """Tries the shapes of table on the documents of one file."""

    def __init__(
        self, name: str, wanted: Sequence[str], reading: Reading, of_examples: bool
    ) -> None:
        self.name, self.reading, self.of_examples = name, reading, of_examples
        self.wanted = list({column_key(title): title for title in wanted}.values())
        self._path = ""  # Of the part that the option `rows` has named, in JMESPath.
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
        if self.of_examples and not any(map(is_nested, array)):
            return JsonTable([{"value": value} for value in array])
        raise self.refusal(f"is a JSON array with no names for its columns; {_SAVE_AS_ROWS}")

    def is_one_row(self, document: JsonObject, fitting_arrays: list[str]) -> bool:
        """`fitting_arrays` names the document's arrays whose objects have a wanted column."""
        values = self.wanted_values(document)
        plain = [value for value in values if not is_nested(value)]
        if self.of_examples:  # A single example is far less likely than a summary of many.
            return len(plain) == len(values) > 0 and not fitting_arrays
        if not fitting_arrays:
            return bool(plain)
        # Beside such an array, a name alone is a title, but a wanted number makes a row.
        has_number = any(str(value)[:1].isdigit() for value in plain)
        if has_number:
            self.reading.remarks.note(
                f"{self.name}: is read as one row; for the rows in {listed(fitting_arrays)}, "
                "give --rows"
            )
        return has_number

    def refuse_repeats(self, members: object) -> None:
        if repeated := sorted(repeated_keys(members)):
            raise InputError(f"{self.name}: repeats a key, {quote(repeated[0])}; keep one value")

    def of_columns(self, document: JsonObject) -> JsonTable:
        """Read an object of columns, each an array, or an object from the rows' keys to values."""
        kind = type(next(filter(is_nested, chain(self.wanted_values(document), document.values()))))
        kind = list if kind is list else dict
        columns: JsonObject = {k: v for k, v in document.items() if isinstance(v, kind)}
        if others := [key for key in document if key not in columns]:
            self.reading.remarks.note(f"{self.name}: skipped {listed(others)}, beside the columns")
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
        arrays = dict(_row_expressions(document, self._path))
        matches = {path: self.matches(rows) for path, rows in arrays.items()}
        if self.is_one_row(document, [path for path in arrays if matches[path]]):
            return JsonTable([document])
        if rows := _swe_bench_rows(self.name, document):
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
        if in_arrays or (arrays and self.of_examples):
            paths = listed(sorted(arrays, key=lambda path: -matches[path]))
            raise self.refusal(f"is a JSON document; say where its rows lie with {{rows}}: {paths}")
        if as_columns:
            raise self.refusal(f"is a JSON object of either rows or columns; {_SAVE_AS_ROWS}")
        return self.of_ids(document) if self.of_examples else JsonTable([document])

    def chosen_part(self, document: Any, rows: str) -> Any:
        """Return the part of a document that the option `rows` names, by a path or in JMESPath."""
        path = find_path(document, rows)
        if path is not None and is_nested(part := value_at(document, path)):
            self._path = "".join(map(_step, path)).removeprefix(".")
            return part
        import jmespath

        try:
            found = jmespath.search(rows, _with_numbers(document))
        except jmespath.exceptions.JMESPathError as error:
            if any(mark in rows for mark in "[]*|()"):  # Otherwise it may be meant for a sheet.
                reason = str(error).partition("\n")[0].rstrip(":").replace("{", "{ ")
                raise FieldError(
                    "rows", rows, f"is no valid JMESPath expression: {reason}"
                ) from None
            found = None
        if found and is_nested(found):
            return DECODER.decode(json.dumps(found))
        if arrays := list(dict(_row_expressions(document))):
            raise self.refusal(
                f"has no rows at {quote(rows)}; give {{rows}} one of {listed(arrays)}"
            )
        if found is not None:
            raise self.refusal(f"has no rows at {quote(rows)}; mend the expression of {{rows}}")
        self.reading.note_unused_rows(self.name)  # It may be meant for another file of the command.
        return document

    def of_document(self, document: Any) -> JsonTable:
        """Return the table that a JSON array or object holds, or raise an error with a remedy."""
        try:
            if self.reading.rows is not None:
                document = self.chosen_part(document, self.reading.rows)
            return (
                self.of_array(document) if isinstance(document, list) else self.of_object(document)
            )
        except InputError:
            raise
        except RecursionError:
            raise InputError(f"{self.name}: is JSON that is nested too deeply") from None
        except ValueError as error:  # A repeated key.
            raise InputError(f"{self.name}: {error}; keep one value") from None

    def of_objects(self, objects: list[Any]) -> JsonTable:
        """Return the table of several JSON values, each of which may span many lines."""
        if not all(isinstance(item, dict) for item in objects):
            raise self.refusal(f"is not a valid JSON array, but several values; {_SAVE_AS_ROWS}")
        self.reading.note_unused_rows(self.name)
        inner = [value for item in objects for value in item.values()]
        keys = [key for item in objects for key in item]
        # Files of the form {id: {...}} that were joined, such as SWE-bench's reports of instances.
        is_by_id = len(keys) == len(objects) and len(set(keys)) > 1
        if is_by_id and self.of_examples and all(isinstance(value, dict) for value in inner):
            return JsonTable(inner, keys)
        return JsonTable(objects)
