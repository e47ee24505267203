"""A batch of cases: the checked inputs of a bound, one array entry for each case."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from ..capacity import DEFAULT_GROWTH, Capacity
from ..errors import FieldError, require
from ..notation.quantities import DEFAULT_EPSILON, MOST_K
from ..numerics.arrays import Array, Real
from ..numerics.rounding import error_counts, log_decimal

# Inputs that a method chooses for itself when they are left out.
PARAMETERS = ("k", "m", "alpha", "zeta", "level")
# In the order in which a grid varies them, slowest first.
FIELDS = ("N", "h", "class_size", "epsilon", "r1", "errors", *PARAMETERS, "tune_at")
GOALS = ("target", "gap")  # What a plan has in place of its unknown.
CAPACITY_FIELDS = ("h", "class_size", "rule_class")

Inputs = Mapping[str, Array]


class Cases(NamedTuple):
    N: Array
    capacity: Capacity
    epsilon: Array
    nats: Array  # ln(1/epsilon), plus whatever a union bound has added
    r: Array
    j_down: Array  # The floor and the ceiling of rN
    j_up: Array
    fixed: dict[str, Array]  # Parameters that the user set, and tune_at. A fixed k sets m too.

    @property
    def size(self) -> int:
        return self.N.size

    def take(self, rows: Array) -> Cases:
        fixed = {name: values[rows] for name, values in self.fixed.items()}
        numbers = [column[rows] for column in self[2:7]]
        return Cases._make([self.N[rows], self.capacity.take(rows), *numbers, fixed])

    def sharing(self, parts: Real) -> Cases:
        """The same cases with epsilon divided into that many parts."""
        return self._replace(nats=self.nats + np.log(parts))

    def for_tuning(self) -> Cases:
        """The cases on which choices are made: at the rate named in advance, if there is one."""
        if "tune_at" not in self.fixed:
            return self
        j_down, j_up = error_counts(self.fixed["tune_at"], self.N)
        return self._replace(r=self.fixed["tune_at"], j_down=j_down, j_up=j_up)

    def d(self, m: Real, rows: Array | slice = slice(None)) -> Array:
        """T(N + m) + ln(1/epsilon)."""
        return self.capacity.log_growth(self.N[rows] + m, rows) + self.nats[rows]


_Rules = tuple[tuple[tuple[str, ...], str], ...]
_CONFLICTS: _Rules = (
    (CAPACITY_FIELDS, "give one capacity"),
    (("r1", "errors"), "give the training error once: as a rate or as a count"),
    (("k", "m"), "give the shadow sample once: as a ratio or as a size"),
)
_NEEDS: _Rules = (
    (("N",), "give the number of examples"),
    (CAPACITY_FIELDS, "give a VC dimension, or else {class_size} or {rule_class}"),
    (("r1", "errors"), "give the training error as a rate, or as a count with {errors}"),
)


def rivals(field: str) -> tuple[str, ...]:
    """The ways to give the same input as this field, itself among them."""
    return next((fields for fields, _ in _CONFLICTS if field in fields), (field,))


def check_fields(
    given: Collection[str], growth: str | None = None, rule_class: str | None = None
) -> None:
    """Refuse a set of inputs that lacks something or says something twice."""
    if rule_class is not None:
        Capacity.named(rule_class)
        given = [*given, "rule_class"]
    for fields, rule in _CONFLICTS:
        if len(present := [field for field in fields if field in given]) > 1:
            raise FieldError(present[1], None, f"conflicts with {{{present[0]}}}; {rule}")
    for fields, rule in _NEEDS:
        if not any(field in given for field in fields):
            raise FieldError(fields[0], None, f"missing; {rule}")
    if growth is not None and "h" not in given:
        raise FieldError("growth", growth, "applies only with {h}")


def make_cases(inputs: Inputs, growth: str | None = None, rule_class: str | None = None) -> Cases:
    """Cases from equally long arrays, each already within its own quantity's range."""
    check_fields(inputs, growth, rule_class)
    whole_N = inputs["N"]
    N = whole_N.astype(float)
    if rule_class is not None:
        capacity = Capacity.named(rule_class, N.size)
    elif "class_size" in inputs:
        capacity = Capacity.finite(inputs["class_size"])
    else:
        capacity = Capacity.vc(inputs["h"], growth or DEFAULT_GROWTH)

    if "errors" in inputs:
        require(
            inputs["errors"] <= whole_N,
            "errors",
            inputs["errors"],
            "cannot exceed the number of examples",
        )
        j_down = j_up = inputs["errors"].astype(float)
        r = j_up / N
    else:
        j_down, j_up = error_counts(inputs["r1"], N)
        # The formulas in r take it as typed, unless it is the count's rate to the last bits.
        is_count = (j_down == j_up) & (np.abs(inputs["r1"] - j_up / N) <= 1e-13 * j_up / N)
        r = np.where(is_count, j_up / N, inputs["r1"]) + 0.0  # Turns -0 into 0.

    fixed = {name: inputs[name] for name in (*PARAMETERS, "tune_at") if name in inputs}
    if "m" in fixed:
        require(fixed["m"] <= MOST_K * whole_N, "m", fixed["m"], "must be at most 1e6 times N")
    elif "k" in fixed:
        fixed["m"] = fixed["k"] * whole_N
    epsilon = inputs["epsilon"] if "epsilon" in inputs else np.full(N.size, DEFAULT_EPSILON)
    return Cases(N, capacity, epsilon, -log_decimal(epsilon), r, j_down, j_up, fixed)
