"""Every method, once. The commands, the help and the reference all draw on this list.

The order breaks ties: of two equal bounds, the earlier is shown first.
"""

from __future__ import annotations

from ..bounds import catoni, classical, exact
from ..errors import FieldError, suggest
from . import relative_search, shadow_search, tuning
from .method import RISK, TEST_ERROR, Method
from .shells import LOCAL_SOURCE, localised
from .tuning import closed_form, shadowed

NOTATION = (
    "r is the training error rate, j = rN, R the true risk and r2 the error on m = kN test points; "
    "M = N + m, kappa = 1 + 1/k, T(n) is ln of the growth function, d = T(M) + ln(1/epsilon), and "
    "W(x) is the larger root R of (R - r)^2 = 2x R(1-R)/N."
)
_UNION_GAP = (
    "The paper takes a union over labellings while a tuning constant depends on the true risk, and "
    "does not show why an infinite class allows that. We know of no case where the number fails. "
    "To confirm it, check that ghost-moment (iid data) or chernoff-median (independent data) is at "
    "or below it."
)
_S = "s = 1 - ln(alpha)/(2d) + alpha/sqrt(pi d)"
_A_AND_C = "a = d - ln(alpha), c = 2 alpha sqrt(a/pi) + alpha^2/pi"


def _textbook(name: str, summary: str, formula: str, margin: tuning.Formula) -> Method:
    source = "Abu-Mostafa, Magdon-Ismail and Lin, Learning From Data, Problem 2.20"
    return Method(name, "textbook", RISK, "iid", summary, formula, source, closed_form(margin))


def _from_data(name: str, summary: str, formula: str, caveat: str) -> Method:
    method = Method(name, "local", RISK, "iid", summary, formula, LOCAL_SOURCE)
    return method._replace(derived=True, caveat=caveat)


GHOST_MOMENT = Method(
    "ghost-moment",
    "inductive",
    RISK,
    "iid",
    summary="a moment inequality on a ghost sample; usually the tightest",
    formula="R <= min over m in G of exp{[T(N+m) + ln(|G|/epsilon) + ln C(j+m, m) - ln C(N+m, m)]"
    "/m}, where G holds the distinct ceil(2^(i/2)) up to 4N",
    source="proof in docs/ghost-moment.md",
    compute=tuning.ghost_moment,
    lower=tuning.ghost_moment_lower,
    derived=True,
    counts_errors=True,
)
VAPNIK = Method(
    "vapnik",
    "inductive",
    RISK,
    "iid",
    summary="Vapnik's relative bound, the yardstick of every row",
    formula="R <= r + (2x/N)(1 + sqrt(1 + Nr/x)), x = T(2N) + ln(4/epsilon)",
    source="Vapnik 1998, as Corollary 1.2 of Catoni 2004",
    compute=closed_form(classical.vapnik),
)

