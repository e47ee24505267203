"""What the catalogue records of a method, and the rules that hold for all of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Literal, NamedTuple

import numpy as np

from ..errors import FieldError, require
from ..notation.quantities import MOST_SAMPLES
from ..numerics.arrays import Array
from .cases import Cases

RISK = "risk"
TEST_ERROR = "test-error"


class Outcome(NamedTuple):
    """An upper bound, already past its rounding error, and the parameters that gave it."""

    bound: Array
    parameters: Mapping[str, Array] = {}


class Method(NamedTuple):
    """One entry of the catalogue."""

    name: str
    family: str
    target: str
    assumes: Literal["iid", "independent"]
    summary: str
    formula: str
    source: str
    compute: Callable[[Cases], Outcome] | None = None  # None: it needs a file, not numbers.
    lower: Callable[[Cases], Array] | None = None
    derived: bool = False  # Derived for this project, not published.
    caveat: str = ""
    # The shadow samples that it can be given: k = 1 only, any whole k, or any whole m.
    shadow: Literal["one", "ratio", "size"] | None = None
    extras: tuple[str, ...] = ()  # Its other free parameters.
    tuned_on_data: tuple[str, ...] = ()  # Those whose best value depends on r; "m" is the shadow.
    below_half: bool = False  # It speaks only if r < 1/2 and its bound is at most 1/2.
    counts_errors: bool = False  # It rounds rN to a whole number.
    needs: Literal["vc", "finite"] | None = None
    least_samples: int = 1
    most_samples: int = MOST_SAMPLES
    batch: int = 16384  # Cases to compute between two writes.

    @property
    def parameters(self) -> tuple[str, ...]:
        """The free parameters, which are optimised when left out."""
        shadow = {"ratio": ("k",), "size": ("m",)}.get(self.shadow or "", ())
        return (*shadow, *self.extras)

    def uses(self, field: str) -> bool:
        return self.shadow is not None if field in ("k", "m") else field in self.extras

    def tunes_on_r(self, given: Collection[str]) -> bool:
        """Whether it has a parameter left whose best value depends on the training error."""
        advises = self.target == TEST_ERROR and self.shadow != "one"
        fixed = {"m" if name == "k" else name for name in given}
        return not fixed.issuperset([*self.tuned_on_data, *["m"] * advises])

    def check(self, cases: Cases, side: str | None = None) -> None:
        """Raise a FieldError for the cases that this method cannot answer as asked."""
        name, N, fixed = self.name, cases.N, cases.fixed
        if self.compute is None:
            raise FieldError(
                "method", name, "needs a file of candidates or data; see vcbound local"
            )
        if side in ("lower", "both") and self.lower is None:
            raise FieldError("side", side, f"{name} has no lower bound")
        if self.needs == "vc" and not cases.capacity.has_vc_dimension:
            raise FieldError("method", name, "needs a VC dimension; give {h}")
        if self.needs == "finite" and cases.capacity.kind != "finite":
            raise FieldError("method", name, "needs a finite class; give {class_size}")
        require(self.least_samples <= N, "N", N, f"{name} needs at least {self.least_samples}")
        limit = f"{name} sums exact tails and takes at most {self.most_samples:,}"
        require(self.most_samples >= N, "N", N, limit)
        if "m" in fixed and self.shadow in ("one", "ratio"):
            field, m, whole_N = "k" if "k" in fixed else "m", fixed["m"], N.astype(np.int64)
            if self.shadow == "one":
                require(m == whole_N, field, fixed[field], f"{name} holds only for k = 1")
            require(m % whole_N == 0, field, fixed[field], f"{name} needs a multiple of N")

    def check_ranges(self, cases: Cases) -> None:
        """Raise a FieldError for a parameter at which the theorem is false."""
        fixed = cases.fixed
        if "alpha" in fixed and "alpha" in self.extras:
            d = cases.d(fixed.get("m", cases.N))
            inside = np.log(fixed["alpha"]) < d * (1 - 1e-12)
            if not inside.all():
                rule = f"{self.name} needs alpha below e^d, here {np.exp(d[~inside][0]):.6g}"
                require(inside, "alpha", fixed["alpha"], rule)
        if "level" in fixed and "level" in self.extras:
            level = fixed["level"]
            require(level <= np.log(cases.N), "level", level, "must be at most ln N")

    def upper(self, cases: Cases, *, clip: bool = True) -> tuple[Outcome, Array]:
        """The bound as it may be printed, and whether the theorem applies."""
        assert self.compute is not None
        bound, parameters = self.compute(cases)
        if not np.all(bound >= 0):
            raise ArithmeticError(f"{self.name} gave no number")
        applies = (cases.r < 0.5) & (bound <= 0.5) | (not self.below_half)
        if clip or self.family != "textbook":
            bound = np.where(applies, np.minimum(bound, 1), 1.0)
        return Outcome(bound, parameters), applies

    def is_post_hoc(self, cases: Cases) -> bool:
        """Whether a choice was made after seeing the data."""
        if self.target == TEST_ERROR and self.shadow != "one" and "m" not in cases.fixed:
            return True  # The size of the test set belongs to the question; a tuned one is advice.
        tuned = any(name not in cases.fixed for name in self.tuned_on_data)
        return tuned and "tune_at" not in cases.fixed
