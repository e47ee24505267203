"""A table of candidates and their scores: a leaderboard, a search, or a cross-validation.

scikit-learn's `cv_results_` has a row for each setting and a column for each fold. The output of
its `cross_validate` has a row for each fold.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, InputError
from ..evidence.contest import Candidates, fold_sizes, partition_condition
from ..inputs.case import FIELDS, QUANTITIES
from ..inputs.quantities import share
from ..numerics.arrays import Array
from ..numerics.columns import Rowwise
from ..remarks import Condition, Prominence
from ..table.cells import CellError, listed
from ..table.files import read_table
from ..table.layout import NO_HEADER_ROW
from ..table.missing import is_missing
from ..table.source import Reading
from ..table.table import Column, Table, learn_decimal_mark
from . import score_doubts
from .candidate_summaries import explain_summary, judge_summaries
from .doubts import doubt, is_vouched_for, state_what_is_vouched_for
from .rates import DISAGREES, agree, half_units, rounding_of
from .selection import selected_rows

_NAME_COLUMNS = ("name", "model", "candidate", "rule", "run", "id")
_TOOL_NAME_COLUMNS = ("params", "run_name", "tags.mlflow.runname", "run_id", "number", "epoch")
_NUMBERING_COLUMNS = ("run", "id", "run_id", "number")  # These may number folds or examples.
_FAILED_STATES = {"fail", "failed", "crashed", "killed", "error"}
_RIGHT_OR_WRONG = {"true", "false", "yes", "no", "c", "i", "pass", "fail", "correct", "incorrect"}
_SPLIT = re.compile(r"split([0-9]+)_test_(.+)")
_TEST_SCORE = re.compile(r"(?:mean|split[0-9]+)_test_(.+)")
_PERCENTAGE = share()._replace(rule="must be a percentage from 0 to 100")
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
_UNSCORED = Condition(
    "unscored-candidates",
    "{source}: left out {count} candidates that have no score",
    Prominence.EVERYWHERE,
)
_ONE_SPLIT = Condition(
    "one-split",
    "{source}: has one split, which is taken to hold {N} test examples (-N)",
    Prominence.EVERYWHERE,
)
_MEANS = Condition(
    "means-of-folds",
    "Each score is taken for the mean over all its folds, each of at least {size} examples, of a "
    "plain mean over a fold's examples.",
    Prominence.EVERYWHERE,
)
_FAILED_FITS = Condition(
    "failed-fits",
    "{source}: an error rate of 0 looks like a failed fit, and counts as 1, in {names}; if it is "
    "real, give the scores as accuracies, with --accuracy",
    Prominence.EVERYWHERE,
)
_FEW_DIGITS = Condition(
    "worst-count",
    "{source}: the scores have too few digits to fix a count of errors, so the worst count that "
    "they allow is taken; more digits or counts give a tighter bound",
    Prominence.EVERYWHERE,
)


class Score(NamedTuple):
    """The column of scores that the user named, and whether more is better in it."""

    column: str
    is_accuracy: bool
    percent: bool = False

    @property
    def option(self) -> str:
        return "accuracy" if self.is_accuracy else "error_rate"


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


@dataclass
class _Rows(Rowwise):
    """The rows of a table of candidates. Every array has an entry for each row."""

    names: Array
    rates: Array  # Error rates, NaN where missing. There is one column, or a column for each fold.
    rounding: Array  # The most that rounding can have changed each rate; 0 for a count of errors.
    h: Array
    has_failed: Array  # Another column says that the run failed.
    was_scored: Array  # Another column shows that the model was fitted and then scored.
    can_win: Array  # False for a row that may be a summary of the other rows.

    def __len__(self) -> int:
        return len(self.names)


def _has_splits(table: Table) -> bool:
    return any(map(_SPLIT.fullmatch, table.keys))


def _score_columns(table: Table, score: Score) -> list[Column]:
    """Return the column of scores or, for the results of a search, a column for each fold."""
    column = table.need(score.column)
    if (match := _TEST_SCORE.fullmatch(column.key)) is None:
        if _has_splits(table):
            rule = f"is not a test score of the search in {table.name}; name a column mean_test_..."
            raise FieldError(score.option, score.column, rule)
        return [column]
    if "n_resources" in table.keys:
        rule = "successive halving stops candidates by their scores, which voids the guarantee; "
        raise InputError(
            f"{table.name}: {rule}score the winner on fresh examples, with vcbound holdout"
        )
    splits = [int(m[1]) for m in map(_SPLIT.fullmatch, table.keys) if m and m[2] == match[1]]
    folds = range(max(splits, default=-1) + 1)
    return [table.need(f"split{fold}_test_{match[1]}") for fold in folds] or [column]


def _error_rates(column: Column, score: Score) -> Array:
    """Return a column's scores as error rates, with NaN where a score is missing."""

    def error_rate(cell: str) -> float:
        if is_missing(cell):
            return np.nan
        if cell.strip().lower() in _RIGHT_OR_WRONG:
            rule = f"is the result on one example, not a model's score; {score_doubts.PER_EXAMPLE}"
            raise FieldError("", cell, rule)
        text = column.table.numerals.plain(cell, "rate")
        in_percent = score.percent and not text.endswith("%")
        value = _PERCENTAGE.exact(text) / 100 if in_percent else share().exact(text)
        if not 0 <= value <= 1:
            rule = f"must be from 0 to {100 if in_percent else 1}"
            if 1 < value <= 100 and not score.percent:
                rule += "; for percentages give {percent}"
            raise FieldError("", cell, rule)
        return float(1 - value if score.is_accuracy else value)

    def checked(cell: str) -> float:
        try:
            return error_rate(cell)
        except FieldError as error:
            raise column.fault(column.texts().index(cell), error.rule) from None

    return column.map(checked, float)


