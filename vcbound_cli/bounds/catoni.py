"""Sections 1 to 4 of Catoni, "Improved Vapnik Cervonenkis bounds" (2004).

A theorem returns its margin (the bound less r) before the 1/2 condition and the clip to 1, which is
what a search over k needs. d = T((k+1)N) + ln(1/epsilon), and kappa = 1 + 1/k.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ..numerics.arrays import Real
from ..numerics.inverses import larger_root


def phi(p: Real) -> Real:
    """The largest variance of a coin whose bias is at most p."""
    q = np.minimum(p, 0.5)
    return q * (1 - q)


def wilson(N: Real, r: Real, x: Real) -> Real:
    """W(x) - r, where W(x) is the larger root R of (R - r)^2 = 2x R(1 - R)/N."""
    return larger_root(N + 2 * x, 2 * x * (1 - 2 * r), 2 * x * r * (1 - r))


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


def theorem_2_1(N: Real, r: Real, d: Real, k: Real) -> Real:
    return d / N + np.sqrt(2 * (1 + 1 / k) * d * r / N + (d / N) ** 2)


def theorem_3_1(N: Real, r: Real, d: Real, k: Real = 1) -> Real:
    return larger_root(N, 2 * d * (1 - 2 * r), 4 * d * r * (1 - r))


def theorem_3_4(N: Real, r: Real, d: Real, k: Real) -> Real:
    return (1 + 1 / k) * wilson(N, r, d)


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
