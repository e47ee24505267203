"""Run one bound backward.

One search serves every method. The unknown is laid on a scale of whole numbers, and the answer is
a point that meets the goal while the next one, on the cheaper side, does not.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..notation.quantities import MOST_K, MOST_SAMPLES
from ..numerics.arrays import Array, least_of_each, spread
from ..numerics.rounding import error_counts
from ..numerics.search import crossing, first_true, zoom
from .cases import Cases, Inputs, make_cases
from .method import RISK, Method
from .rows import length, take
from .shadow_search import MOST_LEBOEUF_RATIO

if TYPE_CHECKING:
    from .plan import Plan


# Epsilon runs through the decimals of ten digits, from 1e-300 to just under 1.
_PER_DECADE = 9 * 10**9
_LAST_EPSILON = 300 * _PER_DECADE - 1
_RATE_STEPS = 10**10
# N and h are searched in logarithms. An offset this large makes the other scales linear.
_LINEAR = 1e13


class Inverter:
    """One method, and the cases that it is to be solved for."""

    def __init__(self, plan: Plan, method: Method, inputs: Inputs) -> None:
        self.plan, self.method, self.inputs = plan, method, inputs
        self.size = length(inputs)
        # A method that rounds the errors up is solved for their count.
        self.by_count = plan.solve == "r1" and method.counts_errors
        self.best_midway = plan.solve == "N" and "m" in inputs and method.shadow == "size"

    def ends(self) -> tuple[Array, Array]:
        """The points of the scale that make the goal easiest and hardest."""
        inputs, ones = self.inputs, np.ones(self.size)
        if self.plan.solve == "N":
            least = np.maximum(self.method.least_samples, inputs.get("errors", ones))
            least = np.maximum(least, np.ceil(inputs.get("m", ones) / MOST_K))
            return np.maximum(least, self.method.most_samples), least
        if self.plan.solve == "epsilon":
            return _LAST_EPSILON * ones, 0 * ones
        if self.plan.solve == "h":
            return 0 * ones, MOST_SAMPLES * ones
        return 0 * ones, (inputs["N"] if self.by_count else _RATE_STEPS) * ones

    def cases(self, rows: Array, x: Array) -> Cases:
        inputs = take(self.inputs, rows)
        whole = x.astype(np.int64)
        if self.plan.solve == "epsilon":
            places = (divmod(point, _PER_DECADE) for point in whole.tolist())
            inputs["epsilon"] = np.array([float(f"{10**9 + i}e{e - 309}") for e, i in places])
        elif self.plan.solve == "r1" and not self.by_count:
            inputs["r1"] = x / _RATE_STEPS
        else:
            inputs["errors" if self.by_count else self.plan.solve] = whole
        return make_cases(inputs, self.plan.growth, self.plan.rule_class)

    def excess(self, rows: Array, x: Array) -> Array:
        """Above 0 where the goal is missed; in logarithms, as a margin goes with a power of N."""
        cases = self.cases(rows, x)
        bound = self.method.upper(cases)[0].bound
        if "gap" in self.inputs:
            goal = cases.r + self.inputs["gap"][rows]
        else:
            goal = self.inputs["target"][rows]
        base = 0 if self.plan.solve == "r1" else np.minimum(cases.r, 0.999999 * goal)
        ratio = np.maximum((bound - goal) / (goal - base), -0.999999999)
        return np.where((bound >= 1) & (bound > goal), np.inf, np.log1p(np.minimum(ratio, 1e300)))

    def _easiest(self, rows: Array) -> Array:
        """With m fixed, T(N + m) rises with N and nothing makes up for it: the best N is midway."""
        most, least = (end[rows] for end in self.ends())
        if not self.best_midway:
            return most
        return zoom(lambda i, N: self.excess(rows[i], N), least, most, points=33, reach=2)

    def _first_miss(self, rows: Array, hardest: Array) -> Array:
        """A margin rises with r1 and then falls again, so a gap may be missed only midway."""
        points = np.floor(hardest[:, None] * np.linspace(0, 1, 17))
        missed = self.excess(rows.repeat(17), points.ravel()).reshape(points.shape) > 0
        return np.where(missed.any(axis=1), points[np.arange(rows.size), missed.argmax(1)], hardest)

    def _earlier_tooth(self, rows: Array, N: Array, least: Array) -> Array:
        """The least N among the teeth before this one, as far back as a tooth can reach.

        Rounding rN up adds as much as 1/N to the bound, which about 2/margin more examples win
        back. Each tooth is lowest at its last N.
        """
        cases = self.cases(rows, N)
        margin = np.maximum(self.method.upper(cases)[0].bound - cases.r, 1e-9)
        most = 12 if self.method.shadow == "size" else 512
        teeth = np.minimum(np.ceil(2 * cases.r / margin) + 1, np.minimum(cases.j_up - 1, most))
        owner, back = spread(np.maximum(teeth, 0))
        j, r = cases.j_up[owner] - 1 - back, cases.r[owner]
        last = np.rint(j / r)
        last -= error_counts(r, last)[1] > j
        owner, last = (array[last >= least[owner]] for array in (owner, last))
        if owner.size:
            meets = self.excess(rows[owner], last) <= 0
            owner, last = owner[meets], last[meets]
            first = least_of_each(owner, last)
            at, top = owner[first], last[first]
            N[at] = first_true(lambda i, x: self.excess(rows[at[i]], x) <= 0, least[at], top, top)
        return N

    def _edge_near_best_m(self, rows: Array, good: Array, bad: Array) -> Array:
        """The least point that meets the goal with m held at some size near its best at `good`.

        The sizes race through one bisection, and drop out once another has done better.
        """
        m = self.method.upper(self.cases(rows, good))[0].parameters["m"][:, None]
        N, for_risk = self.inputs["N"][rows, None], self.method.target == RISK
        unit, most = (1, MOST_LEBOEUF_RATIO * N) if for_risk else (N, MOST_K * N)
        sizes = np.clip(m + np.arange(-64, 65) * unit, unit, most)
        owner = np.arange(rows.size).repeat(sizes.shape[1])
        inputs = take(self.inputs, rows[owner]) | {"m": sizes.ravel()}
        held, live = Inverter(self.plan, self.method, inputs), np.arange(owner.size)
        while (good - bad > 1).any():
            x = np.ceil((good + bad) / 2)
            meets = held.excess(live, x[owner[live]]) <= 0
            met = np.bincount(owner[live], meets, rows.size) > 0
            good, bad = np.where(met, x, good), np.where(met, bad, x)
            live = live[meets | ~met[owner[live]]]
        return good

    def _by_turns(self, rows: Array, good: Array, bad: Array) -> tuple[Array, Array]:
        """Narrow the search for epsilon where tuning m is slow and the bound is a staircase.

        Find its first two digits. Then solve with m held, which is quick; tune m afresh at that
        answer and just beyond; and repeat while the tuned bound does better still.
        """
        step = 10**8
        coarse = crossing(
            lambda i, x: self.excess(rows[i], x * step), np.ceil(good / step), bad, _LINEAR / step
        )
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
                    meets = self.excess(rows[at], trial) <= 0
                    good[at[meets]], bad[at[~meets]] = trial[meets], trial[~meets]
            wide = wide[good[wide] < edge]
        return good, bad

    def solve(self) -> Array:
        """Each case's point on the scale, or -1 where the goal is out of reach."""
        every = np.arange(self.size)
        easiest, hardest = self._easiest(every), self.ends()[1]
        result = np.full(self.size, -1.0)
        rows = np.flatnonzero(self.excess(every, easiest) <= 0)
        if rows.size and self.plan.solve == "r1" and "gap" in self.inputs:
            hardest[rows] = self._first_miss(rows, hardest[rows])
        if rows.size:
            result[rows] = hardest[rows]
            rows = rows[self.excess(rows, hardest[rows]) > 0]
        if rows.size:
            offset = 1 if self.plan.solve in ("N", "h") else _LINEAR
            good, bad = easiest[rows], hardest[rows]
            tunes_m = self.method.shadow == "size" and not {"k", "m"} & self.inputs.keys()
            if self.plan.solve == "epsilon" and tunes_m:
                good, bad = self._by_turns(rows, good, bad)
            result[rows] = crossing(lambda i, x: self.excess(rows[i], x), good, bad, offset)
            if self.plan.solve == "N" and self.method.counts_errors and "r1" in self.inputs:
                result[rows] = self._earlier_tooth(rows, result[rows], bad)
        return result

    def reasons(self, rows: Array) -> list[str]:
        """Why the goal is out of reach: what the bound is at best."""
        cases = self.cases(rows, self._easiest(rows))
        bounds = self.method.upper(cases)[0].bound
        goal = "gap" if "gap" in self.inputs else "target"
        reasons = []
        for row, N, r, bound in zip(rows, cases.N, cases.r, bounds, strict=True):
            end = "the best for this shadow size" if self.best_midway else "its limit"
            limits = {"N": f"N = {N:,.0f}, {end}", "epsilon": "epsilon near 1"}
            limit = limits.get(self.plan.solve, f"{self.plan.solve} = 0")
            wanted = self.inputs[goal][row]
            if goal == "target" and wanted <= r:
                why = f"it is not above the training error, {r:.10g}"
            else:
                why = f"{self.method.name} gives about {bound:.7g} even at {limit}"
            reasons.append(f"no {self.plan.solve} reaches the {goal} {wanted:.10g}: {why}")
        return reasons
