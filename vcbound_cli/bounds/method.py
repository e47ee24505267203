"""What the catalogue records of a method, and the rules that hold for all of them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ..complexity.base import Complexity
from ..errors import FieldError, require
from ..evidence.errors import ErrorCount, Evidence
from ..inputs.case import FIELDS, Inputs
from ..inputs.quantities import MAX_SAMPLES
from ..numerics.arrays import Array, Real
from ..problem import Problem

if TYPE_CHECKING:
    from .working import Working

RISK, TEST_ERROR, FOLD_RISK = "risk", "test-error", "fold-risk"
GIBBS_RISK, GIBBS_TEST_ERROR = "gibbs-risk", "gibbs-test-error"
RISK_DIFFERENCE, TEST_DIFFERENCE = "risk-difference", "test-difference"


class Target(NamedTuple):
    """What a method bounds."""

    subject: str  # In a sentence.
    short: str  # On an axis.
    symbol: str  # On the method's page.
    is_on_test_set: bool = False
    least: float = 0
    observed: str = "training error r1"
    note: str = ""


_RANDOMISED = (
    "The bound is about the randomised classifier, which draws a new rule from the posterior for "
    "each prediction. It is not about the posterior's mean, or its majority vote."
)

TARGETS = {
    RISK: Target("the true risk (the error rate on new data)", "true risk", "the true risk R"),
    TEST_ERROR: Target(
        "the error rate on a test set of m = kN more examples",
        "test error",
        "the error rate r2 on a test set",
        True,
    ),
    FOLD_RISK: Target(
        "the mean true risk of the winning setting's fold models",
        "risk of the fold models",
        "the mean risk of a setting's fold models",
        observed="mean error on the folds",
    ),
    GIBBS_RISK: Target(
        "the true risk of the randomised classifier",
        "Gibbs risk",
        "the mean of R under a posterior",
        observed="mean training loss",
        note=_RANDOMISED,
    ),
    GIBBS_TEST_ERROR: Target(
        "the randomised classifier's error rate on a test set of m = kN more examples",
        "Gibbs test error",
        "the mean of r2 under a posterior",
        True,
        observed="mean training loss",
        note=_RANDOMISED,
    ),
    RISK_DIFFERENCE: Target(
        "A's true error rate less B's",
        "difference in risk",
        "R(A) - R(B)",
        least=-1,
        observed="observed difference",
    ),
    TEST_DIFFERENCE: Target(
        "A's error rate less B's on a test set of m = kN more examples",
        "difference on a test set",
        "r2(A) - r2(B)",
        True,
        -1,
        "observed difference",
    ),
}
# For each trait of a complexity that a method may need: its name, and how to give it.
NEEDS = {
    "vc": ("a VC dimension", "give {h}"),
    "finite": ("a finite class", "give {class_size}"),
    "capacity": ("a class that holds both rules", "give {h}, {class_size} or {rule_class}"),
    "unchosen": ("two models fixed in advance", "give no class"),
    "growth": ("a class of rules, or a prior", "give {h}, {class_size}, {rule_class} or {bits}"),
    "folds": ("a cross-validation", "see vcbound local"),
    "cuts": ("thresholds, intervals, stumps or boxes", "give one as {rule_class}"),
    "kl": ("a KL divergence", "see vcbound pac-bayes"),
    "compression": ("a compression set", "see vcbound compression"),
    "stable": ("a stable learner with no message", "give {size} and {stable}, and no {bits}"),
}


MAX_BATCH = 16384
ANY = (0.0, np.inf)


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
    compute: Callable[[Problem], Outcome]
    lower: Callable[[Problem], Array] | None = None
    derived: bool = False  # Derived for this project, not published.
    caveat: str = ""
    # The shadow samples that it can be given: k = 1 only, any whole k, or any whole m. With
    # `given`, any whole k, which it never tunes.
    shadow: Literal["one", "ratio", "size", "given"] | None = None
    extras: tuple[str, ...] = ()  # Its other free parameters.
    tuned_on_data: tuple[str, ...] = ()  # Those whose best value depends on r; "m" is the shadow.
    below_half: bool = False  # It speaks only if r < 1/2 and its bound is at most 1/2.
    counts_errors: bool = False  # It rounds rN to a whole number.
    needs: str | None = None  # A key of NEEDS. None: any growth function.
    least_samples: int = 1
    most_samples: int = MAX_SAMPLES
    batch: int = MAX_BATCH  # Cases to compute between two writes. Fewer mark a slow method.
    evidence: type[Evidence] = ErrorCount
    may_exceed_one: bool = False  # If asked not to clip.
    side: str | None = None  # What it gives when no side is asked for.
    release: int = 1  # A later method comes last in a default list, so that columns stay in place.
    takes: tuple[str, ...] = ()  # Parameters that it can be given, but never chooses.
    entropy: str = ""  # The kind of entropy that will do in place of a growth function.
    # The least and the greatest value that these inputs allow a plan's unknown.
    span: Callable[[Inputs, str], tuple[Real, Real]] = lambda inputs, unknown: ANY
    accepts: Callable[[Problem, str], None] = lambda problem, name: None  # A part of `check`.
    # The cases for which it joins a default list, where that is not all of them.
    joins: Callable[[Problem], Array | bool] | None = None
    # Whether the bound, with m tuned, is at most a goal: quicker than computing it.
    meets: Callable[[Problem, Array], Array] | None = None
    without_errors: bool = False  # It speaks only if r = 0.
    additive: bool = False  # Its margin does not depend on r.
    cites: tuple[str, ...] = ("vcbound",)  # Keys of the works in sources.py.
    terms: Callable[[Working], dict[str, float]] = lambda working: {}  # Its own, for --explain.
    condition: str = ""  # What `guard` demands, in words.
    # Raise a FieldError for a parameter at which the theorem is false: in these cases, or
    # anywhere along the scale of a plan's unknown.
    guard: Callable[[Problem, str], None] = lambda problem, name: None
    plan_guard: Callable[[Inputs, str], None] = lambda inputs, unknown: None

    @property
    def parameters(self) -> tuple[str, ...]:
        """The free parameters, which are optimised when left out."""
        shadow = {"ratio": ("k",), "size": ("m",)}.get(self.shadow or "", ())
        return (*shadow, *(FIELDS[name].title for name in self.extras))

    @property
    def conditions(self) -> list[str]:
        conditions = {
            "k = 1": self.shadow == "one",
            "r < 1/2 and a bound of at most 1/2": self.below_half,
            "r = 0": self.without_errors,
            self.condition: bool(self.condition),
            NEEDS.get(self.needs or "", ("",))[0]: bool(self.needs),
            f"N >= {self.least_samples}": self.least_samples > 1,
            f"N <= {self.most_samples:,}": self.most_samples < MAX_SAMPLES,
        }
        return [condition for condition, holds in conditions.items() if holds]

    @property
    def is_slow(self) -> bool:
        return self.batch < MAX_BATCH

    @property
    def range_rule(self) -> str:
        """What it needs where a row is not applicable."""
        return (
            "a rule with no training error" if self.without_errors else "r1 and its bound below 1/2"
        )

    def uses(self, field: str) -> bool:
        return (
            self.shadow is not None if field in ("k", "m") else field in (*self.extras, *self.takes)
        )

    def _advises(self, given: Collection[str]) -> bool:
        """The size of the test set belongs to the question, so a tuned one is only advice."""
        return (
            TARGETS[self.target].is_on_test_set
            and self.shadow in ("ratio", "size")
            and not {"k", "m"} & {*given}
        )

    def tunes_on_r(self, given: Collection[str]) -> bool:
        """Whether it has a parameter left whose best value depends on the training error."""
        fixed = {"m" if name == "k" else name for name in given}
        return self._advises(given) or not fixed.issuperset(self.tuned_on_data)

    def is_post_hoc(self, problem: Problem) -> Array | bool:
        given = problem.fixed
        if self._advises(given) or (self.tunes_on_r(given) and "tune_at" not in given):
            return True
        # A conditional entropy depends on the sample, and so does whatever is tuned on it.
        return problem.complexity.has("conditional") & bool(set(self.extras) - given.keys())

    def can_take(self, complexity: Complexity) -> Array | bool:
        return complexity.has(self.needs or "growth") | complexity.has(self.entropy)

    def check(self, problem: Problem, side: str | None = None) -> None:
        """Raise a FieldError for the cases that this method cannot answer as asked."""
        name, N, fixed = self.name, problem.N, problem.fixed
        if not isinstance(problem.evidence, self.evidence):
            raise FieldError("method", name, self.evidence.wanted)
        if side in ("lower", "both") and self.lower is None:
            raise FieldError("side", side, f"{name} has no lower bound")
        if not np.all(fits := self.can_take(problem.complexity)):
            rows = np.flatnonzero(~np.broadcast_to(fits, N.shape))
            rule = "needs {}; {}".format(*NEEDS[self.needs or "growth"])
            raise FieldError("method", name, problem.complexity.refusal(rows[0]) or rule, rows)
        self.accepts(problem, name)
        require(self.least_samples <= N, "N", N, f"{name} needs at least {self.least_samples}")
        limit = f"{name} sums exact tails and takes at most {self.most_samples:,}"
        require(self.most_samples >= N, "N", N, limit)
        if "m" in fixed and self.shadow in ("one", "ratio", "given"):
            field, m, whole_N = "k" if "k" in fixed else "m", fixed["m"], N.astype(np.int64)
            if self.shadow == "one":
                require(m == whole_N, field, fixed[field], f"{name} holds only for k = 1")
            require(m % whole_N == 0, field, fixed[field], f"{name} needs a multiple of N")

    def upper(self, problem: Problem, *, clip: bool = True) -> tuple[Outcome, Array]:
        """The bound as it may be printed, and whether the theorem applies."""
        bound, parameters = self.compute(problem)
        if not np.all(bound >= TARGETS[self.target].least):
            raise ArithmeticError(f"{self.name} gave no number")
        applies = (problem.r < 0.5) & (bound <= 0.5) | (not self.below_half)
        applies &= (problem.r == 0) | (not self.without_errors)
        if clip or not self.may_exceed_one:
            bound = np.minimum(bound, 1)
        return Outcome(np.where(applies, bound, 1.0), parameters), applies
