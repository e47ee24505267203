"""What a cross-validation proves.

Derived for this project; docs/mathematics/folds.md has the proofs.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from ..evidence.contest import FoldMeans, Folds, OutOfFold
from ..numerics.arrays import Array
from ..numerics.columns import constant_column
from ..numerics.rounding import pad_down, pad_up
from ..problem import Problem
from .losses import kl_upper
from .method import FOLD_RISK, Method, Outcome
from .occam import MAX_EXACT_SAMPLES, holdout, holdout_lower, log_class_size, union_nats

_COVERS = (
    "This bounds the mean risk of the winning setting's fold models, and not the model that is "
    "refitted on all the data. It needs iid examples; folds drawn without regard to the data "
    "(stratified ones only come close); settings listed before any fold was scored; and every "
    "fitted step (scaling, feature selection, early stopping) done without the fold that scores it."
)
_OUT_OF_FOLD = (
    "This is the mean over the models of the folds, and says nothing of a model that is refitted "
    "on all the data. The folds must have been drawn without regard to the data (stratified ones "
    "only come close), and every fitted step (scaling, feature selection, early stopping) done "
    "without the fold that scores it."
)


def _upper(problem: Problem, caution: str = _COVERS) -> Outcome:
    each = problem.seen(Folds).each
    distinct, place = np.unique(each.N + 1j * each.up, return_inverse=True)
    bounds = holdout(distinct.real, distinct.imag, problem.nats[0])[place].reshape(each.N.shape)
    return Outcome(pad_up(bounds.mean(axis=1)), {"caution": constant_column(caution, len(problem))})


def _lower(problem: Problem) -> Array:
    each = problem.seen(Folds).each
    limits = holdout_lower(each.N.ravel(), each.down.ravel(), problem.nats[0])
    return pad_down(limits.reshape(each.N.shape).mean(axis=1))


def _of_means(problem: Problem) -> Outcome:
    bound = kl_upper(problem.seen(FoldMeans).size, problem.r, 1 + union_nats(problem))
    return Outcome(bound, {"caution": constant_column(_COVERS, len(problem))})


_of_folds = partial(Method, family="local", target=FOLD_RISK, condition="a file for vcbound local")
FOLDS = _of_folds(
    "folds",
    _upper,
    summary="the mean risk of a setting's fold models in a cross-validation",
    formula="the mean over the K folds of CP(j_i; N_i, epsilon/(AK)), for A settings",
    source="a union of hold-out bounds; proof in docs/mathematics/folds.md",
    caveat=f"{_COVERS} In a table of scores, the folds are taken to partition the N examples "
    "unless --fold-size is given.",
    evidence=Folds,
    needs="folds",
    max_samples=MAX_EXACT_SAMPLES,
)
_out_of_fold = partial(_upper, caution=_OUT_OF_FOLD)
FOLDS.forms = (
    replace(FOLDS, compute=_out_of_fold, lower=_lower, caveat=_OUT_OF_FOLD, evidence=OutOfFold),
)
FOLD_MEANS = _of_folds(
    "fold-means",
    _of_means,
    summary="the mean risk of a setting's fold models, from the mean of their scores alone",
    formula="the largest R with n kl(r, R) <= 1 + ln H + ln(1/epsilon), for H settings and folds "
    "of at least n examples",
    source="Chernoff's bound and convexity; proof in docs/mathematics/folds.md",
    caveat=_COVERS,
    terms=lambda w: {"n": w.problem.seen(FoldMeans).size[0], **log_class_size(w)},
    evidence=FoldMeans,
    needs="finite",
)
