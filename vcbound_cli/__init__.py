"""Vapnik-Chervonenkis generalization bounds. Every number returned is a guarantee."""

from importlib import import_module
from typing import TYPE_CHECKING

from .verify import Finding, verify
from .version import __version__ as __version__

__all__ = [
    "Case", "Entropy", "Finding", "Fitted", "InputError", "Labellings", "Method", "Result",
    "UnreachableError", "bound", "certify", "compare", "compression", "difference", "entropy",
    "fit", "floor", "folds", "growth", "holdout", "local_candidates", "local_sample", "methods",
    "model_class", "pac_bayes", "plan", "rank", "select", "sweep", "threshold", "verify",
]  # fmt: skip

if TYPE_CHECKING:
    from .api.cases import (
        bound,
        compare,
        compression,
        floor,
        growth,
        methods,
        pac_bayes,
        plan,
        select,
        sweep,
    )
    from .api.models import Fitted, certify, fit, model_class
    from .api.result import Result
    from .api.samples import entropy, folds, local_candidates, local_sample
    from .api.test_sets import difference, holdout, rank, threshold
    from .bounds.method import Method
    from .errors import InputError, UnreachableError
    from .inputs.case import Case
    from .rows.measures import Entropy, Labellings
else:

    def __getattr__(name: str) -> object:
        """Load the library on first use, so that the command does not pay for it."""
        for part in ("cases", "test_sets", "samples", "models") if name in __all__ else ():
            if name in (names := vars(import_module(f".api.{part}", __name__))):
                return names[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
