"""The fields of a method's groups can be read from the method itself."""

import copy

import pytest

import vcbound_cli


def test_a_field_of_each_group_is_read_flat():
    method = copy.copy(vcbound_cli.methods()["catoni-5.4"])
    assert (method.derived, method.needs, method.extras) == (False, "vc", ("level",))
    assert method.formula == method.text.formula
    with pytest.raises(AttributeError, match="colour"):
        method.colour  # noqa: B018
