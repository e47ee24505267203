"""The quantities that a method can bound."""

from __future__ import annotations

from typing import NamedTuple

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
