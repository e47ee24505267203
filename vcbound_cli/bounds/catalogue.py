"""Every method, once. The commands, the help and the reference all draw on this list.

The order breaks ties: of two equal bounds, the earlier is shown first.
"""

from __future__ import annotations

from ..errors import FieldError, suggest
from . import (
    bracketing,
    catoni,
    chaining,
    compression,
    difference,
    folds,
    ghost,
    hypergeometric,
    local,
    losses,
    metrics,
    occam,
    pac_bayes,
    probe_chaining,
    shortlist,
    textbook,
    two_ghost,
)
from .method import Method

NOTATION = (
    "r is the training error rate, j = rN, R the true risk and r2 the error on m = kN test points; "
    "M = N + m, kappa = 1 + 1/k, T(n) is ln of the growth function, d = T(M) + ln(1/epsilon), and "
    "W(x) is the larger root R of (R - r)^2 = 2x R(1-R)/N. CP(j; N, epsilon) is the hold-out "
    "bound, the largest R with Bin(j; N, R) >= epsilon."
)

_ENTRIES = (
    ghost.GHOST_MOMENT,
    occam.OCCAM,
    hypergeometric.LEBOEUF,
    catoni.CHERNOFF_MEDIAN,
    *(textbook.VAPNIK, textbook.PESSIMISTIC),
    catoni.EQUATION_1_1,
    *(catoni.THEOREM_4_2, catoni.THEOREM_4_3, catoni.THEOREM_4_4),
    *(catoni.THEOREM_4_5, catoni.THEOREM_4_6, catoni.THEOREM_4_7),
    hypergeometric.BLUM_LANGFORD,
    catoni.CHERNOFF,
    *(catoni.THEOREM_2_1, catoni.THEOREM_3_1, catoni.THEOREM_3_4),
    chaining.THEOREM_5_4,
    *textbook.METHODS,
    local.localised(ghost.GHOST_MOMENT, ()),
    *(local.LOCAL_GIBBS, local.LOCAL_ENTROPY, local.GLOBAL_ENTROPY, local.UNION),
    *(folds.FOLDS, folds.FOLD_MEANS),
    *(difference.PAIRED, difference.UNPAIRED, difference.PROPOSITION_5_2, difference.HOLM),
    *pac_bayes.METHODS,
    *(compression.LANGFORD, compression.CAMPI_GARATTI),
    *(chaining.CHAINING, chaining.CHAINING_MEDIAN, bracketing.BRACKETING),
    two_ghost.TWO_GHOST,
    *(probe_chaining.PROBE_CHAINING, probe_chaining.PROBE_CHAINING_TEST),
    *(losses.GAFFKE, losses.ANYTIME, losses.KL_UNION),
    *metrics.METHODS,
    *(metrics.ORDER_STATISTIC, metrics.FALLBACK),
    shortlist.SHORTLIST,
)
METHODS = {method.name: method for method in _ENTRIES}
# Other names by which people know a method.
ALIASES = {"1.2": "vapnik", "seeger": "maurer", "kl": "maurer"}


def find_method(name: str) -> Method:
    """Return the method of that name or alias. `4.6` is short for `catoni-4.6`."""
    key = name.strip().lower()
    for candidate in (ALIASES.get(key, key), f"catoni-{key}"):
        if candidate in METHODS:
            return METHODS[candidate]
    hint = suggest(f"catoni-{key}" if key[:1].isdigit() else key, METHODS)
    raise FieldError("method", name, f"unknown method{hint or '; see vcbound methods'}")
