"""Read a table of candidates and their scores."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError, quote
from ..evidence.contest import Candidates
from ..evidence.folds import describe_partition, fold_sizes
from ..inputs.case import FIELDS, QUANTITIES
from ..numerics.arrays import Array
from ..numerics.columns import stack
from ..table.missing import is_missing
from ..table.reader import Block, Reading, Table, open_table
from ..table.records import CellError, listed
from . import score_checks
from .candidate_columns import UnusedColumns
from .candidate_summaries import Summaries
from .cross_validation import (
    check_mean,
    find_failed_fits,
    gather_folds,
    has_fold_rows,
    has_splits,
    score_columns,
)
from .rates import DISAGREES, agree, half_units
from .score_columns import Score, ScoredRows, error_rates, score_rounding

MAX_CANDIDATES = 10**7
_NAME_COLUMNS = ("name", "model", "candidate", "rule", "run", "id")
_TOOL_NAME_COLUMNS = ("params", "run_name", "tags.mlflow.runname", "run_id", "number", "epoch")
_NUMBERING_COLUMNS = ("run", "id", "run_id", "number")  # These may number folds or examples.
_FAILED_STATES = {"fail", "failed", "crashed", "killed", "error"}
_NAME_THE_SCORES = (
    ". Name the column of scores with {accuracy} or {error_rate}, and add {percent} for 0 to 100. "
    "If the rows are examples or counts of examples, use vcbound holdout with --correct or --count"
)
_OR_IGNORE = ", or {ignore} it if it means something else"
_NO_SCORE = (
    "is blank or a missing value; every candidate that was tried needs its score. For runs that "
    "failed before they were scored, give {skip_incomplete}"
)


class CandidateSpec(NamedTuple):
    """What the user said about a table of candidates."""

    path: str
    N: int
    epsilon: float
    growth: str
    score: Score | None = None  # None: the scores are in the column `errors` or `r1`.
    name: str | None = None
    ignore: Sequence[str] = ()
    skip_incomplete: bool = False
    fold_size: int | None = None  # None: the folds partition the N examples.
    fractional: bool = False  # The scores are means of a loss in [0, 1], not shares of errors.


class _Loader:
    """Finds the columns of a table of candidates, and turns its blocks into `ScoredRows`."""

    def __init__(self, table: Table, spec: CandidateSpec) -> None:
        self.table, self.spec = table, spec
        ignored = []
        for name in spec.ignore:
            ignored.append(table.need(name))
            table.hide(ignored[-1])
        self.scores = score_columns(table, spec.score) if spec.score else []
        fields = ("h", "N") if spec.score else ("errors", "r1", "h", "N")
        found = {field: table.find(*FIELDS[field].columns) for field in fields}
        self.columns = {f: c for f, c in found.items() if c is not None and c not in self.scores}
        self._require_scores()
        titles = (*_NAME_COLUMNS, *_TOOL_NAME_COLUMNS) if spec.score else _NAME_COLUMNS
        names = map(table.find, titles) if spec.name is None else [table.need(spec.name)]
        self.name = next((column for column in names if column is not None), None)
        self.names_models = self.name is not None and (
            spec.name is not None or table.keys[self.name] not in _NUMBERING_COLUMNS
        )
        taken = {*ignored, *self.scores, *self.columns.values()}
        self.others = [column for column in range(len(table.keys)) if column not in taken]
        unused = [column for column in self.others if column != self.name]
        self._unused = UnusedColumns(table, unused, spec.epsilon, spec.growth)

    def _require_scores(self) -> None:
        table = self.table
        if {"errors", "r1"} & self.columns.keys():
            return
        score_checks.refuse_table_of_counts(table, self.spec.score)
        if not self.spec.score:
            rule = "needs a column 'errors' (counts) or 'r1' (error rates) of single models; it has"
            header = listed(table.header, 16).replace("{", "{ ")
            raise table.fault(table.header_line, None, None, f"{rule} {header}{_NAME_THE_SCORES}")

    @property
    def unit(self) -> int:
        """The number that the file writes for a rate of 1."""
        if self.spec.score:
            return 100 if self.spec.score.percent else 1
        return self.spec.N if "errors" in self.columns else 1

    def _refuse(self, block: Block, wrong: Array, column: int | None, rule: str) -> None:
        if wrong.any() and column is not None:
            i = int(wrong.argmax())
            raise self.table.fault(block.lines[i], column, block.columns[column][i], rule)

    def _numbers(self, block: Block, field: str) -> Array:
        """Return the values of a field's column, with -1 where a row has no value."""
        if (column := self.columns.get(field)) is None:
            return np.full(len(block.lines), -1)
        cells, is_score = block.columns[column], field in ("errors", "r1")
        values, _, faults = self.table.numerals.quantities(cells, QUANTITIES[field])
        for i in sorted(faults):
            # A missing h is refused: to take it for a single rule would be optimistic.
            if not (is_score and is_missing(cells[i])):
                rule = faults[i] + ("" if is_score else _OR_IGNORE)
                raise self.table.fault(block.lines[i], column, cells[i], rule)
        return values

    def _rates_of_default_columns(self, block: Block) -> tuple[Array, Array]:
        """Return the error rates in the columns `errors` and `r1`, and their rounding."""
        errors, r, N = self._numbers(block, "errors"), self._numbers(block, "r1"), self.spec.N
        rule = f"cannot exceed the {N} examples"
        self._refuse(block, errors > N, self.columns.get("errors"), rule)
        rounding = np.zeros(errors.size)
        if (column := self.columns.get("r1")) is not None:
            rounding = np.where(errors >= 0, 0, score_rounding(block, column))
            if "errors" in self.columns:
                agrees = agree(r, half_units(block.columns[column]), errors, N)
                self._refuse(block, (errors >= 0) & (r >= 0) & ~agrees, column, DISAGREES)
        rates = np.where(errors >= 0, errors / N, np.where(r >= 0, r, np.nan))
        return rates[:, None], rounding[:, None]

    def _rates(self, block: Block) -> tuple[Array, Array]:
        """Return the error rates and their rounding, each with a column for every fold."""
        if (score := self.spec.score) is None:
            return self._rates_of_default_columns(block)
        rates = [error_rates(self.table, block, column, score) for column in self.scores]
        rounding = [score_rounding(block, c, percent=score.percent) for c in self.scores]
        return np.column_stack(rates), np.column_stack(rounding)

    def _run_states(self, block: Block) -> tuple[Array, Array]:
        """Return which runs are recorded as failed, and which as scored."""
        has_failed, was_scored = np.zeros((2, len(block.lines)), bool)
        for column in self.others if self.spec.score else ():
            if self.table.keys[column] in ("state", "status"):
                has_failed |= [c.strip().lower() in _FAILED_STATES for c in block.columns[column]]
            elif self.table.keys[column] in ("mean_score_time", "score_time"):
                # scikit-learn records no time for scoring if the fit failed.
                seconds = self.table.numerals.reals(block.columns[column])[0]
                was_scored |= seconds > 0
        return has_failed, was_scored

    def load(self, block: Block) -> ScoredRows:
        """Check a block of the table, and return its rows."""
        table, spec = self.table, self.spec
        table.numerals.learn(block.columns[column] for column in self.columns.values())
        self._unused.check(block)
        rates, rounding = self._rates(block)
        N, rule = self._numbers(block, "N"), "differs from {N}; all share one sample"
        self._refuse(block, (N >= 0) & (spec.N != N), self.columns.get("N"), rule + _OR_IGNORE)
        if not spec.skip_incomplete:
            for fold, column in enumerate(self.scores or [next(iter(self.columns.values()))]):
                self._refuse(block, np.isnan(rates[:, fold]), column, _NO_SCORE)
        cells = repeat("") if self.name is None else block.columns[self.name]
        names = [c.strip() or f"row {line}" for line, c in zip(block.lines, cells, strict=False)]
        rows = ScoredRows(
            block.line_array(),
            np.array(names, object),
            rates,
            rounding,
            np.maximum(self._numbers(block, "h"), 0),
            *self._run_states(block),
            can_win=np.ones(len(names), bool),
        )
        if spec.score:
            check_mean(table, block, spec.score, rows, spec.N)
        return rows


