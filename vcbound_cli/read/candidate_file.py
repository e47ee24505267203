"""A table of candidates and their scores."""

from __future__ import annotations

from itertools import repeat

import numpy as np

from ..errors import InputError
from ..evidence.contest import Candidates
from ..evidence.errors import ErrorCount
from ..inputs.case import FIELDS, PARAMETERS, QUANTITIES
from ..numerics.arrays import Array
from .rates import DISAGREES, agree, half_units
from .reader import Block, Reading, Table, open_table
from .records import listed

MOST_CANDIDATES = 10**7
NAMES = {name: field.columns for name, field in FIELDS.items()} | {"capacity": ["capacity"]}
_FIELDS = ("errors", "r1", "h", "N")
_NAME_COLUMNS = ("name", "model", "candidate", "rule", "run", "id")
_AS_H = "is not read here; replace the column by 'h', each family's VC dimension"
# Columns that would change the bound, and what is wrong with a cell that is not as the run assumes.
_SETTINGS = {
    "epsilon": "differs from {epsilon}, which all candidates share; move the value to that option",
    "growth": "differs from {growth}, which all candidates share; move the value to that option",
    "class_size": _AS_H + " (at most log2 of its size)",
    "rule_class": _AS_H,
    "capacity": _AS_H,
}
_UNUSED = (*PARAMETERS, "tune_at")  # As likely to be the models' own.


def _scores(table: Table, block: Block, columns: dict[str, int], N: int) -> list[Array]:
    """The error rates, and h."""

    def refuse(wrong: Array, field: str, rule: str) -> None:
        if wrong.any():
            i, column = wrong.argmax(), columns[field]
            raise table.fault(block.lines[i], column, block.columns[column][i], rule)

    size = len(block.lines)
    values = {field: np.full(size, -1) for field in _FIELDS}
    table.numerals.learn(block.columns[column] for column in columns.values())
    for field, column in columns.items():
        values[field], _, faults = table.numerals.quantities(
            block.columns[column], QUANTITIES[field]
        )
        if faults:
            refuse(np.arange(size) == min(faults), field, faults[min(faults)])
    errors, r, counted = values["errors"], values["r1"], values["errors"] >= 0
    score = "errors" if "errors" in columns else "r1"
    refuse(~counted & (r < 0), score, "is blank; every candidate that was tried needs its score")
    refuse(errors > N, "errors", f"cannot exceed the {N} examples")
    if "errors" in columns and "r1" in columns:
        rounding = half_units(block.columns[columns["r1"]])
        refuse(counted & (r >= 0) & ~agree(r, rounding, errors, N), "r1", DISAGREES)
    refuse((values["N"] >= 0) & (values["N"] != N), "N", "differs from {N}; all share one sample")
    return [np.where(counted, errors / N, r), np.maximum(values["h"], 0)]


def _check_settings(table: Table, block: Block, epsilon: float, growth: str) -> None:
    harmless = {"growth": growth, "capacity": growth, "class_size": "1"}
    for field, rule in _SETTINGS.items():
        if (column := table.find(*NAMES[field])) is None:
            continue
        cells = block.columns[column]
        fits = np.array([cell.strip().lower() in ("", harmless.get(field)) for cell in cells])
        if field == "epsilon":
            fits |= table.numerals.quantities(cells, QUANTITIES[field])[0] == epsilon
        if not fits.all():
            i, otherwise = fits.argmin(), ", or rename the column if it means something else"
            raise table.fault(block.lines[i], column, cells[i], rule + otherwise)


def read_candidates(path: str, N: int, epsilon: float, growth: str, reading: Reading) -> Candidates:
    wanted = ["errors", "r1", *_NAME_COLUMNS, *(name for f in _FIELDS for name in NAMES[f])]
    wanted = list(dict.fromkeys(wanted))
    with open_table(path, wanted, reading) as table:
        found = {field: table.find(*NAMES[field]) for field in _FIELDS}
        columns = {field: column for field, column in found.items() if column is not None}
        if "errors" not in columns and "r1" not in columns:
            needs = "needs a column 'errors' (counts) or 'r1' (error rates, not accuracies)"
            raise InputError(f"{table.name}: {needs}; it has {listed(table.header)}")
        name = next((c for c in map(table.find, _NAME_COLUMNS) if c is not None), None)
        unused = [table.title(c) for c, key in enumerate(table.keys) if key and key not in wanted]
        if unused and "h" not in columns:
            table.note(f"{table.name}: has no column 'h', so each row counts as a single rule")
        if idle := [key for key in table.keys if any(key in NAMES[f] for f in _UNUSED)]:
            table.note(f"{table.name}: the bound does not use {listed(idle)}")
        names: list[str] = []
        parts = []
        for block in table.blocks(repeat(1 << 14)):
            _check_settings(table, block, epsilon, growth)
            parts.append(_scores(table, block, columns, N))
            cells = repeat("") if name is None else block.columns[name]
            names += [
                c.strip() or f"row {line}" for line, c in zip(block.lines, cells, strict=False)
            ]
            if len(names) > MOST_CANDIDATES:
                raise InputError(f"{table.name}: has more than {MOST_CANDIDATES:,} candidates")
    r, h = map(np.concatenate, zip(*parts, strict=True))
    return Candidates(names, ErrorCount.of_rate(np.full(r.size, N), r), h)
