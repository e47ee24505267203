"""Every speed and memory target, as a ratio measured in this one run.

Usage: python benchmarks/run.py [GROUP ...], where `main` lists the groups.

It times the `vcbound` installed beside this Python, and prints a Markdown table.
Exit status 1 means that a target was missed.
"""

import compileall
import math
import os
import platform
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from comparisons import comparisons
from fitting import fitting
from floors import floors
from scipy.stats import hypergeom
from scores import test_sets
from timing import IMPORTS, Row, at_most, command, fastest, imports, megabytes

import vcbound_cli

PAPER = "-N 1000 -h 10 -e 0.01 -r 0.2"
# Corners of the limits at which the searches and the series are longest.
HARD_CASES = (
    "inductive -N 1e9 -h 0 -e 0.5 -r 0.5 --method all",
    "inductive -N 1e9 --class-size 2 -e 0.5 -r 0.5 --method all",
    "inductive -N 1e12 -h 1e12 --growth sauer -r 0.2 --method all",
    "inductive -N 5e7 -h 5e7 --growth sauer -r 0.01 --method all",
    "transductive -N 1e9 -h 0 -e 0.5 -r 0.5 --method all",
    "transductive -N 1000 -h 0 -e 0.5 -r 0.5 --method all",
    "transductive -N 10000 -h 0 -e 0.5 -r 0.5 --method all",
    "transductive -N 1e6 -h 0 -e 0.5 -r 0.999 --method all",
)
PLANS = (
    "plan --solve N --target 0.25 -h 10 -e 0.01 -r 0.2",
    "plan --solve h --target 0.45 -N 1000 -e 0.01 -r 0.2",
    "plan --solve epsilon --target 0.45 -N 1000 -h 10 -r 0.2",
    "plan --solve epsilon --gap 0.1 -N 10000 -h 2 -r 0.2",
    "plan --solve r1 --target 0.45 -N 1000 -h 10 -e 0.01",
    "plan --solve r1 -N 3000 --class-size 1 -e 0.5 --gap 0.1",
    "plan --solve epsilon --gap 0.05 -N 1000 --class-size 100 -r 0.1",
)
# They need about 400, 10^5 and 10^7 examples.
TEST_PLANS = (
    "plan --target 0.05 --true-risk 0.02 --power 0.9",
    "plan --target 0.0012 --true-risk 0.0009 --power 0.9",
    "plan --target 0.3 --true-risk 0.29957 --power 0.9",
)
PRICED_CALLS = (
    "pac-bayes -N 1000 --kl 5 -r 0.1",
    "compression -N 1000 --size 10 --errors 5",
    "inductive -N 1000 --bits 40 -r 0.1 --method occam",
)
CLAIMS = (
    f"inductive {PAPER} --claim",
    "inductive -N 1e6 -h 10 -e 0.01 -r 0.2 --claim",
    f"inductive {PAPER} --method two-ghost",
    "inductive -N 1e6 -h 10 -e 0.01 -r 0.2 --method probe-chaining",
)
SAVETXT = "`numpy.savetxt`, 10^6 x 8"


def calls(folder: Path) -> Iterator[Row]:
    for work, lines, limit, rounds in (
        ("one method in a pipe: `catoni-4.6`", [f"inductive {PAPER} --method 4.6"], 1.3, 50),
        ("the slowest one: `leboeuf`", [f"inductive {PAPER} --method leboeuf"], 1.3, 50),
        ("the default `inductive` table", [f"inductive {PAPER} --format table"], 3, 10),
        ("the slowest hard case", [f"{line} --format table" for line in HARD_CASES], 10, 3),
        ("the slowest of seven default plans", PLANS, 4, 12),
        ("the slowest of three plans of a test set", TEST_PLANS, 4, 12),
        ("the slowest call with a KL, a compression set or bits", PRICED_CALLS, 1.5, 10),
        ("the slowest call with `--claim`, `two-ghost` or `probe-chaining`", CLAIMS, 1.6, 10),
    ):
        baseline, *times = fastest([imports, *map(command, lines)], rounds)
        yield at_most(work, IMPORTS, max(times) / baseline, limit)
    trees = (f"inductive -N 1e7 -r 0.1 --class tree:splits={s},features=30" for s in ("1", "1e5"))
    stump, tree = fastest(list(map(command, trees)), 10)
    yield at_most("a tree of 10^5 splits (10% is left for noise)", "a stump", tree / stump, 1.1)


