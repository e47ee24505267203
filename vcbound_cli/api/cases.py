"""The library's functions of numbers and arrays."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from ..bounds.catalogue import METHODS
from ..bounds.method import Method
from ..bounds.shells import as_typed
from ..complexity import KINDS
from ..errors import FieldError, InputError, UnreachableError
from ..inputs.case import FIELDS, Case
from ..inputs.ranges import Axis
from ..inputs.sources import Arrays, Grid
from ..solve.growths import Labellings, labellings
from ..solve.question import Request
from ..solve.ranking import ranked
from ..solve.results import concatenate
from .result import Result, as_result, each_row
from .runs import PlanRun, Run

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack


def warn(remark: InputError | str) -> None:
    warnings.warn(str(remark), stacklevel=2)


def _request(case: Case, methods: Iterable[str], how: Request) -> Request:
    shells = as_typed(case.get("shells") or ())
    names = [methods] if isinstance(methods, str) else list(methods)
    return how._replace(methods=names, shells=shells, base=case.get("base"))


def given_values(case: Mapping[str, object], **goals: object) -> dict[str, object]:
    """The inputs of the cases that are not None."""
    for name in case.keys() - Case.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {name!r}")
    values = {**case, **goals}.items()
    return {name: x for name, x in values if x is not None and FIELDS[name].role != "setting"}


def _one_method(request: Request) -> Request:
    if len({method.name for method in request.named_methods()}) != 1:
        raise FieldError("method", None, "must name one method; compare() takes several")
    return request


def bound(
    method: str, *, side: str | None = None, clip: bool = True, **case: Unpack[Case]
) -> Result:
    """One method's bound. Parameters that are left out are optimised.

    >>> round(bound("catoni-4.6", N=1000, h=10, epsilon=0.01, r1=0.2).bound, 6)
    0.421247
    """
    request = _one_method(_request(case, [method], Request(side=side, clip=clip)))
    cases = Arrays(given_values(case))
    return as_result(concatenate(list(Run(request, cases, warn).rows())), cases.shape)


def compare(
    family: str | None = None,
    *,
    methods: Iterable[str] = (),
    best: bool = False,
    side: str | None = None,
    clip: bool = True,
    **case: Unpack[Case],
) -> list[Result]:
    """A family's methods that apply (the inductive ones by default), or the methods named.

    For numbers a family comes tightest first. For arrays, a method is listed if it applies to every
    case, and `best` gives one result for each target, whose `method` may be an array.
    """
    run = Run(
        _request(case, methods, Request((), family, side, clip, best)),
        cases := Arrays(given_values(case)),
        warn,
    )
    rows = concatenate(list(run.rows()))
    if not cases.shape:
        return each_row(ranked(run.question, rows))
    key = rows.target if best else rows.method
    groups = (rows.take(key == name) for name in dict.fromkeys(key.tolist()))
    return [
        as_result(group, cases.shape) for group in groups if len(group) == math.prod(cases.shape)
    ]


def pac_bayes(
    *, methods: Iterable[str] = (), best: bool = False, **case: Unpack[Case]
) -> list[Result]:
    """The PAC-Bayes bounds on a randomised classifier, from N, `kl` and its training loss `r1`.

    >>> round(pac_bayes(N=1000, kl=10, r1=0.2, epsilon=0.01, methods=["maurer"])[0].bound, 6)
    0.284334
    """
    return compare("pac-bayes", methods=methods, best=best, **case)


def compression(
    *, methods: Iterable[str] = (), best: bool = False, **case: Unpack[Case]
) -> list[Result]:
    """The bounds for a rule that can be rebuilt from `size` of its N training examples."""
    return compare("compression", methods=methods, best=best, **case)


def growth(**case: Unpack[Case]) -> Labellings:
    """The most labellings that a class gives N points, and the VC dimension that this implies.

    >>> growth(N=[1, 2, 3], rule_class="intervals").labellings.tolist()
    [2, 4, 7]
    """
    if (values := given_values(case)).keys() - {"N", "growth", *KINDS} or "N" not in values:
        raise InputError("growth() takes N and a class, and nothing else")
    cases = Arrays(values)
    return Labellings._make(column.reshape(cases.shape) for column in labellings(cases.flat))


def sweep(
    family: str | None = None,
    *,
    methods: Iterable[str] = (),
    best: bool = False,
    side: str | None = None,
    clip: bool = True,
    **case: Unpack[Case],
) -> Result:
    """The rows of a grid, as flat arrays. Each input is a list, or a range as the command takes it.

    >>> sweep(methods=["4.6"], N="1e3:1e6:log2", h=[5, 10], epsilon=0.01, r1=0.2).k[1::2].tolist()
    [18, 33]
    """
    request = _request(case, methods, Request((), family, side, clip, best))
    axes = {
        name: FIELDS[name].axis(x) if isinstance(x, str) else Axis.of(Arrays({name: x}).flat[name])
        for name, x in given_values(case).items()
    }
    rows = concatenate(list(Run(request, Grid(axes), warn).rows()))
    return as_result(rows, (len(rows),))


def select(
    family: str | None = None, *, methods: Iterable[str] = (), **case: Unpack[Case]
) -> list[Result]:
    """Structural risk minimisation: the cases are competing models, which share epsilon.

    `details["selected"]` is 1 for the model with the least bound, unless that is vacuous.
    """
    request = _request(case, methods, Request(family=family, best=True))
    return each_row(next(Run(request, Arrays(given_values(case)), warn).selection()))


def plan(
    solve: str,
    method: str,
    *,
    target: ArrayLike | None = None,
    gap: ArrayLike | None = None,
    true_risk: ArrayLike | None = None,
    power: ArrayLike | None = None,
    **case: Unpack[Case],
) -> Result:
    """The case that just meets the goal: the least N or epsilon, the largest h or KL, and so on.

    Raises `UnreachableError` if there is none within the limits. With `true_risk`, it is the least
    hold-out test that such a model passes with that `power`; `details` has the `errors` allowed.

    >>> plan("N", "vapnik", target=0.25, h=10, epsilon=0.01, r1=0.2).N
    42597
    """

    def on_miss(reason: str) -> None:
        raise UnreachableError(reason)

    request = _one_method(_request(case, [method], Request()))
    cases = Arrays(given_values(case, target=target, gap=gap, true_risk=true_risk, power=power))
    return as_result(
        concatenate(list(PlanRun(request, solve, cases, warn).rows(on_miss))), cases.shape
    )


def methods() -> dict[str, Method]:
    """The catalogue: each method's family, target, assumptions, formula, source and caveat."""
    return dict(METHODS)
