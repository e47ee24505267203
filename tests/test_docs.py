"""The docs show what the product does today."""

import doctest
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
    expected = {
        text_of("docs/reference/commands.md"): [
            f"$ vcbound {c} --help" for c in group.list_commands(None)
        ],
        text_of("docs/reference/methods.md"): list(vcbound_cli.methods()),
        text_of("docs/reference/library.md"): [f"`{name}" for name in vcbound_cli.__all__],
        text_of("README.md"): [f"(docs/{page.name})" for page in ROOT.glob("docs/*.md")],
    }
    for text, items in expected.items():
        assert [item for item in items if item not in text] == []


def test_the_headline_figures():
    rows = re.findall(r"^\| `(\S+)` \|.*\| ([0-9.]+) \| ([0-9]+) \|$", text_of("README.md"), re.M)
    assert len(rows) == 4
    for method, bound, N in rows:
        case = f"-h 10 -e 0.01 -r 0.2 --method {method} --format value"
        assert vcbound(f"inductive -N 1000 {case} --digits 4").out == f"{bound}\n"
        assert vcbound(f"plan --target 0.25 {case}").out == f"{N}\n"
