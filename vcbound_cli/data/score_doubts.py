"""How precisely scores are written, and whether they are shares of errors on N new examples."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np

from ..complexity.named import named_class
from ..errors import FieldError, InputError, quote
from ..inputs.case import FIELDS, PARAMETERS, QUANTITIES
from ..inputs.quantities import log_class_size
from ..numerics.arrays import Array, Real
from ..table.cells import column_key, listed, normalized
from ..table.table import Column, Table
from .doubts import doubt, typed

DISAGREES = "disagrees with the count of errors in the same row; mend one, or leave it blank"
_RATE = re.compile(r"[+-]?[0-9]*(?:[.,]([0-9]*))?(?:[eE]([+-]?[0-9]{1,4}))?\s*(%?)")
PER_EXAMPLE = (
    "use vcbound holdout --predictions FILE --correct COLUMN, with --name and --id if the file "
    "holds several models"
)
_OTHER_METRICS = {
    "an AUC": r"(?:roc|pr)?auc|auroc|aucroc|aupr?c|aupr|aucpr|roc|average_precision",
    "an F1": r"(?:macro|micro|weighted)?f_?(?:1|beta|score|measure)(?:score)?|dice",
    "a balanced accuracy": r"bal(?:anced)?_?acc(?:uracy)?",
    "a rate within one class": r"recall|sensitivity|specificity|[ft][pn]r",
    "another kind of metric": r"precision|prec|mcc|matthews|kappa|m?iou|map|ndcg|mrr|bleu|rouge|r2",
}
_METRIC_COLUMNS = ("eval_metric", "metric", "scoring", "scorer", "metric_name")
_COUNT_KEYS = {"n", "count", "counts", "freq", "frequency"}
_LABEL_KEYS = {"actual", "truth", "true", "label", "reference", "observed", "y", "y_true"}
_LABEL_KEYS |= {"guess", "pred", "predicted", "prediction", "y_pred"}
_EXAMPLE_KEY = re.compile(r"(?:doc|item|question|example|sample|problem|instance|task)(?:[._]?id)?")
_FIELD_OF_KEY = {key: name for name, field in FIELDS.items() for key in field.columns}
# A column with the name of such an input is as likely to hold the models' own hyperparameter.
_UNUSED = {*PARAMETERS, "tune_at", *(name for name in FIELDS if FIELDS[name].gives == "complexity")}
_CLASS_FIELDS = ("class_size", "rule_class", "capacity")
_ADAPTIVE = (
    "shows an Optuna search, which by default proposes or prunes candidates by their scores; score "
    "the winner afresh, with vcbound holdout. A grid or a random search without pruning is covered"
)
_GIVE_H = (
    "replace the column by 'h', each family's VC dimension (at most log2 of its size), or {ignore} "
    "it if each row is one fixed model"
)


def _half_unit(cell: str, percent: bool = False) -> float:
    """Return half a unit of a rate's last digit, or 0 for an exact fraction such as 1/3."""
    if not (cell.strip() and (match := _RATE.fullmatch(normalized(cell)))):
        return 0.0
    places = len(match[1] or "") - int(match[2] or 0) + (2 if percent or match[3] else 0)
    return 0.5 * 10.0 ** -min(max(places, 0), 300)


def half_units(cells: Sequence[str]) -> Array:
    """Return the most by which each rate may differ from another column that gives the same rate.

    Programs drop trailing zeros, so 0.2 is read as 0.20, and a bare 0 or 1 is exact.
    """
    halves = {cell: _half_unit(cell) for cell in set(cells)}
    values = np.fromiter(map(halves.__getitem__, cells), float, len(cells))
    return np.where(values == 0.5, 0, np.minimum(values, 0.005))


def rounding_of(columns: Sequence[Column], *, percent: bool = False) -> Array:
    """Return the most that rounding can have changed each score, with a column for each column.

    Programs drop trailing zeros, so it is judged by the longest cell.
    """
    half_unit = partial(_half_unit, percent=percent)
    halves = np.column_stack([column.map(half_unit, float) for column in columns])
    return np.where(halves > 0, halves.min(where=halves > 0, initial=0.5), 0)


