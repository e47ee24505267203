"""Sections 1 to 4 of Catoni, "Improved Vapnik Cervonenkis bounds" (2004), and `chernoff`.

Sections 2 and 3 bound the test error, and equation (1.1) and section 4 the true risk. `chernoff`
keeps the generating function of section 3 exact; docs/mathematics/bounds.md has its proofs.

A theorem returns its margin (the bound minus r) before the 1/2 condition and the clip to 1, which
is what a search over k needs. d = T((k+1)N) + ln(1/epsilon), and kappa = 1 + 1/k.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from ..errors import require
from ..numerics.arrays import Real
from ..numerics.inverses import kl_gap, larger_root
from ..numerics.rounding import log_decimal, pad_up
from ..numerics.tails import LN2
from ..problem import Problem
from .method import TEST_ERROR, Compute, Method, Outcome, UnsuitedError, Working
from .tuning import Formula, fixed_ratio, shadow_of_ratio, shadowed


def phi(p: Real) -> Real:
    """The largest variance of a coin whose bias is at most p."""
    q = np.minimum(p, 0.5)
    return q * (1 - q)


def wilson(N: Real, r: Real, x: Real) -> Real:
    """W(x) - r, where W(x) is the larger root R of (R - r)^2 = 2x R(1 - R)/N."""
    return larger_root(N + 2 * x, 2 * x * (1 - 2 * r), 2 * x * r * (1 - r))


def theorem_2_1(N: Real, r: Real, d: Real, k: Real) -> Real:
    return d / N + np.sqrt(2 * (1 + 1 / k) * d * r / N + (d / N) ** 2)


def theorem_3_1(N: Real, r: Real, d: Real, k: Real = 1) -> Real:
    return larger_root(N, 2 * d * (1 - 2 * r), 4 * d * r * (1 - r))


def theorem_3_4(N: Real, r: Real, d: Real, k: Real) -> Real:
    return (1 + 1 / k) * wilson(N, r, d)


# The entry of a bound that comes from a shadow sample, and is about the error on that sample.
_transductive = partial(
    Method, family="transductive", target=TEST_ERROR, entropy="observed", cites=("catoni2004",)
)
THEOREM_2_1 = _transductive(
    "catoni-2.1",
    shadowed(theorem_2_1),
    summary="the basic bound with a shadow sample of any ratio k",
    formula="r2 <= r + d/N + sqrt(2 kappa d r/N + d^2/N^2)",
    source="Catoni 2004, Theorem 2.1",
    assumes="independent",
    shadow="ratio",
)
THEOREM_3_1 = _transductive(
    "catoni-3.1",
    shadowed(theorem_3_1, equal_sizes=True),
    summary="a finer variance term, for iid data and k = 1",
    formula="r2 <= r + (d/N)(1 - 2r) + sqrt(4d r(1-r)/N + (d/N)^2 (1 - 2r)^2)",
    source="Catoni 2004, Theorem 3.1",
    shadow="one",
)
THEOREM_3_4 = _transductive(
    "catoni-3.4",
    shadowed(theorem_3_4),
    summary="a finer variance term, for any k",
    formula="r2 <= r + kappa (W(d) - r)",
    source="Catoni 2004, Theorem 3.4",
    caveat="The paper prints the factor 1 + 2d/N where its inverse is meant.",
    terms=lambda w: {"W(x)": w.r + wilson(w.N, w.r, w.d), "x": w.d},
    assumes="independent",
    below_half=True,
    shadow="ratio",
)


def chernoff(N: Real, r: Real, d: Real, k: Real) -> Real:
    """The margin of Catoni's Theorem 3.4 with the Bernoulli generating function kept exact."""
    return (1 + 1 / k) * kl_gap(r, d / N)


def chernoff_median(N: Real, r: Real, d: Real, k: Real) -> Real:
    """A margin for the risk: half of all shadow samples come within 1/m of it."""
    return chernoff(N, r, d + LN2, k) + 1 / (k * N)


