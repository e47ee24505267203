"""The library: the commands' results, for numbers and for arrays.

Bounds come back safe but unrounded. Bad input raises `InputError`, which is a `ValueError`.
"""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np

from .capacity import DEFAULT_GROWTH
from .engine import plan as planning
from .engine.answer import answer
from .engine.cases import FIELDS, GOALS, check_fields, make_cases
from .engine.catalogue import METHODS
from .engine.entropy import DEFAULT_DRAWS, entropy_rows
from .engine.local import Candidates, candidate_rows, sample_rows
from .engine.method import Method
from .engine.question import Question, ask
from .engine.ranking import ranked
from .engine.rows import Rows, concatenate, is_blank, length, take
from .engine.shells import Shell
from .errors import FieldError, InputError, UnreachableError
from .notation.quantities import DEFAULT_EPSILON, QUANTITIES, unmasked
from .numerics.arrays import Array
from .sample.from_arrays import rules_from_arrays

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack

_DETAILS = ("zeta", "level", "rule", "competitors", "candidates", "patterns")


class Case(TypedDict, total=False):
    """The inputs of a bound, named like the output's columns. Numbers broadcast together."""

    N: ArrayLike
    h: ArrayLike
    class_size: ArrayLike  # An int of any size, or text such as "2^256".
    rule_class: str  # "thresholds", "intervals", "stumps:P" or "halfspaces:P"
    growth: str
    epsilon: ArrayLike
    r1: ArrayLike
    errors: ArrayLike
    k: ArrayLike
    m: ArrayLike
    alpha: ArrayLike
    zeta: ArrayLike
    level: ArrayLike
    tune_at: ArrayLike
    shells: Sequence[tuple[float, int]]  # (rho, h) pairs, for local-vc.
    base: str


@dataclass(frozen=True)
class Result:
    """One output row, or an array of them in the shape of the inputs.

    A field without meaning is None. In an array with meaning only here and there, the rest is NaN
    (floats) or -1 (whole numbers).
    """

    N: Any
    h: Any
    capacity: Any
    epsilon: Any
    r1: Any
    method: Any
    target: Any
    k: Any
    m: Any
    alpha: Any
    bound: Any
    vapnik: Any
    gain: Any
    status: Any
    choice: Any
    lower: Any
    details: Mapping[str, Any]


class Entropy(NamedTuple):
    """The columns of `vcbound entropy`: an entry for each radius, NaN where undefined."""

    radius: Array
    patterns: Array
    entropy: Array
    rademacher: Array
    rademacher_error: Array
    rademacher_min: Array
    rademacher_max: Array


def _result(rows: Rows, shape: tuple[int, ...] = ()) -> Result:
    def field(name: str) -> Any:
        column = rows.get(name)
        if column is None or is_blank(column).all():
            return None
        same_word = name in ("method", "target") and (column == column[0]).all()
        return column.reshape(shape) if shape and not same_word else column[:1].tolist()[0]

    names = [name for name in Result.__dataclass_fields__ if name != "details"]
    details = {name: value for name in _DETAILS if (value := field(name)) is not None}
    return Result(**{name: field(name) for name in names}, details=details)


def _each_row(rows: Rows) -> list[Result]:
    return [_result(take(rows, slice(i, i + 1))) for i in range(length(rows))]


def _class_sizes(sizes: object) -> Array:
    def text(size: object) -> str:
        if isinstance(size, int) and size.bit_length() > 1000:  # Too long to write: round it up.
            places = int(size.bit_length() * np.log10(2)) - 17
            return f"{-(-size // 10**places)}e{places}"
        return str(size)

    unmasked("class_size", sizes)
    array = np.asarray(sizes, object)
    return np.array([text(size) for size in array.flat], object).reshape(array.shape)


def _inputs(given: Mapping[str, Any], goals: Sequence[str] = ()) -> tuple[Rows, tuple[int, ...]]:
    """The numeric inputs, checked and flattened, and their common shape."""
    for name in given.keys() - Case.__annotations__.keys() - set(goals):
        raise TypeError(f"unexpected keyword argument {name!r}")
    arrays = {
        name: _class_sizes(value) if name == "class_size" else QUANTITIES[name].check(value)
        for name, value in given.items()
        if name in (*FIELDS, *GOALS) and value is not None
    }
    try:
        shape = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"the shapes do not broadcast together: {shapes}") from None
    if 0 in shape:
        raise InputError("an input is an empty array")
    return {name: np.broadcast_to(array, shape).flatten() for name, array in arrays.items()}, shape


def _ask(names: Sequence[str], family: str | None, case: Case, **how: Any) -> Question:
    shells = [Shell.parse(f"{radius}:{h}") for radius, h in case.get("shells", ())]
    return ask(names, family, shells=shells, base=case.get("base"), **how)


