import sys

import numpy as np
import pytest
from conftest import PAPER_OPTIONS, WDBC, vcbound
from matplotlib.figure import Figure

OVER_K = f"sweep {PAPER_OPTIONS} -k 1:40:1 --method 4.6"


@pytest.fixture
def panels(monkeypatch, tmp_path):
    """Run a command, and return the axes of the figure that it saved."""
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: (figures.append(f), save(f, *a, **k)))

    def run(command, **more):
        assert vcbound(f"{command} --plot", tmp_path / "figure.svg", **more).rows
        return figures[-1].axes

    return run


def lines(axes):
    return {line.get_label(): line for line in axes.lines}


def test_a_sweep_over_k(panels):
    (axes,) = panels(OVER_K)
    drawn = lines(axes)
    assert list(drawn) == ["catoni-4.6", "vapnik", "optimum", "1/2: a coin toss"]
    assert drawn["optimum"].get_xydata().tolist() == [[18, pytest.approx(0.421247, abs=5e-7)]]
    assert np.isnan(drawn["catoni-4.6"].get_ydata()).tolist() == [True] + [False] * 39
    assert axes.get_xscale() == "linear"


def test_a_second_variable_makes_panels(panels):
    figure = panels("sweep -N 1e3:1e6:log9 -h 5,10 -r 0.1 --method published")
    assert [(a.get_title(), a.get_xscale()) for a in figure] == [
        ("$h$ = 5", "log"),
        ("$h$ = 10", "log"),
    ]
    looks = [(line.get_marker(), line.get_linestyle()) for line in figure[0].lines]
    assert len(set(looks)) == len(looks) > 8  # No two differ by colour alone.


def test_the_default_figure_has_four_curves_and_may_have_the_floor(panels):
    command = "sweep -N 1e3,1e4,1e6 -h 10 -e 0.01 -r 0.2"
    drawn = lines(panels(command)[0])
    expected = {"claim": 0.367728, "best of Catoni": 0.421247, "best other published": 0.398305}
    assert list(drawn) == [*expected, "vapnik", "1/2: a coin toss"]
    assert {x: drawn[x].get_ydata()[0] for x in expected} == pytest.approx(expected, abs=1e-4)
    (axes,) = panels(f"{command} --floor --y-axis margin")
    assert axes.get_yscale() == "log"
    assert lines(axes)["vapnik"].get_ydata()[0] == pytest.approx(0.610364 - 0.2, abs=1e-6)
    (shade,) = axes.collections
    assert shade.get_paths()[0].vertices[:, 1].max() == pytest.approx(0.292567 - 0.2, abs=1e-6)


def test_other_figures(panels):
    (axes,) = panels("plan --target 0.25,0.3 -h 10 -e 0.01 -r 0.2 --method 4.6")
    assert lines(axes)["catoni-4.6"].get_ydata()[0] == 19987
    assert lines(axes)["vapnik"].get_ydata()[0] == 42597
    left, _ = panels(f"entropy --data {WDBC} --label diagnosis --class stumps --draws 20")
    assert lines(left)["local VC entropy"].get_ydata()[-1] == pytest.approx(np.log(30264))
    (axes,) = panels("sweep --input - -h 3 -r 0 --method 4.6", stdin="N\n900\n500\n")
    assert lines(axes)["catoni-4.6"].get_xdata().tolist() == [500, 900]
    (axes,) = panels("sweep -N 999 --class-size 1,2^10 -r 0.1 --side both")
    assert lines(axes)["occam"].get_xdata().tolist() == [0, 10]


@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<?xml"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_a_figure_is_the_same_each_time(tmp_path, kind, start):
    paths = [tmp_path / f"{name}.{kind}" for name in "ab"]
    assert [vcbound(f"{OVER_K} --plot", path).status for path in paths] == [0, 0]
    assert paths[0].read_bytes() == paths[1].read_bytes()
    assert paths[0].read_bytes().startswith(start)


def test_refusals_come_before_any_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert vcbound(f"{OVER_K} --plot a.gif").is_refusal("--plot", ".svg")
    assert vcbound(f"sweep {PAPER_OPTIONS} --plot a.svg").is_refusal("--plot", "vary")
    assert vcbound("sweep -N 1:99:1 -h 1:20:1 -r 0 --plot a.svg").is_refusal("--plot", "panels")
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    run = vcbound(f"{OVER_K} --plot a.svg")
    assert (run.status, run.out, list(tmp_path.iterdir())) == (1, "", [])
    assert "pip install '.[plot]'" in run.err


def test_a_figure_for_a_paper(panels):
    command = "sweep --input - -h 3 -r 0 --method 4.6 --curve _$my$"
    (axes,) = panels(f"{command} --title=$x^$", stdin="N,_$my$\n500,0.2\n1000,0.1\n2000,0.05\n")
    assert lines(axes)[r" _\$my\$"].get_ydata().tolist() == [0.2, 0.1, 0.05]
    assert (axes.get_xscale(), axes.figure.texts[0].get_text()) == ("log", r"\$x^\$")
    even = "N,_$my$\n500,0.2\n2000,0.1\n3500,0.05\n"
    assert panels(command, stdin=even)[0].get_xscale() == "linear"
    (axes,) = panels(f"{command} --x-scale log --y-scale log", stdin=even)
    assert (axes.get_xscale(), axes.get_yscale()) == ("log", "log")
