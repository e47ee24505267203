"""What to do about a vacuous bound, in a sentence. `jobs.commentary` works out the numbers."""

from __future__ import annotations

import numpy as np

from .results import Results


def vacuous_advice(rows: Results) -> list[str]:
    """Say what would mend the first case whose bounds are all vacuous, if anything would."""
    if not (advised := np.flatnonzero(rows.detail("N_below_1") >= 0)).size:
        return []
    row, is_one_case = advised[0], (rows.case == rows.case[0]).all()
    needed = {"1": rows.detail("N_below_1")[row], "1/2": rows.detail("N_below_half")[row]}
    remedies = [f"about {N:,.0f} examples would bring it below {x}" for x, N in needed.items() if N]
    if not remedies:
        return []
    which = "" if is_one_case else f" in the first such case (N = {rows.N[row]})"
    more = f"At the same error rate, {', and '.join(remedies)} ({rows.method[row]})."
    return [f"The bound is vacuous{which}. {more}"]
