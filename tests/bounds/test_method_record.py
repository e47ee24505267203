"""What a program can read from a method."""

import vcbound_cli


def test_a_field_is_read_flat_or_through_its_group():
    method = vcbound_cli.methods()["catoni-5.4"]
    assert (method.derived, method.needs, method.extras) == (False, "vc", ("level",))
    grouped = method.text.formula, method.scope.needs, method.tuning.extras
    assert grouped == (method.formula, "vc", ("level",))


def test_a_method_whose_proof_is_only_ours_is_marked_as_derived():
    for method in vcbound_cli.methods().values():
        if method.source.startswith("proof in docs") or not method.cites:
            assert method.origin == "derived", method
