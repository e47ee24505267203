"""Compare our thresholds with those of MAPIE's BinaryClassificationController.

Usage: python benchmarks/mapie_comparison.py [RUNS]

It installs MAPIE into a temporary environment, gives both tools the same simulated scores, and
prints a Markdown table. The law of the scores is known, so each threshold is judged by its true
rates. This file also runs inside that environment, where vcbound is not installed.
"""

import json
import math
import subprocess
import sys
import tempfile
import venv
import warnings
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import numpy as np
from scipy import special, stats

MAPIE = "mapie==1.6.0"
EPSILON = 0.05
GOAL = 0.9
RUNS = 200
CASES = [(metric, N) for metric in ("recall", "precision") for N in (500, 5000)]
# The score is the true chance of being positive, given one normal feature whose mean is SEPARATION
# in the positive class and 0 in the negative class.
PREVALENCE, SEPARATION = 0.3, 2.5
OFFSET = special.logit(PREVALENCE) - SEPARATION**2 / 2
MAPIE_PROCEDURES = {"MAPIE, default": "bonferroni_holm", "MAPIE, fixed sequence": "fixed_sequence"}

Samples = Iterator[tuple[np.ndarray, np.ndarray]]
# For each tool, the thresholds that it chose in each case and run. None means that it found none.
Choices = dict[str, list[list[float | None]]]


def simulate(N: int, runs: int) -> Samples:
    """Yield scores and true labels."""
    random = np.random.default_rng(N)
    for _ in range(runs):
        truth = random.random(N) < PREVALENCE
        feature = random.standard_normal(N) + SEPARATION * truth
        yield special.expit(SEPARATION * feature + OFFSET), truth


def true_rates(thresholds: np.ndarray) -> dict[str, np.ndarray]:
    cut = (special.logit(thresholds) - OFFSET) / SEPARATION
    recall = stats.norm.sf(cut - SEPARATION)
    hits, false_alarms = PREVALENCE * recall, (1 - PREVALENCE) * stats.norm.sf(cut)
    return {"recall": recall, "precision": hits / (hits + false_alarms)}


def our_threshold(metric: str, scores: np.ndarray, truth: np.ndarray) -> float | None:
    from vcbound_cli.bounds.ranked_scores import rank_by_class
    from vcbound_cli.bounds.thresholds import NoThreshold, fdr_threshold, fnr_threshold

    choose = fnr_threshold if metric == "recall" else fdr_threshold
    chosen = choose(rank_by_class(scores, truth), 1 - GOAL, -math.log(EPSILON))
    return None if isinstance(chosen, NoThreshold) else chosen


def mapie_threshold(
    procedure: str, metric: str, scores: np.ndarray, truth: np.ndarray
) -> float | None:
    from mapie.risk_control import BinaryClassificationController

    controller = BinaryClassificationController(
        lambda X: np.hstack([1 - X, X]), metric, GOAL, 1 - EPSILON, fwer_method=procedure
    )
    return controller.calibrate(scores[:, None], truth.astype(int)).best_predict_param


def write_mapie_choices(runs: int, path: Path) -> None:
    """Run inside the temporary environment."""
    warnings.simplefilter("ignore")  # MAPIE warns each time that it finds no threshold.
    choices = {
        tool: [
            [mapie_threshold(procedure, metric, *sample) for sample in simulate(N, runs)]
            for metric, N in CASES
        ]
        for tool, procedure in MAPIE_PROCEDURES.items()
    }
    path.write_text(json.dumps(choices))


def mapie_choices(runs: int) -> Choices:
    with tempfile.TemporaryDirectory() as folder:
        venv.create(folder, with_pip=True)
        python, path = Path(folder, "bin", "python"), Path(folder, "choices.json")
        # The same NumPy draws the same samples.
        packages = [MAPIE, f"numpy=={version('numpy')}"]
        subprocess.run(
            [python, "-m", "pip", "install", "-q", "--no-compile", *packages], check=True
        )
        subprocess.run([python, __file__, "--in-environment", str(runs), path], check=True)
        return json.loads(path.read_text())


def summary(metric: str, thresholds: list[float | None]) -> str:
    """Return the cells of one row: no threshold, goal missed, and the mean of the other rate."""
    found = np.array([value for value in thresholds if value is not None])
    rates, runs = true_rates(found), len(thresholds)
    other = "precision" if metric == "recall" else "recall"
    cost = f"{rates[other].mean():.3f}" if found.size else "none"
    return f"{1 - found.size / runs:.1%} | {np.sum(rates[metric] < GOAL) / runs:.1%} | {cost}"


def main(runs: int) -> None:
    ours = [[our_threshold(metric, *sample) for sample in simulate(N, runs)] for metric, N in CASES]
    choices = {"vcbound": ours, **mapie_choices(runs)}
    print(f"{MAPIE}, NumPy {version('numpy')}, {runs} runs, goal {GOAL}, epsilon {EPSILON}\n")
    print("| goal | N | tool | finds none | misses goal | other rate |\n|---|--:|---|--:|--:|--:|")
    for i, (metric, N) in enumerate(CASES):
        for tool, thresholds in choices.items():
            print(f"| {metric} | {N} | {tool} | {summary(metric, thresholds[i])} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--in-environment"]:
        write_mapie_choices(int(sys.argv[2]), Path(sys.argv[3]))
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else RUNS)