def against_savetxt(
    folder: Path, runs: Sequence[tuple[str, str, float]], rounds: int
) -> Iterator[Row]:
    numbers = np.random.default_rng(0).random((10**6, 8))
    tasks = [command(f"{line} -o {folder}/out.csv") for _, line, _ in runs]
    save = lambda: np.savetxt(folder / "numpy.csv", numbers, "%.10g", ",")  # noqa: E731
    baseline, *times = fastest([save, *tasks], rounds)
    for (work, _, limit), seconds in zip(runs, times, strict=True):
        yield at_most(work, SAVETXT, seconds / baseline, limit)


def sweeps(folder: Path) -> Iterator[Row]:
    cases = folder / "cases.csv"
    grid = "sweep -N 1001:1001000:1 -h 10 -e 0.01 -r 0.2"
    rates = np.random.default_rng(0).integers(0, 400_000, 10**6) / 1e6
    with cases.open("w") as file:
        file.write("N,h,epsilon,r1\n")
        file.writelines(f"{1001 + i},{1 + i % 50},0.01,{r:.6f}\n" for i, r in enumerate(rates))
    runs = (
        ("10^6 cases to CSV, `catoni-4.6`, k tuned", f"{grid} --method 4.6", 1.25),
        ("the same with `ghost-moment`", f"{grid} --method ghost-moment", 3),
        ("`catoni-4.6` read with `--input`", f"sweep --input {cases} --method 4.6", 3),
        ("`ghost-moment` read with `--input`", f"sweep --input {cases} --method ghost-moment", 3),
        ("10^6 cases of `maurer`", "sweep -N 1001:1001000:1 --kl 5 -r 0.2 --method maurer", 1.5),
        ("10^6 cases of `chaining-median`", f"{grid} --method chaining-median", 5),
        ("10^6 cases of `two-ghost`", f"{grid} --method two-ghost", 3),
        (
            "10^4 cases of `probe-chaining`, N up to 10^9",
            "sweep -N 1e5:1e9:log10000 -h 10 -e 0.01 -r 0.2 --method probe-chaining",
            1,
        ),
    )
    yield from against_savetxt(folder, runs, 2)


def defaults(folder: Path) -> Iterator[Row]:
    small, large = (f"sweep -N 1e3:1e6:log{n} -h 5,10 -e 0.01 -r 0:0.38:0.02" for n in (50, 500))
    rng = np.random.default_rng(0)
    x = rng.random(10**4)
    table = np.column_stack([x, (abs(x - 0.5) < 0.2) ^ (rng.random(x.size) < 0.1)])
    np.savetxt(data := folder / "line.csv", table, "%.8g", ",", header="x,y", comments="")
    short_runs = (
        ("2,000 cases, all default methods", small, 0.2),
        ("the same, transductive", f"{small} --family transductive", 0.2),
    )
    yield from against_savetxt(folder, short_runs, 12)
    runs = (
        ("20,000 cases, all default methods", large, 1.5),
        ("the same with `--best`", f"{large} --best", 0.4),
        ("the same with `--claim`", f"{large} --claim", 0.4),
        (
            "`entropy`, intervals on 10^4 rows",
            f"entropy --data {data} --label y --class intervals",
            3,
        ),
    )
    yield from against_savetxt(folder, runs, 3)
    yield at_most(
        "peak memory of the 20,000", "the 2,000", megabytes(large) / megabytes(small), 1.5
    )


def scan_with_scipy(N: int = 1000, h: int = 10, epsilon: float = 0.01, j: int = 200) -> float:
    best = 1.0
    for m in range(1, 15 * N + 1):
        level = epsilon / 4 / (math.e * (N + m) / h) ** h
        low, high = 0, m + 1
        while high - low > 1:
            middle = (low + high) // 2
            above = hypergeom.cdf(j, N + m, j + middle, N) > level
            low, high = (middle, high) if above else (low, middle)
        best = min(best, max(low, 1) / m)
    return best


