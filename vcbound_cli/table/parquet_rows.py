"""The rows of a Parquet file, read by pyarrow. Only the columns that are used are unpacked."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import numpy as np

from ..errors import InputError
from ..numerics.arrays import Array
from .block import Block, LazyColumns, TypedColumn, factorize
from .json_values import Path, find_path, named_values
from .records import TypedNumber, column_key
from .row_source import INDEX_NAME, RowSource
from .settings import Reading
from .source import BinaryFile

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
    return TypedNumber(value)


def _widened(values: Any) -> Any:
    """Return numbers as doubles. A 32-bit float stands for its shortest decimal, as in a CSV."""
    import pyarrow as pa

    if pa.types.is_float32(values.type):
        values = values.cast(pa.string())
    return values.cast(pa.float64(), safe=False)


def _narrowed(values: Any) -> Any:
    """Return small whole numbers, such as classes, as bytes, which are much quicker to encode."""
    import pyarrow as pa

    with suppress(pa.ArrowInvalid):
        if pa.types.is_integer(values.type):
            return values.cast(pa.int8())
    return values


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


class _ArrowColumn(TypedColumn):
    def __init__(self, name: str, values: Any) -> None:
        import pyarrow as pa

        self._name, self._values = name, values
        self.is_numeric = pa.types.is_floating(values.type) or pa.types.is_integer(values.type)

    def __len__(self) -> int:
        return len(self._values)

    def __getitem__(self, row: Any) -> Any:
        if isinstance(row, slice):  # Only these rows become text.
            return list(_ArrowColumn(self._name, self._values[row]))
        return super().__getitem__(row)

    def factorized(self) -> tuple[Sequence[str], Array]:
        import pyarrow as pa

        with _arrow_errors(self._name):
            values = self._values
            if pa.types.is_nested(values.type) or isinstance(values, pa.ExtensionArray):
                return factorize(_texts(values))
            if pa.types.is_float16(values.type):  # Only a recent Arrow can encode these.
                values = _widened(values)
            # A stored dictionary serves the whole column, and may hold values that no row has.
            is_coded = pa.types.is_dictionary(values.type)
            coded = (values.indices if is_coded else values).dictionary_encode("encode")
            distinct = values.dictionary.take(coded.dictionary) if is_coded else coded.dictionary
            texts, merged = factorize(_texts(distinct))  # A null and an empty string are both "".
            codes = _as_numpy(coded.indices, np.int32)
            return texts, codes.copy() if len(texts) == len(merged) else merged[codes]

    def numbers(self, *, as_stored: bool = False) -> Array | None:
        import pyarrow as pa

        if not self.is_numeric:
            return None
        values = self._values
        with _arrow_errors(self._name):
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


class ParquetRows(RowSource):
    """A Parquet file's rows, numbered from 1."""

    cells_at_once = 1 << 21
    may_end_in_summary = False

    def __init__(self, file: BinaryFile, wanted: Sequence[str], reading: Reading) -> None:
        try:
            import pyarrow as pa
            import pyarrow.parquet as pq
        except ImportError:
            raise file.needs_extra("a Parquet file") from None
        self._file = file
        with _arrow_errors(file.name):
            metadata = pq.read_metadata(pa.BufferReader(file.data))
            schema = metadata.schema.to_arrow_schema()
            strings = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
            self._parquet = pq.ParquetFile(
                pa.BufferReader(file.data), metadata=metadata, read_dictionary=strings
            )
        file.rows = metadata.num_rows
        if file.rows > MAX_PARQUET_ROWS or file.rows * len(schema) > MAX_PARQUET_CELLS:
            raise InputError(
                f"{file.name}: is too large, with {file.rows:,} rows of {len(schema)} columns; the "
                f"limits for Parquet are {MAX_PARQUET_ROWS:,} rows and {MAX_PARQUET_CELLS:,} cells"
            )
        self._fields = _fields(schema)
        if len(self._fields) < len(schema):
            raise InputError(f"{file.name}: has two columns of the same name; rename one")
        self._index = [name for name in self._fields if name.startswith(_UNNAMED_INDEX)]
        if self._index and INDEX_NAME not in map(column_key, wanted):
            reading.note(f"{file.name}: pandas' unnamed index is skipped")
        self.header = [name for name in self._fields if name not in self._index]
        self._paths: list[Path] = [(name,) for name in self.header]
        self._unpacked: dict[int, Any] = {}

    def look_for(self, name: str, *, in_header: bool) -> bool:
        if in_header:
            return False
        is_index = column_key(name) == INDEX_NAME and len(self._index) == 1
        path = (self._index[0],) if is_index else find_path(self._fields, name)
        if path is not None:
            self._paths.append(path)
        return path is not None

    def other_names(self) -> list[str]:
        return [name for name, inner in named_values(self._fields) if "." in name and not inner]

    def _unpack(self, path: Path) -> Any:
        # Without threads, since the process may fork its workers later.
        table = self._parquet.read([".".join(map(str, path))], use_threads=False)
        chunks = _narrowed(table.column(path[0]))
        is_whole = chunks.num_chunks == 1
        values = chunks.chunk(0) if is_whole else chunks.unify_dictionaries().combine_chunks()
        for name in path[1:]:
            values = values.flatten()[values.type.get_field_index(name)]
        return values

    def _column(self, lines: range, place: int) -> Sequence[str]:
        if place not in self._unpacked:
            with _arrow_errors(self._file.name):
                self._unpacked[place] = self._unpack(self._paths[place])
        return _ArrowColumn(self._file.name, self._unpacked[place].slice(lines[0] - 1, len(lines)))

    def blocks(self, sizes: Iterable[int]) -> Iterator[Block]:
        file = self._file
        for size in sizes:
            lines = range(file.rows_read + 1, min(file.rows_read + size, file.rows) + 1)
            if not lines:
                return
            file.rows_read = lines[-1]
            yield Block(lines, LazyColumns(len(self._paths), partial(self._column, lines)), [])
