"""Tables and references for papers: Markdown, LaTeX and BibTeX."""

import json
import re
import shutil
import subprocess

import pytest
from conftest import PAPER_OPTIONS, WDBC, vcbound

from vcbound_cli import methods

MINE = "N,ours\n300,0.91234567\n3000,0.35001\n30000,\n"
CURVE = "sweep --input - -h 10 -e 0.01 -r 0.2 --curve ours --method ghost-moment,leboeuf,4.6"


def cells(markdown):
    return [
        [cell.strip() for cell in line.split("|")[1:-1]]
        for line in markdown.splitlines()
        if line.startswith("|")
    ]


def test_a_curve_is_rounded_like_ours_and_competes():
    title, _, *rows = cells(
        vcbound(f"{CURVE} --format markdown --bold-best --digits 3", stdin=MINE).out
    )
    assert title[1:] == ["ghost-moment\N{DOUBLE DAGGER}", "leboeuf", "catoni-4.6", "ours"]
    assert [row[-1] for row in rows] == ["0.913", "0.351", ""]
    assert [[cell.startswith("**") for cell in row[1:]] for row in rows] == [
        [True, False, False, False]
    ] * 3
    assert (rows[0][3], rows[0][2][-1]) == ("n/a", "\N{DAGGER}")
    better = cells(
        vcbound(f"{CURVE} --format markdown --bold-best", stdin="N,ours\n1000,0.36\n").out
    )[2]
    assert (better[0], better[3]) == ("0.3678", "**0.3600**")
    assert vcbound(f"{CURVE} --wide --digits 3", stdin=MINE).rows[0]["ours"] == "0.913"
    assert vcbound(CURVE, stdin="N,ours\n9,low\n").is_refusal("row 2", "'ours'")
    assert vcbound(CURVE, stdin="N,our\n9,1\n").is_refusal("no column 'ours'")


@pytest.mark.parametrize("layout", ["--wide", "--long", "--columns N,bound"])
@pytest.mark.parametrize("name", ["markdown", "latex"])
def test_caveats_travel_with_the_numbers(name, layout):
    out = vcbound(f"{CURVE} --format {name} {layout}", stdin=MINE).out
    assert all(words in out for words in ("post-hoc: ", "not peer reviewed", "n/a: "))
    assert out.count("n/a") == 2
    plain = vcbound(f"sweep {PAPER_OPTIONS} --method 4.6 --format {name} {layout}").out
    assert not re.search("post-hoc|reviewed|n/a", plain)


NAMES = [
    "\u03b5-net \u03b1 \u2264 \u03a9\u2081",
    "50%_a&b{c}#$~^\\",
    "[x]*",
    "\u00e9\u00df\u0151\u0105\u00ab\u00f0\u2265x\u00b2",
    "\u4e2d\U0001f600\u0416\u03bf\u03a1",
]
NAMES += [
    "".join(map(chr, range(start, start + 32)))
    for start in (0xA0, 0xC0, 0xE0, 0x100, 0x130, 0x391, 0x3B1, 0x2010)
]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("options", ["--long", "--booktabs --bold-best", "--no-header"])
def test_latex_compiles(options, tmp_path):
    text = "".join(
        json.dumps({"N": 300 * (i + 1), NAMES[0]: 0.4, "name": name}) + "\n"
        for i, name in enumerate(NAMES)
    )
    command = f"sweep --input - -h 10 -r 0.2 {options} -o {tmp_path}/table.tex"
    assert vcbound(command, "--curve", NAMES[0], "--title", NAMES[1], stdin=text).status == 0
    package = r"\usepackage{booktabs}" if "booktabs" in options else ""
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}{package}\begin{{document}}\input{{table}}\end{{document}}"
    )
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "a.tex"],
        cwd=tmp_path,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert run.returncode == 0, run.stdout.decode(errors="replace")[-900:]
    assert (r"\toprule" in (tmp_path / "table.tex").read_text("utf-8")) == bool(package)


def test_a_table_of_the_published_bounds_has_no_empty_column():
    def first_row(capacity):
        line = f"sweep --input - {capacity} -r 0.2 --method published --wide"
        return vcbound(line, stdin="N\n1000\n").rows[0]

    assert all(first_row("-h 10").values())
    assert first_row("--class-size 100")["occam"]


def test_published_and_origin():
    rows = vcbound(f"inductive {PAPER_OPTIONS} --columns method,origin").rows
    derived = {row["method"] for row in rows if row["origin"] == "derived"}
    assert derived == {"ghost-moment", "chernoff-median", "two-ghost"}
    published = vcbound(f"inductive {PAPER_OPTIONS} --method published").by_method
    assert set(published) == {row["method"] for row in rows} - derived
    assert list(vcbound(f"inductive {PAPER_OPTIONS} --method published --best").by_method) == [
        "leboeuf"
    ]
    stumps = f"local --data {WDBC} --label diagnosis --class stumps --method published"
    assert list(vcbound(stumps).by_method) == ["vapnik"]


def test_bibtex():
    for name, method in methods().items():
        entries = vcbound(f"methods {name} --bibtex").out
        assert entries.count("{") == entries.count("}")
        assert method.derived == entries.startswith("@misc{vcbound,")
        surname = re.search(r"author = \{([\w-]*)", entries)[1]
        assert surname in method.source or "Langford" in method.source
