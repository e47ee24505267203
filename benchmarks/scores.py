"""The speed and memory targets for test sets: predictions, losses, joins and thresholds."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from timing import IMPORTS, Row, Task, at_most, command, fastest, imports, megabytes

READING = "`import numpy` and `list(csv.reader)`"
# The sizes and counts at which the search and its integrals are longest.
DIFFERENCES = (
    "-N 32 --only-a 9 --only-b 3",
    "-N 1e4 --only-a 200 --only-b 300",
    "-N 1e9 --only-a 1 --only-b 0",
    "-N 1e9 --only-a 100 --only-b 120",
    "-N 1e9 --only-a 4e8 --only-b 5e8",
)


# What a user would otherwise write.
BINOMTEST = """
from scipy.stats import binomtest
print(binomtest(130, 2000, alternative="less").proportion_ci(0.95).high)
"""
PANDAS = """
import sys, pandas
from scipy.stats import beta
table = pandas.read_csv(sys.argv[1])
truth = table.pop("y")
for name in table:
    errors = (table[name] != truth).sum()
    print(name, beta.ppf(1 - 0.05 / table.shape[1], errors + 1, len(table) - errors))
"""


def script(text: str, *arguments: Path) -> Task:
    line = [sys.executable, "-c", text, *arguments]
    return partial(subprocess.run, line, capture_output=True, check=True)


def reading(*paths: Path) -> Task:
    lists = "".join(f"list(csv.reader(open('{path}', newline='')));" for path in paths)
    return script(f"import csv, numpy; {lists}")


def save(path: Path, header: str, table: np.ndarray, formats: str) -> Path:
    np.savetxt(path, table, formats, ",", header=header, comments="")
    return path


def counts(folder: Path) -> Iterator[Row]:
    baseline, ours = fastest([script(BINOMTEST), command("holdout -N 2000 --errors 130")], 10)
    yield at_most("`holdout` from counts", "a script on `binomtest`", ours / baseline, 0.2)


def predictions(folder: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    labels = rng.integers(10, size=(10**6, 1))
    guesses = np.where(rng.random((10**6, 10)) < 0.1, rng.integers(10, size=(10**6, 10)), labels)
    header = ",".join(["y", *(f"model{i}" for i in range(10))])
    lines = []
    for rows in (10**5, 10**6):
        table = np.hstack([labels, guesses])[:rows]
        np.savetxt(folder / f"{rows}.csv", table, "%d", ",", header=header, comments="")
        lines.append(f"holdout --predictions {folder}/{rows}.csv --label y")
    read = script(f"import csv; list(csv.reader(open('{folder}/{10**6}.csv', newline='')))")
    tasks = [read, script(PANDAS, folder / f"{10**6}.csv"), *map(command, lines)]
    baseline, with_pandas, small, large = fastest(tasks, 9)
    yield at_most("predictions, 10^6 rows x 10 models", "`list(csv.reader)`", large / baseline, 2)
    yield at_most("the same", "a script on pandas and SciPy", large / with_pandas, 1)
    yield at_most("the same", "10^5 rows", large / small, 12)
    yield at_most("its peak memory", "300 MB", megabytes(lines[1]) / 300, 1)


def losses(folder: Path) -> Iterator[Row]:
    values = np.random.default_rng(0).beta(1, 4, 10**6)
    paths = [save(folder / f"loss-{n}.csv", "loss", values[:n], "%.15g") for n in (10**5, 10**6)]
    lines = [f"holdout --predictions {path} --loss loss" for path in paths]
    baseline, small, large = fastest([reading(paths[1]), *map(command, lines)], 3)
    yield at_most("10^6 distinct losses", READING, large / baseline, 3)
    yield at_most("the same", "10^5 losses", large / small, 12)
    yield at_most("its peak memory", "300 MB", megabytes(lines[1]) / 300, 1)


def joins(folder: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    labels, order = rng.integers(10, size=10**6), rng.permutation(10**6)
    guesses = np.where(rng.random(10**6) < 0.1, rng.integers(10, size=10**6), labels)
    truth = save(folder / "truth.csv", "id,y", np.c_[np.arange(10**6), labels], "row%d,%d")
    guessed = save(folder / "guessed.csv", "id,y", np.c_[order, guesses[order]], "row%d,%d")
    line = f"holdout --truth {truth} --predictions {guessed} --label y --id id"
    baseline, joined = fastest([reading(truth, guessed), command(line)], 3)
    yield at_most("two files of 10^6 rows, joined by id", READING, joined / baseline, 4)


def parquet(folder: Path) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    rng = np.random.default_rng(0)
    labels = rng.integers(10, size=(10**6, 1))
    guesses = np.where(rng.random((10**6, 10)) < 0.1, rng.integers(10, size=(10**6, 10)), labels)
    names, table = ["y", *(f"model{i}" for i in range(10))], np.hstack([labels, guesses])
    paths = [save(folder / "models.csv", ",".join(names), table, "%d"), folder / "models.parquet"]
    pq.write_table(pa.table(list(table.T), names=names), paths[1])
    text, binary = fastest([command(f"holdout --predictions {p} --label y") for p in paths], 5)
    yield at_most("10^6 x 10 predictions from Parquet", "the same as CSV", binary / text, 1)


def differences(folder: Path) -> Iterator[Row]:
    tasks = [command(f"difference {numbers}") for numbers in DIFFERENCES]
    baseline, *times = fastest([imports, *tasks], 10)
    yield at_most("the slowest `difference` from counts", IMPORTS, max(times) / baseline, 2.5)


def rankings(folder: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    truth = rng.random(10**6) < 0.3
    table = np.c_[truth, 1 / (1 + np.exp(-rng.normal(2 * truth - 1)))]
    paths = [save(folder / f"p-{n}.csv", "y,p", table[:n], "%d,%.15g") for n in (10**5, 10**6)]
    lines = {"the AUC": "holdout --metric auc"} | {
        f"a threshold for `{rate}`": f"threshold --metric {rate} --target 0.1"
        for rate in ("fnr", "fpr", "fdr")
    }
    for work, line in lines.items():
        tasks = [command(f"{line} --predictions {path} --label y") for path in paths]
        baseline, small, large = fastest([reading(paths[1]), *tasks], 3)
        yield at_most(f"{work}, from 10^6 scores", READING, large / baseline, 3)
        yield at_most("the same", "10^5 scores", large / small, 13)


def test_sets(folder: Path) -> Iterator[Row]:
    for group in (counts, predictions, losses, joins, parquet, differences, rankings):
        yield from group(folder)
