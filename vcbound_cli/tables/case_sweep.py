"""`sweep --input`: answer a file's cases in its order, and trace each fault to its row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import repeat

import numpy as np

from ..engine.answer import answer
from ..engine.cases import FIELDS, make_cases
from ..engine.grid import batch_sizes
from ..engine.question import Question
from ..engine.ranking import mark_selected
from ..engine.rows import POST_HOC, Rows, concatenate, merge_by_case, with_inputs
from ..errors import FieldError, InputError, quote, require
from ..notation.quantities import MOST_ROWS, log_class_size
from ..numerics.arrays import Array
from .case_columns import DISAGREES, agree
from .case_file import CaseFile
from .reader import Block, CellError

MOST_MODELS = 10**6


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


class FileSweep:
    def __init__(self, file: CaseFile) -> None:
        self.file, self.table, self.request = file, file.table, file.request

    def _answer(self, inputs: Rows, words: dict[str, str], models: int, typed: Rows) -> Rows:
        """The rows of cases that all give the same fields."""
        request = self.request
        if "epsilon" in self.file.columns and "epsilon" not in inputs:
            raise FieldError("epsilon", None, "is blank; fill it in, or give {epsilon}")
        if {"N", "k", "m"} <= inputs.keys():
            m = inputs.pop("m")
            require(m == inputs["k"] * inputs["N"], "m", m, "is not k times N")
        if {"N", "r1", "errors"} <= inputs.keys():
            r = inputs.pop("r1")
            require(agree(r, typed["half_unit"], inputs["errors"], inputs["N"]), "r1", r, DISAGREES)
        for size in set(inputs["class_size"].tolist()) if "class_size" in inputs else ():
            try:
                log_class_size(size)
            except FieldError as error:
                require(inputs["class_size"] != size, error.field, inputs["class_size"], error.rule)
        question = request.for_row(words.get("method"), words.get("side") or request.question.side)
        growth = words.get("growth", request.growth if "h" in inputs else None)
        cases = make_cases(inputs, growth, words.get("rule_class"))
        parts = np.maximum(typed.get("parts", 1), models)
        rows = with_inputs(answer(question, cases.sharing(parts)), inputs)
        self._remark(question, inputs)
        if "parts" in typed:
            rows["epsilon_share"] = (cases.epsilon / parts)[rows["case"]]
        return rows

    def _remark(self, question: Question, inputs: Rows) -> None:
        """Say what these cases, or the options, give in vain. Stored rows list what was tuned."""
        request, file = self.request, self.file
        stored = file.is_output
        idle = question.idle([f for f in inputs if not stored or f in request.fills.axes])
        if request.growth and "h" not in inputs:
            idle.append(FieldError("growth", None, "has no effect on the rows that lack an h"))
        if file.names_methods:
            local = any(method.name == "local-vc" for method in question.methods)
            if request.has_shells and not local:
                idle.append(FieldError("shells", None, "has an effect only on rows of local-vc"))
            elif local and not request.has_shells:
                idle.append(FieldError("shells", None, "is not given, so local-vc has no shell"))
        for error in idle:
            column = file.columns.get(error.field)
            place = f"{self.table.name}: column {quote(self.table.title(column or 0))} {error.rule}"
            request.on_idle(request.describe(error) if column is None else place)

    def _block_rows(self, block: Block, models: int) -> Rows | None:
        faults = list(block.faults)
        values, given = self.file.parse(block, faults)
        source = self.file.fill(values, given, len(block.lines))
        lines = np.array(block.lines, np.int64)[source]
        words: Rows = {f: values[f] for f in ("growth", "rule_class", "method") if f in values}
        if self.file.has_lower:
            words["side"] = self.file.sides(block)[source]
            given["side"] = words["side"] != ""
        sound = ~np.isin(lines, [fault.line for fault in faults])
        parts = []
        for group in _groups([sound, *given.values(), *words.values()], source.size):
            while group.size and sound[group[0]]:
                first = group[0]
                inputs = {f: values[f][group] for f in FIELDS if f in given and given[f][first]}
                said = {f: column[first] for f, column in words.items() if given[f][first]}
                try:
                    typed: Rows = {f: values[f][group] for f in ("half_unit", "parts") if f in values}
                    rows = self._answer(inputs, said, models, typed)
                except FieldError as error:
                    wrong = np.arange(group.size) if error.rows is None else error.rows
                    faults += [
                        self.file.fault(block, i, error) for i in source[group[wrong]].tolist()
                    ]
                    group = np.delete(group, wrong)
                else:
                    parts.append(rows | {"case": group[rows["case"]]})
                    break
        self._report(faults)
        if not parts:
            return None
        rows = merge_by_case(parts)
        row = source[rows["case"]]
        if self.file.is_output and self.file.names_methods:
            # A parameter read back was still tuned once.
            rows["choice"][self.file.cells(block, "choice")[row] == POST_HOC] = POST_HOC
        for column, passed in self.file.passed.items():
            rows[passed.key] = np.array(block.columns[column], object)[row]
        return rows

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
        largest = 4096 if self.file.names_methods else self.request.question.batch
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
            raise self.table.fault(
                line, self.file.columns["epsilon"], rows["epsilon"][other][0], rule
            )
        rows = mark_selected(rows, models)
        if not rows["selected"].any():
            self.table.note("no model is selected: every bound is vacuous, so none is the least")
        yield rows
