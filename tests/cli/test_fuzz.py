import os
import subprocess
import sys

import pytest
from conftest import ROOT
from hypothesis import settings


@pytest.mark.slow
def test_the_parsers_survive_fuzzing():
    seconds = 8 * settings().max_examples
    script = f'ulimit -v 2000000; ulimit -t {seconds}; exec "$0" -W error::RuntimeWarning "$1"'
    run = subprocess.run(
        ["sh", "-c", script, sys.executable, ROOT / "tests" / "fuzz.py"],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stdout) == (0, "clean\n"), run.stderr
