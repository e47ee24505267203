"""Solve one bound for one of its inputs.

The unknown is laid on a scale of whole numbers, and the answer is a point that meets the goal while
its neighbour on the harder side does not. The base class counts in ones, and a subclass serves each
unknown that needs a scale or a search of its own.
"""

from __future__ import annotations

import math

import numpy as np

from ..bounds.hypergeometric import MAX_LEBOEUF_RATIO
from ..bounds.method import RISK, TARGETS, Method
from ..complexity.base import exact_texts
from ..inputs.case import FIELDS, QUANTITIES, Inputs
from ..inputs.quantities import MAX_K, real
from ..numerics.arrays import Array, argmin_by_group, index_pairs
from ..numerics.columns import take
from ..numerics.rounding import error_counts
from ..numerics.search import crossing, first_true, zoom
from ..problem import Problem, make_problem
from .ties import settle_ties

_COUNTS = ("errors", "only_a", "only_b")  # The inputs that count some of the N examples.
_LINEAR = 1e13  # An offset this large makes a search in logarithms linear.


class Inverter:
    """One method, and the cases that it is to be solved for.

    In this base class the unknown is a whole number, and may take any value within its limits.
    """

    offset = 1.0  # The search is in ln(x + offset).

    def __init__(self, unknown: str, method: Method, inputs: Inputs) -> None:
        self.unknown, self.method, self.inputs = unknown, method, inputs
        self.ones = np.ones(next(iter(inputs.values())).size)
        self.lowest, self.highest = method.plan_range(inputs, unknown)
        self.counted = sum(inputs[name] for name in _COUNTS if name in inputs)

    def ends(self) -> tuple[Array, Array]:
        """Return the points of the scale that make the goal easiest and hardest."""
        quantity = QUANTITIES[self.unknown]
        low = np.maximum(quantity.low, self.lowest) * self.ones
        high = np.minimum(quantity.high, self.highest)
        if self.unknown in ("size", *_COUNTS):  # It must leave room for the other counts.
            room = self.inputs["N"] - np.maximum(self.counted, self.unknown == "size")
            high = np.minimum(high, room)
        high = np.maximum(high, low)
        return (high, low) if FIELDS[self.unknown].seeks_least else (low, high)

    def value(self, x: Array) -> Array:
        """Return the values of the unknown that points of the scale stand for."""
        return x.astype(np.int64)

    def at(self, rows: Array, x: Array) -> Inputs:
        """Return the inputs that set the unknown to the points x, in some of the cases."""
        return {self.unknown: self.value(x)}

    def limit(self, x: float) -> str:
        """Describe the easiest value of the unknown, for a message."""
        return "epsilon near 1" if self.unknown == "epsilon" else f"{self.unknown} = {x:.10g}"

    def probe(self) -> Array:
        """Return points at which to check the inputs: a method that applies anywhere does there."""
        return self.ends()[0]

    def easiest(self, rows: Array) -> Array:
        return self.ends()[0][rows]

    def hardest(self, rows: Array) -> Array:
        return self.ends()[1][rows]

    def search(self, rows: Array, good: Array, bad: Array) -> Array:
        return crossing(lambda i, x: self.excess(rows[i], x), good, bad, self.offset)

    def problem(self, rows: Array, x: Array) -> Problem:
        return make_problem({**take(self.inputs, rows), **self.at(rows, x)})

    def goal(self, rows: Array, problem: Problem) -> Array:
        if "gap" in self.inputs:
            return problem.r + self.inputs["gap"][rows]
        return self.inputs["target"][rows]

    def meets(self, rows: Array, x: Array) -> Array:
        if self.method.meets is None or {"k", "m", "tune_at"} & self.inputs.keys():
            return self.excess(rows, x) <= 0
        problem = self.problem(rows, x)
        return self.method.meets(problem, self.goal(rows, problem))

    def excess(self, rows: Array, x: Array) -> Array:
        """Return ln(margin / allowed margin), which is above 0 where the goal is missed.

        A margin goes with a power of N, so its logarithm suits a secant search.
        """
        problem = self.problem(rows, x)
        goal = self.goal(rows, problem)
        bound = settle_ties(self.method, problem, self.method.upper(problem)[0].bound, goal)
        observed = np.where(goal > 0, np.minimum(problem.r, 0.999999 * goal), goal - 1)
        allowed = goal if self.unknown == "r1" else goal - observed
        ratio = np.maximum((bound - goal) / allowed, -0.999999999)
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

        owner = np.arange(rows.size).repeat(grid.shape[1])
        values = excess(owner, grid.ravel()).reshape(grid.shape)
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
        bounds, observed = self.method.upper(problem)[0].bound, TARGETS[self.method.target].observed
        goal, reasons = "gap" if "gap" in self.inputs else "target", []
        cases = zip(self.inputs[goal][rows], self.value(easiest), problem.r, bounds, strict=True)
        for wanted, x, r, bound in cases:
            if goal == "target" and wanted <= r:
                why = f"it is not above the {observed.removesuffix(' r1')}, {r:.10g}"
            else:
                why = f"{self.method.name} gives about {bound:.7g} even at {self.limit(x)}"
            reasons.append(f"no {self.unknown} reaches the {goal} {wanted:.10g}: {why}")
        return reasons


