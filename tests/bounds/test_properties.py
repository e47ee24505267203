"""What must hold for every method, kind of evidence and complexity, over the range of inputs.

A new method needs no new code here. Only the comparison with the oracle needs its formula there.
"""

import json
import re
from decimal import Decimal

import numpy as np
import oracle
import pytest
from conftest import parse_csv, vcbound
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from kinds import (
    COMBINATIONS,
    COMPLEXITIES,
    EVIDENCE,
    cases,
    counts,
    epsilons,
    nats,
    observed,
    rates,
    room,
)
from limits import any_epsilon  # noqa: F401

from vcbound_cli import (
    Case,
    bound,
    difference,
    folds,
    holdout,
    local_candidates,
    local_sample,
    methods,
    threshold,
)

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # The library's notes.

METHODS = methods()
SLACK = 1e-12
NUMBER = r"(?<![\w.])[0-9][0-9.]*(?:e[+-][0-9]+)?"


def for_each_method_and_kind(condition=lambda combination: True):
    """Run a test for each method, evidence and complexity, on the combinations that it is in."""
    groups = {}
    for combination in filter(condition, COMBINATIONS):
        for role, name in combination._asdict().items():
            groups.setdefault(f"{role}={name}", []).append(combination)
    each_group = pytest.mark.parametrize("combinations", groups.values(), ids=groups)
    # Each combination is in three groups, so a group needs fewer examples than other tests.
    fewer_examples = settings(max_examples=max(1, settings().max_examples // 2))
    return lambda test: each_group(fewer_examples(test))


def draw_case(data, combinations, max_samples=10**12):
    combination = data.draw(st.sampled_from(combinations))
    return METHODS[combination.method], data.draw(cases(combination, max_samples))


def upper(method, case):
    return bound(method.name, **case, side="upper").bound


def at_least(number):
    return number - SLACK * abs(number)


def fits(case):
    return "size" not in case or case["size"] <= room(case)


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


def test_every_input_belongs_to_a_kind_that_some_method_takes():
    assert {each.evidence for each in COMBINATIONS} == EVIDENCE.keys()
    assert {each.complexity for each in COMBINATIONS} == COMPLEXITIES.keys()
    drawn = {name for kind in (EVIDENCE | COMPLEXITIES).values() for name in kind.example}
    choices = {"m", "alpha", "zeta", "level", "lambda_", "tune_at", "shells", "base"}
    drawn |= {"rate_a", "N_b", "rate_b"}  # See test_validity_difference.py.
    assert Case.__annotations__.keys() - drawn - choices == {"N", "epsilon", "draws_epsilon"}


@for_each_method_and_kind()
@given(data=st.data())
def test_the_answer_is_in_range_and_not_below_what_was_observed(combinations, data):
    method, case = draw_case(data, combinations)
    least, one_sided = -1 if "only_a" in case else 0, upper(method, case)
    assert least <= one_sided <= 1
    if "test" not in method.target and case["epsilon"] <= 0.5:
        assert one_sided >= observed(case) - 1e-15 * abs(observed(case))
    if method.lower:
        both = bound(method.name, **case, side="both")
        assert least <= both.lower <= observed(case) <= both.bound
        assert both.bound >= at_least(one_sided)


def harder_cases(data, case):
    """Return changes to a case, each of which makes its evidence worse or its class richer."""
    changes = [{"epsilon": min(case["epsilon"], data.draw(epsilons))}]
    for name in ("h", "class_size", "kl", "bits", "nats"):
        if name in case:
            larger = data.draw(counts(0, 60 if "growth" in case else 10**12))
            changes.append({name: max(case[name], larger, min(case[name] + 1, 10**12))})
    ranges = {
        "r1": lambda x: rates.map(lambda rate: max(x, rate)),
        "errors": lambda x: st.integers(x, case["N"]),
        "draws": lambda x: counts(1, x),
        "disagreement": lambda x: rates.map(lambda rate: max(x, rate)),
        "size": lambda x: st.integers(x, room(case)),
        "prior_mass": lambda x: epsilons.map(lambda mass: min(x, mass)),
    }
    changes += [{name: data.draw(ranges[name](case[name]))} for name in ranges if name in case]
    if "entropy" in case:
        kind, entropy = case["entropy"].split(":")
        changes.append({"entropy": f"{kind}:{max(float(entropy), data.draw(nats))}"})
    if "only_a" in case:
        moved = data.draw(st.integers(0, case["only_b"]))
        changes.append({"only_a": case["only_a"] + moved, "only_b": case["only_b"] - moved})
    return [change for change in changes if fits(case | change)]


def has_a_far_lower_mean(case):
    """(d + e)^2/(4e), of Theorems 4.6 and 4.7, falls as both d and e grow, as long as d > 3e."""
    nats = -np.log(case["epsilon"])
    return float(case["entropy"].split(":")[1]) + nats > 3 * (case["mean_entropy"] + nats)


@pytest.mark.slow
@for_each_method_and_kind()
@given(data=st.data())
def test_a_harder_case_has_no_smaller_bound(combinations, data):
    method, case = draw_case(data, combinations)
    case |= data.draw(parameters(method, case["N"]))
    easier = upper(method, case)
    for change in harder_cases(data, case):
        if method.name == "gaffke" and "r1" in change:
            continue  # It is wider at a rate that no count gives than at the next count.
        if "mean_entropy" in case and "epsilon" in change and has_a_far_lower_mean(case):
            continue
        # Where the class also tunes a bound, the bound can jump as the class or epsilon changes.
        if method.monotone or change.keys() <= {"r1", "errors"}:
            assert upper(method, case | change) >= at_least(easier), change


def tunes_its_shadow_sample(combination):
    is_given = "k" in COMPLEXITIES[combination.complexity].example
    return METHODS[combination.method].shadow in ("ratio", "size") and not is_given


@pytest.mark.slow
@for_each_method_and_kind(tunes_its_shadow_sample)
@given(data=st.data())
def test_tuning_does_no_harm(combinations, data):
    method, case = draw_case(data, combinations)
    exact = method.shadow == "ratio"
    k = data.draw(counts(1, 10**6 if exact else 100))
    tuned, fixed = upper(method, case), upper(method, case | {"k": k})
    # The search over m promises the optimum up to N = 1000, and 0.1% of the margin beyond.
    margin = max(fixed - observed(case), case["N"] ** -0.5)
    assert at_least(tuned) <= fixed + (0 if exact or case["N"] <= 1000 else 1e-3 * margin)


def options(case):
    names = {name: f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}" for name in case}
    names |= {"lambda_": "--lambda", "rule_class": "--class"}
    return " ".join(
        names[n] if value is True else f"{names[n]} {value}" for n, value in case.items()
    )


def has_options(combination):
    return combination.complexity != "own-growth"


def from_oracle(method, case):
    """Return the exact bound, and the size of the terms that cancel in a difference."""
    if "only_a" in case:
        # These two map a bound between 0 and 1 back, and Gaffke's is promised to 1e-9.
        size = {"anytime": 1, "gaffke": 100}.get(method.name)
        size = size or (case["only_a"] + case["only_b"]) / case["N"]
        return oracle.difference(method.name, **case), size
    inputs = {name: value for name, value in case.items() if name != "errors"}
    return oracle.upper(method.name, **inputs | {"r1": observed(case)}), method.name in (
        "f1",
        "auc",
    )


@pytest.mark.slow
@for_each_method_and_kind(has_options)
@given(data=st.data(), digits=st.integers(1, 15))
def test_the_printed_number_is_never_below_the_oracle(combinations, data, digits):
    combination = data.draw(st.sampled_from(combinations))
    method = METHODS[combination.method]
    # The oracle sums exact tails term by term.
    most = 10**12 if method.max_samples == 10**12 else 10**5
    case = data.draw(cases(combination, 40 if method.name in ("gaffke", "auc") else most))
    case |= data.draw(parameters(method, case["N"]))
    if "r1" in case:
        case["r1"] = round(case["r1"], 10)
    assume(fits(case))
    run = vcbound(
        f"sweep {options(case)} --method {method.name} --side upper --columns bound --no-header",
        *("--format", "csv", "--digits", digits),
    )
    assert run.status == 0, run.err
    expected, cancelled = from_oracle(method, case)
    allowed = abs(expected) * 10.0 ** (1 - digits) + 2e-11 * max(abs(expected), cancelled)
    assert -1e-50 <= oracle.mpf(run.out) - expected <= allowed + 1e-299


@pytest.mark.slow
@for_each_method_and_kind()
@given(data=st.data())
def test_scalars_and_arrays_agree(combinations, data):
    combination = data.draw(st.sampled_from(combinations))
    method, first, second = (
        METHODS[combination.method],
        *(data.draw(cases(combination)) for _ in range(2)),
    )
    # Only numbers can differ within one call.
    varied = [name for name, value in first.items() if type(value) in (int, float)]
    second = first | {name: second[name] for name in varied}
    together = upper(method, first | {name: [first[name], second[name]] for name in varied})
    apart = [upper(method, first), upper(method, second)]
    assert together.tolist() == pytest.approx(apart, rel=SLACK, abs=0)


def printer(method, case, columns):
    command = f"sweep {options(case)} --method {method.name} --digits 8 --columns {columns}"
    return lambda name: vcbound(f"{command} --format {name}").out


def cells(row):
    return [Decimal(cell) if cell else None for cell in row.values()]


@pytest.mark.slow
@pytest.mark.parametrize("evidence", EVIDENCE)
@given(data=st.data())
def test_every_format_for_programs_carries_the_same_numbers(evidence, data):
    combinations = [
        each for each in COMBINATIONS if each.evidence == evidence and has_options(each)
    ]
    method, case = draw_case(data, combinations)
    shown = "difference" if "only_a" in case else "r1"
    printed = printer(method, case, f"N,epsilon,{shown},bound")
    expected = cells(parse_csv(printed("csv"))[0])
    assert None not in expected
    assert cells(parse_csv(printed("tsv"), "\t")[0]) == expected
    assert list(json.loads(printed("jsonl"), parse_float=Decimal).values()) == expected
    assert list(json.loads(printed("json"), parse_float=Decimal)[0].values()) == expected
    value = vcbound(f"sweep {options(case)} --method {method.name} --digits 8 --format value")
    assert Decimal(value.out.split()[-1]) == expected[3]


@given(data=st.data())
def test_every_format_for_people_carries_the_same_numbers(data):
    combinations = [each for each in COMBINATIONS if each.evidence == "rate" and has_options(each)]
    method, case = draw_case(data, combinations)
    case["epsilon"] = float(f"{min(case['epsilon'], 0.99):.2g}")  # A wider table would be split.
    printed = printer(method, case, "N,epsilon,r1,bound,vapnik")
    expected = cells(parse_csv(printed("csv"))[0])
    applies = bound(method.name, **case).status != "not-applicable"
    for name in ("table", "markdown", "latex"):
        # People get the rate to the digits of the bounds, and a legend under the row.
        lines = [re.findall(NUMBER, line) for line in printed(name).splitlines()]
        N, epsilon, rate, *bounds = map(Decimal, next(line for line in lines if len(line) >= 3))
        assert [N, epsilon] == expected[:2]
        assert abs(rate - expected[2]) <= expected[2] * Decimal("5.0001e-8")
        is_hidden = not applies and name != "table"
        assert bounds == [cell for cell in expected[3 + is_hidden :] if cell is not None]
        assert not is_hidden or "n/a" in printed(name)


@pytest.mark.slow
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
    asked = {"epsilon": epsilon, "despite": "r1"}  # Few of these rates are a count's.
    results += local_candidates(scored, **scores, **asked)
    results += [folds(max(scored, 2), r1=[scores["r1"]], **asked)]
    results += local_candidates(scored, r1=scores["r1"], fold_size=scored, **asked)
    results += holdout(X, y, epsilon=epsilon, metric="error,balanced-accuracy")
    # Enough examples, and classes far enough apart, to prove some threshold at any epsilon.
    truth = np.arange(4000) % 2
    ranked = 0.4 * truth + 0.6 * rng.random(truth.size)
    for metric in ("fnr", "fdr"):
        results += threshold(ranked, truth, metric=metric, target=0.9, epsilon=epsilon)
    # These bound no rate, or need a fit. See test_validity_difference.py, cli/ and models/.
    elsewhere = {"unpaired", "holm", "shortlist", *(each.method for each in COMBINATIONS)}
    assert {r.method for r in results} >= METHODS.keys() - elsewhere
    assert all((r.r1 * (1 - 1e-15) if epsilon <= 0.5 else 0) <= r.bound <= 1 for r in results)
    (pair,) = difference(X[:, :2], y, epsilon=epsilon)
    errors_a, errors_b = (X[:, :2] != y[:, None]).sum(axis=0)
    assert -1 <= pair.lower <= (errors_a - errors_b) / N <= pair.bound <= 1
