"""For papers, courses and a first look."""

import json
import re
import shutil
import subprocess

import pytest
from conftest import NUMERIC, PAPER_OPTIONS, ROOT, WDBC, vcbound
from pytest import approx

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
    assert title[5:] == ["ghost-moment\N{DOUBLE DAGGER}", "leboeuf", "catoni-4.6", "ours"]
    assert [row[-1] for row in rows] == ["0.913", "0.351", ""]
    assert [[cell.startswith("**") for cell in row[5:]] for row in rows] == [
        [True, False, False, False]
    ] * 3
    assert (rows[0][7], rows[0][6][-1]) == ("n/a", "\N{DAGGER}")
    better = cells(
        vcbound(f"{CURVE} --format markdown --bold-best", stdin="N,ours\n1000,0.36\n").out
    )[2]
    assert (better[5], better[8]) == ("0.3678", "**0.3600**")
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
    assert derived == {"ghost-moment", "chernoff-median"}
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


def explained(command):
    run = vcbound(f"{command} --explain")
    assert run.status == 0, run.err
    values = {
        name: float(x)
        for name, x in re.findall(r"^  (\S.*?) += ([-0-9.e+]+)(?: |$)", run.out, re.M)
    }
    return values, float(re.search(r"at most ([-0-9.e]+),", run.out)[1])


def test_the_work_can_be_followed_by_hand():
    x, result = explained(f"inductive {PAPER_OPTIONS} --method vapnik")
    assert (x["T(2N)"], x["x"]) == approx((62.983174, 68.974638))  # 10 ln(200e), and ln 400 more.
    assert result == approx(
        x["r"] + 2 * x["x"] / x["N"] * (1 + (1 + x["N"] * x["r"] / x["x"]) ** 0.5)
    )
    x, result = explained("pac-bayes -N 1000 --kl 10 -r 0.2 -e 0.01 --method mcallester")
    assert result == approx(0.2 + (x["c"] / 2) ** 0.5)
    x, result = explained(f"inductive {PAPER_OPTIONS} --method 4.6")
    assert (x["x"], x["W(x)"]) == approx((x["kappa"] ** 2 * x["d"], result), rel=2e-6)
    assert vcbound(f"inductive {PAPER_OPTIONS} --explain --format csv").is_refusal("--explain")


def test_every_method_shows_its_work():
    commands = [
        *(
            f"{command} {PAPER_OPTIONS} --method all"
            for command in ("inductive", "transductive", "local")
        ),
        "inductive -N 1000 -r 0 --bits 5 --method all",
        "inductive -N 1000 -r 0.1 --class boxes:2 --side both",
        "inductive -N 1000 -r 0.1 --entropy conditional:9 --mean-entropy 9 -k 1",
        "pac-bayes -N 1000 --kl 10 -r 0.2 --draws 999 -k 1",
        "compression -N 1000 --size 9 --errors 0 --stable",
        "holdout -N 100 --errors 3 --side lower",
        "difference -N 100 --only-a 3 --only-b 9",
        "difference -N 100 --only-a 3 --only-b 9 -h 1 -k 1 --disagreement 0.2",
        f"local --data {WDBC} --label diagnosis --class stumps",
        f"local -N 10000 --candidates {ROOT}/examples/models.csv",
        f"local -N 1197 --candidates {ROOT}/examples/cv_results.csv --accuracy mean_test_score",
    ]
    text = "".join(vcbound(f"{command} --explain").out for command in commands)
    assert (
        set(re.findall(r"^([\w.-]+): ", text, re.M)) == set(methods()) > {m.name for m in NUMERIC}
    )
    assert "nan" not in text.split()


def test_a_gap_needs_no_rate_where_it_does_not_depend_on_one():
    assert vcbound(
        "plan --gap 0.05 --class-size 1,100,1e4 -e 0.03 --method hoeffding --format value"
    ).out.split() == ["840", "1761", "2683"]
    rows = vcbound("plan --gap 0.05 -h 10 --growth power --family textbook").by_method
    assert (rows["vc-original"]["N"], "vapnik" in rows) == ("452957", False)
    assert (
        vcbound("plan --target 0.1 --class-size 100 --method realizable --format value").out
        == "77\n"
    )
    assert vcbound("plan --gap 0.05 -h 10 --method 4.6").is_refusal("-r", "missing")
    assert vcbound("plan --gap 0.05 -h 10").is_refusal("-r", "missing")


def test_the_star_goes_to_a_row_that_was_asked_for():
    case = "-N 1e5 -h 10 -r 0.001 --family textbook --format table"
    assert next(iter(vcbound(f"inductive {case} --format csv").by_method)) == "vapnik"
    assert re.findall(r"^\*  (\S+)", vcbound(f"inductive {case}").out, re.M) == ["devroye"]
    assert (
        "%"
        not in vcbound("plan --gap 0.05 -h 10 -r 0 --family textbook --format table").out.partition(
            "method"
        )[2]
    )


def test_a_theorem_for_no_errors_says_so():
    run = vcbound("inductive -N 1000 -h 10 -r 0.1 --method blumer --format table")
    assert "needs a rule with no training error" in " ".join(run.out.split())


def test_rates_in_tables_get_the_digits_of_bounds():
    command = "sweep -N 369 -h 3 --errors 4,5 --method vapnik --columns r1 --no-header --format"
    assert [row[0] for row in cells(vcbound(f"{command} markdown").out)] == ["0.01084", "0.01355"]
    assert vcbound(f"{command} csv").out.split() == [repr(4 / 369), repr(5 / 369)]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--booktabs --format csv", ["--booktabs", "latex"]),
        ("--bold-best", ["--bold-best", "markdown"]),
        ("--title x", ["--title"]),
        ("--x-scale log", ["--x-scale", "--plot"]),
        ("--curve ours", ["--curve", "--input"]),
    ],
)
def test_an_option_for_papers_is_never_ignored(options, words):
    assert vcbound(f"sweep {PAPER_OPTIONS} {options}").is_refusal(*words)


def test_the_help_is_grouped():
    sections = re.split(r"\n\n(?=\S.*:\n)", vcbound("local --help").out)[1:]
    assert len(sections) > 5
    assert max(len(re.findall(r"^  -", section, re.M)) for section in sections) <= 12
