"""The one way in. `runs` streams results, for the commands and for the public functions alike.

The public functions return bounds safe but unrounded. Bad input raises `InputError`.
"""

from importlib import import_module

# The public names, by the module that has them. It loads on first use.
HOMES = {
    ".cases": "Case Labellings Method bound compare compression growth methods pac_bayes plan "
    "select sweep",
    ".predictions": "difference holdout",
    ".stored": "Finding verify",
    ".result": "Result",
    ".samples": "Entropy entropy folds local_candidates local_sample",
    "..errors": "InputError UnreachableError",
}


def __getattr__(name: str) -> object:
    for home, names in HOMES.items():
        if name in names.split():
            return getattr(import_module(home, __name__), name)
    raise AttributeError(f"module 'vcbound_cli' has no attribute {name!r}")
