"""The installed command as a citizen of the shell: pipes, signals, files and terminals."""

import os
import pty
import re
import shutil
import signal
import stat
import subprocess
import sys
import time

import pytest
from conftest import PAPER_OPTIONS

ENDLESS = "sweep -N 1:1e8:1 -h 10 -r 0.2 --method 4.6"
ONE = f"vcbound inductive {PAPER_OPTIONS}"


@pytest.fixture
def sh(shell_env, tmp_path):
    def run(script):
        options = {"cwd": tmp_path, "env": shell_env, "capture_output": True, "text": True}
        return subprocess.run(["bash", "-c", script], timeout=120, **options)

    return run


def test_head_ends_the_run_quietly(sh):
    run = sh(f"vcbound {ENDLESS} | head -2; echo ${{PIPESTATUS[0]}}")
    assert (run.stdout.splitlines()[2:], run.stderr) == (["141"], "")


def test_input_is_streamed(sh):
    run = sh("(echo N,h,r1; yes 100,1,0) | vcbound sweep --input - --method vapnik | head -3")
    assert (len(run.stdout.splitlines()), run.stderr) == (3, "")


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGINT, -2), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
)
def test_a_killed_run_leaves_the_old_file(shell_env, tmp_path, number, status):
    target = tmp_path / "out.csv"
    target.write_text("old")
    with subprocess.Popen(
        ["vcbound", *ENDLESS.split(), "-o", target],
        env=shell_env,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and sum(f.stat().st_size for f in tmp_path.iterdir()) < 1000:
            time.sleep(0.02)
        process.send_signal(number)
        assert (process.wait(60), process.stderr.read().strip()) == (status, b"")
    assert target.read_text() == "old"
    assert number == signal.SIGKILL or list(tmp_path.iterdir()) == [target]


@pytest.mark.parametrize(
    ("script", "words"),
    [
        (f"{ONE} > /dev/full", "cannot write standard output: No space"),
        (f"{ONE} -o missing/out.csv", "cannot write missing/out.csv: No such"),
        (f"{ONE} -o . --format csv", "cannot write .: Is a directory"),
        (f"{ONE} >&-", "standard output"),
        (f"ulimit -f 8; vcbound {ENDLESS} -o out.csv", "cannot write out.csv: File too large"),
    ],
)
def test_a_write_that_fails(sh, tmp_path, script, words):
    if "/dev/full" in script and not os.path.exists("/dev/full"):
        pytest.skip("this system has no /dev/full")
    run = sh(script)
    assert (run.returncode, run.stderr.count("\n"), list(tmp_path.iterdir())) == (1, 1, [])
    assert words in run.stderr


def test_a_replaced_file_keeps_its_links_and_mode(sh, tmp_path):
    run = sh(
        f"touch a.csv; chmod 640 a.csv; ln -s a.csv b.csv; {ONE} -o b.csv; {ONE} -o /dev/stdout"
    )
    assert (tmp_path / "b.csv").is_symlink()
    assert stat.S_IMODE((tmp_path / "a.csv").stat().st_mode) == 0o640
    assert (tmp_path / "a.csv").read_text() == run.stdout != ""


def test_the_same_input_gives_the_same_bytes(sh):
    command = "vcbound sweep -N 100,1e4 -h 1,5 -r 0:0.2:0.1 --method all --format json"
    first, second = (sh(f"PYTHONHASHSEED={seed} {command}").stdout for seed in (1, 2))
    assert first == second != ""


def on_terminal(arguments, env, stream="stdout", until=None):
    ours, theirs = pty.openpty()
    streams = {"stdout": subprocess.DEVNULL, stream: theirs}
    with subprocess.Popen(arguments.split(), env=env | {"TERM": "xterm"}, **streams) as process:
        os.close(theirs)
        shown = b""
        try:
            while (until is None or until not in shown) and (chunk := os.read(ours, 65536)):
                shown += chunk
        except OSError:
            pass  # The program has closed the terminal.
        process.kill()
    os.close(ours)
    return shown


def test_a_terminal_gets_a_table(shell_env):
    coloured = on_terminal(ONE, shell_env)
    assert b"Upper bound" in coloured
    assert b"\x1b[" in coloured
    plain = on_terminal(ONE, shell_env | {"NO_COLOR": "1", "LC_ALL": "C", "PYTHONUTF8": "0"})
    assert (plain.isascii(), b"\x1b" in plain, b"0.3678" in plain) == (True, False, True)


def test_a_long_run_shows_progress_on_a_terminal(shell_env):
    assert b"%" in on_terminal(f"vcbound {ENDLESS}", shell_env, "stderr", until=b"%")


def test_completion(sh):
    script = """eval "$(vcbound completion bash)"
        COMP_WORDS=(vcbound sweep --method vapnik,gho) COMP_CWORD=3
        _vcbound_completion vcbound; echo "${COMPREPLY[@]}" """
    assert sh(script).stdout == "vapnik,ghost-moment\n"
    assert sh(script.replace("--method vapnik,gho", "--class for")).stdout == "forest:trees=\n"
    for shell, word in (("zsh", 2), ("fish", "leb")):
        assert "_VCBOUND_COMPLETE" in sh(f"vcbound completion {shell}").stdout
        request = f"COMP_WORDS='vcbound methods leb' COMP_CWORD={word}"
        assert "leboeuf" in sh(f"{request} _VCBOUND_COMPLETE={shell}_complete vcbound").stdout


def test_a_call_in_a_pipe_imports_nothing_heavy(sh):
    run = sh(
        f"{sys.executable} -X importtime -m vcbound_cli inductive {PAPER_OPTIONS} --method all"
    )
    imported = {line.split("|")[-1].strip().split(".")[0] for line in run.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"scipy", "rich", "tabulate", "matplotlib"}


@pytest.mark.parametrize("arguments", ["--help", "sweep --help", f"{ENDLESS} -o /dev/stdout"])
def test_a_closed_pipe_is_141_for_any_output(shell_env, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    line = ["vcbound", *arguments.split()]
    run = subprocess.run(line, env=shell_env, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.parametrize(
    "arguments",
    [
        "local -N 9 --candidates a.csv -o a.csv",
        "local -N 9 --candidates - -o a.csv < a.csv",
        "local --predictions a.csv --label y -o link.csv",
        "entropy --data a.csv --label y --class stumps -o ./a.csv",
        "local --predictions b.csv --test a.csv --label y -o a.csv",
        f"inductive {PAPER_OPTIONS} -o new/",
    ],
)
def test_an_output_replaces_no_input_and_is_no_folder(sh, tmp_path, arguments):
    text = "errors,y\n1,1\n0,0\n"
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(text)
    run = sh(f"ln -s a.csv link.csv; vcbound {arguments}")
    assert (run.returncode, "-o/--output" in run.stderr) == (2, True)
    assert ((tmp_path / "a.csv").read_text(), len(list(tmp_path.iterdir()))) == (text, 3)


def test_odd_environments(sh, tmp_path):
    jupyter = "MPLBACKEND=module://matplotlib_inline.backend_inline"
    run = sh(
        f"{jupyter} vcbound sweep -N 99,999 -h 1 -r 0 --plot a.svg -o a.csv && {ONE} -o a.txt >&- "
        f"&& env -u LC_ALL -u LC_CTYPE LANG=C {ONE} --format table"
    )
    assert (run.returncode, run.stderr, run.stdout.isascii()) == (0, "", True)
    assert (tmp_path / "a.svg").exists()
    assert "0.3678" in (tmp_path / "a.txt").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("fish"), reason="needs fish")
def test_completion_in_fish(sh):
    script = (
        'vcbound completion fish | source; complete -C "vcbound sweep --method vapnik,catoni-2.1"'
    )
    name, description = sh(f"fish -c '{script}'").stdout.strip().split("\t")
    assert (name, description.endswith("ratio k")) == ("vapnik,catoni-2.1", True)
    script = 'vcbound completion fish | source; complete -C "vcbound methods occ"'
    assert "class, or a hold-out set" in sh(f"fish -c '{script}'").stdout


def test_a_first_look_leads_with_the_answer(shell_env):
    case = "vcbound inductive -N 369 --class halfspaces:30 --errors 4"
    first, named = (
        on_terminal(case + more, shell_env | {"NO_COLOR": "1"}).decode()
        for more in ("", " --method all")
    )
    assert "is at most 0.3182, by ghost-moment." in " ".join(first.split("\n")[:2]).replace(
        "\r", ""
    )
    rows = re.findall(r"^[* ]  (\S+) +[01]\.", first, re.MULTILINE)
    assert rows == ["ghost-moment", "two-ghost", "leboeuf", "vapnik"]
    assert "9 more bounds" in first and "--method all" in first
    assert "catoni-4.7" in named and "more bounds" not in named
