"""Which methods to run, and how: everything about a request that is not a case.

Which methods run when the user names none.

A family's default list holds the catalogue's methods of that family, and its `extra_methods`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, suggest
from ..evidence.base import Evidence
from ..evidence.pair import Pair
from ..inputs.case import PARAMETERS
from ..numerics.arrays import Array
from ..problem import Problem, complexity_kinds, evidence_kind, read_by_complexity
from .catalogue import METHODS, find_method
from .ghost import GHOST_MOMENT
from .method import (
    GIBBS_RISK,
    GIBBS_TEST_ERROR,
    MAX_BATCH,
    RISK,
    RISK_DIFFERENCE,
    TEST_DIFFERENCE,
    TEST_ERROR,
    Method,
)
from .rate_lines import effective_dimension
from .shells import Shell, localised


class Family(NamedTuple):
    """A default list of methods."""

    target: str
    extra_methods: tuple[str, ...] = ()  # Methods of other families that the list shows too.
    always: tuple[str, ...] = ()  # Methods of JOINS_WHEN that this list shows in every case.
    test_set_target: str = ""  # The target once the size of a test set is given.
    # The kind of evidence, or the input, that selects this family when the user names none.
    evidence: type[Evidence] | None = None
    input: str = ""


DEFAULT_FAMILY = "inductive"
BASELINE = "vapnik"  # As an extra method it is there for comparison, and is never marked as best.
FAMILIES = {
    "inductive": Family(RISK),
    "transductive": Family(TEST_ERROR, (BASELINE, "chaining")),
    "relative": Family(
        TEST_ERROR, ("catoni-3.4", BASELINE, "probe-chaining-test"), always=("chaining",)
    ),
    "local": Family(RISK, (BASELINE,)),
    "textbook": Family(RISK, (BASELINE,)),
    "difference": Family(
        RISK_DIFFERENCE, test_set_target=TEST_DIFFERENCE, evidence=Pair, input="rate_a"
    ),
    "pac-bayes": Family(GIBBS_RISK, test_set_target=GIBBS_TEST_ERROR, input="kl"),
    "compression": Family(RISK, input="size"),
}


def _has_many_examples_per_dimension(problem: Problem) -> Array | bool:
    h = problem.complexity.h
    return h is not None and 1e4 * np.maximum(h, 1) <= problem.N


def _has_many_examples_for_probes(problem: Problem) -> Array:
    """N >= 500 h*, where h* is about the VC dimension and exists for any growth function."""
    return 500 * effective_dimension(problem) <= problem.N


# The optional methods, each with the cases for which it joins a default list.
JOINS_WHEN: dict[str, Callable[[Problem], Array | bool]] = {
    "bracketing": lambda problem: problem.complexity.has("cuts"),
    "chaining": _has_many_examples_per_dimension,
    "chaining-median": _has_many_examples_per_dimension,
    "probe-chaining": _has_many_examples_for_probes,
    "probe-chaining-test": _has_many_examples_for_probes,
}


def joins(name: str, problem: Problem) -> Array:
    """Return, for each case, whether the optional method of that name joins a default list."""
    return np.broadcast_to(JOINS_WHEN[name](problem), problem.N.shape)


# A family that default_lists.py does not describe is simply the list of its own methods.
_LISTED = [method for method in METHODS.values() if not method.scope.by_name_only]
for _method in _LISTED:
    FAMILIES.setdefault(_method.family, Family(_method.target, evidence=_method.scope.evidence))

LISTS = {
    "all": "every method that applies",
    "published": "neither those derived for vcbound, nor gaffke, a preprint",
}
SIDES = ("upper", "lower", "both")


def _parameters(given: Collection[str]) -> list[str]:
    """Return the given inputs that only a method could have a use for."""
    return [f for f in PARAMETERS if f in given and f not in read_by_complexity(given)]


class Question(NamedTuple):
    """The methods to run on every case, and what to do with their rows."""

    methods: tuple[Method, ...]
    named: bool = True  # A named method must answer every case. A default list may leave some out.
    target: str | None = None  # What a default list bounds. Other rows are only for reference.
    side: str | None = None
    clip: bool = True
    best: bool = False
    optional_methods: tuple[str, ...] = ()  # The methods that join the list only for some cases.
    baseline: str | None = None  # A method that was not asked for, and is shown for comparison.
    claim: bool = False  # One row for each target that is a bound at epsilon, unlike `best`.

    @property
    def picks_one(self) -> bool:
        """Whether each case gets only one row for each target."""
        return self.best or self.claim

    def competes(self, method: Method) -> bool:
        """Return whether a table may point out this method as the best."""
        return self.target in (None, method.target) and method.name != self.baseline

    @property
    def batch(self) -> int:
        """How many cases to compute between two writes."""
        return min(2 * MAX_BATCH // len(self.methods), *(m.tuning.batch for m in self.methods))

    def check_parameters(self, given: Collection[str]) -> None:
        """Refuse a fixed parameter that none of the methods has."""
        for field in _parameters(given):
            if not any(method.uses(field) for method in self.methods):
                names = ", ".join(method.name for method in self.methods[:3])
                more = " and the others" if len(self.methods) > 3 else ""
                raise FieldError(field, None, f"is not a parameter of {names}{more}")

    def unused_inputs(self, given: Collection[str]) -> list[FieldError]:
        """Return a remark on each given input that has no effect on the methods that will run."""
        running = [m for m in self.methods if self.side in (None, "upper") or m.lower]
        unused = [f for f in _parameters(given) if not any(m.uses(f) for m in running)]
        picks = self.picks_one and len(running) > 1
        if "tune_at" in given and not (picks or any(m.tunes_on_r(given) for m in running)):
            unused.append("tune_at")
        names = ", ".join([method.name for method in running[:3]] + ["..."][: len(running) > 3])
        return [FieldError(field, None, f"has no effect on {names}") for field in unused if running]


def _family_for(given: Collection[str]) -> str:
    """Return the name of the family that some inputs call for."""
    evidence = evidence_kind(given)
    fitting = (name for name, f in FAMILIES.items() if f.evidence is evidence or f.input in given)
    return next(fitting, DEFAULT_FAMILY)


def _may_apply(method: Method, given: Collection[str]) -> bool:
    """Return whether a method could answer some case that has these inputs."""
    trait = method.scope.needs or "growth"
    fits = any(kind.may_have(trait) for kind in complexity_kinds(given))
    return fits and method.scope.evidence is evidence_kind(given)


def _target(family: str, methods: Sequence[Method], given: Collection[str]) -> str:
    """Return what a family's default list bounds for these inputs."""
    usual, on_test_set = FAMILIES[family].target, FAMILIES[family].test_set_target
    targets = {method.target for method in methods}
    if on_test_set in targets and (usual not in targets or {"k", "m"} & {*given}):
        return on_test_set
    return usual