def noise(N: Real) -> Array:
    """Return how far floating-point arithmetic, even in 32 bits, may have moved a share of N."""
    return np.minimum(1e-7, 0.01 / N)


def agree(r: Array, half_unit: Real, errors: Array, N: Real) -> Array:
    """Return where the rate r equals errors / N, up to its rounding and floating-point noise."""
    return np.abs(r - errors / N) <= half_unit + noise(N)


def _other_metric(name: str) -> str | None:
    words = f"{column_key(re.sub(r'(?<=[a-z])(?=[A-Z])', '_', name))} {column_key(name)}"
    for kind, form in _OTHER_METRICS.items():
        if re.search(rf"(?<![a-z])(?:{form})(?![a-z0-9])", words):
            return kind
    return None


def check_meaning(column: Column, *, percent: bool = False) -> None:
    """Refuse scores that their name or their table shows to be no accuracy on new examples."""
    table = column.table
    remedy = "name a plain accuracy or error rate, or see vcbound holdout --metric"
    if metric := _other_metric(column.title):
        doubt(column, f"is named like {metric}, to which the bound does not apply; {remedy}")
    # Such a column says what a vague `score` is, and not what a column `accuracy` beside it is.
    is_vague = not re.search("acc|err", column.key)
    for other in (c for c in table if is_vague and c.key in _METRIC_COLUMNS):
        for name in filter(_other_metric, other.distinct()):
            finding = f"shows the scores to be {_other_metric(name)}, {listed([name])}, to which "
            doubt(other, f"{finding}the bound does not apply; {remedy}")
    plain = re.sub(r"(?<![a-z])train(ing)?[_/.]?|[_/.]train(ing)?$", "", column.key)
    held_out = rf"(val|valid|validation|eval|test)[_/.]{re.escape(plain)}"
    twins = [c.title for c in table if re.fullmatch(held_out, c.key)]
    if plain != column.key or any(not title.lower().startswith("test") for title in twins):
        remedy = f"name {typed(twins[0])} instead" if twins else "name a score on held-out examples"
        doubt(column, f"looks like a score on the training examples; {remedy}")
    values = column.reals()[0] if percent and not column.contains("%") else np.zeros(1)
    if 0 < np.nanmax(values, initial=0) <= 1:
        doubt(column, "has no score above 1, so it seems to hold shares; leave out {percent}")


def refuse_table_of_counts(table: Table, scores: Column | None) -> None:
    """Refuse a confusion table: a true label, a prediction, and how often the pair occurred."""
    keys = set(table.keys)
    if (scores is None or scores.key in _COUNT_KEYS) and keys & _COUNT_KEYS and keys & _LABEL_KEYS:
        raise InputError(
            f"{table.name}: looks like a table of counts, whose rows are not candidates; use "
            "vcbound holdout --predictions FILE --label COLUMN --count COLUMN"
        )


def _describes_family(field: str, cell: str) -> bool:
    """Return whether a cell says, in vcbound's own notation, that its row is a class of rules."""
    with suppress(FieldError):
        if field == "class_size" or cell.strip().startswith("finite:"):
            return log_class_size(cell.strip().removeprefix("finite:")) > 0
        named_class(cell)
        return True
    return False


