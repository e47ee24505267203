"""What the catalogue records of a method: its target, its working, and the `Method` itself."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ..complexity.base import Complexity
from ..errors import FieldError
from ..evidence.base import ErrorCount, Evidence
from ..inputs.case import FIELDS, PARAMETERS, Inputs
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


_ON_TEST = "on a test set of m = kN more examples"
_RANDOMISED = (
    "The bound is about the randomised classifier, which draws a new rule from the posterior for "
    "each prediction. It is not about the posterior's mean, or its majority vote."
)
_of_posterior = partial(Target, observed="mean training loss", note=_RANDOMISED)
_of_two = partial(Target, least=-1, observed="observed difference")

# A file of bounds adds any target that only its own methods have.
TARGETS = {
    RISK: Target("the true risk (the error rate on new data)", "true risk", "the true risk R"),
    TEST_ERROR: Target(
        f"the error rate {_ON_TEST}", "test error", "the error rate r2 on a test set", True
    ),
    FOLD_RISK: Target(
        "the mean true risk of the winning setting's fold models",
        "risk of the fold models",
        "the mean risk of a setting's fold models",
        observed="mean error on the folds",
    ),
    GIBBS_RISK: _of_posterior(
        "the true risk of the randomised classifier",
        "Gibbs risk",
        "the mean of R under a posterior",
    ),
    GIBBS_TEST_ERROR: _of_posterior(
        f"the randomised classifier's error rate {_ON_TEST}",
        "Gibbs test error",
        "the mean of r2 under a posterior",
        is_on_test_set=True,
    ),
    RISK_DIFFERENCE: _of_two("A's true error rate minus B's", "difference in risk", "R(A) - R(B)"),
    TEST_DIFFERENCE: _of_two(
        f"A's error rate minus B's {_ON_TEST}", "difference on a test set", "r2(A) - r2(B)", True
    ),
}

# The symbols that several formulas share.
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
    """One answered case, for --explain. `used` holds the method's parameters, tuned or given."""

    def __init__(self, problem: Problem, used: Mapping[str, float], bound: float) -> None:
        self.problem, self.used, self.bound = problem, used, bound
        self.N, self.r, self.nats = (float(x[0]) for x in (problem.N, problem.r, problem.nats))
        self.epsilon = math.exp(-problem.log_inverse_epsilon[0])
        self.price = float(np.max(problem.complexity.price))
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
        values |= {name: x for name, x in self.used.items() if name in PARAMETERS}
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


Compute = Callable[[Problem], Outcome]
Upper = tuple[Outcome, Array]  # A bound as it may be printed, and where its theorem applies.


class UnsuitedError(FieldError):
    """The input is valid, but the method does not answer such cases.

    A default list leaves the method out for these cases. A method that the user named fails.
    """


def require_suited(holds: Array, field: str, values: Array, rule: str) -> None:
    """Raise an UnsuitedError for the cases in which a rule does not hold."""
    if not holds.all():
        rows = np.flatnonzero(~holds)
        raise UnsuitedError(field, values.flat[rows[0]], rule, rows)


