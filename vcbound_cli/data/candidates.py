"""A table of candidates and their scores: a leaderboard, a search, or a cross-validation.

scikit-learn's `cv_results_` has a row for each setting and a column for each fold. The output of
its `cross_validate` has a row for each fold.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError
from ..evidence.contest import Candidates, fold_sizes, partition_condition
from ..inputs.case import FIELDS, QUANTITIES
from ..inputs.quantities import share
from ..numerics.arrays import Array
from ..remarks import shown_everywhere
from ..table.cells import CellError, is_missing, listed
from ..table.delimited import NO_HEADER_ROW
from ..table.files import read_table
from ..table.source import Reading
from ..table.table import Column, Table, learn_decimal_mark
from . import score_doubts
from .doubts import doubt, is_vouched_for, state_what_is_vouched_for
from .score_doubts import DISAGREES, agree, half_units, rounding_of
from .selection import selected_rows
from .summaries import is_summary, judge_summaries

_NAME_COLUMNS = ("name", "model", "candidate", "rule", "run", "id")
_TOOL_NAME_COLUMNS = ("params", "run_name", "tags.mlflow.runname", "run_id", "number", "epoch")
_NUMBERING_COLUMNS = ("run", "id", "run_id", "number")  # These may number folds or examples.
_FAILED_STATE = re.compile(r"(?i)\s*(fail|failed|crashed|killed|error)\s*")
_RIGHT_OR_WRONG = {"true", "false", "yes", "no", "c", "i", "pass", "fail", "correct", "incorrect"}
_SPLIT = re.compile(r"split([0-9]+)_test_(.+)")
_TEST_SCORE = re.compile(r"(?:mean|split[0-9]+)_test_(.+)")
# A score of 0 is put down to a failed fit if it had less than this chance of arising honestly.
_IMPLAUSIBLE = 1e-4
_NAME_THE_SCORES = (
    ". Name the column of scores with {accuracy} or {error_rate}, and add {percent} for 0 to 100. "
    "If the rows are examples or counts of examples, use vcbound holdout with --correct or --count"
)
_OR_IGNORE = ", or {ignore} it if it means something else"
_NO_SCORE = (
    "is blank or a missing value; every candidate that was tried needs its score. For runs that "
    "failed before they were scored, give {skip_incomplete}"
)
_UNSCORED = shown_everywhere(
    "unscored-candidates", "{source}: left out {count} candidates that have no score"
)
_ONE_SPLIT = shown_everywhere(
    "one-split", "{source}: has one split, which is taken to hold {N} test examples (-N)"
)
_MEANS = shown_everywhere(
    "means-of-folds",
    "Each score is taken for the mean over all its folds, each of at least {size} examples, of a "
    "plain mean over a fold's examples.",
)
_FAILED_FITS = shown_everywhere(
    "failed-fits",
    "{source}: an error rate of 0 looks like a failed fit, and counts as 1, in {names}; if it is "
    "real, give the scores as accuracies, with --accuracy",
)
_FEW_DIGITS = shown_everywhere(
    "worst-count",
    "{source}: the scores have too few digits to fix a count of errors, so the worst count that "
    "they allow is taken; more digits or counts give a tighter bound",
)


class Score(NamedTuple):
    """The column of scores that the user named, and whether more is better in it."""

    column: str
    is_accuracy: bool
    percent: bool = False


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
    fold_size: int | None = None  # None: any folds partition the N examples.
    fractional: bool = False  # The scores are means of a loss in [0, 1], not shares of errors.


class _Columns(NamedTuple):
    """The columns of a table of candidates, by what they are for."""

    named: Column  # The column of scores that the user named, or else `r1` or `errors`.
    scores: list[Column]  # That column, or for the results of a search, one for each fold.
    inputs: dict[str, Column]  # Those of errors, r1, h and N that the table has.
    name: Column | None
    others: list[Column]  # With the names.


def _split_columns(table: Table, score: Score) -> list[Column]:
    """Return the column of each fold, if the table is the result of a search."""
    match = _TEST_SCORE.fullmatch(table.need(score.column).key)
    splits = list(filter(None, map(_SPLIT.fullmatch, table.keys)))
    if splits and not match:
        rule = f"is not a test score of the search in {table.name}; name a column mean_test_..."
        raise FieldError("accuracy" if score.is_accuracy else "error_rate", score.column, rule)
    if match and "n_resources" in table.keys:
        rule = "successive halving stops candidates by their scores, which voids the guarantee; "
        raise CellError(table.name, rule + "score the winner afresh, with vcbound holdout")
    metric = match[1] if match else ""
    last = max((int(split[1]) for split in splits if split[2] == metric), default=-1)
    return [table.need(f"split{fold}_test_{metric}") for fold in range(last + 1)]


def _find_columns(table: Table, spec: CandidateSpec) -> _Columns:
    ignored, score = dict.fromkeys(map(table.need, spec.ignore)), spec.score
    for column in ignored:
        table.hide(column)
    scores = (_split_columns(table, score) or [table.need(score.column)]) if score else []
    fields = ("h", "N") if score else ("errors", "r1", "h", "N")
    found = {field: table.find(*FIELDS[field].columns) for field in fields}
    inputs = {field: column for field, column in found.items() if column and column not in scores}
    named = table.need(score.column) if score else inputs.get("r1", inputs.get("errors"))
    score_doubts.refuse_table_of_counts(table, named)
    if named is None:
        rule = "needs a column 'errors' (counts) or 'r1' (error rates) of single models; it has"
        raise CellError(table.name, f"{rule} {listed(table.header, 16)}{_NAME_THE_SCORES}")
    titles = (*_NAME_COLUMNS, *_TOOL_NAME_COLUMNS) if score else _NAME_COLUMNS
    name = table.need(spec.name) if spec.name else next(filter(None, map(table.find, titles)), None)
    taken = {*ignored, *scores, *inputs.values()}
    others = [c for c in table if c not in taken and c.place not in table.rows.unreadable]
    return _Columns(named, scores or [named], inputs, name, others)


def _error_rates(column: Column, score: Score) -> Array:
    """Return a column's scores as error rates, with NaN where a score is missing."""

    def error_rate(cell: str) -> float:
        if is_missing(cell):
            return np.nan
        text = column.table.numerals.plain(cell, "rate")
        scale = 100 if score.percent and not text.endswith("%") else 1
        rule = f"must be a number from 0 to {scale}"
        if text.lower() in _RIGHT_OR_WRONG:
            rule = f"is the result on one example, not a model's score; {score_doubts.PER_EXAMPLE}"
        with suppress(FieldError):
            if 0 <= (value := share().exact(text) / scale) <= 1:
                return float(1 - value if score.is_accuracy else value)
            if 1 < value <= 100 and not score.percent:
                rule += "; for percentages give {percent}"
        raise column.fault(column.texts().index(cell), rule)

    return column.map(error_rate, float)


