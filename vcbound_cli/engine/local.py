"""The local bounds for a list of candidates or a class on a sample, beside their baselines."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..bounds import exact, ghost, local
from ..capacity import DEFAULT_GROWTH, Capacity
from ..errors import FieldError
from ..numerics.arrays import Array, least_of_each
from ..numerics.inverses import largest_count
from ..numerics.rounding import divide_up, pad_up
from ..sample.classes import RuleClass
from .answer import answer
from .cases import Cases, make_cases
from .catalogue import METHODS
from .method import TEST_ERROR
from .question import ask
from .rows import Rows, case_columns, concatenate, length, looseness, method_rows, take, words


class Candidates(NamedTuple):
    """Rules (h = 0) and families of rules, with their scores on one sample."""

    names: Sequence[str]
    r: Array
    j_down: Array
    j_up: Array
    h: Array


def _case(N: int, epsilon: float, j: float, rule_class: str | None = None, **more: object) -> Cases:
    inputs = {"N": N, "epsilon": epsilon, "errors": int(j), **more}
    return make_cases({name: np.array([value]) for name, value in inputs.items()}, None, rule_class)


def _row(shared: Rows, name: str, bound: float, **parameters: float) -> Rows:
    columns = {key: np.array([value]) for key, value in parameters.items()}
    return method_rows(shared, METHODS[name], np.array([bound]), columns)


def _base(N: int, j: Array, nats: Array, family: Array, capacity: Capacity) -> Array:
    """The hold-out bound for single rules, and the ghost-moment bound for families."""
    bound = np.empty(j.size)
    if family.any():
        bound[family] = ghost.upper(N, j[family], nats[family], capacity.take(family).log_growth)[0]
    if not family.all():
        bound[~family] = exact.holdout(N, j[~family], nats[~family])
    return bound


class _Gibbs(NamedTuple):
    """The price of competing: N, ln(1/epsilon) and the candidates' ln sum of weights."""

    N: int
    nats: float
    competition: float

    @classmethod
    def among(cls, cases: Cases, errors: Array, counts: Array | int = 1) -> _Gibbs:
        N = int(cases.N[0])
        return cls(N, float(cases.nats[0]), local.log_competition(N, errors, counts))

    def price(self, R: Array) -> Array:
        return local.gibbs_nats(self.N, self.nats, self.competition, R)

    def bounds(self, j: Array, family: Array, capacity: Capacity) -> Array:
        return local.descend(
            lambda R: _base(self.N, j, self.price(R), family, capacity), np.ones(j.size)
        )

    def competitors(self, least_errors: float) -> float:
        """Each candidate counts e^(-(j - least)/sqrt(N)): 1 for the best, little for the worst."""
        return math.exp(self.competition + least_errors / math.sqrt(self.N))


def _finish(parts: Sequence[Rows], rule: str, **details: int) -> Rows:
    rows = concatenate(parts)
    size = length(rows)
    rows |= {key: np.full(size, value) for key, value in details.items()}
    rows |= {"rule": words(rule, size), "merit": looseness(rows)}
    return take(rows, np.argsort(rows["merit"], kind="stable"))


def _contenders(candidates: Candidates) -> Array:
    """Those that no other beats on both errors and VC dimension."""
    best = least_of_each(candidates.h, candidates.r)
    r = candidates.r[best]
    return best[np.append(True, r[1:] < np.minimum.accumulate(r)[:-1])]