class _Examples(Inverter):
    """The number of examples, N."""

    @property
    def _best_midway(self) -> bool:
        """Whether the bound rises again at large N: with m fixed, T(N + m) keeps growing."""
        return "m" in self.inputs and self.method.shadow == "size"

    def ends(self) -> tuple[Array, Array]:
        least = np.maximum(self.method.min_samples, np.maximum(self.counted, self.ones))
        least = np.maximum(least, np.ceil(self.inputs.get("m", self.ones) / MAX_K))
        least = np.maximum(least, self.lowest)
        return np.maximum(least, self.method.max_samples), least

    def limit(self, x: float) -> str:
        why = "the best for this shadow size" if self._best_midway else "its limit"
        return f"N = {x:,.0f}, {why}"

    def probe(self) -> Array:
        return np.maximum(self.ends()[1], 3)

    def easiest(self, rows: Array) -> Array:
        most, least = (end[rows] for end in self.ends())
        if not self._best_midway:
            return most
        return zoom(lambda i, N: self.excess(rows[i], N), least, most, points=33, reach=2)

    def search(self, rows: Array, good: Array, bad: Array) -> Array:
        N = super().search(rows, good, bad)
        rounds_rate = self.method.counts_errors and "r1" in self.inputs
        return self._with_fewer_errors(rows, N, bad) if rounds_rate else N

    def _with_fewer_errors(self, rows: Array, N: Array, least: Array) -> Array:
        """Return a smaller N that also meets the goal, where there is one.

        The bound jumps by as much as 1/N each time that rN, rounded up, reaches a new count, and
        about 2/margin more examples make up for a jump. So this tries the smaller counts within
        that distance, each at its largest N, where its bound is lowest.
        """
        problem = self.problem(rows, N)
        margin = np.maximum(self.method.upper(problem)[0].bound - problem.r, 1e-9)
        most = 12 if self.method.shadow == "size" else 512
        counts = np.minimum(np.ceil(2 * problem.r / margin) + 1, problem.errors.up - 1)
        owner, back = index_pairs(np.clip(counts, 0, most))
        j, r = problem.errors.up[owner] - 1 - back, problem.r[owner]
        last = np.rint(j / r)
        last -= error_counts(r, last)[1] > j
        owner, last = (array[last >= least[owner]] for array in (owner, last))
        if owner.size:
            meets = self.meets(rows[owner], last)
            owner, last = owner[meets], last[meets]
            first = argmin_by_group(owner, last)
            at, top = owner[first], last[first]
            N[at] = first_true(lambda i, x: self.meets(rows[at[i]], x), least[at], top, top)
        return N


