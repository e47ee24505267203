"""`verify` on a certificate of `fit`: from its record alone, and with the model and the data."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import vcbound

pytest.importorskip("skops")
pytest.importorskip("pandas")

import pandas as pd
import skops.io
from sklearn.naive_bayes import GaussianNB

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(120, 2))
Y = (X[:, 0] + RANDOM.normal(size=120) / 2 > 0.5).astype(int)
TABLE = pd.DataFrame(X, columns=["a", "b"]).assign(y=Y)
FIT = "fit --data train.csv --label y --model bayes.skops --save model.skops --jobs 1"
ALONE, WITH_MODEL = "verify certificate.md", "verify certificate.md --model model.skops"
CONFIRMED, UNCHECKED, TOO_BOLD = 0, 1, 3


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def certificate(options="", table=TABLE):
    table.to_csv("train.csv", index=False)
    skops.io.dump(GaussianNB(), "bayes.skops")
    finished = vcbound(f"{FIT} {options} --format report -o certificate.md")
    assert finished.status == 0, finished.err
    return Path("certificate.md").read_text()


def assert_confirmed(command):
    finished = vcbound(command)
    assert finished.status == CONFIRMED, finished.out


@pytest.mark.parametrize("options", ["", "--metric balanced-accuracy,recall --fail-below 0.1"])
def test_an_honest_certificate_is_confirmed_with_no_fitting_and_no_files(options, monkeypatch):
    text = certificate(options)
    files = {name: Path(name).read_bytes() for name in ("train.csv", "bayes.skops", "model.skops")}
    for name, content in files.items():
        assert f"{name}: {hashlib.sha256(content).hexdigest()}" in text
    monkeypatch.setattr(GaussianNB, "fit", None)
    assert_confirmed(WITH_MODEL)
    assert vcbound(f"{ALONE} --model bayes.skops").status == UNCHECKED
    assert Path("model.skops").read_bytes() == files["model.skops"]
    TABLE[::-1].to_csv("train.csv", index=False)
    assert vcbound(WITH_MODEL).status == UNCHECKED
    for name in files:
        Path(name).unlink()
    assert_confirmed(ALONE)
    assert [path.name for path in Path().iterdir()] == ["certificate.md"]


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        (
            "--seed 3 --test-size 0.25 --epsilon 0.01",
            {"a": X[:, 1] ** 2},
        ),  # No better than a constant.
        (
            "--metric accuracy",
            {"y": np.array(["*a*: 1", "b_2 | <c>", "Class 1"])[Y + (X[:, 1] > 1)]},
        ),
    ],
)
def test_what_the_data_add_to_a_certificate_is_confirmed_too(options, columns):
    certificate(options, TABLE.assign(**columns))
    assert_confirmed(WITH_MODEL)
    assert_confirmed(ALONE)


def test_failed_candidates_are_in_the_record(monkeypatch):
    fit = GaussianNB.fit
    monkeypatch.setattr(GaussianNB, "fit", lambda self, X, y: fit(self, X[: 60 * (y[0] == 0)], y))
    assert re.search(r"candidate of own: .*failed", certificate())
    assert_confirmed(ALONE)


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ("--metric auc", {}),
        ("--cluster patient", {"patient": np.arange(120) // 6}),
        ("--where site=a", {"site": ["a", "a", "b"] * 40}),
        ("--despite patient", {"patient": np.arange(120) // 3}),
    ],
)
def test_what_only_the_data_can_show_needs_the_model(options, columns):
    certificate(options, TABLE.assign(**columns))
    alone = vcbound(ALONE)
    assert (alone.status, "give --model" in alone.out) == (UNCHECKED, True)
    assert_confirmed(WITH_MODEL)


def test_a_forged_line_is_never_confirmed():
    text = certificate("--seed 12")
    assert_confirmed(ALONE)
    counts = re.search(r"candidate of own: (.*)", text)[1]
    drawn = int(re.search(r"Drawn: candidate (\d+)", text)[1])
    bound = re.search(r"at most (0\.\d+)", text)[1]
    confusion = re.search(r"class 1, by predicted class: (\d+) (\d+)", text)
    one_less = [int(errors) - (m + 1 == drawn) for m, errors in enumerate(counts.split())]
    forgeries = {
        "the bound": (bound, f"{float(bound) - 0.01:.4f}"),
        "the seed": ("--seed 12", "--seed 13"),
        "no seed": (" --seed 12", ""),
        "the draw": (f"candidate {drawn} of", f"candidate {drawn % 100 + 1} of"),
        "all the counts": (counts, " ".join(["0"] * 100)),
        "the drawn count": (counts, " ".join(map(str, one_less))),
        "fewer counts": (counts, counts.partition(" ")[2]),
        "a count below 0": (counts, "-" + counts),
        "a count that is no number": (counts, "nan " + counts.partition(" ")[2]),
        "its test": (confusion[0], f"class 1, by predicted class: {confusion[2]} {confusion[1]}"),
        "a larger test": (confusion[0], confusion[0] + "0"),
        "the examples": ("Examples: 120", "Examples: 1200"),
        "endless examples": ("Examples: 120", "Examples: 1" + "0" * 30),
        "the estimate": ("of its learner: 0.", "of its learner: 0.0"),
        "a further line": ("- Drawn:", "- Runs: 1\n- Drawn:"),
        "no record": (text[text.index("## Record") : text.index("## Provenance")], ""),
    }
    for name, (old, new) in forgeries.items():
        assert old in text, name
        Path("certificate.md").write_text(text.replace(old, new))
        for command in (ALONE, WITH_MODEL):
            allowed = [TOO_BOLD] if name == "the bound" else [UNCHECKED, TOO_BOLD]
            assert vcbound(command).status in allowed, name


def test_only_the_model_shows_that_the_counts_were_made_up(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(GaussianNB, "predict", lambda self, rows: Y[rows.index])
        certificate()
    assert_confirmed(ALONE)
    assert vcbound(WITH_MODEL).status == TOO_BOLD


def test_stored_rows_are_left_unchecked():
    TABLE.to_csv("train.csv", index=False)
    skops.io.dump(GaussianNB(), "bayes.skops")
    assert vcbound(f"{FIT} -o rows.csv").status == 0
    checked = vcbound("verify rows.csv")
    assert (checked.status, "certificate" in checked.out) == (UNCHECKED, True)
