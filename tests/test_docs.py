"""The docs show what the product does today."""

import doctest
import inspect
import re
import runpy

import pytest
from conftest import ROOT, vcbound

import vcbound_cli
from vcbound_cli.cli.main import group

refresh = runpy.run_path(str(ROOT / "docs" / "refresh.py"))
every_page = pytest.mark.parametrize(
    "page", refresh["PAGES"], ids=lambda page: str(page.relative_to(ROOT))
)


def text_of(*names):
    return "".join((ROOT / name).read_text("utf-8") for name in names)


@pytest.mark.slow
@every_page
def test_the_output_shown_is_the_output_given(page, tmp_path):
    text = page.read_text("utf-8")
    assert refresh["refreshed"](text, tmp_path) == text, "run make docs"
    assert 'Traceback (most recent call last):\n  File "' not in text


def test_the_python_examples():
    page = doctest.testfile(str(ROOT / "docs/reference/library.md"), module_relative=False)
    assert page.failed == 0 < page.attempted


@every_page
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_nothing_is_left_out():
    pages = [page.relative_to(ROOT / "docs") for page in ROOT.glob("docs/*/*.md")]
    expected = {
        "reference/commands.md": [f"## {c}\n" for c in group.list_commands(None)],
        "reference/methods.md": [f"| `{name}` |" for name in vcbound_cli.methods()],
        "reference/library.md": [f"`{name}" for name in vcbound_cli.__all__],
        "README.md": [f"({page.as_posix()})" for page in pages],
    }
    for page, items in expected.items():
        text = text_of(f"docs/{page}")
        assert [item for item in items if item not in text] == [], page


def test_the_library_page_lists_every_parameter():
    shown = re.findall(r"`(\w+)\(([\w*, ]*)\)`", text_of("docs/reference/library.md"))
    assert len(shown) > 10
    for name, parameters in shown:
        actual = inspect.signature(getattr(vcbound_cli, name)).parameters
        assert re.findall(r"\w+", parameters) == list(actual), name


def test_the_tests_that_the_docs_name_exist():
    patterns = re.findall(r"`(\w+/test_[\w*]+\.py)`", text_of("docs/reference/accuracy.md"))
    assert patterns
    assert [pattern for pattern in patterns if not any(ROOT.glob(f"tests/{pattern}"))] == []


def test_the_headline_figures():
    row = r"^\| `(\S+)` \|.*\| (\w+) \| ([0-9.]+) \| ([0-9.]+) \| ([0-9]+) \|$"
    rows = re.findall(row, text_of("README.md"), re.MULTILINE)
    assert len(rows) == 6
    floors = re.search(
        r"the floor \|.* ([0-9.]+) \| ([0-9.]+) \| \|", text_of("README.md")
    ).groups()
    for N, digits, floor in zip(("1000", "1e6"), (4, 5), floors, strict=True):
        case = f"inductive -N {N} -h 10 -e 0.01 -r 0.2 --method vapnik --floor --digits {digits}"
        assert vcbound(case).rows[0]["floor"] == floor
    for method, assumption, at_thousand, at_million, N in rows:
        case = f"-h 10 -e 0.01 -r 0.2 --method {method} --format value"
        assert vcbound_cli.methods()[method].assumes == assumption
        assert float(vcbound(f"inductive -N 1000 {case} --digits 4").out) == float(at_thousand)
        assert float(vcbound(f"inductive -N 1e6 {case} --digits 5").out) == float(at_million)
        assert vcbound(f"plan --target 0.25 {case}").out == f"{N}\n"
