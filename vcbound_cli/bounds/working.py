"""The quantities of one answered case, for showing the work."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from ..evidence.errors import ErrorCount
from ..inputs.case import FIELDS
from ..inputs.field import ENTROPY_KINDS
from ..problem import Problem

MEANINGS = {
    "N": "examples",
    "r": "the observed error rate",
    "j": "the observed errors",
    "epsilon": "the probability of failure",
    "h": "the VC dimension",
    "k": "the shadow sample, as a multiple of N",
    "m": "the size of the shadow sample",
    "M": "N + m",
    "kappa": "1 + 1/k",
    "T(N)": "ln of the most labellings of N points",
    "T(2N)": "ln of the most labellings of 2N points",
    "T(N^2)": "ln of the most labellings of N^2 points",
    "T(M)": "ln of the most labellings of N + m points",
    "T(N+m)": "ln of the most labellings of N + m points",
    "W(x)": "the larger root R of (R - r)^2 = 2x R(1-R)/N",
}


class Working:
    """One case with its bound. `used` holds the parameters that the method chose or was given."""

    def __init__(self, problem: Problem, used: Mapping[str, float], bound: float) -> None:
        self.problem, self.used, self.bound = problem, used, bound
        self.N, self.r, self.nats = (float(x[0]) for x in (problem.N, problem.r, problem.nats))
        self.epsilon, self.price = (
            math.exp(-problem.log_inverse_epsilon[0]),
            float(np.max(problem.complexity.price)),
        )
        self.m, self.k = used.get("m", self.N), used.get("k", 1)
        self.j = float(problem.errors.up[0]) if isinstance(problem.evidence, ErrorCount) else 0

    def T(self, n: float) -> float:
        return float(np.max(self.problem.complexity.log_growth(np.array([n], float))))

    @property
    def d(self) -> float:
        return self.T(self.N + self.m) + self.nats

    def symbols(self) -> dict[str, float]:
        """Return the values of the symbols that several methods share."""
        N, complexity = self.N, self.problem.complexity
        values = {"N": N, "r": self.r, "j": self.j, "epsilon": self.epsilon}
        values |= {} if complexity.h is None else {"h": float(complexity.h[0])}
        values |= {
            n: x for n, x in self.used.items() if n in FIELDS and FIELDS[n].role == "parameter"
        }
        values |= {"M": N + self.m} if "m" in self.used else {}
        values |= {"kappa": 1 + 1 / self.k} if "k" in self.used else {}
        if any(np.any(complexity.has(trait)) for trait in ("growth", *ENTROPY_KINDS)):
            points = {"N": N, "2N": 2 * N, "N^2": N * N, "M": N + self.m, "N+m": N + self.m}
            values |= {f"T({name})": self.T(n) for name, n in points.items()} | {"d": self.d}
        return values
