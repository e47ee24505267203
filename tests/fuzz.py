"""Fuzz the parsers: the only outcomes are an answer or a clean error.

test_fuzz.py runs this file in a process of its own, under caps on memory and processor time.
"""

import re

import numpy as np
from conftest import vcbound
from hypothesis import given, settings
from hypothesis import strategies as st

from vcbound_cli import InputError
from vcbound_cli.inputs.case import QUANTITIES
from vcbound_cli.inputs.quantities import log_class_size, parse_axis, parse_class_sizes

many = settings(max_examples=16 * settings().max_examples)
PIECES = ["0", "1", "2", "10", "0.5", "0.05", "1e3", "1e12", "1e-300", "e", "9999", "9" * 30, "."]
PIECES += [",", ":", "log", "-", "%", "/", "^", "_", " ", "nan", "inf", "\u0663", "\u00b2", "\0"]
numbers = st.lists(st.sampled_from(PIECES), max_size=6).map("".join) | st.text(max_size=6)
ends = st.sampled_from(PIECES[:9]) | numbers
ranges = st.tuples(ends, ends, st.sampled_from(["", "log"]), ends).map(
    "{0[0]}:{0[1]}:{0[2]}{0[3]}".format
)


@many
@given(st.sampled_from(list(QUANTITIES.values())), numbers | ranges)
def numbers_and_ranges(quantity, text):
    try:
        axis = parse_axis(quantity, text)
    except InputError:
        return
    values = axis.at(np.unique(np.linspace(0, axis.size - 1, 9).astype(int)))
    assert np.all((quantity.low <= values) & (values <= quantity.high))


@many
@given(numbers | ranges)
def class_sizes(text):
    try:
        axis = parse_class_sizes(text)
    except InputError:
        return
    assert all(0 <= log_class_size(size) < np.inf for size in axis.ends())


FILES = {
    "sweep --input - --method vapnik,4.2": "N,h,r1,k,x\n100,2,0.1,,a\n200,3,0,4,b\n",
    "sweep --input - --keep-going --select": "N,class_size,errors,method\n9,2,1,occam\n7,3,0,4.6\n",
    "sweep --input - --format table": vcbound("holdout -N 9 -r 0 --side both").out,
    "sweep --input - --format json": vcbound("relative -N 99 -h 1 -r 0 -k 2 --format jsonl").out,
    "local -N 100 --candidates -": "name;r1;h\na;0,1;\nb;20%;3\n",
    "local --predictions - --label y": "a,b,y\n1,0,1\n0,0,0\n",
    "local --data - --label y --class stumps --skip-incomplete": "a\tb\ty\n1.5\t0\tu\n2\t7\tv\n",
    "entropy --data - --label y --class intervals": "a,y\n1,0\n2,1\n3,0\n",
}
JUNK = [*PIECES, "\n", "\r", '"', ";", "\t", "{", "}", "[", "[" * 2000, "null", "\ufeff", "\\ud800"]
JUNK += ["all", "N", "h", "y", "bound", "capacity", "finite:", "stumps:", "1e999", "1,000", "1.000"]
edits = st.tuples(st.integers(0, 999), st.booleans(), st.sampled_from(JUNK) | numbers)


@many
@given(
    st.sampled_from(list(FILES)),
    st.lists(edits, min_size=1, max_size=3),
    st.sampled_from(["utf-8"] * 4 + ["utf-16", "cp1252"]),
    st.just(b"") | st.just(b"") | st.binary(max_size=3),
)
def tables(command, changes, encoding, tail):
    tokens = re.split(r'([,;\t\n":])', FILES[command])
    for place, insert, junk in changes:
        tokens[place % len(tokens)] = tokens[place % len(tokens)] * insert + junk
    run = vcbound(command, stdin="".join(tokens).encode(encoding, "replace") + tail)
    assert run.status in (0, 2), run
    assert ("vcbound: error: " in run.err) == (run.status == 2)
    assert run.out or run.status


if __name__ == "__main__":
    numbers_and_ranges()
    class_sizes()
    tables()
    print("clean")
