"""The help and the messages, as a newcomer meets them."""

import re

import pytest
from conftest import PAPER_OPTIONS, ROOT, vcbound

from vcbound_cli.cli.main import group

DIGITS = ROOT / "examples" / "digits.csv"


@pytest.mark.parametrize("command", group.list_commands(None))
def test_the_help_opens_with_examples(command):
    usage, summary, examples, *_ = vcbound(f"{command} --help").out.split("\n\n")
    assert usage.startswith("Usage")
    assert summary.count("\n") < 3
    assert examples.lstrip().startswith("Example")


@pytest.mark.parametrize("command", group.list_commands(None)[:-1])
def test_the_help_fits_a_page_and_the_rest_is_grouped(command):
    page, whole = (vcbound(f"{command} {flag}").out for flag in ("--help", "--help-all"))
    assert len(page.splitlines()) <= 60
    assert "  --help-all  " in page
    options = (p for p in group.get_command(None, command).params if p.param_type_name == "option")
    listed = re.findall(r"^  (-[\w-]+)", whole[page.index("Common options:") :], re.MULTILINE)
    assert sorted(listed) == sorted(["--help", *(p.opts[0] for p in options if not p.hidden)])
    assert whole.startswith(page.partition("Common options:")[0])


def test_rare_options_are_only_in_the_whole_help():
    page, whole = (vcbound(f"holdout {flag}").out for flag in ("--help", "--help-all"))
    assert all(f"  {flag} " in page for flag in ("--errors", "--label", "--format"))
    for flag in ("--bits", "--delta", "--booktabs"):
        assert (f"  {flag} " in page, f"  {flag} " in whole) == (False, True)
    assert len(re.findall(r"^\w.*:$", whole, re.MULTILINE)) > 5


@pytest.mark.parametrize("typed, other", [("--models", "--features"), ("--features", "--models")])
def test_an_error_names_the_option_as_it_was_typed(typed, other):
    run = vcbound(f"difference --label truth {typed} svm --predictions", DIGITS)
    assert run.is_refusal(typed)
    assert other not in run.err


@pytest.mark.parametrize("options, flag", [("-n 0", "-n '0'"), ("-N 9 --delta 7", "--delta '7'")])
def test_an_error_names_an_alias_as_it_was_typed(options, flag):
    assert vcbound(f"holdout --errors 0 {options}").is_refusal(flag)


def test_a_plan_with_no_class_points_to_a_test_set():
    assert vcbound("plan --target 0.05 -r 0.02").is_refusal("--class", "--true-risk")


def test_a_table_explains_the_papers_figure_for_theorem_4_7():
    table = vcbound(f"inductive {PAPER_OPTIONS} --method 4.7 --format table").out
    assert table.count("0.4592") == 2
    assert "0.445" in table


def test_a_candidates_score_is_a_test_error():
    table = vcbound("local -N 100 --candidates - --format table", stdin="name,errors\na,3\nb,9\n")
    assert "test error = 0.03" in " ".join(table.out.split())
    assert "training" not in table.out


@pytest.mark.parametrize(
    "line",
    [
        "pac-bayes -N 99 --kl 3 -r 0 --method vapnik",
        "compression -N 9 --size 1 -r 0 --method occam",
    ],
)
def test_an_error_offers_no_option_that_the_command_lacks(line):
    run = vcbound(line)
    assert run.is_refusal("--method", "vcbound methods")
    assert re.findall(r"--[\w-]+", run.err) == ["--method"]
