"""The commands that answer one case: each for a family of methods."""

from __future__ import annotations

from ..errors import FieldError
from ..jobs.runs import answer_case
from . import options as opt
from .command import Params, command
from .model import MODEL_OPTIONS, take_model
from .options import Text
from .output import BoundOutput

# fmt: off
_FAMILY = Text(opt.CHOICE, "--family", "", "Whose methods to run.  [default: inductive]",
               choices=("inductive", "textbook"))
# fmt: on
_OWN_INPUTS = ("pac-bayes", "compression")  # No other family's method takes what these are given.
_COMMON = "-e --method --claim --fail-above --explain --format -o"
_ON_TEST_SET = [*opt.CASE, *opt.PRIOR, *opt.inputs("entropy tune_at k m level")]
_ON_TEST_SET += [*opt.WHICH_METHODS, *opt.ONE_CASE_OUTPUT]


def answer_one(params: Params, family: str, *, takes_model: bool = False) -> None:
    """Print the rows of a family's methods, for the one case that the options give."""
    params.set_default(opt.FAMILY, family)
    params.grid(lists=False)  # This refuses bad numbers before a model is loaded.
    output, request = BoundOutput(params), params.request()
    for method in request.named_methods() if family in _OWN_INPUTS else ():
        if method.family != family:
            raise FieldError("method", method.name, f"is no bound of {family}; see vcbound methods")
    model = take_model(params) if takes_model else None
    output.progress.clear()  # The time that a model takes to load says nothing of the rest.
    answer = answer_case(request, params.one_case(), params.remarks, floor=params[opt.FLOOR])
    if model:
        from ..jobs.fitted import note_if_useless

        (rows,) = answer.blocks
        if not (output.style.has_notes or output.style.format == "report"):
            for line in answer.advice(rows):
                params.remarks.note(line)
        note_if_useless(model, answer.claims(rows), params.remarks)
    output.send_bounds(answer)


@command(
    "From a VC dimension, a fitted model or a prior.",
    [*opt.CASE, *MODEL_OPTIONS, *opt.PRIOR, opt.SIDE],
    [_FAMILY, *opt.WHICH_METHODS, opt.NO_CLIP],
    opt.inputs("entropy mean_entropy tune_at k m alpha zeta"),
    [opt.FLOOR, *opt.ONE_CASE_OUTPUT],
    common=f"-N -h -r --errors --class-size --model --data --label --floor {_COMMON}",
)
def inductive(params: Params) -> None:
    """Bound the true risk: the error rate on new data from the same source.

    \b
    Examples:
      vcbound inductive -N 1000 -h 10 -e 0.01 -r 0.2
      vcbound inductive -N 569 --errors 12 --class tree:depth=3,features=30
      vcbound inductive --model tree.skops --data train.csv --label diagnosis

    A rule from a class of VC dimension h has error rate r1 on N training examples. With probability
    at least 1 - epsilon, its true risk is at most the bound. Each row is one theorem; k, m and
    alpha are constants of its proof, which are optimised unless you fix them.

    In place of h, give a fitted model with --model, its shape with --class, or a code length with
    --bits.
    """
    answer_one(params, "inductive", takes_model=True)


@command(
    "The same, for a test set of a given size.",
    [*_ON_TEST_SET, *MODEL_OPTIONS],
    common=f"-N -h -r --errors -k --shadow-size {_COMMON}",
)
def transductive(params: Params) -> None:
    """Bound the error rate on a test set of m = kN more examples.

    \b
    Example:
      vcbound transductive -N 1000 -h 10 -e 0.01 -r 0.2 -k 4

    A rule from a class of VC dimension h has error rate r1 on N training examples. With probability
    at least 1 - epsilon, its error rate on the test set is at most the bound. Give the size of your
    own test set with -k or --shadow-size; otherwise each row shows the size that suits it best.
    """
    answer_one(params, "transductive", takes_model=True)


@command("The same, by chaining: for very large N.", _ON_TEST_SET, common=f"-N -h -r -k {_COMMON}")
def relative(params: Params) -> None:
    """Bound the error rate on a test set of kN examples by chaining: Catoni's Theorem 5.4,
    which takes one step, and its extension to many, beside Theorem 3.4.

    \b
    Example:
      vcbound relative -N 1e6 -h 10 -e 0.01 -r 0.2

    It pays off when the number of training examples N and their error rate r1 are both large. h is
    the VC dimension, and the bound holds with probability at least 1 - epsilon. For the paper's
    bound on the difference between two rules, see vcbound difference.
    """
    answer_one(params, "relative")


@command(
    "From a KL divergence, for a randomised classifier.",
    [*opt.inputs("N kl r1 errors draws draws_epsilon lambda_ k m"), *opt.CONFIDENCE],
    [*opt.WHICH_METHODS, *opt.ONE_CASE_OUTPUT],
    common=f"-N --kl -r --draws -k {_COMMON}",
)
def pac_bayes(params: Params) -> None:
    """Bound the true risk of a randomised classifier, which draws a rule from a posterior for each
    prediction.

    \b
    Examples:
      vcbound pac-bayes -N 55000 --kl 5144 -r 0.028 --draws 150000 -e 0.035
      vcbound pac-bayes -N 1000 --kl 10 -r 0.2 -k 4

    Give its mean training loss as -r, and the KL divergence from a prior that does not depend on
    the N examples. If the loss was estimated by drawing from the posterior, say so with --draws.
    Epsilon is the total: the estimate and any search over lambda are paid out of it. With -k, the
    bound is on a test set, by Catoni's Theorem 2.5.
    """
    params.need(opt.KL, "give the KL divergence of the posterior from the prior, in nats")
    answer_one(params, "pac-bayes")


@command(
    "From the few examples that determine the rule.",
    [*opt.inputs("N size errors r1 bits stable"), *opt.CONFIDENCE],
    [*opt.WHICH_METHODS, *opt.ONE_CASE_OUTPUT],
    common=f"-N --size --errors --bits --stable {_COMMON}",
)
def compression(params: Params) -> None:
    """Bound the true risk of a rule that can be rebuilt from a few of its N training examples.

    \b
    Example:
      vcbound compression -N 1000 --size 20 --errors 5 --stable

    --size counts those examples, such as the support vectors, and --errors the rule's errors on the
    others. Anything more that the rebuilding needs is a message of --bits. With --stable, which
    is taken on your word, the much tighter bound of Campi and Garatti applies.
    """
    params.need(opt.SIZE, "give the number of examples that the rule can be rebuilt from")
    answer_one(params, "compression")
