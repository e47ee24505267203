"""What must hold for every method of the catalogue, over the whole range of inputs.

A new method needs no new code here. Only the comparison with the oracle needs its formula there.
"""

import json
import math
import re
from decimal import Decimal

import numpy as np
import oracle
import pytest
from conftest import NUMERIC, parse_csv, vcbound
from hypothesis import assume, given
from hypothesis import strategies as st

from vcbound_cli import bound, local_candidates, local_sample, methods

every_method = pytest.mark.parametrize("method", NUMERIC, ids=lambda method: method.name)
SLACK = 1e-12
NUMBER = r"(?<![\w.])[0-9][0-9.]*(?:e[+-][0-9]+)?"


def counts(low, high):
    spread = st.floats(0, math.log(high)).map(lambda x: min(max(round(math.exp(x)), low), high))
    return st.one_of(spread, st.integers(low, high), st.sampled_from([low, high]))


rates = st.one_of(st.integers(0, 1000).map(lambda n: n / 1000), st.floats(0, 1))
epsilons = st.one_of(
    st.floats(1e-300, 1, exclude_max=True), st.floats(-300, -0.01).map(lambda x: max(10**x, 1e-300))
)
nats = st.one_of(counts(0, 10**12), st.floats(0, 100))


def room(case):
    """The largest compression set that the errors leave room for."""
    return case["N"] - max(1, oracle.errors(case["r1"], case["N"], math.ceil))


def fits(case):
    return case.get("size", 0) <= room(case)


@st.composite
def cases(draw, method, most_samples=10**12, most_h=10**12):
    N = draw(counts(method.least_samples, min(method.most_samples, most_samples)))
    case = {"N": N, "epsilon": draw(epsilons), "r1": draw(rates)}
    if method.without_errors and draw(st.integers(0, 3)) < 3:
        case["r1"] = 0.0
    if method.needs == "kl":
        shadow = {"k": draw(counts(1, 10**6))} if method.shadow else {}
        estimated = {"draws": draw(counts(1, 10**12))} if draw(st.booleans()) else {}
        return case | {"kl": draw(nats)} | shadow | estimated
    if method.needs in ("compression", "stable"):
        more = {"stable": True} if method.needs == "stable" else {"bits": draw(nats)}
        return case | {"size": min(draw(counts(0, N)), room(case))} | more
    if method.needs == "cuts":
        classes = ["thresholds", "intervals", "stumps:30", "boxes:3"]
        return case | {"rule_class": draw(st.sampled_from(classes))}
    if method.needs == "finite" or (method.needs is None and draw(st.integers(0, 4)) == 0):
        return case | {"class_size": draw(counts(1, 10**40))}
    growth = draw(st.sampled_from(["exp", "exp", "sauer", "power"]))
    h = draw(counts(int(method.name == "lugosi"), most_h if growth != "exp" else 10**12))
    return case | {"h": h, "growth": growth}


@st.composite
def parameters(draw, method, N):
    """alpha is 1: with a far smaller one held fixed, Theorems 4.2 and 4.4 do fall as d rises."""
    values = {"alpha": 1, "zeta": 1.5, "level": 1}
    fixed = {name: values[name] for name in method.extras if name != "lambda_"}
    if "lambda_" in method.extras and draw(st.booleans()):  # Else the grid, which is paid for.
        fixed["lambda_"] = draw(counts(1, N))
    if method.shadow in ("ratio", "size", "given"):
        fixed["k"] = draw(counts(1, 10**6))
    return fixed


@every_method
@given(data=st.data())
def test_the_answer_is_a_rate_and_not_below_the_training_error(method, data):
    case = data.draw(cases(method))
    result = bound(method.name, **case)
    assert 0 <= result.bound <= 1
    if method.target in ("risk", "gibbs-risk") and case["epsilon"] <= 0.5:
        assert result.bound >= case["r1"] * (1 - 1e-15)
    if method.lower:
        both = bound(method.name, **case, side="both")
        assert 0 <= both.lower <= case["r1"] <= both.bound
        assert both.bound >= result.bound * (1 - SLACK)


@every_method
@given(data=st.data())
def test_a_harder_case_has_no_smaller_bound(method, data):
    case = data.draw(cases(method))
    case |= data.draw(parameters(method, case["N"]))
    changes = {
        size: max(case[size], data.draw(counts(0, 10**12)), min(case[size] + 1, 10**12))
        for size in ("h", "class_size", "kl", "bits", "size")
        if size in case
    }
    changes["r1"] = max(case["r1"], data.draw(rates))
    changes["epsilon"] = min(case["epsilon"], data.draw(epsilons))
    if "draws" in case:
        changes["draws"] = data.draw(counts(1, case["draws"]))
    if "size" in case:
        changes["size"] = data.draw(st.integers(case["size"], room(case)))
    if not method.monotone:  # The class tunes these bounds too, so they jump as it grows.
        changes = {"r1": changes["r1"]}
    easier = bound(method.name, **case).bound
    for name, value in changes.items():
        if fits(harder := case | {name: value}):
            assert bound(method.name, **harder).bound >= easier * (1 - SLACK), name


