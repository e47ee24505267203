"""`Method` still reads like the named tuple that versions 0.1 and 0.2 returned."""

import pytest

import vcbound_cli

METHODS = vcbound_cli.methods()


def test_the_released_fields_have_their_released_values():
    leboeuf, hoeffding, relative = METHODS["leboeuf"], METHODS["hoeffding"], METHODS["catoni-5.4"]
    assert (leboeuf.least_samples, leboeuf.most_samples, leboeuf.batch) == (1, 10**9, 2048)
    assert (leboeuf.shadow, leboeuf.tuned_on_data, leboeuf.entropy) == ("size", ("m",), "annealed")
    assert (relative.least_samples, relative.needs, relative.extras) == (3, "vc", ("level",))
    assert (leboeuf.release, hoeffding.release) == (1, 2)
    assert leboeuf.joins is None and callable(METHODS["chaining"].joins)


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_it_reads_as_a_tuple_and_as_a_dictionary(method):
    fields = method._asdict()
    assert list(fields) == list(vcbound_cli.Method._fields) and len(method) == 37
    assert method[:4] == (method.name, method.family, method.target, method.assumes)
    assert fields["formula"] == method.text.formula == method[5]


def test_replace_changes_a_copy():
    old = METHODS["vapnik"]
    new = old._replace(name="mine", least_samples=7)._replace(release=9, caveat="None.")
    assert (new.name, new.release, new.caveat, new.conditions) == ("mine", 9, "None.", ["N >= 7"])
    assert (old.name, old.release, old.caveat, old.conditions) == ("vapnik", 1, "", [])
    with pytest.raises(ValueError, match="colour"):
        old._replace(colour="red")
