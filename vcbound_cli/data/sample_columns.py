"""Choose and read the columns of a table of examples, be they features or predictions."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError, quote
from ..numerics.arrays import Array
from ..table.block import TypedColumn
from ..table.missing import is_missing
from ..table.reader import Block, Reading, Table, open_table
from .column_roles import is_identifier, leave_out
from .columns import MAX_SAMPLE_ROWS, Columns, Remarks, Spellings, check_size
from .row_checks import nested_names

_PANDAS_INDEX = re.compile(r"unnamed:?_0(\.[0-9]+)?|index_level_0")


class SampleSpec(NamedTuple):
    """A file of labelled examples, and the options that say how to read it."""

    path: str
    label: str
    test: str | None = None  # A file of unlabelled examples with the same columns.
    features: Sequence[str] = ()  # The columns of features, or of models. Empty for all.
    ignore: Sequence[str] = ()
    positive: str | None = None
    skip_incomplete: bool = False
    by: Sequence[str] = ()  # Columns that put the rows in groups.
    exact_labels: bool = False  # Labels are the same only if they are spelled the same.


def file_remarks(reading: Reading) -> Remarks:
    return Remarks(reading.note, reading.condition, lambda name: "--" + name.replace("_", "-"))


def read_numbers(
    table: Table, block: Block, column: int, remedy: str | None = None, *, as_stored: bool = False
) -> Array:
    """Return a block's column as floats, NaN where missing. Other cells are refused.

    With `as_stored`, the 32-bit floats of a binary format keep their type.
    """
    cells = block.columns[column]
    typed = cells.numbers(as_stored=as_stored) if isinstance(cells, TypedColumn) else None
    if typed is not None and not np.isinf(typed).any():
        return typed
    values, faults = table.numerals.reals(cells)
    for i in np.flatnonzero(~np.isfinite(values)).tolist():
        if not is_missing(cells[i]):
            remedy = remedy or leave_out(table.header[column])
            rule = faults.get(i, f"is not a number; mend it, or {remedy}")
            raise table.fault(block.lines[i], column, cells[i], rule)
    return values


def learn_decimal_mark(table: Table, block: Block, columns: Sequence[int]) -> None:
    """Let a block's numbers settle each other's decimal mark. Typed numbers have no such mark."""
    cells = (block.columns[column] for column in columns)
    table.numerals.learn(
        each for each in cells if not isinstance(each, TypedColumn) or each.numbers() is None
    )


def read_texts(block: Block, column: int, spellings: Spellings) -> Array:
    """Return a block's column as codes of `spellings`."""
    texts, codes = block.factorized(column)
    return spellings.encode(texts).take(codes)


def file_columns(
    table: Table, places: Sequence[int], values: Array, lines: Array, texts: Sequence[str] = ()
) -> Columns:
    """Return the values that were read from some columns, able to name a cell by row and title."""
    return Columns(
        [table.title(column) for column in places],
        values,
        texts,
        lambda column, row, value, rule: table.fault(int(lines[row]), places[column], value, rule),
        lambda column: f", or {leave_out(table.header[places[column]])}",
    )


def identifier_error(table: Table, column: int, option: str, other_use: str = "") -> FieldError:
    """`option` is the option that names the columns to use: models or features."""
    rule = f"looks like an identifier; {other_use}{leave_out(table.header[column])}, "
    rule += f"or keep it by naming it in {{{option}}}"
    return table.fault(table.header_line, column, None, rule)


def ignored_columns(table: Table, names: Sequence[str]) -> set[int]:
    """Return the columns with these names. A column with no name goes by its number: column_3."""
    unnamed = {table.title(column): column for column, key in enumerate(table.keys) if not key}
    return {unnamed[name] if name in unnamed else table.need(name) for name in names}


def remaining_columns(
    table: Table, taken: Collection[int], option: str, other_use: str = ""
) -> list[int]:
    """Return the named columns that are not `taken`, for a user who has not listed those to use.

    The index that pandas saves is skipped, and any other identifier is refused.
    """
    columns, parents = [], {table.keys[column].partition(".")[0] for column in taken}
    for column, key in enumerate(table.keys):
        if column in taken or not key or (key in parents and nested_names(table, key)):
            continue
        if _PANDAS_INDEX.fullmatch(key):
            _note_index(table, column)
        elif is_identifier(key):
            raise identifier_error(table, column, option, other_use)
        else:
            columns.append(table.need(key))
    return columns


def _note_index(table: Table, column: int) -> None:
    table.note(f"{table.name}: column {column + 1} has no name, so it is skipped as a row index")


def _check_unnamed(table: Table, block: Block, unnamed: list[int]) -> None:
    """Refuse values in columns with no name, but for a first column, which is the row index."""
    for column in unnamed.copy():
        cells = block.columns[column]
        row = next((i for i, cell in enumerate(cells) if cell.strip()), None)
        if row is not None and column == 0:
            _note_index(table, column)
            unnamed.remove(column)
        elif row is not None:
            rule = "lies in a column with no name; name it, or give {ignore} " + table.title(column)
            raise table.fault(block.lines[row], column, cells[row], rule)


def checked_blocks(
    table: Table,
    width: int,
    ignored: Collection[int] | None,
    earlier_rows: int = 0,
    cells: int | None = None,
) -> Iterator[Block]:
    """Yield a table's blocks, of about `cells` cells if given, within the limits on size.

    `width` columns are read. `ignored` is None if the user has listed those; otherwise no column
    but the `ignored` may have values and no name.
    """
    if table.source.size > 2 * MAX_SAMPLE_ROWS:
        check_size(table.name, earlier_rows + (table.source.count_lines() or 0) - 50, width)
    unnamed = [c for c, key in enumerate(table.keys) if not key and c not in (ignored or ())]
    sizes = repeat(max(16, (cells or 0) // len(table.header)))
    for block in table.blocks(sizes) if cells else table.quick_blocks():
        if ignored is not None:
            _check_unnamed(table, block, unnamed)
        earlier_rows += len(block.lines)
        check_size(table.name, earlier_rows, width)
        yield block


def refuse_two_pipes(option: str, paths: Sequence[str | None]) -> None:
    if paths.count("-") > 1:
        raise FieldError(option, "-", "standard input can be read only once")


@contextmanager
def open_test(
    path: str, labelled: Table, label: int, columns: Sequence[int], reading: Reading
) -> Iterator[tuple[Table, list[int]]]:
    """Open a file of unlabelled rows, and find in it these `columns` of the labelled table."""
    names, width = [labelled.title(column) for column in columns], len(labelled.header)
    with open_table(path, names, reading) as table:
        widths = (width, width - 1) if label == width - 1 else (width,)
        if not reading.has_header and len(table.header) not in widths:
            rule = f"with no header, it needs the {width} columns of {labelled.name}"
            raise InputError(f"{table.name}: {rule}, less the label only if that is the last")
        yield table, [table.need(name) for name in names]
        if table.find(labelled.title(label)) is not None:
            table.note(f"{table.name}: its column {quote(labelled.title(label))} is not used")
