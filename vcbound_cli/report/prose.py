"""The sentences around a table of bounds, for a reader who has not seen the papers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from decimal import ROUND_FLOOR, Context, Decimal
from fractions import Fraction

import numpy as np

from ..bounds.catalogue import METHODS
from ..bounds.method import RISK, TARGETS, TEST_ERROR
from ..bounds.question import Question
from ..numerics.rounding import error_counts
from ..remarks import Prominence
from ..rows.answer import BoundAnswer
from ..rows.columns import COLUMNS, Column, columns, constant
from ..rows.results import NOT_APPLICABLE, POST_HOC, VACUOUS, WEAK, Results
from ..rows.schema import RowSchema

_FLOOR = (
    "floor: no bound that holds for every such class and distribution can be lower. It limits "
    "bounds, and says nothing of your own risk, which may be far lower. No bound need reach it: "
    "the distance to it is the most that a better theorem could gain. It is derived for this "
    "project and not peer reviewed."
)
_BELOW_FLOOR = (
    "Cells of {names} lie below the floor, which --floor shows. No valid bound does, if it depends "
    "only on N, epsilon, the complexity and the errors, is not randomised, does not fall as the "
    "errors rise, and holds for all rules at once, for every iid law and every class of that "
    "complexity. A valid bound may lie there if it is for one learner's rule or one particular "
    "class; assumes a perfect rule, low noise or a margin; uses more of the data or the rule; is "
    "on a test error, an excess risk or an expectation; or fails with more than epsilon in all."
)
_CONTENDERS = (
    "The bound is the least of the bounds by {names}. These were chosen without a look at the "
    "errors and share epsilon equally, so it can be a little above a method's own bound."
)
_ERRATUM = (
    "catoni-4.7: for its example the paper prints 0.445 where this gives 0.4592, because it counts "
    "the labellings of N points and its proof needs those of 2N."
)


def same(rows: Results, title: str) -> str | None:
    """Return a column's cell if all the rows share it."""
    return constant(COLUMNS[title], rows)


def limits(rows: Results, digits: int, sides: Iterable[Column[Results]] = ()) -> str:
    """Return the first row's limits in words, such as "at most 0.07"."""
    first = rows.take(slice(1))
    lower, bound = (side.cells(first, digits)[0] for side in sides or columns("lower bound"))
    if lower and bound:
        return f"between {lower} and {bound}"
    return f"at least {lower}" if lower else f"at most {bound}"


def percent(epsilon: str) -> str:
    """Return 1 - epsilon as a percentage, rounded down."""
    if float(epsilon) < 1e-6:
        return f"1 - {epsilon}"
    return f"{float(Context(prec=8, rounding=ROUND_FLOOR).fma(Decimal(epsilon), -100, 100)):.8g}%"


def confidence(rows: Results) -> str:
    epsilon = same(rows, "epsilon")
    if epsilon is None or float(epsilon) < 1e-6:
        return f"with probability at least 1 - {epsilon or 'epsilon'}"
    return f"with probability at least {percent(epsilon)} (epsilon = {epsilon})"


def side(question: Question) -> str:
    return {"lower": "lower", "both": "two-sided"}.get(question.side or "", "upper")


def facts(rows: Results) -> list[str]:
    """Return what all the rows share in one line, and then the winner if there is one."""
    one_class = same(rows, "capacity") and (rows.h == rows.h[0]).all()
    observed, r = TARGETS[rows.target[0]].observed, same(rows, "r1") or ""
    if "candidates" in rows.details and rows.target[0] == RISK and not (rows.h > 0).any():
        observed = "test error"  # The candidates were scored on the examples, and not trained.
    shared = (
        (N := same(rows, "N")) and f"N = {N} examples",
        one_class and rows.problem(0).complexity.describe(),
        r and f"{observed} = {r if len(r) <= 12 else format(float(r), '.4g')}",
    )
    rule = same(rows, "rule")
    return [", ".join(filter(None, shared)), *([f"Winner: {rule}"] if rule else [])]


def _names(methods: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(methods))


def rounding(rows: Results) -> list[str]:
    down, up = error_counts(np.abs(np.nan_to_num(rows.r1)), np.maximum(rows.N, 1.0))
    seen, inexact = type(rows.batch[0].evidence), rows.method[down != up]
    rounded = _names(name for name in inexact if METHODS[name].form_for(seen).counts_errors)
    note = f"The rate gives no whole count of errors; the count is rounded outward for {rounded}."
    return [note] if rounded else []


def one_claim(rows: Results, claim: Results, digits: int) -> str:
    """Return the claim of a single case, in a sentence. `rows` are all the case's rows."""
    target, chance = TARGETS[claim.target[0]], confidence(rows)
    if (rows.width >= 1).all():
        return f"No method here can say anything of {target.subject}: every bound is vacuous."
    if claim.width[0] >= 1:
        return f"Nothing can be claimed of {target.subject}: the claim is vacuous."
    subject = target.subject
    if target.is_on_test_set:
        k = f" (k = {k})" if (k := same(claim, "k")) else ""
        subject = subject.replace("m = kN", str(claim.details["m"][0])) + k
    sentence = f"{subject} is {limits(claim, digits)}, by {claim.method[0]}"
    return f"{chance[0].upper()}{chance[1:]}, {sentence}."


