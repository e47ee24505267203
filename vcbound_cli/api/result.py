"""What the library hands back."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

from ..numerics.arrays import Array
from ..numerics.columns import is_blank
from ..solve.results import Results

Count: TypeAlias = int | Array
Number: TypeAlias = float | Array
Text: TypeAlias = str | Array


@dataclass(frozen=True)
class Result:
    """One output row, or an array of them in the shape of the inputs.

    A field without meaning is None. In an array with meaning only here and there, the rest is NaN
    (floats) or -1 (whole numbers).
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


def as_result(rows: Results, shape: tuple[int, ...] = ()) -> Result:
    names = [field.name for field in fields(Result)][:-1]
    columns = {n: getattr(rows, n) if hasattr(rows, n) else rows.detail(n) for n in names}
    values: dict[str, Any] = dict.fromkeys(names)
    for name, column in (rows.details | columns).items():
        if not is_blank(column).all():
            same_word = name in ("method", "target") and (column == column[0]).all()
            values[name] = (
                column.reshape(shape) if shape and not same_word else column[:1].tolist()[0]
            )
    return Result(**{name: values.pop(name) for name in names}, details=values)


def each_row(rows: Results) -> list[Result]:
    return [as_result(rows.take(slice(i, i + 1))) for i in range(len(rows))]
