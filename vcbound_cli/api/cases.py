"""The library's functions of numbers and arrays."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.local import as_typed
from ..bounds.method import Method
from ..bounds.question import Request
from ..complexity import KINDS
from ..errors import FieldError, InputError, UnreachableError
from ..inputs.case import FIELDS, Case
from ..inputs.quantities import Axis, refuse_confidence
from ..inputs.sources import Arrays, Grid
from ..jobs.measures import labellings
from ..jobs.plan import PlanRun
from ..jobs.runs import NO_FLOOR, Run
from ..problem import make_problem
from ..remarks import Remarks
from ..rows.measures import Labellings
from ..rows.results import concatenate, ranked
from .result import Number, Result, as_result, each_row, warn

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack


def _request(case: Case, methods: Iterable[str], how: Request) -> Request:
    shells = as_typed(case.get("shells") or ())
    names = [methods] if isinstance(methods, str) else list(methods)
    return how._replace(methods=names, shells=shells, base=case.get("base"))


def given_values(case: Mapping[str, object], **goals: object) -> dict[str, object]:
    """Return the inputs of the cases that are not None. An unknown keyword raises a TypeError."""
    if unknown := sorted(case.keys() - Case.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    epsilon = case.get("epsilon")
    is_range = isinstance(epsilon, str) and FIELDS["epsilon"].is_list(epsilon)
    if epsilon is not None and not is_range and not FIELDS["epsilon"].array(epsilon).shape:
        refuse_confidence(FIELDS["epsilon"].array(epsilon).item())
    values = {**case, **goals}.items()
    return {name: x for name, x in values if x is not None and FIELDS[name].role != "setting"}


def raise_unreachable(reason: str) -> None:
    raise UnreachableError(reason)


def _one_method(request: Request) -> Request:
    if len({method.name for method in request.named_methods()}) != 1:
        raise FieldError("method", None, "must name one method; compare() takes several")
    return request


def bound(
    method: str, *, side: str | None = None, clip: bool = True, **case: Unpack[Case]
) -> Result:
    """Compute one method's bound. Constants of the proof that are left out are optimised.

    Parameters
    ----------
    method : str
        A name from `methods()`. "4.6" is short for "catoni-4.6".
    side : {"upper", "lower", "both"}, optional
        Which limits to give. Both sides take epsilon/2 each. The default is the upper bound.
    clip : bool
        If false, a textbook bound may exceed 1.
    **case
        The inputs, such as `N`, `h`, `r1` and `epsilon`; see `Case`. Numbers broadcast together.

    Returns
    -------
    Result
        The row. Its fields are arrays if an input is.

    Raises
    ------
    InputError
        If an input is out of range, or the method cannot answer the case.

    Examples
    --------
    >>> round(bound("catoni-4.6", N=1000, h=10, epsilon=0.01, r1=0.2).bound, 6)
    0.421247
    """
    request = _one_method(_request(case, [method], Request(side=side, clip=clip)))
    cases, remarks = Arrays(given_values(case)), Remarks(warn)
    return as_result(concatenate(list(Run(request, cases, remarks).rows())), remarks, cases.shape)


def compare(
    family: str | None = None,
    *,
    methods: Iterable[str] = (),
    best: bool = False,
    claim: bool = False,
    side: str | None = None,
    clip: bool = True,
    **case: Unpack[Case],
) -> list[Result]:
    """Compute the bounds of several methods for the same cases.

    Parameters
    ----------
    family : str, optional
        Whose default list to run, such as "transductive". By default the inputs decide.
    methods : iterable of str
        The methods to run in place of the default list. "all" and "published" name whole lists.
    best : bool
        Keep only the tightest row of each case and target. That pick is post-hoc.
    claim : bool
        Give one row for each case and target, whose bound pays for the choice among the methods.
    side : {"upper", "lower", "both"}, optional
        Which limits to give. Both sides take epsilon/2 each. The default is the upper bound.
    clip : bool
        If false, a textbook bound may exceed 1.
    **case
        The inputs, such as `N`, `h`, `r1` and `epsilon`; see `Case`. Numbers broadcast together.

    Returns
    -------
    list of Result
        For one case, a default list comes tightest first. For arrays, a method is listed if it
        applies to every case, and `best` gives a result for each target, whose `method` may be an
        array.

    Examples
    --------
    >>> rows = compare(methods=["vapnik", "leboeuf"], N=1000, h=10, epsilon=0.01, r1=0.2)
    >>> [round(row.bound, 4) for row in rows]
    [0.6104, 0.3983]
    """
    request = _request(case, methods, Request((), family, side, clip, best, claim=claim))
    run = Run(request, cases := Arrays(given_values(case)), remarks := Remarks(warn))
    rows = concatenate(list(run.rows()))
    if not cases.shape:
        return each_row(ranked(run.question, rows), remarks)
    key = rows.target if best or claim else rows.method
    groups = (rows.take(key == name) for name in dict.fromkeys(key.tolist()))
    return [as_result(group, remarks, cases.shape) for group in groups if len(group) == cases.size]


def pac_bayes(
    *, methods: Iterable[str] = (), best: bool = False, claim: bool = False, **case: Unpack[Case]
) -> list[Result]:
    """Bound the true risk of a randomised classifier, which draws its rule from a posterior.

    Parameters
    ----------
    methods, best, claim
        As for `compare`.
    **case
        `N`, `kl`, the mean training loss `r1`, and optionally `epsilon`, `draws`, `lambda_` or `k`.

    Returns
    -------
    list of Result
        A row for each method, as from `compare`.

    Examples
    --------
    >>> round(pac_bayes(N=1000, kl=10, r1=0.2, epsilon=0.01, methods=["maurer"])[0].bound, 6)
    0.284334
    """
    return compare("pac-bayes", methods=methods, best=best, claim=claim, **case)


def compression(
    *, methods: Iterable[str] = (), best: bool = False, claim: bool = False, **case: Unpack[Case]
) -> list[Result]:
    """Bound the true risk of a rule that can be rebuilt from a few of its training examples.

    Parameters
    ----------
    methods, best, claim
        As for `compare`.
    **case
        `N`, the `size` of the compression set, the `errors` on the other examples, and optionally
        `epsilon`, `bits` or `stable`.

    Returns
    -------
    list of Result
        A row for each method, as from `compare`.

    Examples
    --------
    >>> round(compression(N=1000, size=20, errors=5, epsilon=0.01)[0].bound, 5)
    0.12148
    """
    return compare("compression", methods=methods, best=best, claim=claim, **case)


def floor(**case: Unpack[Case]) -> Number:
    """Compute the floor: a number below which no valid upper bound on the risk can lie.

    It limits the bounds that hold for every rule, class and distribution of a case at once. It is
    not a lower bound on any rule's risk, and no bound need reach it.

    Parameters
    ----------
    **case
        `N`, `r1` or `errors`, `epsilon`, and `h`, `class_size` or `rule_class`. Numbers broadcast
        together.

    Returns
    -------
    float or array
        The floor, never too high. It is NaN unless the class is finite, has a VC dimension `h`, or
        is thresholds, stumps, intervals, half-spaces or linear.

    Examples
    --------
    >>> floor(N=1000, h=10, epsilon=0.01, r1=[0, 0.2]).round(6).tolist()
    [0.044696, 0.292567]
    """
    from ..bounds import floors

    cases = Arrays(given_values(case))
    if unused := [name for name in cases.given if FIELDS[name].role == "parameter"]:
        raise FieldError(unused[0], None, "is a constant of a method, and a floor has none")
    values = floors.floor(make_problem(cases.flat))
    if np.isnan(values).any():
        warn(NO_FLOOR)
    return values.reshape(cases.shape) if cases.shape else values.item()


def growth(**case: Unpack[Case]) -> Labellings:
    """Count the most labellings that a class can give N points.

    Parameters
    ----------
    **case
        `N`, and one of `h`, `class_size`, `rule_class` and `log_growth`.

    Returns
    -------
    Labellings
        The count, its logarithm `entropy`, and the VC dimension `vc_dim` that it implies. For more
        than two classes the count is of error patterns: the sets of points that a rule gets wrong.

    Examples
    --------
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
    claim: bool = False,
    side: str | None = None,
    clip: bool = True,
    **case: Unpack[Case],
) -> Result:
    """Compute bounds for every combination of some inputs.

    Parameters
    ----------
    family, methods, best, claim, side, clip
        As for `compare`.
    **case
        The inputs. Each is a number, a list, or a range such as "1e3:1e6:log20".

    Returns
    -------
    Result
        Flat arrays, with an entry for each case and method. The last input varies fastest.

    Examples
    --------
    >>> sweep(methods=["4.6"], N="1e3:1e6:log2", h=[5, 10], epsilon=0.01, r1=0.2).k[1::2].tolist()
    [18, 33]
    """
    request = _request(case, methods, Request((), family, side, clip, best, claim=claim))
    axes = {
        name: FIELDS[name].axis(x) if isinstance(x, str) else Axis.of(Arrays({name: x}).flat[name])
        for name, x in given_values(case).items()
    }
    rows = concatenate(list(Run(request, Grid(axes), remarks := Remarks(warn)).rows()))
    return as_result(rows, remarks, (len(rows),))


