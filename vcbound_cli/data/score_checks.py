"""Check that the scores of a table are what the bound assumes: shares of errors on N examples."""

from __future__ import annotations

import re

import numpy as np

from ..errors import InputError, quote
from ..evidence.contest import contenders
from ..numerics.arrays import Array
from ..table.reader import Table
from ..table.records import column_key
from .rates import agree
from .score_columns import PER_EXAMPLE_REMEDY, Score, ScoredRows

COUNTS_REMEDY = "use vcbound holdout --predictions FILE --label COLUMN --count COLUMN"
_OTHER_METRICS = {
    "an AUC": r"(?:roc|pr)?auc|auroc|aucroc|aupr?c|aupr|aucpr|roc|average_precision",
    "an F1": r"(?:macro|micro|weighted)?f_?(?:1|beta|score|measure)(?:score)?|dice",
    "a balanced accuracy": r"bal(?:anced)?_?acc(?:uracy)?",
    "another kind of metric": r"precision|mcc|matthews|kappa|m?iou|map|ndcg|mrr|bleu|rouge|r2",
}
_COUNT_KEYS = {"n", "count", "counts", "freq", "frequency"}
_TRUTH_KEYS = {"actual", "truth", "true", "label", "reference", "observed", "y", "y_true"}
_PREDICTION_KEYS = {"guess", "pred", "predicted", "prediction", "y_pred"}
_EXAMPLE_KEY = re.compile(r"(?:doc|item|question|example|sample|problem|instance|task)(?:[._]?id)?")


def check_metric_name(table: Table, column: str) -> None:
    """State that the bound does not apply if the column is named like an AUC, an F1 or the like."""
    key = column_key(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", column))
    for metric, pattern in _OTHER_METRICS.items():
        if re.search(rf"(?<![a-z])(?:{pattern})(?![a-z0-9])", f"{key} {column_key(column)}"):
            text = (
                f"The bound does not apply to {quote(column)} if it is {metric}, as its name says. "
                "It holds only for a plain accuracy or error rate; for other metrics, see "
                "vcbound holdout --metric."
            )
            table.note(text)  # So that it comes before any table, and not only below it.
            table.condition(text)
            return
    if re.search(r"(?<![a-z])(?:recall|sensitivity|specificity|[ft][pn]r)(?![a-z])", key):
        table.condition(
            f"The bound applies to {quote(column)} only if it is the rate within one class, and -N "
            "counts the examples of that class alone."
        )


def refuse_table_of_counts(table: Table, score: Score | None) -> None:
    """Refuse a confusion table: a true label, a prediction, and how often the pair occurred."""
    keys = set(table.keys)
    has_score = column_key(score.column) not in _COUNT_KEYS if score else False
    if not has_score and keys & _COUNT_KEYS and keys & (_TRUTH_KEYS | _PREDICTION_KEYS):
        raise InputError(
            f"{table.name}: looks like a table of counts, whose rows are not candidates; "
            f"{COUNTS_REMEDY}"
        )


def check_for_example_log(table: Table, rows: ScoredRows, N: int, *, names_models: bool) -> None:
    """Refuse a log with a row for each example, whose scores are all 0 or 1.

    Real candidates can have such scores too, so a table with no other sign of a log is answered,
    with a condition. `names_models` says that the rows' names come from a column of model names.
    """
    rates, are_counts = rows.rates[rows.can_win, 0], not rows.rounding.any()
    worst = 1 / N if are_counts else 1
    if N == 1 or rates.size < 2 or not ((rates == 0) | (rates == worst)).all():
        return
    lists_models = (
        names_models
        and len(set(rows.names.tolist())) == len(rows)
        and len(rows) % N != 0
        and not any(map(_EXAMPLE_KEY.fullmatch, table.keys))
    )
    looks_like_log = rates.size > 2 and not lists_models
    if looks_like_log and not are_counts and rates.min() < rates.max():
        raise InputError(
            f"{table.name}: every score is 0 or 1, so its rows look like examples and not like "
            f"candidates; {PER_EXAMPLE_REMEDY}"
        )
    if looks_like_log or not are_counts:
        table.condition(
            f"{table.name}: every score is 0 or 1, and each row is taken for a model that was "
            f"scored on {N} examples; if the rows are examples, {PER_EXAMPLE_REMEDY}"
        )


def check_digits(table: Table, column: str, rows: ScoredRows, sizes: Array) -> None:
    """State a condition if rounding can hide an error of a row that may win."""
    rows = rows.take(rows.can_win)
    means = rows.rates.mean(axis=1)
    # The setting with the least bound need not have quite the least mean over the folds.
    is_close = means <= means.min() + 1 / sizes.min()
    deciding = contenders(means, rows.h) if sizes.size == 1 else is_close
    if (rows.rounding[deciding] > 1 / sizes).any():
        table.condition(
            f"{table.name}: the best score in {quote(column)} has too few digits to fix a count of "
            "errors, and is taken as exact; if it was rounded, give more digits or counts"
        )


def check_whole_counts(table: Table, column: str, rows: ScoredRows, N: int) -> None:
    """State a condition if a score is no whole count of errors, however it was rounded."""
    r = rows.rates[:, 0]
    is_fractional = rows.can_win & ~agree(r, rows.rounding[:, 0], np.rint(r * N), N)
    if is_fractional.any():
        remedy = "" if rows.h.any() else "; for means of a loss from 0 to 1, give --fractional"
        table.condition(
            f"{table.name}, row {rows.lines[is_fractional.argmax()]}: {quote(column)} is no whole "
            f"count of errors among {N} examples. The bound holds only if each example is right or "
            f"wrong: check -N{remedy}"
        )


def check_percentages(table: Table, score: Score, rows: ScoredRows) -> None:
    """Warn if scores that were declared as percentages all lie between 0 and 1."""
    scores = 1 - rows.rates if score.is_accuracy else rows.rates
    if score.percent and scores.max() <= 0.01 + 1e-12:
        table.condition(
            f"{table.name}: no score is above 1%; if they are shares, leave out --percent"
        )
