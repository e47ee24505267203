"""Section 4 of Catoni 2004: the true risk. Margins, d and kappa are as in catoni_test.py."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..errors import require
from ..inputs.case import Inputs
from ..numerics.arrays import Real
from ..numerics.inverses import larger_root
from ..numerics.rounding import pad_up
from ..problem import Problem
from .catoni_test import phi, wilson
from .method import (
    RISK,
    UNLIMITED,
    Method,
    Outcome,
    Requirement,
    Scope,
    Text,
    Tuning,
    UnsuitedError,
    Working,
)
from .tuning import Compute, Formula, fixed_ratio, shadow_of_ratio, shadowed

_UNION_GAP = (
    "The paper takes a union over labellings while a tuning constant depends on the true risk, and "
    "does not show why an infinite class allows that. We know of no case where the number fails. "
    "To confirm it, check that two-ghost, which assumes no more and has a full proof, is at or "
    "below it."
)
_S = "s = 1 - ln(alpha)/(2d) + alpha/sqrt(pi d)"
_A_AND_C = "a = d - ln(alpha), c = 2 alpha sqrt(a/pi) + alpha^2/pi"


def _inflated(d: Real, alpha: Real) -> Real:
    """s^2 d: what averaging over lambda costs in Theorems 4.2 and 4.4."""
    return d * (1 - np.log(alpha) / (2 * d) + alpha / np.sqrt(np.pi * d)) ** 2


def best_alpha(d: Real) -> Real:
    """The best alpha of Theorems 4.2 and 4.4 where it is below e^d, else 1."""
    alpha = 0.5 * np.sqrt(np.pi / d)
    return np.where(np.log(alpha) < d, alpha, 1.0)


# Theorems 4.2, 4.4 and 4.6 rise with a complexity in which r plays no part, so the k that
# minimises it is chosen without a look at the data.
def complexity_4_2(d: Real, k: Real, alpha: Real) -> Real:
    return (1 + 1 / k) ** 2 * _inflated(d, alpha)


def complexity_4_4(d: Real, k: Real, alpha: Real) -> Real:
    return (1 + 1 / k) * _inflated(d, alpha)


def complexity_4_6(d: Real, k: Real) -> Real:
    return (1 + 1 / k) ** 2 * d


def theorem_4_2(N: Real, r: Real, d: Real, k: Real, alpha: Real) -> Real:
    return wilson(N, r, complexity_4_2(d, k, alpha))


def _a_and_c(d: Real, alpha: Real) -> tuple[Real, Real]:
    log_alpha = np.log(alpha)
    a = d - log_alpha + 1e-15 * np.maximum(log_alpha, 0)  # Near e^d the difference cancels.
    return a, 2 * alpha * np.sqrt(a / np.pi) + alpha**2 / np.pi


def theorem_4_3(N: Real, r: Real, d: Real, k: Real, alpha: Real) -> Real:
    """(R - r)^2 = (2 kappa^2/N) [a p(1-p) + c R(1-R)], with p = r + (R - r)/kappa."""
    a, c = _a_and_c(d, alpha)
    kappa = 1 + 1 / k
    return larger_root(
        N / 2 + a + kappa**2 * c,
        kappa * (a + kappa * c) * (1 - 2 * r),
        kappa**2 * (a + c) * r * (1 - r),
    )


def theorem_4_4(N: Real, r: Real, d: Real, k: Real, alpha: Real) -> Real:
    x = complexity_4_4(d, k, alpha)
    return x / N + np.sqrt(2 * x * r / N + (x / N) ** 2)


def theorem_4_5(N: Real, r: Real, d: Real, k: Real, alpha: Real) -> Real:
    """(R - r)^2 = (2/N) [a (r + R - 2rR) + 2c R(1-R)]."""
    a, c = _a_and_c(d, alpha)
    return larger_root(N / 2 + 2 * c, (a + 2 * c) * (1 - 2 * r), 2 * (a + c) * r * (1 - r))


def theorem_4_6(N: Real, r: Real, d: Real, k: Real) -> Real:
    return wilson(N, r, complexity_4_6(d, k))


def theorem_4_7(N: Real, r: Real, d: Real, k: Real = 1) -> Real:
    return wilson(N, r, 2 * d)


def best_alpha_4_3(N: Real, r: Real, d: Real, k: Real) -> Real:
    return _balance_alpha(
        d,
        lambda alpha: theorem_4_3(N, r, d, k, alpha),
        lambda margin: phi(r + margin) / phi(r + margin * k / (k + 1)),
    )


def best_alpha_4_5(N: Real, r: Real, d: Real, k: Real) -> Real:
    q = np.minimum(r, 0.5)
    return _balance_alpha(
        d,
        lambda alpha: theorem_4_5(N, r, d, k, alpha),
        lambda margin: 2 * phi(r + margin) / (q + np.minimum(r + margin, 0.5) * (1 - 2 * q)),
    )


def _balance_alpha(d: Real, margin: Callable[[Real], Real], weight: Callable[[Real], Real]) -> Real:
    """The alpha with the least margin, for an equation whose right side goes as a + weight * c.

    At the optimum that sum is flat in alpha, which is a quadratic in alpha once a and the weight
    are held. The end of the range, just under e^d, is a second local optimum; it wins for d < 1.1.
    """
    edge = np.exp(np.minimum(d, 20) - 1e-9)
    alpha, moving = np.minimum(best_alpha(d), edge), np.True_
    for _ in range(60):
        a, w = d - np.log(alpha), weight(margin(alpha))
        update = np.minimum(
            larger_root(2 * w / np.pi, w * (1 - 2 * a) / np.sqrt(np.pi * a), 1), edge
        )
        alpha, moving = (
            np.where(moving, update, alpha),
            moving & (np.abs(update / alpha - 1) > 1e-6),
        )
        if not moving.any():
            break
    return np.where((d < 2) & (margin(edge) < margin(alpha)), edge, alpha)


def _with_x(w: Working, x: float) -> dict[str, float]:
    return {"x": x, "W(x)": w.r + wilson(w.N, w.r, x)}


def _with_s(w: Working, complexity: Formula) -> dict[str, float]:
    s, x = np.sqrt(_inflated(w.d, w.used["alpha"]) / w.d), complexity(w.d, w.k, w.used["alpha"])
    return {"s": s} | (_with_x(w, x) if complexity is complexity_4_2 else {"x": x})


def _with_a_and_c(w: Working) -> dict[str, float]:
    return dict(zip("ac", _a_and_c(w.d, w.used["alpha"]), strict=True))


def _general_d(problem: Problem, m: Real) -> Real:
    """(d + e)^2/(4e), where e is the mean of d over samples; d itself if no mean is given."""
    if "mean_entropy" not in problem.fixed:
        return problem.d(m)
    mean = problem.fixed["mean_entropy"] + problem.nats
    return (problem.d(m) + mean) ** 2 / (4 * mean)


class _AlphaInRange(Requirement):
    def check(self, problem: Problem, name: str) -> None:
        if (alpha := problem.fixed.get("alpha")) is not None:
            d = problem.d(problem.fixed.get("m", problem.N))
            inside = np.log(alpha) < d * (1 - 1e-12)
            if not inside.all():
                rule = f"{name} needs alpha below e^d, here {np.exp(d[~inside][0]):.6g}"
                require(inside, "alpha", alpha, rule)

    def plan_range(self, inputs: Inputs, unknown: str) -> tuple[Real, Real]:
        if "alpha" in inputs:
            rule = "must be at most 1 in a plan, so that it is valid at every step"
            require(inputs["alpha"] <= 1, "alpha", inputs["alpha"], rule)
        return UNLIMITED


class _MeanWithConditionalEntropy(Requirement):
    """A conditional entropy needs its mean, and no other complexity takes one."""

    def check(self, problem: Problem, name: str) -> None:
        is_conditional = np.broadcast_to(problem.complexity.has("conditional"), problem.N.shape)
        if (mean := problem.fixed.get("mean_entropy")) is not None:
            rule = "applies only with a conditional {entropy}"
            require(is_conditional, "mean_entropy", mean, rule)
        elif is_conditional.any():
            rule = "needs {mean_entropy} beside a conditional entropy"
            raise UnsuitedError("method", name, rule, np.flatnonzero(is_conditional))


def _or_general_form(theorem: Formula, usual: Compute) -> Compute:
    """Compute a theorem's general form if the mean entropy is given, and else its usual form."""

    def compute(problem: Problem) -> Outcome:
        if "mean_entropy" not in problem.fixed:
            return usual(problem)
        k = fixed_ratio(problem)
        x = _general_d(problem, k * problem.N)
        return Outcome(
            pad_up(problem.r + theorem(problem.N, problem.r, x, k)), shadow_of_ratio(problem, k)
        )

    return compute


