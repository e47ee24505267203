"""What to do about a vacuous bound, in sentences. `api.commentary` works out the numbers."""

from __future__ import annotations

import numpy as np

from ..numerics.rounding import round_up
from .results import Results


def _more_examples(rows: Results, row: int) -> list[str]:
    needed = {"1": rows.detail("N_below_1")[row], "1/2": rows.detail("N_below_half")[row]}
    remedies = [f"about {N:,.0f} examples would bring it below {x}" for x, N in needed.items() if N]
    if not remedies:
        return []
    return [f"At the same error rate, {', and '.join(remedies)} ({rows.method[row]})."]


def _test_set(rows: Results, row: int) -> list[str]:
    if not (bound := rows.detail("holdout_bound")[row]) < 1:
        return []
    N, errors = (int(rows.detail(name)[row]) for name in ("holdout_N", "holdout_errors"))
    return [
        f"A fifth of the examples, kept out of training as a test set, would prove a risk of at "
        f"most {round_up(np.array(bound), 3):g} at the same error rate (vcbound holdout -N {N} "
        f"--errors {errors}), but expect more errors on a test set than in training."
    ]


def vacuous_advice(rows: Results) -> list[str]:
    """Say what would mend the first case whose bounds are all vacuous, if anything would."""
    if not (advised := np.flatnonzero(rows.detail("N_below_1") >= 0)).size:
        return []
    row, is_one_case = advised[0], (rows.case == rows.case[0]).all()
    which = "" if is_one_case else f" in the first such case (N = {rows.N[row]})"
    remedies = _more_examples(rows, row) + _test_set(rows, row)
    return [" ".join([f"The bound is vacuous{which}.", *remedies])] if remedies else []
