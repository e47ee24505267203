import csv
import io
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from vcbound_cli import methods
from vcbound_cli.cli.main import run

ROOT = Path(__file__).parent.parent
PAPER = {"N": 1000, "h": 10, "epsilon": 0.01, "r1": 0.2}
PAPER_OPTIONS = "-N 1000 -h 10 -e 0.01 -r 0.2"
WDBC = ROOT / "examples" / "wdbc.csv"
# The listed methods whose evidence is a rate or a count of errors, as that of Vapnik's bound is.
NUMERIC = [
    m
    for m in methods().values()
    if m.evidence is methods()["vapnik"].evidence and not m.by_name_only
]

# Seeded, so that a run is repeatable. VCBOUND_EXAMPLES=1000 makes a longer one.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("VCBOUND_EXAMPLES", "25")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


class Finished(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.status == 0, self.err
        return parse_csv(self.out)

    @property
    def by_method(self):
        return {row["method"]: row for row in self.rows}

    def is_refusal(self, *words):
        """Exit status 2, no output, and one line that has all of these words."""
        assert (self.status, self.out) == (2, ""), self
        errors = [line for line in self.err.splitlines() if not line.startswith("vcbound: note")]
        assert len(errors) == 1, self.err
        assert [word for word in words if word not in errors[0]] == [], self.err
        return True


def parse_csv(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=delimiter))


def vcbound(command, *more, stdin=b""):
    """Run a command line in this process. `more` are arguments that must not be split."""
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    streams = [io.TextIOWrapper(io.BytesIO(data), "utf-8") for data in (stdin, b"", b"")]
    saved = sys.stdin, sys.stdout, sys.stderr
    sys.stdin, sys.stdout, sys.stderr = streams
    try:
        status = run([*command.split(), *map(str, more)])
    finally:
        sys.stdin, sys.stdout, sys.stderr = saved
    for stream in streams[1:]:
        stream.flush()
    return Finished(status, *(stream.buffer.getvalue().decode() for stream in streams[1:]))


@pytest.fixture
def shell_env():
    """An environment whose `vcbound` and `python` are the ones under test."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    unset = ("MAKEFLAGS", "MAKELEVEL", "MFLAGS", "COLUMNS", "NO_COLOR", "PYTHONUNBUFFERED")
    return {name: value for name, value in os.environ.items() if name not in unset} | {"PATH": path}
