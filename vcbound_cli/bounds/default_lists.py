"""Which methods run when the user names none.

A family's default list holds the catalogue's methods of that family, and its `extra_methods`.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..evidence.errors import Evidence
from ..evidence.pair import Pair
from ..numerics.arrays import Array
from ..problem import Problem
from .rate_lines import effective_dimension
from .targets import (
    GIBBS_RISK,
    GIBBS_TEST_ERROR,
    RISK,
    RISK_DIFFERENCE,
    TEST_DIFFERENCE,
    TEST_ERROR,
)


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
