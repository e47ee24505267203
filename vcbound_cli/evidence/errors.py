"""The plainest evidence: how often a rule erred on N examples."""

from __future__ import annotations

import numpy as np

from ..errors import require
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from ..numerics.rounding import error_counts
from .base import Evidence

__all__ = ["ErrorCount", "Evidence"]


class ErrorCount(Evidence, given_by="r1 errors"):
    """An error rate r. `down` and `up` are the floor and the ceiling of rN."""

    wanted = "needs a count or a rate of errors"
    signature = frozenset({"status"})
    is_counted = False  # The errors were given as a count, and not as a rate.

    def __init__(self, N: Array, r: Array, down: Array, up: Array) -> None:
        self.N, self.r, self.down, self.up = N, r, down, up

    @staticmethod
    def of_count(N: Array, errors: Array) -> ErrorCount:
        require(errors <= N, "errors", errors, "cannot exceed the number of examples")
        return ErrorCount(N * 1.0, errors / N, errors * 1.0, errors * 1.0).replace(is_counted=True)

    @staticmethod
    def of_rate(N: Array, r: Array) -> ErrorCount:
        down, up = error_counts(r, N := N * 1.0)
        # The formulas in r take it as typed, unless it is the count's rate to the last bits.
        is_count = (down == up) & (np.abs(r - up / N) <= 1e-13 * up / N)
        return ErrorCount(N, np.where(is_count, up / N, r) + 0.0, down, up)  # -0 becomes 0.

    @staticmethod
    def from_row(inputs: Inputs) -> ErrorCount:
        if "errors" in inputs:
            return ErrorCount.of_count(inputs["N"], inputs["errors"])
        return ErrorCount.of_rate(inputs["N"], inputs["r1"])
