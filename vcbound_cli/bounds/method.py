"""What the catalogue records of a method, and the rules that hold for all methods.

The quantities that a method can bound.

The quantities of one answered case, for showing the work.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from ..complexity.base import Complexity
from ..errors import FieldError
from ..evidence.base import ErrorCount, Evidence
from ..inputs.case import FIELDS, Inputs
from ..inputs.field import ENTROPY_KINDS
from ..inputs.quantities import MAX_SAMPLES
from ..numerics.arrays import Array, Real
from ..problem import Problem

RISK, TEST_ERROR, FOLD_RISK = "risk", "test-error", "fold-risk"
GIBBS_RISK, GIBBS_TEST_ERROR = "gibbs-risk", "gibbs-test-error"
RISK_DIFFERENCE, TEST_DIFFERENCE = "risk-difference", "test-difference"


class Target(NamedTuple):
    """A quantity that a method bounds, and the words for it."""

    subject: str  # In a sentence.
    short: str  # On an axis.
    symbol: str  # On the method's page.
    is_on_test_set: bool = False
    least: float = 0  # The lowest value that the quantity can have.
    observed: str = "training error r1"  # The name of its value on the sample.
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
        "A's true error rate minus B's",
        "difference in risk",
        "R(A) - R(B)",
        least=-1,
        observed="observed difference",
    ),
    TEST_DIFFERENCE: Target(
        "A's error rate minus B's on a test set of m = kN more examples",
        "difference on a test set",
        "r2(A) - r2(B)",
        True,
        -1,
        "observed difference",
    ),
}


def new_target(name: str, target: Target) -> str:
    """Enter a target that one file of bounds defines for itself, and return its name."""
    TARGETS[name] = target
    return name


MEANINGS = {
    "N": "examples",
    "r": "the observed error rate",
    "j": "the observed errors",
    "epsilon": "the probability of failure",
    "h": "the VC dimension",
    "k": "the shadow sample, as a multiple of N",
    "m": "the size of the shadow sample",
    "M": "N + m",
    "kappa": "1 + 1/k",
    "T(N)": "ln of the most labellings of N points",
    "T(2N)": "ln of the most labellings of 2N points",
    "T(N^2)": "ln of the most labellings of N^2 points",
    "T(M)": "ln of the most labellings of N + m points",
    "T(N+m)": "ln of the most labellings of N + m points",
    "W(x)": "the larger root R of (R - r)^2 = 2x R(1-R)/N",
}


class Working:
    """One case with its bound. `used` holds the parameters that the method chose or was given."""

    def __init__(self, problem: Problem, used: Mapping[str, float], bound: float) -> None:
        self.problem, self.used, self.bound = problem, used, bound
        self.N, self.r, self.nats = (float(x[0]) for x in (problem.N, problem.r, problem.nats))
        self.epsilon, self.price = (
            math.exp(-problem.log_inverse_epsilon[0]),
            float(np.max(problem.complexity.price)),
        )
        self.m, self.k = used.get("m", self.N), used.get("k", 1)
        self.j = float(problem.errors.up[0]) if isinstance(problem.evidence, ErrorCount) else 0

    def T(self, n: float) -> float:
        return float(np.max(self.problem.complexity.log_growth(np.array([n], float))))

    @property
    def d(self) -> float:
        return self.T(self.N + self.m) + self.nats

    def symbols(self) -> dict[str, float]:
        """Return the values of the symbols that several methods share."""
        N, complexity = self.N, self.problem.complexity
        values = {"N": N, "r": self.r, "j": self.j, "epsilon": self.epsilon}
        values |= {} if complexity.h is None else {"h": float(complexity.h[0])}
        values |= {
            n: x for n, x in self.used.items() if n in FIELDS and FIELDS[n].role == "parameter"
        }
        values |= {"M": N + self.m} if "m" in self.used else {}
        values |= {"kappa": 1 + 1 / self.k} if "k" in self.used else {}
        if any(np.any(complexity.has(trait)) for trait in ("growth", *ENTROPY_KINDS)):
            points = {"N": N, "2N": 2 * N, "N^2": N * N, "M": N + self.m, "N+m": N + self.m}
            values |= {f"T({name})": self.T(n) for name, n in points.items()} | {"d": self.d}
        return values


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
UNLIMITED = (0.0, np.inf)


class Outcome(NamedTuple):
    """An upper bound, already raised past its rounding error, and the parameters that gave it."""

    bound: Array
    parameters: Mapping[str, Array] = {}


class UnsuitedError(FieldError):
    """The input is valid, but the method does not answer such cases.

    A default list leaves the method out for these cases. A method that the user named fails.
    """


def require_suited(holds: Array, field: str, values: Array, rule: str) -> None:
    """Raise an UnsuitedError for the cases in which a rule does not hold."""
    if not holds.all():
        rows = np.flatnonzero(~holds)
        raise UnsuitedError(field, values.flat[rows[0]], rule, rows)


class Requirement:
    """The hook for a condition that a theorem puts on its inputs. This base class has none."""

    def check(self, problem: Problem, name: str) -> None:
        """Raise an UnsuitedError for cases that the method `name` does not answer, or a FieldError
        for a parameter at which its theorem is false."""

    def plan_range(self, inputs: Inputs, unknown: str) -> tuple[Real, Real]:
        """Return the lowest and highest values of a plan's unknown that meet the condition.

        Raise a FieldError if the condition cannot be kept up while the unknown varies.
        """
        return UNLIMITED


class Text(NamedTuple):
    """How a method is described and cited."""

    summary: str
    formula: str
    source: str
    cites: tuple[str, ...] = ("vcbound",)  # Keys of the works in sources.py.
    derived: bool = False  # Derived for this project, not published.
    preprint: bool = False  # Its only proof is a recent preprint, so `--method published` omits it.
    caveat: str = ""
    notice: str = ""  # Unlike the caveat, this is also printed below a table.
    # The values of the formula's own symbols, for --explain.
    terms: Callable[[Working], dict[str, float]] = lambda working: {}

    @property
    def origin(self) -> str:
        """`derived`, `preprint` or `published`."""
        if self.derived:
            return "derived"
        return "preprint" if self.preprint else "published"


class Scope(NamedTuple):
    """The cases that a method accepts."""

    evidence: type[Evidence] = ErrorCount
    needs: str | None = None  # A key of NEEDS. None: any growth function.
    entropy: str = ""  # The kind of entropy that it accepts in place of a growth function.
    min_samples: int = 1
    max_samples: int = MAX_SAMPLES
    below_half: bool = False  # The theorem applies only if r < 1/2 and the bound is at most 1/2.
    without_errors: bool = False  # The theorem applies only if r = 0.
    condition: str = ""  # Any further condition, in words.
    requirement: Requirement = Requirement()  # The check of that condition.
    # No list holds it, not even `all`, and Vapnik's bound is not shown beside it.
    by_name_only: bool = False


class Tuning(NamedTuple):
    """A method's parameters, and the cost of choosing them."""

    # The shadow samples that it can be given: k = 1 only, any whole k, or any whole m. With
    # `given`, any whole k, which it never tunes.
    shadow: Literal["one", "ratio", "size", "given"] | None = None
    extras: tuple[str, ...] = ()  # The other parameters that it tunes unless they are given.
    takes: tuple[str, ...] = ()  # Parameters that it can be given, but never tunes.
    # The parameters whose best value depends on r. "m" stands for the shadow sample.
    tuned_on_data: tuple[str, ...] = ()
    batch: int = MAX_BATCH  # Cases to compute between two writes. A slow method has fewer.
    # A shortcut for whether the bound, with m tuned, is at most a goal.
    meets: Callable[[Problem, Array], Array] | None = None


