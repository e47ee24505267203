"""Shortcuts in a search change no answer."""

import numpy as np
import pytest

import vcbound_cli
from vcbound_cli.bounds.catalogue import METHODS
from vcbound_cli.inputs.sources import Arrays
from vcbound_cli.problem import make_problem


def random_cases(count):
    rng = np.random.default_rng(0)
    N = np.rint(10 ** rng.uniform(0, 6, count)).astype(int)
    rates = rng.choice([0, 0.01, 0.2, 0.5, 0.9, 1], count)
    epsilon = rng.choice([1e-30, 0.01, 0.5], count)
    return {"N": N, "r1": rates, "h": rng.choice([0, 1, 3, 10, 300], count), "epsilon": epsilon}


@pytest.mark.parametrize("name", ["leboeuf", "blum-langford"])
def test_a_bound_is_never_ruled_out_at_its_own_value(name):
    problem, method = make_problem(Arrays(random_cases(400)).flat), METHODS[name]
    bound = method.upper(problem)[0].bound
    assert method.tuning.meets(problem, bound).all()
    assert not method.tuning.meets(problem, bound - 1e-9)[bound > 1e-9].any()


@pytest.mark.parametrize(
    "names", [["ghost-moment", "leboeuf"], ["leboeuf", "catoni-4.6"], ["chernoff", "blum-langford"]]
)
def test_best_is_the_least_of_the_whole_table(names):
    cases = random_cases(200)
    table = np.array([row.bound for row in vcbound_cli.compare(methods=names, **cases)])
    (best,) = vcbound_cli.compare(methods=names, best=True, **cases)
    assert best.bound.tolist() == table.min(axis=0).tolist()
    assert best.method.tolist() == [names[i] for i in table.argmin(axis=0)]
    assert set(best.choice) == {"post-hoc"}


@pytest.mark.parametrize("name", ["two-ghost", "probe-chaining"])
@pytest.mark.parametrize(("unknown", "case"), [("N", {"h": 3}), ("h", {"N": 20000})])
@pytest.mark.parametrize("r1", [0, 0.002, 0.2])
def test_a_plan_for_a_bound_that_is_not_monotone(name, unknown, case, r1):
    """The goals are the bound's values next to its jumps, where a bisection goes wrong."""
    values = np.arange(1, 7000) if unknown == "N" else np.arange(1500, -1, -1)
    bounds = vcbound_cli.bound(name, r1=r1, **case, **{unknown: values}).bound
    jumps = np.flatnonzero((np.diff(bounds) > 0) & (bounds[:-1] < 0.9))
    goals = np.append(bounds[jumps[:: len(jumps) // 12 + 1]], bounds[-100])
    found = getattr(vcbound_cli.plan(unknown, name, target=goals, r1=r1, **case), unknown)
    assert found.tolist() == [values[np.argmax(bounds <= goal)] for goal in goals]
