"""What the library hands back: results, and notes as warnings."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

from ..evidence.base import Evidence
from ..numerics.arrays import Array
from ..numerics.columns import is_blank
from ..remarks import Note, Remarks
from ..rows.answer import BoundAnswer
from ..rows.conditions import every_condition, said_once
from ..rows.results import Results, concatenate

Count: TypeAlias = int | Array
Number: TypeAlias = float | Array
Text: TypeAlias = str | Array


@dataclass(frozen=True)
class Result:
    """One output row, or an array of rows in the shape of the inputs.

    A field without meaning is None. In an array with meaning only here and there, the rest is NaN
    (floats) or -1 (whole numbers).

    Attributes
    ----------
    N, h, capacity, epsilon, r1
        The case: the examples, the complexity, the chance of failure and the observed error rate.
    method, target
        The bound that was used, and what it bounds, such as "risk".
    k, m, alpha
        The constants of the proof that were used.
    bound, lower
        The upper and the lower limit. Both are on the safe side, and not yet rounded for print.
    vapnik, gain
        Vapnik's bound for the same case, and the share of its margin that this bound removes.
    status
        "ok", "weak" (above 1/2), "vacuous" or "not-applicable".
    choice
        "post-hoc" if something was tuned or picked on the observed error, and else "a-priori".
    details
        Any further columns, by title.
    conditions
        The sentences that must be true for the bound to hold.
    """

    N: Count
    h: Count | None
    capacity: Text
    epsilon: Number
    r1: Number
    method: Text
    target: Text
    k: Count | None
    m: Count | None
    alpha: Number | None
    bound: Number | None
    vapnik: Number | None
    gain: Number | None
    status: Text
    choice: Text
    lower: Number | None
    details: Mapping[str, Count | Number | Text]
    conditions: tuple[str, ...] = ()


def warn(remark: Note) -> None:
    warnings.warn(str(remark), stacklevel=2)


def as_result(
    rows: Results,
    remarks: Remarks,
    shape: tuple[int, ...] = (),
    evidence: type[Evidence] | None = None,
) -> Result:
    """Return one row, or some rows as arrays of this shape."""
    names = [field.name for field in fields(Result)][:-2]
    columns = {n: getattr(rows, n) if hasattr(rows, n) else rows.detail(n) for n in names}
    values: dict[str, Any] = dict.fromkeys(names)
    for name, column in (rows.details | columns).items():
        if not is_blank(column).all():
            is_one = not shape or (name in ("method", "target") and (column == column[0]).all())
            values[name] = column[:1].tolist()[0] if is_one else column.reshape(shape)
    evidence = evidence or type(rows.batch[0].evidence)
    texts = tuple(c.text for c in said_once(every_condition(rows, evidence, remarks.conditions)))
    return Result(**{name: values.pop(name) for name in names}, details=values, conditions=texts)


def each_row(
    rows: Results, remarks: Remarks, evidence: type[Evidence] | None = None
) -> list[Result]:
    return [as_result(rows.take(slice(i, i + 1)), remarks, (), evidence) for i in range(len(rows))]


def answer_rows(answer: BoundAnswer) -> list[Result]:
    """Return a result for each row of an answer."""
    return each_row(concatenate(list(answer.blocks)), answer.remarks, answer.schema.evidence)