@dataclass(repr=False, eq=False)  # Each method that is generated would slow every start-up.
class Method:
    """One entry of the catalogue.

    Attributes
    ----------
    name, family, target : str
        What the method is called, the default list that it belongs to, and what it bounds.
    assumes : {"iid", "independent"}
        What it assumes of the examples.
    compute, lower : callable
        Its upper bound for a batch of cases, and its lower bound if it has one.
    text : Text
        Its `summary`, `formula`, `source` and `caveat`, and whether it is `derived` for vcbound.
    scope : Scope
        The cases that it accepts.
    tuning : Tuning
        Its parameters.

    Each field of the three groups can also be read from the method itself, as `method.formula`.

    Examples
    --------
    >>> import vcbound_cli
    >>> vcbound_cli.methods()["catoni-4.6"].formula
    'R <= W(kappa^2 d)'
    """

    name: str
    family: str
    target: str
    assumes: Literal["iid", "independent"]
    compute: Callable[[Problem], Outcome]
    text: Text
    scope: Scope = Scope()  # noqa: RUF009
    tuning: Tuning = Tuning()  # noqa: RUF009
    lower: Callable[[Problem], Array] | None = None
    side: str | None = None  # The side that it gives when none is asked for.
    counts_errors: bool = False  # It rounds rN to a whole number.
    additive: bool = False  # Its margin does not depend on r.
    monotone: bool = True  # False if its bound can jump the wrong way as N or the class grows.
    may_exceed_one: bool = False  # Its bound is shown above 1 if the user asks not to clip.
    base: str = ""  # The name of the method that it is built on, for local-vc.
    forms: tuple[Method, ...] = ()  # The same theorem, under the same name, for other evidence.

    if not TYPE_CHECKING:  # Our own code names the group, so that its types are checked.

        def __getattr__(self, name: str) -> object:
            for group, kind in {"text": Text, "scope": Scope, "tuning": Tuning}.items():
                if name in kind._fields:
                    return getattr(getattr(self, group), name)
            raise AttributeError(f"a Method has no attribute {name!r}")

    def __repr__(self) -> str:
        return f"<Method {self.name}: {self.text.summary}>"

    def form_for(self, evidence: type[Evidence]) -> Method:
        """Return the form that best fits a kind of evidence, or the method itself if none does."""
        forms = {form.scope.evidence: form for form in (self, *self.forms)}
        return next((forms[kind] for kind in evidence.__mro__ if kind in forms), self)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The free parameters, which are optimised when left out."""
        shadow = {"ratio": ("k",), "size": ("m",)}.get(self.tuning.shadow or "", ())
        return (*shadow, *(FIELDS[name].title for name in self.tuning.extras))

    @property
    def conditions(self) -> list[str]:
        """What the theorem needs, in words."""
        scope = self.scope
        conditions = {
            "k = 1": self.tuning.shadow == "one",
            "r < 1/2 and a bound of at most 1/2": scope.below_half,
            "r = 0": scope.without_errors,
            scope.condition: bool(scope.condition),
            NEEDS.get(scope.needs or "", ("",))[0]: bool(scope.needs),
            f"N >= {scope.min_samples}": scope.min_samples > 1,
            f"N <= {scope.max_samples:,}": scope.max_samples < MAX_SAMPLES,
        }
        return [condition for condition, holds in conditions.items() if holds]

    @property
    def is_slow(self) -> bool:
        return self.tuning.batch < MAX_BATCH

    @property
    def range_rule(self) -> str:
        """What the theorem needs, for a row whose status is not-applicable."""
        if self.scope.without_errors:
            return "a rule with no training error"
        return "r1 and its bound below 1/2"

    def uses(self, field: str) -> bool:
        """Return whether an input is one of this method's parameters."""
        if field in ("k", "m"):
            return self.tuning.shadow is not None
        return field in (*self.tuning.extras, *self.tuning.takes)

    def _chooses_test_size(self, given: Collection[str]) -> bool:
        """The size of the test set is part of the statement, so a tuned size is only advice."""
        return (
            TARGETS[self.target].is_on_test_set
            and self.tuning.shadow in ("ratio", "size")
            and not {"k", "m"} & {*given}
        )

    def tunes_on_r(self, given: Collection[str]) -> bool:
        """Return whether a parameter is left whose best value depends on the training error."""
        fixed = {"m" if name == "k" else name for name in given}
        return self._chooses_test_size(given) or not fixed.issuperset(self.tuning.tuned_on_data)

    def is_post_hoc(self, problem: Problem) -> Array | bool:
        """Return, for each case, whether a parameter is chosen after a look at the data."""
        given = problem.fixed
        if self._chooses_test_size(given) or (self.tunes_on_r(given) and "tune_at" not in given):
            return True
        # A conditional entropy depends on the sample, and so does whatever is tuned on it.
        return problem.complexity.has("conditional") & bool(set(self.tuning.extras) - given.keys())

    def can_take(self, complexity: Complexity) -> Array | bool:
        """Return, for each case, whether the theorem holds for that kind of complexity."""
        return complexity.has(self.scope.needs or "growth") | complexity.has(self.scope.entropy)

    def check(self, problem: Problem, side: str | None = None) -> None:
        """Raise an UnsuitedError for cases that this method does not answer as asked, or a
        FieldError for a parameter at which its theorem is false."""
        name, N, scope = self.name, problem.N, self.scope
        if not isinstance(problem.evidence, scope.evidence):
            raise UnsuitedError("method", name, scope.evidence.wanted)
        if side in ("lower", "both") and self.lower is None:
            raise UnsuitedError("side", side, f"{name} has no lower bound")
        if not np.all(fits := self.can_take(problem.complexity)):
            rows = np.flatnonzero(~np.broadcast_to(fits, N.shape))
            rule = "needs {}; {}".format(*NEEDS[scope.needs or "growth"])
            raise UnsuitedError("method", name, problem.complexity.refusal(rows[0]) or rule, rows)
        require_suited(scope.min_samples <= N, "N", N, f"{name} needs at least {scope.min_samples}")
        limit = f"{name} sums exact tails and takes at most {scope.max_samples:,}"
        require_suited(scope.max_samples >= N, "N", N, limit)
        if "m" in problem.fixed and self.tuning.shadow in ("one", "ratio", "given"):
            field = "k" if "k" in problem.fixed else "m"
            given, m, whole_N = problem.fixed[field], problem.fixed["m"], N.astype(np.int64)
            if self.tuning.shadow == "one":
                require_suited(m == whole_N, field, given, f"{name} holds only for k = 1")
            require_suited(m % whole_N == 0, field, given, f"{name} needs a multiple of N")
        scope.requirement.check(problem, name)

    def upper(self, problem: Problem, *, clip: bool = True) -> tuple[Outcome, Array]:
        """Return the bound as it may be printed, and whether the theorem applies in each case."""
        bound, parameters = self.compute(problem)
        if not np.all(bound >= TARGETS[self.target].least):
            raise ArithmeticError(f"{self.name} gave no number")
        applies = (problem.r < 0.5) & (bound <= 0.5) | (not self.scope.below_half)
        applies &= (problem.r == 0) | (not self.scope.without_errors)
        if clip or not self.may_exceed_one:
            bound = np.minimum(bound, 1)
        return Outcome(np.where(applies, bound, 1.0), parameters), applies
