"""vcbound from Python: one case, an array of them, a plan and a data set."""

from pathlib import Path

import numpy as np

from vcbound_cli import bound, compare, local_sample, plan

case = {"h": 10, "epsilon": 0.01, "r1": 0.2}

tightest = compare(N=1000, **case)[0]
print(f"{tightest.method} is the tightest, and saves {tightest.gain:.0%} of Vapnik's margin")

sizes = np.array([10**3, 10**4, 10**5, 10**6])
print("the best k of catoni-4.6:", bound("catoni-4.6", N=sizes, **case).k.tolist())

print("examples for a risk of 0.25:", plan("N", "catoni-4.6", target=0.25, **case).N)

table = np.loadtxt(Path(__file__).with_name("wdbc.csv"), str, delimiter=",", skiprows=1)
stump = local_sample(table[:, :-1].astype(float), table[:, -1], "stumps")[0]
print(f"{stump.details['patterns']} stumps; the best: {stump.details['rule']}")
