"""Some rows of a table of cases, as batches of inputs. Each fault is traced to its row."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import compress
from typing import NamedTuple

import numpy as np

from ..bounds.method import TARGETS
from ..compat import is_later_input
from ..complexity import KINDS, inputs_spelled_by
from ..errors import FieldError, InputError, quote
from ..inputs.case import FIELDS, QUANTITIES
from ..inputs.sources import Batch, Grid, Page
from ..numerics.arrays import Array
from ..numerics.columns import blank, map_texts, take
from ..problem import alternatives
from ..remarks import Note
from ..rows.schema import StoredSchema
from ..table.missing import is_missing
from ..table.reader import Block, CellError, Table
from .rates import DISAGREES, agree, half_units

_SHARE = QUANTITIES["epsilon"]._replace(low=1e-307, rule="must be above 0 and below 1")


class CaseLayout(NamedTuple):
    """What holds for every page of a file."""

    table: Table
    columns: dict[str, int]  # By field, and `capacity` and `method`.
    passed: dict[str, int]  # By title.
    curves: list[int]  # The passed columns that hold the user's own bounds.
    from_options: Grid
    stored: StoredSchema | None  # Set if the file holds the rows of an earlier run.
    names_methods: bool
    note: Callable[[Note], None]
    on_fault: Callable[[FieldError], None] | None


def _groups(columns: Iterable[Array], rows: Array) -> list[Array]:
    """Split the rows into groups that agree in all these columns of words or truth values."""
    codes = np.zeros(rows.size, np.int64)
    for column in (column[rows] for column in columns):
        if rows.size and not (column == column[0]).all():
            cells = column.tolist()
            number = {cell: i for i, cell in enumerate(dict.fromkeys(cells))}
            codes = codes * len(number) + np.array(list(map(number.__getitem__, cells)))
            codes = np.unique(codes, return_inverse=True)[1]
    order = np.argsort(codes, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(codes[order])) + 1) if rows.size else []


def _same_input(field: str, one: object, other: object) -> bool:
    """Return whether two spellings, such as 1000 and 1e3, are of one value."""
    with suppress(FieldError):
        if isinstance(one, str) and isinstance(other, str) and not FIELDS[field].is_word:
            return bool(np.ptp(FIELDS[field].position(np.array([one, other], object))) == 0)
    return str(one).lower() == str(other).lower()


def _json_object(text: str) -> dict[str, object]:
    """Return the members of a JSON object, with numbers as typed. Other text has none."""
    with suppress(ValueError):
        if isinstance(members := json.loads(text, parse_float=str), dict):
            return members
    return {}


class CasePage(Page):
    """Each row of the block is a case for each combination of the options' values."""

    def __init__(self, file: CaseLayout, block: Block, start: int) -> None:
        self.file, self.block, self.start, self.faults = file, block, start, list(block.faults)
        self.values: dict[str, Array] = {}
        self.given: dict[str, Array] = {}  # Whether each row gives the field.
        self.row = np.arange(len(block.lines)).repeat(file.from_options.size)  # Of each case.
        is_holdout = file.stored is not None and file.stored.is_holdout
        self.is_empty = (self._stored("N") == "0") & is_holdout
        self._parse()
        self.curves = {column: self._curve(column) for column in file.curves}
        self._fill()
        self._check()
        super().__init__(self._batches(), self.row.size + len(block.faults))

    def _stored(self, name: str) -> Array:
        """Return a column of an earlier answer, or blanks if the file has none."""
        if not self.file.stored or (column := self.file.table.find(name)) is None:
            return blank(object, len(self.block.lines))
        return np.array(map_texts(self.block.columns[column], str.strip), object)

    def _class_size(self, cell: str) -> str:
        try:
            return self.file.table.numerals.plain(cell, "count")
        except FieldError:
            return f"{cell}?"  # Ambiguous: leave it in a form that will be refused with its row.

    def _read(self, field: str, cells: Sequence[str]) -> None:
        """Take the cells as the field's values, in the rows that have none yet."""
        if field in QUANTITIES:
            values, given, broken = self.file.table.numerals.quantities(cells, QUANTITIES[field])
            self.faults += [self._fault(i, FieldError(field, None, broken[i])) for i in broken]
        else:
            values = np.array(map_texts(cells, str.strip), object)
            given = values != ""
        if field in self.values:
            earlier, has_earlier = self.values[field], self.given[field]
            for i in np.flatnonzero(given & has_earlier & (values != earlier)).tolist():
                if not _same_input(field, values[i], earlier[i]):
                    rule = "contradicts the column 'capacity'; mend one, or leave it blank"
                    self.faults.append(self._fault(i, FieldError(field, None, rule)))
            values = np.where(has_earlier, earlier, values)
        self.values[field], self.given[field] = values, given | self.given.get(field, False)

    def _read_later(self, field: str, cells: Sequence[str]) -> None:
        """Read an input that came after the first release, in the rows that need it.

        In a row that gives the same thing by an older input, the column is the user's own.
        """
        yields_to, settled = FIELDS[field].yields_to, np.zeros(len(cells), bool)
        for name in (
            n for n, f in FIELDS.items() if f.gives == yields_to and not is_later_input(n)
        ):
            settled |= self.given.get(name, False) | (name in self.file.from_options.axes)
        if settled.any():
            if any(cell.strip() for cell in compress(cells, settled)):
                title, name = self.file.table.title(self.file.columns[field]), self.file.table.name
                rule = f"is only passed through where a row's {yields_to} is given otherwise"
                self.file.note(InputError(f"{name}: column {quote(title)} {rule}"))
            cells = np.where(settled, "", np.array(cells, object)).tolist()
        if field in QUANTITIES:
            self.file.table.numerals.learn([cells])
        self._read(field, cells)

    def _parse(self) -> None:
        file, cells = self.file, {f: self.block.columns[c] for f, c in self.file.columns.items()}
        later = {f: cells.pop(f) for f in list(cells) if f in FIELDS and is_later_input(f)}
        file.table.numerals.learn(cells[field] for field in cells if field in QUANTITIES)
        capacities = cells.pop("capacity", ())
        if self.is_empty.any():  # One example, wrong, gives the same bound: 1.
            for field in cells.keys() & {"N", "errors"}:
                cells[field] = tuple(np.where(self.is_empty, "1", cells[field]).tolist())
        for field, own in cells.items():
            self._read(field, map_texts(own, self._class_size) if field == "class_size" else own)
        spelled = {cell: inputs_spelled_by(cell.strip().lower()) for cell in set(capacities)}
        for field in {field for inputs in spelled.values() for field in inputs}:
            self._read(field, [spelled[cell].get(field, "") for cell in capacities])
        for field, own in later.items():
            self._read_later(field, own)
        if file.stored and file.names_methods:
            self._read_stored_choices(file.stored)
        elif file.stored:
            self._forget_stored_choices(cells)

    def _read_stored_choices(self, stored: StoredSchema) -> None:
        """Take from an earlier answer its side, and the parameters in JSON's `details`."""
        has_upper, has_lower = (self._stored(name) != "" for name in ("bound", "lower"))
        # Rows that always have the column `lower` get both sides by default.
        sides = np.array(["", "upper" if stored.always_has_lower else "", "lower", "both"])
        self._read("side", sides[has_upper + 2 * has_lower].tolist())
        if "details" in self.file.table.keys:
            details = [_json_object(cell) for cell in self._stored("details")]
            for name, field in FIELDS.items():
                if field.column == "given" and name not in self.values:
                    self._read(name, [str(each.get(name) or "") for each in details])

    def _forget_stored_choices(self, names: Iterable[str]) -> None:
        """Let another method tune its own constants. Only the size of a test set stays."""
        on_test_set = [name for name, target in TARGETS.items() if target.is_on_test_set]
        is_test = np.isin(self._stored("target"), on_test_set)
        self.given["method"] = np.zeros(is_test.size, bool)
        for name in (n for n in names if n in FIELDS and FIELDS[n].column == "tuned"):
            self.given[name] &= is_test & (FIELDS[name].gives == "shadow")

    def _curve(self, column: int) -> Array:
        table, cells = self.file.table, self.block.columns[column]
        table.numerals.learn([cells])
        values, ambiguous = table.numerals.reals(cells)
        for i in np.flatnonzero(~(np.isfinite(values) & (values >= 0))).tolist():
            if not is_missing(cells[i]):
                rule = ambiguous.get(i, "is no bound; write a number, or leave it blank")
                self.faults.append(table.fault(self.block.lines[i], column, cells[i], rule))
        return values

    def _fill(self) -> None:
        """Fill in each option, in the rows that do not give its input in any way."""
        values, given = self.values, self.given = (
            take(self.values, self.row),
            take(self.given, self.row),
        )
        nowhere = np.zeros(self.row.size, bool)
        from_options = self.file.from_options.at(
            np.arange(self.row.size) % self.file.from_options.size
        )
        for field in self.file.from_options.axes:
            leads = [lead for lead, kind in KINDS.items() if field in kind.companions]
            led = np.any([nowhere, *(given.get(lead, nowhere) for lead in leads)], axis=0)
            free = ~np.any([given.get(other, nowhere) for other in alternatives(field)], axis=0)
            lacking = np.where(
                led, ~given.get(field, nowhere), free & (field in KINDS or not leads)
            )
            if (free & ~lacking & ~led).any():
                self.file.note(
                    FieldError(field, None, f"has no effect on the rows without {leads[0]}")
                )
            values[field] = np.where(
                lacking, from_options[field], values.get(field, from_options[field])
            )
            given[field] = lacking | given.get(field, nowhere)

    def _refuse(self, wrong: Array, field: str, rule: str) -> None:
        self.reject(self.start + np.flatnonzero(wrong), FieldError(field, None, rule))

    def _check(self) -> None:
        """Refuse a row that gives an input in two ways which disagree, and otherwise keep one."""
        values, given, columns = self.values, self.given, self.file.columns
        if "epsilon" in columns:
            self._refuse(~given["epsilon"], "epsilon", "is blank; fill it in, or give {epsilon}")
        if {"k", "m"} <= given.keys():
            both = given["N"] & given["k"] & given["m"]
            self._refuse(both & (values["m"] != values["k"] * values["N"]), "m", "is not k times N")
            given["m"] &= ~both
        if {"r1", "errors"} <= columns.keys():
            both = given["N"] & given["r1"] & given["errors"]
            rounding = half_units(self.block.columns[columns["r1"]])[self.row]
            agrees = agree(values["r1"], rounding, values["errors"], values["N"])
            self._refuse(both & ~agrees, "r1", DISAGREES)
            given["r1"] &= ~both

    def _parts(self) -> Array:
        """Return among how many statements a stored row's epsilon was divided.

        If the share was printed with few digits, take the most statements that they allow.
        """
        if not (
            self.file.stored
            and "epsilon_share" in self.file.table.keys
            and "epsilon" in self.values
        ):
            return np.ones(self.row.size)
        cells, epsilon = self._stored("epsilon_share")[self.row].tolist(), self.values["epsilon"]
        share, given, broken = self.file.table.numerals.quantities(cells, _SHARE)
        for i, rule in broken.items():
            self.faults.append(self._fault(self.row[i], FieldError("epsilon_share", None, rule)))
        parts = np.where(given, epsilon / share, 1)
        most = np.floor(epsilon / np.where(given, share - half_units(cells), epsilon))
        is_whole = np.abs(parts - np.rint(parts)) < 1e-9 * parts
        return np.maximum(np.where(is_whole, np.rint(parts), most), 1)

    def _batches(self) -> list[Batch]:
        values, given, parts, batches = self.values, self.given, self._parts(), []
        words = [column for f, column in values.items() if f not in FIELDS or FIELDS[f].is_word]
        lines = np.array(self.block.lines, np.int64)[self.row]
        sound = np.flatnonzero(~np.isin(lines, [fault.line for fault in self.faults]))
        for group in _groups([*given.values(), *words], sound):
            inputs = {field: values[field][group] for field in values if given[field][group[0]]}
            method, side = (inputs.pop(word, [None])[0] for word in ("method", "side"))
            batches.append(Batch(self.start + group, inputs, method, side, parts[group]))
        return batches

    def _fault(self, row: int, error: FieldError) -> CellError:
        table, columns, line = self.file.table, self.file.columns, self.block.lines[row]
        column = columns.get(error.field) if error.field in FIELDS else table.find(error.field)
        if error.field in ("growth", *KINDS) and error.field != "h":
            is_blank = column is None or not self.block.columns[column][row].strip()
            column = columns.get("capacity", column) if is_blank else column
        if column is None:
            return table.fault(line, None, None, f"{{{error.field}}}: {error.rule}")
        return table.fault(line, column, self.block.columns[column][row], error.rule)

    def blame(self, case: int, error: FieldError) -> CellError:
        return self._fault(self.row[case - self.start], error)

    def reject(self, cases: Array, error: FieldError) -> None:
        self.faults += [self.blame(case, error) for case in cases.tolist()]

    def close(self) -> None:
        for _, fault in sorted({fault.line: fault for fault in reversed(self.faults)}.items()):
            if self.file.on_fault is None:
                raise fault
            self.file.on_fault(fault)

    def passed(self, cases: Array) -> dict[str, Array]:
        rows, cells = self.row[cases - self.start], self.block.columns
        passed = {
            column: np.array(cells[column], object)[rows] for column in self.file.passed.values()
        }
        passed |= {column: values[rows] for column, values in self.curves.items()}
        return {title: passed[column] for title, column in self.file.passed.items()}

    def was_post_hoc(self, cases: Array) -> Array:
        if not (self.file.stored and self.file.names_methods):
            return super().was_post_hoc(cases)
        return (self._stored("choice") == "post-hoc")[self.row[cases - self.start]]

    def had_no_examples(self, cases: Array) -> Array:
        return self.is_empty[self.row[cases - self.start]]