def _numbers(table: Table, column: Column | None, field: str) -> Array:
    """Return the values of an input's column, with -1 where a row has none."""
    if column is None:
        return np.full(len(table), -1)
    cells, is_score = column.texts(), field in ("errors", "r1")
    values, _, faults = table.numerals.quantities(cells, QUANTITIES[field])
    for row in sorted(faults):
        if not is_score:  # Even a missing h: to take it for a single rule would be optimistic.
            raise column.fault(row, faults[row] + _OR_IGNORE)
        if not is_missing(cells[row]):
            raise column.fault(row, faults[row])
    return values


def _counts_or_rates(table: Table, inputs: dict[str, Column], N: int) -> tuple[Array, Array]:
    """Return the error rates in the columns `errors` and `r1`, and their rounding."""
    errors, r = (_numbers(table, inputs.get(field), field) for field in ("errors", "r1"))
    rounding = np.zeros(len(table))
    if "errors" in inputs:
        inputs["errors"].refuse(errors > N, f"cannot exceed the {N} examples")
    if "r1" in inputs:
        rounding = np.where(errors >= 0, 0, rounding_of([inputs["r1"]])[:, 0])
        if "errors" in inputs:
            agrees = agree(r, half_units(inputs["r1"].texts()), errors, N)
            inputs["r1"].refuse((errors >= 0) & (r >= 0) & ~agrees, DISAGREES)
    rates = np.where(errors >= 0, errors / N, np.where(r >= 0, r, np.nan))
    return rates[:, None], rounding[:, None]


def _check_mean(mean: Column, spec: CandidateSpec, score: Score, rows: _Rows) -> None:
    """Refuse a column mean_test_... that is not the mean of the splits in the file."""
    folds = rows.rates.shape[1]
    rounding = rounding_of([mean], percent=score.percent)[:, 0] + rows.rounding.mean(axis=1)
    # Old versions of scikit-learn weight the folds by their sizes, which can differ by one.
    weighting = np.ptp(rows.rates, axis=1) * folds / spec.N
    distance = np.abs(_error_rates(mean, score) - rows.rates.mean(axis=1))
    splits = "the only split" if folds == 1 else f"the {folds} splits"
    rule = f"disagrees with {splits} in its row; save the file with the scores of every split"
    mean.refuse(distance > rounding + weighting + 1e-6, rule)


