"""Simulate the small test sets scans.csv and judged.jsonl, in the current folder."""

import json
from pathlib import Path

import numpy as np

rng = np.random.default_rng(0)

# Three scans of each of 100 patients. A model that errs on one scan tends to err on the others.
lines = ["patient,truth,cnn,baseline"]
for patient in range(1, 101):
    is_ill, difficulty = rng.random() < 0.4, rng.normal()
    for _ in range(3):
        logits = np.array([2.4, 1.2]) * (1 if is_ill else -1) + difficulty + rng.normal(0, 0.7, 2)
        cnn, baseline = 1 / (1 + np.exp(-logits))
        lines.append(f"P{patient:03},{int(is_ill)},{cnn:.3f},{baseline:.3f}")
Path("scans.csv").write_text("\n".join(lines) + "\n")

# A judge's grade from 0 to 10 for the answers of three language models to 80 questions.
lines = []
for question in range(1, 81):
    ease = rng.normal(0, 1.5)
    for model, skill in {"small": 5.5, "medium": 7.2, "large": 7.6}.items():
        grade = int(np.clip(round(skill + ease + rng.normal()), 0, 10))
        lines.append(json.dumps({"question": question, "model": model, "grade": grade}))
Path("judged.jsonl").write_text("\n".join(lines) + "\n")
