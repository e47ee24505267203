"""The rows of an answer, held as columns.

A cell without meaning is NaN in a float column, -1 in an integer column and "" in a text column.
Bounds are safe but not yet rounded to a number of digits. Besides what is printed, `case` numbers
each row's case, and `given_k` and the like hold its inputs as they were given.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ..numerics.arrays import Array
from .cases import Cases, Inputs
from .catalogue import VAPNIK
from .method import Method

Rows = dict[str, Array]

STATUSES = np.array(["ok", "weak", "vacuous", "not-applicable"], object)
A_PRIORI, POST_HOC = "a-priori", "post-hoc"


def length(rows: Mapping[str, Array]) -> int:
    return next(iter(rows.values())).size


def take(rows: Mapping[str, Array], index: Array | slice) -> Rows:
    return {name: column[index] for name, column in rows.items()}


def blank(dtype: np.dtype[np.generic] | type, size: int) -> Array:
    filler = {"f": np.nan, "i": -1, "O": ""}[np.dtype(dtype).kind]
    return np.array([filler], dtype).repeat(size)


def is_blank(column: Array) -> Array:
    if column.dtype.kind == "f":
        return np.isnan(column)
    return column == (-1 if column.dtype.kind == "i" else "")


def words(word: str, size: int) -> Array:
    return np.array([word], object).repeat(size)


def concatenate(parts: Sequence[Rows]) -> Rows:
    """The parts one under another. A column that a part lacks is blank there."""
    if len(parts) == 1:
        return parts[0]
    types = {name: column.dtype for part in parts for name, column in part.items()}
    return {
        name: np.concatenate([p[name] if name in p else blank(dtype, length(p)) for p in parts])
        for name, dtype in types.items()
    }


def merge_by_case(parts: Sequence[Rows]) -> Rows:
    """Parts that are each in order of case, as one. Within a case the parts keep their order."""
    rows = concatenate(parts)
    return rows if len(parts) == 1 else take(rows, np.argsort(rows["case"], kind="stable"))


def case_columns(cases: Cases) -> Rows:
    """What all rows of a case share."""
    capacity = cases.capacity
    h = capacity.size.astype(np.int64) if capacity.has_vc_dimension else blank(np.int64, cases.size)
    return {
        "case": np.arange(cases.size),
        "N": cases.N.astype(np.int64),
        "h": h,
        "capacity": capacity.label,
        "epsilon": cases.epsilon,
        "r1": cases.r,
        "vapnik": VAPNIK.upper(cases)[0].bound,
    }


def with_inputs(rows: Rows, inputs: Inputs) -> Rows:
    """The rows, with each input of their cases as a column `given_...`."""
    return rows | {f"given_{name}": values[rows["case"]] for name, values in inputs.items()}


def method_rows(
    shared: Rows,
    method: Method,
    bound: Array,
    parameters: Mapping[str, Array],
    *,
    applies: Array | bool = True,
    post_hoc: bool = False,
) -> Rows:
    """One method's rows, from the columns of its cases and its bounds."""
    size, margin = bound.size, shared["vapnik"] - shared["r1"]
    status = np.where(applies, (bound > 0.5).astype(np.intp) + (bound >= 1), 3)
    return {
        **shared,
        "method": words(method.name, size),
        "target": words(method.target, size),
        "k": blank(np.int64, size),
        "m": blank(np.int64, size),
        "alpha": blank(float, size),
        **parameters,
        "bound": bound,
        "lower": blank(float, size),
        "gain": (shared["vapnik"] - bound) / np.where(margin > 0, margin, np.nan),
        "status": STATUSES[status],
        "choice": words(POST_HOC if post_hoc else A_PRIORI, size),
    }


def looseness(rows: Rows) -> Array:
    """What ranks rows, tightest first: the bound, less the lower bound where there is one."""
    return np.nan_to_num(rows["bound"], nan=1.0) - np.nan_to_num(rows["lower"])
