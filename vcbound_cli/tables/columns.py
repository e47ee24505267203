"""The output's columns, and how each kind of value is written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ..engine.rows import Rows, blank, is_blank, length
from ..errors import FieldError, suggest
from ..numerics.arrays import Array
from ..numerics.rounding import round_down, round_up

DEFAULT_DIGITS = 10
LEAST_TABLE_DIGITS = 4


class Column(NamedTuple):
    """`exact` numbers are written in full, `up` and `down` ones rounded that way, and `near` ones
    to nearest. A `word` is ours; `text` came from the user and must be made safe."""

    key: str
    title: str
    kind: Literal["exact", "up", "down", "near", "word", "text"]

    @property
    def is_number(self) -> bool:
        return self.kind not in ("word", "text")

    def of(self, rows: Rows) -> Array:
        if self.key in rows:
            return rows[self.key]
        return blank(float if self.is_number else object, length(rows))


COLUMNS: dict[str, Column] = {
    **{name: Column(name, name, "exact") for name in ("N", "h", "epsilon", "r1", "k", "m")},
    **{name: Column(name, name, "exact") for name in ("zeta", "level", "radius", "selected")},
    **{name: Column(name, name, "exact") for name in ("patterns", "candidates")},
    **{name: Column(name, name, "word") for name in ("capacity", "method", "target")},
    **{name: Column(name, name, "word") for name in ("status", "choice")},
    **{name: Column(name, name, "up") for name in ("bound", "vapnik", "entropy", "rademacher_max")},
    **{name: Column(name, name, "down") for name in ("lower", "gain", "rademacher_min")},
    **{name: Column(name, name, "near") for name in ("alpha", "competitors", "epsilon_share")},
    **{name: Column(name, name, "near") for name in ("rademacher", "rademacher_error")},
    "tune_at": Column("given_tune_at", "tune_at", "exact"),
    "goal": Column("goal", "goal", "exact"),
    "rule": Column("rule", "rule", "text"),
}


def columns(names: str) -> list[Column]:
    return [COLUMNS[name] for name in names.split(",") if name]


CASE = columns("N,h,capacity,epsilon,r1")
STANDARD = CASE + columns("method,target,k,m,alpha,bound,vapnik,gain,status,choice")
DETAILS = columns("zeta,level,tune_at,patterns,candidates")
OWN_COLUMN = ("zeta", "level")  # A row cannot be recomputed without them, once they are fixed.
ENTROPY = columns(
    "radius,patterns,entropy,rademacher,rademacher_error,rademacher_min,rademacher_max"
)


def choose(names: str, available: Sequence[Column]) -> list[Column]:
    """The columns that --columns names."""
    known = {column.title: column for column in reversed(available)}
    chosen = dict.fromkeys(name.strip() for name in names.split(","))
    for name in chosen:
        if name not in known:
            raise FieldError("columns", name, "no such column" + suggest(name, known))
    return [known[name] for name in chosen]


def map_texts(texts: Sequence[str], function: Callable[[str], str]) -> list[str]:
    """The function of each text, computed once for each distinct one."""
    results = {text: function(text) for text in set(texts)}
    return list(map(results.__getitem__, texts))


def _exact(values: Array) -> list[str]:
    if values.dtype.kind == "i":
        return list(map(str, values.tolist()))
    return [repr(value).removesuffix(".0") for value in values.tolist()]


def _once_each(values: Array, write: Callable[[Array], list[str]]) -> list[str]:
    """Formatting is the slow part of a sweep, and most columns repeat a few values."""
    if values.size > 64 and 2 * np.unique(values[:: values.size // 64]).size <= 64:
        distinct, index = np.unique(values, return_inverse=True)
        return np.array(write(distinct), object)[index].tolist()
    return write(values)


def cells(
    column: Column, rows: Rows, digits: int, empty: str = "", *, pad: bool = False
) -> list[str]:
    """A column as text. `pad` keeps trailing zeros, so that a table's numbers line up."""
    values = column.of(rows)
    if not column.is_number:
        return values.tolist()

    def write(values: Array) -> list[str]:
        if column.kind == "exact":
            texts = _exact(values)
        else:
            if column.kind != "near":
                values = (round_up if column.kind == "up" else round_down)(values, digits)
            texts = list(map((f"%#.{digits}g" if pad else f"%.{digits}g").__mod__, values.tolist()))
        for i in np.flatnonzero(is_blank(values)).tolist():
            texts[i] = empty
        return texts

    return _once_each(values, write)


def telling_digits(rows: Rows) -> int:
    """The fewest digits that tell each case's bounds from each other and show their margins."""
    if "bound" not in rows:
        return LEAST_TABLE_DIGITS
    bound = round_up(rows["bound"], DEFAULT_DIGITS)
    order = np.lexsort((bound, rows["case"]))
    bound, case, r = bound[order], rows["case"][order], rows["r1"][order]
    differ = (np.diff(bound) > 0) & (np.diff(case) == 0)
    for digits in range(LEAST_TABLE_DIGITS, DEFAULT_DIGITS):
        shown = round_up(bound, digits)
        blurred = (bound > r) & (shown - bound > (bound - r) / 10)
        if not (blurred.any() or (np.diff(shown) == 0)[differ].any()):
            return digits
    return DEFAULT_DIGITS
