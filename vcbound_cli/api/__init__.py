"""The library. It is the only caller of `solve` and `read`.

The commands call its functions `answer_...`, which return an `Answer`. Programs call the public
functions, which return bounds that are safe but unrounded. Bad input raises `InputError`.
"""

from importlib import import_module

# The public names, by the module that has them. It loads on first use.
HOMES = {
    ".cases": "Case Labellings Method bound compare compression floor growth methods pac_bayes "
    "plan select sweep",
    ".fitted": "certify model_class",
    ".comparisons": "difference rank",
    ".fit": "Fitted fit",
    ".predictions": "holdout",
    "..verify.findings": "Finding",
    ".result": "Result",
    ".samples": "Entropy entropy folds local_candidates local_sample",
    ".thresholds": "threshold",
    "..errors": "InputError UnreachableError",
}


def __getattr__(name: str) -> object:
    for home, names in HOMES.items():
        if name in names.split():
            return getattr(import_module(home, __name__), name)
    raise AttributeError(f"module 'vcbound_cli' has no attribute {name!r}")
