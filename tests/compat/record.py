"""Record what each release answers on the corpus: `python tests/compat/record.py`.

Run this after adding to the corpus, or after adding a release to RELEASES. It takes each release's
code from git, and never runs the code of the working tree. A record leaves out what the release
refused, and what an earlier release answered in just the same way.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import corpus_calls
import corpus_commands
import corpus_files

HERE = Path(__file__).resolve().parent
RELEASES = {
    "0.1.0": "a5c20195ebd306b36b72ded23bf74672d74cada7",
    "0.2.0": "717afec7dc8f666f099553ef21fd771d3dd9226a",
}
# Output for people may change, so only its exit status is recorded.
FOR_PEOPLE = re.compile(
    r"--format (table|markdown|latex|report)|--explain|--bibtex|^completion|^methods \w"
)
STORING = {
    f"{name}.{form}": f"{command} --format {form}"
    for name, command in corpus_commands.STORED.items()
    for form in corpus_commands.FORMATS
}
COMMANDS = [
    command.strip()
    for command in (*corpus_commands.COMMANDS, *corpus_files.COMMANDS, *STORING.values())
]


def load(release):
    return json.loads((HERE / f"release-{release}.json").read_text("utf-8"))


def write_files(folder, files):
    for name, data in files.items():
        Path(folder, name).write_bytes(data.encode() if isinstance(data, str) else data)


def answer_corpus(release):
    """Return the answers of the vcbound that is imported. The current folder holds the files."""
    import answers

    written = {f"{release}-{name}": answers.run_command(line) for name, line in STORING.items()}
    stored = {name: out for name, (status, out, _) in written.items() if status == 0}
    write_files(".", stored)
    names = sorted(path.name for old in RELEASES for path in Path().glob(f"{old}-*"))
    read_back = [f"{verb} {name}" for verb in ("sweep --input", "verify") for name in names]
    commands, calls = {}, {}
    for command in COMMANDS + read_back:
        status, out, _ = answers.run_command(command)
        if out:
            commands[command] = [status, None if FOR_PEOPLE.search(command) else out]
    for call in corpus_calls.CALLS:
        try:
            calls[call] = answers.run_call(call)
        except (NameError, TypeError, answers.vcbound_cli.InputError):
            continue  # This release lacks the function or the argument, or refuses the input.
    return {"stored": stored, "commands": commands, "calls": calls, **answers.interface()}


def run_release(release, folder):
    with tempfile.TemporaryDirectory() as code:
        git = ["git", "archive", RELEASES[release], "vcbound_cli"]
        archive = subprocess.check_output(git, cwd=HERE.parent.parent)
        subprocess.run(["tar", "-x", "-C", code], input=archive, check=True)
        this_script = [sys.executable, HERE / "record.py", release]
        environment = os.environ | {"PYTHONPATH": code}
        return json.loads(subprocess.check_output(this_script, cwd=folder, env=environment))


def save(release, record):
    """Write one answer to a line, so that a diff shows which answers changed."""
    sections = []
    for title, entries in record.items():
        lines = (json.dumps({key: x}, ensure_ascii=False)[1:-1] for key, x in entries.items())
        sections.append(f'"{title}": {{\n' + ",\n".join(lines) + "\n}")
    (HERE / f"release-{release}.json").write_text("{\n" + ",\n".join(sections) + "\n}\n", "utf-8")


def record_all():
    known = {"commands": {}, "calls": {}}
    with tempfile.TemporaryDirectory() as folder:
        write_files(folder, corpus_files.FILES)
        for release in RELEASES:
            record = run_release(release, folder)
            for title, earlier in known.items():
                record[title] = {k: x for k, x in record[title].items() if earlier.get(k) != x}
                earlier.update(record[title])
            save(release, record)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(answer_corpus(sys.argv[1])))
    else:
        record_all()