_WITH_ALPHA = Scope(
    entropy="conditional", below_half=True, condition="0 < alpha < e^d", requirement=_AlphaInRange()
)
_WITH_MEAN = Scope(
    entropy="conditional", below_half=True, requirement=_MeanWithConditionalEntropy()
)

THEOREM_4_2 = Method(
    "catoni-4.2",
    "inductive",
    RISK,
    "independent",
    compute=shadowed(
        theorem_4_2,
        free=("alpha", lambda N, r, d, k: best_alpha(d)),
        cost=complexity_4_2,
    ),
    scope=_WITH_ALPHA,
    tuning=Tuning(shadow="ratio", extras=("alpha",)),
    text=Text(
        summary="Theorem 3.4 averaged over the shadow sample",
        formula=f"R <= W(kappa^2 s^2 d), {_S}",
        source="Catoni 2004, Theorem 4.2",
        cites=("catoni2004",),
        caveat=_UNION_GAP,
        terms=lambda w: _with_s(w, complexity_4_2),
    ),
)
THEOREM_4_3 = Method(
    "catoni-4.3",
    "inductive",
    RISK,
    "independent",
    compute=shadowed(theorem_4_3, free=("alpha", best_alpha_4_3)),
    scope=_WITH_ALPHA,
    tuning=Tuning(shadow="ratio", extras=("alpha",), tuned_on_data=("m", "alpha")),
    text=Text(
        summary="Theorem 4.2 with a finer variance term",
        formula="the larger root R of (R - r)^2 = (2 kappa^2/N)[a p(1-p) + c R(1-R)], "
        f"p = (r + kR)/(k+1), {_A_AND_C}",
        source="Catoni 2004, Theorem 4.3",
        cites=("catoni2004",),
        caveat=_UNION_GAP,
        terms=lambda w: _with_a_and_c(w) | {"p": (w.r + w.k * w.bound) / (w.k + 1)},
    ),
)
THEOREM_4_4 = Method(
    "catoni-4.4",
    "inductive",
    RISK,
    "independent",
    compute=shadowed(
        theorem_4_4,
        free=("alpha", lambda N, r, d, k: best_alpha(d)),
        cost=complexity_4_4,
    ),
    scope=_WITH_ALPHA._replace(below_half=False),
    tuning=Tuning(shadow="ratio", extras=("alpha",)),
    text=Text(
        summary="Theorem 2.1 averaged over the shadow sample",
        formula=f"R <= r + x/N + sqrt(2xr/N + x^2/N^2), x = kappa s^2 d, {_S}",
        source="Catoni 2004, Theorem 4.4",
        cites=("catoni2004",),
        caveat=_UNION_GAP,
        terms=lambda w: _with_s(w, complexity_4_4),
    ),
)
THEOREM_4_5 = Method(
    "catoni-4.5",
    "inductive",
    RISK,
    "iid",
    compute=shadowed(theorem_4_5, free=("alpha", best_alpha_4_5), equal_sizes=True),
    scope=_WITH_ALPHA,
    tuning=Tuning(shadow="one", extras=("alpha",), tuned_on_data=("alpha",)),
    text=Text(
        summary="Theorem 3.1 averaged over the shadow sample",
        formula="the larger root R of (R - r)^2 = (2/N)[a(r + R - 2rR) + 2c R(1-R)], " + _A_AND_C,
        source="Catoni 2004, Theorem 4.5",
        cites=("catoni2004",),
        caveat=_UNION_GAP,
        terms=_with_a_and_c,
    ),
)
THEOREM_4_6 = Method(
    "catoni-4.6",
    "inductive",
    RISK,
    "independent",
    compute=_or_general_form(theorem_4_6, shadowed(theorem_4_6, cost=complexity_4_6)),
    scope=_WITH_MEAN,
    tuning=Tuning(shadow="ratio", takes=("mean_entropy",)),
    text=Text(
        summary="the paper's tightest bound on the risk of a VC class",
        formula="R <= W(kappa^2 d)",
        source="Catoni 2004, Theorem 4.6",
        cites=("catoni2004",),
        caveat=_UNION_GAP,
        terms=lambda w: _with_x(w, complexity_4_6(_general_d(w.problem, w.m)[0], w.k)),
    ),
)
THEOREM_4_7 = Method(
    "catoni-4.7",
    "inductive",
    RISK,
    "iid",
    compute=_or_general_form(theorem_4_7, shadowed(theorem_4_7, equal_sizes=True)),
    scope=_WITH_MEAN,
    tuning=Tuning(shadow="one", takes=("mean_entropy",)),
    text=Text(
        summary="Theorem 4.6 for iid data and k = 1",
        formula="R <= W(2d)",
        source="Catoni 2004, Theorem 4.7",
        cites=("catoni2004",),
        caveat="The paper's example prints 0.445 because it counts labellings on N points; the "
        f"proof needs 2N, which gives 0.4592. {_UNION_GAP}",
        terms=lambda w: _with_x(w, 2 * _general_d(w.problem, w.m)[0]),
    ),
)
