"""`holdout` and `difference` from counts, which need none of the code for files."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction

from ..bounds.occam import MAX_EXACT_SAMPLES
from ..bounds.question import Request
from ..complexity import KINDS
from ..errors import FieldError
from ..evidence.base import ErrorCount
from ..evidence.metrics import UNIT_TITLES, in_units, side_of_loss
from ..evidence.test_sets import HoldoutScore, MetricScore
from ..inputs.case import QUANTITIES
from ..inputs.quantities import count
from ..inputs.sources import Arrays
from ..numerics.columns import constant_column
from ..problem import one_rule
from ..remarks import Remarks
from ..rows.answer import BoundAnswer
from ..rows.columns import columns
from ..rows.schema import RowSchema, column_of
from .runs import answer_case


def error_rate(accuracy: object) -> float:
    """Return 1 minus an accuracy, which may be text such as "93.5%", with no rounding between."""
    quantity, text = QUANTITIES["r1"]._replace(name="accuracy"), str(accuracy)
    quantity.parse(text)
    return float(Fraction(1) - quantity.exact(text))


def answer_test_score(
    request: Request,
    case: Mapping[str, object],
    accuracy: object,
    metrics: Sequence[str],
    remarks: Remarks,
) -> BoundAnswer:
    """Bound one model's error rate, or its accuracy. The request's side is that of the metric."""
    case, given = one_rule(case), [name for name in ("r1", "errors") if name in case]
    if accuracy is not None:
        if given:
            raise FieldError(given[0], None, "conflicts with {accuracy}; give the result once")
        case, metrics = {**case, "r1": error_rate(accuracy)}, metrics or ["accuracy"]
    elif "N" in case and not given:
        rule = "missing; give the model's errors on the test set, or else {r1} or {accuracy}"
        raise FieldError("errors", None, rule)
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


def difference_request(request: Request, anytime: bool) -> Request:
    """Return the request of a comparison, in which a growing test has a method of its own."""
    if anytime and set(request.words) - {"anytime"}:
        raise FieldError("method", ",".join(request.words), "conflicts with {anytime}")
    methods = ["anytime"] if anytime else request.methods
    return request._replace(family="difference", methods=methods)


def with_methods(request: Request, given: Collection[str]) -> Request:
    """Return the request with the methods that suit some inputs, unless the user named others."""
    if "rate_a" in given:
        if "anytime" in request.words:
            raise FieldError("anytime", None, "needs both models' results on the same examples")
        if set(request.words) - {"unpaired", "all"}:
            rule = "two separate test sets are compared by unpaired, which is derived for vcbound"
            raise FieldError("method", ",".join(request.words), rule)
        return request._replace(methods=["unpaired"])
    if "class_size" in given and not {"k", "m", "disagreement"} & {*given}:
        rule = (
            "here means the class that both rules were trained in, for Catoni's 5.2 with {k} and "
            "{disagreement}. To pay for the models that were tried, as it does in holdout, give "
            "all their results with {all_pairs}, or to vcbound rank"
        )
        raise FieldError("class_size", None, rule)
    if KINDS.keys() & {*given}:
        return request
    if "all" in request.words:
        return request._replace(methods=["gaffke", "paired"])
    return request._replace(methods=request.methods or ["gaffke"])


def versus_case(case: Mapping[str, object], accuracy: object, versus: str) -> dict[str, object]:
    """Return the inputs of two separate tests. A's result is the `accuracy`, or is in the case."""
    case = dict(case)
    results: dict[str, object] = {name: case.pop(name) for name in ("errors", "r1") if name in case}
    if accuracy is not None:
        results["accuracy"] = error_rate(accuracy)
    if "N" not in case:
        raise FieldError("N", None, "missing; give the number of A's examples")
    if len(results) != 1:
        rule = "needs A's result, given once: as {errors}, {r1} or {accuracy}"
        raise FieldError("versus", None, rule)
    ((name, rate),) = results.items()
    if name == "errors":
        counts = Arrays({"N": case["N"], "errors": rate})
        rate = ErrorCount.from_row(counts.flat).r.reshape(counts.shape)
    try:
        top, _, bottom = versus.partition("/")
        size = count(1, MAX_EXACT_SAMPLES).parse(bottom)
        errors = count(0, size).parse(top)
    except FieldError:
        rule = "must be B's errors over its examples, such as 32/80, with at most 1e9 examples"
        raise FieldError("versus", versus, rule) from None
    return case | {"rate_a": rate, "N_b": size, "rate_b": errors / size}
