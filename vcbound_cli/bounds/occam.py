"""The exact binomial tail, for one rule or a finite class. `nats` is ln(1/epsilon)."""

from __future__ import annotations

from functools import partial

import numpy as np

from ..numerics.arrays import Array, Real
from ..numerics.inverses import largest_probability
from ..numerics.rounding import pad_down, pad_up
from ..problem import Problem
from .method import Method, Outcome, Working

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


# The entry of a method that sums exact tails, and so has their limit on N.
exact_method = partial(Method, max_samples=MAX_EXACT_SAMPLES)
# The same for a bound on models that are tested on held-out examples, which no list holds.
holdout_method = partial(exact_method, family="holdout", needs="finite", by_name_only=True)

OCCAM = exact_method(
    "occam",
    lambda problem: Outcome(holdout(problem.N, problem.errors.up, union_nats(problem))),
    summary="the exact binomial tail for a finite class, or a hold-out set",
    formula="the largest R with Bin(j; N, R) >= epsilon/H",
    source="Clopper and Pearson 1934, with a union over H rules as in Langford 2005",
    cites=("clopper1934", "langford2005"),
    caveat="All H rules must have been fixed before these N examples were seen.",
    terms=log_class_size,
    lower=lambda problem: holdout_lower(problem.N, problem.errors.down, union_nats(problem)),
    counts_errors=True,
    needs="finite",
    batch=1024,
)
