"""The margin of Gaffke's bound, the normal approximation and Hoeffding's bound on the same losses.

Usage: python benchmarks/margins.py

It prints a Markdown table. A margin is the 95% upper limit minus the observed mean. Each sample is
N evenly spaced quantiles of its law, so nothing is random.
"""

import math

import numpy as np
from scipy import stats

from vcbound_cli.bounds.gaffke import gaffke_upper

EPSILON = 0.05
SIZES = (20, 200, 10_000)
QUANTILE_FUNCTIONS = {
    "uniform": stats.uniform.ppf,
    "Beta(0.5, 5)": stats.beta(0.5, 5).ppf,
    "0.29 to 0.31": stats.uniform(0.29, 0.02).ppf,
}


def main() -> None:
    nats = -math.log(EPSILON)
    print("| losses | N | `gaffke` | normal | Hoeffding |\n|---|--:|--:|--:|--:|")
    for name, quantile in QUANTILE_FUNCTIONS.items():
        for N in SIZES:
            losses = quantile((np.arange(N) + 0.5) / N)
            gaffke = gaffke_upper(losses, 1, nats) - losses.mean()
            normal = stats.norm.isf(EPSILON) * losses.std(ddof=1) / math.sqrt(N)
            hoeffding = math.sqrt(nats / (2 * N))
            print(f"| {name} | {N} | {gaffke:.5f} | {normal:.5f} | {hoeffding:.5f} |")


if __name__ == "__main__":
    main()
