"""`verify` of a certificate: honest, edited, damaged, old, or written by a stranger."""

import hashlib
import os
import pickle
import re
import shutil
from importlib import import_module
from pathlib import Path

import pytest
from conftest import PAPER_OPTIONS, ROOT, vcbound

from vcbound_cli import InputError, __version__, verify

STORED = ROOT / "tests" / "stored" / "certificates"
PETS = "holdout --predictions pets.csv --label truth --models guess --skip-incomplete"
CERTIFICATE = Path("certificate.md")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(STORED, tmp_path / "work"))


def made(command, *more, stdin=b""):
    run = vcbound(command, *more, "--format", "report", stdin=stdin)
    assert run.out, run.err
    return run.out


def checked(text, *options):
    CERTIFICATE.write_bytes(text if isinstance(text, bytes) else text.encode())
    return vcbound("verify", CERTIFICATE, *options)


def edited(text, old, new):
    assert old in text
    return text.replace(old, new)


def with_command(text, command):
    return f"{text.rpartition('    vcbound ')[0]}    vcbound {command}\n"


def assert_unchecked(run, words):
    assert (run.status, run.out.splitlines()[-1]) == (1, "0 confirmed, 0 too-bold, 1 unchecked")
    assert words in run.out


@pytest.mark.parametrize(
    "command",
    [
        f"inductive {PAPER_OPTIONS}",
        f"inductive {PAPER_OPTIONS} --method all --digits 15 --title *Mine* --bold-best",
        f"inductive {PAPER_OPTIONS} --columns bound --fail-above 0.3",
        f"-- transductive {PAPER_OPTIONS} -k 4",
        f"local {PAPER_OPTIONS} --shell 0.4:3",
        "local -N 2000 --candidates candidates.csv",
        "pac-bayes -N 1000 --kl 10 -r 0.2 --draws 1000",
        "compression -N 1000 --size 20 --errors 5 --stable",
        "difference -N 10000 --only-a 200 --only-b 300",
        "plan --target 0.05 --true-risk 0.02",
        "plan --target 0.1,0.25 -h 10 -r 0.2",  # The first goal is out of reach.
        "sweep -N 1000,2000 -h 10 -r 0.2 --wide",
        "sweep --input models.csv -N 1e4 --select",
        f"{PETS} --metric f1,accuracy --fail-below 0.9",
    ],
)
def test_an_honest_certificate_is_confirmed(command):
    run = checked(made(command))
    assert (run.status, run.out.endswith(" 0 too-bold, 0 unchecked\n")) == (0, True), run


def test_a_threshold_is_verified():
    shutil.copy(ROOT / "examples" / "scores.csv", ".")
    text = made("threshold --predictions scores.csv --label truth --metric recall --target 0.95")
    assert checked(text).status == 0
    assert checked(edited(text, "--target 0.95", "--target 0.9")).status == 3


def test_every_file_of_a_command_is_checked():
    for name, cells in {"a.csv": "1 1 1 0", "b.csv": "1 0 0 0"}.items():
        Path(name).write_text("\n".join(["passed", *cells.split()]))
    text = made("difference --predictions a.csv --predictions b.csv --correct passed")
    assert checked(text).status == 0
    Path("a.csv").write_text("passed\n1\n1\n0\n1")  # It has as many errors as before.
    assert_unchecked(checked(text), "'a.csv' is not the file that it lists")


@pytest.mark.parametrize(
    ("old", "new", "part"),
    [
        ("at most 0.3678", "at most 0.3677", "claim"),
        ("at least 99%", "at least 99.9%", "claim"),
        ("the true risk", "the cost", "claim"),
        ("  0.3678 |", "  0.3578 |", "numbers"),
        ("ghost-moment\N{DOUBLE DAGGER}", "ghost-moment", "numbers"),
        ("| 1000 |", "| 9000 |", "numbers"),
        ("-N 1000", "-N 100", "claim"),
        ("It was missed", "It was met", "goal"),
        ("at most 0.3.", "at most 0.2.", "goal"),
        (" --fail-above 0.3 --format", " --format", "goal"),
        ("**Goal.**", "Goal:", "goal"),
        ("were seen.", "were seen, or after.", "conditions"),
        ("derived for this project, and not peer reviewed", "peer reviewed", "methods"),
    ],
)
def test_an_edit_is_too_bold(old, new, part):
    run = checked(edited(made(f"inductive {PAPER_OPTIONS} --fail-above 0.3"), old, new))
    assert (run.status, f", {part}: too-bold: " in run.out) == (3, True), run