_ENTRIES = (
    GHOST_MOMENT,
    Method(
        "occam",
        "inductive",
        RISK,
        "iid",
        summary="the exact binomial tail for a finite class, or a hold-out set",
        formula="the largest R with Bin(j; N, R) >= epsilon/H",
        source="Clopper and Pearson 1934, with a union over H rules as in Langford 2005",
        compute=tuning.occam,
        lower=tuning.occam_lower,
        caveat="All H rules must have been fixed before these N examples were seen.",
        counts_errors=True,
        needs="finite",
        most_samples=exact.MOST_EXACT_SAMPLES,
        batch=1024,
    ),
    Method(
        "leboeuf",
        "inductive",
        RISK,
        "iid",
        summary="hypergeometric tail inversion; the tightest published VC bound here",
        formula="R <= max(1, K - j)/m, K the largest count with "
        "ln Hyp(j; N, K, M) > ln(epsilon/4) - T(M)",
        source="Leboeuf, LeBlanc and Marchand 2021, Theorem 5",
        compute=shadow_search.leboeuf,
        shadow="size",
        tuned_on_data=("m",),
        counts_errors=True,
        most_samples=exact.MOST_EXACT_SAMPLES,
        batch=128,
    ),
    Method(
        "chernoff-median",
        "inductive",
        RISK,
        "independent",
        summary="chernoff carried over to the risk; needs no identical laws",
        formula="R <= chernoff at epsilon/2, plus 1/m",
        source="through the median theorem of Jogdeo and Samuels 1968; proof in docs/bounds.md",
        compute=shadowed(exact.chernoff_median),
        derived=True,
        shadow="ratio",
        tuned_on_data=("m",),
    ),
    VAPNIK,
    Method(
        "vapnik-pessimistic",
        "inductive",
        RISK,
        "iid",
        summary="Vapnik's additive bound, whose margin ignores r",
        formula="R <= r + 1/N + sqrt((T(2N) + ln(4/epsilon))/N)",
        source="Vapnik 1998",
        compute=closed_form(classical.vapnik_pessimistic),
    ),
    Method(
        "catoni-1.1",
        "inductive",
        RISK,
        "iid",
        summary="an earlier PAC-Bayesian bound, at its best for r near 0",
        formula="R <= r + (zeta x/N)(1 + sqrt(1 + 4Nr/(zeta x))), "
        "x = T(2N) + ln(ln(2 zeta N)/(epsilon ln zeta))",
        source="Catoni 2004, equation (1.1)",
        compute=tuning.equation_1_1,
        caveat="The paper gives no range for zeta. vcbound keeps it in (1, 2].",
        extras=("zeta",),
    ),
    Method(
        "catoni-4.2",
        "inductive",
        RISK,
        "independent",
        summary="Theorem 3.4 averaged over the shadow sample",
        formula=f"R <= W(kappa^2 s^2 d), {_S}",
        source="Catoni 2004, Theorem 4.2",
        compute=shadowed(
            catoni.theorem_4_2,
            best_alpha=lambda N, r, d, k: catoni.best_alpha(d),
            complexity=catoni.complexity_4_2,
        ),
        caveat=_UNION_GAP,
        shadow="ratio",
        extras=("alpha",),
        below_half=True,
    ),
    Method(
        "catoni-4.3",
        "inductive",
        RISK,
        "independent",
        summary="Theorem 4.2 with a finer variance term",
        formula="the larger root R of (R - r)^2 = (2 kappa^2/N)[a p(1-p) + c R(1-R)], "
        f"p = (r + kR)/(k+1), {_A_AND_C}",
        source="Catoni 2004, Theorem 4.3",
        compute=shadowed(catoni.theorem_4_3, best_alpha=catoni.best_alpha_4_3),
        caveat=_UNION_GAP,
        shadow="ratio",
        extras=("alpha",),
        tuned_on_data=("m", "alpha"),
        below_half=True,
    ),
    Method(
        "catoni-4.4",
        "inductive",
        RISK,
        "independent",
        summary="Theorem 2.1 averaged over the shadow sample",
        formula=f"R <= r + x/N + sqrt(2xr/N + x^2/N^2), x = kappa s^2 d, {_S}",
        source="Catoni 2004, Theorem 4.4",
        compute=shadowed(
            catoni.theorem_4_4,
            best_alpha=lambda N, r, d, k: catoni.best_alpha(d),
            complexity=catoni.complexity_4_4,
        ),
        caveat=_UNION_GAP,
        shadow="ratio",
        extras=("alpha",),
    ),
    Method(
        "catoni-4.5",
        "inductive",
        RISK,
        "iid",
        summary="Theorem 3.1 averaged over the shadow sample",
        formula="the larger root R of (R - r)^2 = (2/N)[a(r + R - 2rR) + 2c R(1-R)], " + _A_AND_C,
        source="Catoni 2004, Theorem 4.5",
        compute=shadowed(catoni.theorem_4_5, best_alpha=catoni.best_alpha_4_5, equal_sizes=True),
        caveat=_UNION_GAP,
        shadow="one",
        extras=("alpha",),
        tuned_on_data=("alpha",),
        below_half=True,
    ),
    Method(
        "catoni-4.6",
        "inductive",
        RISK,
        "independent",
        summary="the paper's tightest bound on the risk of a VC class",
        formula="R <= W(kappa^2 d)",
        source="Catoni 2004, Theorem 4.6",
        compute=shadowed(catoni.theorem_4_6, complexity=catoni.complexity_4_6),
        caveat=_UNION_GAP,
        shadow="ratio",
        below_half=True,
    ),
    Method(
        "catoni-4.7",
        "inductive",
        RISK,
        "iid",
        summary="Theorem 4.6 for iid data and k = 1",
        formula="R <= W(2d)",
        source="Catoni 2004, Theorem 4.7",
        compute=shadowed(catoni.theorem_4_7, equal_sizes=True),
        caveat="The paper's example prints 0.445 because it counts labellings on N points; the "
        f"proof needs 2N, which gives 0.4592. {_UNION_GAP}",
        shadow="one",
        below_half=True,
    ),
    Method(
        "blum-langford",
        "transductive",
        TEST_ERROR,
        "iid",
        summary="the exact hypergeometric tail, for a test set of any size",
        formula="r2 <= (K - j)/m, K the largest count with ln Hyp(j; N, K, M) > ln(epsilon) - T(M)",
        source="Blum and Langford 2003",
        compute=shadow_search.blum_langford,
        shadow="size",
        counts_errors=True,
        most_samples=exact.MOST_EXACT_SAMPLES,
        batch=128,
    ),
    Method(
        "chernoff",
        "transductive",
        TEST_ERROR,
        "independent",
        summary="Theorem 3.4's argument with the exact generating function",
        formula="r2 <= r + kappa (p - r), p the largest value with N kl(r, p) <= d",
        source="the argument of Catoni 2004, Theorem 3.4; proof in docs/bounds.md",
        compute=shadowed(exact.chernoff),
        derived=True,
        shadow="ratio",
    ),
    Method(
        "catoni-2.1",
        "transductive",
        TEST_ERROR,
        "independent",
        summary="the basic bound with a shadow sample of any ratio k",
        formula="r2 <= r + d/N + sqrt(2 kappa d r/N + d^2/N^2)",
        source="Catoni 2004, Theorem 2.1",
        compute=shadowed(catoni.theorem_2_1),
        shadow="ratio",
    ),
    Method(
        "catoni-3.1",
        "transductive",
        TEST_ERROR,
        "iid",
        summary="a finer variance term, for iid data and k = 1",
        formula="r2 <= r + (d/N)(1 - 2r) + sqrt(4d r(1-r)/N + (d/N)^2 (1 - 2r)^2)",
        source="Catoni 2004, Theorem 3.1",
        compute=shadowed(catoni.theorem_3_1, equal_sizes=True),
        shadow="one",
    ),
    Method(
        "catoni-3.4",
        "transductive",
        TEST_ERROR,
        "independent",
        summary="a finer variance term, for any k",
        formula="r2 <= r + kappa (W(d) - r)",
        source="Catoni 2004, Theorem 3.4",
        compute=shadowed(catoni.theorem_3_4),
        caveat="The paper prints the factor 1 + 2d/N where its inverse is meant.",
        shadow="ratio",
        below_half=True,
    ),
    Method(
        "catoni-5.4",
        "relative",
        TEST_ERROR,
        "independent",
        summary="one step of chaining; pays off at large N and r",
        formula="the least, over levels i <= ln N, of the largest y with y - r <= u + v sqrt(Phi("
        "(r + ky)/(k+1) + xi)), xi = floor(M e^-i)/M; docs/bounds.md gives u, v and Phi",
        source="Catoni 2004, Theorem 5.4",
        compute=relative_search.compute,
        caveat="The paper's epsilon is half of the total failure probability that vcbound takes.",
        shadow="ratio",
        extras=("level",),
        needs="vc",
        least_samples=3,
        batch=1024,
    ),
    _textbook(
        "vc-original",
        "the VC inequality as courses state it",
        "R <= r + sqrt(8(T(2N) + ln(4/epsilon))/N)",
        classical.vc_original,
    ),
    _textbook(
        "rademacher",
        "the Rademacher penalty bound",
        "R <= r + sqrt(2(ln 2N + T(N))/N) + sqrt(2 ln(1/epsilon)/N) + 1/N",
        classical.rademacher,
    ),
    _textbook(
        "parrondo",
        "Parrondo and Van den Broek's bound",
        "R <= r + x, x the positive root of x^2 = (2x + T(2N) + ln(6/epsilon))/N",
        classical.parrondo,
    ),
    _textbook(
        "devroye",
        "Devroye's bound, with a ghost sample of N^2 points",
        "R <= r + x, x the positive root of x^2 = (4x(1+x) + T(N^2) + ln(4/epsilon))/(2N)",
        classical.devroye,
    )._replace(least_samples=3),
    localised(GHOST_MOMENT, ()),
    _from_data(
        "local-gibbs",
        "the best of many candidates, charged for those that came close",
        "repeat R <- base(j, level(R)), level(R) = 0.9 epsilon exp(-phi(R)/sqrt(N) - Lambda); "
        "docs/local.md gives phi and Lambda",
        "Invalid if a candidate is left out or was designed after a look at this sample. "
        "A family's errors must be the least of any of its rules.",
    ),
    _from_data(
        "local-entropy",
        "from the counts of patterns with few errors, with no VC dimension",
        "ghost-moment on each of 16 shells of risk, with T(N+m) = mu (N+m)/N and mu estimated from "
        "the local VC entropy",
        "Estimating 16 entropies costs many nats, so it can lose to global-entropy.",
    ),
    _from_data(
        "global-entropy",
        "from the count of all patterns on the sample",
        "ghost-moment at epsilon/2, with T(N+m) = mu (N+m)/N and mu estimated from the VC entropy",
        "",
    ),
    _from_data(
        "union",
        "the plain union bound over candidates of which some are families",
        "each of A candidates at epsilon/A: occam for a single rule, ghost-moment for a family",
        "",
    )._replace(source="the union bound, over bounds proved in docs/ghost-moment.md"),
)

METHODS = {method.name: method for method in _ENTRIES}


def find_method(name: str) -> Method:
    """A method by its name. `4.6` is short for `catoni-4.6`."""
    key = name.strip().lower()
    for candidate in (key, f"catoni-{key}"):
        if candidate in METHODS:
            return METHODS[candidate]
    hint = suggest(f"catoni-{key}" if key[:1].isdigit() else key, METHODS)
    raise FieldError("method", name, f"unknown method{hint or '; see vcbound methods'}")
