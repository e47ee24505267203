"""Vapnik-Chervonenkis generalization bounds. Every number returned is a guarantee."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Case",
    "Entropy",
    "InputError",
    "Method",
    "Result",
    "UnreachableError",
    "bound",
    "compare",
    "entropy",
    "local_candidates",
    "local_sample",
    "methods",
    "plan",
]

if TYPE_CHECKING:
    from .api import (
        Case,
        Entropy,
        Result,
        bound,
        compare,
        entropy,
        local_candidates,
        local_sample,
        methods,
        plan,
    )
    from .engine.method import Method
    from .errors import InputError, UnreachableError
else:
    # The library loads on first use, so that the command does not pay for it.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".api", __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