def check_other_columns(
    table: Table, others: Sequence[Column], epsilon: float, growth: str
) -> None:
    """Refuse an adaptive search and rows that are families, and note what is not used."""
    unused = []
    for column in others:
        field = "capacity" if column.key == "capacity" else _FIELD_OF_KEY.get(column.key, "")
        if column.key == "state" and any(re.match("params_|number$", key) for key in table.keys):
            doubt(column, _ADAPTIVE)
        if re.fullmatch(r"(d_?)?vc_?d?", column.key):
            doubt(column, "may hold VC dimensions, which are read only from 'h'; rename it so")
        if field in _CLASS_FIELDS:
            is_family = column.map(partial(_describes_family, field))
            column.refuse(is_family, f"is not read here; {_GIVE_H}")
        if field == "epsilon":
            values = table.numerals.quantities(column.distinct(), QUANTITIES[field])[0]
            is_unused = not np.isin(values, (epsilon, -1)).all()
        elif field in ("growth", *_CLASS_FIELDS):
            is_unused = not {x.strip().lower() for x in column.distinct()} <= {"", "1", growth}
        else:
            is_unused = field in _UNUSED
        if is_unused:
            unused.append(column.title)
    if unused:
        table.remarks.note(
            f"{table.name}: the bound does not use {listed(unused)}; each row is one fixed model "
            f"unless it has an h, and epsilon is {epsilon}"
        )


def check_for_examples(
    column: Column, rates: Array, rounding: Array, N: int, names: Column | None
) -> None:
    """Refuse a log with a row for each example, whose scores are all 0 or 1.

    Real candidates can make no error or one, so counts need a further sign. `names` is a
    column that names models.
    """
    are_counts = not rounding.any()
    if N == 1 or len(rates) < 2 or not np.isin(rates, (0, 1 / N if are_counts else 1)).all():
        return
    lists_models = names is not None and len(names.distinct()) == len(column) and len(column) % N
    lists_models = lists_models and not any(map(_EXAMPLE_KEY.fullmatch, column.table.keys))
    if not lists_models and (len(rates) > 2 or not are_counts):
        doubt(column, f"is 0 or 1 in every row, so the rows look like examples; {PER_EXAMPLE}")


def possible_counts(rates: Array, rounding: Array, sizes: Array) -> tuple[Array, Array]:
    """Return the fewest and the most errors that round to each rate. If none do, they cross."""
    reach = rounding + noise(sizes)
    fewest, most = np.ceil((rates - reach) * sizes), np.floor((rates + reach) * sizes)
    return np.maximum(fewest, 0), np.minimum(most, sizes)


def _smaller_test(rates: Array, rounding: float, N: int) -> int | None:
    """Return a size of test below N that gives all of some different rates, unless by luck."""
    fewest, most = possible_counts(rates, np.array(rounding), np.array(N))
    if (fewest == most).all() and (divisor := math.gcd(N, *map(int, most.tolist()))) > 1:
        return N // divisor
    sizes = np.arange(2, min(N // 2, 20_000) + 1)
    # A rate from a larger test fits a size with the chance 2 x rounding x size.
    sizes = sizes[sizes * np.minimum(2 * rounding * sizes, 1) ** rates[:50].size <= 0.01]
    fewest, most = possible_counts(rates[:50, None], np.array(rounding), sizes)
    return next(iter(sizes[(fewest <= most).all(axis=0)].tolist()), None)


def check_counts(column: Column, rates: Array, rounding: Array, sizes: Array) -> None:
    """Refuse scores that did not come from tests of these sizes, one for each column of rates."""
    fewest, most = possible_counts(rates, rounding, sizes)
    if (fewest > most).any():
        row, fold = np.argwhere(fewest > most)[0]
        finding = f"has an error rate of {quote(round(rates[row, fold], 9))}, which no count of "
        finding += f"errors among {sizes[fold]} examples gives; check {{N}}, or "
        if sizes.size > 1:
            doubt(column, finding + "give the size of the smallest test split as {fold_size}")
        doubt(column, finding + "for means over folds give {fold_size}, or of a loss {fractional}")
    distinct = np.unique(rates[rounding > 0])
    if distinct.size < 10 or np.ptp(sizes) > 0:
        return
    if size := _smaller_test(distinct, float(rounding.max()), int(sizes[0])):
        option = "{fold_size}" if sizes.size > 1 else "{N}"
        finding = f"has {distinct.size} different scores that all fit a test of {size} examples"
        doubt(column, f"{finding}, and not only one of {sizes[0]}; correct {option} to {size}")
