"""What any release answered rightly is still answered, with the same values in the same columns.

A later release may add columns at the end of a row, rows to a default list of methods (which can
change the row that `--best` picks), keys to `details`, and notes on standard error. Prose for
people and help text may change. `record.py` made the records, by running the releases themselves.
"""

import csv
import io
import json
import math
import re

import answers
import corpus_calls
import corpus_files
import pytest
import record

import vcbound_cli
from vcbound_cli import errors

RECORDS = {release: record.load(release) for release in record.RELEASES}

# Answers that were wrong, and so are not kept: (release, a pattern for the command, the reason).
WITHDRAWN = [
    ("0.1.0", r"-r 0.015000000000000013", "it counted a float's noise as one more error"),
    ("0.1.0", r"tab-in-a-cell", "it wrote a bare tab inside a cell of TSV"),
    ("0.1.0", r"nested.jsonl", "it turned the numbers in a nested value into strings"),
    ("0.1.0", r"--input 0.1.0-relative.json", "it lost the stored level"),
    ("0.1.0", r"--input 0.1.0-selection", "it gave each model the whole of epsilon"),
    ("0.2.0", r"--input stored-own-(verdict|r1_bound)", "it dropped the user's own column"),
    ("0.2.0", r"verify stored-own-verdict", "it took the user's own column for a claim"),
]


def is_withdrawn(release, case):
    return any(release == old and re.search(pattern, case) for old, pattern, _ in WITHDRAWN)


def recorded(section):
    """Run a test on each entry of one section of the records."""
    entries = [
        pytest.param(release, key, id=f"{release} {key}")
        for release, sections in RECORDS.items()
        for key in sections[section]
        if not is_withdrawn(release, key)
    ]
    return pytest.mark.parametrize(("release", "key"), entries)


@pytest.fixture(scope="module")
def corpus_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    record.write_files(folder, corpus_files.FILES)
    for sections in RECORDS.values():
        record.write_files(folder, sections["stored"])
    return folder


@pytest.fixture(scope="module")
def interface():
    return answers.interface()


def is_same_cell(old, new):
    """Allow for the tenth digit, which another machine's floats may round the other way.

    Release 0.1.0 did not say in the column `rule` that it set one class against the rest.
    """
    if isinstance(old, str) and isinstance(new, str):
        if re.fullmatch(rf"{re.escape(old)} \(.+ against the rest\)", new):
            return True
        long_decimal = r"-?\d\.\d{7,}(e-\d+)?"
        if re.fullmatch(long_decimal, old) and re.fullmatch(long_decimal, new):
            old, new = float(old), float(new)
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, rel_tol=2e-9)
    return type(old) is type(new) and old == new


def is_kept(old, new):
    """Return whether a new value holds all of an old one. A row may gain columns at its end."""
    if isinstance(old, dict) and isinstance(new, dict):
        columns = [name for name in old if name != "details"]
        if [name for name in new if name != "details"][: len(columns)] != columns:
            return False
        details = old.get("details", {})
        return all(is_kept(old[name], new[name]) for name in columns) and all(
            is_kept(value, new.get("details", {}).get(name)) for name, value in details.items()
        )
    if isinstance(old, list) and isinstance(new, list):
        return len(old) == len(new) and all(map(is_kept, old, new))
    return is_same_cell(old, new)


def parse(command, text):
    """Return the rows of an output. The keys of a CSV row keep the columns' places."""
    if command.startswith("verify") or "--format value" in command:
        return [line.split() for line in text.splitlines()[-1 if "verify" in command else 0 :]]
    if text.startswith("["):
        return json.loads(text)
    if text.startswith("{"):
        return [json.loads(line) for line in text.splitlines()]
    separator = "\t" if re.search(r"--format tsv|-o \S+\.tsv", command) else ","
    rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
    if "--no-header" in command.split():
        return [dict(enumerate(row)) for row in rows]
    header = [name if name == "method" else f"{i}:{name}" for i, name in enumerate(rows[0])]
    return [dict(zip(header, row, strict=True)) for row in rows[1:]]


def assert_rows_kept(release, case, old_rows, new_rows):
    # Stored rows name their methods too, unless they are wide.
    names_methods = re.search(
        r"--method (?!all)|methods=|^sweep --input (?!.*wide)\S+$|verify", case
    )
    if names_methods or not isinstance(old_rows[0], dict):
        assert is_kept(old_rows, new_rows), f"was {old_rows}\nis {new_rows}"
    elif re.search(r"--best|--select|best=True", case):
        for old, new in zip(old_rows, new_rows, strict=True):
            is_newcomer = new["method"] not in RECORDS[release]["methods"]
            assert is_newcomer or is_kept(old, new), f"was {old}\nis {new}"
    else:
        remaining = iter(new_rows)
        for old in old_rows:
            assert any(is_kept(old, new) for new in remaining), f"lost {old}\nfrom {new_rows}"


