"""The installed command as a citizen of the shell: pipes, signals, files and terminals."""

import os
import pty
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
    ("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)]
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