CHERNOFF = _transductive(
    "chernoff",
    shadowed(chernoff),
    summary="Theorem 3.4's argument with the exact generating function",
    formula="r2 <= r + kappa (p - r), p the largest value with N kl(r, p) <= d",
    source="the argument of Catoni 2004, Theorem 3.4; proof in docs/mathematics/bounds.md",
    cites=("vcbound", "catoni2004"),
    terms=lambda w: {"p": w.r + float(kl_gap(w.r, w.d / w.N))},
    assumes="independent",
    shadow="ratio",
)
CHERNOFF_MEDIAN = Method(
    "chernoff-median",
    shadowed(chernoff_median),
    summary="chernoff carried over to the risk; needs no identical laws",
    formula="R <= chernoff at epsilon/2, plus 1/m",
    source="through the median theorem of Jogdeo and Samuels 1968; proof in "
    "docs/mathematics/bounds.md",
    terms=lambda w: {
        "k": w.k,
        "d at epsilon/2": w.d + LN2,
        "chernoff": w.r + chernoff(w.N, w.r, w.d + LN2, w.k),
    },
    assumes="independent",
    entropy="annealed",
    shadow="ratio",
    tuned_on_data=("m",),
)


def _zeta_complexity(N: Real, d: Real, log_zeta: Real) -> Real:
    return d + np.log1p(np.log(2 * N) / log_zeta)


def equation_1_1(N: Real, r: Real, d: Real, zeta: Real, log_zeta: Real) -> Real:
    y = zeta * _zeta_complexity(N, d, log_zeta)
    return y / N * (1 + np.sqrt(1 + 4 * N * r / y))


def best_zeta(N: Real, d: Real) -> Real:
    """The bound rises with zeta x whatever r is. This iterates to where that product is flat."""
    u = np.log(2)
    for _ in range(30):
        u = np.minimum(1 / (_zeta_complexity(N, d, u) + 1 / (np.log(2 * N) + u)), np.log(2))
    return np.clip(np.exp(u), np.nextafter(1, 2), 2)


def _at_zeta(problem: Problem) -> Outcome:
    d = problem.d(problem.N)
    if "zeta" in problem.fixed:
        zeta, log_zeta = problem.fixed["zeta"], log_decimal(problem.fixed["zeta"])
    else:  # A tuned zeta is near 1 only where d dwarfs the error of its logarithm.
        log_zeta = np.log(zeta := best_zeta(problem.N, d))
    margin = equation_1_1(problem.N, problem.r, d, zeta, log_zeta)
    return Outcome(pad_up(problem.r + margin), {"zeta": zeta})


EQUATION_1_1 = Method(
    "catoni-1.1",
    _at_zeta,
    summary="an earlier PAC-Bayesian bound, at its best for r near 0",
    formula="R <= r + (zeta x/N)(1 + sqrt(1 + 4Nr/(zeta x))), "
    "x = T(2N) + ln(ln(2 zeta N)/(epsilon ln zeta))",
    source="Catoni 2004, equation (1.1)",
    cites=("catoni2004",),
    caveat="The paper gives no range for zeta. vcbound keeps it in (1, 2].",
    terms=lambda w: {"x": _zeta_complexity(w.N, w.d, np.log(w.used["zeta"]))},
    extras=("zeta",),
)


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
        root = larger_root(2 * w / np.pi, w * (1 - 2 * a) / np.sqrt(np.pi * a), 1)
        previous, alpha = alpha, np.where(moving, np.minimum(root, edge), alpha)
        moving = np.abs(alpha / previous - 1) > 1e-6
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


def _check_alpha(problem: Problem, name: str) -> None:
    if (alpha := problem.fixed.get("alpha")) is not None:
        d = problem.d(problem.fixed.get("m", problem.N))
        inside = np.log(alpha) < d * (1 - 1e-12)
        if not inside.all():
            rule = f"{name} needs alpha below e^d, here {np.exp(d[~inside][0]):.6g}"
            require(inside, "alpha", alpha, rule)


def _check_mean_entropy(problem: Problem, name: str) -> None:
    """A conditional entropy needs its mean, and no other complexity takes one."""
    is_conditional = np.broadcast_to(problem.complexity.has("conditional"), problem.N.shape)
    if (mean := problem.fixed.get("mean_entropy")) is not None:
        require(is_conditional, "mean_entropy", mean, "applies only with a conditional {entropy}")
    elif is_conditional.any():
        rule = "needs {mean_entropy} beside a conditional entropy"
        raise UnsuitedError("method", name, rule, np.flatnonzero(is_conditional))


