"""Each example, run as its README says."""

import shutil
import subprocess
from decimal import Decimal

import pytest
from conftest import ROOT, parse_csv, vcbound

pytestmark = pytest.mark.slow


@pytest.fixture
def run(shell_env, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=lambda *_: ["build"])

    def run(command):
        options = {"cwd": tmp_path, "env": shell_env, "capture_output": True, "text": True}
        finished = subprocess.run(command.split(), timeout=300, **options)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    return run


def test_the_makefile_reproduces_the_paper(run, tmp_path):
    run("make -j -C examples")
    run("make --question -C examples")
    build = tmp_path / "examples" / "build"
    rows = parse_csv((build / "catoni.csv").read_text())
    remarked = {row["paper"]: row["bound"][:6] for row in rows if " " in row["paper"]}
    assert remarked == {"above 0.610": "0.6103", "0.445 (an erratum)": "0.4591"}
    for row in (row for row in rows if row["paper"] not in remarked):
        paper = Decimal(row["paper"])  # Rounded up. One figure covers a wide range of k.
        unit = Decimal(10) ** paper.as_tuple().exponent
        assert 0 <= paper - Decimal(row["bound"]) < unit * (3 if row["paper"] == "0.2070" else 1)
    assert (build / "catoni.tex").read_text().count("catoni-") == len(rows) - 1 == 19
    assert (build / "shadow.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(not shutil.which("sqlite3"), reason="needs the sqlite3 shell")
def test_pipelines(run):
    lines = run("examples/pipelines.sh").splitlines()
    order = [["ghost-moment", "catoni-4.6", "vapnik"], ["ghost-moment", "leboeuf", "catoni-4.6"]]
    assert [line.split()[0] for line in lines[1:4]] == order[0]
    assert [line.split("|")[0] for line in lines[5:]] == order[1]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("examples/planning.sh", ["catoni-4.6,19987", "vapnik,42597", "299"]),
        ("examples/textbook.sh", ["0.6322", "0.3314", "0.2237", "0.2153"]),
        ("examples/pick-model.sh", ["run-010,0.0535,local-gibbs", "linear,31,0.064"]),
        ("python examples/library.py", ["ghost-moment", "[18, ", "19987", "30264"]),
    ],
)
def test_scripts(run, command, words):
    printed = run(command)
    assert [word for word in words if word not in printed] == []


def test_a_sweep_in_parts_is_the_whole_sweep(run):
    whole = vcbound("sweep -N 1000,2000,4000,8000 -h 1:50 -r 0:0.3:0.01 --method 4.6")
    assert run("examples/parallel.sh") == whole.out


def test_from_digits_to_a_certificate(run):
    printed = run("examples/digits.sh")
    assert all(
        words in printed for words in ("folds,0.0384", "svm,tree,", "a-better", "# Certificate")
    )


def test_the_digits_are_what_scikit_learn_predicts(run, tmp_path):
    pytest.importorskip("sklearn")
    run("python examples/digits.py .")
    assert "svm,tree," in run(f"examples/digits.sh {tmp_path}")
    new, old = (
        parse_csv((folder / "digits.csv").read_text()) for folder in (tmp_path, ROOT / "examples")
    )
    assert [row["truth"] for row in new] == [row["truth"] for row in old]


def test_the_class_of_a_fitted_estimator(run):
    pytest.importorskip("sklearn")
    *models, svm = run("python examples/class_of.py").splitlines()
    classes = [line.split()[0] for line in models]
    assert classes[:2] == ["tree:splits=7,features=60", "linear:features=30"]
    assert (classes[2].startswith("forest:trees=10,"), classes[3]) == (True, "relu:30-8-1")
    typed = "inductive -N 569 --errors 12 --class tree:splits=7,features=60 --claim --format value"
    assert float(models[0].split()[1]) == pytest.approx(float(vcbound(typed).out))
    assert vcbound(svm.removeprefix("vcbound")).rows