def candidate_rows(
    N: int, epsilon: float, candidates: Candidates, growth: str = DEFAULT_GROWTH
) -> Rows:
    """`local-gibbs` and the plain union bound, for the candidate with the least local bound."""
    if N > exact.MOST_EXACT_SAMPLES:
        raise FieldError("N", N, f"local-gibbs takes at most {exact.MOST_EXACT_SAMPLES:,}")
    total, front = len(candidates.names), _contenders(candidates)
    j, h = candidates.j_up[front], candidates.h[front]
    gibbs = _Gibbs.among(_case(N, epsilon, 0, h=0), candidates.j_down)
    bounds = gibbs.bounds(j, h > 0, Capacity.vc(h, growth))
    at = np.lexsort((j, bounds))[:1]
    winner = front[at]

    case = _case(N, epsilon, j[at][0], class_size=total)._replace(r=candidates.r[winner])
    if candidates.h.any():
        own = case._replace(capacity=Capacity.vc(h[at], growth)).sharing(total)
        shared = case_columns(own) | {"capacity": words(f"candidates:{total}", 1)}
        union = _row(shared, "union", _base(N, j[at], own.nats, h[at] > 0, own.capacity)[0])
    else:
        shared, union = case_columns(case), answer(ask(["occam"]), case)
    competitors = gibbs.competitors(candidates.j_down.min())
    parts = [_row(shared, "local-gibbs", bounds[at][0], competitors=competitors), union]
    return _finish(parts, candidates.names[winner[0]], candidates=total)


def _inductive_rows(rules: RuleClass, case: Cases, within: Array, least: Array) -> list[Rows]:
    N, j, nats = rules.labelled, int(case.j_up[0]), float(case.nats[0])
    shared, gibbs = case_columns(case), _Gibbs.among(case, least)
    single = rules.capacity is None
    # A candidate is one feature's rules. For single rules the capacity is not consulted.
    capacity = Capacity.named("stumps:1") if least.size > 1 else case.capacity
    bound = gibbs.bounds(case.j_up, np.array([not single]), capacity)[0]
    return [
        _row(shared, "local-gibbs", bound, competitors=gibbs.competitors(j)),
        _row(shared, "local-entropy", local.local_entropy(N, j, nats, within)),
        _row(shared, "global-entropy", local.global_entropy(N, j, nats, int(within[-1]))),
        answer(ask(["occam"] * single + ["ghost-moment", "vapnik"]), case),
    ]


def _transductive_rows(rules: RuleClass, case: Cases, histogram: Array) -> list[Rows]:
    N, j, patterns = rules.labelled, case.j_up, int(histogram.sum())
    m = len(rules.signs) - N
    errors = np.flatnonzero(histogram)
    gibbs = _Gibbs.among(case, errors, histogram[errors])

    def test_errors(wrong: Array) -> Array:
        return largest_count(j, N, m, -gibbs.price(pad_up((j + wrong) / (N + m))))

    size = np.array([float(m)])
    bound = divide_up(local.descend(test_errors, size), size)[0]
    shared = case_columns(case) | {"capacity": words(f"finite:{patterns}", 1)}
    shadow = {"k": m // N if m % N == 0 else -1, "m": m}
    counted = exact.blum_langford(N, j, m, case.nats + math.log(patterns))[0]
    localised = _row(shared, "local-gibbs", bound, **shadow, competitors=gibbs.competitors(j[0]))
    return [
        localised | {"target": words(TEST_ERROR, 1)},
        _row(shared, "blum-langford", counted, **shadow),
    ]


def sample_rows(rules: RuleClass, epsilon: float) -> Rows:
    """The bounds for the best rule of a class: on the test error if some rows are unlabelled."""
    N, least, histogram = rules.labelled, rules.least_errors(), rules.histogram()
    if rules.capacity is None:
        case = _case(N, epsilon, least.min(), class_size=least.size)
    else:
        case = _case(N, epsilon, least.min(), rules.capacity)
    if len(rules.signs) > N:
        parts = _transductive_rows(rules, case, histogram)
    else:
        parts = _inductive_rows(rules, case, np.cumsum(histogram), least)
    # A tie goes by name, so that the order of the columns changes nothing.
    best = min(np.flatnonzero(least == least.min()).tolist(), key=rules.names.__getitem__)
    return _finish(parts, rules.describe(best), patterns=int(histogram.sum()))