@dataclass(repr=False, eq=False)  # Each method that is generated would slow every start-up.
class Method:
    """One entry of the catalogue.

    Attributes
    ----------
    name, family, target : str
        What the method is called, the default list that it belongs to, and what it bounds.
    assumes : {"iid", "independent"}
        What it assumes of the examples.
    summary, formula, source, caveat : str
        How it is described and cited.
    derived : bool
        Whether it was derived for vcbound, and not published.
    conditions : list of str
        What its theorem needs.
    text, scope, tuning : Method
        The method itself, so a field can also be read as `method.text.formula`.

    Examples
    --------
    >>> import vcbound_cli
    >>> vcbound_cli.methods()["catoni-4.6"].formula
    'R <= W(kappa^2 d)'
    """

    name: str
    compute: Compute  # Its upper bound for a batch of cases.
    summary: str
    formula: str
    source: str
    family: str = "inductive"
    target: str = RISK
    assumes: Literal["iid", "independent"] = "iid"
    lower: Callable[[Problem], Array] | None = None  # Its lower bound, if it has one.
    side: str | None = None  # The side that it gives when none is asked for.
    counts_errors: bool = False  # It rounds rN to a whole number.
    additive: bool = False  # Its margin does not depend on r.
    monotone: bool = True  # False if its bound can jump the wrong way as N or the class grows.
    may_exceed_one: bool = False  # Its bound is shown above 1 if the user asks not to clip.
    base: str = ""  # The name of the method that it is built on, for local-vc.
    forms: tuple[Method, ...] = ()  # The same theorem, under the same name, for other evidence.

    # What else is said of it.
    cites: tuple[str, ...] = ("vcbound",)  # Keys of the works in sources.py.
    preprint: bool = False  # Its only proof is a recent preprint, so `--method published` omits it.
    caveat: str = ""
    notice: str = ""  # Unlike the caveat, this is also printed below a table.
    terms: Callable[[Working], dict[str, float]] = lambda working: {}  # Its formula's own symbols.

    # The cases that it accepts.
    evidence: type[Evidence] = ErrorCount
    needs: str | None = None  # A key of NEEDS. None: any growth function.
    entropy: str = ""  # The kind of entropy that it accepts in place of a growth function.
    min_samples: int = 1
    max_samples: int = MAX_SAMPLES
    below_half: bool = False  # The theorem applies only if r < 1/2 and the bound is at most 1/2.
    without_errors: bool = False  # The theorem applies only if r = 0.
    by_name_only: bool = False  # No list holds it, and Vapnik's bound is not shown beside it.
    condition: str = ""  # Any further condition, in words.
    # The check of that condition, which raises as `check` does. It is told the method's name.
    guard: Callable[[Problem, str], None] = lambda problem, name: None
    # The lowest and highest values of a plan's unknown that meet that condition.
    plan_range: Callable[[Inputs, str], tuple[Real, Real]] = lambda inputs, unknown: UNLIMITED

    # Its parameters. The shadow samples that it can be given are k = 1 only, any whole k, or any
    # whole m. With `given`, they are any whole k, which it never tunes.
    shadow: Literal["one", "ratio", "size", "given"] | None = None
    extras: tuple[str, ...] = ()  # The other parameters that it tunes unless they are given.
    takes: tuple[str, ...] = ()  # Parameters that it can be given, but never tunes.
    tuned_on_data: tuple[str, ...] = ()  # Those whose best value depends on r; "m" includes k.
    batch: int = MAX_BATCH  # Cases to compute between two writes. A slow method has fewer.
    # A shortcut for whether the bound, with m tuned, is at most a goal.
    meets: Callable[[Problem, Array], Array] | None = None

    def __repr__(self) -> str:
        return f"<Method {self.name}: {self.summary}>"

    @property
    def text(self) -> Method:
        return self

    scope = tuning = text

    @property
    def derived(self) -> bool:
        """Whether its proof is in this project's documentation."""
        return "vcbound" in self.cites

    @property
    def origin(self) -> str:
        """`derived`, `preprint` or `published`."""
        if self.derived:
            return "derived"
        return "preprint" if self.preprint else "published"

    def form_for(self, evidence: type[Evidence]) -> Method:
        """Return the form that best fits a kind of evidence, or the method itself if none does."""
        forms = {form.evidence: form for form in (self, *self.forms)}
        return next((forms[kind] for kind in evidence.__mro__ if kind in forms), self)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The free parameters, which are optimised when left out."""
        shadow = {"ratio": ("k",), "size": ("m",)}.get(self.shadow or "", ())
        return (*shadow, *(FIELDS[name].title for name in self.extras))

    @property
    def conditions(self) -> list[str]:
        """What the theorem needs, in words."""
        conditions = {
            "k = 1": self.shadow == "one",
            "r < 1/2 and a bound of at most 1/2": self.below_half,
            "r = 0": self.without_errors,
            self.condition: bool(self.condition),
            NEEDS[self.needs or "growth"][0]: bool(self.needs),
            f"N >= {self.min_samples}": self.min_samples > 1,
            f"N <= {self.max_samples:,}": self.max_samples < MAX_SAMPLES,
        }
        return [condition for condition, holds in conditions.items() if holds]

    @property
    def is_slow(self) -> bool:
        return self.batch < MAX_BATCH

    @property
    def range_rule(self) -> str:
        """What the theorem needs, for a row whose status is not-applicable."""
        if self.without_errors:
            return "a rule with no training error"
        return "r1 and its bound below 1/2"

    def uses(self, field: str) -> bool:
        """Return whether an input is one of this method's parameters."""
        if field in ("k", "m"):
            return self.shadow is not None
        return field in (*self.extras, *self.takes)

    def _chooses_test_size(self, given: Collection[str]) -> bool:
        """The size of the test set is part of the statement, so a tuned size is only advice."""
        is_tuned = self.shadow in ("ratio", "size") and not {"k", "m"} & {*given}
        return is_tuned and TARGETS[self.target].is_on_test_set

    def tunes_on_r(self, given: Collection[str]) -> bool:
        """Return whether a parameter is left whose best value depends on the training error."""
        fixed = {"m" if name == "k" else name for name in given}
        return self._chooses_test_size(given) or not fixed.issuperset(self.tuned_on_data)

    def is_post_hoc(self, problem: Problem) -> Array | bool:
        """Return, for each case, whether a parameter is chosen after a look at the data."""
        given = problem.fixed
        if self._chooses_test_size(given) or (self.tunes_on_r(given) and "tune_at" not in given):
            return True
        # A conditional entropy depends on the sample, and so does whatever is tuned on it.
        return problem.complexity.has("conditional") & bool(set(self.extras) - given.keys())

    def can_take(self, complexity: Complexity) -> Array | bool:
        """Return, for each case, whether the theorem holds for that kind of complexity."""
        return complexity.has(self.needs or "growth") | complexity.has(self.entropy)

    def check(self, problem: Problem, side: str | None = None) -> None:
        """Raise an UnsuitedError for cases that this method does not answer as asked, or a
        FieldError for a parameter at which its theorem is false."""
        name, N = self.name, problem.N
        if not isinstance(problem.evidence, self.evidence):
            raise UnsuitedError("method", name, self.evidence.wanted)
        if side in ("lower", "both") and self.lower is None:
            raise UnsuitedError("side", side, f"{name} has no lower bound")
        if not np.all(fits := self.can_take(problem.complexity)):
            rows = np.flatnonzero(~np.broadcast_to(fits, N.shape))
            rule = "needs {}; {}".format(*NEEDS[self.needs or "growth"])
            raise UnsuitedError("method", name, problem.complexity.refusal(rows[0]) or rule, rows)
        require_suited(self.min_samples <= N, "N", N, f"{name} needs at least {self.min_samples}")
        limit = f"{name} sums exact tails and takes at most {self.max_samples:,}"
        require_suited(self.max_samples >= N, "N", N, limit)
        if "m" in problem.fixed and self.shadow in ("one", "ratio", "given"):
            field = "k" if "k" in problem.fixed else "m"
            given, m, whole_N = problem.fixed[field], problem.fixed["m"], N.astype(np.int64)
            if self.shadow == "one":
                require_suited(m == whole_N, field, given, f"{name} holds only for k = 1")
            require_suited(m % whole_N == 0, field, given, f"{name} needs a multiple of N")
        self.guard(problem, name)

    def upper(self, problem: Problem, *, clip: bool = True) -> Upper:
        """Return the bound as it may be printed, and whether the theorem applies in each case."""
        bound, parameters = self.compute(problem)
        if not np.all(bound >= TARGETS[self.target].least):
            raise ArithmeticError(f"{self.name} gave no number")
        applies = (problem.r < 0.5) & (bound <= 0.5) | (not self.below_half)
        applies &= (problem.r == 0) | (not self.without_errors)
        if clip or not self.may_exceed_one:
            bound = np.minimum(bound, 1)
        return Outcome(np.where(applies, bound, 1.0), parameters), applies
