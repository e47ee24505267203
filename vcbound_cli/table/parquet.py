"""The rows of a Parquet file, read by pyarrow. Only the columns that are used are unpacked."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from functools import cache
from typing import Any

import numpy as np

from ..numerics.arrays import Array
from .cells import CellError, Cells, TypedNumber, column_key
from .json_rows import Path, field_names, find_path
from .source import Source
from .table import Page, Rows

with suppress(ImportError):  # `ParquetRows` says what to install.
    import pyarrow as pa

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


def _fields(fields: Iterable[Any]) -> dict[str, Any]:
    """Return the fields of a schema as nested dictionaries, with None for all but a struct."""
    return {f.name: _fields(f.type) if pa.types.is_struct(f.type) else None for f in fields}


class ParquetRows(Rows):
    """A Parquet file's rows, numbered from 1. pandas' unnamed index is found as `id`."""

    def __init__(self, source: Source, wanted: Sequence[str]) -> None:
        try:
            import pyarrow.parquet as pq
        except ImportError:
            raise source.needs_extra("a Parquet file") from None
        self._name, self._rows_read, self._unpack = source.name, 0, cache(self._read_column)
        with self._arrow_errors():
            schema = pq.read_schema(pa.BufferReader(source.data))
            strings = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
            self._file = pq.ParquetFile(pa.BufferReader(source.data), read_dictionary=strings)
        self._size, self._fields = self._file.metadata.num_rows, _fields(schema)
        if self._size > MAX_PARQUET_ROWS or self._size * len(schema) > MAX_PARQUET_CELLS:
            limits = f"{MAX_PARQUET_ROWS:,} rows and {MAX_PARQUET_CELLS:,} cells"
            raise CellError(source.name, f"is too large; a Parquet file has at most {limits}")
        if len(self._fields) < len(schema):
            raise CellError(source.name, "has two columns of the same name; rename one")
        unnamed = [name for name in self._fields if name.startswith(_UNNAMED_INDEX)]
        if unnamed and "id" not in map(column_key, wanted):
            source.reading.remarks.note(f"{source.name}: pandas' unnamed index is skipped")
        self.header = [name for name in self._fields if name not in unnamed]
        self._paths: list[Path | range] = [(name,) for name in self.header]
        self._indexes: dict[str, Path | range] = {"id": (unnamed[0],)} if len(unnamed) == 1 else {}
        self.nested_names = [*(x for x in field_names(self._fields) if "." in x), *self._indexes]
        with suppress(KeyError, TypeError, ValueError):  # pandas stores a range as three numbers.
            for x in schema.pandas_metadata["index_columns"]:
                if len(index := range(x["start"], x["stop"], x["step"])) == self._size:
                    self._indexes[column_key(str(x["name"] or "id"))] = index

    @contextmanager
    def _arrow_errors(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            reason = str(error).partition("\n")[0][:200]
            rule = f"cannot be read as Parquet ({reason}); save it again, or as CSV"
            raise CellError(self._name, rule) from None

    def look_for(self, name: str) -> bool:
        if found := find_path(self._fields, name) or self._indexes.get(column_key(name)):
            self._paths.append(found)
        return bool(found)

    def _read_column(self, path: Path) -> Any:
        # Without threads, since the process may fork its workers later.
        chunks = self._file.read([".".join(path)], use_threads=False).column(path[0])
        with suppress(pa.ArrowInvalid):  # Small whole numbers, such as classes, take less room so.
            chunks = chunks.cast(pa.int8()) if pa.types.is_integer(chunks.type) else chunks
        values = chunks.unify_dictionaries().combine_chunks()
        for name in path[1:]:
            values = values.flatten()[values.type.get_field_index(name)]
        return values.cast(pa.string()) if pa.types.is_temporal(values.type) else values

    def _texts(self, values: Any) -> list[list[str]]:
        """Return some values as text. Each different one is spelled only once."""
        with self._arrow_errors():
            if pa.types.is_nested(values.type) or isinstance(values, pa.ExtensionArray):
                return [list(map(_text, values.to_pylist()))]
            # A stored dictionary serves the whole column, and may hold values that no row has.
            is_coded = pa.types.is_dictionary(values.type)
            coded = (values.indices if is_coded else values).dictionary_encode("encode")
            distinct = values.dictionary.take(coded.dictionary) if is_coded else coded.dictionary
            texts = np.fromiter(map(_text, distinct.to_pylist()), object)
        return [texts[_as_numpy(coded.indices, np.int32)].tolist()]

    def read(self, size: int) -> Page:
        start = self._rows_read
        self._rows_read = stop = min(start + size, self._size)

        def cells(place: int) -> Cells:
            if isinstance(path := self._paths[place], range):
                return Cells(lambda: [list(map(str, path[start:stop]))])
            with self._arrow_errors():
                values = self._unpack(path)[start:stop]
            if not pa.types.is_floating(values.type):
                return Cells(lambda: self._texts(values))
            is_narrow = pa.types.is_float32(values.type)  # It stands for its shortest decimal.
            values = (values.cast(pa.string()) if is_narrow else values).cast(pa.float64())
            is_null = _as_numpy(values.is_null().cast(pa.uint8()), np.bool_)
            numbers = np.where(is_null, np.nan, _as_numpy(values, np.float64))
            return Cells(lambda: self._texts(values), numbers, np.float32 if is_narrow else float)

        return Page(np.arange(start, stop) + 1, cells)
