"""Which methods to run, and how: everything about a request that is not a case."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..bounds.catalogue import METHODS, find_method
from ..bounds.ghost import GHOST_MOMENT
from ..bounds.method import RISK, TEST_ERROR, Method
from ..bounds.shells import Shell, localised
from ..bounds.vapnik import VAPNIK
from ..errors import FieldError, suggest
from ..evidence.errors import ErrorCount
from ..inputs.case import PARAMETERS

# Each family's target, and the methods that its default list shows beside its own.
FAMILIES = {
    "inductive": (RISK, ()),
    "transductive": (TEST_ERROR, ("vapnik",)),
    "relative": (TEST_ERROR, ("catoni-3.4", "vapnik")),
    "local": (RISK, ("vapnik",)),
    "textbook": (RISK, ("vapnik",)),
}
SIDES = ("upper", "lower", "both")


class Question(NamedTuple):
    methods: tuple[Method, ...]
    named: bool = True  # A named method must answer every case; one of a default list may stay out.
    target: str | None = None  # What a default list is about. Rows on anything else are references.
    side: str | None = None
    clip: bool = True
    best: bool = False

    @property
    def batch(self) -> int:
        return max(64, min(method.batch for method in self.methods) // len(self.methods))

    def check_parameters(self, given: Collection[str]) -> None:
        """Refuse a fixed parameter that none of the methods has."""
        for field in PARAMETERS:
            if field in given and not any(method.uses(field) for method in self.methods):
                names = ", ".join(method.name for method in self.methods[:3])
                more = " and the others" if len(self.methods) > 3 else ""
                raise FieldError(field, None, f"is not a parameter of {names}{more}")

    def idle(self, given: Collection[str]) -> list[FieldError]:
        """A remark on each input that none of the methods which will run has a use for."""
        running = [m for m in self.methods if self.side in (None, "upper") or m.lower]
        idle = [f for f in PARAMETERS if f in given and not any(m.uses(f) for m in running)]
        picks = self.best and len(running) > 1
        if "tune_at" in given and not (picks or any(m.tunes_on_r(given) for m in running)):
            idle.append("tune_at")
        names = ", ".join([method.name for method in running[:3]] + ["..."][: len(running) > 3])
        return [FieldError(field, None, f"has no effect on {names}") for field in idle if running]


def _default_list(family: str, everything: bool, any_target: bool) -> list[Method]:
    target, beside = FAMILIES[family]
    numeric = [method for method in METHODS.values() if method.evidence is ErrorCount]
    if not everything:
        return [m for m in numeric if m.family == family] + [METHODS[name] for name in beside]
    return [m for m in numeric if any_target or m.target == target or m is VAPNIK]


class Request(NamedTuple):
    """The user's words for a question: some method names (`all` is one), or else a family."""

    methods: Sequence[str] = ()
    family: str | None = None
    side: str | None = None
    clip: bool = True
    best: bool = False
    shells: Sequence[str] = ()
    base: str | None = None

    def named_methods(self) -> list[Method]:
        """Those in the comma-separated lists; none if `all` is among them."""
        words = [word.strip().lower() for name in self.methods for word in name.split(",")]
        methods = [find_method(word) for word in words if word != "all"]
        return [] if "all" in words else methods

    def for_row(self, method: str | None, side: str | None) -> Request:
        """For a row of a file, which may name its own method and side."""
        request = self._replace(side=side or self.side)
        if method is None:
            return request
        request = request._replace(methods=[method], family=None)
        return request if method.lower() == "local-vc" else request._replace(shells=(), base=None)

    def ask(self) -> Question:
        family, shells = self.family, list(map(Shell.parse, self.shells))
        if family is not None and family not in FAMILIES:
            raise FieldError("family", family, "unknown family" + suggest(family, FAMILIES))
        if self.side is not None and self.side not in SIDES:
            raise FieldError("side", self.side, f"must be one of {', '.join(SIDES)}")
        methods, target = self.named_methods(), FAMILIES[family or "inductive"][0]
        for method in methods:
            if family is not None and method.target != target and method is not VAPNIK:
                command = next(name for name in FAMILIES if FAMILIES[name][0] == method.target)
                raise FieldError(
                    "method", method.name, f"bounds the {method.target}; see {command}"
                )

        named, everything = bool(methods), bool(self.methods) and not methods
        if not named:
            methods = _default_list(family or "inductive", everything, any_target=family is None)
            if not shells and family != "local":
                methods = [method for method in methods if method.family != "local"]
        if (shells or self.base) and not any(method.name == "local-vc" for method in methods):
            raise FieldError("shells" if shells else "base", None, "applies only to local-vc")
        unlocalised = find_method(self.base) if self.base else GHOST_MOMENT
        local = localised(unlocalised, shells)
        if shells and not named:
            methods.append(unlocalised)
        unique = {m.name: local if m.name == local.name else m for m in methods}
        about = None if named or (everything and family is None) else target
        return Question(tuple(unique.values()), named, about, self.side, self.clip, self.best)
