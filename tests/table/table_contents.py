"""Reads a table whole, for the tests of each format."""

import io
from pathlib import Path
from typing import NamedTuple

import pytest

from vcbound_cli.errors import InputError
from vcbound_cli.table.files import read_table
from vcbound_cli.table.source import Reading

SAMPLES = Path(__file__).parent.parent / "samples"


class Contents(NamedTuple):
    columns: dict
    notes: str
    blank_lines: list


def opened(data, wanted, of_examples=False, **settings):
    data = data.encode() if isinstance(data, str) else data
    reading = Reading(opener=lambda path: io.BytesIO(data), **settings)
    return read_table("table", wanted, reading, of_examples=of_examples)


def contents(data, *wanted, **settings):
    """Every column's cells by its title, after the wanted columns have been looked up."""
    table = opened(data, wanted, **settings)
    for name in wanted:
        table.need(name)
    columns = {title: column.texts() for title, column in zip(table.header, table, strict=True)}
    return Contents(columns, "\n".join(map(str, table.remarks.notes)), list(table.blank_lines))


def refusal(data, *wanted, **settings):
    """The message with which the table is refused."""
    with pytest.raises(InputError) as caught:
        contents(data, *wanted, **settings)
    error = caught.value
    return error.naming("--{}".format) if hasattr(error, "naming") else str(error)
