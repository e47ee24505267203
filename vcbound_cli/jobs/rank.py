"""The answer of `rank`: the best and the worst rank that each model could have."""

from __future__ import annotations

from itertools import combinations

import numpy as np

from ..bounds.difference import HOLM, rank_limits, sign_test
from ..bounds.gaffke import gaffke_log_p
from ..bounds.losses import CLUSTER_RISK, GAFFKE
from ..bounds.method import TARGETS
from ..bounds.question import Question
from ..data.tally import Rate, difference_samples, loss_samples, rate_rows
from ..errors import FieldError, InputError
from ..evidence.metrics import in_units, tidy
from ..evidence.results import TestSet
from ..evidence.test_sets import ClusterRanks, Ranks
from ..inputs.quantities import DEFAULT_EPSILON
from ..inputs.sources import Arrays
from ..numerics.arrays import Array
from ..numerics.loss_grid import losses_on_grid
from ..numerics.rounding import log_decimal
from ..remarks import Remarks, shown_in_tables
from ..rows.answer import BoundAnswer
from ..rows.results import OK
from ..rows.schema import RowSchema, column_of
from .difference import check_compared_rows, comparison_scoring, note_no_examples, wanted_rates
from .statements import Asked, Unread, from_evidence, named

MAX_MODELS = 1000
MAX_MODELS_BY_SAMPLES = 200  # For losses, scores and clusters, where each pair takes an integral.
_ROWS_AT_ONCE = 4096


def _check_size(test_set: TestSet, rankings: int) -> None:
    models = len(test_set.names)
    most = MAX_MODELS_BY_SAMPLES if test_set.has_samples else MAX_MODELS
    if models < 2:
        raise FieldError("models", None, "needs two or more models to rank, and there is one")
    if rankings * models**2 > most**2:
        most = int(most / rankings**0.5)
        rule = f"has {models:,} models, and rank takes at most {most:,} with such results"
        if rankings > 1:
            rule += f" in {rankings:,} groups and classes"
        raise FieldError("predictions", None, f"{rule}; choose fewer, but not by these results")


def _tests_of_errors(test_set: TestSet, rate: Rate) -> Array:
    """Return ln of the p-value against "a is no better than b", by group, a and b.

    A missing result is an error for a, and none for b.
    """
    models = len(test_set.names)
    errs = np.array([rate_rows(test_set.predicted, model, rate)[1] for model in range(models)])
    surely_errs = errs & (test_set.predicted.models >= 0)
    weights = np.ones(test_set.rows) if test_set.counts is None else test_set.counts * 1.0
    log_p = []
    for members in test_set.members:
        both, of_a, of_b = np.zeros((models, models)), np.zeros(models), np.zeros(models)
        for rows in np.array_split(members, members.size // _ROWS_AT_ONCE + 1):
            a, b = errs.take(rows, axis=1) * weights[rows], surely_errs.take(rows, axis=1) * 1.0
            both, of_a, of_b = both + a @ b.T, of_a + a.sum(axis=1), of_b + b @ weights[rows]
        log_p.append(sign_test(of_a[:, None] - both, of_b - both))
    return np.array(log_p)


def _tests_of_samples(test_set: TestSet, rate: Rate, groups: int) -> Array:
    """Return the same for losses, scores and clusters. Only the model that leads is tested."""
    models = len(test_set.names)
    log_p = np.zeros((groups, models, models))
    for a, b in combinations(range(models), 2):
        forward, backward, _ = difference_samples(test_set, a, b, rate)
        for first, second, samples in ((a, b, forward), (b, a, backward)):
            for group, sample in enumerate(samples):
                if sample.mean < 0.5:
                    losses, counts = losses_on_grid(sample.losses, sample.counts)
                    log_p[group, first, second] = gaffke_log_p(losses, counts, 0.5)
    return log_p


def answer_rank(data: Unread, asked: Asked, remarks: Remarks) -> BoundAnswer:
    """Rank the models, best first, in each group and for each rate. All the limits hold at once."""
    test_set = data.read(comparison_scoring(data, asked))
    wanted = wanted_rates(test_set, asked, remarks)
    models, groups = len(test_set.names), test_set.group_names
    _check_size(test_set, len(groups) * len(wanted))
    if test_set.has_samples:
        check_compared_rows(test_set, len(wanted) * models * (models - 1) // 2)
        tests = [_tests_of_samples(test_set, rate, len(groups)) for rate in wanted]
    else:
        tests = [_tests_of_errors(test_set, rate) for rate in wanted]

    # From here on, an array has a row for each ranking and a column for each model.
    about, samples = zip(*loss_samples(test_set, asked.metrics), strict=True)
    N = np.reshape([sample.counts.sum() for sample in samples], (models, -1)).T
    loss = tidy(np.array([sample.mean for sample in samples])).reshape(models, -1).T
    for ranking in np.flatnonzero(N[:, 0] == 0):
        note_no_examples(about[ranking].group, wanted[ranking % len(wanted)], remarks)
    kept = np.flatnonzero(N[:, 0])
    if not kept.size:
        raise InputError("there are no examples on which to rank the models")
    N, loss = N[kept], loss[kept]
    epsilon = Arrays({"epsilon": asked.case.get("epsilon", DEFAULT_EPSILON)}).flat["epsilon"]
    log_p = np.stack(tests, axis=1).reshape(-1, models, models)[kept]
    best, worst = rank_limits(log_p, -log_decimal(epsilon)[0])
    rank = 1 + (loss[:, :, None] > loss[:, None, :]).sum(axis=2)

    kind = Ranks if test_set.clusters is None else ClusterRanks
    evidence = kind(N.ravel() * 1.0, loss.ravel(), best.ravel(), worst.ravel(), models)
    question = Question((HOLM,))
    rows = from_evidence(question, evidence, asked.case, 1)
    first_statements = np.arange(models) * len(groups) * len(wanted)
    statements = [about[i] for i in np.add.outer(kept, first_statements).flat]
    rows = named(rows, statements, {"rank": rank.ravel()})
    ends = test_set.ends_of(wanted[0].metric)
    units = in_units(rows.details["metric"], rows.r1, rows.lower, rows.bound, ends)
    rows.details["observed"] = units["observed"]
    order = np.lexsort((rows.details["model"], rank.ravel(), kept.repeat(models)))
    rows = rows.take(order).replace(case=np.arange(order.size))
    rows.bound[:], rows.status[:] = np.nan, OK  # The limits are in best_rank and worst_rank.

    titles = [title for title in ("group", "class") if any(rows.details[title])]
    extra = [column_of(kind, title) for title in (*titles, "metric", "N", "epsilon", "method")]
    schema = RowSchema(kind, question, extra)
    schema.show_limits_of(rows)
    if test_set.has_samples:
        remarks.condition(shown_in_tables("notice", GAFFKE.notice))
    if kind.is_clustered:
        remarks.condition(shown_in_tables("target", TARGETS[CLUSTER_RISK].note))
    return BoundAnswer(question, schema, [rows], remarks)
