"""Vapnik-Chervonenkis generalization bounds. Every number returned is a guarantee."""

from typing import TYPE_CHECKING

from . import api
from .verify import verify

__version__ = "0.4.0"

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
    from .api.comparisons import difference, rank
    from .api.fit import Fitted, fit
    from .api.fitted import certify, model_class
    from .api.predictions import holdout
    from .api.result import Result
    from .api.samples import entropy, folds, local_candidates, local_sample
    from .api.thresholds import threshold
    from .bounds.method import Method
    from .errors import InputError, UnreachableError
    from .inputs.case import Case
    from .rows.measures import Entropy, Labellings
    from .verify.findings import Finding
else:
    # The library loads on first use, so that the command does not pay for it.
    __getattr__ = api.__getattr__

__all__ = [
    "Case", "Entropy", "Finding", "Fitted", "InputError", "Labellings", "Method", "Result",
    "UnreachableError", "bound", "certify", "compare", "compression", "difference", "entropy",
    "fit", "floor", "folds", "growth", "holdout", "local_candidates", "local_sample", "methods",
    "model_class", "pac_bayes", "plan", "rank", "select", "sweep", "threshold", "verify",
]  # fmt: skip


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