def _load_rows(loader: _Loader) -> ScoredRows:
    """Return a row for each candidate, with the summary rows left out or barred from winning."""
    table, score = loader.table, loader.spec.score
    is_accuracy = score is not None and score.is_accuracy
    summaries = Summaries(table, loader.others, loader.name, loader.unit, is_accuracy)
    parts, sizes = [], []
    for block in table.blocks(repeat(1 << 14)):
        summaries.scan(block)
        try:
            parts.append(vars(loader.load(block)))
        except CellError as fault:
            summaries.explain(block, fault)
            raise
        sizes.append(len(block.lines))
        if sum(sizes) > MAX_CANDIDATES:
            raise InputError(f"{table.name}: has more than {MAX_CANDIDATES:,} candidates")
    rows = ScoredRows(**stack(parts, sizes))
    are_folds = has_fold_rows(table, score)
    if are_folds and loader.names_models and len(set(rows.names.tolist())) == len(rows):
        are_folds = False
        table.condition(
            f"{table.name}: has the columns of cross_validate, but each row is taken for one model "
            f"that was scored on {loader.spec.N} examples; the bound does not apply to a mean over "
            "folds, so give a row for each fold"
        )
    rows = summaries.apply(rows, are_folds=are_folds)
    if not are_folds:
        return rows
    table.note(f"{table.name}: is read as the output of cross_validate, with a row for each fold")
    if not loader.names_models:
        rows.names.fill("the only setting")
    return gather_folds(table, rows)


