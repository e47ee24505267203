"""A small file that unpacks to too much is refused before it is parsed."""

import bz2
import gzip
import random

import pytest
from conftest import vcbound

from vcbound_cli.table import delimited, json_rows, source


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(source, "MAX_UNPACKED_BYTES", 10**6)
    monkeypatch.setattr(source, "MAX_UNPACKED_LINES", 10**4)
    monkeypatch.setattr(json_rows, "MAX_UNPACKED_VALUES", 10**4)
    monkeypatch.setattr(json_rows, "MAX_UNPACKED_DOCUMENT", 10**5)
    monkeypatch.setattr(delimited, "MAX_OMITTED_CELLS", 10**4)


@pytest.mark.parametrize(
    "command", ["holdout --predictions - --correct N", "sweep --input -", "verify -"]
)
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("N,note\n" + f"1,{'x' * 1000}\n" * 1001, "1,000,000 bytes"),
        ("N\n1\n" + "\n" * 10**4, "10,000 lines"),
        ("N" + ",c" * 10**5 + "\n1\n", "100,000 columns"),
        ("[" + '{"N": 1},' * 5000 + "{}]", "10,000 keys and values"),
        (f'{{"N": 1, "note": "{"x" * 10**5}"}}', "100,000 bytes"),
    ],
    ids=["long cells", "blank lines", "columns", "JSON", "JSON text"],
)
def test_a_limit_is_named(command, text, words):
    assert vcbound(command, stdin=gzip.compress(text.encode())).is_refusal(words)


def test_short_rows_under_a_wide_header_are_not_padded_without_end():
    text = "N" + ",c" * 1000 + "\n" + "1\n" * 20
    assert vcbound("holdout --predictions - --correct N", stdin=text).is_refusal("10,000 cells")


def test_text_that_looks_binary_is_read_once_its_encoding_is_named():
    command, text = "holdout --predictions - --correct ok", "name,ok\n\x1b[1ma\x1b[0m,1\n"
    assert vcbound(command, stdin=text).is_refusal("control codes", "remove them")
    assert vcbound(f"{command} --encoding utf-8", stdin=text).rows[0]["N"] == "1"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(
    "data", [random.Random(0).randbytes(5000), bz2.compress(b"y\n1\n")], ids=["noise", "bzip2"]
)
def test_a_binary_file_is_not_told_to_name_its_encoding(data, pack):
    run = vcbound("holdout --predictions - --correct y", stdin=pack(data))
    assert run.is_refusal("binary") and "--encoding" not in run.err


def test_digits_that_a_comma_groups_are_not_two_cells():
    run = vcbound("local -N 5000 --candidates -", stdin="name,errors,note\na,1,200,\nb,1,350,\n")
    assert run.is_refusal("grouped digits")


def test_weka_s_plain_text_is_named():
    text = "=== Predictions ===\n\n inst#  actual  predicted error\n 1  2:b  2:b\n 2  1:r  2:b  +\n"
    run = vcbound("holdout --predictions - --label actual --models predicted", stdin=text)
    assert run.is_refusal("Weka", "CSV")
