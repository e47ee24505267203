"""The inputs of a bound. Options, columns, keywords, help and labels all come from here.

A grid varies them in this order, the first slowest.
"""

# The annotations are the declarations, so they must be evaluated.
import math
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, TypedDict

from ..numerics.arrays import Array
from .field import ClassSize, Field, KindAndNumber, Number
from .quantities import DEFAULT_EPSILON, MAX_K, MAX_SAMPLES, count, probability, real, share

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
else:
    ArrayLike = object

Inputs = Mapping[str, Array]  # Equally long arrays by field. A word is the same all along.
VC_GROWTHS = ("exp", "sauer", "power")
DEFAULT_GROWTH = "exp"


# fmt: off
class Case(TypedDict, total=False):
    """The inputs of a bound, named like the output's columns. Numbers broadcast together."""

    N: Annotated[ArrayLike, Number(
        "N", "Number of examples: 1000, 1e6.",
        options="-N -n --samples", label="training examples $N$", symbol="$N$",
        topic="evidence", unknown="The fewest examples N", seeks_least=True,
    ).within(count(1, MAX_SAMPLES))]
    h: Annotated[ArrayLike, Number(
        "H", "VC dimension of the class of rules.",
        options="-h --vc-dim", aliases="vc_dimension vcdim", gives="complexity",
        label="VC dimension $h$", symbol="$h$", unknown="The largest VC dimension h",
    ).within(count(0, MAX_SAMPLES))]
    growth: Annotated[str, Field(
        "", "How h limits the labellings of n points: (en/h)^h, Sauer's exact sum, or n^h + 1."
        f"  [default: {DEFAULT_GROWTH}]", choices=VC_GROWTHS, topic="complexity",
    )]
    class_size: Annotated[ArrayLike, ClassSize(
        "SIZE", "Number of rules in a finite class: 500, 1e40, 2^100.5, e^5000.",
        gives="complexity", label=r"class size, $\log_2 H$", symbol="$H$",
    )]
    rule_class: Annotated[str, Field(
        "CLASS", "A class in place of -h, on P features: thresholds, intervals, stumps:P, "
        "halfspaces:P, boxes:P, tree:splits=S,features=P (or leaves=, depth=), "
        "forest:trees=T,splits=S,features=P, linear:features=P (and nonzero=U), natarajan:dim=D, "
        "relu:784-100-10. Add classes=C for more than two labels. splits= and leaves= are totals "
        "over all trees (LightGBM's num_leaves is for one), and boosting several classes "
        "multiplies the trees. Double features= if splits take missing values; splits on "
        "categories are not covered. relu is fully connected.",
        options="--class", gives="complexity",
    )]
    kl: Annotated[ArrayLike, Number(
        "NATS", "The KL divergence of the posterior from the prior, in nats.",
        gives="complexity", column="given", label="KL (nats)", symbol="KL",
        unknown="The largest KL",
    ).within(real())]
    size: Annotated[ArrayLike, Number(
        "COUNT", "The training examples that the rule can be rebuilt from.",
        gives="complexity", column="given", label="compression size",
        unknown="The largest compression set",
    ).within(count(0, MAX_SAMPLES))]
    stable: Annotated[bool, Field(
        "", "Training on any subsample that holds the kept and the misclassified examples gives "
        "the same rule, and the same such examples.", is_switch=True, yields_to="complexity",
    )]
    bits: Annotated[ArrayLike, Number(
        "B", "The length of the rule in a prefix-free code that was fixed in advance; with --size, "
        "of the message.", gives="complexity", column="given",
        label="code length (bits)", unknown="The longest code, in bits,",
    ).within(real())]
    nats: Annotated[ArrayLike, Number(
        "X", "Like --bits, in nats: the rule has prior weight e^-X.",
        gives="complexity", column="given", label="code length (nats)",
        unknown="The longest code, in nats,",
    ).within(real())]
    prior_mass: Annotated[ArrayLike, Number(
        "P", "Like --bits, as the rule's weight under a prior that was fixed in advance.",
        gives="complexity", column="given", label="prior weight",
        unknown="The least prior weight", seeks_least=True,
    ).within(probability()._replace(high=1, rule="must be above 0 (at least 1e-300), up to 1"))]
    entropy: Annotated[ArrayLike, KindAndNumber(
        "KIND:H", "H bounds ln of the labellings of the N + m points; needs -k. KIND is worst, "
        "annealed, observed or conditional, and decides which methods apply.",
        gives="complexity", label="entropy $H$", unknown="The largest entropy",
    )]
    mean_entropy: Annotated[ArrayLike, Number(
        "H", "With a conditional entropy, its mean over samples, for catoni-4.6 and 4.7.",
        role="parameter", column="given", yields_to="complexity", label="mean entropy",
    ).within(real())]
    log_growth: Annotated[Callable[[int], float], Field(
        "", "ln of the most labellings that the class can give n points.",
        gives="complexity", is_text=False,
    )]
    epsilon: Annotated[ArrayLike, Number(
        "P", "Probability that the bound fails: 0.05 means 95% confidence. It is not the margin, "
        f"which other texts call epsilon.  [default: {DEFAULT_EPSILON}]",
        options="-e --epsilon", aliases="delta eps \N{GREEK SMALL LETTER EPSILON}",
        label=r"failure probability $\epsilon$", symbol=r"$\epsilon$",
        topic="claim", unknown="The least failure probability epsilon", seeks_least=True,
    ).within(probability())]
    r1: Annotated[ArrayLike, Number(
        "RATE", "Observed error rate: 0.2, 20%, 44/569.",
        options="-r --r1", gives="evidence", label="training error $r_1$", symbol="$r_1$",
        unknown="The largest training error r1",
    ).within(share())]
    errors: Annotated[ArrayLike, Number(
        "COUNT", "Observed errors, in place of -r.", gives="evidence", label="training errors",
    ).within(count(0, MAX_SAMPLES))]
    only_a: Annotated[ArrayLike, Number(
        "COUNT", "Examples on which A errs and B does not.",
        gives="evidence", label="errors of A alone",
        unknown="The most errors of A alone",
    ).within(count(0, MAX_SAMPLES))]
    only_b: Annotated[ArrayLike, Number(
        "COUNT", "Examples on which B errs and A does not.",
        yields_to="evidence", label="errors of B alone",
        unknown="The fewest errors of B alone", seeks_least=True,
    ).within(count(0, MAX_SAMPLES))]
    rate_a: Annotated[ArrayLike, Number(
        "RATE", "A's error rate on the N examples, where B had a test set of its own.",
        gives="evidence", label="error rate of A",
    ).within(share())]
    N_b: Annotated[ArrayLike, Number(
        "N", "The number of B's own examples.",
        options="--samples-b", aliases="n_b", yields_to="evidence", label="examples of B",
    ).within(count(1, MAX_SAMPLES))]
    rate_b: Annotated[ArrayLike, Number(
        "RATE", "B's error rate on its own examples.",
        yields_to="evidence", label="error rate of B",
    ).within(share())]
    disagreement: Annotated[ArrayLike, Number(
        "RATE", "The share of all N + m points, training and test, on which A and B differ.",
        role="parameter", column="given", yields_to="evidence",
        unknown="The largest disagreement",
    ).within(share())]
    draws: Annotated[ArrayLike, Number(
        "COUNT", "The training loss is the mean over so many independent draws from the posterior.",
        role="parameter", column="given", yields_to="complexity",
        topic="evidence", unknown="The fewest draws", seeks_least=True,
    ).within(count(1, MAX_SAMPLES))]
    draws_epsilon: Annotated[ArrayLike, Number(
        "P", "The part of epsilon that pays for that estimate.  [default: a tenth]",
        role="parameter", column="given", yields_to="complexity", topic="claim",
    ).within(probability()._replace(low=1e-301))]  # A tenth of the least epsilon.
    k: Annotated[ArrayLike, Number(
        "K", "The shadow (or test) sample has kN points. Left out, it is optimised.",
        options="-k --shadow-ratio", role="parameter", gives="shadow", column="tuned",
        label="shadow ratio $k$", symbol="$k$",
    ).within(count(1, MAX_K))]
    m: Annotated[ArrayLike, Number(
        "M", "Like -k, as a number of points.",
        options="--shadow-size", aliases="m", role="parameter", gives="shadow", column="tuned",
        label="shadow size $m$", symbol="$m$",
    ).within(count(1, MAX_K * MAX_SAMPLES))]
    alpha: Annotated[ArrayLike, Number(
        "X", "Free constant of Theorems 4.2 to 4.5. Optimised when left out.",
        aliases="\N{GREEK SMALL LETTER ALPHA}", role="parameter", column="tuned",
        label=r"$\alpha$", symbol=r"$\alpha$",
    ).within(real(1e-300, 1e30, "must be above 0 (from 1e-300 to 1e30)"))]
    zeta: Annotated[ArrayLike, Number(
        "X", "Free constant of catoni-1.1, in (1, 2].",
        role="parameter", column="given", label=r"$\zeta$", symbol=r"$\zeta$",
    ).within(real(math.nextafter(1, 2), 2, "must be above 1 and at most 2"))]
    level: Annotated[ArrayLike, Number(
        "I", "The level of catoni-5.4, from 1 to ln N.",
        role="parameter", column="given",
    ).within(count(1, 27))]
    lambda_: Annotated[ArrayLike, Number(
        "X", "Lambda of catoni-2007 and catoni-2.5, if you fixed it before seeing the data. Left "
        "out, it is the best of a grid, which is paid for.",
        aliases="\N{GREEK SMALL LETTER LAMDA}", role="parameter", column="given",
        yields_to="complexity", topic="parameter", label=r"$\lambda$", symbol=r"$\lambda$",
    ).within(real(1e-30, 1e30, "must be above 0 (from 1e-30 to 1e30)"))]
    tune_at: Annotated[ArrayLike, Number(
        "RATE", "Make every choice at this rate, named before seeing the data, and evaluate at r1.",
        column="varying", topic="choice", label="rate tuned at",
    ).within(share())]
    shells: Annotated[Sequence[tuple[float, int]], Field(
        "RHO:H", "You know that the rules with true risk at most RHO have VC dimension at most H. "
        "Repeatable.", options="--shell", aliases="shells", role="setting", repeats=True,
        topic="complexity",
    )]
    base: Annotated[str, Field(
        "METHOD", "The method that local-vc tightens.  [default: ghost-moment]",
        role="setting", topic="choice",
    )]


