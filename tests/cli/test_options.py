"""Every option is used, refused or remarked on, and the help describes it."""

import pytest
from conftest import PAPER_OPTIONS, vcbound
from pytest import approx


@pytest.mark.parametrize("command", ["inductive", "sweep"])
@pytest.mark.parametrize(
    ("options", "idle"),
    [
        ("-k 4 --side both", "-k/--shadow-ratio: has no effect on ghost-moment"),
        ("--tune-at 0.1 --method vapnik", "--tune-at: has no effect on vapnik"),
        ("--tune-at 0.1 --method leboeuf -k 4", "--tune-at: has no effect on leboeuf"),
        ("--tune-at 0.1 --method leboeuf", None),
        ("--tune-at 0.1 --method vapnik,4.6 --best", None),
    ],
)
def test_an_idle_option_draws_a_note(command, options, idle):
    run = vcbound(f"{command} {PAPER_OPTIONS} {options}")
    assert (run.status, run.err) == (0, f"vcbound: note: {idle}\n" if idle else "")


def test_two_spellings_of_epsilon():
    case = "holdout -N 100 --errors 0 --format value"
    for options in ("--delta 0.05 --epsilon=0.01", "-e0.1 --delta 0.01"):
        assert vcbound(f"{case} {options}").is_refusal("--delta", "differs from", "only one")
    for options in ("--delta 1% -e 0.01", "-e 0.5 -e 0.01", "--delta 0.01"):
        assert float(vcbound(f"{case} {options}").out) == approx(1 - 0.01**0.01)


def test_messages_speak_of_what_the_command_takes():
    for command in ("holdout", "methods"):
        run = vcbound(f"{command} -h")
        assert run.is_refusal("--help") and "VC" not in run.err
    run = vcbound("plan -h 1 -r 0")
    assert run.is_refusal("missing", "--gap") and "both" not in run.err
    assert "compinit" in vcbound("completion --help").out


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