@recorded("commands")
def test_a_command_keeps_its_answer(release, key, corpus_folder, monkeypatch):
    monkeypatch.chdir(corpus_folder)
    old_status, old = RECORDS[release]["commands"][key]
    status, new, messages = answers.run_command(key)
    assert status == old_status, messages
    assert new
    if old is not None:
        assert_rows_kept(release, key, parse(key, old), parse(key, new))


@recorded("calls")
def test_a_call_keeps_its_answer(release, key, corpus_folder, monkeypatch):
    monkeypatch.chdir(corpus_folder)
    old, new = RECORDS[release]["calls"][key], answers.run_call(key)
    assert type(new) is type(old)
    assert_rows_kept(release, key, *((old, new) if isinstance(old, list) else ([old], [new])))


def test_verify_takes_no_column_of_the_users_for_a_claim(corpus_folder):
    outcomes = {
        name: vcbound_cli.verify(corpus_folder / f"stored-own-{name}.csv")[0].outcome
        for name in corpus_files.OWN_COLUMNS
    }
    assert outcomes == dict.fromkeys(corpus_files.OWN_COLUMNS, "confirmed")


@pytest.mark.parametrize(
    "new",
    [
        "method,bound\nb,0.5\n",
        "method,bound\na,0.26\nb,0.5\n",
        "method,bound\na,0.250\nb,0.5\n",
        "method,bound\nb,0.5\na,0.25\n",
        "method,k,bound\na,1,0.25\nb,1,0.5\n",
        "method,upper\na,0.25\nb,0.5\n",
    ],
)
def test_the_comparison_notices_a_break(new):
    old = parse("sweep", "method,bound\na,0.25\nb,0.5\n")
    with pytest.raises(AssertionError):
        assert_rows_kept("0.1.0", "sweep", old, parse("sweep", new))


def test_only_a_default_list_may_gain_rows():
    old = parse("sweep", "method,bound\na,0.25\n")
    new = parse("sweep", "method,bound,more\nb,0.1,x\na,0.25,y\n")
    assert_rows_kept("0.1.0", "sweep", old, new)
    with pytest.raises(AssertionError):
        assert_rows_kept("0.1.0", "sweep --method a", old, new)


def test_the_whole_corpus_is_recorded():
    answered = {key for each in RECORDS.values() for key in (*each["commands"], *each["calls"])}
    assert [case for case in record.COMMANDS + corpus_calls.CALLS if case not in answered] == []


@recorded("options")
def test_a_command_keeps_its_options_and_their_choices(release, key, interface):
    old, new = RECORDS[release]["options"][key], interface["options"][key]
    assert set(old.split()) - set(new.split()) == set()


@recorded("exports")
def test_the_library_keeps_its_names_and_keywords(release, key, interface):
    assert set(RECORDS[release]["exports"][key]) - set(interface["exports"][key]) == set()


@recorded("arguments")
def test_a_function_keeps_its_arguments(release, key, interface):
    old, new = RECORDS[release]["arguments"][key], interface["arguments"][key]
    assert new["positional"][: len(old["positional"])] == old["positional"]
    assert set(old["optional"]) <= set(new["optional"])


@recorded("fields")
def test_a_named_tuple_keeps_its_fields(release, key, interface):
    old = RECORDS[release]["fields"][key]
    assert interface["fields"][key][: len(old)] == old


@recorded("methods")
def test_a_method_keeps_its_description(release, key, interface):
    old, new = RECORDS[release]["methods"][key], interface["methods"][key]
    assert {fact: new[fact] for fact in old} == old
    method = vcbound_cli.methods()[key]
    as_dict = method._asdict()
    for field in RECORDS[release]["fields"]["Method"]:
        assert field in as_dict
        assert hasattr(method, field)


@pytest.mark.parametrize("release", RECORDS)
def test_the_catalogue_keeps_its_order(release):
    old = list(RECORDS[release]["methods"])
    assert [name for name in vcbound_cli.methods() if name in old] == old


def test_the_exceptions_keep_their_bases():
    assert issubclass(errors.FieldError, vcbound_cli.InputError)
    assert issubclass(vcbound_cli.UnreachableError, errors.VCBoundError)
