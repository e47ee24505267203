"""Find the methods that take a case by asking the library, so that no test need list them."""

import warnings

from vcbound_cli import InputError, bound, methods


def methods_that_take(**case):
    """Return each method of the catalogue that answers this case, by name, with its result."""
    results = {}
    for name in methods():
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # A note that an input has no effect.
            try:
                results[name] = bound(name, **case)
            except InputError:
                continue
    return results