class _Columns(NamedTuple):
    """The columns of a table of candidates, by what they are for."""

    scores: list[Column]  # One, or one for each fold.
    inputs: dict[str, Column]  # Those of errors, r1, h and N that the table has.
    name: Column | None
    others: list[Column]  # With the names.


def _find_columns(table: Table, spec: CandidateSpec) -> _Columns:
    ignored = list(map(table.need, spec.ignore))
    for column in dict.fromkeys(ignored):
        table.hide(column)
    scores = _score_columns(table, spec.score) if spec.score else []
    fields = ("h", "N") if spec.score else ("errors", "r1", "h", "N")
    found = {field: table.find(*FIELDS[field].columns) for field in fields}
    inputs = {field: column for field, column in found.items() if column and column not in scores}
    if not (
        scores := scores or [inputs[field] for field in ("r1", "errors") if field in inputs][:1]
    ):
        score_doubts.refuse_table_of_counts(table, None)
        rule = "needs a column 'errors' (counts) or 'r1' (error rates) of single models; it has"
        rule += f" {listed(table.header, 16)}{_NAME_THE_SCORES}"
        raise table.fault(table.header_line, None, None, rule)
    titles = (*_NAME_COLUMNS, *_TOOL_NAME_COLUMNS) if spec.score else _NAME_COLUMNS
    name = table.need(spec.name) if spec.name else next(filter(None, map(table.find, titles)), None)
    taken = {*ignored, *scores, *inputs.values()}
    others = [c for c in table if c not in taken and c.place not in table.rows.unreadable]
    return _Columns(scores, inputs, name, others)


def _read_rows(table: Table, columns: _Columns, spec: CandidateSpec) -> _Rows:
    learn_decimal_mark(columns.inputs.values())
    has_failed, was_scored = np.zeros((2, len(table)), bool)
    if (score := spec.score) is None:
        rates, rounding = _counts_or_rates(table, columns.inputs, spec.N)
    else:
        rates = np.column_stack([_error_rates(column, score) for column in columns.scores])
        rounding = rounding_of(columns.scores, percent=score.percent)
        for column in columns.others:
            if column.key in ("state", "status"):
                has_failed |= column.map(lambda cell: cell.strip().lower() in _FAILED_STATES)
            elif column.key in (
                "mean_score_time",
                "score_time",
            ):  # A failed fit takes no time there.
                was_scored |= column.reals()[0] > 0
    if sizes := columns.inputs.get("N"):
        N = _numbers(table, sizes, "N")
        sizes.refuse(
            (N >= 0) & (spec.N != N), "differs from {N}; all share one sample" + _OR_IGNORE
        )
    for column, own in zip(columns.scores, rates.T, strict=True):
        column.refuse(np.isnan(own) & (not spec.skip_incomplete), _NO_SCORE)
    cells = columns.name.texts() if columns.name else [""] * len(table)
    names = [
        x.strip() or f"row {line}" for x, line in zip(cells, table.lines.tolist(), strict=True)
    ]
    h = np.maximum(_numbers(table, columns.inputs.get("h"), "h"), 0)
    everyone = np.ones(len(table), bool)
    rows = _Rows(np.array(names, object), rates, rounding, h, has_failed, was_scored, everyone)
    if score and (mean := table.need(score.column)) not in columns.scores:
        _check_mean(mean, spec, score, rows)
    return rows


