"""The unknowns of a plan that need a scale or a search of their own."""

from __future__ import annotations

import math

import numpy as np

from ..bounds.hypergeometric import MAX_LEBOEUF_RATIO
from ..bounds.targets import RISK
from ..complexity.base import exact_texts
from ..evidence.base import BY_INPUT
from ..inputs.case import FIELDS, QUANTITIES, Inputs
from ..inputs.quantities import MAX_K
from ..numerics.arrays import Array, Real, argmin_by_group, index_pairs
from ..numerics.columns import take
from ..numerics.rounding import error_counts
from ..numerics.search import crossing, first_true, zoom
from ..problem import Problem
from .inverter import Inverter

_LINEAR = 1e13  # An offset this large makes a search in logarithms linear.
# The inputs of any kind of evidence that count some of the N examples.
_EVIDENCE_COUNTS = [
    name
    for lead, kind in BY_INPUT.items()
    for name in (lead, *kind.companions)
    if name in QUANTITIES and QUANTITIES[name].kind == "count"
]


class _Examples(Inverter):
    """The number of examples, N."""

    @property
    def _best_midway(self) -> bool:
        """Whether the bound rises again at large N: with m fixed, T(N + m) keeps growing."""
        return "m" in self.inputs and self.method.tuning.shadow == "size"

    def ends(self) -> tuple[Array, Array]:
        counted = sum(self.inputs[name] for name in _EVIDENCE_COUNTS if name in self.inputs)
        least = np.maximum(self.method.scope.min_samples, np.maximum(counted, self.ones))
        least = np.maximum(least, np.ceil(self.inputs.get("m", self.ones) / MAX_K))
        least = np.maximum(least, self.allowed()[0])
        return np.maximum(least, self.method.scope.max_samples), least

    def probe(self) -> Array:
        return np.maximum(self.ends()[1], 3)

    def easiest(self, rows: Array) -> Array:
        most, least = (end[rows] for end in self.ends())
        if not self._best_midway:
            return most
        return zoom(lambda i, N: self.excess(rows[i], N), least, most, points=33, reach=2)

    def limit(self, x: float) -> str:
        return (
            f"N = {x:,.0f}, {'the best for this shadow size' if self._best_midway else 'its limit'}"
        )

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
        most = 12 if self.method.tuning.shadow == "size" else 512
        counts = np.minimum(
            np.ceil(2 * problem.r / margin) + 1, np.minimum(problem.errors.up - 1, most)
        )
        owner, back = index_pairs(np.maximum(counts, 0))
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

    def decades(self) -> tuple[int, int]:
        """Return the powers of ten that the scale lies between. An allowed 0 ends the scale."""
        low, high = QUANTITIES[self.unknown].low, QUANTITIES[self.unknown].high
        return -300 if low else -20, round(math.log10(high))

    def ends(self) -> tuple[Array, Array]:
        low, high = self.decades()
        return (high - low) * self._PER_DECADE * self.ones, 0 * self.ones

    def value(self, x: Array) -> Array:
        (low, high), seeks_least = self.decades(), FIELDS[self.unknown].seeks_least
        x = x if seeks_least else (high - low) * self._PER_DECADE - x
        places = (divmod(int(point), self._PER_DECADE) for point in x.tolist())
        values = np.array([float(f"{10**9 + i}e{e + low - 9}") for e, i in places])
        return values if seeks_least else np.where(x > 0, values, 0)

    def search(self, rows: Array, good: Array, bad: Array) -> Array:
        if self.method.tuning.shadow == "size" and not {"k", "m"} & self.inputs.keys():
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
                    meets = self.meets(rows[at], trial)
                    good[at[meets]], bad[at[~meets]] = trial[meets], trial[~meets]
            wide = wide[good[wide] < edge]
        return good, bad


class _Epsilon(_Decimal):
    def ends(self) -> tuple[Array, Array]:
        return super().ends()[0] - 1, 0 * self.ones

    def limit(self, x: float) -> str:
        return "epsilon near 1"


class _Entropy(_Decimal):
    """The user gives the kind, and the plan finds the number."""

    keeps_input = True

    def decades(self) -> tuple[int, int]:
        return -20, 12

    def at(self, rows: Array, x: Array) -> Inputs:
        return {"entropy": self.inputs["entropy"][rows] + ":" + exact_texts(self.value(x))}


class _Disagreement(_Decimal):
    def probe(self) -> Array:
        return self.ends()[1]

    def easiest(self, rows: Array) -> Array:
        """The counts of errors rule out a disagreement below their own share."""
        least = (self.allowed()[0] * self.ones)[rows]
        zero, one = (end[rows] for end in self.ends())
        return first_true(lambda i, x: self.value(x) < least[i], one, zero + 1, zero + 1) - 1


class _Part(Inverter):
    """A count of some of the examples, which must leave room for the other counts."""

    def maximum(self) -> Real:
        others = (self.inputs[name] for name in _EVIDENCE_COUNTS if name in self.inputs)
        return np.maximum(self.inputs["N"] - np.maximum(sum(others), self.unknown == "size"), 0)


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

    def floor(self, problem: Problem, goal: Array) -> Array:
        return 0 * goal

    def hardest(self, rows: Array) -> Array:
        """A margin rises with r1 and then falls again, so a gap may be missed only midway."""
        hardest = super().hardest(rows)
        if "gap" not in self.inputs:
            return hardest
        points = np.floor(hardest[:, None] * np.linspace(0, 1, 17))
        missed = ~self.meets(rows.repeat(17), points.ravel()).reshape(points.shape)
        return np.where(missed.any(axis=1), points[np.arange(rows.size), missed.argmax(1)], hardest)


_OWN: dict[str, type[Inverter]] = {"N": _Examples, "epsilon": _Epsilon, "r1": _Rate}
_OWN |= {"entropy": _Entropy, "disagreement": _Disagreement}
_OWN |= dict.fromkeys(("size", *_EVIDENCE_COUNTS), _Part)


def inverter_for(unknown: str) -> type[Inverter]:
    """Return the class that solves for an input."""
    return _OWN.get(unknown) or (Inverter if QUANTITIES[unknown].kind == "count" else _Decimal)
