"""Reads a table whole, for the tests of each format."""

import io
from pathlib import Path
from typing import NamedTuple

import pytest

from vcbound_cli.errors import InputError
from vcbound_cli.table.reader import Reading, open_table

SAMPLES = Path(__file__).parent.parent / "samples"


class Contents(NamedTuple):
    columns: dict
    notes: str
    conditions: str


def opened(data, wanted, **settings):
    data = data.encode() if isinstance(data, str) else data
    return open_table("table", wanted, Reading(opener=lambda path: io.BytesIO(data), **settings))


def contents(data, *wanted, **settings):
    """Every column's cells by its title, after the wanted columns have been looked up."""
    notes, conditions = [], []
    with opened(data, wanted, note=notes.append, condition=conditions.append, **settings) as table:
        for name in wanted:
            table.need(name)
        blocks = list(table.blocks([3] * 1000))
        columns = {
            title: [cell for block in blocks for cell in block.columns[place]]
            for place, title in enumerate(table.header)
        }
    return Contents(columns, "\n".join(notes), "\n".join(conditions))


def refusal(data, *wanted, **settings):
    """The message with which the table is refused."""
    with pytest.raises(InputError) as caught:
        contents(data, *wanted, **settings)
    error = caught.value
    return error.naming("--{}".format) if hasattr(error, "naming") else str(error)