def _gather_folds(table: Table, rows: _Rows) -> _Rows:
    """Turn a row for each fold into a row for each setting. A setting's rows share a name."""
    table.remarks.note(
        f"{table.name}: is read as the output of cross_validate, with a row for each fold"
    )
    if not rows.can_win.all():
        raise InputError(
            f"{table.name}: has a row that looks like a summary of the folds; remove it"
        )
    settings = defaultdict(list)
    for i, name in enumerate(rows.names.tolist()):
        settings[name].append(i)
    if len(set(map(len, settings.values()))) > 1:
        raise InputError(
            f"{table.name}: looks like the output of cross_validate, with a row for each fold, but "
            "its models have different numbers of rows; give every fold of every model"
        )
    places = np.array(list(settings.values()))
    return rows.take(places[:, 0]).replace(
        rates=rows.rates[places, 0],
        rounding=rows.rounding[places, 0],
        has_failed=rows.has_failed[places].any(axis=1),
        was_scored=rows.was_scored[places].all(axis=1),
    )


def _failed_fits(column: Column, rows: _Rows, sizes: Array, is_cross_validation: bool) -> Array:
    """Return which error rates of 0 look like failed fits, which error_score=0 scores so."""
    unlikely, means = np.repeat(rows.has_failed[:, None], sizes.size, 1), rows.rates.mean(axis=1)
    if is_cross_validation:
        # A perfect fold is judged by the setting's own mean error, and a setting that is perfect on
        # every fold by the best of the other settings.
        unlikely |= (1 - means[:, None]) ** sizes < _IMPLAUSIBLE
        others, is_unproven = means[(means > 0) & rows.can_win], (means == 0) & ~rows.was_scored
        if others.size and (1 - others.min()) ** sizes.sum() < _IMPLAUSIBLE:
            unlikely[is_unproven] = True
        elif (is_unproven & rows.can_win & ~rows.has_failed).any():
            finding = (
                "is 0 on every split of a setting, as it is for a failed fit; keep the column "
            )
            doubt(column, finding + "of times for scoring, or give accuracies with {accuracy}")
    failed = unlikely & (rows.rates == 0)
    if failed.any():
        names = listed(rows.names[failed.any(axis=1)].tolist())
        column.table.remarks.condition(_FAILED_FITS.about(source=column.table.name, names=names))
    return failed


def _scored_candidates(
    table: Table, columns: _Columns, spec: CandidateSpec, are_folds: bool, names_models: bool
) -> _Rows:
    """Return a row for each candidate that has a score, with summaries left out or barred."""
    try:
        rows = _read_rows(table, columns, spec)
    except CellError as fault:
        raise explain_summary(fault, columns.others, columns.name) from None
    unit = spec.N if "errors" in columns.inputs else 1
    unit = 100 if spec.score and spec.score.percent else unit
    scores = 1 - rows.rates if spec.score and spec.score.is_accuracy else rows.rates
    rows.can_win, kept = judge_summaries(
        columns.others, columns.name, rows.rates, scores, rows.rounding, unit, are_folds=are_folds
    )
    rows = rows.take(kept)
    if are_folds:
        if not names_models:
            rows.names.fill("the only setting")
        rows = _gather_folds(table, rows)
    unscored = np.isnan(rows.rates.sum(axis=1))
    if not (rows.can_win & ~unscored).any():
        cause = "" if unscored.all() else ", only summaries; give a row for each model"
        raise InputError(f"{table.name}: has no candidate with a score{cause}")
    if unscored.any():
        table.remarks.condition(_UNSCORED.about(source=table.name, count=unscored.sum()))
    return rows.take(~unscored)


