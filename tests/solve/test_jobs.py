"""The number of processes changes the time, and nothing else."""

import os
import shlex
import signal
import subprocess
import sys
import time
from functools import partial

import pytest
from conftest import vcbound

from vcbound_cli.errors import VCBoundError
from vcbound_cli.solve.workers import Workers

GRID = "sweep -N 1e3:1e6:log30 -h 2,10 -e 0.01 -r 0:0.38:0.02"


def start(line):
    arguments = [sys.executable, "-m", "vcbound_cli", *shlex.split(line)]
    return subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def output(line):
    out, err = (process := start(line)).communicate()
    assert process.returncode == 0, err
    return out


@pytest.mark.parametrize(
    "line",
    [
        GRID,
        f"{GRID} --family transductive --best --tune-at 0.1 --format json",
        "sweep -N 1001:2500:1 --class tree:splits=3,features=9 -r 0.1 --method leboeuf",
        "sweep -N 1001:2500:1 --class-size 5 -r 0.1 --method occam --side both",
        "sweep -N 1001:2500:1 --class stumps:4 -r 0.1 --method bracketing,ghost-moment",
        "plan --solve h --target 0.3,0.45 -N 1000 -e 0.01 -r 0.2",
    ],
)
def test_the_same_bytes_for_any_number_of_jobs(line):
    alone = output(f"{line} --jobs 1")
    assert alone.count(b"\n") > 10
    assert output(f"{line} --jobs 3") == alone


def begin(flag):
    flag.touch()
    return os.getpid()


def wait_for(flag):
    for _ in range(6000):
        if flag.exists():
            return os.getpid()
        time.sleep(0.01)


def test_the_tasks_are_shared_and_keep_their_order(tmp_path):
    workers = Workers(2)
    try:
        assert workers.each([partial(pow, 2, n) for n in range(9)]) == [2**n for n in range(9)]
        # This process waits in its own task until another has begun the first.
        flag = tmp_path / "begun"
        other, own = workers.each([partial(begin, flag), partial(wait_for, flag)])
    finally:
        workers.close()
    assert other != own == os.getpid()


@pytest.mark.skipif(sys.platform != "linux", reason="needs signals and fork")
def test_no_worker_outlives_a_sweep_that_is_killed():
    process = start("sweep -N 1001:200000:1 -h 10 -r 0.2 --method leboeuf --jobs 3")
    for _ in range(2500):
        assert process.stdout.readline()
    process.kill()
    # A worker that lived on would hold the pipes open.
    assert process.communicate(timeout=60)[1] == b""
    assert process.returncode == -signal.SIGKILL


def die(flag):
    flag.touch()
    os._exit(9)


def test_a_worker_that_dies_is_one_plain_error(tmp_path):
    workers, flag = Workers(2), tmp_path / "begun"
    try:
        with pytest.raises(VCBoundError, match="a worker process was killed"):
            workers.each([partial(die, flag), partial(wait_for, flag)])
    finally:
        workers.close()


@pytest.mark.parametrize("jobs", ["0", "-1", "1.5", "all"])
def test_a_number_of_jobs_that_is_none(jobs):
    assert vcbound(f"{GRID} --jobs {jobs}").is_refusal("--jobs", jobs)
