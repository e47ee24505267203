"""A table of candidates and their scores."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from ..evidence.contest import Candidates
from ..inputs.case import FIELDS, PARAMETERS, QUANTITIES
from ..numerics.arrays import Array
from .rates import DISAGREES, agree, half_units
from .reader import Block, Reading, Table, open_table
from .records import listed
from .score_columns import Score, error_rates, finest_digit, is_cross_validation, score_columns

MAX_CANDIDATES = 10**7
_NAMES = {name: field.columns for name, field in FIELDS.items()} | {"capacity": ["capacity"]}
_NAME_COLUMNS = ("name", "model", "candidate", "rule", "run", "id")
_TOOLS_NAMES = ("params", "run_name", "tags.mlflow.runname", "run_id", "number", "epoch")
_AS_H = "is not read here; replace the column by 'h', each family's VC dimension"
# Columns that would change the bound, and what is wrong with a cell that is not as the run assumes.
_SETTINGS = {
    "epsilon": "differs from {epsilon}, which all candidates share; move the value to that option",
    "growth": "differs from {growth}, which all candidates share; move the value to that option",
    "class_size": _AS_H + " (at most log2 of its size)",
    "rule_class": _AS_H,
    "capacity": _AS_H,
}
# As likely to be the models' own.
_UNUSED = [
    n
    for n, f in FIELDS.items()
    if n in PARAMETERS or n == "tune_at" or (f.gives == "complexity" and f.release > 1)
]
_PICK = (
    ". Name the column of scores with {accuracy} or {error_rate}, and add {percent} for 0 to 100"
)
_OTHERWISE = ", or {ignore} it if it means something else"


class CandidateSpec(NamedTuple):
    path: str
    N: int
    epsilon: float
    growth: str
    score: Score | None = None  # None: the columns `errors` or `r1`.
    name: str | None = None
    ignore: Sequence[str] = ()
    skip_incomplete: bool = False
    fold_size: int | None = None  # None: the folds partition the N examples.


class _Loader:
    def __init__(self, table: Table, spec: CandidateSpec) -> None:
        self.table, self.spec = table, spec
        for name in spec.ignore:
            table.hide(table.need(name))
        self.scores = score_columns(table, spec.score) if spec.score else []
        fields = ("h", "N") if spec.score else ("errors", "r1", "h", "N")
        found = {field: table.find(*_NAMES[field]) for field in fields}
        self.columns = {f: c for f, c in found.items() if c is not None and c not in self.scores}
        if not spec.score and (
            is_cross_validation(table) or not {"errors", "r1"} & self.columns.keys()
        ):
            raise table.fault(
                table.header_line,
                None,
                None,
                "needs a column 'errors' (counts) or 'r1' (error rates) of single models; it has "
                f"{listed(table.header, 16).replace('{', '{ ')}{_PICK}",
            )
        titles = (*_NAME_COLUMNS, *_TOOLS_NAMES) if spec.score else _NAME_COLUMNS
        names = map(table.find, titles) if spec.name is None else [table.need(spec.name)]
        self.name = next((column for column in names if column is not None), None)

    def _check_settings(self, block: Block) -> None:
        table, growth = self.table, self.spec.growth
        harmless = {"growth": growth, "capacity": growth, "class_size": "1"}
        for field, rule in _SETTINGS.items():
            if (column := table.find(*_NAMES[field])) is None or column == self.name:
                continue
            cells = block.columns[column]
            fits = np.array([cell.strip().lower() in ("", harmless.get(field)) for cell in cells])
            if field == "epsilon":
                fits |= table.numerals.quantities(cells, QUANTITIES[field])[0] == self.spec.epsilon
            self._refuse(block, ~fits, column, rule + _OTHERWISE)

    def _refuse(self, block: Block, wrong: Array, column: int | None, rule: str) -> None:
        if wrong.any() and column is not None:
            i = wrong.argmax()
            raise self.table.fault(block.lines[i], column, block.columns[column][i], rule)

    def _numbers(self, block: Block, field: str) -> Array:
        """-1 where a row has none."""
        if (column := self.columns.get(field)) is None:
            return np.full(len(block.lines), -1)
        values, _, faults = self.table.numerals.quantities(block.columns[column], QUANTITIES[field])
        for i in sorted(faults)[:1]:
            rule = faults[i] + (_OTHERWISE if field in ("h", "N") else "")
            self._refuse(block, np.arange(values.size) == i, column, rule)
        return values

    def _own_rates(self, block: Block) -> Array:
        errors, r, N = self._numbers(block, "errors"), self._numbers(block, "r1"), self.spec.N
        self._refuse(
            block, errors > N, self.columns.get("errors"), f"cannot exceed the {N} examples"
        )
        if {"errors", "r1"} <= self.columns.keys():
            agrees = agree(r, half_units(block.columns[self.columns["r1"]]), errors, N)
            self._refuse(block, (errors >= 0) & (r >= 0) & ~agrees, self.columns["r1"], DISAGREES)
        return np.where(errors >= 0, errors / N, np.where(r >= 0, r, np.nan))

    def load(self, block: Block) -> tuple[list[str], Array, Array]:
        """The names, the error rates with a column for each fold, and h."""
        table, spec = self.table, self.spec
        table.numerals.learn(block.columns[column] for column in self.columns.values())
        self._check_settings(block)
        if spec.score:
            rates = np.column_stack([error_rates(table, block, c, spec.score) for c in self.scores])
        else:
            rates = self._own_rates(block)[:, None]
        N, rule = self._numbers(block, "N"), "differs from {N}; all share one sample"
        self._refuse(block, (N >= 0) & (N != spec.N), self.columns.get("N"), rule + _OTHERWISE)
        for fold, column in enumerate(self.scores or [next(iter(self.columns.values()))]):
            rule = "is blank; every candidate that was tried needs its score. For runs that failed "
            rule += "before they were scored, give {skip_incomplete}"
            self._refuse(block, np.isnan(rates[:, fold]) & (not spec.skip_incomplete), column, rule)
        cells = repeat("") if self.name is None else block.columns[self.name]
        names = [c.strip() or f"row {line}" for line, c in zip(block.lines, cells, strict=False)]
        return names, rates, np.maximum(self._numbers(block, "h"), 0)


def _remark_on_columns(loader: _Loader, wanted: Sequence[str]) -> None:
    table = loader.table
    unused = any(key and key not in wanted for key in table.keys)
    if unused and "h" not in loader.columns and not loader.spec.score:
        table.note(f"{table.name}: has no column 'h', so each row counts as a single rule")
    if idle := [key for key in table.keys if any(key in _NAMES[field] for field in _UNUSED)]:
        table.note(f"{table.name}: the bound does not use {listed(idle)}")


def _remark_on_scores(table: Table, score: Score, rates: Array, coarse: bool) -> None:
    if coarse:
        rule = "has too few digits to fix a count of errors, and is taken as exact"
        table.note(f"{table.name}: {score.column!r} {rule}; if it was rounded, give counts")
    if score.percent and (rates.min() >= 0.99 if score.is_accuracy else rates.max() <= 0.01):
        table.note(f"{table.name}: no score is above 1%; if they are shares, leave out --percent")


def read_candidates(spec: CandidateSpec, reading: Reading) -> Candidates:
    wanted = ["errors", "r1", *_NAME_COLUMNS, *(n for f in ("r1", "h", "N") for n in _NAMES[f])]
    wanted = [spec.score.column] if spec.score else list(dict.fromkeys(wanted))
    with open_table(
        spec.path, wanted, reading, numbered=bool(spec.score), advice="" if spec.score else _PICK
    ) as table:
        loader, parts, digit = _Loader(table, spec), [], 1.0
        _remark_on_columns(loader, wanted)
        names: list[str] = []
        for block in table.blocks(repeat(1 << 14)):
            more, *part = loader.load(block)
            names += more
            parts.append(part)
            if spec.score:
                digit = min(digit, finest_digit(block, loader.scores[0], spec.score))
            if len(names) > MAX_CANDIDATES:
                raise InputError(f"{table.name}: has more than {MAX_CANDIDATES:,} candidates")
    rates, h = map(np.concatenate, zip(*parts, strict=True))
    if (unscored := np.isnan(rates).any(axis=1)).any():
        if unscored.all():
            raise InputError(f"{table.name}: has no candidate with a score")
        table.note(f"{table.name}: left out {unscored.sum()} candidates that have no score")
        names, rates, h = (
            np.array(names, object)[~unscored].tolist(),
            rates[~unscored],
            h[~unscored],
        )
    if spec.score:
        _remark_on_scores(table, spec.score, rates, 1 > digit > rates.shape[1] / spec.N)
    return Candidates(names, spec.N, rates, h)