def candidates_of(table: Table, spec: CandidateSpec) -> Candidates:
    """Return the candidates in a table, once every doubt about their scores is settled."""
    columns, score = _find_columns(table, spec), spec.score
    column = table.need(score.column) if score else columns.scores[0]
    if score:
        score_doubts.refuse_table_of_counts(table, column)
        score_doubts.check_meaning(column, percent=score.percent)
    score_doubts.check_other_columns(table, columns.others, spec.epsilon, spec.growth)
    name, has_splits = columns.name, bool(score) and _has_splits(table)
    names_models = name is not None and bool(spec.name or name.key not in _NUMBERING_COLUMNS)
    is_of_folds = column.key.startswith("test_") and {"fit_time", "score_time"} <= set(table.keys)
    is_named_once = name is not None and names_models and len(name.distinct()) == len(table)
    are_folds = is_of_folds and not is_named_once
    is_cross_validation = (
        are_folds
        or (has_splits and column not in columns.scores)
        or bool(_SPLIT.fullmatch(column.key))
    )
    is_means = spec.fold_size is not None and not is_cross_validation
    if is_means and "errors" in columns.inputs:
        raise FieldError("fold_size", spec.fold_size, "needs rates, and not counts of errors")
    if not (is_cross_validation or is_means) and (
        is_of_folds or _has_splits(table) or _TEST_SCORE.fullmatch(column.key)
    ):
        finding = "looks like a mean over folds, which no one model scored; give the size of the "
        finding += "smallest fold as {fold_size}, or for a tighter bound, the score of each fold"
        doubt(column, finding + (" with {accuracy} mean_test_score" if _has_splits(table) else ""))

    rows = _scored_candidates(table, columns, spec, are_folds, names_models)
    sizes = fold_sizes(spec.N, rows.rates.shape[1], spec.fold_size)
    if sizes.size > 1:
        table.remarks.condition(partition_condition(spec.N, sizes.size, spec.fold_size))
    elif is_means:
        table.remarks.condition(_MEANS.about(size=spec.fold_size))
    elif is_cross_validation and spec.fold_size is None:
        table.remarks.condition(_ONE_SPLIT.about(source=table.name, N=spec.N))
    if sizes.size == 1:
        winners = rows.take(rows.can_win)
        score_doubts.check_for_examples(
            column, winners.rates, winners.rounding, spec.N, name if names_models else None
        )
    rounding = np.zeros_like(rows.rates) if is_vouched_for(column) else rows.rounding
    best, worst = np.maximum(rows.rates - rounding, 0), np.minimum(rows.rates + rounding, 1)
    worst = np.where(rounding > 0, np.round(worst, 15), worst)
    if not (spec.fractional or is_means):
        fewest, most = score_doubts.possible_counts(rows.rates, rounding, sizes)
        if spec.fold_size is None or sizes.size == 1:
            scored = rows.take(rows.can_win)
            score_doubts.check_counts(column, scored.rates, scored.rounding, sizes)
        # Splits may be larger than `fold_size`, unless all their scores are counts at that size.
        fits = (fewest <= most) & (spec.fold_size is None or (fewest <= most)[rows.can_win].all())
        best, worst = np.where(fits, fewest / sizes, best), np.where(fits, most / sizes, worst)
        if (most > fewest)[rows.can_win].any():
            table.remarks.condition(_FEW_DIGITS.about(source=table.name))
    if score and not score.is_accuracy:
        worst[_failed_fits(column, rows, sizes, is_cross_validation)] = 1
    N = int(sizes[0]) if is_cross_validation and sizes.size == 1 else spec.N
    fold_size = spec.fold_size if is_means or sizes.size > 1 else None
    names = rows.names.tolist()
    return Candidates(names, N, worst, rows.h, fold_size, spec.fractional, rows.can_win, best)


def read_candidates(spec: CandidateSpec, reading: Reading) -> Candidates:
    """Read the candidates in a file."""
    if spec.score:
        wanted, advice = [spec.score.column], NO_HEADER_ROW
    else:
        inputs = (key for field in ("r1", "h", "N") for key in FIELDS[field].columns)
        wanted = list(dict.fromkeys(["errors", "r1", *_NAME_COLUMNS, *inputs]))
        advice = _NAME_THE_SCORES
    table = read_table(spec.path, wanted, reading, advice=advice)
    state_what_is_vouched_for([table])
    scores = filter(None, map(table.find, [spec.score.column] if spec.score else ["errors", "r1"]))
    (kept,) = selected_rows([table], list(scores))
    return candidates_of(table if kept is None else table.take(np.flatnonzero(kept)), spec)
