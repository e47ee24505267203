"""The tables that scikit-learn writes for a cross-validation.

A search's `cv_results_` has a row for each setting and a column for each fold. The output of
`cross_validate` has a row for each fold.
"""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np

from ..errors import FieldError, InputError, quote
from ..numerics.arrays import Array
from ..table.reader import Block, Table
from ..table.records import column_key
from .score_columns import Score, ScoredRows, error_rates, score_rounding

_SPLIT = re.compile(r"split([0-9]+)_test_(.+)")
_TEST_SCORE = re.compile(r"(?:mean|split[0-9]+)_test_(.+)")
# A score of 0 is put down to a failed fit if it had less than this chance of arising honestly.
_IMPLAUSIBLE = 1e-4


def has_splits(table: Table) -> bool:
    """Return whether the table has the columns split0_test_..., as a search's results do."""
    return any(map(_SPLIT.fullmatch, table.keys))


def has_fold_rows(table: Table, score: Score | None) -> bool:
    """Return whether the scores and the columns beside them are as `cross_validate` names them."""
    is_fold_score = score is not None and column_key(score.column).startswith(("test_", "train_"))
    return is_fold_score and {"fit_time", "score_time"} <= set(table.keys)


def score_columns(table: Table, score: Score) -> list[int]:
    """Return the column of scores or, for the results of a search, a column for each fold."""
    column = table.need(score.column)
    if has_fold_rows(table, score) and table.keys[column].startswith("train_"):
        rule = "was measured on the training examples; name a column test_..."
        raise FieldError(score.option, score.column, rule)
    match = _TEST_SCORE.fullmatch(table.keys[column])
    if match is None:
        if has_splits(table):
            rule = f"is not a test score of the search in {table.name}; name a column mean_test_..."
            raise FieldError(score.option, score.column, rule)
        return [column]
    if "n_resources" in table.keys:
        rule = "successive halving stops candidates by their scores, which voids the guarantee"
        raise InputError(
            f"{table.name}: {rule}; score the winner on fresh examples, with vcbound holdout"
        )
    metric = match[1]
    splits = [int(m[1]) for m in map(_SPLIT.fullmatch, table.keys) if m and m[2] == metric]
    if not splits:
        first = quote(f"split0_test_{metric}")
        rule = f"is a mean over folds, which no one model scored; save the file with {first}"
        raise FieldError(score.option, score.column, f"{rule} and the rest")
    return [table.need(f"split{fold}_test_{metric}") for fold in range(max(splits) + 1)]


def check_mean(table: Table, block: Block, score: Score, rows: ScoredRows, N: int) -> None:
    """Refuse a named column mean_test_... that is not the mean of the splits in the file."""
    column = table.need(score.column)
    if not table.keys[column].startswith("mean_test_"):
        return
    mean, folds = error_rates(table, block, column, score, strict=False), rows.rates.shape[1]
    rounding = score_rounding(block, column, percent=score.percent) + rows.rounding.mean(axis=1)
    # Old versions of scikit-learn weight the folds by their sizes, which can differ by one.
    weighting = np.ptp(rows.rates, axis=1) * folds / N
    differs = np.abs(mean - rows.rates.mean(axis=1)) > rounding + weighting + 1e-6
    if differs.any():
        i = int(differs.argmax())
        splits = "the only split" if folds == 1 else f"the {folds} splits"
        rule = f"disagrees with {splits} in its row; save the file with the scores of every split"
        raise table.fault(block.lines[i], column, block.columns[column][i], rule)


def gather_folds(table: Table, rows: ScoredRows) -> ScoredRows:
    """Turn a row for each fold into a row for each setting. A setting's rows share a name."""
    if not rows.can_win.all():
        rule = "looks like a summary of the folds; remove such rows"
        raise table.fault(int(rows.lines[rows.can_win.argmin()]), None, None, rule)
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


def find_failed_fits(rows: ScoredRows, sizes: Array) -> Array:
    """Return which error rates of 0 look like failed fits, on folds of these sizes.

    With error_score=0, scikit-learn gives a failed fit the score 0, the best of all error rates.
    """
    is_zero, means = rows.rates == 0, rows.rates.mean(axis=1)
    # A perfect fold is judged by the setting's own mean error, and a setting that is perfect on
    # every fold by the best of the other settings.
    unlikely: Array = (1 - means[:, None]) ** sizes < _IMPLAUSIBLE
    others = means[(means > 0) & rows.can_win]
    if others.size and (1 - others.min()) ** sizes.sum() < _IMPLAUSIBLE:
        unlikely[(means == 0) & ~rows.was_scored] = True
    return is_zero & unlikely
