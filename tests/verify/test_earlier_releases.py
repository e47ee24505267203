"""The rows and certificates in tests/stored, each written by the release in its name."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, parse_csv, vcbound
from pytest import approx

from vcbound_cli import verify
from vcbound_cli.remarks import Condition

STORED = ROOT / "tests" / "stored"
CERTIFICATES = sorted(path.stem for path in (STORED / "certificates").glob("*.md"))
# Those whose command now raises a doubt, with words of that doubt.
DOUBTED = {
    "areas-3": "like an AUC",
    "families-3": "too few digits",
    "patients-2": "--cluster patient_id",
    "patients-3": "--cluster patient_id",
    "recall-goal-3": "--positive",
    "split-3": "--where split=test",
}
CONFIRMED = [name for name in CERTIFICATES if name not in DOUBTED]
ROWS = {
    f"{path.stem[-5:]}-{name}": text
    for path in sorted(STORED.glob("rows-of-*.json"))
    for name, text in json.loads(path.read_text("utf-8")).items()
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return shutil.copytree(STORED / "certificates", tmp_path_factory.mktemp("stored") / "copy")


@pytest.fixture(autouse=True)
def in_that_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def text_of(name):
    return Path(f"{name}.md").read_text("utf-8")


def checked(text):
    options = ["--model", "boosted.txt"] if "boosted.txt" in text else []
    if options:
        pytest.importorskip("lightgbm")
    return vcbound("verify -", *options, stdin=text)


@pytest.mark.parametrize("name", CONFIRMED)
def test_a_certificate_is_confirmed_however_todays_conditions_are_worded(name, monkeypatch):
    text = Condition.text.fget
    monkeypatch.setattr(Condition, "text", property(lambda self: f"Now: {text(self).upper()}"))
    run = checked(text_of(name))
    assert run.status == 0, run.out


@pytest.mark.parametrize("name", DOUBTED)
def test_a_certificate_whose_command_now_raises_a_doubt_is_unchecked(name):
    run = checked(text_of(name))
    assert (run.status, DOUBTED[name] in run.out) == (1, True), run.out
    assert run.out.endswith("0 confirmed, 0 too-bold, 1 unchecked\n")


@pytest.mark.parametrize("name", ["tree-2", "tree-3", "class-rate-2", "missing-3", "joined-3"])
def test_every_line_is_accounted_for(name):
    lines = text_of(name).splitlines()
    for i, line in enumerate(lines[: lines.index("## Provenance")]):
        if line.startswith(("- ", "**", "| ")):
            assert checked("\n".join(lines[:i] + lines[i + 1 :])).status != 0, line
            changed = [*lines[:i], f"{line} It holds under any shift.", *lines[i + 1 :]]
            assert checked("\n".join(changed)).status != 0, line


@pytest.mark.parametrize("name", ["holdout-2", "holdout-3"])
@pytest.mark.parametrize(
    "forged",
    [
        "- The bound holds under any shift of the data.",
        "## Notes\n- Correction: the true error rate is at most 0.001.",
        "## Notes\n- The bound pays for the choice of the model: a class of 100 rules.",
        "## Notes\n- post-hoc (none at all): chosen or tuned after seeing r1, which the theorem "
        "does not pay for. --tune-at R makes the choice in advance.",
    ],
)
def test_an_old_version_excuses_no_added_line(name, forged):
    run = checked(text_of(name).replace("## Method", f"{forged}\n\n## Method"))
    assert (run.status, "its command does not give" in run.out) == (1, True)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("difference-2", "A is better than B", "B is better than A"),
        ("difference-3", "paired", "gaffke"),
        ("inductive-2", "0.3678", "0.3578"),
        ("no-errors-3", "It was missed", "It was met"),
        ("recall-3", "legit", "fraud"),
    ],
)
def test_an_edited_certificate_is_too_bold(name, old, new):
    assert old in text_of(name)
    assert checked(text_of(name).replace(old, new)).status == 3


@pytest.mark.parametrize(
    ("name", "words", "is_post_hoc"),
    [
        ("inductive-2", "today's claim is", True),
        ("best-with-goal-2", "It was missed", True),
        ("local-2", "today's claim is", True),
        ("tree-2", "growth function of a tree is derived", False),
        ("left-out-2", "left out", False),
        ("vacuous-3", "has withdrawn the advice", False),
    ],
)
def test_what_an_old_certificate_lacks_is_said(name, words, is_post_hoc):
    out = checked(text_of(name)).out
    assert words in out
    assert ("it is post-hoc" in out) == is_post_hoc


@pytest.mark.parametrize("name", ROWS)
def test_rows_hold_unless_they_need_their_file(name):
    Path(name).write_bytes(ROWS[name].encode())
    findings = verify(name, shells=[(0.4, 3)] if "shells" in name else [])
    assert findings
    assert [x for x in findings if x.outcome != "confirmed" and "the file" not in x.reason] == []


@pytest.mark.parametrize("path", sorted(STORED.glob("*-[12].*")), ids=lambda path: path.name)
def test_rows_read_back(path):
    assert {finding.outcome for finding in verify(path)} == {"confirmed"}
    stored = parse_csv(path.with_suffix(".csv").read_text("utf-8"))
    for old, new in zip(stored, vcbound("sweep --input", path).rows, strict=True):
        for column, cell in old.items():
            assert new[column] == cell or float(new[column]) == approx(float(cell), rel=2e-9)
