"""`sweep --input`: a case for each row of a table, answered in the table's order."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..capacity import VC_GROWTHS
from ..engine.answer import answer
from ..engine.cases import CAPACITY_FIELDS, FIELDS, check_fields, make_cases
from ..engine.catalogue import METHODS
from ..engine.grid import Grid, batch_sizes
from ..engine.method import TEST_ERROR
from ..engine.question import Question
from ..engine.rows import POST_HOC, Rows, concatenate, take, with_inputs
from ..engine.sweep import mark_selected
from ..errors import FieldError, InputError, quote, require, suggest
from ..notation.quantities import MOST_ROWS, QUANTITIES, log_class_size
from ..numerics.arrays import Array
from .case_columns import DISAGREES, NAMES, agree
from .columns import COLUMNS, Column
from .reader import Block, CellError, Table

WANTED = [name for names in NAMES.values() for name in names]
MOST_MODELS = 10**6
_MOST_FILLS = 10**4
# Ways to give one input. An option fills a row only if the row has none of them.
_ALTERNATIVES = (CAPACITY_FIELDS, ("r1", "errors"), ("k", "m"))
_WORD_FIELDS = ("class_size", "growth", "rule_class", "method")
_RESULTS = {"target", "bound", "lower", "vapnik", "gain", "status", "choice", "details", "goal"}
_RESULTS |= {"selected", "epsilon_share"}


class Request(NamedTuple):
    """What the options say."""

    question: Question
    for_method: Callable[[str, str | None], Question]  # For a row's own method and side.
    fills: Grid
    growth: str | None
    rule_class: str | None
    overrides_method: bool
    on_fault: Callable[[CellError], None] | None  # None: the first bad row stops the run.


def _rivals(field: str) -> Sequence[str]:
    return next((group for group in _ALTERNATIVES if field in group), (field,))


def _each(cells: Sequence[str], function: Callable[[str], str]) -> Array:
    results = {cell: function(cell) for cell in set(cells)}
    return np.array(list(map(results.__getitem__, cells)), object)


def _groups(columns: Iterable[Array], size: int) -> list[Array]:
    """The rows that agree in all of these columns of words or truth values."""
    codes = np.zeros(size, np.int64)
    for column in columns:
        if size and not (column == column[0]).all():
            cells = column.tolist()
            number = {cell: i for i, cell in enumerate(dict.fromkeys(cells))}
            codes = codes * len(number) + np.array(list(map(number.__getitem__, cells)))
            codes = np.unique(codes, return_inverse=True)[1]
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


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
            earlier_bound = is_wide and title.removesuffix("_lower") in METHODS
            if column in self.columns.values() or key in results or earlier_bound:
                continue
            if hint := suggest(key, [name for name in WANTED if len(name) > 4], cutoff=0.8):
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
            if in_file.intersection(_rivals(field)):
                if axis.size > 1:
                    raise FieldError(field, None, f"is a column of {table.name}, and takes no list")
                table.note(f"{table.name}: gives {field}, so the option only fills blank cells")
        given = in_file | set(fills.axes) | ({"rule_class"} if request.rule_class else set())
        try:
            check_fields({_rivals(field)[0] for field in given})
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

    def _cells(self, block: Block, name: str) -> Array:
        """A column of an earlier answer."""
        column = self.table.find(name) if self.is_output else None
        return _each(
            ("",) * len(block.lines) if column is None else block.columns[column], str.strip
        )

    def _parse(self, block: Block, faults: list[CellError]) -> tuple[Rows, Rows]:
        """Each field's values, and whether each row gives it."""
        table, values, given = self.table, {}, {}
        numeric = {f: c for f, c in self.columns.items() if f in QUANTITIES}
        table.numerals.learn(block.columns[column] for column in numeric.values())
        for field, column in numeric.items():
            cells = block.columns[column]
            values[field], given[field], broken = table.numerals.quantities(
                cells, QUANTITIES[field]
            )
            faults += [table.fault(block.lines[i], column, cells[i], broken[i]) for i in broken]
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
            test = self._cells(block, "target") == TEST_ERROR
            keep = {"k": test, "m": test, "alpha": False, "method": False}
            given |= {field: given[field] & keep[field] for field in keep if field in given}
        return values, given

    def _class_size(self, cell: str) -> str:
        try:
            return self.table.numerals.plain(cell, "count")
        except FieldError:
            return f"{cell}?"  # Ambiguous: leave it in a form that will be refused with its row.

    def _fill(self, values: Rows, given: Rows, size: int) -> Array:
        """Repeat each row for each combination of the options' values; return the rows' numbers."""
        request = self.request
        source = np.arange(size).repeat(request.fills.size)
        for table in (values, given):
            table.update(take(table, source))
        fills = request.fills.at(np.arange(source.size) % request.fills.size)
        if request.rule_class is not None:
            fills["rule_class"] = np.array([request.rule_class], object).repeat(source.size)
        for field, fill in fills.items():
            own = np.any([given[f] for f in _rivals(field) if f in given], axis=0)
            lacking = ~np.broadcast_to(own, source.shape)
            values[field] = np.where(lacking, fill, values.get(field, fill))
            given[field] = lacking | given.get(field, False)
        return source

    def _answer(self, inputs: Rows, words: dict[str, str], models: int) -> Rows:
        """The rows of cases that all give the same fields."""
        request = self.request
        if "epsilon" in self.columns and "epsilon" not in inputs:
            raise FieldError("epsilon", None, "is blank; fill it in, or give {epsilon}")
        if {"N", "k", "m"} <= inputs.keys():
            m = inputs.pop("m")
            require(m == inputs["k"] * inputs["N"], "m", m, "is not k times N")
        if {"N", "r1", "errors"} <= inputs.keys():
            r = inputs.pop("r1")
            require(agree(r, inputs["errors"], inputs["N"]), "r1", r, DISAGREES)
        for size in set(inputs["class_size"].tolist()) if "class_size" in inputs else ():
            try:
                log_class_size(size)
            except FieldError as error:
                require(inputs["class_size"] != size, error.field, inputs["class_size"], error.rule)
        question = request.question
        if "method" in words:
            question = request.for_method(words["method"], words.get("side") or question.side)
        growth = words.get("growth", request.growth if "h" in inputs else None)
        cases = make_cases(inputs, growth, words.get("rule_class"))
        return with_inputs(answer(question, cases.sharing(models)), inputs)

    def _sides(self, block: Block) -> Array:
        has_upper, has_lower = (self._cells(block, name) != "" for name in ("bound", "lower"))
        return np.array(["", "", "lower", "both"], object)[has_upper + 2 * has_lower]

    def _block_rows(self, block: Block, models: int) -> Rows | None:
        faults = list(block.faults)
        values, given = self._parse(block, faults)
        source = self._fill(values, given, len(block.lines))
        lines = np.array(block.lines, np.int64)[source]
        words: Rows = {f: values[f] for f in ("growth", "rule_class", "method") if f in values}
        if self.has_lower:
            words["side"] = self._sides(block)[source]
            given["side"] = words["side"] != ""
        sound = ~np.isin(lines, [fault.line for fault in faults])
        parts = []
        for group in _groups([sound, *given.values(), *words.values()], source.size):
            while group.size and sound[group[0]]:
                first = group[0]
                inputs = {f: values[f][group] for f in FIELDS if f in given and given[f][first]}
                said = {f: column[first] for f, column in words.items() if given[f][first]}
                try:
                    rows = self._answer(inputs, said, models)
                except FieldError as error:
                    wrong = np.arange(group.size) if error.rows is None else error.rows
                    faults += [self._fault(block, i, error) for i in source[group[wrong]].tolist()]
                    group = np.delete(group, wrong)
                else:
                    parts.append(rows | {"case": group[rows["case"]]})
                    break
        self._report(faults)
        if not parts:
            return None
        rows = concatenate(parts)
        rows = rows if len(parts) == 1 else take(rows, np.argsort(rows["case"], kind="stable"))
        row = source[rows["case"]]
        if self.is_output and self.names_methods:  # A parameter read back was still tuned once.
            rows["choice"][self._cells(block, "choice")[row] == POST_HOC] = POST_HOC
        for column, passed in self.passed.items():
            rows[passed.key] = np.array(block.columns[column], object)[row]
        return rows

    def _fault(self, block: Block, i: int, error: FieldError) -> CellError:
        field = error.field
        from_capacity = field in _CAPACITY_PARTS and field not in self.columns
        column = self.columns.get("capacity" if from_capacity else field)
        if column is None:
            return self.table.fault(block.lines[i], None, None, f"{{{field}}}: {error.rule}")
        return self.table.fault(block.lines[i], column, block.columns[column][i], error.rule)

    def _report(self, faults: list[CellError]) -> None:
        first_of_row = {fault.line: fault for fault in reversed(faults)}
        for _, fault in sorted(first_of_row.items()):
            if self.request.on_fault is None:
                raise fault
            self.request.on_fault(fault)

    def _rows(self, blocks: Iterable[Block], models: int = 1) -> Iterator[Rows]:
        start = written = 0
        for block in blocks:
            if (rows := self._block_rows(block, models)) is not None:
                written += rows["case"].size
                if written > MOST_ROWS:
                    raise InputError(f"{self.table.name}: a sweep has at most {MOST_ROWS:,} rows")
                yield rows | {"case": rows["case"] + start}
            start += len(block.lines) * self.request.fills.size

    def _batch(self) -> int:
        largest = 4096 if self.names_methods else self.request.question.batch
        return max(1, largest // self.request.fills.size)

    def rows(self) -> Iterator[Rows]:
        return self._rows(self.table.blocks(batch_sizes(self._batch()), strict=False))

    def selection(self) -> Iterator[Rows]:
        """The rows as competing models. A bad row still takes its share of epsilon."""
        if self.request.fills.size > 1:
            raise FieldError("select", None, "compares the file's rows, so no option takes a list")
        blocks, models = [], 0
        for block in self.table.blocks(repeat(self._batch()), strict=False):
            blocks.append(block)
            models += len(block.lines) + len(block.faults)
            if models > MOST_MODELS:
                raise FieldError("select", None, f"compares at most {MOST_MODELS:,} models")
        if not (parts := list(self._rows(blocks, models))):
            return
        rows = concatenate(parts)
        if (other := rows["epsilon"] != rows["epsilon"][0]).any():
            line = [line for block in blocks for line in block.lines][rows["case"][other][0]]
            rule = "differs from the first row's; competing models share one epsilon"
            raise self.table.fault(line, self.columns["epsilon"], rows["epsilon"][other][0], rule)
        yield mark_selected(rows, models)


# How the output's `capacity` column stands in for three input columns.
_CAPACITY_PARTS: dict[str, Callable[[str], str]] = {
    "growth": lambda cell: cell if cell in VC_GROWTHS else "",
    "class_size": lambda cell: cell[7:] if cell.startswith("finite:") else "",
    "rule_class": lambda cell: "" if cell in VC_GROWTHS or cell.startswith("finite:") else cell,
}