@pytest.mark.parametrize(
    "method", [m for m in NUMERIC if m.shadow in ("ratio", "size")], ids=lambda m: m.name
)
@given(data=st.data())
def test_tuning_does_no_harm(method, data):
    case, exact = data.draw(cases(method)), method.shadow == "ratio"
    k = data.draw(counts(1, 10**6 if exact else 100))
    tuned, fixed = bound(method.name, **case).bound, bound(method.name, **case, k=k).bound
    # The search over m promises the optimum up to N = 1000, and 0.1% of the margin beyond.
    allowance = (
        0 if exact or case["N"] <= 1000 else 1e-3 * max(fixed - case["r1"], case["N"] ** -0.5)
    )
    assert tuned <= fixed * (1 + SLACK) + allowance


def options(case):
    names = {name: f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}" for name in case}
    names |= {"lambda_": "--lambda", "rule_class": "--class"}
    return " ".join(
        names[n] if value is True else f"{names[n]} {value}" for n, value in case.items()
    )


@every_method
@given(data=st.data(), digits=st.integers(1, 15))
def test_the_printed_number_is_never_below_the_oracle(method, data, digits):
    most = 10**12 if method.most_samples == 10**12 else 10**5
    case = data.draw(cases(method, most, most_h=60))
    case |= data.draw(parameters(method, case["N"]))
    case["r1"] = round(case["r1"], 10)
    assume(fits(case))
    run = vcbound(f"sweep {options(case)} --method {method.name} --format value --digits {digits}")
    expected = oracle.upper(method.name, **case)
    assert expected - oracle.mpf("1e-50") <= oracle.mpf(run.out)
    assert oracle.mpf(run.out) <= expected * (1 + 10.0 ** (1 - digits)) * (1 + 1e-11)


@every_method
@given(data=st.data())
def test_scalars_and_arrays_agree(method, data):
    case = data.draw(cases(method))
    varied = {
        "N": counts(method.least_samples, method.most_samples),
        "r1": rates,
        "epsilon": epsilons,
    }
    varied |= {name: nats for name in ("kl", "bits") if name in case}
    varied |= {"draws": counts(1, 10**12)} if "draws" in case else {}
    columns = {name: [case[name], data.draw(values)] for name, values in varied.items()}
    if "size" in case:
        second = {name: values[1] for name, values in columns.items()}
        columns["size"] = [case["size"], data.draw(st.integers(0, room(second)))]
    together = bound(method.name, **case | columns).bound
    apart = [
        bound(method.name, **case | {n: v[i] for n, v in columns.items()}).bound for i in (0, 1)
    ]
    assert together.tolist() == pytest.approx(apart, rel=SLACK, abs=0)


@given(data=st.data())
def test_every_format_carries_the_same_numbers(data):
    method = data.draw(st.sampled_from(NUMERIC))
    command = (
        f"sweep {options(data.draw(cases(method)))} --method {method.name} --digits 8 --format"
    )
    names = ["N", "epsilon", "r1", "bound", "vapnik"]

    def printed(name):
        return vcbound(f"{command} {name} --columns {','.join(names)}").out

    def cells(row):
        return [Decimal(cell) if cell else None for cell in row.values()]

    expected = cells(parse_csv(printed("csv"))[0])
    assert None not in expected[: 4 if method.release > 1 else 5]
    assert cells(parse_csv(printed("tsv"), "\t")[0]) == expected
    assert list(json.loads(printed("jsonl"), parse_float=Decimal).values()) == expected
    assert list(json.loads(printed("json"), parse_float=Decimal)[0].values()) == expected
    assert Decimal(vcbound(f"{command} value").out) == expected[3]
    applies = vcbound(f"{command} csv").rows[0]["status"] != "not-applicable"
    for name in ("table", "markdown", "latex"):
        # People get the rate to the digits of the bounds, and a legend under the row.
        lines = [re.findall(NUMBER, line) for line in printed(name).splitlines()]
        N, epsilon, rate, *bounds = map(Decimal, next(line for line in lines if len(line) >= 3))
        assert [N, epsilon] == expected[:2]
        assert abs(rate - expected[2]) <= expected[2] * Decimal("5.0001e-8")
        is_hidden = not applies and name != "table"
        assert bounds == [cell for cell in expected[3 + is_hidden :] if cell is not None]
        assert not is_hidden or "n/a" in printed(name)


@given(data=st.data(), epsilon=epsilons)
def test_the_methods_that_need_data(data, epsilon):
    N, rng = data.draw(counts(2, 300)), np.random.default_rng(data.draw(st.integers(0, 99)))
    X, y = rng.integers(2, size=(N, 3)), np.append([0, 1], rng.integers(2, size=N - 2))
    scored = data.draw(counts(1, 10**9))
    scores = {
        "r1": data.draw(st.lists(rates, min_size=2, max_size=2)),
        "h": [0, data.draw(counts(1, 10**12))],
    }
    results = local_sample(X, y, data.draw(st.sampled_from([None, "stumps"])), epsilon=epsilon)
    results += local_candidates(scored, **scores, epsilon=epsilon)
    tested_elsewhere = {"folds", "paired", "catoni-5.2", *(m.name for m in NUMERIC)}
    assert {r.method for r in results} >= set(methods()) - tested_elsewhere
    assert all((r.r1 * (1 - 1e-15) if epsilon <= 0.5 else 0) <= r.bound <= 1 for r in results)
