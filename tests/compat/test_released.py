"""What release 0.1.0 printed and exported is still there.

stored/released.json holds that release's own output. A later one may add rows to a default list
and columns at the end of a row; a list of named methods stays as it was, byte for byte.
"""

import dataclasses
import inspect
import json

import pytest
from conftest import ROOT, vcbound

import vcbound_cli
from vcbound_cli import errors

RELEASED = json.loads((ROOT / "tests" / "stored" / "released.json").read_text("utf-8"))


@pytest.mark.parametrize("command", RELEASED["output"])
def test_the_output(command, monkeypatch):
    monkeypatch.chdir(ROOT)
    status, old = RELEASED["output"][command]
    run = vcbound(command)
    assert run.status == status
    if "--method" in command and "all" not in command:
        assert run.out == old
    lines = iter(run.out.splitlines())
    for line in old.splitlines():
        start = line.rstrip(",")
        assert any(new in (line, start) or new.startswith(f"{start},") for new in lines), line


@pytest.mark.parametrize("command", RELEASED["options"])
def test_the_options(command):
    words = set(vcbound(f"{command} --help").out.replace(",", " ").split())
    assert set(RELEASED["options"][command]) <= words


@pytest.mark.parametrize("name", RELEASED["arguments"])
def test_the_arguments(name):
    old, new = RELEASED["arguments"][name], inspect.signature(getattr(vcbound_cli, name)).parameters
    assert [argument for argument in new if argument in old] == old


def test_the_types():
    fields = {
        "Result": [field.name for field in dataclasses.fields(vcbound_cli.Result)],
        "Entropy": list(vcbound_cli.Entropy._fields),
        "Method": list(vcbound_cli.Method._fields),
    }
    for name, old in RELEASED["fields"].items():
        assert fields[name][: len(old)] == old
    assert set(RELEASED["keywords"]) <= set(vcbound_cli.Case.__annotations__)
    assert issubclass(errors.FieldError, vcbound_cli.InputError)
    assert issubclass(vcbound_cli.UnreachableError, errors.VCBoundError)
    assert [name for name in vcbound_cli.methods() if name in RELEASED["methods"]] == RELEASED[
        "methods"
    ]