def leboeuf(folder: Path) -> Iterator[Row]:
    answers = []

    def ours() -> None:
        answers.append(vcbound_cli.bound("leboeuf", N=1000, h=10, epsilon=0.01, r1=0.2).bound)

    (scan,), (tuned,) = fastest([lambda: answers.append(scan_with_scipy())], 1), fastest([ours], 20)
    assert max(answers) - min(answers) < 1e-15
    ratio = scan / tuned
    yield "a scan of m <= 15N with SciPy", "`leboeuf`, m tuned", ratio, ">= 300", ratio >= 300


def memory(folder: Path) -> Iterator[Row]:
    small, large = (
        megabytes(f"sweep -N 1:{n}:1 -h 10 -r 0.2 --method 4.6") for n in ("1e5", "1e7")
    )
    yield at_most("peak memory of a sweep of 10^7 rows", "10^5 rows", large / small, 1.5)
    yield at_most("the same", "200 MB", large / 200, 1)


def samples(folder: Path) -> Iterator[Row]:
    rng = np.random.default_rng(0)
    features = rng.normal(size=(10**5, 100))
    table = np.column_stack([features, features[:, 0] + rng.normal(size=10**5) > 0])
    header = ",".join([f"x{i}" for i in range(100)] + ["y"])
    lines = []
    for rows in (10**4, 10**5):
        np.savetxt(folder / f"{rows}.csv", table[:rows], "%.8g", ",", header=header, comments="")
        lines.append(f"local --data {folder}/{rows}.csv --label y --class stumps")
    scores = (
        f"run{i},{j}\n" for i, j in enumerate(rng.binomial(2000, rng.uniform(0.1, 0.4, 10**6)))
    )
    (folder / "runs.csv").write_text("name,errors\n" + "".join(scores))
    lines.append(f"local -N 2000 --candidates {folder}/runs.csv")
    small, large, candidates = fastest(list(map(command, lines)), 2)
    yield at_most("stumps on 10^5 rows x 100 features", "30 s", large / 30, 1)
    yield at_most("the same", "10^4 rows", large / small, 12)
    yield at_most("its peak memory", "1 GB", megabytes(lines[1]) / 1000, 1)
    yield at_most("10^6 candidates", "10 s", candidates / 10, 1)


def models(folder: Path) -> Iterator[Row]:
    from sklearn.ensemble import RandomForestClassifier

    rng = np.random.default_rng(0)
    X = rng.normal(size=(10**5, 10))
    y = X[:, 0] + X[:, 1] ** 2 + rng.normal(size=10**5) > 1
    forest = RandomForestClassifier(500, max_depth=8, max_samples=5000, random_state=0).fit(X, y)
    load = partial(subprocess.run, [sys.executable, "-c", "import vcbound_cli"], check=True)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The bound is vacuous, so its advice is timed too.
        tasks = [load, partial(forest.predict, X), partial(vcbound_cli.certify, forest, X, y)]
        importing, predicting, certifying = fastest(tasks, 3)
    ratio = certifying / (predicting + importing)
    yield at_most("`certify`, 500 trees on 10^5 rows", "`predict` and one import", ratio, 1.5)


def main() -> int:
    of_cases = (calls, sweeps, defaults, leboeuf, memory, floors)
    groups = {x.__name__: x for x in (*of_cases, samples, test_sets, comparisons, models, fitting)}
    # An installed package has its bytecode; an editable one may not.
    compileall.compile_dir(Path(vcbound_cli.__file__).parent, quiet=1)
    versions = f"Python {platform.python_version()}, NumPy {np.__version__}"
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {versions}\n")
    print("| work | baseline | ratio | target |\n|---|---|---:|---|")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or groups:
            for work, baseline, ratio, target, met in groups[name](Path(folder)):
                shown = f"{ratio:.2f}" if ratio < 100 else f"{ratio:.0f}"
                print(
                    f"| {work} | {baseline} | {shown} | {target}{' MISSED' * (not met)} |",
                    flush=True,
                )
                missed |= not met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
