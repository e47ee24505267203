"""Which methods a default list runs, and which can be the base of local-vc."""

import pytest

import vcbound_cli


@pytest.mark.parametrize(
    ("family", "name"),
    [
        ("inductive", "probe-chaining"),
        ("transductive", "probe-chaining-test"),
        ("relative", "probe-chaining-test"),
    ],
)
def test_probe_chaining_joins_from_500_examples_a_dimension(family, name):
    def listed(**case):
        return name in [row.method for row in vcbound_cli.compare(family, r1=0.2, **case)]

    assert [listed(N=N, h=10) for N in (4999, 5000)] == [False, True]
    assert [listed(N=N, class_size=10**6) for N in (499, 500)] == [False, True]


def test_two_ghost_is_always_listed_but_is_not_published():
    case = {"N": 50, "h": 10, "r1": 0.2}
    assert "two-ghost" in [row.method for row in vcbound_cli.compare(**case)]
    published = vcbound_cli.compare(methods=["published"], **case)
    assert "two-ghost" not in [row.method for row in published]


@pytest.mark.parametrize("base", ["two-ghost", "probe-chaining"])
def test_a_base_of_local_vc(base):
    case = {"N": 10**5, "r1": 0.1}
    local = vcbound_cli.bound("local-vc", h=50, shells=[(0.3, 2)], base=base, epsilon=0.02, **case)
    inner = vcbound_cli.bound(base, h=2, epsilon=0.01, **case)
    assert local.bound == pytest.approx(inner.bound, rel=1e-12)
