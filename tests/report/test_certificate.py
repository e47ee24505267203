"""The certificate that `--format report` writes."""

import gzip
import hashlib
import math
import os
import shlex
import shutil
import subprocess

import pytest
from conftest import PAPER_OPTIONS, ROOT, vcbound
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import beta

from vcbound_cli import __version__
from vcbound_cli.report.certificate import join_command, split_command

# truth, prediction, site, and how many such rows there are.
CELLS = [("cat", "cat", "NA", 50), ("cat", "dog", "NA", 3), ("dog", "dog", "NA", 40)]
CELLS += [("dog", "fox", "NA", 2), ("fox", "fox", "NA", 20), ("cat", "cat", "EU", 30)]
CELLS += [("dog", "cat", "EU", 5), ("dog", "dog", "EU", 10)]
ROWS = [cell[:3] for cell in CELLS for _ in range(cell[3])]
PETS = "truth,net,site,lazy\n" + "".join(f"{t},{p},{s},cat\n" for t, p, s in ROWS)
HOLDOUT = "holdout --predictions - --label truth"
SHOWN = f"{math.ceil(beta.ppf(0.95, 11, 150) * 1e4) / 1e4:.4f}"  # For 10 errors of 160.


def words(run):
    assert run.status == 0, run.err
    return " ".join(run.out.split())


def test_a_report_stands_alone(tmp_path):
    name = "<b>[x](y)|*z*"
    path = tmp_path / "my file.csv.gz"
    path.write_bytes(gzip.compress(PETS.replace("net", name).encode()))
    arguments = [
        "holdout",
        "--predictions",
        str(path),
        "--label",
        "truth",
        "--models",
        name,
        "--format",
        "report",
    ]
    run = vcbound("", *arguments)
    *text, _, command = run.out.splitlines()
    assert shlex.split(command) == ["vcbound", *arguments]
    assert command.startswith("    ")
    text = "\n".join(text)
    facts = (
        f"at most {SHOWN}",
        "independent draws",
        "Clopper",
        "peer reviewed",
        f"vcbound {__version__}",
    )
    assert all(fact in text for fact in (*facts, hashlib.sha256(path.read_bytes()).hexdigest()))
    assert (name in text, r"\<b\>\[x\](y)\|\*z\*" in text) == (False, True)


def test_the_digest_of_a_long_pipe():
    text = "truth,a\n" + "yes,yes\nno,no\n" * 200_000
    assert (
        hashlib.sha256(text.encode()).hexdigest()
        in vcbound(f"{HOLDOUT} --format report", stdin=text).out
    )


@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        (f"inductive {PAPER_OPTIONS}", "not peer reviewed"),
        (f"transductive {PAPER_OPTIONS} -k 4", "4000 more examples"),
        (f"relative {PAPER_OPTIONS}", "a preprint"),
        (f"sweep {PAPER_OPTIONS} -k 1,2", "a-priori"),
        ("plan --target 0.25 -h 10 -r 0.2", "no guarantee until"),
        ("plan --target 0.05 --true-risk 0.02", "311"),
        ("pac-bayes -N 1000 --kl 10 -r 0.2 --draws 1000", "randomised"),
        ("compression -N 1000 --size 20 --errors 5 --stable", "cannot check"),
        ("difference -N 10000 --only-a 200 --only-b 300", "A is better than B"),
        (f"local -N 2000 --candidates {ROOT}/examples/runs.csv", "proposed or stopped"),
        (f"sweep --input {ROOT}/examples/models.csv -N 1e4 --select", "SHA-256"),
    ],
)
def test_every_bound_has_a_report(command, phrase):
    text = words(vcbound(f"{command} --format report"))
    assert all(part in text for part in (phrase, "## What the reader must check", "## Method"))


def test_what_gives_no_bound_has_no_report():
    assert vcbound("growth -N 5 -h 2 --format report").is_refusal("--format", "bound")


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1))
def test_a_command_reads_back(arguments):
    line = join_command(arguments)
    assert line.isprintable()
    assert split_command(line) == arguments


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_a_shell_reads_the_same_command():
    arguments = ["", "a\nb", "it's\t1", '"`x`$y', "\\n", "\\\r7", "é\u202e", "\udcff", "~", "a  b"]
    script = f"printf '%s\\0' {join_command(arguments)}"
    printed = subprocess.run(["bash", "-c", script], capture_output=True, check=True).stdout
    assert os.fsdecode(printed).split("\0")[:-1] == arguments
    assert split_command(join_command(arguments)) == arguments
