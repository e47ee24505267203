"""Which release brought which method, input and column. No other file knows this.

Two promises depend on it. Output keeps the released columns in their places, so what came later
goes after them. And a user's own column stays theirs when a later release gives its name a meaning.

The lists are closed: a name that none of them holds belongs to the release in development, so a
new method, input or column needs no entry.
"""

from __future__ import annotations

from collections.abc import Sequence

_METHODS = (
    """ghost-moment occam leboeuf chernoff-median vapnik vapnik-pessimistic catoni-1.1 catoni-4.2
    catoni-4.3 catoni-4.4 catoni-4.5 catoni-4.6 catoni-4.7 blum-langford chernoff catoni-2.1
    catoni-3.1 catoni-3.4 catoni-5.4 vc-original rademacher parrondo devroye local-vc local-gibbs
    local-entropy global-entropy union""",
    """hoeffding realizable blumer lugosi folds paired catoni-5.2 maurer mcallester thiemann
    catoni-2007 catoni-2.5 langford campi-garatti chaining chaining-median bracketing""",
)
_INPUTS = (
    """N h growth class_size rule_class epsilon r1 errors k m alpha zeta level tune_at shells base
    target gap""",
    """kl size stable bits nats prior_mass entropy mean_entropy log_growth only_a only_b
    disagreement draws draws_epsilon lambda_ true_risk power""",
)
# The columns that the first release computed. In a stored answer they are never the user's.
FIRST_RESULTS = frozenset(
    [
        "target",
        "bound",
        "lower",
        "vapnik",
        "gain",
        "status",
        "choice",
        "details",
        "goal",
        "selected",
        "epsilon_share",
    ]
)
# The first release renames a user's column with one of these titles, even in a run that has no
# such column. Any other title is renamed only in a run that has it.
RESERVED_TITLES = FIRST_RESULTS.union(
    _METHODS[0].split(),
    [
        "N",
        "h",
        "capacity",
        "epsilon",
        "r1",
        "method",
        "k",
        "m",
        "alpha",
        "zeta",
        "level",
        "tune_at",
        "patterns",
        "candidates",
        "rule",
        "competitors",
        "radius",
        "entropy",
        "rademacher_error",
        "rademacher_min",
        "rademacher_max",
    ],
)


def _numbered(lists: Sequence[str]) -> dict[str, int]:
    return {name: number for number, names in enumerate(lists, 1) for name in names.split()}


_METHOD_RELEASES, _INPUT_RELEASES = _numbered(_METHODS), _numbered(_INPUTS)


def method_release(name: str) -> int:
    """Return the number of the release that brought a method: 1 for 0.1.0, 2 for 0.2.0."""
    return _METHOD_RELEASES.get(name, len(_METHODS) + 1)


def is_later_method(name: str) -> bool:
    """Return whether a method came after the first release."""
    return method_release(name) > 1


def is_later_input(name: str) -> bool:
    """Return whether an input came after the first release, when its name was free for users."""
    return _INPUT_RELEASES.get(name) != 1


def is_released_method(name: str) -> bool:
    """Return whether a method is in a finished release, so that its columns have their places."""
    return name in _METHOD_RELEASES
