"""Solve one bound for one of its inputs.

The unknown is laid on a scale of whole numbers, and the answer is a point that meets the goal while
its neighbour on the harder side does not.
"""

from __future__ import annotations

import numpy as np

from ..bounds.method import TARGETS, Method
from ..inputs.case import FIELDS, QUANTITIES, Inputs
from ..numerics.arrays import Array, Real
from ..numerics.columns import take
from ..numerics.search import crossing, first_true
from ..problem import Problem, make_problem
from .ties import settle_ties


class Inverter:
    """One method, and the cases that it is to be solved for.

    In this base class the unknown is a whole number, and may take any value within its limits.
    """

    keeps_input = False  # Whether the user must still give the unknown's option, to name its kind.
    offset = 1.0  # The search is in ln(x + offset).

    def __init__(self, unknown: str, method: Method, inputs: Inputs) -> None:
        self.unknown, self.method, self.inputs = unknown, method, inputs
        self.ones = np.ones(next(iter(inputs.values())).size)

    def allowed(self) -> tuple[Real, Real]:
        """Return the lowest and highest values of the unknown that the method allows."""
        return self.method.scope.requirement.plan_range(self.inputs, self.unknown)

    def ends(self) -> tuple[Array, Array]:
        """Return the points of the scale that make the goal easiest and hardest."""
        lowest, highest = self.allowed()
        low = np.maximum(QUANTITIES[self.unknown].low, lowest) * self.ones
        high = np.maximum(np.minimum(self.maximum(), highest), low)
        return (high, low) if FIELDS[self.unknown].seeks_least else (low, high)

    def maximum(self) -> Real:
        """Return the largest value of the unknown, whatever the method."""
        return QUANTITIES[self.unknown].high

    def value(self, x: Array) -> Array:
        """Return the values of the unknown that points of the scale stand for."""
        return x.astype(np.int64)

    def at(self, rows: Array, x: Array) -> Inputs:
        """Return the inputs that set the unknown to the points x, in some of the cases."""
        return {self.unknown: self.value(x)}

    def probe(self) -> Array:
        """Return points at which to check the inputs: a method that applies anywhere does there."""
        return self.ends()[0]

    def easiest(self, rows: Array) -> Array:
        return self.ends()[0][rows]

    def hardest(self, rows: Array) -> Array:
        return self.ends()[1][rows]

    def limit(self, x: float) -> str:
        """Describe the easiest value of the unknown, for a message."""
        return f"{self.unknown} = {x:.10g}"

    def floor(self, problem: Problem, goal: Array) -> Array:
        """Return what the bound would be with no margin."""
        return np.where(goal > 0, np.minimum(problem.r, 0.999999 * goal), goal - 1)

    def search(self, rows: Array, good: Array, bad: Array) -> Array:
        return crossing(lambda i, x: self.excess(rows[i], x), good, bad, self.offset)

    def problem(self, rows: Array, x: Array) -> Problem:
        return make_problem({**take(self.inputs, rows), **self.at(rows, x)})

    def goal(self, rows: Array, problem: Problem) -> Array:
        if "gap" in self.inputs:
            return problem.r + self.inputs["gap"][rows]
        return self.inputs["target"][rows]

    def meets(self, rows: Array, x: Array) -> Array:
        if self.method.tuning.meets is None or {"k", "m", "tune_at"} & self.inputs.keys():
            return self.excess(rows, x) <= 0
        problem = self.problem(rows, x)
        return self.method.tuning.meets(problem, self.goal(rows, problem))

    def excess(self, rows: Array, x: Array) -> Array:
        """Return ln(margin / allowed margin), which is above 0 where the goal is missed.

        A margin goes with a power of N, so its logarithm suits a secant search.
        """
        problem = self.problem(rows, x)
        goal = self.goal(rows, problem)
        bound = settle_ties(self.method, problem, self.method.upper(problem)[0].bound, goal)
        ratio = np.maximum((bound - goal) / (goal - self.floor(problem, goal)), -0.999999999)
        return np.where((bound >= 1) & (bound > goal), np.inf, np.log1p(np.minimum(ratio, 1e300)))

    def _beyond_jumps(self, rows: Array, good: Array, bad: Array) -> Array:
        """Return the hardest point found to meet the goal, for a bound that jumps back down.

        A jump can hide such a point only if it undoes all that the bound has risen since `good`,
        so it shows on a grid whose steps grow with the distance from `good`.
        """
        span, direction = np.abs(bad - good), np.sign(bad - good)
        distances = np.unique(np.ceil(1.5 ** np.arange(np.log(span.max()) / np.log(1.5) + 2)))
        grid = np.minimum(np.append(0, distances), span[:, None])

        def excess(i: Array, distance: Array) -> Array:
            return np.minimum(self.excess(rows[i], good[i] + direction[i] * distance), 1e3)

        values = excess(np.arange(rows.size).repeat(grid.shape[1]), grid.ravel()).reshape(
            grid.shape
        )
        reach = np.where(values <= 0, grid, 0).max(axis=1)
        # The bound is lowest just past a jump, which may lie between two points of the grid.
        before, here, after = values[:, :-2], values[:, 1:-1], values[:, 2:]
        case, step = np.nonzero((here < before) & (here > 0) & (here <= after - here))
        if case.size:
            near, far, level = grid[case, step], grid[case, step + 1], here[case, step]
            past = first_true(lambda i, x: excess(case[i], x) <= level[i], near + 1, far, far)
            # A smaller jump may follow at once.
            past = np.minimum(past[:, None] + np.arange(8), span[case, None]).ravel()
            case = case.repeat(8)
            meets = excess(case, past) <= 0
            np.maximum.at(reach, case[meets], past[meets])
        if (moved := np.flatnonzero(reach)).size:
            beyond = np.where(grid > reach[:, None], grid, np.inf).min(axis=1)
            ends = ((good + direction * distance)[moved] for distance in (reach, beyond))
            good[moved] = self.search(rows[moved], *ends)
        return good

    def solve(self) -> Array:
        """Return each case's point on the scale, or -1 where the goal is out of reach."""
        every, result = np.arange(self.ones.size), -self.ones
        easiest = self.easiest(every)
        rows = np.flatnonzero(self.meets(every, easiest))
        if rows.size:
            result[rows] = self.hardest(rows)
            rows = rows[~self.meets(rows, result[rows])]
        if rows.size:
            hardest = result[rows]
            result[rows] = self.search(rows, easiest[rows], hardest)
            if not self.method.monotone:
                result[rows] = self._beyond_jumps(rows, result[rows], hardest)
        return result

    def reasons(self, rows: Array) -> list[str]:
        """Say, for each case, why the goal is out of reach and what the bound is at best."""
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