def _input(columns: _Columns, field: str) -> Array:
    """Return the values of an input's column, with -1 where a row has none."""
    if (column := columns.inputs.get(field)) is None:
        return np.full(len(columns.named), -1)
    quantity = QUANTITIES[field]
    if field in ("h", "N"):  # To take a missing h for a single rule would be optimistic.
        quantity = quantity._replace(rule=quantity.rule + _OR_IGNORE)
        column.refuse(column.map(lambda cell: cell.strip() and is_missing(cell)), quantity.rule)
    return column.quantities(quantity)


def _read_rates(columns: _Columns, spec: CandidateSpec) -> tuple[Array, Array]:
    """Return the error rates, NaN where missing, and the most that rounding can have changed them.

    Both have a column for each fold. A count of errors has no rounding.
    """
    inputs, N, named = columns.inputs, spec.N, columns.named
    if score := spec.score:
        rates = np.column_stack([_error_rates(column, score) for column in columns.scores])
        rounding = rounding_of(columns.scores, percent=score.percent)
        if named not in columns.scores:
            slack = rounding_of([named], percent=score.percent)[:, 0] + rounding.mean(axis=1)
            # Old versions of scikit-learn weight the folds by their sizes, which can differ by one.
            slack += np.ptp(rates, axis=1) * rates.shape[1] / N + 1e-6
            rule = "disagrees with the splits in its row; save the scores of every split"
            named.refuse(np.abs(_error_rates(named, score) - rates.mean(axis=1)) > slack, rule)
        return rates, rounding
    errors, r = _input(columns, "errors"), _input(columns, "r1")
    inputs.get("errors", named).refuse(errors > N, f"cannot exceed the {N} examples")
    if (both := (errors >= 0) & (r >= 0)).any():
        named.refuse(both & ~agree(r, half_units(named.texts()), errors, N), DISAGREES)
    rates = np.where(errors >= 0, errors / N, np.where(r >= 0, r, np.nan))[:, None]
    return rates, np.where(errors[:, None] >= 0, 0.0, rounding_of([named]))


