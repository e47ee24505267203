"""The claim in the form of one method, so that a plan can solve for it like any bound."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from ..bounds.method import Method, Outcome, Requirement, Scope, Tuning
from ..bounds.question import Question
from ..inputs.case import Inputs
from ..numerics.arrays import Real
from .evaluate import evaluate


class _AllRequirements(Requirement):
    def __init__(self, methods: Sequence[Method]) -> None:
        self.methods = methods

    def plan_range(self, inputs: Inputs, unknown: str) -> tuple[Real, Real]:
        ranges = (method.scope.requirement.plan_range(inputs, unknown) for method in self.methods)
        lows, highs = zip(*ranges, strict=True)
        return reduce(np.maximum, lows), reduce(np.minimum, highs)


def claim_as_method(question: Question, inputs: Inputs) -> Method:
    """Return a method whose bound is the claim of a question that has one target."""
    methods = question.methods
    if len(methods) == 1 and not methods[0].parameters:
        return methods[0]  # There is nothing to choose or to tune.
    # Every named method must answer, but of a default list any one will do.
    lowest, highest = (max, min) if question.named else (min, max)
    keeps_size = "m" in inputs and any(method.tuning.shadow == "size" for method in methods)
    return replace(
        methods[0],
        name="the claim",
        compute=lambda problem: Outcome(evaluate(question, problem).bound),
        scope=Scope(
            min_samples=lowest(method.scope.min_samples for method in methods),
            max_samples=highest(method.scope.max_samples for method in methods),
            requirement=_AllRequirements(methods),
        ),
        tuning=Tuning(shadow="size" if keeps_size else None),
        counts_errors=any(method.counts_errors for method in methods),
        monotone=False,  # It jumps where the contenders change.
    )
