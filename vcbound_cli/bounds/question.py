"""Which methods to run, and how: everything about a request that is not a case.

A `Request` holds the user's words, and a `Question` the methods that they stand for. If no method
is named, a family's default list runs: the catalogue's methods of that family, and a few extras.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import FieldError, suggest
from ..inputs.case import PARAMETERS
from ..numerics.arrays import Array
from ..problem import Problem, complexity_kinds, evidence_kind
from .catalogue import METHODS, find_method
from .local import Shell, localised
from .method import MAX_BATCH, Method
from .rate_lines import effective_dimension


class Family(NamedTuple):
    """A default list of methods."""

    targets: tuple[str, ...]  # What it bounds. A second is for a test set whose size is given.
    extra_methods: tuple[str, ...] = ()  # Methods of other families that the list shows too.
    inputs: tuple[str, ...] = ()  # Any of these selects the family if the user names none.


BASELINE = "vapnik"  # As an extra method it is there for comparison, and is never marked as best.
FAMILIES = {
    "inductive": Family(("risk",)),
    "transductive": Family(("test-error",), (BASELINE, "chaining")),
    "relative": Family(("test-error",), ("catoni-3.4", BASELINE, "probe-chaining-test")),
    "local": Family(("risk",), (BASELINE,)),
    "textbook": Family(("risk",), (BASELINE,)),
    "difference": Family(("risk-difference", "test-difference"), inputs=("only_a", "rate_a")),
    "pac-bayes": Family(("gibbs-risk", "gibbs-test-error"), inputs=("kl",)),
    "compression": Family(("risk",), inputs=("size",)),
}
LISTS = {
    "all": "every method that applies",
    "published": "neither those derived for vcbound, nor gaffke, a preprint",
}
SIDES = ("upper", "lower", "both")
_OPTIONAL = {"bracketing", "chaining", "chaining-median", "probe-chaining", "probe-chaining-test"}


def joins(name: str, problem: Problem) -> Array:
    """Return, for each case, whether the optional method of that name joins a default list."""
    N, h = problem.N, problem.complexity.h
    if name == "bracketing":
        return np.broadcast_to(problem.complexity.has("cuts"), N.shape)
    if name.startswith("probe-chaining"):
        return 500 * effective_dimension(problem) <= N
    return np.zeros(N.size, bool) if h is None else 1e4 * np.maximum(h, 1) <= N


def _parameters(given: Collection[str]) -> list[str]:
    """Return the given inputs that only a method could have a use for."""
    of_entropy = ("k", "m") if "entropy" in given else ()
    return [name for name in PARAMETERS if name in given and name not in of_entropy]


class Question(NamedTuple):
    """The methods to run on every case, and what to do with their rows."""

    methods: tuple[Method, ...]
    named: bool = True  # A named method must answer every case. A default list may leave some out.
    target: str | None = None  # What a default list bounds. Other rows are only for reference.
    side: str | None = None
    clip: bool = True
    best: bool = False
    claim: bool = False  # One row for each target that is a bound at epsilon, unlike `best`.
    optional_methods: tuple[str, ...] = ()  # The methods that join the list only for some cases.
    baseline: str | None = None  # A method that was not asked for, and is shown for comparison.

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
        return min(2 * MAX_BATCH // len(self.methods), *(m.batch for m in self.methods))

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
        names = ", ".join(method.name for method in running[:3])
        rule = f"has no effect on {names}, ..." if len(running) > 3 else f"has no effect on {names}"
        return [FieldError(field, None, rule) for field in unused if running]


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
            names = [m.name for m in allowed if m.origin == "published" or m.name in self.words]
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
            hint = suggest(self.family, FAMILIES)
            raise FieldError("family", self.family, f"unknown family{hint}")
        for method in methods:
            homes = [name for name, family in FAMILIES.items() if method.target in family.targets]
            if self.family not in homes and method.name != BASELINE:
                rule = f"bounds the {method.target}; see {homes[0] if homes else method.family}"
                raise FieldError("method", method.name, rule)

    def whole_list(self, name: str) -> list[Method]:
        """Return a family's list, or every method for `all`, before the inputs rule any out."""
        family = FAMILIES[name]
        methods = [m for m in METHODS.values() if m.evidence.given_by and not m.by_name_only]
        if "all" not in self.words:
            methods = [m for m in methods if m.family == name]
            methods += [METHODS[extra] for extra in family.extra_methods]
        elif self.family is not None:
            methods = [m for m in methods if m.target in family.targets or m.name == BASELINE]
        if not self.shells and name != "local":
            methods = [method for method in methods if method.family != "local"]
        return methods

    def _listed_methods(self, family: str, given: Collection[str]) -> list[Method]:
        """Return the methods of a list that could answer some case that has these inputs."""
        whole, evidence = self.whole_list(family), evidence_kind(given)
        traits = {trait for kind in complexity_kinds(given) for trait in kind.traits}
        methods = [m for m in whole if (m.needs or "growth") in traits and m.evidence is evidence]
        if "published" not in self.words:
            return methods or whole
        also = [method.form_for(evidence) for method in self._mentioned_methods()]
        self._check(also)
        if methods := [m for m in methods or whole if m.origin == "published"] + also:
            return methods
        others = "the others are derived for vcbound or, like gaffke, proved in a preprint"
        raise FieldError("method", "published", f"no published method answers this; {others}")

    def ask(self, given: Collection[str] = ()) -> Question:
        """Return the question for cases that have the inputs named in `given`."""
        shells, given = list(map(Shell.parse, self.shells)), set(given)
        named = [method.form_for(evidence_kind(given)) for method in self.named_methods()]
        self._check(named)
        selected = (name for name, family in FAMILIES.items() if given.intersection(family.inputs))
        name = self.family or next(selected, "inductive")
        by_name = {method.name: method for method in named or self._listed_methods(name, given)}
        if shells or self.base:
            if "local-vc" not in by_name:
                raise FieldError("shells" if shells else "base", None, "applies only to local-vc")
            base = find_method(self.base or "ghost-moment")
            by_name["local-vc"] = localised(base, shells)
            if shells and not named:  # A list shows the base beside it.
                by_name[base.name] = base
        methods = tuple(by_name.values())
        side = self.side or (methods[0].side if len({m.side for m in methods}) == 1 else None)
        question = Question(methods, bool(named), None, side, self.clip, self.best, self.claim)
        if named or ("all" in self.words and not self.family):
            return question
        family, bounded = FAMILIES[name], {method.target for method in methods}
        usual, on_test_set = family.targets[0], family.targets[-1]
        has_test_set = on_test_set in bounded and (usual not in bounded or given & {"k", "m"})
        question = question._replace(target=on_test_set if has_test_set else usual)
        if "all" in self.words:
            return question
        always = {*self.words, "chaining"} if name == "relative" else {*self.words}
        return question._replace(
            optional_methods=tuple(each for each in by_name if each in _OPTIONAL - always),
            baseline=BASELINE if BASELINE in family.extra_methods and len(methods) > 1 else None,
        )
