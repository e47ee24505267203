"""A bound on a mean loss that holds at every sample size at once. `nats` is ln(1/epsilon).

This is the betting construction of Waudby-Smith and Ramdas (2024), with an even mixture of constant
bets. The upper limit is the least m at which the wealth

    the mean over the bets of  prod [1 + bet (m - x)/(1 - m)],  where x runs over the losses,

reaches 1/epsilon. The code solves for t = -ln(1 - m), in which the log of the wealth is convex.
"""

from __future__ import annotations

import numpy as np

from ..numerics.arrays import Array, Real, vectors
from ..numerics.loss_grid import losses_on_grid
from ..numerics.newton import increasing_root
from ..numerics.rounding import pad_down, pad_up

BETS = 2.0 ** (-np.arange(24) / 2)
_MAX_T = 600.0  # A solution at or beyond this counts as m = 1.
_ERROR_LOSSES = np.array([0.0, 1])
_DIFFERENCE_LOSSES = np.array([0, 0.5, 1])  # B alone errs; both or neither; A alone errs.


def anytime_upper(values: Real, counts: Real, nats: float) -> float:
    """Return an upper limit on the mean of a loss that took each of `values` `counts` times."""
    values, counts = losses_on_grid(values, counts)
    # Near 1, the distance from a float to the decimal that it stands for would show in 1 - x.
    gains = np.maximum(1 - values - 2.0**-54, 0)
    return float(_limit(_solve(values, gains, counts[None], nats))[0])


def anytime_errors_upper(N: Real, j: Real, nats: Real) -> Array:
    """Return an upper limit on the error rate after j errors in N examples, for each case."""
    N, j, nats = vectors(N, j, nats)
    return _limit(_solve(_ERROR_LOSSES, 1 - _ERROR_LOSSES, np.stack([N - j, j], axis=1), nats))


def anytime_errors_lower(N: Real, j: Real, nats: Real) -> Array:
    """Return a lower limit on the error rate, by exchanging errors and successes."""
    N, j, nats = vectors(N, j, nats)
    t = _solve(_ERROR_LOSSES, 1 - _ERROR_LOSSES, np.stack([j, N - j], axis=1), nats)
    return np.where(t < _MAX_T, pad_down(np.exp(-t * (1 + 1e-15))), 0)  # 1 - m, rounded down.


def anytime_difference_upper(N: Real, b: Real, c: Real, nats: Real) -> Array:
    """Return an upper limit on A's error rate minus B's, for each case.

    Of the N examples, A alone errs on b and B alone on c.
    """
    N, b, c, nats = vectors(N, b, c, nats)
    counts = np.stack([c, N - b - c, b], axis=1)
    return 2 * _limit(_solve(_DIFFERENCE_LOSSES, 1 - _DIFFERENCE_LOSSES, counts, nats)) - 1


def _limit(t: Array) -> Array:
    """Return m, rounded up."""
    return np.minimum(pad_up(-np.expm1(-t)), 1)


def _solve(losses: Array, gains: Array, counts: Array, nats: Real) -> Array:
    """Return the t at which the wealth reaches e^nats, for each row of counts.

    `gains` is 1 - `losses`, given apart so that both can be tiny.
    """
    level = nats * (1 + 1e-14) + 1e-14

    def excess(t: Array) -> tuple[Array, Array]:
        log_wealth, slope = _log_wealth(losses, gains, counts, t)
        return log_wealth - level, slope

    # Start a rough margin above the observed mean.
    loss, gain = counts @ losses, counts @ gains
    margin = np.sqrt(2 * (nats + 3) * loss * gain / np.maximum(loss + gain, 1)) + nats + 3
    start = np.log1p((loss + margin) / np.maximum(gain, 1e-200))
    return increasing_root(excess, 0, _MAX_T, start, 1e-12, scale=0)


def _log_wealth(losses: Array, gains: Array, counts: Array, t: Array) -> tuple[Array, Array]:
    """Return the log of the wealth and its slope in t, for each row of counts."""
    growth = np.exp(t)[:, None]
    ratio = np.where(counts > 0, gains * growth, 1)  # (1 - x)/(1 - m)
    payoff = np.where(losses < 0.5, np.expm1(t)[:, None] - losses * growth, ratio - 1)
    logs, slopes = np.empty((2, BETS.size, t.size))
    for i, bet in enumerate(BETS):
        factor = (1 - bet) + bet * ratio
        with np.errstate(divide="ignore"):  # The bet of 1 loses everything on a loss of 1.
            log_factor = np.log1p(bet * payoff)
            if bet == 1:
                log_factor = np.where(ratio < 0.5, np.log(ratio), log_factor)
        logs[i] = (counts * log_factor).sum(axis=1)
        slopes[i] = bet * (counts * (ratio / np.maximum(factor, 1e-300))).sum(axis=1)
    largest = logs.max(axis=0)
    shares = np.exp(logs - largest)
    return largest + np.log(shares.mean(axis=0)), (shares * slopes).sum(axis=0) / shares.sum(axis=0)