def _or_general_form(theorem: Formula, usual: Compute) -> Compute:
    """Compute a theorem's general form if the mean entropy is given, and else its usual form."""

    def compute(problem: Problem) -> Outcome:
        if "mean_entropy" not in problem.fixed:
            return usual(problem)
        k = fixed_ratio(problem)
        margin = theorem(problem.N, problem.r, _general_d(problem, k * problem.N), k)
        return Outcome(pad_up(problem.r + margin), shadow_of_ratio(problem, k))

    return compute


_theorem = partial(
    Method, cites=("catoni2004",), caveat=_UNION_GAP, entropy="conditional", below_half=True
)
_with_alpha = partial(_theorem, extras=("alpha",), condition="0 < alpha < e^d", guard=_check_alpha)
_with_mean = partial(_theorem, takes=("mean_entropy",), guard=_check_mean_entropy)

THEOREM_4_2 = _with_alpha(
    "catoni-4.2",
    shadowed(theorem_4_2, alpha=lambda N, r, d, k: best_alpha(d), cost=complexity_4_2),
    summary="Theorem 3.4 averaged over the shadow sample",
    formula=f"R <= W(kappa^2 s^2 d), {_S}",
    source="Catoni 2004, Theorem 4.2",
    terms=lambda w: _with_s(w, complexity_4_2),
    assumes="independent",
    shadow="ratio",
)
THEOREM_4_3 = _with_alpha(
    "catoni-4.3",
    shadowed(theorem_4_3, alpha=best_alpha_4_3),
    summary="Theorem 4.2 with a finer variance term",
    formula="the larger root R of (R - r)^2 = (2 kappa^2/N)[a p(1-p) + c R(1-R)], "
    f"p = (r + kR)/(k+1), {_A_AND_C}",
    source="Catoni 2004, Theorem 4.3",
    terms=lambda w: _with_a_and_c(w) | {"p": (w.r + w.k * w.bound) / (w.k + 1)},
    assumes="independent",
    shadow="ratio",
    tuned_on_data=("m", "alpha"),
)
THEOREM_4_4 = _with_alpha(
    "catoni-4.4",
    shadowed(theorem_4_4, alpha=lambda N, r, d, k: best_alpha(d), cost=complexity_4_4),
    summary="Theorem 2.1 averaged over the shadow sample",
    formula=f"R <= r + x/N + sqrt(2xr/N + x^2/N^2), x = kappa s^2 d, {_S}",
    source="Catoni 2004, Theorem 4.4",
    terms=lambda w: _with_s(w, complexity_4_4),
    assumes="independent",
    below_half=False,
    shadow="ratio",
)
THEOREM_4_5 = _with_alpha(
    "catoni-4.5",
    shadowed(theorem_4_5, alpha=best_alpha_4_5, equal_sizes=True),
    summary="Theorem 3.1 averaged over the shadow sample",
    formula=f"the larger root R of (R - r)^2 = (2/N)[a(r + R - 2rR) + 2c R(1-R)], {_A_AND_C}",
    source="Catoni 2004, Theorem 4.5",
    terms=_with_a_and_c,
    shadow="one",
    tuned_on_data=("alpha",),
)
THEOREM_4_6 = _with_mean(
    "catoni-4.6",
    _or_general_form(theorem_4_6, shadowed(theorem_4_6, cost=complexity_4_6)),
    summary="the paper's tightest bound on the risk of a VC class",
    formula="R <= W(kappa^2 d)",
    source="Catoni 2004, Theorem 4.6",
    terms=lambda w: _with_x(w, complexity_4_6(_general_d(w.problem, w.m)[0], w.k)),
    assumes="independent",
    shadow="ratio",
)
THEOREM_4_7 = _with_mean(
    "catoni-4.7",
    _or_general_form(theorem_4_7, shadowed(theorem_4_7, equal_sizes=True)),
    summary="Theorem 4.6 for iid data and k = 1",
    formula="R <= W(2d)",
    source="Catoni 2004, Theorem 4.7",
    caveat="The paper's example prints 0.445 because it counts labellings on N points; the proof "
    f"needs 2N, which gives 0.4592. {_UNION_GAP}",
    terms=lambda w: _with_x(w, 2 * _general_d(w.problem, w.m)[0]),
    shadow="one",
)
