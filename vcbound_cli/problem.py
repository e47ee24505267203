"""What a bound answers: some evidence, a complexity and an epsilon, for a batch of cases."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TypeVar

import numpy as np

from .complexity import KINDS
from .complexity.base import ALL, Complexity
from .errors import FieldError, require
from .evidence.errors import ErrorCount, Evidence
from .inputs.case import FIELDS, PARAMETERS, Inputs
from .inputs.quantities import DEFAULT_EPSILON, MOST_K
from .numerics.arrays import Array, Real
from .numerics.columns import Rowwise
from .numerics.rounding import log_decimal

E = TypeVar("E", bound=Evidence)

# For each thing that several inputs can give: what to say if two do, and if none does.
_GIVE_ONCE = {
    "complexity": (
        "give one capacity",
        "give a VC dimension, or else {class_size} or {rule_class}",
    ),
    "evidence": (
        "give the training error once: as a rate or as a count",
        "give the training error as a rate, or as a count with {errors}",
    ),
    "shadow": ("give the shadow sample once: as a ratio or as a size", ""),
}


class Problem(Rowwise):
    """`fixed` holds the parameters that the user set, and tune_at. A fixed k sets m too."""

    def __init__(
        self, evidence: Evidence, complexity: Complexity, epsilon: Real, fixed: Inputs | None = None
    ) -> None:
        self.evidence, self.complexity, self.fixed = evidence, complexity, dict(fixed or {})
        self.epsilon: Array = epsilon + np.zeros(evidence.N.size)
        self.confidence = -log_decimal(self.epsilon)  # ln(1/epsilon), for this statement's share

    def __len__(self) -> int:
        return self.epsilon.size

    @property
    def N(self) -> Array:
        return self.evidence.N

    @property
    def r(self) -> Array:
        return self.evidence.r

    @property
    def errors(self) -> ErrorCount:
        return self.seen(ErrorCount)

    @property
    def nats(self) -> Array:
        """ln(1/epsilon), plus whatever union bounds have added."""
        return self.confidence + self.complexity.price

    def seen(self, kind: type[E]) -> E:
        assert isinstance(self.evidence, kind)
        return self.evidence

    def sharing(self, parts: Real) -> Problem:
        """The same cases with epsilon divided into that many parts."""
        return self.replace(confidence=self.confidence + np.log(parts))

    def for_tuning(self) -> Problem:
        """The cases on which choices are made: at the rate named in advance, if there is one."""
        if "tune_at" not in self.fixed:
            return self
        return self.replace(evidence=ErrorCount.of_rate(self.N, self.fixed["tune_at"]))

    def d(self, m: Real, rows: Array | slice = ALL) -> Array:
        """T(N + m) + ln(1/epsilon)."""
        return self.complexity.log_growth(self.N[rows] + m, rows) + self.nats[rows]


def check_fields(given: Collection[str]) -> None:
    """Refuse a set of inputs that lacks something or says something twice."""
    ways = {gives: [n for n in FIELDS if FIELDS[n].gives == gives] for gives in _GIVE_ONCE}
    for gives, (rule, _) in _GIVE_ONCE.items():
        if len(present := [name for name in ways[gives] if name in given]) > 1:
            raise FieldError(present[1], None, f"conflicts with {{{present[0]}}}; {rule}")
    if "N" not in given:
        raise FieldError("N", None, "missing; give the number of examples")
    for gives, (_, rule) in _GIVE_ONCE.items():
        if rule and not any(name in given for name in ways[gives]):
            raise FieldError(ways[gives][0], None, f"missing; {rule}")
    for lead, kind in KINDS.items():
        for name in kind.companions:
            if name in given and lead not in given:
                value = given[name][0] if isinstance(given, Mapping) else None
                raise FieldError(name, value, f"applies only with {{{lead}}}")


def make_problem(inputs: Inputs) -> Problem:
    """The problem of some inputs, each already within its own field's range."""
    if "rule_class" in inputs:  # A misspelt class is the fault to name first.
        KINDS["rule_class"].parse(inputs)
    check_fields(inputs)
    complexity = next(kind for lead, kind in KINDS.items() if lead in inputs).parse(inputs)
    evidence = ErrorCount.parse(inputs)
    fixed = {name: inputs[name] for name in (*PARAMETERS, "tune_at") if name in inputs}
    if "m" in fixed:
        require(fixed["m"] <= MOST_K * inputs["N"], "m", fixed["m"], "must be at most 1e6 times N")
    elif "k" in fixed:
        fixed["m"] = fixed["k"] * inputs["N"]
    return Problem(evidence, complexity, inputs.get("epsilon", DEFAULT_EPSILON), fixed)
