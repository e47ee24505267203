"""The columns of a table of candidates that are named like inputs which the bound does not take."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from ..compat import is_later_input
from ..complexity.named import named_class
from ..errors import FieldError, quote
from ..inputs.case import FIELDS, PARAMETERS, QUANTITIES
from ..inputs.quantities import log_class_size
from ..table.reader import Block, Table
from ..table.records import listed

_CLASS_FIELDS = ("class_size", "rule_class", "capacity")
_FIELD_OF_KEY = {key: name for name, field in FIELDS.items() for key in field.columns}
_FIELD_OF_KEY["capacity"] = "capacity"
# A column with the name of such an input is as likely to hold the models' own hyperparameter.
_UNUSED_FIELDS = {*PARAMETERS, "tune_at"} | {
    name for name, field in FIELDS.items() if field.gives == "complexity" and is_later_input(name)
}
_FINITE = re.compile(r"finite:(.+)")
_GIVE_H = (
    "is not read here; replace the column by 'h', each family's VC dimension (at most log2 of its "
    "size), or {ignore} it if each row is one fixed model"
)


def _describes_family(field: str, cell: str) -> bool:
    """Return whether a cell says, in vcbound's own notation, that its row is a class of rules."""
    with suppress(FieldError):
        if field == "class_size":
            return log_class_size(cell) > 0
        if finite := _FINITE.fullmatch(cell.strip()):
            return log_class_size(finite[1]) > 0
        named_class(cell)
        return True
    return False


class UnusedColumns:
    """Checks the columns that the bound does not read, and says which of them could mislead."""

    def __init__(self, table: Table, columns: Sequence[int], epsilon: float, growth: str) -> None:
        self._table, self._epsilon, self._growth = table, epsilon, growth
        fields = {column: _FIELD_OF_KEY.get(table.keys[column]) for column in columns}
        if unused := [table.keys[c] for c, field in fields.items() if field in _UNUSED_FIELDS]:
            table.note(f"{table.name}: the bound does not use {listed(unused)}")
        checked = ("epsilon", "growth", *_CLASS_FIELDS)
        self._fields = {c: field for c, field in fields.items() if field and field in checked}
        self._noted: set[int] = set()

    def check(self, block: Block) -> None:
        """Refuse a row that describes a class of rules, which the bound would take for one rule."""
        table = self._table
        for column, field in self._fields.items():
            cells = block.columns[column]
            for cell in dict.fromkeys(cells) if field in _CLASS_FIELDS else ():
                if _describes_family(field, cell):
                    raise table.fault(block.lines[cells.index(cell)], column, cell, _GIVE_H)
            if column in self._noted or all(self._matches_run(field, c) for c in set(cells)):
                continue
            self._noted.add(column)
            value = {"epsilon": self._epsilon, "growth": self._growth}.get(field)
            instead = "" if value is None else f"; it takes {value}, from --{field}"
            table.note(
                f"{table.name}: the bound does not use {quote(table.title(column))}{instead}"
            )

    def _matches_run(self, field: str, cell: str) -> bool:
        """Return whether a cell is blank, or says what this run assumes anyway."""
        if field == "epsilon" and cell.strip():
            values = self._table.numerals.quantities([cell], QUANTITIES[field])[0]
            return bool(values[0] == self._epsilon)
        assumed = {"growth": self._growth, "capacity": self._growth, "class_size": "1"}
        return cell.strip().lower() in ("", assumed.get(field))
