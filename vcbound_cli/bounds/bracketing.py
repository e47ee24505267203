"""A union over the cells that a rule's cuts fall in, and not over labellings.

Derived for this project; docs/mathematics/bracketing.md has the proof.
"""

from __future__ import annotations

import numpy as np

from ..complexity.named import NamedClass
from ..numerics.arrays import Array
from ..numerics.rounding import pad_up
from ..problem import Problem
from .method import Outcome, Working
from .occam import exact_method, holdout, holdout_lower


def _brackets(problem: Problem) -> tuple[Array, Array, Array]:
    """Return the G cells of a feature, ln(H/epsilon), and z/G: the mass of the cuts' cells."""
    assert isinstance(problem.complexity, NamedClass)
    G = np.ceil(np.sqrt(144 * problem.N))
    log_H, z = problem.complexity.brackets(G)
    return G, problem.nats + log_H, pad_up(z / G)


def _upper(problem: Problem) -> Outcome:
    _, nats, unseen = _brackets(problem)
    return Outcome(holdout(problem.N, problem.errors.up, nats) + unseen)


def _lower(problem: Problem) -> Array:
    _, nats, unseen = _brackets(problem)
    return np.maximum(holdout_lower(problem.N, problem.errors.down, nats) - unseen, 0)


def _terms(w: Working) -> dict[str, float]:
    G, nats, unseen = _brackets(w.problem)
    return {"G": G[0], "ln H": nats[0] - w.nats, "z/G": unseen[0]}


BRACKETING = exact_method(
    "bracketing",
    _upper,
    summary="for rules that cut a feature a few times: a union over where the cuts fall",
    formula="R <= CP(j; N, epsilon/H) + z/G, G = ceil(12 sqrt(N)), for z cuts that can fall in H "
    "ways among G cells a feature",
    source="proof in docs/mathematics/bracketing.md",
    terms=_terms,
    lower=_lower,
    counts_errors=True,
    needs="cuts",
    batch=1024,
)
