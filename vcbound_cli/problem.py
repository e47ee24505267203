"""What a bound answers: some evidence, a complexity and an epsilon, for a batch of cases."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TypeVar

import numpy as np

from .complexity import KINDS
from .complexity.base import ALL, Complexity
from .complexity.kinds import Unchosen
from .errors import FieldError, require
from .evidence.base import BY_INPUT, ErrorCount, Evidence
from .inputs.case import FIELDS, PARAMETERS, Inputs
from .inputs.quantities import DEFAULT_EPSILON, MAX_K
from .numerics.arrays import Array, Real
from .numerics.columns import Rowwise
from .numerics.rounding import log_decimal

E = TypeVar("E", bound=Evidence)
V = TypeVar("V")

# Every kind of complexity and evidence, by the input that gives it.
_KINDS: dict[str, type[Complexity] | type[Evidence]] = {**KINDS, **BY_INPUT}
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
    """A batch of cases. `fixed` holds tune_at and the parameters that the user set; k sets m."""

    sharpens = True  # If false, ghost-moment keeps its general formula where there is no error.

    def __init__(
        self, evidence: Evidence, complexity: Complexity, epsilon: Real, fixed: Inputs | None = None
    ) -> None:
        self.evidence, self.complexity, self.fixed = evidence, complexity, dict(fixed or {})
        self.epsilon: Array = epsilon + np.zeros(evidence.N.size)
        # `sharing` raises this, while `epsilon` stays the total that the user gave.
        self.log_inverse_epsilon = -log_decimal(self.epsilon)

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
        return self.log_inverse_epsilon + self.complexity.price

    def seen(self, kind: type[E]) -> E:
        """Return the evidence, which the caller knows to be of this kind."""
        assert isinstance(self.evidence, kind)
        return self.evidence

    def sharing(self, parts: Real) -> Problem:
        """Return the same cases with epsilon divided into that many parts."""
        return self.replace(log_inverse_epsilon=self.log_inverse_epsilon + np.log(parts))

    def for_tuning(self) -> Problem:
        """Return the cases at the rate that --tune-at named in advance, if it named one."""
        if "tune_at" not in self.fixed or not isinstance(self.evidence, ErrorCount):
            return self
        return self.replace(evidence=ErrorCount.of_rate(self.N, self.fixed["tune_at"]))

    def d(self, m: Real, rows: Array | slice = ALL) -> Array:
        """T(N + m) + ln(1/epsilon)."""
        return self.complexity.log_growth(self.N[rows] + m, rows) + self.nats[rows]


def _companions(given: Collection[str]) -> set[str]:
    return {name for lead, kind in _KINDS.items() if lead in given for name in kind.companions}


def alternatives(name: str, beside: Collection[str] = ()) -> list[str]:
    """Return the inputs that give the same thing as this input, including itself.

    An input has no alternative while it is the companion of one of the inputs `beside` it.
    """
    gives = "" if name in _companions(beside) else FIELDS[name].gives
    return [other for other, field in FIELDS.items() if field.gives == gives] if gives else [name]


def missing_field(given: Collection[str]) -> FieldError | None:
    """Return the error for the first input that a problem needs and these lack."""
    if "N" not in given:
        return FieldError("N", None, "missing; give the number of examples")
    for name in ("h", "r1") if evidence_kind(given).needs_complexity else ():
        if not any(way in given for way in alternatives(name)):
            return FieldError(name, None, f"missing; {_GIVE_ONCE[FIELDS[name].gives][1]}")
    return None


def check_fields(given: Collection[str]) -> None:
    """Refuse a set of inputs that lacks something or says something twice."""
    led = _companions(given)
    for gives, (rule, _) in _GIVE_ONCE.items():
        present = [n for n in FIELDS if n in given and FIELDS[n].gives == gives and n not in led]
        if len(present) > 1:
            raise FieldError(present[1], None, f"conflicts with {{{present[0]}}}; {rule}")
    if error := missing_field(given):
        raise error
    for lead, kind in _KINDS.items():
        for name in kind.companions:
            if name in given and name not in led and name not in _KINDS:
                value = given[name][0] if isinstance(given, Mapping) else None
                raise FieldError(name, value, f"applies only with {{{lead}}}")


def evidence_kind(given: Collection[str]) -> type[Evidence]:
    return next((kind for lead, kind in BY_INPUT.items() if lead in given), ErrorCount)


def complexity_kinds(given: Collection[str]) -> list[type[Complexity]]:
    return [kind for lead, kind in KINDS.items() if lead in given] or [Unchosen]


def one_rule(values: Mapping[str, V]) -> dict[str, V | str]:
    """Return the inputs, adding a class of one rule if they give no complexity."""
    return {**values} if values.keys() & KINDS.keys() else {**values, "class_size": "1"}


def make_problem(inputs: Inputs) -> Problem:
    """Check that some inputs go together, and return their problem. Each is already in range."""
    if "rule_class" in inputs:  # A misspelt class is the fault to name first.
        KINDS["rule_class"].parse(inputs)
    check_fields(inputs)
    complexity = complexity_kinds(inputs)[0].parse(inputs)
    evidence = evidence_kind(inputs).from_row(inputs)
    fixed = {name: inputs[name] for name in (*PARAMETERS, "tune_at") if name in inputs}
    if "m" in fixed:
        require(fixed["m"] <= MAX_K * inputs["N"], "m", fixed["m"], "must be at most 1e6 times N")
    elif "k" in fixed:
        fixed["m"] = fixed["k"] * inputs["N"]
    return Problem(evidence, complexity, inputs.get("epsilon", DEFAULT_EPSILON), fixed)
