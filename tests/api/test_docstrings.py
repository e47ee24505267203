"""Every public name is documented, and the examples in its docstring are true."""

import doctest
import inspect
import re

import pytest

import vcbound_cli


@pytest.mark.parametrize("name", vcbound_cli.__all__)
def test_the_docstring_is_complete_and_its_examples_run(name):
    public = getattr(vcbound_cli, name)
    text, is_function = inspect.getdoc(public), inspect.isfunction(public)
    assert public.__doc__
    if is_function:
        parameters = inspect.signature(public).parameters
        needed = {"Returns", "Examples", *(["Parameters"] if parameters else [])}
        assert needed <= set(re.findall(r"^(\w+)\n-+$", text, re.MULTILINE))
        assert [word for word in parameters if not re.search(rf"\b{word}\b", text)] == []
    if public.__module__ == "vcbound_cli.api.models":
        pytest.importorskip("sklearn")
    # An example starts with no names but the function's own, as it would for a user.
    examples = doctest.DocTestParser().get_doctest(text, {name: public}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert failed == 0
    assert attempted > 0 or not is_function
