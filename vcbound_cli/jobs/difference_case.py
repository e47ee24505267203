"""The inputs and the methods of `difference`. From counts, it needs none of the code for files."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from ..bounds.occam import MAX_EXACT_SAMPLES
from ..bounds.question import Request
from ..complexity import KINDS
from ..errors import FieldError
from ..evidence.base import ErrorCount
from ..inputs.quantities import count
from ..inputs.sources import Arrays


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
        from .holdout import error_rate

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