def _drop_unscored(table: Table, rows: ScoredRows) -> ScoredRows:
    unscored = np.isnan(rows.rates.sum(axis=1))
    if not (rows.can_win & ~unscored).any():
        cause = "" if unscored.all() else ", only summaries; give a row for each model"
        raise InputError(f"{table.name}: has no candidate with a score{cause}")
    if not unscored.any():
        return rows
    table.condition(f"{table.name}: left out {unscored.sum()} candidates that have no score")
    return rows.take(~unscored)


def _is_cross_validation(table: Table, spec: CandidateSpec) -> bool:
    return spec.score is not None and (has_splits(table) or has_fold_rows(table, spec.score))


def _sample_sizes(table: Table, spec: CandidateSpec, rows: ScoredRows) -> Array:
    """Return the number of examples behind each column of the rates."""
    if not _is_cross_validation(table, spec):
        if spec.fold_size is not None:
            rule = f"needs the scores of each split of a cross-validation, which {table.name} lacks"
            raise FieldError("fold_size", spec.fold_size, rule)
        if has_splits(table):
            table.condition(
                f"{table.name}: its splits are not used, and each row is taken for one model that "
                f"was scored on {spec.N} examples; for a cross-validation, give --accuracy "
                "mean_test_score"
            )
    elif rows.rates.shape[1] > 1:
        table.condition(describe_partition(spec.N, rows.rates.shape[1], spec.fold_size))
    elif has_splits(table) and spec.fold_size is None:
        table.condition(
            f"{table.name}: has one split, which is taken to hold {spec.N} test examples (-N)"
        )
    return fold_sizes(spec.N, rows.rates.shape[1], spec.fold_size)


def _penalise_failures(table: Table, spec: CandidateSpec, rows: ScoredRows, sizes: Array) -> None:
    """Count an error rate of 0 that looks like a failed fit as 1, which is always safe."""
    failed = (rows.rates == 0) & rows.has_failed[:, None]
    if is_cross_validation := _is_cross_validation(table, spec):
        failed |= find_failed_fits(rows, sizes)
    if failed.any():
        rows.rates[failed] = 1
        table.condition(
            f"{table.name}: an error rate of 0 looks like a failed fit, and counts as 1, in "
            f"{listed(rows.names[failed.any(axis=1)].tolist())}; if it is real, give the scores as "
            "accuracies, with --accuracy"
        )
    if is_cross_validation and (is_perfect := ~rows.rates.any(axis=1) & rows.can_win).any():
        table.condition(
            f"{table.name}: {quote(rows.names[is_perfect.argmax()])} has an error rate of 0 on "
            "every split; the bound does not apply if that is the score of a failed fit"
        )


def _check_scores(loader: _Loader, rows: ScoredRows, sizes: Array) -> None:
    table, spec = loader.table, loader.spec
    column = spec.score.column if spec.score else "r1"
    is_one_sample = sizes.size == 1
    if is_one_sample:
        N = int(sizes[0])
        score_checks.check_for_example_log(table, rows, N, names_models=loader.names_models)
        if not spec.fractional:
            score_checks.check_whole_counts(table, column, rows, N)
    score_checks.check_digits(table, column, rows, sizes)
    if spec.score:
        score_checks.check_percentages(table, spec.score, rows)


def _note_missing_h(loader: _Loader) -> None:
    """Say that the rows are single rules if some column might have been meant as their h."""
    table = loader.table
    keys = (table.keys[column] for column in loader.others)
    # pandas writes its index with no name, and calls it "Unnamed: 0" after reading it back.
    unknown = [k for k in keys if k and k not in _NAME_COLUMNS and not k.startswith("unnamed:")]
    if unknown and "h" not in loader.columns:
        table.note(f"{table.name}: has no column 'h', so each row counts as a single rule")


def read_candidates(spec: CandidateSpec, reading: Reading) -> Candidates:
    """Read the candidates in a file. Conditions and notes go to the callbacks of `reading`."""
    if spec.score:
        wanted, advice = [spec.score.column], ""
    else:
        inputs = (key for field in ("r1", "h", "N") for key in FIELDS[field].columns)
        wanted = list(dict.fromkeys(["errors", "r1", *_NAME_COLUMNS, *inputs]))
        advice = _NAME_THE_SCORES
    with open_table(spec.path, wanted, reading, numbered=bool(spec.score), advice=advice) as table:
        if spec.score:
            score_checks.check_metric_name(table, spec.score.column)
        loader = _Loader(table, spec)
        if not spec.score:
            _note_missing_h(loader)
        rows = _drop_unscored(table, _load_rows(loader))
    sizes = _sample_sizes(table, spec, rows)
    _check_scores(loader, rows, sizes)
    if spec.score and not spec.score.is_accuracy:
        _penalise_failures(table, spec, rows, sizes)
    N = spec.N if sizes.size > 1 else int(sizes[0])
    names = rows.names.tolist()
    return Candidates(names, N, rows.rates, rows.h, spec.fold_size, spec.fractional, rows.can_win)