class _Decimal(Inverter):
    """A real number. The scale runs through the decimals of ten digits, hardest first."""

    offset = _LINEAR
    _PER_DECADE = 9 * 10**9

    def __init__(self, unknown: str, method: Method, inputs: Inputs) -> None:
        super().__init__(unknown, method, inputs)
        quantity = real() if unknown == "entropy" else QUANTITIES[unknown]
        self.least_power = -300 if quantity.low else -20  # An allowed 0 ends the scale.
        self.points = (round(math.log10(quantity.high)) - self.least_power) * self._PER_DECADE

    def ends(self) -> tuple[Array, Array]:
        last = self.points - 1 if self.unknown == "epsilon" else self.points  # Epsilon is below 1.
        return last * self.ones, 0 * self.ones

    def at(self, rows: Array, x: Array) -> Inputs:
        if self.unknown == "entropy":  # The user gives the kind, and the plan finds the number.
            return {"entropy": self.inputs["entropy"][rows] + ":" + exact_texts(self.value(x))}
        return super().at(rows, x)

    def value(self, x: Array) -> Array:
        seeks_least = FIELDS[self.unknown].seeks_least
        x = x if seeks_least else self.points - x
        places = (divmod(int(point), self._PER_DECADE) for point in x.tolist())
        values = np.array([float(f"{10**9 + i}e{e + self.least_power - 9}") for e, i in places])
        return values if seeks_least else np.where(x > 0, values, 0)

    def search(self, rows: Array, good: Array, bad: Array) -> Array:
        if self.method.shadow == "size" and not {"k", "m"} & self.inputs.keys():
            good, bad = self._by_turns(rows, good, bad)
        return super().search(rows, good, bad)

    def _edge_near_best_m(self, rows: Array, good: Array, bad: Array) -> Array:
        """Return the least point that meets the goal with m held near its best size at `good`.

        All the sizes are searched together, and a size is dropped once another has done better.
        """
        m = self.method.upper(self.problem(rows, good))[0].parameters["m"][:, None]
        N, for_risk = self.inputs["N"][rows, None], self.method.target == RISK
        unit, most = (1, MAX_LEBOEUF_RATIO * N) if for_risk else (N, MAX_K * N)
        sizes = m + np.arange(-64, 65) * unit
        owner, place = np.nonzero((sizes >= unit) & (sizes <= most))
        inputs = take(self.inputs, rows[owner]) | {"m": sizes[owner, place]}
        held, live = type(self)(self.unknown, self.method, inputs), np.arange(owner.size)
        while (good - bad > 1).any():
            parts = max(2, 400 // live.size)  # A call costs the same for one trial as for many.
            x = np.ceil(bad[:, None] + (good - bad)[:, None] * np.arange(parts + 1) / parts)
            trials = x[owner[live], 1:-1]
            missed = held.excess(live.repeat(parts - 1), trials.ravel()) > 0
            misses = missed.reshape(trials.shape).sum(axis=1)
            fewest = misses[argmin_by_group(owner[live], misses)]
            bad, good = (x[np.arange(rows.size), fewest + end] for end in (0, 1))
            live = live[misses == fewest[owner[live]]]
        return good

    def _by_turns(self, rows: Array, good: Array, bad: Array) -> tuple[Array, Array]:
        """Narrow the search where tuning m is slow and the bound is a staircase.

        Find the answer's first two digits. Then solve with m held, which is quick; tune m again
        at that answer and just beyond; and repeat while the tuned bound does better still.
        """
        step = 10**8
        start = np.ceil(good / step)
        coarse = crossing(lambda i, x: self.excess(rows[i], x * step), start, bad, _LINEAR / step)
        good, bad = np.minimum(coarse * step, good), (coarse - 1) * step
        wide = np.arange(rows.size)
        for _ in range(4):
            if not (wide := wide[(good - bad)[wide] > 1]).size:
                break
            edge = self._edge_near_best_m(rows[wide], good[wide], bad[wide])
            for x in (edge, edge - 1):
                inside = (bad[wide] < x) & (x < good[wide])
                if inside.any():  # Each trial is a whole search over m.
                    at, trial = wide[inside], x[inside]
                    meets = self.meets(rows[at], trial)
                    good[at[meets]], bad[at[~meets]] = trial[meets], trial[~meets]
            wide = wide[good[wide] < edge]
        return good, bad


class _Disagreement(_Decimal):
    def probe(self) -> Array:
        return self.ends()[1]

    def easiest(self, rows: Array) -> Array:
        """The counts of errors rule out a disagreement below their own share."""
        least = (self.lowest * self.ones)[rows]
        zero, one = (end[rows] for end in self.ends())
        return first_true(lambda i, x: self.value(x) < least[i], one, zero + 1, zero + 1) - 1


class _Rate(Inverter):
    """The training error. A method that rounds the errors up is solved for their count."""

    offset, _STEPS = _LINEAR, 10**10

    def ends(self) -> tuple[Array, Array]:
        most = self.inputs["N"] if self.method.counts_errors else self._STEPS
        return 0 * self.ones, most * self.ones

    def value(self, x: Array) -> Array:
        return x.astype(np.int64) if self.method.counts_errors else x / self._STEPS

    def at(self, rows: Array, x: Array) -> Inputs:
        return {"errors" if self.method.counts_errors else "r1": self.value(x)}

    def hardest(self, rows: Array) -> Array:
        """A margin rises with r1 and then falls again, so a gap may be missed only midway."""
        hardest = super().hardest(rows)
        if "gap" not in self.inputs:
            return hardest
        points = np.floor(hardest[:, None] * np.linspace(0, 1, 17))
        missed = ~self.meets(rows.repeat(17), points.ravel()).reshape(points.shape)
        return np.where(missed.any(axis=1), points[np.arange(rows.size), missed.argmax(1)], hardest)


def make_inverter(unknown: str, method: Method, inputs: Inputs) -> Inverter:
    """Return the inverter that suits the unknown."""
    own = {"N": _Examples, "r1": _Rate, "entropy": _Decimal, "disagreement": _Disagreement}
    kind = own.get(unknown) or (Inverter if QUANTITIES[unknown].kind == "count" else _Decimal)
    return kind(unknown, method, inputs)
