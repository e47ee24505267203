"""The flat fields of `Method`, which were public in versions 0.1 and 0.2.

`Method` was then a named tuple. Its fields are now grouped, and `ReleasedFields` keeps each old
name, and the named tuple's own methods, working for the programs that use them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from ..compat import method_release
from .default_lists import JOINS_WHEN

if TYPE_CHECKING:
    from typing_extensions import Self

    from ..evidence.errors import Evidence
    from .working import Working

T = TypeVar("T")


class _Alias(Generic[T]):
    """A read-only attribute whose value is at a dotted path, or is computed by a function."""

    def __init__(self, source: str | Callable[[Any], T]) -> None:
        self.path = source if isinstance(source, str) else ""
        self.read = attrgetter(source) if isinstance(source, str) else source

    def __get__(self, method: object, owner: type) -> T:
        return self.read(method) if method is not None else self  # type: ignore[return-value]


class ReleasedFields:
    """The base class that gives a `Method` its released attributes."""

    _fields: ClassVar[tuple[str, ...]] = (
        "name", "family", "target", "assumes", "summary", "formula", "source", "compute", "lower",
        "derived", "caveat", "shadow", "extras", "tuned_on_data", "below_half", "counts_errors",
        "needs", "least_samples", "most_samples", "batch", "evidence", "may_exceed_one", "side",
        "release", "takes", "entropy", "span", "accepts", "joins", "meets", "without_errors",
        "additive", "cites", "terms", "condition", "guard", "plan_guard",
    )  # fmt: skip

    summary = _Alias[str]("text.summary")
    formula = _Alias[str]("text.formula")
    source = _Alias[str]("text.source")
    cites = _Alias[tuple[str, ...]]("text.cites")
    derived = _Alias[bool]("text.derived")
    caveat = _Alias[str]("text.caveat")
    terms: _Alias[Callable[[Working], dict[str, float]]] = _Alias("text.terms")

    evidence: _Alias[type[Evidence]] = _Alias("scope.evidence")
    needs = _Alias[str | None]("scope.needs")
    entropy = _Alias[str]("scope.entropy")
    least_samples = _Alias[int]("scope.min_samples")
    most_samples = _Alias[int]("scope.max_samples")
    below_half = _Alias[bool]("scope.below_half")
    without_errors = _Alias[bool]("scope.without_errors")
    condition = _Alias[str]("scope.condition")

    shadow = _Alias[str | None]("tuning.shadow")
    extras = _Alias[tuple[str, ...]]("tuning.extras")
    takes = _Alias[tuple[str, ...]]("tuning.takes")
    tuned_on_data = _Alias[tuple[str, ...]]("tuning.tuned_on_data")
    batch = _Alias[int]("tuning.batch")
    meets = _Alias[object]("tuning.meets")

    release = _Alias[int](lambda m: max(method_release(m.name), method_release(m.base or m.name)))
    joins = _Alias[object](lambda m: JOINS_WHEN.get(m.name))
    accepts = guard = _Alias[object](lambda m: m.scope.requirement.check)
    span = plan_guard = _Alias[object](lambda m: m.scope.requirement.plan_range)

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, name) for name in self._fields)

    def __repr__(self) -> str:
        return f"Method({', '.join(f'{name}={value!r}' for name, value in vars(self).items())})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ReleasedFields) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(vars(self)["name"])

    def __len__(self) -> int:
        return len(self._fields)

    def __getitem__(self, index: int | slice) -> Any:
        return tuple(self)[index]

    def _asdict(self) -> dict[str, Any]:
        return dict(zip(self._fields, self, strict=True))

    def _replace(self, **changes: object) -> Self:
        if unknown := [name for name in changes if name not in self._fields]:
            raise ValueError(f"Got unexpected field names: {unknown!r}")
        other = copy(self)
        for name, value in changes.items():
            alias = vars(ReleasedFields).get(name)
            if alias and alias.path:
                group, field = alias.path.split(".")
                vars(other)[group] = getattr(other, group)._replace(**{field: value})
            else:
                vars(other)[name] = value
        return other
