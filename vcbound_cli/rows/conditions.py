"""The one list of conditions that tables, certificates, JSON and the library draw on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..bounds.catalogue import METHODS
from ..bounds.method import TARGETS
from ..evidence.base import Evidence
from ..remarks import Condition, shown_everywhere, shown_in_tables
from .results import Results

_SAMPLING = {
    "iid": Condition("iid", "The {units} were drawn independently, from one distribution."),
    "independent": Condition(
        "independent",
        "The {units} were drawn independently; each may have its own distribution, and the bound "
        "is then about their average.",
    ),
}
_FIXED_TEST = shown_in_tables(
    "fixed-test",
    "The {units} must be independent draws from one distribution, and their number fixed before "
    "any look at the results{otherwise}.",
)
_GROWING_TEST = shown_in_tables(
    "growing-test", "The {units} must be independent draws from one distribution{otherwise}."
)
_WITHOUT_OPTIONS = {"holm", "unpaired", "shortlist"}  # Their commands have no --anytime.
_CAUTION = shown_everywhere("caution", "{text}")
_DERIVED = shown_in_tables("derived", "Derived for this project and not peer reviewed: {methods}.")
_NO_SHIFT = Condition(
    "no-shift", "New data come from the same source as these examples. No bound covers a shift."
)
# The key of a condition, and the keys of those that say all that it does. One of them is enough.
_SAID_BY = {
    "iid": {"fixed-test", "growing-test", "independent-scores", "settled-before-fit"},
    "fixed-class": {"model-fixed", "network-fixed"},
    "features": {"features-untouched", "features-selected"},
    "training-examples": {"not-resampled"},
    "caveat-occam": {"fixed-rules", "fixed-code"},
    "caveat-paired": {"named-before", "all-pairs"},
    **{
        f"caveat-{name}": {"target-gibbs-risk", "target-gibbs-test-error"}
        for name in ("maurer", "mcallester", "thiemann", "catoni-2007", "catoni-2.5")
    },
}


def methods_relied_on(rows: Results) -> list[str]:
    """Return the rows' methods, and then the other contenders of any claim among the rows."""
    contenders = dict.fromkeys(rows.detail("contenders", object).tolist())
    names = [*rows.method.tolist(), *(name for text in contenders for name in text.split(","))]
    return list(filter(None, dict.fromkeys(names)))


def _of_methods(rows: Results, evidence: type[Evidence]) -> Iterator[Condition]:
    seen = type(rows.batch[0].evidence)
    methods = [METHODS[name].form_for(seen) for name in methods_relied_on(rows)]
    units = "clusters" if evidence.is_clustered else "examples"
    if evidence.is_holdout and not any(TARGETS[m.target].is_on_test_set for m in methods):
        # How a test set must have been gathered, and the options that relax each demand.
        is_fixed = set(rows.method.tolist()) != {"anytime"}
        relaxes = {"--cluster": not evidence.is_clustered, "--anytime": is_fixed}
        options = " and ".join(option for option, applies in relaxes.items() if applies)
        has_options = options and _WITHOUT_OPTIONS.isdisjoint(rows.method.tolist())
        otherwise = f"; otherwise see {options}" if has_options else ""
        yield (_FIXED_TEST if is_fixed else _GROWING_TEST).about(units=units, otherwise=otherwise)
    for method in methods:
        name = method.name
        # A caution on the rows may already say what the catalogue does, and a test set's own
        # conditions say what occam's caveat does.
        is_said = any(caution[:60] in method.caveat for caution in rows.cautions)
        if method.caveat and not (is_said or (evidence.is_holdout and name == "occam")):
            yield Condition(f"caveat-{name}", f"{name}: {method.caveat}")
        if method.notice:
            yield shown_in_tables(f"notice-{name}", method.notice)
    if derived := ", ".join(method.name for method in methods if method.derived):
        yield _DERIVED.about(methods=derived)
    # "iid" sorts first, and is the stronger assumption.
    yield _SAMPLING[min(method.assumes for method in methods)].about(units=units)


def every_condition(
    rows: Results, evidence: type[Evidence], others: Sequence[Condition] = ()
) -> list[Condition]:
    """Return everything that the rows rest on, though one condition may repeat another.

    The evidence, the complexity, the target and the methods each add theirs. `others` are those of
    the reader and the command.
    """
    conditions = [*others, *(_CAUTION.about(text=text) for text in rows.cautions)]
    for problem in rows.problems():
        conditions += evidence.conditions(problem.complexity, rows.details)
    for target in dict.fromkeys(rows.target.tolist()):
        if note := TARGETS[target].note:
            conditions.append(shown_in_tables(f"target-{target}", note))
    return [*conditions, *_of_methods(rows, evidence), _NO_SHIFT]


def said_once(conditions: Sequence[Condition]) -> list[Condition]:
    """Leave out each condition that another of them says as well."""
    keys = {condition.key for condition in conditions}
    first_of_each: dict[str, Condition] = {}
    for condition in conditions:
        if keys.isdisjoint(_SAID_BY.get(condition.key, ())):
            first_of_each.setdefault(condition.text, condition)
    return list(first_of_each.values())
