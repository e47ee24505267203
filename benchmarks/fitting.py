"""The speed and memory targets for `fit`. Its gain over a split is in shortlist_gains.py."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import Row, at_most, command, fastest, megabytes

WDBC = Path(__file__).parent.parent / "examples" / "wdbc.csv"
PLAIN_LOOP = f"""
import numpy as np, pandas
from vcbound_cli.models.learners import built_in
X = pandas.read_csv({str(WDBC)!r})
y = X.pop("diagnosis").to_numpy(str)
for split in range(34):
    test, training = np.array_split(np.random.permutation(len(y)), 2)
    for learner in ("logistic", "svm", "forest"):
        model = built_in(learner, np.zeros(X.shape[1], bool)).fit(X.iloc[training], y[training])
        errors = np.sum(model.predict(X.iloc[test]) != y[test])
"""


def fitting(folder: Path) -> Iterator[Row]:
    save = f"--save {folder}/model.skops"
    loop = partial(subprocess.run, [sys.executable, "-c", PLAIN_LOOP], check=True)
    default = command(f"fit --data {WDBC} --label diagnosis {save} --jobs 2")
    baseline, ours = fastest([loop, default], 5)
    yield at_most("`fit` on 569 rows, 2 cores", "the same fits in a loop", ours / baseline, 0.75)

    random, lines = np.random.default_rng(0), []
    X = random.normal(size=(10**5, 30))
    table = np.column_stack([X, X[:, :5].sum(axis=1) + random.normal(size=10**5) > 0])
    header = ",".join([*(f"x{i}" for i in range(30)), "y"])
    for rows in (10**4, 10**5):
        np.savetxt(
            folder / f"fit-{rows}.csv", table[:rows], "%.6g", ",", header=header, comments=""
        )
        lines.append(f"fit --data {folder}/fit-{rows}.csv --label y --learner logistic {save}")
    small, large = fastest(list(map(command, lines)), 1)
    yield at_most("`fit --learner logistic`, 10^5 x 30", "10^4 rows", large / small, 12)
    yield at_most("its peak memory", "1 GB", megabytes(f"{lines[1]} --jobs 1") / 1000, 1)
