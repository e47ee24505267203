"""The bounds for the winner among some candidates, or of a class on a sample."""

from __future__ import annotations

import numpy as np

from ..bounds.bracketing import BRACKETING
from ..bounds.catalogue import METHODS
from ..bounds.entropy import GLOBAL_ENTROPY, LOCAL_ENTROPY
from ..bounds.folds import FOLDS
from ..bounds.ghost import GHOST_MOMENT
from ..bounds.gibbs import LOCAL_GIBBS, LOCAL_GIBBS_ON_TEST, UNION
from ..bounds.hypergeometric import BLUM_LANGFORD
from ..bounds.occam import MAX_EXACT_SAMPLES, OCCAM
from ..bounds.question import Question, Request
from ..bounds.vapnik import VAPNIK
from ..complexity.base import Complexity
from ..complexity.finite import Finite
from ..complexity.unchosen import FoldModels
from ..complexity.vc import Families, VCDimension
from ..errors import FieldError
from ..evidence.contest import Candidates, Contest, SampleWinner, contenders
from ..evidence.errors import ErrorCount
from ..evidence.folds import Folds, describe_partition
from ..evidence.rules import RuleClass
from ..numerics.columns import same
from ..problem import Problem
from ..rows.ranking import keep_best
from ..rows.results import Results
from ..solve.evaluate import baseline, evaluate


def _finish(rows: Results, request: Request, rule: str, **counts: int) -> Results:
    """The rows that were asked for, or else all of them, tightest first."""
    details = {name: np.full(len(rows), count) for name, count in counts.items()}
    rows = rows.replace(details={"rule": same(rule, len(rows)), **rows.details, **details})
    rows = rows.take(np.argsort(rows.cost, kind="stable"))
    shown = rows.method.tolist()
    names = list(dict.fromkeys(method.name for method in request.named_methods())) or shown
    if "published" in request.words:
        names = [name for name in shown if not METHODS[name].text.derived or name in request.words]
    if not names:
        raise FieldError("method", "published", f"this input gives only {', '.join(shown)}")
    for name in names:
        if name not in shown:
            raise FieldError("method", name, f"this input gives only {', '.join(shown)}")
    rows = rows.take(np.array(list(map(shown.index, names))))
    return keep_best(rows) if request.best else rows


def _best_setting(request: Request, candidates: Candidates, epsilon: float) -> Results:
    """Return the bound `folds` for the best setting of a cross-validation."""
    names, eligible = candidates.names, candidates.eligible()
    folds = Folds(candidates.N, candidates.rates, candidates.fold_size)
    problem = Problem(folds, FoldModels(*candidates.rates.shape), epsilon)
    rows = evaluate(Question((FOLDS,)), problem)
    winner = int(eligible[rows.bound[eligible].argmin()])
    rows = rows.take(np.array([winner])).replace(case=np.zeros(1, np.int64))
    partition = describe_partition(candidates.N, candidates.rates.shape[1], candidates.fold_size)
    rows.details["partition"] = same(partition, 1)
    if (folds.each.down != folds.each.up)[eligible].any():
        rows.details["caution"] += (
            f" Some scores are no whole count of errors when {candidates.N} examples are split, "
            "and were rounded outward: check N, and that they are plain accuracies or error rates."
        )
    return _finish(rows, request, names[winner], candidates=len(names))


def best_candidate(
    request: Request, candidates: Candidates, epsilon: float, growth: str
) -> Results:
    """`local-gibbs` and the plain union bound, for the candidate with the least local bound."""
    names, N, rates, h = candidates[:4]
    if N > MAX_EXACT_SAMPLES:
        raise FieldError("N", N, f"local-gibbs takes at most {MAX_EXACT_SAMPLES:,}")
    candidates.check()
    if rates.shape[1] > 1:
        return _best_setting(request, candidates, epsilon)
    scores, eligible = ErrorCount.of_rate(np.full(h.size, N), rates[:, 0]), candidates.eligible()
    front = eligible[contenders(scores.r[eligible], h[eligible])]
    own = VCDimension(h[front], growth)
    contest = Contest(scores.take(front), h[front] > 0, own, (scores.down, 1))
    among = Families(h[front], growth, len(names)) if h.any() else Finite(np.array([len(names)]))
    problem = Problem(contest, among, epsilon)
    winner = np.lexsort((contest.up, LOCAL_GIBBS.upper(problem)[0].bound))[:1]
    rows = evaluate(Question((LOCAL_GIBBS, UNION if h.any() else OCCAM)), problem.take(winner))
    return _finish(rows, request, names[front[winner[0]]], candidates=len(names))


def best_rule(request: Request, rules: RuleClass, epsilon: float) -> Results:
    """The bounds for the best rule of a class: on the test error if some rows are unlabelled."""
    least, histogram = rules.least_errors(), rules.histogram()
    score = ErrorCount.of_count(np.array([rules.labelled]), least.min(keepdims=True))
    whole: Complexity = rules.complexity(least.size) or Finite(np.array([least.size]))
    own, patterns = rules.complexity(1), int(histogram.sum())  # A candidate is one column's rules.
    winner = SampleWinner(score, np.array([own is not None]), own or whole, (least, 1))
    winner.histogram = histogram[None]
    problem = Problem(winner, whole, epsilon)
    if m := len(rules.signs) - rules.labelled:
        winner.rivals = (present := np.flatnonzero(histogram), histogram[present])
        counted = Problem(winner, Finite(np.array([patterns])), epsilon, {"m": np.array([m])})
        rows = evaluate(Question((LOCAL_GIBBS_ON_TEST, BLUM_LANGFORD)), counted)
        rows.vapnik[:] = baseline(problem)  # It cannot use the count, and takes the whole class.
    else:
        methods = (
            LOCAL_GIBBS,
            LOCAL_ENTROPY,
            GLOBAL_ENTROPY,
            OCCAM,
            GHOST_MOMENT,
            VAPNIK,
            BRACKETING,
        )
        rows = evaluate(Question(methods, named=False), problem)
    # A tie goes by name, so that the order of the columns changes nothing.
    best = min(np.flatnonzero(least == least.min()).tolist(), key=rules.names.__getitem__)
    return _finish(rows, request, rules.describe(best), patterns=patterns)
