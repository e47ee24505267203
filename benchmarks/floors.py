"""The speed targets for floors, and for ghost-moment with no training error."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from timing import IMPORTS, Row, at_most, command, fastest, imports

SAVETXT = "`numpy.savetxt`, 10^6 x 8"
# The longest recurrence, the largest convolution, the widest window, and the most bins of coins.
CORNERS = (
    "-N 1e12 -h 2000 -r 0.2",
    "-N 1e12 -h 100 -r 0.2 -e 1e-300",
    "-N 1e12 -h 1e11 -r 0.4",
    "-N 1e12 --class halfspaces:2000 -r 0.2",
    "-N 1e12 --class stumps:1e6 -r 0.2",
    "-N 400 --class stumps:1e6 -r 0.2",
)


def floors(folder: Path) -> Iterator[Row]:
    lines = [f"inductive {corner} --method vapnik --floor" for corner in CORNERS]
    baseline, *times = fastest([imports, *map(command, lines)], 5)
    work = "one case with `--floor`, at the slowest corner of the limits"
    yield at_most(work, IMPORTS, max(times) / baseline, 6)

    perfect = "-h 10 -e 0.01 -r 0 --method ghost-moment"
    baseline, one = fastest([imports, command(f"inductive -N 1000 {perfect}")], 30)
    yield at_most("one case of `ghost-moment` at r = 0", IMPORTS, one / baseline, 1.3)

    numbers = np.random.default_rng(0).random((10**6, 8))
    grid = "-N 1e2:1e9:log20 -h 1,3,10,100,1000 -e 0.01 -r 0:0.45:0.05 --method vapnik --floor"
    tasks = [
        lambda: np.savetxt(folder / "numpy.csv", numbers, "%.10g", ","),
        command(f"sweep {grid} -o {folder}/out.csv"),
        command(f"sweep -N 1e4:1e9:log10000 {perfect} -o {folder}/out.csv"),
    ]
    baseline, with_floors, roots = fastest(tasks, 3)
    yield at_most("1,000 different cases with `--floor`", SAVETXT, with_floors / baseline, 4)
    work = "10^4 cases of `ghost-moment` at r = 0, each with its own N"
    yield at_most(work, SAVETXT, roots / baseline, 1)