def test_no_condition_or_row_can_be_removed():
    lines = made(f"{PETS} --metric fnr").splitlines(keepends=True)
    end = lines.index("## Provenance\n")
    removable = [i for i, line in enumerate(lines[:end]) if line.startswith(("- ", "| guess"))]
    assert any("left out" in lines[i] for i in removable)
    for i in removable:
        assert checked("".join(lines[:i] + lines[i + 1 :])).status == 3, lines[i]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# Certificate", "# This model is safe"),
        ("## Numbers", "It holds under any shift.\n\n## Numbers"),
        ("- New data", "<!--\n- New data"),
        ("## Method", "## Notes\n\n- An auditor has approved it.\n\n## Method"),
        ("- To check", f"- SHA-256 of models.csv: {'0' * 64}\n- To check"),
        ("--format report\n", "--format report\n\n**Claim.** It never errs.\n"),
    ],
)
def test_added_text_is_not_confirmed(old, new):
    run = checked(edited(made("holdout -N 100 --errors 3"), old, new))
    assert (run.status, "its command does not give" in run.out) == (1, True)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.replace("\n", " \t \n").encode(),
        lambda text: re.sub(r" *\| *", "|", text).strip().encode(),
    ],
)
def test_a_certificate_as_editors_save_it(save):
    assert checked(save(made(f"inductive {PAPER_OPTIONS}"))).status == 0


def test_a_certificate_in_a_pipe_and_in_the_library():
    text = made(PETS)
    assert vcbound("verify -", stdin=text).out == "3 confirmed, 0 too-bold, 0 unchecked\n"
    CERTIFICATE.write_text(edited(text, "95%", "99%"))
    assert [finding[1:3] for finding in verify(CERTIFICATE)] == [
        ("claim", "too-bold"),
        ("numbers", "confirmed"),
        ("conditions", "confirmed"),
    ]
    with pytest.raises(InputError, match="time_limit"):
        verify(CERTIFICATE, time_limit=0)


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:200], "'## Provenance'"),
        (lambda text: text.rpartition("    vcbound")[0], "'To repeat it:'"),
        (lambda text: text.replace("**Claim.**", ""), "'**Claim.**'"),
        (lambda text: text.replace(f"- vcbound {__version__}\n", ""), "release"),
        (lambda text: text.replace("-N 100", "-N '100"), "cannot be read"),
        (lambda text: text.replace("-N 100", "-N $(echo 100)"), "cannot be read"),
        (lambda text: text.replace("    vcbound", "    python"), "not a command of vcbound"),
    ],
)
def test_a_damaged_certificate_is_bad_input(damage, words):
    run = checked(damage(made("holdout -N 100 --errors 3")))
    assert run.is_refusal("certificate.md", "damaged", words)


@pytest.mark.parametrize(
    "name", ["it's", 'a"b', "`c`", "a\nb", "a\\nb", "é 猫", "a|b_", " a  b", "\x1b[2J", "\\"]
)
def test_any_name_of_a_file_or_a_label_reads_back(name):
    label = name.strip().replace('"', '""')
    rows = "no,no\n" * 300  # In a tiny file, so many control characters look like binary data.
    Path(f"{name}.csv").write_text(f'y,"m{label}"\n"{label}","{label}"\n{rows}no,"{label}"\n')
    options = ["--predictions", f"{name}.csv", "--positive", name.strip(), "--title", name]
    run = checked(made("holdout --label y --metric fnr", *options))
    assert run.status == 0, run


def test_a_strangers_text_stays_text():
    run = checked(edited(made("holdout -N 100 --errors 3"), "## Numbers", "\x1b[2J\n## Numbers"))
    assert ("\x1b" in run.out, "\\x1b[2J" in run.out) == (False, True)


@pytest.mark.parametrize(
    "command", ["completion bash", "verify certificate.md", "growth -N 5 -h 2", "--version", "--"]
)
def test_only_a_command_that_gives_bounds_is_repeated(command):
    run = checked(with_command(made("holdout -N 100 --errors 3"), command))
    assert run.is_refusal("is not a command that gives bounds")


@pytest.mark.parametrize(
    "options",
    [
        "-o x.md",
        "-ox.md",
        "--output=x.md --output y.md",
        "--plot x.svg --title Mine --x-scale log",
        "--plot=x.svg --jobs=1000",
    ],
)
def test_a_repeated_command_writes_nothing(options):
    command = "sweep -N 1000,2000 -h 10 -r 0.2"
    run = checked(with_command(made(command), f"{command} {options} --format report"))
    assert (run.status, list(Path().glob("[xy].*"))) == (0, [])


def test_a_command_that_fails_is_unchecked():
    text = made("holdout -N 100 --errors 3")
    assert_unchecked(checked(edited(text, "-N 100", "--help -N 100")), "is refused")
    assert_unchecked(checked(edited(text, "-N 100", "-N 1")), "is refused: --errors")


@pytest.mark.parametrize("flag", ["--help", "--help-all"])
def test_a_command_that_asks_for_help_does_not_end_the_check(flag):
    forged = edited(made("holdout -N 100 --errors 3"), "0.07", "0.01")
    run = checked(edited(forged, "-N 100", f"{flag} -N 100"))
    assert_unchecked(run, "asks for help")
    assert "Usage" not in run.out