def select(
    family: str | None = None,
    *,
    methods: Iterable[str] = (),
    claim: bool = True,
    **case: Unpack[Case],
) -> list[Result]:
    """Choose among models by structural risk minimisation. The models share epsilon equally.

    Parameters
    ----------
    family, methods
        As for `compare`.
    claim : bool
        Judge each model by its claim, which also pays for the choice among the methods. If false,
        judge it by its tightest bound, a pick that is post-hoc.
    **case
        The inputs, with an entry for each model in those that differ.

    Returns
    -------
    list of Result
        Each model's row. `details["selected"]` is 1 for the least bound, unless that is vacuous.

    Examples
    --------
    >>> [row.details["selected"] for row in select(N=5000, h=[2, 500], r1=[0.12, 0.1])]
    [1, 0]
    """
    request = _request(case, methods, Request(family=family, best=not claim, claim=claim))
    run = Run(request, Arrays(given_values(case)), Remarks(warn))
    return each_row(next(run.selection()), run.remarks)


def plan(
    solve: str,
    method: str | None = None,
    *,
    target: ArrayLike | None = None,
    gap: ArrayLike | None = None,
    true_risk: ArrayLike | None = None,
    true_only_a: ArrayLike | None = None,
    true_only_b: ArrayLike | None = None,
    power: ArrayLike | None = None,
    side: str | None = None,
    claim: bool = False,
    **case: Unpack[Case],
) -> Result:
    """Find the value of one input at which a bound just meets a goal.

    Parameters
    ----------
    solve : str
        The input to find, such as "N", "h", "epsilon", "r1" or "kl".
    method : str
        A name from `methods()`. The plan of a test needs none, and `claim` takes several.
    target, gap : array_like
        The goal, of which one must be given: a bound of at most `target`, or of at most r1 + `gap`.
    true_risk, power : array_like, optional
        Plan the smallest hold-out test that a model of this true risk passes with the chance
        `power`, by default 0.9. `details["errors"]` is then the most errors that pass.
    true_only_a, true_only_b : array_like, optional
        Plan a comparison of two models, from the chances that A alone errs and that B alone does.
        `target` is then the most by which A may be worse.
    side : {"both", "upper"}, optional
        The limits that such a comparison will give.
    claim : bool
        Solve for the claim, which pays for the choice among the methods.
    **case
        The other inputs; see `Case`.

    Returns
    -------
    Result
        The row of the case that was found.

    Raises
    ------
    UnreachableError
        If no value within the limits meets the goal.

    Examples
    --------
    >>> plan("N", "vapnik", target=0.25, h=10, epsilon=0.01, r1=0.2).N
    42597
    >>> plan("N", true_only_a=0.05, true_only_b=0.08, target=0, power=0.8).N
    1185
    """
    request = _request(case, [] if method is None else [method], Request(side=side, claim=claim))
    truth = {"true_risk": true_risk, "true_only_a": true_only_a, "true_only_b": true_only_b}
    plans_a_test = any(chance is not None for chance in truth.values())
    if not claim and (method or not plans_a_test):
        _one_method(request)
    cases = Arrays(given_values(case, target=target, gap=gap, power=power, **truth))
    run = PlanRun(request, solve, cases, Remarks(warn))
    return as_result(concatenate(list(run.rows(raise_unreachable))), run.remarks, cases.shape)


def methods() -> dict[str, Method]:
    """List the catalogue of bounds.

    Returns
    -------
    dict of str to Method
        Each method's family, target, assumptions, formula, source and caveat, by its name.

    Examples
    --------
    >>> methods()["vapnik"].assumes
    'iid'
    """
    return dict(METHODS)