def below_floor(schema: RowSchema, rows: Results) -> list[str]:
    """Say what it means that a user's curve lies below it."""
    below = [curve.title for curve, cells in schema.below_floor(rows).items() if cells.any()]
    return [_BELOW_FLOOR.format(names=_names(below))] if below else []


def conditions(answer: BoundAnswer, rows: Results) -> list[str]:
    """Return the conditions that matter enough to stand below a table."""
    return [c.text for c in answer.conditions(rows) if c.prominence >= Prominence.TABLES]


def _remarks(answer: BoundAnswer, rows: Results) -> Iterator[str]:
    """Explain each status other than ok, and each post-hoc choice."""
    methods = rows.method
    if names := _names(methods[rows.status == WEAK]):
        meaning = "no better than tossing a coin" if rows.has_two_classes else "it says little"
        yield f"{WEAK} ({names}): above 1/2, so {meaning}."
    if names := _names(methods[rows.status == VACUOUS]):
        remedy = "more examples or a smaller class would help"
        yield f"{VACUOUS} ({names}): the bound is 1, which says nothing; {remedy}."
    outside = dict.fromkeys(methods[rows.status == NOT_APPLICABLE])
    for rule in dict.fromkeys(METHODS[name].range_rule for name in outside):
        names = _names(name for name in outside if METHODS[name].range_rule == rule)
        yield f"{NOT_APPLICABLE} ({names}): the theorem needs {rule}, so it gives only 1."
    is_post_hoc = rows.choice == POST_HOC
    advises_size = is_post_hoc & (rows.target == TEST_ERROR) & ~rows.is_fixed("m")
    if names := _names(methods[advises_size]):
        remedy = "For a guarantee about your own test set, give -k or --shadow-size."
        yield f"post-hoc ({names}): k is the test-set size that suits the bound best. {remedy}"
    if names := _names(methods[is_post_hoc & ~advises_size]):
        # Evidence that only a file can give has no rate to name in advance.
        remedy = "--claim or --tune-at R" if answer.schema.evidence.given_by else "--claim"
        fault = "tuned or picked after seeing the errors, which the theorem does not allow for"
        yield f"post-hoc ({names}): {fault}. {remedy} makes the choice in advance."


def _epsilon_spent(rows: Results) -> Iterator[str]:
    if (whole := same(rows, "epsilon")) and (spent := same(rows, "draws_epsilon")):
        left = float(Fraction(whole) - Fraction(spent))
        draws = "the draws, which put the training loss at no more than r1_bound"
        yield f"Of epsilon = {whole}, {spent} goes to {draws}, and {left!r} to the theorem."
    if (on_grid := rows.detail("lambdas", int) > 0).any():
        count = same(rows.take(on_grid), "lambdas") or "a grid of"
        share = "an equal share of the theorem's epsilon"
        yield f"lambda is the best of {count} values, each with {share}."


def notes(answer: BoundAnswer, rows: Results) -> Iterator[str]:
    """Yield a line for each kind of row that needs explaining."""
    has_floor = any(c.title == "floor" and c.kind == "down" for c in answer.schema.columns)
    if has_floor and (rows.floor >= 0).any():
        yield _FLOOR
    yield from below_floor(answer.schema, rows)
    lists = [names for names in dict.fromkeys(rows.detail("contenders", object)) if "," in names]
    if answer.question.claim and lists:
        names = lists[0].replace(",", ", ") if len(lists) == 1 else "a few methods"
        yield _CONTENDERS.format(names=names)
    yield from _remarks(answer, rows)
    yield from answer.advice(rows)
    yield from rounding(rows)
    if "catoni-4.7" in rows.method:
        yield _ERRATUM
    yield from _epsilon_spent(rows)
    if answer.question.target and (others := rows.target != answer.question.target).any():
        names, short = _names(rows.method[others]), TARGETS[rows.target[others][0]].short
        bound, are = ("bound", "are") if ", " in names else ("bounds", "is")
        yield f"{names} {bound} the {short}, and {are} shown for comparison."
    if (count := np.nan_to_num(rows.detail("competitors")).max()) > 0:
        yield f"Effective number of competitors: {count:.4g} (a tie with the best counts as 1)."
    if "selected" in rows.details:
        unpaid = ", and not for the post-hoc choices above" if POST_HOC in rows.choice else ""
        share = None if "contenders" in rows.details else same(rows, "epsilon_share")
        gets = f"epsilon = {share}" if share else "an equal share of epsilon"
        yield f"Each model gets {gets}, which pays for the choice of a model{unpaid}."
