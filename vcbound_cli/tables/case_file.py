"""A table of cases: what its columns mean, and each row's inputs once the options fill it."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..capacity import VC_GROWTHS
from ..engine.cases import check_fields, rivals
from ..engine.catalogue import METHODS
from ..engine.grid import Grid
from ..engine.method import TEST_ERROR
from ..engine.question import Question
from ..engine.rows import Rows, take, words
from ..errors import FieldError, quote, suggest
from ..notation.quantities import QUANTITIES
from ..numerics.arrays import Array
from .case_columns import NAMES, half_units
from .columns import COLUMNS, Column, map_texts
from .reader import Block, CellError, Table

WANTED = [name for names in NAMES.values() for name in names]
_MOST_FILLS = 10**4
_WORD_FIELDS = ("class_size", "growth", "rule_class", "method")
_RESULTS = {"target", "bound", "lower", "vapnik", "gain", "status", "choice", "details", "goal"}
_RESULTS |= {"selected", "epsilon_share"}
_OPTIONS_ONLY = {"shell": "--shell", "shells": "--shell", "base": "--base", "family": "--family"}
_OPTIONS_ONLY |= {"side": "--side", "confidence": "--epsilon"}
_IN_DETAILS = ("zeta", "level")


class Request(NamedTuple):
    """What the options say."""

    question: Question
    for_row: Callable[[str | None, str | None], Question]  # For a row's own method and side.
    fills: Grid
    growth: str | None
    rule_class: str | None
    overrides_method: bool
    has_shells: bool
    on_fault: Callable[[CellError], None] | None  # None: the first bad row stops the run.
    on_idle: Callable[[str], None]  # Takes a remark on an input that changes nothing.
    describe: Callable[[FieldError], str]


def _each(cells: Sequence[str], function: Callable[[str], str]) -> Array:
    return np.array(map_texts(cells, function), object)


class CaseFile:
    def __init__(self, table: Table, request: Request) -> None:
        self.table, self.request = table, request
        found = {field: table.find(*names) for field, names in NAMES.items()}
        self.columns = {field: column for field, column in found.items() if column is not None}
        self.is_output = {"method", "bound", "status"} <= set(table.keys)
        if request.overrides_method and "method" in self.columns and not self.is_output:
            del self.columns["method"]  # The user's own column, to be passed through.
        self.names_methods = "method" in self.columns and not request.overrides_method
        self.passed = self._passed_columns()
        self._check_options()

    def _passed_columns(self) -> dict[int, Column]:
        table, passed = self.table, {}
        results = _RESULTS if self.is_output else set()
        is_wide = "capacity" in self.columns and not self.is_output
        taken = set(COLUMNS) | set(METHODS) | {"details"}
        for column, key in enumerate(table.keys):
            title = table.title(column)
            earlier_bound = is_wide and title.removesuffix("_lower").removesuffix("_k") in METHODS
            if column in self.columns.values() or key in results or earlier_bound:
                continue
            if key in _OPTIONS_ONLY:
                table.note(
                    f"{table.name}: column {quote(title)} is only passed through; to use "
                    f"it, give the option {_OPTIONS_ONLY[key]}"
                )
            elif hint := suggest(key, [name for name in WANTED if len(name) > 4], cutoff=0.8):
                table.note(f"{table.name}: column {quote(title)} is only passed through{hint}")
            while title in taken or title.lower() in taken:
                title = f"input_{title}"
            taken.add(title)
            passed[column] = Column(f"passed_{column}", title, "text")
        return passed

    def _check_options(self) -> None:
        table, request, fills = self.table, self.request, self.request.fills
        in_file = set(self.columns) | ({"class_size"} if "capacity" in self.columns else set())
        if fills.size > _MOST_FILLS:
            raise FieldError("input", None, f"takes at most {_MOST_FILLS:,} option values a row")
        for field, axis in fills.axes.items():
            if in_file.intersection(rivals(field)):
                if axis.size > 1:
                    raise FieldError(field, None, f"is a column of {table.name}, and takes no list")
                table.note(f"{table.name}: gives {field}, so the option only fills blank cells")
        own = {
            "rule_class": request.rule_class and in_file.intersection(rivals("rule_class")),
            "growth": request.growth and {"growth", "capacity"} & in_file,
            "side": request.question.side and self.has_lower,
        }
        for field in (field for field, is_own in own.items() if is_own):
            rule = f"only fills blank cells, as {table.name} has its own"
            request.on_idle(request.describe(FieldError(field, None, rule)))
        given = in_file | set(fills.axes) | ({"rule_class"} if request.rule_class else set())
        try:
            check_fields({rivals(field)[0] for field in given})
        except FieldError as error:
            rule = f"missing, and {table.name} has no column {quote(error.field)}"
            raise FieldError(error.field, None, rule) from None
        if not self.names_methods:
            request.question.check_parameters(fills.axes)
        if self.is_output and request.overrides_method:
            table.note(f"{table.name}: k, m and alpha are tuned afresh, except a test set's size")

    @property
    def has_lower(self) -> bool:
        return self.is_output and self.names_methods and "lower" in self.table.keys

    @property
    def has_shares(self) -> bool:
        return self.is_output and "epsilon_share" in self.table.keys

    def shares(self, block: Block, epsilon: Array) -> Array:
        """Among how many statements a stored row's epsilon was divided.

        Where the share was printed with few digits, it is the most that they allow.
        """
        cells = self.cells(block, "epsilon_share").tolist()
        share, given, broken = self.table.numerals.quantities(cells, QUANTITIES["epsilon"])
        for i in broken:
            raise self.table.fault(
                block.lines[i], self.table.find("epsilon_share"), cells[i], broken[i]
            )
        parts = np.where(given, epsilon / share, 1)
        most = np.floor(epsilon / np.where(given, share - half_units(cells), epsilon))
        is_whole = np.abs(parts - np.rint(parts)) < 1e-9 * parts
        return np.maximum(np.where(is_whole, np.rint(parts), most), 1)

    def _details(self, block: Block, field: str) -> list[str]:
        """A member of the `details` of an earlier answer in JSON."""

        def member(cell: str) -> str:
            with suppress(ValueError, AttributeError):
                return str(json.loads(cell, parse_float=str).get(field) or "")
            return ""

        return map_texts(self.cells(block, "details").tolist(), member)

    def cells(self, block: Block, name: str) -> Array:
        """A column of an earlier answer."""
        column = self.table.find(name) if self.is_output else None
        return _each(
            ("",) * len(block.lines) if column is None else block.columns[column], str.strip
        )

    def parse(self, block: Block, faults: list[CellError]) -> tuple[Rows, Rows]:
        """Each field's values, and whether each row gives it."""
        table, values, given = self.table, {}, {}
        numeric = {f: c for f, c in self.columns.items() if f in QUANTITIES}
        table.numerals.learn(block.columns[column] for column in numeric.values())
        for field, column in numeric.items():
            cells: Sequence[str] = block.columns[column]
            values[field], given[field], broken = table.numerals.quantities(
                cells, QUANTITIES[field]
            )
            faults += [table.fault(block.lines[i], column, cells[i], broken[i]) for i in broken]
        if "r1" in numeric and "errors" in numeric:
            values["half_unit"] = half_units(block.columns[numeric["r1"]])
        if self.has_shares and "epsilon" in values:
            values["parts"] = self.shares(block, values["epsilon"])
        for field in _IN_DETAILS if self.names_methods and "details" in table.keys else ():
            if field not in values:
                cells = self._details(block, field)
                values[field], given[field], _ = table.numerals.quantities(cells, QUANTITIES[field])
        for field in _WORD_FIELDS:
            if field in self.columns:
                values[field] = _each(block.columns[self.columns[field]], str.strip)
        if "capacity" in self.columns:
            capacity = _each(block.columns[self.columns["capacity"]], lambda c: c.strip().lower())
            for field, part in _CAPACITY_PARTS.items():
                own = values.get(field, "")
                values[field] = np.where(own != "", own, _each(capacity.tolist(), part))
        given |= {field: values[field] != "" for field in _WORD_FIELDS if field in values}
        if "class_size" in self.columns:
            values["class_size"] = _each(values["class_size"].tolist(), self._class_size)
        if self.is_output and not self.names_methods:
            test = self.cells(block, "target") == TEST_ERROR
            keep = {"k": test, "m": test, "alpha": False, "method": False}
            given |= {field: given[field] & keep[field] for field in keep if field in given}
        return values, given

    def _class_size(self, cell: str) -> str:
        try:
            return self.table.numerals.plain(cell, "count")
        except FieldError:
            return f"{cell}?"  # Ambiguous: leave it in a form that will be refused with its row.

    def fill(self, values: Rows, given: Rows, size: int) -> Array:
        """Repeat each row for each combination of the options' values; return the rows' numbers.

        An option fills a row only if the row gives that input in no way at all.
        """
        request = self.request
        source = np.arange(size).repeat(request.fills.size)
        for table in (values, given):
            table.update(take(table, source))
        fills = request.fills.at(np.arange(source.size) % request.fills.size)
        if request.rule_class is not None:
            fills["rule_class"] = words(request.rule_class, source.size)
        for field, fill in fills.items():
            own = np.any([given[f] for f in rivals(field) if f in given], axis=0)
            lacking = ~np.broadcast_to(own, source.shape)
            values[field] = np.where(lacking, fill, values.get(field, fill))
            given[field] = lacking | given.get(field, False)
        return source

    def sides(self, block: Block) -> Array:
        has_upper, has_lower = (self.cells(block, name) != "" for name in ("bound", "lower"))
        return np.array(["", "", "lower", "both"], object)[has_upper + 2 * has_lower]

    def fault(self, block: Block, i: int, error: FieldError) -> CellError:
        field = error.field
        from_capacity = field in _CAPACITY_PARTS and field not in self.columns
        column = self.columns.get("capacity" if from_capacity else field)
        if column is None:
            return self.table.fault(block.lines[i], None, None, f"{{{field}}}: {error.rule}")
        return self.table.fault(block.lines[i], column, block.columns[column][i], error.rule)


# How the output's `capacity` column stands in for three input columns.
_CAPACITY_PARTS: dict[str, Callable[[str], str]] = {
    "growth": lambda cell: cell if cell in VC_GROWTHS else "",
    "class_size": lambda cell: cell[7:] if cell.startswith("finite:") else "",
    "rule_class": lambda cell: "" if cell in VC_GROWTHS or cell.startswith("finite:") else cell,
}