def _checked_rates(columns: _Columns, spec: CandidateSpec) -> tuple[Array, Array]:
    """Return `_read_rates`. A bad cell in a row that is labelled as a summary is blamed on that."""
    try:
        learn_decimal_mark(columns.inputs.values())
        rates, rounding = _read_rates(columns, spec)
        differs = ~np.isin(_input(columns, "N"), (-1, spec.N))
        rule = "differs from {N}; all share one sample" + _OR_IGNORE
        columns.inputs.get("N", columns.named).refuse(differs, rule)
        for column, own in zip(columns.scores, rates.T, strict=True):
            column.refuse(np.isnan(own) & (not spec.skip_incomplete), _NO_SCORE)
    except CellError as fault:
        row = int((columns.named.lines == fault.line).argmax())
        labels = [c.cell(row) for c in columns.others if c is columns.name or c.place == 0]
        if words := listed(list(filter(is_summary, labels))):
            remedy = f"the row {words} looks like a summary; remove such rows"
            fault.rule = f"{remedy}. If it is a model, this cell {fault.rule}"
        raise
    return rates, rounding


def _rows_by_setting(table: Table, names: Array, can_win: Array, kept: Array) -> Array:
    """Return the rows of each setting, in a table with a row for each fold. They share a name."""
    table.remarks.note(f"{table.name}: is read as cross_validate's output, a row for each fold")
    if not can_win[kept].all():
        raise CellError(table.name, "has a row that looks like a summary of the folds; remove it")
    settings: dict[str, list[int]] = {}
    for row in np.flatnonzero(kept).tolist():
        settings.setdefault(names[row], []).append(row)
    if len(set(map(len, settings.values()))) > 1:
        rule = "has more folds for some models than for others; give every fold of every model"
        raise CellError(table.name, rule)
    return np.array(list(settings.values()))


def _failed_fits(
    columns: _Columns, rows: Array, rates: Array, can_win: Array, sizes: Array | None
) -> Array:
    """Return which error rates of 0 look like failed fits, which error_score=0 scores so.

    `rows` are the table's rows for each candidate, and `sizes` those of a cross-validation's folds.
    """
    has_failed, was_scored = np.zeros((2, len(rates)), bool)
    for column in columns.others:
        if column.key in ("state", "status"):
            has_failed |= column.map(_FAILED_STATE.fullmatch)[rows].any(axis=1)
        elif column.key in ("mean_score_time", "score_time"):  # A failed fit takes no time there.
            was_scored |= (column.reals()[0][rows] > 0).all(axis=1)
    unlikely, means = has_failed[:, None], rates.mean(axis=1)
    if sizes is not None:
        # A perfect fold is judged by the setting's own mean error, and a setting that is perfect on
        # every fold by the best of the other settings.
        unlikely = unlikely | ((1 - means[:, None]) ** sizes < _IMPLAUSIBLE)
        others, is_unproven = means[(means > 0) & can_win], (means == 0) & ~was_scored
        if others.size and (1 - others.min()) ** sizes.sum() < _IMPLAUSIBLE:
            unlikely[is_unproven] = True
        elif (is_unproven & can_win & ~has_failed).any():
            finding = "is 0 on every split of a setting, as it is for a failed fit; keep the column"
            doubt(columns.named, finding + " of times for scoring, or give {accuracy}")
    return unlikely & (rates == 0)


def _check_folds(column: Column, spec: CandidateSpec, folds: int, has_folds: bool) -> None:
    """State how the examples are taken to be divided, and refuse means over unknown folds."""
    table = column.table
    is_search = _TEST_SCORE.fullmatch(column.key) or any(map(_SPLIT.fullmatch, table.keys))
    if folds > 1:
        table.remarks.condition(partition_condition(spec.N, folds, spec.fold_size))
    elif has_folds and spec.fold_size is None:
        table.remarks.condition(_ONE_SPLIT.about(source=table.name, N=spec.N))
    elif spec.fold_size is not None and not has_folds:
        table.remarks.condition(_MEANS.about(size=spec.fold_size))
    elif not has_folds and (is_search or _is_cross_validate(column)):
        finding = "looks like a mean over folds, which no one model scored; give the size of the "
        doubt(column, finding + "smallest fold as {fold_size}, or save the score of each fold")


def _is_cross_validate(column: Column) -> bool:
    return column.key.startswith("test_") and {"fit_time", "score_time"} <= set(column.table.keys)


