"""A fixture for the tests that take the mathematics to the limits of its inputs."""

import pytest


@pytest.fixture(autouse=True, scope="module")
def any_epsilon():
    """Let a module that imports this give, one at a time, the epsilons that a range can reach."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("vcbound_cli.inputs.quantities.MAX_SINGLE_EPSILON", 1)
        yield