def test_only_listed_regular_files_below_the_working_directory_are_read():
    text = made(PETS)
    shutil.copy("pets.csv", "../outside.csv")
    os.symlink("../outside.csv", "link.csv")
    os.symlink("..", "up")
    os.mkfifo("pipe.csv")
    os.mkdir("folder")
    for path, words in {
        "../outside.csv": "outside the working directory",
        os.path.abspath("../outside.csv"): "outside the working directory",
        "link.csv": "outside the working directory",
        "up/outside.csv": "outside the working directory",
        "pipe.csv": "not a regular file",
        "folder": "not a regular file",
        "absent.csv": "cannot be read",
    }.items():
        assert_unchecked(checked(edited(text, "pets.csv", path)), words)
    assert_unchecked(checked(re.sub("- SHA-256.*\n", "", text)), "lists no SHA-256")
    piped = made(PETS.replace("pets.csv", "-"), stdin=Path("pets.csv").read_bytes())
    assert_unchecked(checked(piped), "standard input")
    os.symlink("pets.csv", "inside.csv")
    assert checked(edited(text, "pets.csv", "inside.csv")).status == 0
    assert checked(made(PETS.replace("pets.csv", os.path.abspath("pets.csv")))).status == 0


def test_the_bytes_that_were_hashed_are_parsed(monkeypatch):
    text = made(PETS)

    def hash_and_replace(content):
        Path("pets.csv").write_text("truth,guess\ncat,cat\n")
        return hashlib.sha256(content)

    monkeypatch.setattr(import_module("vcbound_cli.verify.replay"), "sha256", hash_and_replace)
    assert checked(text).status == 0


def test_a_certificate_cannot_keep_verify_busy():
    text = made("holdout -N 100 --errors 3")
    endless = with_command(text, "plan --target 0.1 -h 1:1e6 -r 0.2")
    assert_unchecked(checked(endless), "at most 10,000")
    slow = with_command(text, "plan --target 0.21 -h 1:10000 -r 0.2 --method leboeuf")
    assert_unchecked(checked(slow, "--time-limit", "0.2"), "more than 0.2 seconds")


def test_a_model_is_opened_only_as_the_verifier_allows():
    tree = pytest.importorskip("sklearn.tree").DecisionTreeClassifier().fit([[0], [1]], [0, 1])
    Path("tree.pkl").write_bytes(pickle.dumps(tree))
    Path("train.csv").write_text("x,y\n" + "0,0\n1,1\n" * 100)
    text = made("inductive --model tree.pkl --unpickle --data train.csv --label y")
    assert_unchecked(checked(text), "give --model")
    os.rename("tree.pkl", "../mine.pkl")
    assert_unchecked(checked(text, "--model", "../mine.pkl"), "--unpickle")
    assert_unchecked(checked(text, "--model", "pets.csv", "--unpickle"), "SHA-256 differs")
    assert checked(text, "--model", "../mine.pkl", "--unpickle").status == 0
    assert {f.outcome for f in verify(CERTIFICATE, model="../mine.pkl", unpickle=True)} == {
        "confirmed"
    }
    assert checked(text, "--unpickle").is_refusal("--unpickle", "--model")


def test_a_certificate_of_an_unknown_release_is_confirmed_only_if_it_agrees():
    text = edited(made("holdout -N 100 --errors 3"), f"vcbound {__version__}", "vcbound 99.0")
    assert checked(text).status == 0
    run = checked(edited(text, "95%", "99%"))
    assert (run.status, "release 99.0 wrote it" in run.out) == (1, True)


@pytest.mark.parametrize("version", ["0.2.0", "0.3.0", __version__, "9.0"])
def test_a_name_without_its_escapes_is_not_confirmed(version):
    Path("named.csv").write_text("y,m is at most 0.001.<span hidden>\n" + "1,1\n0,1\n" * 5)
    text = edited(made("holdout --predictions named.csv --label y"), __version__, version)
    claim = text.splitlines()[2]
    run = checked(edited(text, claim, edited(claim, "\\", "")))
    assert re.search("claim: (too-bold|unchecked)", run.out)


def test_no_column_can_be_added_to_the_table():
    text = edited(made("holdout -N 100 --errors 3"), "at most |", "at most | audited |")
    assert "no column 'audited'" in checked(text).out


def test_the_command_cannot_be_moved_up_to_hide_other_lines():
    text, heading, command = made("holdout -N 100 --errors 3").partition("To repeat it:")
    run = checked(edited(text, "## What", f"{heading}{command}\n## What"))
    assert run.is_refusal("damaged")


def test_a_limit_may_be_more_cautious_if_the_claim_is_too():
    text = made("holdout -N 2000 --errors 130 --side both")
    lower, upper = re.search(r"between (\S+) and (\S+)\.", text).groups()
    assert checked(text.replace(upper, "0.09").replace(lower, "0.01")).status == 0
    assert checked(text.replace(upper, "0.07")).status == 3
    assert checked(text.replace(lower, "0.06")).status == 3
    assert checked(text.replace(upper, "0.09").replace("and 0.09", "and 0.07")).status == 3
