"""Simulate the small test sets scans.csv, judged.csv and scores.csv, in the current folder."""

from pathlib import Path

import numpy as np

rng = np.random.default_rng(0)

# Three scans of each of 100 patients. A model that errs on one scan tends to err on the others.
lines = ["patient,truth,cnn,baseline"]
for patient in range(1, 101):
    is_ill, difficulty = rng.random() < 0.4, rng.normal()
    for _ in range(3):
        logits = np.array([1.6, 0.8]) * (1 if is_ill else -1) + difficulty + rng.normal(0, 0.7, 2)
        cnn, baseline = 1 / (1 + np.exp(-logits))
        lines.append(f"P{patient:03},{int(is_ill)},{cnn:.3f},{baseline:.3f}")
Path("scans.csv").write_text("\n".join(lines) + "\n")

# A judge's grade from 0 to 10 for the answers of three language models to 80 questions.
lines = ["question,small,medium,large"]
for question in range(1, 81):
    grades = np.array([5.5, 7.2, 7.6]) + rng.normal(0, 1.5) + rng.normal(0, 1, 3)
    lines.append(",".join(map(str, [question, *np.clip(grades.round(), 0, 10).astype(int)])))
Path("judged.csv").write_text("\n".join(lines) + "\n")

# A model's probability that each of 1000 examples is positive. About three in ten are.
is_positive = rng.random(1000) < 0.3
logits = np.where(is_positive, 1.0, -1.6) + rng.normal(0, 1.2, is_positive.size)
rows = (f"{int(y)},{p:.4f}" for y, p in zip(is_positive, 1 / (1 + np.exp(-logits)), strict=True))
Path("scores.csv").write_text("\n".join(["truth,p", *rows]) + "\n")
