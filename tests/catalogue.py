"""Find the methods that take a case by asking the library, so that no test need list them."""

import warnings

from vcbound_cli import InputError, bound, methods


def answer(name, case):
    """Return a method's result, or None if it refuses the case."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # The library's notes.
        try:
            return bound(name, **case)
        except InputError:
            return None


def methods_that_take(**case):
    """Return the results by method. A method that must be given a test set gets k = 1."""
    results = {name: answer(name, case) or answer(name, {"k": 1} | case) for name in methods()}
    return {name: result for name, result in results.items() if result}