class Goal(TypedDict, total=False):
    """What a plan has in place of its unknown."""

    target: Annotated[ArrayLike, Number(
        "X", "The bound must be at most X.", role="goal", label="target for the bound",
    ).within(probability()._replace(low=-1))]  # A difference can be negative.
    gap: Annotated[ArrayLike, Number(
        "X", "The bound must be at most r1 + X.", role="goal", label="gap above $r_1$",
    ).within(probability())]
    true_risk: Annotated[ArrayLike, Number(
        "RATE", "Plan a hold-out test that a model with this true error rate will pass.",
        role="goal", column="varying", label="true risk of the model",
    ).within(share())]
    true_only_a: Annotated[ArrayLike, Number(
        "RATE", "Plan a comparison of two models, in which A alone errs with this chance.",
        role="goal", column="given", label="chance that A alone errs",
    ).within(share())]
    true_only_b: Annotated[ArrayLike, Number(
        "RATE", "The chance that B alone errs.",
        role="goal", column="given", label="chance that B alone errs",
    ).within(share())]
    power: Annotated[ArrayLike, Number(
        "P", "The chance that the planned test is passed.  [default: 0.9]", role="goal",
    ).within(probability())]
# fmt: on


FIELDS: dict[str, Field] = {
    name: hint.__metadata__[0].declare(name)
    for name, hint in (Case.__annotations__ | Goal.__annotations__).items()
}
QUANTITIES = {name: field.quantity for name, field in FIELDS.items() if isinstance(field, Number)}
UNKNOWNS = [name for name, field in FIELDS.items() if field.unknown]  # What a plan can solve for.
PARAMETERS = [name for name, field in FIELDS.items() if field.role == "parameter"]
