"""Ask whichever vcbound is imported for its answers, in a form that JSON can hold.

This file also runs on the old releases, so it uses nothing that the first one lacked.
"""

import contextlib
import dataclasses
import inspect
import io
import math
import re
import warnings
from pathlib import Path

import click
import corpus_calls
import numpy as np

import vcbound_cli
from vcbound_cli.cli import main

# The fields of `Method` whose values must not change. The others need only exist.
METHOD_FACTS = """family target assumes derived shadow extras tuned_on_data below_half needs
    least_samples most_samples may_exceed_one side takes entropy without_errors additive"""


def run_command(command):
    """Return the exit status, the output (from the file of `-o`, if given) and the messages."""
    out, err = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main.run(command.split())
    written = re.search(r" (?:-o|--output) (\S+)", command)
    data = Path(written[1]).read_bytes() if written and status == 0 else out.buffer.getvalue()
    return status, data.decode(), err.buffer.getvalue().decode()


def plain(value):
    """Return a result of the library as lists, dictionaries, numbers and strings."""
    if dataclasses.is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):
        return {name: plain(x) for name, x in value._asdict().items() if name != "reason"}
    if hasattr(value, "items"):
        return {name: plain(x) for name, x in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return {"array": plain(value.tolist())}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    return repr(value) if isinstance(value, float) and not math.isfinite(value) else value


def run_call(expression):
    """Evaluate one expression of the corpus. Warnings are the library's notes, which may change."""
    library = {name: getattr(vcbound_cli, name) for name in vcbound_cli.__all__}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        return plain(eval(expression, library | corpus_calls.NAMES | {"np": np}))


def _spellings(parameter):
    """Return each spelling of an option, alone and with each of its choices."""
    choices = getattr(parameter.type, "choices", ())
    return [*parameter.opts, *(f"{parameter.opts[-1]}={choice}" for choice in choices)]


def _arguments(function):
    """Return the arguments that can be given by position, and all that have a default."""
    parameters = inspect.signature(function).parameters.values()
    return {
        "positional": [p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD],
        "optional": [p.name for p in parameters if p.default is not p.empty],
    }


def interface():
    """Return the names that a program can rely on."""
    context = click.Context(main.group)
    commands = {
        name: main.group.get_command(context, name) for name in main.group.list_commands(context)
    }
    exported = {name: getattr(vcbound_cli, name) for name in vcbound_cli.__all__}
    return {
        "options": {
            name: " ".join(word for parameter in command.params for word in _spellings(parameter))
            for name, command in commands.items()
        },
        "exports": {
            "names": list(exported),
            "keywords": list(vcbound_cli.Case.__annotations__),
        },
        "arguments": {n: _arguments(x) for n, x in exported.items() if inspect.isfunction(x)},
        "fields": {n: list(x._fields) for n, x in exported.items() if hasattr(x, "_fields")},
        "methods": {
            name: {
                fact: plain(getattr(method, fact))
                for fact in METHOD_FACTS.split()
                if hasattr(method, fact)
            }
            for name, method in vcbound_cli.methods().items()
        },
    }
