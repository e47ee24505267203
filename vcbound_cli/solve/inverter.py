"""Run one bound backward.

The unknown is laid on a scale of whole numbers, and the answer is a point that meets the goal while
the next one, on the cheaper side, does not.
"""

from __future__ import annotations

import numpy as np

from ..bounds.method import TARGETS, Method
from ..inputs.case import FIELDS, QUANTITIES, Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import take
from ..numerics.search import crossing
from ..problem import Problem, make_problem


class Inverter:
    """One method, and the cases that it is to be solved for.

    As it stands, the unknown is a whole number, and may take any value within its limits.
    """

    keeps_input = False  # Whether the unknown's own option must say something all the same.
    offset = 1.0  # The search is in ln(x + offset).

    def __init__(self, unknown: str, method: Method, inputs: Inputs) -> None:
        self.unknown, self.method, self.inputs = unknown, method, inputs
        self.ones = np.ones(next(iter(inputs.values())).size)

    def ends(self) -> tuple[Array, Array]:
        """The points of the scale that make the goal easiest and hardest."""
        least, most = self.method.span(self.inputs, self.unknown)
        low = np.maximum(QUANTITIES[self.unknown].low, least) * self.ones
        high = np.maximum(np.minimum(self.most(), most), low)
        return (high, low) if FIELDS[self.unknown].seeks_least else (low, high)

    def most(self) -> Real:
        return QUANTITIES[self.unknown].high

    def value(self, x: Array) -> Array:
        """What points of the scale stand for."""
        return x.astype(np.int64)

    def at(self, rows: Array, x: Array) -> Inputs:
        return {self.unknown: self.value(x)}

    def probe(self) -> Array:
        """Points at which a method applies if it does anywhere."""
        return self.ends()[0]

    def easiest(self, rows: Array) -> Array:
        return self.ends()[0][rows]

    def hardest(self, rows: Array) -> Array:
        return self.ends()[1][rows]

    def limit(self, x: float) -> str:
        """The easiest value, in words."""
        return f"{self.unknown} = {x:.10g}"

    def floor(self, problem: Problem, goal: Array) -> Array:
        """What the bound would be with no margin."""
        return np.where(goal > 0, np.minimum(problem.r, 0.999999 * goal), goal - 1)

    def search(self, rows: Array, good: Array, bad: Array) -> Array:
        return crossing(lambda i, x: self.excess(rows[i], x), good, bad, self.offset)

    def problem(self, rows: Array, x: Array) -> Problem:
        return make_problem({**take(self.inputs, rows), **self.at(rows, x)})

    def _goal(self, rows: Array, problem: Problem) -> Array:
        if "gap" in self.inputs:
            return problem.r + self.inputs["gap"][rows]
        return self.inputs["target"][rows]

    def meets(self, rows: Array, x: Array) -> Array:
        if self.method.meets is None or {"k", "m", "tune_at"} & self.inputs.keys():
            return self.excess(rows, x) <= 0
        problem = self.problem(rows, x)
        return self.method.meets(problem, self._goal(rows, problem))

    def excess(self, rows: Array, x: Array) -> Array:
        """Above 0 where the goal is missed; in logarithms, as a margin goes with a power of N."""
        problem = self.problem(rows, x)
        bound = self.method.upper(problem)[0].bound
        goal = self._goal(rows, problem)
        ratio = np.maximum((bound - goal) / (goal - self.floor(problem, goal)), -0.999999999)
        return np.where((bound >= 1) & (bound > goal), np.inf, np.log1p(np.minimum(ratio, 1e300)))

    def solve(self) -> Array:
        """Each case's point on the scale, or -1 where the goal is out of reach."""
        every, result = np.arange(self.ones.size), -self.ones
        easiest = self.easiest(every)
        rows = np.flatnonzero(self.meets(every, easiest))
        if rows.size:
            result[rows] = self.hardest(rows)
            rows = rows[~self.meets(rows, result[rows])]
        if rows.size:
            result[rows] = self.search(rows, easiest[rows], result[rows])
        return result

    def reasons(self, rows: Array) -> list[str]:
        """Why the goal is out of reach: what the bound is at best."""
        problem = self.problem(rows, easiest := self.easiest(rows))
        bounds = self.method.upper(problem)[0].bound
        goal, reasons = "gap" if "gap" in self.inputs else "target", []
        for wanted, x, r, bound in zip(
            self.inputs[goal][rows], self.value(easiest), problem.r, bounds, strict=True
        ):
            if goal == "target" and wanted <= r:
                why = (
                    "it is not above the "
                    f"{TARGETS[self.method.target].observed.removesuffix(' r1')}, {r:.10g}"
                )
            else:
                why = f"{self.method.name} gives about {bound:.7g} even at {self.limit(x)}"
            reasons.append(f"no {self.unknown} reaches the {goal} {wanted:.10g}: {why}")
        return reasons
