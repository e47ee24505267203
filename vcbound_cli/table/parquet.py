"""The rows of a Parquet file, read by pyarrow. Only the columns that are used are unpacked."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import cache, cached_property
from typing import Any

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from .cells import INDEX_NAME, Cells, Coded, TypedCells, TypedNumber, column_key, encode
from .json_values import Path, find_path, named_values
from .source import Source
from .table import Page, Rows

MAX_PARQUET_ROWS = 10**7
MAX_PARQUET_CELLS = 10**9
_UNNAMED_INDEX = "__index_level_"  # How pandas' names for the levels of an unnamed index start.


def _as_numpy(values: Any, dtype: type) -> Array:
    """Return a view of an Arrow array with no nulls. Arrow's own `to_numpy` imports pandas."""
    return np.frombuffer(values.buffers()[1], dtype, values.offset + len(values))[values.offset :]


def _text(value: object) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, (bool, dict, list)):
        return json.dumps(value, ensure_ascii=False, default=str)
    return TypedNumber(f"{value:f}" if isinstance(value, Decimal) else value)


def _widened(values: Any) -> Any:
    """Return numbers as doubles. A 32-bit float stands for its shortest decimal, as in a CSV."""
    import pyarrow as pa

    if pa.types.is_float32(values.type):
        values = values.cast(pa.string())
    return values.cast(pa.float64(), safe=False)


def _texts(values: Any) -> list[str]:
    import pyarrow as pa

    if pa.types.is_floating(values.type):
        values = _widened(values)
    elif pa.types.is_temporal(values.type):
        values = values.cast(pa.string())
    return list(map(_text, values.to_pylist()))


@contextmanager
def _arrow_errors(name: str) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError, OverflowError, json.JSONDecodeError) as error:
        reason = str(error).partition("\n")[0][:200]
        rule = f"cannot be read as Parquet ({reason}); save it again, or as CSV"
        raise InputError(f"{name}: {rule}") from None


class _ArrowCells(TypedCells):
    def __init__(self, name: str, unpack: Callable[[], Any]) -> None:
        super().__init__()
        self._name, self._unpack = name, unpack

    @cached_property
    def coded(self) -> Coded:
        import pyarrow as pa

        with _arrow_errors(self._name):
            values = self._unpack()
            if pa.types.is_nested(values.type) or isinstance(values, pa.ExtensionArray):
                return encode([_texts(values)])
            if pa.types.is_float16(values.type):  # Only a recent Arrow can encode these.
                values = _widened(values)
            # A stored dictionary serves the whole column, and may hold values that no row has.
            is_coded = pa.types.is_dictionary(values.type)
            coded = (values.indices if is_coded else values).dictionary_encode("encode")
            distinct = values.dictionary.take(coded.dictionary) if is_coded else coded.dictionary
            texts, codes = encode([_texts(distinct)])
            return Coded(texts, codes[_as_numpy(coded.indices, np.int32)])

    def typed_numbers(self, as_stored: bool) -> Array | None:
        import pyarrow as pa

        with _arrow_errors(self._name):
            values = self._unpack()
            if not (pa.types.is_floating(values.type) or pa.types.is_integer(values.type)):
                return None
            if as_stored and pa.types.is_float32(values.type):
                numbers = _as_numpy(values, np.float32).copy()
            else:
                numbers = _as_numpy(_widened(values), np.float64).copy()
            if values.null_count:
                numbers[_as_numpy(values.is_null().cast(pa.uint8()), np.bool_)] = np.nan
        return numbers


def _fields(fields: Iterable[Any]) -> dict[str, Any]:
    """Return the fields of a schema as nested dictionaries, with None for all but a struct."""
    import pyarrow as pa

    return {f.name: _fields(f.type) if pa.types.is_struct(f.type) else None for f in fields}


def _range_indexes(schema: Any, rows: int) -> dict[str, range]:
    """Return by name the indexes that pandas stores as three numbers, and not as a column."""
    with suppress(KeyError, TypeError, ValueError):
        indexes = [x for x in schema.pandas_metadata["index_columns"] if isinstance(x, dict)]
        ranges = {x["name"] or INDEX_NAME: range(x["start"], x["stop"], x["step"]) for x in indexes}
        return {column_key(str(name)): each for name, each in ranges.items() if len(each) == rows}
    return {}


class ParquetRows(Rows):
    """A Parquet file's rows, numbered from 1."""

    def __init__(self, source: Source, wanted: Sequence[str]) -> None:
        try:
            import pyarrow as pa
            import pyarrow.parquet as pq
        except ImportError:
            raise source.needs_extra("a Parquet file") from None
        self._name, self._rows_read, self._unpack = source.name, 0, cache(self._read_column)
        with _arrow_errors(source.name):
            metadata = pq.read_metadata(pa.BufferReader(source.data))
            schema = metadata.schema.to_arrow_schema()
            strings = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
            self._file = pq.ParquetFile(
                pa.BufferReader(source.data), metadata=metadata, read_dictionary=strings
            )
            self._size = size = metadata.num_rows
            self._ranges = _range_indexes(self._file.schema_arrow, size)
        if size > MAX_PARQUET_ROWS or size * len(schema) > MAX_PARQUET_CELLS:
            raise InputError(
                f"{source.name}: is too large, with {size:,} rows of {len(schema)} columns; the "
                f"limits for Parquet are {MAX_PARQUET_ROWS:,} rows and {MAX_PARQUET_CELLS:,} cells"
            )
        self._fields = _fields(schema)
        if len(self._fields) < len(schema):
            raise InputError(f"{source.name}: has two columns of the same name; rename one")
        self._index = [name for name in self._fields if name.startswith(_UNNAMED_INDEX)]
        if self._index and INDEX_NAME not in map(column_key, wanted):
            source.reading.remarks.note(f"{source.name}: pandas' unnamed index is skipped")
        self.header = [name for name in self._fields if name not in self._index]
        self._paths: list[Path | range] = [(name,) for name in self.header]

    def look_for(self, name: str, *, in_header: bool) -> bool:
        if in_header:
            return False
        is_index = column_key(name) == INDEX_NAME and len(self._index) == 1
        path = (self._index[0],) if is_index else find_path(self._fields, name)
        if found := path or self._ranges.get(column_key(name)):
            self._paths.append(found)
        return bool(found)

    def nested_names(self) -> list[str]:
        names = [name for name, inner in named_values(self._fields) if "." in name and not inner]
        return [*names, INDEX_NAME] if len(self._index) == 1 else names

    def _read_column(self, path: Path) -> Any:
        import pyarrow as pa

        # Without threads, since the process may fork its workers later.
        chunks = self._file.read([".".join(map(str, path))], use_threads=False).column(path[0])
        with suppress(pa.ArrowInvalid):  # Small whole numbers, such as classes, take less room so.
            chunks = chunks.cast(pa.int8()) if pa.types.is_integer(chunks.type) else chunks
        is_whole = chunks.num_chunks == 1
        values = chunks.chunk(0) if is_whole else chunks.unify_dictionaries().combine_chunks()
        for name in path[1:]:
            values = values.flatten()[values.type.get_field_index(name)]
        return values

    def read(self, size: int) -> Page:
        start = self._rows_read
        self._rows_read = stop = min(start + size, self._size)

        def cells(place: int) -> Cells:
            if isinstance(path := self._paths[place], range):
                return Cells(lambda: [list(map(str, path[start:stop]))])
            return _ArrowCells(self._name, lambda: self._unpack(path)[start:stop])

        return Page(np.arange(start, stop) + 1, cells)
