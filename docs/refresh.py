"""Run the commands that the docs show, and write their output into the pages.

In a `console` block, each `$ command` is followed by its output. A `sh` block that is followed by
`<!-- output -->` has its output below that mark, as Markdown. Commands run in a scratch copy of
examples/, on a terminal of 80 columns, with the `vcbound` installed beside this Python.

A line `<!-- methods: FAMILY/TARGET ... -->` is followed by the table of those methods, from the
catalogue. A family alone stands for all its targets.

The line `<!-- commands -->` is followed by the help of every command, and then by the options that
several commands share.

Give the paths of some pages to refresh only those.
"""

import os
import pty
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import click

from vcbound_cli import methods
from vcbound_cli.cli.main import group
from vcbound_cli.cli.options import TOPICS, Option

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

_BLOCK = re.compile(
    r"```console\n(?P<transcript>(?s:.*?))```"
    r"|(?P<head>```sh\n(?P<script>[^`]*)```\n\n<!-- output -->\n\n)(?:\|.*\n)*"
)
_METHODS = re.compile(r"(<!-- methods: (.*) -->\n\n)(?:\|.*\n)*")
_COMMANDS = re.compile(r"(?s)(?<=<!-- commands -->\n).*")
_COMMAND = re.compile(r"^\$ ((?:.*[\\|]\n)*.*)\n", re.MULTILINE)


def _run(command: str, folder: Path) -> str:
    """What the terminal shows, with standard error last."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PATH": path, "COLUMNS": "80", "NO_COLOR": "1", "LC_ALL": "C.UTF-8"}
    ours, theirs = pty.openpty()
    with tempfile.TemporaryFile() as errors:
        streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": errors}
        with subprocess.Popen(["bash", "-c", command], cwd=folder, env=env, **streams):
            os.close(theirs)
            shown = b""
            with suppress(OSError):  # Raised when the command closes the terminal.
                while chunk := os.read(ours, 65536):
                    shown += chunk
        os.close(ours)
        errors.seek(0)
        return (shown + errors.read()).decode().replace("\r\n", "\n")


def _methods(match: re.Match[str]) -> str:
    lines = ["| method | source | assumes | bound |", "|---|---|---|---|"]
    for method in methods().values():
        if {method.family, f"{method.family}/{method.target}"} & set(match[2].split()):
            source = f"**derived**: {method.source}" if method.derived else method.source
            source = re.sub(r"docs/(\w+/)?([\w-]+\.md)", r"[\2](../\1\2)", source)
            assumes = "; ".join([method.assumes, *method.conditions])
            cells = (f"`{method.name}`", source, assumes, f"`{method.formula}`")
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
    return match[1] + "\n".join(lines) + "\n"


def _commands(match: re.Match[str]) -> str:
    """Return each command's help with its own options, and then the shared options by topic."""
    commands = [group.get_command(None, name) for name in group.list_commands(None)]
    options = {
        command: [x for x in command.params if isinstance(x, Option) and not x.hidden]
        for command in commands
    }
    shared = {}  # Of the options that have one flag, the commonest.
    for option, uses in Counter(x for own in options.values() for x in own).most_common():
        if uses > 1:
            shared.setdefault(option.opts[0], option)

    def block(formatter: click.HelpFormatter, context: click.Context, some: list[Option]) -> str:
        if some:
            formatter.write_paragraph()
            formatter.write_dl([option.get_help_record(context) for option in some], col_max=24)
        return f"```text\n{formatter.getvalue()}```\n"

    parts = []
    for command in commands:
        context = click.Context(command, info_name=f"vcbound {command.name}")
        command.format_usage(context, formatter := click.HelpFormatter(width=100))
        command.format_help_text(context, formatter)
        own = [option for option in options[command] if option not in shared.values()]
        parts.append(f"## {command.name}\n\n{block(formatter, context, own)}")
        if flags := [f"`{x.opts[0]}`" for x in options[command] if x not in own]:
            parts.append(f"It also takes {', '.join(flags)}.\n")
    parts.append("## Shared options\n")
    for topic in TOPICS:
        if own := [option for option in shared.values() if option.topic == topic]:
            parts.append(f"### {topic}\n\n{block(click.HelpFormatter(width=100), context, own)}")
    return "\n" + "\n".join(parts)


def refreshed(text: str, folder: Path) -> str:
    """A page with today's output. `folder` is empty, and keeps the files that the commands make."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    for parent in {page.parent for page in PAGES}:
        (folder / parent.relative_to(ROOT)).mkdir(parents=True, exist_ok=True)

    def block(match: re.Match[str]) -> str:
        if match["script"]:
            return match["head"] + _run(match["script"], folder)
        commands = _COMMAND.findall(match["transcript"])
        return "```console\n" + "".join(f"$ {c}\n{_run(c, folder)}" for c in commands) + "```"

    return _COMMANDS.sub(_commands, _METHODS.sub(_methods, _BLOCK.sub(block, text)))


if __name__ == "__main__":
    for page in [Path(name) for name in sys.argv[1:]] or PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            page.write_text(refreshed(page.read_text("utf-8"), Path(scratch)), "utf-8")
            for figure in Path(scratch, "docs").rglob("*.svg"):
                shutil.copyfile(figure, ROOT / figure.relative_to(scratch))
