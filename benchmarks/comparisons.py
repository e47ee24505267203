"""The speed targets for ranking many models, and for the size of a paired test."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scores import READING, reading, save
from timing import IMPORTS, Row, at_most, command, fastest, imports

# The first needs about 10^3 examples, and the others about 10^6.
PLANS = (
    "--true-only-a 0.05 --true-only-b 0.08 --target 0 --power 0.8",
    "--true-only-a 0.45 --true-only-b 0.4531 --target 0",
    "--true-only-a 0.3 --true-only-b 0.3 --target 0.0025",
    "--true-only-a 0.001 --true-only-b 0.001 --target 0.00015",
    "--true-only-a 0.00002 --true-only-b 0.00002 --target 0.000023",
)


def ranks(folder: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    correct = rng.random((10**4, 200)) < np.linspace(0.6, 0.8, 200)
    losses = rng.beta(np.linspace(1, 1.3, 30), 4, (10**4, 30))
    for work, option, table, formats, limit in (
        ("200 models on 10^4 examples, right and wrong", "correct", correct, "%d", 3),
        ("30 models on 10^4 losses", "loss", losses, "%.6g", 20),
    ):
        names = ",".join(f"model{i}" for i in range(table.shape[1]))
        path = save(folder / f"rank-{option}.csv", names, table, formats)
        line = f"rank --predictions {path} --{option} {names}"
        baseline, ranked = fastest([reading(path), command(line)], 11)
        yield at_most(f"`rank`, {work}", READING, ranked / baseline, limit)


def comparisons(folder: Path) -> Iterator[Row]:
    yield from ranks(folder)
    baseline, *times = fastest([imports, *(command(f"plan {line}") for line in PLANS)], 5)
    work = "the slowest plan of a paired test, up to N = 10^6"
    yield at_most(work, IMPORTS, max(times) / baseline, 15)
