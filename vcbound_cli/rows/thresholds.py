"""The answer of `threshold`: its rows, and the observed rates that people are shown with them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array
from .answer import BoundAnswer

# The details that hold each threshold's confusion table.
CONFUSION = ("true_positives", "false_positives", "false_negatives", "true_negatives")
# The metrics that a threshold can be chosen for. A cost is shown in the same kind as the goal.
LOSS_RATES = ("fnr", "fpr", "fdr")
GAIN_RATES = ("recall", "specificity", "precision")


def observed_rates(confusion: Sequence[Array], *, as_gains: bool) -> dict[str, Array]:
    """Return the three rates of some confusion tables. A rate among no examples is NaN."""
    hits, alarms, misses, rejections = confusion
    pairs = ((misses, hits), (alarms, rejections), (alarms, hits))
    return {
        name: (right if as_gains else wrong) / np.where(wrong + right, wrong + right, np.nan)
        for name, (wrong, right) in zip(GAIN_RATES if as_gains else LOSS_RATES, pairs, strict=True)
    }


class RateCurves(NamedTuple):
    """One model's observed rates, in one group, at many thresholds."""

    thresholds: Array
    rates: dict[str, Array]


class ThresholdAnswer(BoundAnswer):
    """A row for each model and group for which a threshold is proven."""

    target: float  # In the metric's units.
    rate: str  # The name of the metric among LOSS_RATES and GAIN_RATES.
    costs: dict[str, Array]  # Each row's other rates, as observed.
    curves: Sequence[RateCurves] = ()  # For each row, once `add_curves` has computed them.
    find_curves: Callable[[], Sequence[RateCurves]]

    def add_curves(self) -> None:
        """Compute `curves`, which only a figure needs."""
        self.curves = self.find_curves()
