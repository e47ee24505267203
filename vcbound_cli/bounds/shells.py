"""`local-vc`: localise an inductive method through shells that the user states."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..complexity.kinds import VCDimension
from ..errors import FieldError
from ..inputs.case import DEFAULT_GROWTH, QUANTITIES
from ..inputs.quantities import share
from ..problem import Problem
from .method import RISK, Method, Outcome, UnsuitedError

LOCAL_SOURCE = (
    "on the principle of Oneto, Anguita and Ridella 2016; proof in docs/mathematics/local.md"
)


class Shell(NamedTuple):
    """The user's statement that the rules of risk at most `radius` have VC dimension <= `h`."""

    radius: float
    h: int

    @classmethod
    def parse(cls, text: str) -> Shell:
        radius, _, h = text.partition(":")
        try:
            return cls(share().parse(radius), QUANTITIES["h"].parse(h))
        except FieldError:
            rule = "must be RHO:H, a risk from 0 to 1 and a whole VC dimension, such as 0.4:3"
            raise FieldError("shells", text, rule) from None


def as_typed(shells: Iterable[tuple[float, int]]) -> list[str]:
    """Return the library's (radius, h) pairs as the text that --shell takes."""
    return [f"{radius}:{h}" for radius, h in shells]


def localised(base: Method, shells: Sequence[Shell]) -> Method:
    """The method `local-vc` on this base. It has the base's parameters and limits."""
    if base.target != RISK or base.needs not in (None, "vc") or base.family == "local":
        raise FieldError("base", base.name, "must be an inductive method that takes a VC dimension")

    def compute(problem: Problem) -> Outcome:
        problem = problem.sharing(len(shells) + 1)
        whole = base.upper(problem)[0]
        bound, parameters = whole.bound, dict(whole.parameters)
        growth = getattr(problem.complexity, "growth", DEFAULT_GROWTH)
        for radius, h in sorted(shells, reverse=True):
            shell = VCDimension(np.full(len(problem), h), growth)
            inner = problem.replace(complexity=shell, log_inverse_epsilon=problem.nats)
            with suppress(UnsuitedError):  # A shell's h = 0 counts as 1 where the base needs that.
                base.guard(inner, base.name)
            local = base.upper(inner)[0]
            better = (bound <= radius) & (local.bound < bound)
            bound = np.where(better, local.bound, bound)
            for name, values in local.parameters.items():
                parameters[name] = np.where(better, values, parameters[name])
        return Outcome(bound, parameters)

    return replace(
        base,
        name="local-vc",
        family="local",
        base=base.name,
        compute=compute,
        lower=None,
        additive=False,
        entropy="",
        summary="a base bound, tightened through shells that you state",
        formula="Give the class and each of s shells epsilon/(s+1). From the widest shell inward, "
        "if B <= rho, replace B by the base bound with that shell's h where that is smaller.",
        source=LOCAL_SOURCE,
        cites=("vcbound",),
        caveat="True only if every shell is. With no shell it is the global bound.",
        terms=lambda w: {"s": len(shells)},
    )