def _best_and_worst(
    column: Column, rates: Array, rounding: Array, can_win: Array, spec: CandidateSpec, sizes: Array
) -> tuple[Array, Array]:
    """Return the best and the worst rates that the digits allow, in tests of these sizes."""
    reach = np.zeros_like(rates) if is_vouched_for(column) else rounding
    best, worst = np.maximum(rates - reach, 0), np.minimum(rates + reach, 1)
    worst = np.where(reach > 0, np.round(worst, 15), worst)
    if not sizes.size:  # The scores are no shares of errors.
        return best, worst
    fewest, most = score_doubts.possible_counts(rates, reach, sizes)
    if spec.fold_size is None or sizes.size == 1:
        score_doubts.check_counts(column, rates[can_win], rounding[can_win], sizes)
    if (most > fewest)[can_win].any():
        column.table.remarks.condition(_FEW_DIGITS.about(source=column.table.name))
    # Splits may be larger than `fold_size`, unless all their scores are counts at that size.
    fits = (fewest <= most) & (spec.fold_size is None or (fewest <= most)[can_win].all())
    return np.where(fits, fewest / sizes, best), np.where(fits, most / sizes, worst)


def _candidates(table: Table, spec: CandidateSpec) -> Candidates:
    """Return the candidates in a table, once every doubt about their scores is settled."""
    column, scores, inputs, name, others = columns = _find_columns(table, spec)
    if score := spec.score:
        score_doubts.check_meaning(column, percent=score.percent)
    score_doubts.check_other_columns(table, others, spec.epsilon, spec.growth)
    if spec.fold_size is not None and "errors" in inputs:
        raise FieldError("fold_size", spec.fold_size, "needs rates, and not counts of errors")
    rates, rounding = _checked_rates(columns, spec)
    cells = zip(name.texts() if name else [""] * len(table), table.lines.tolist(), strict=True)
    names = np.array([cell.strip() or f"row {line}" for cell, line in cells], object)

    models = name if name and (spec.name or name.key not in _NUMBERING_COLUMNS) else None
    are_folds = _is_cross_validate(column) and not (models and len(set(names)) == len(table))
    unit = spec.N if "errors" in inputs else 100 if score and score.percent else 1
    are_accuracies = score is not None and score.is_accuracy
    can_win, kept = judge_summaries(others, name, rates, rounding, unit, are_accuracies, are_folds)
    rows = np.flatnonzero(kept)[:, None]  # The table's rows for each candidate.
    if are_folds:
        names = names if models else np.full(len(table), "the only setting", object)
        rows = _rows_by_setting(table, names, can_win, kept)
    unscored = np.isnan(rates[rows]).any(axis=(1, 2))
    if not can_win[rows[~unscored]].any():
        cause = "" if unscored.all() else ", only summaries; give a row for each model"
        raise InputError(f"{table.name}: has no candidate with a score{cause}")
    if unscored.any():
        table.remarks.condition(_UNSCORED.about(source=table.name, count=unscored.sum()))
    rows = rows[~unscored]
    rates, rounding = rates[rows].reshape(len(rows), -1), rounding[rows].reshape(len(rows), -1)
    names, can_win, h = (x[rows[:, 0]] for x in (names, can_win, _input(columns, "h").clip(0)))

    sizes = fold_sizes(spec.N, rates.shape[1], spec.fold_size)
    has_folds = are_folds or bool(_SPLIT.fullmatch(scores[0].key))
    is_means = spec.fold_size is not None and not has_folds
    _check_folds(column, spec, sizes.size, has_folds)
    if sizes.size == 1:
        score_doubts.check_for_examples(column, rates[can_win], rounding[can_win], spec.N, models)
    counted = sizes[:0] if spec.fractional or is_means else sizes
    best, worst = _best_and_worst(column, rates, rounding, can_win, spec, counted)
    if score and not are_accuracies:
        failed = _failed_fits(columns, rows, rates, can_win, sizes if has_folds else None)
        worst[failed] = 1
        if words := listed(names[failed.any(axis=1)].tolist()):
            table.remarks.condition(_FAILED_FITS.about(source=table.name, names=words))
    N = int(sizes[0]) if has_folds and sizes.size == 1 else spec.N
    fold_size = spec.fold_size if is_means or sizes.size > 1 else None
    return Candidates(names.tolist(), N, worst, h, fold_size, spec.fractional, can_win, best)


def read_candidates(spec: CandidateSpec, reading: Reading) -> Candidates:
    """Read the candidates in a file."""
    scores = [spec.score.column] if spec.score else ["errors", "r1"]
    inputs = (key for field in ("r1", "h", "N") for key in FIELDS[field].columns)
    wanted = scores if spec.score else list(dict.fromkeys([*scores, *_NAME_COLUMNS, *inputs]))
    advice = NO_HEADER_ROW if spec.score else _NAME_THE_SCORES
    table = read_table(spec.path, wanted, reading, advice)
    state_what_is_vouched_for([table])
    kept = selected_rows(table, list(filter(None, map(table.find, scores))))
    return _candidates(table if kept.all() else table.take(np.flatnonzero(kept)), spec)
