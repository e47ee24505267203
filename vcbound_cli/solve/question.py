"""Which methods to run, and how: everything about a request that is not a case."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from ..bounds.catalogue import METHODS, find_method
from ..bounds.ghost import GHOST_MOMENT
from ..bounds.method import (
    GIBBS_RISK,
    GIBBS_TEST_ERROR,
    MAX_BATCH,
    RISK,
    RISK_DIFFERENCE,
    TEST_DIFFERENCE,
    TEST_ERROR,
    Method,
)
from ..bounds.shells import Shell, localised
from ..bounds.vapnik import VAPNIK
from ..errors import FieldError, suggest
from ..inputs.case import PARAMETERS
from ..problem import EVIDENCE, complexity_kinds, evidence_kind, read_by_complexity


class Family(NamedTuple):
    target: str
    beside: tuple[str, ...] = ()  # What its default list shows besides its own methods.
    lead: str = ""  # An input that asks for it.
    on_test_set: str = ""  # Its target once the size of a test set is given.


FAMILIES = {
    "inductive": Family(RISK),
    "transductive": Family(TEST_ERROR, ("vapnik", "chaining")),
    "relative": Family(TEST_ERROR, ("catoni-3.4", "vapnik")),
    "local": Family(RISK, ("vapnik",)),
    "textbook": Family(RISK, ("vapnik",)),
    "difference": Family(RISK_DIFFERENCE, lead="only_a", on_test_set=TEST_DIFFERENCE),
    "pac-bayes": Family(GIBBS_RISK, lead="kl", on_test_set=GIBBS_TEST_ERROR),
    "compression": Family(RISK, lead="size"),
}
LISTS = {"all": "every method that applies", "published": "none that was derived for vcbound"}
SIDES = ("upper", "lower", "both")


def _parameters(given: Collection[str]) -> list[str]:
    """Those that only a method could have a use for."""
    return [f for f in PARAMETERS if f in given and f not in read_by_complexity(given)]


class Question(NamedTuple):
    methods: tuple[Method, ...]
    named: bool = True  # A named method must answer every case; one of a default list may stay out.
    target: str | None = None  # What a default list is about. Rows on anything else are references.
    side: str | None = None
    clip: bool = True
    best: bool = False
    guests: tuple[str, ...] = ()  # Those that join only some cases of a default list.
    yardstick: str | None = None  # One that is there for comparison, and was not asked for.

    def competes(self, method: Method) -> bool:
        """Whether a table may point it out as the best."""
        return self.target in (None, method.target) and method.name != self.yardstick

    @property
    def batch(self) -> int:
        return min(MAX_BATCH // len(self.methods), *(method.batch for method in self.methods))

    def check_parameters(self, given: Collection[str]) -> None:
        """Refuse a fixed parameter that none of the methods has."""
        for field in _parameters(given):
            if not any(method.uses(field) for method in self.methods):
                names = ", ".join(method.name for method in self.methods[:3])
                more = " and the others" if len(self.methods) > 3 else ""
                raise FieldError(field, None, f"is not a parameter of {names}{more}")

    def idle(self, given: Collection[str]) -> list[FieldError]:
        """A remark on each input that none of the methods which will run has a use for."""
        running = [m for m in self.methods if self.side in (None, "upper") or m.lower]
        idle = [f for f in _parameters(given) if not any(m.uses(f) for m in running)]
        picks = self.best and len(running) > 1
        if "tune_at" in given and not (picks or any(m.tunes_on_r(given) for m in running)):
            idle.append("tune_at")
        names = ", ".join([method.name for method in running[:3]] + ["..."][: len(running) > 3])
        return [FieldError(field, None, f"has no effect on {names}") for field in idle if running]


def _default_list(name: str, everything: bool, any_target: bool) -> list[Method]:
    family = FAMILIES[name]
    numeric = [method for method in METHODS.values() if method.evidence in EVIDENCE.values()]
    if everything:
        targets = (family.target, family.on_test_set)
        methods = [m for m in numeric if any_target or m.target in targets or m is VAPNIK]
    else:
        methods = [m for m in numeric if m.family == name] + [METHODS[n] for n in family.beside]
    return sorted(methods, key=lambda method: method.release)


def _may_apply(method: Method, given: Collection[str], keeps_columns: bool) -> bool:
    """With `keeps_columns`, those of the first release stay in --wide for any growth function."""
    trait = "growth" if method.release == 1 and keeps_columns else method.needs or "growth"
    fits = any(kind.may_have(trait) for kind in complexity_kinds(given))
    return fits and method.evidence is evidence_kind(given)


class Request(NamedTuple):
    """The user's words for a question: some method names (`all` is one), or else a family."""

    methods: Sequence[str] = ()
    family: str | None = None
    side: str | None = None
    clip: bool = True
    best: bool = False
    shells: Sequence[str] = ()
    base: str | None = None

    @property
    def words(self) -> list[str]:
        """The items of the comma-separated lists."""
        return [word.strip().lower() for name in self.methods for word in name.split(",")]

    def named_methods(self) -> list[Method]:
        """None if a word for a whole list is among them."""
        methods = [find_method(word) for word in self.words if word not in LISTS]
        return [] if LISTS.keys() & self.words else methods

    def for_row(self, method: str | None, side: str | None) -> Request:
        """For a row of a file, which may name its own method and side."""
        request = self._replace(side=side or self.side)
        if method is None:
            return request
        request = request._replace(methods=[method], family=None)
        return request if method.lower() == "local-vc" else request._replace(shells=(), base=None)

    def _check(self, methods: Sequence[Method]) -> None:
        if self.side is not None and self.side not in SIDES:
            raise FieldError("side", self.side, f"must be one of {', '.join(SIDES)}")
        if self.family is None:
            return
        if self.family not in FAMILIES:
            raise FieldError(
                "family", self.family, "unknown family" + suggest(self.family, FAMILIES)
            )
        for method in methods:
            homes = [n for n, f in FAMILIES.items() if method.target in (f.target, f.on_test_set)]
            if self.family not in homes and method is not VAPNIK:
                rule = f"bounds the {method.target}; see {homes[0] if homes else method.family}"
                raise FieldError("method", method.name, rule)

    def ask(self, given: Collection[str] = ()) -> Question:
        """`given` are the inputs. They rule some methods out of a default list."""
        shells, methods = list(map(Shell.parse, self.shells)), self.named_methods()
        self._check(methods)
        named, everything = bool(methods), "all" in self.words
        name = self.family or next((n for n, f in FAMILIES.items() if f.lead in given), "inductive")
        if not named:
            methods = _default_list(name, everything, any_target=self.family is None)
            if not shells and name != "local":
                methods = [method for method in methods if method.family != "local"]
            published = "published" in self.words
            methods = [m for m in methods if _may_apply(m, given, not published)] or methods
            if published:
                also = [find_method(word) for word in self.words if word not in LISTS]
                self._check(also)
                methods = [method for method in methods if not method.derived] + also
                if not methods:
                    raise FieldError("method", "published", "no published method answers this")
        if (shells or self.base) and not any(method.name == "local-vc" for method in methods):
            raise FieldError("shells" if shells else "base", None, "applies only to local-vc")
        unlocalised = find_method(self.base) if self.base else GHOST_MOMENT
        local = localised(unlocalised, shells)
        if shells and not named:
            methods.append(unlocalised)
        unique = {m.name: local if m.name == local.name else m for m in methods}
        family, targets = FAMILIES[name], {method.target for method in methods}
        on_test_set = family.on_test_set in targets and (
            family.target not in targets or {"k", "m"} & {*given}
        )
        about: str | None = family.on_test_set if on_test_set else family.target
        about = None if named or (everything and self.family is None) else about
        side = self.side or (methods[0].side if len(unique) == 1 else None)
        question = Question(tuple(unique.values()), named, about, side, self.clip, self.best)
        if named or everything:
            return question
        guests = [
            m.name for m in methods if m.joins and name != "relative" and m.name not in self.words
        ]
        yardstick = VAPNIK.name if VAPNIK.name in family.beside and len(unique) > 1 else None
        return question._replace(guests=tuple(guests), yardstick=yardstick)
