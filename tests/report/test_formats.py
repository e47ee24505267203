"""What is printed: rounding, the terminal's table, and users' text in every format."""

import json
import re

import pytest
from conftest import PAPER_OPTIONS, parse_csv, vcbound

HOSTILE = [
    "=1+1",
    "@cmd",
    "-2+3",
    "[bold]x[/]",
    "\x1b[31mred",
    "a|b",
    "5%_&",
    'say "hi", ok',
    "a\nb",
]


def passed_through(options):
    lines = "".join(json.dumps({"N": 1000, "=note": text}) + "\n" for text in [*HOSTILE, "-0.5"])
    run = vcbound(f"sweep --input - -h 1 -r 0 --method vapnik {options}", stdin=lines)
    assert (run.status, "\x1b" in run.out) == (0, False)
    return run.out


@pytest.mark.parametrize(("name", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_text_in_a_spreadsheet(name, delimiter):
    cells = [row["'=note"] for row in parse_csv(passed_through(f"--format {name}"), delimiter)]
    assert cells == ["'=1+1", "'@cmd", "'-2+3", HOSTILE[3], "\\x1b[31mred", *HOSTILE[5:], "-0.5"]


def test_text_in_json_is_untouched():
    assert [row["=note"] for row in json.loads(passed_through("--format json"))][:-1] == HOSTILE


def test_text_in_tables():
    table = passed_through("--format table")
    assert all(text in table for text in ("[bold]x[/]", "\\x1b[31mred", "a\\nb"))
    markdown = passed_through("--format markdown")
    lines = [line for line in markdown.splitlines() if line.startswith("|")]
    assert [len(re.findall(r"(?<!\\)\|", line)) for line in lines] == [3] * (len(HOSTILE) + 3)
    assert r"\[bold\]x\[/\]" in markdown
    latex = passed_through("--format latex")
    assert r"5\%\_\&" in latex
    assert r"\textbackslash{}x1b" in latex


def test_bounds_round_outward():
    options = f"inductive {PAPER_OPTIONS} --method ghost-moment --format value --digits 2"
    assert vcbound(options).out == "0.37\n"  # 0.367728
    assert vcbound(f"{options} --side lower --digits 1").out == "0.07\n"  # 0.079101
    assert vcbound(f"{options} --side both --digits 1").out == "0.07 0.4\n"


def test_columns_and_no_header():
    options = f"inductive {PAPER_OPTIONS} --method 4.6 --columns k,method --no-header"
    assert vcbound(options).out == "18,catoni-4.6\n"
    assert vcbound(f"{options} --format jsonl").out == '{"k": 18, "method": "catoni-4.6"}\n'
    assert vcbound(f"{options} --format table").out.split() == ["18", "catoni-4.6"]
    assert vcbound(f"{options} --format markdown").out.split() == [
        "|",
        "18",
        "|",
        "catoni-4.6",
        "|",
    ]


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.csv", "N,h"), ("a.TSV", "N\th"), ("a.json", "["), ("a.jsonl", "{"), ("a.md", "With"),
     ("a.tex", "\\begin"), ("a.txt", "With"), ("a", "N,h")],
)  # fmt: skip
def test_the_extension_decides(tmp_path, name, start):
    assert vcbound(f"inductive {PAPER_OPTIONS} -o", tmp_path / name) == (0, "", "")
    assert (tmp_path / name).read_text("utf-8").startswith(start)


def test_the_table_explains_itself():
    text = " ".join(vcbound("inductive -N 500 -h 10 -e 0.01 -r 0.25 --format table").out.split())
    for phrase in ("true risk", "at least 99%", "* ghost-moment", "Vapnik's bound", "weak ("):
        assert phrase in text
    assert "not-applicable (" in text
    assert "post-hoc (" in text


@pytest.mark.parametrize(
    "line",
    [
        "inductive -N 1e12 -h 0 -e 1e-300 -r 0.2 --method all",
        "inductive -N 1e12 -h 10 -r 0 --side both",
        "transductive -N 1e9 -h 3 -r 1/3 --method all",
        "sweep -N 1e3,1e12 -h 5,1e9 -e 0.05,1e-300 -r 0,0.123456789 --method all",
        "plan --gap 0.0001 -h 1000 -r 0.2",
    ],
)
def test_a_table_fits_80_columns_and_cuts_no_number(line):
    table = vcbound(f"{line} --format table --digits 12").out
    assert max(map(len, table.splitlines())) <= 80
    shown = {float(word) for word in re.findall(r"[0-9.]+(?:e-[0-9]+)?(?<=[0-9])", table)}
    assert {float(row["bound"]) for row in vcbound(f"{line} --digits 12").rows} <= shown


def test_a_table_tells_its_rows_apart():
    rows = vcbound("inductive -N 1e9 -h 10 -r 0.2 --format markdown --columns bound").out
    assert len(set(re.findall(r"0\.[0-9]+", rows))) == 15


def test_a_long_table_comes_in_whole_pages_and_loses_no_row():
    sweep = "sweep -N 1:25000:1 -h 1 -r 0 --method vapnik --columns N --format"
    assert re.findall(r"\d+", vcbound(f"{sweep} markdown").out) == list(map(str, range(1, 25001)))
    pages = re.findall(
        r"(?s)\\begin\{tabular\}.*?\\end\{tabular\}\n", vcbound(f"{sweep} latex").out
    )
    assert re.findall(r"\d+", "".join(pages)) == list(map(str, range(1, 25001)))
    assert [page.count(" N ") for page in pages] == [1] * len(pages)


@pytest.mark.parametrize("name", ["csv", "markdown", "latex"])
def test_wide_rows_say_which_test_set_each_bound_is_about(name):
    out = vcbound(f"sweep {PAPER_OPTIONS} --method 2.1,3.4 --wide --format {name}").out
    assert "catoni-3.4_k" in out.replace("\\", "")
    if name == "csv":
        (row,) = parse_csv(out)
        assert (row["catoni-2.1_k"], row["catoni-3.4_k"]) == ("4", "16")
        assert vcbound("sweep --input - --method 2.1,3.4 --wide", stdin=out).out == out


def test_cells_that_other_readers_would_lose():
    assert vcbound(f"inductive {PAPER_OPTIONS} --method vapnik --columns k").out == 'k\n""\n'
    run = vcbound("sweep --input - -h 1 -r 0 --method vapnik --columns N,x --format tsv",
                  stdin='N,x\n5,"a\tb"\n')  # fmt: skip
    assert run.out == "N\tx\n5\ta\\tb\n"