class Request(NamedTuple):
    """The user's words for a question: some method names (`all` is one), or else a family."""

    methods: Sequence[str] = ()
    family: str | None = None
    side: str | None = None
    clip: bool = True
    best: bool = False
    shells: Sequence[str] = ()
    base: str | None = None
    claim: bool = False

    @property
    def words(self) -> list[str]:
        """The items of the comma-separated lists of methods."""
        return [word.strip().lower() for name in self.methods for word in name.split(",")]

    def _mentioned_methods(self) -> list[Method]:
        return [find_method(word) for word in self.words if word not in LISTS]

    def named_methods(self) -> list[Method]:
        """Return the methods that the user named, or none if a word asks for a whole list."""
        methods = self._mentioned_methods()
        return [] if LISTS.keys() & self.words else methods

    def among(self, allowed: Sequence[Method]) -> list[Method]:
        """Return those of the only methods that a file allows which this request asks for."""
        by_name = {method.name: method for method in allowed}
        names = [method.name for method in self.named_methods()] or list(by_name)
        if "published" in self.words:
            names = [
                m.name for m in allowed if m.text.origin == "published" or m.name in self.words
            ]
        for name in names or ["published"]:
            if name not in by_name:
                raise FieldError("method", name, f"this input gives only {', '.join(by_name)}")
        return [by_name[name] for name in dict.fromkeys(names)]

    def for_row(self, method: str | None, side: str | None) -> Request:
        """Return the request for a row of a file, which may name its own method and side."""
        request = self._replace(side=side or self.side)
        if method is None:
            return request
        request = request._replace(methods=[method], family=None)
        return request if method.lower() == "local-vc" else request._replace(shells=(), base=None)

    def _check(self, methods: Sequence[Method]) -> None:
        """Refuse an unknown side or family, and methods that bound what the family does not."""
        if self.side is not None and self.side not in SIDES:
            raise FieldError("side", self.side, f"must be one of {', '.join(SIDES)}")
        if self.family is None:
            return
        if self.family not in FAMILIES:
            raise FieldError(
                "family", self.family, "unknown family" + suggest(self.family, FAMILIES)
            )
        for method in methods:
            homes = [
                n for n, f in FAMILIES.items() if method.target in (f.target, f.test_set_target)
            ]
            if self.family not in homes and method.name != BASELINE:
                rule = f"bounds the {method.target}; see {homes[0] if homes else method.family}"
                raise FieldError("method", method.name, rule)

    def whole_list(self, name: str) -> list[Method]:
        """Return a family's list, or every method for `all`, before the inputs rule any out."""
        family = FAMILIES[name]
        methods = [m for m in _LISTED if m.scope.evidence.given_by]
        if "all" not in self.words:
            methods = [m for m in methods if m.family == name]
            methods += [METHODS[extra] for extra in family.extra_methods]
        elif self.family is not None:
            targets = (family.target, family.test_set_target)
            methods = [m for m in methods if m.target in targets or m.name == BASELINE]
        if not self.shells and name != "local":
            methods = [method for method in methods if method.family != "local"]
        return methods

    def _listed_methods(self, family: str, given: Collection[str]) -> list[Method]:
        """Return the methods of a list that may apply to these inputs."""
        methods, published = self.whole_list(family), "published" in self.words
        methods = [m for m in methods if _may_apply(m, given)] or methods
        if published:
            also = [m.form_for(evidence_kind(given)) for m in self._mentioned_methods()]
            self._check(also)
            methods = [method for method in methods if method.text.origin == "published"] + also
            if not methods:
                rule = (
                    "no published method answers this; the others are derived for vcbound or, "
                    "like gaffke, proved in a preprint"
                )
                raise FieldError("method", "published", rule)
        return methods

    def _with_shells(
        self, methods: list[Method], shells: list[Shell], *, show_base: bool
    ) -> tuple[Method, ...]:
        """Return each method once, with local-vc built on the user's shells and base."""
        if (shells or self.base) and not any(method.name == "local-vc" for method in methods):
            raise FieldError("shells" if shells else "base", None, "applies only to local-vc")
        base = find_method(self.base) if self.base else GHOST_MOMENT
        local = localised(base, shells)
        if shells and show_base:
            methods = [*methods, base]
        return tuple({m.name: local if m.name == local.name else m for m in methods}.values())

    def ask(self, given: Collection[str] = ()) -> Question:
        """Return the question for cases that have the inputs named in `given`."""
        shells = list(map(Shell.parse, self.shells))
        named = [method.form_for(evidence_kind(given)) for method in self.named_methods()]
        self._check(named)
        name = self.family or _family_for(given)
        methods = self._with_shells(
            named or self._listed_methods(name, given), shells, show_base=not named
        )
        side = self.side or (methods[0].side if len({m.side for m in methods}) == 1 else None)
        question = Question(
            methods, bool(named), None, side, self.clip, self.best, claim=self.claim
        )
        if named:
            return question
        target, family = _target(name, methods, given), FAMILIES[name]
        if "all" in self.words:
            return question._replace(target=target if self.family else None)
        optional = JOINS_WHEN.keys() - {*family.always, *self.words}
        return question._replace(
            target=target,
            optional_methods=tuple(m.name for m in methods if m.name in optional),
            baseline=BASELINE if BASELINE in family.extra_methods and len(methods) > 1 else None,
        )