def _answer(question: Question, case: Case) -> tuple[Rows, tuple[int, ...]]:
    inputs, shape = _inputs(case)
    growth, rule_class = case.get("growth"), case.get("rule_class")
    check_fields(inputs, growth, rule_class)
    question.check_parameters(inputs)
    for idle in question.idle(inputs):
        warnings.warn(str(idle), stacklevel=3)
    parts = []
    for start in range(0, length(inputs), question.batch):
        batch = take(inputs, slice(start, start + question.batch))
        rows = answer(question, make_cases(batch, growth, rule_class))
        parts.append(rows | {"case": rows["case"] + start})
    return concatenate(parts), shape


def _one_method(question: Question) -> Question:
    if len(question.methods) != 1:
        raise FieldError("method", None, "must name one method; compare() takes several")
    return question


def bound(
    method: str, *, side: str | None = None, clip: bool = True, **case: Unpack[Case]
) -> Result:
    """One method's bound. Parameters that are left out are optimised.

    >>> round(bound("catoni-4.6", N=1000, h=10, epsilon=0.01, r1=0.2).bound, 6)
    0.421247
    """
    return _result(*_answer(_one_method(_ask([method], None, case, side=side, clip=clip)), case))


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
    names = [methods] if isinstance(methods, str) else list(methods)
    question = _ask(names, family, case, side=side, clip=clip, best=best)
    rows, shape = _answer(question, case)
    if not shape:
        return _each_row(ranked(question, rows))
    key = rows["target" if best else "method"]
    groups = (take(rows, key == name) for name in dict.fromkeys(key.tolist()))
    return [_result(group, shape) for group in groups if length(group) == np.prod(shape)]


def plan(
    solve: str,
    method: str,
    *,
    target: ArrayLike | None = None,
    gap: ArrayLike | None = None,
    **case: Unpack[Case],
) -> Result:
    """The case with the least N or epsilon, or the largest h or r1, that meets the goal.

    Raises `UnreachableError` if there is none within the limits.

    >>> plan("N", "vapnik", target=0.25, h=10, epsilon=0.01, r1=0.2).N
    42597
    """
    question = _one_method(_ask([method], None, case))
    task = planning.Plan(solve, question, case.get("growth"), case.get("rule_class"))
    inputs, shape = _inputs({**case, "target": target, "gap": gap}, GOALS)
    task.check_fields(inputs)
    rows, misses = planning.solve(task, inputs)
    if misses or rows is None:
        raise UnreachableError(misses[0].reason)
    return _result(rows, shape)


def _one(name: str, value: object) -> Any:
    return QUANTITIES[name].parse(str(value))


def local_candidates(
    N: int,
    *,
    errors: ArrayLike | None = None,
    r1: ArrayLike | None = None,
    h: ArrayLike = 0,
    names: Sequence[str] | None = None,
    epsilon: float = DEFAULT_EPSILON,
    growth: str = DEFAULT_GROWTH,
) -> list[Result]:
    """`local-gibbs` and the union bound for the best of some candidates, tightest first.

    Give every candidate's errors or error rate on the same N examples. h = 0 is a single rule.
    `details["rule"]` is the winner's name, by default its index.
    """
    N = _one("N", N)
    inputs, _ = _inputs({"N": N, "errors": errors, "r1": r1, "h": h})
    cases = make_cases(inputs)
    names = [str(i) for i in range(cases.size)] if names is None else list(names)
    if len(names) != cases.size:
        raise FieldError("names", None, f"needs one name for each of the {cases.size} candidates")
    candidates = Candidates(names, cases.r, cases.j_down, cases.j_up, inputs["h"])
    return _each_row(candidate_rows(N, _one("epsilon", epsilon), candidates, growth))


def local_sample(
    values: ArrayLike,
    labels: ArrayLike,
    rule_class: str | None = None,
    *,
    test: ArrayLike | None = None,
    positive: object = None,
    threshold: float | None = None,
    epsilon: float = DEFAULT_EPSILON,
) -> list[Result]:
    """The bounds of `vcbound local` for the best rule on a sample, tightest first.

    `values` has a row for each example. Its columns are features for a `rule_class` (thresholds,
    intervals or stumps), and without one, the predictions of single rules.
    """
    rules = rules_from_arrays(values, labels, rule_class, test, positive, threshold)
    return _each_row(sample_rows(rules, _one("epsilon", epsilon)))


def entropy(
    values: ArrayLike,
    labels: ArrayLike,
    rule_class: str | None = None,
    *,
    radius: ArrayLike = 1.0,
    draws: int | None = DEFAULT_DRAWS,
    seed: int = 0,
    positive: object = None,
    threshold: float | None = None,
) -> Entropy:
    """Local VC entropies and Rademacher complexities. `draws=None` skips the averages."""
    rules = rules_from_arrays(values, labels, rule_class, None, positive, threshold)
    radii = QUANTITIES["radius"].check(radius).ravel()
    rows = entropy_rows(
        rules, radii, None if draws is None else _one("draws", draws), _one("seed", seed)
    )
    return Entropy(*(rows[name] for name in Entropy._fields))


def methods() -> dict[str, Method]:
    """The catalogue: each method's family, target, assumptions, formula, source and caveat."""
    return dict(METHODS)
