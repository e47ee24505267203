"""The exact binomial tail, for one rule or a finite class. `nats` is ln(1/epsilon)."""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Array, Real
from ..numerics.inverses import largest_probability
from ..numerics.rounding import pad_down, pad_up
from ..problem import Problem
from .method import RISK, Method, Outcome, Scope, Text, Tuning, Working

# The series of an exact tail has about sqrt(N) terms; this keeps any one case quick.
MAX_EXACT_SAMPLES = 10**9


def holdout(N: Real, j: Real, nats: Real) -> Array:
    """Clopper and Pearson 1934: the largest risk with Bin(j; N, R) >= e^-nats."""
    return np.minimum(pad_up(largest_probability(j, N, -nats)[0]), 1)


def holdout_lower(N: Real, j: Real, nats: Real) -> Array:
    """The lower bound of Clopper and Pearson: `holdout` with errors and successes swapped."""
    return pad_down(largest_probability(N - j, N, -nats)[1])


def union_nats(problem: Problem) -> Array:
    """ln(H/epsilon). The cap on T is no help: rules that agree on a sample can differ in risk."""
    return problem.nats + problem.complexity.log_size


def log_class_size(w: Working) -> dict[str, float]:
    return {"ln H": float(np.max(w.problem.complexity.log_size))}


OCCAM = Method(
    "occam",
    "inductive",
    RISK,
    "iid",
    compute=lambda problem: Outcome(holdout(problem.N, problem.errors.up, union_nats(problem))),
    lower=lambda problem: holdout_lower(problem.N, problem.errors.down, union_nats(problem)),
    counts_errors=True,
    scope=Scope(needs="finite", max_samples=MAX_EXACT_SAMPLES),
    tuning=Tuning(batch=1024),
    text=Text(
        summary="the exact binomial tail for a finite class, or a hold-out set",
        formula="the largest R with Bin(j; N, R) >= epsilon/H",
        source="Clopper and Pearson 1934, with a union over H rules as in Langford 2005",
        cites=("clopper1934", "langford2005"),
        caveat="All H rules must have been fixed before these N examples were seen.",
        terms=log_class_size,
    ),
)
