"""The answer of `holdout` for one model's counts."""

from __future__ import annotations

from fractions import Fraction

from ..bounds.question import Request
from ..errors import FieldError
from ..evidence.holdout import HoldoutScore, MetricScore
from ..evidence.metrics import UNIT_TITLES, in_units, side_of_loss
from ..inputs.case import QUANTITIES
from ..inputs.sources import Grid
from ..numerics.columns import constant_column
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.bound_columns import columns
from ..rows.schema import RowSchema, column_of
from .one_case import answer_case


def error_rate(accuracy: object) -> float:
    """Return 1 minus an accuracy, which may be text such as "93.5%", with no rounding between."""
    quantity, text = QUANTITIES["r1"]._replace(name="accuracy"), str(accuracy)
    quantity.parse(text)
    return float(Fraction(1) - quantity.exact(text))


def answer_counts(
    request: Request, case: Grid, metrics: list[str], remarks: Remarks
) -> BoundAnswer:
    """Bound the error rate, or the accuracy. The request's side is that of the metric."""
    if metrics not in ([], ["error"], ["accuracy"]):
        rule = "needs {predictions}; with counts it is either error or accuracy"
        raise FieldError("metric", ",".join(metrics), rule)
    if metrics != ["accuracy"]:
        return answer_case(request, case, remarks, HoldoutScore)
    request = request._replace(side=side_of_loss(request.side, is_gain=True))
    answer = answer_case(request, case, remarks, MetricScore)
    (rows,) = answer.blocks
    metric = constant_column("accuracy", len(rows))
    rows = rows.noting({"metric": metric} | in_units(metric, rows.r1, rows.lower, rows.bound))
    units = [*columns("metric"), *(column_of(MetricScore, title) for title in UNIT_TITLES.split())]
    answer.schema = RowSchema(MetricScore, answer.question, [*answer.schema.columns, *units])
    answer.schema.show_limits_of(rows)
    answer.blocks = [rows]
    return answer
