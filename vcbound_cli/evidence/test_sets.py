"""The kinds of evidence that test sets give, with the columns and the words of their rows.

In order: one model's score, two models' difference, samples of losses, ranks, a chosen threshold,
and the model that `fit` drew.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ..complexity.base import Complexity
from ..errors import FieldError, require
from ..inputs.case import Inputs
from ..numerics.arrays import Array
from ..remarks import Condition, shown_everywhere, shown_in_tables
from .base import ErrorCount, Evidence, Summary, headed
from .metrics import METRICS, tidy

_UNTOUCHED = shown_in_tables(
    "untouched",
    "The test examples must have played no part in training, tuning or picking a model.",
)
_LISTED = Condition(
    "listed",
    "The models, classes, groups and any threshold were listed before the scores were seen.",
)
# A column with such a name holds a model's results, but its name is not the model's.
_NO_NAME = (
    r"(?i)(y_?)?(scores?|p|prob\w*|pred\w*|hat|guess|output|value|result|loss|acc(uracy)?|correct|"
    r"pass(ed)?|resolved|exact_match|judge|grade)|.*\.value|x?[0-9]+|"
)
NAMES = "model group class metric"  # The columns that say what a statement is about.


def _is_one_rule(complexity: Complexity) -> bool:
    return complexity.spell(1)[0] == "finite:1"


def explain_metrics(summary: Summary) -> list[str]:
    """Return a line that defines each of the rows' metrics, unless its name says it all."""
    shown = summary.distinct("metric")
    return [
        f"{name}: {metric.meaning.format('the class')}."
        for name, metric in METRICS.items()
        if name in shown and metric.meaning
    ]


class Statements(Evidence):
    """The words that all the rows of `holdout` share. They speak of models and not of methods."""

    is_holdout = True
    whose = "{metric} of {model}"  # What a statement is about.

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        if summary.rows > 1:
            noun = "rate" if cls.limits == Evidence.limits else "value"
            sentence = f"every true {noun} on new data is within its limits below"
            return [f"{summary.confidence}, {sentence}."]
        model, group, label, name = map(summary.cell, NAMES.split())
        metric = METRICS[name or "error"]
        is_plain = metric.counted == (name or "error") and not metric.meaning
        subject = "the true " if is_plain else "the "
        if re.fullmatch(_NO_NAME, model):
            model = f"the model ({model})" if model else "the model"
        subject += cls.whose.format(metric=metric.words, model=model)
        subject += f" in the group {group}" if group else ""
        subject += ", averaged over its folds," if summary.complexity.has("folds") else ""
        lines = [f"{summary.confidence}, {subject} is {summary.limits}."]
        meaning = metric.meaning.format(f"the class {label}")
        return [*lines, f"On new data, that is {meaning}."] if meaning else lines

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        lines = explain_metrics(summary) if summary.rows > 1 else []
        lines += [
            f"For {name}, the table counts the {METRICS[name].among}."
            for name in summary.distinct("metric")
            if name in ("f1", "auc")
        ]
        if "0" in summary.distinct("N"):
            lines.append("Where there are no examples, nothing is known, and no limit is proven.")
        lines += summary.sharing
        if summary.complexity.has("finite") and not _is_one_rule(summary.complexity):
            choice = summary.complexity.describe()
            lines.append(f"The bound pays for the choice of the model: {choice}.")
        return lines

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        first = _UNTOUCHED if _is_one_rule(complexity) else complexity.assumption
        return [first, _LISTED] if "model" in columns else [first]


class HoldoutScore(Statements, ErrorCount):
    """The rows of `holdout` for rates of errors."""

    signature = frozenset({"status", "capacity", "metric"})
    headings = headed(f"{NAMES} N errors r1 lower bound", N="examples", r1="test error")


class InUnits(Statements):
    """Rows that also give their numbers in the metric's own units, as people are shown them."""

    limits = ("at_least", "at_most")
    results = {"observed": "near", "at_least": "down", "at_most": "up"}
    headings = headed(f"{NAMES} N errors observed at_least at_most", N="examples")


class MetricScore(InUnits, ErrorCount):
    """The rows of `holdout` with a metric such as the accuracy or the AUC."""

    signature = HoldoutScore.signature.union(InUnits.results)


A_BETTER, B_BETTER, UNDECIDED = "a-better", "b-better", "undecided"

NONE_TRAINED = shown_in_tables("none-trained", "No model was trained or tuned on these examples.")
_NAMED_BEFORE = shown_in_tables(
    "named-before",
    "A and its rivals must have been named before any score was seen. To pick a winner afterwards, "
    "give every model that was scored, with --all-pairs.",
)
ALL_PAIRS = shown_in_tables(
    "all-pairs",
    "Every pair is paid for, so the winner may be picked now, if every model that was scored on "
    "these examples is in this run.",
)


def verdicts(bound: Array, lower: Array) -> Array:
    """Return which model is better, given the limits on A's loss minus B's."""
    return np.array([UNDECIDED, A_BETTER, B_BETTER], object)[(bound < 0) + 2 * (lower > 0)]


def pair_headings(counts: str, **headings: str) -> dict[str, str]:
    """Return the headings of a table of differences, in which some columns hold `counts`."""
    titles = f"model_a model_b group class metric {counts} difference lower bound verdict"
    return headed(titles, model_a="A", model_b="B", difference="A - B", **headings)


class Pairing(Evidence):
    """The columns and the words that all the rows of `difference` share."""

    name, is_holdout = "a difference", True

    columns = "N only_a only_b epsilon method target difference lower bound verdict choice"
    class_columns = "h capacity k m disagreement"
    results = {"difference": "rate", "verdict": "word"}
    verdicts = {"verdict": UNDECIDED}
    headings = pair_headings("N only_a only_b", only_a="only A", only_b="only B")

    def swapped(self) -> Pairing:
        """Return the same evidence with A and B exchanged."""
        raise NotImplementedError

    @classmethod
    def subject(cls, summary: Summary) -> str:
        """Return what the rows bound, in words."""
        metrics = summary.distinct("metric")
        words = METRICS[metrics[0] or "error"].words if len(metrics) == 1 else "rate"
        if summary.is_on_test_set:
            return summary.subject.replace("error rate", words)
        return f"A's true {words} minus B's"

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        lines = super().headline(summary._replace(subject=cls.subject(summary)))
        if summary.rows > 1:
            return lines
        a, b = summary.cell("model_a") or "A", summary.cell("model_b") or "B"
        better = "will err less on the test set" if summary.is_on_test_set else "is better"
        where = f" for the class {label}" if (label := summary.cell("class")) else ""
        where += f" in the group {group}" if (group := summary.cell("group")) else ""
        sentences = {
            A_BETTER: f"{a} {better} than {b}{where}.",
            B_BETTER: f"{b} {better} than {a}{where}.",
            UNDECIDED: f"These examples do not show whether {a} or {b} {better}{where}.",
        }
        return [sentences[summary.cell("verdict")], *lines]

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        lines = []
        if summary.cell("only_a"):
            lines.append("only A, only B: of the N examples, those on which that model alone errs.")
        if summary.cell("N_b"):
            lines.append("N counts A's examples. B was scored on others.")
        return [*lines, *explain_metrics(summary), *summary.sharing]

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        conditions = super().conditions(complexity, columns)
        if "unchosen" not in complexity.traits:  # A class's bound holds for any two of its rules.
            return conditions
        return [NONE_TRAINED, ALL_PAIRS] if "pairs" in columns else [*conditions, _NAMED_BEFORE]


class Pair(Pairing, given_by="only_a"):
    """The examples on which only A errs, and only B. r is A's error rate minus B's."""

    companions, needs_complexity = ("only_b",), False
    wanted = "compares two rules; see vcbound difference"
    signature = frozenset({"only_a", "verdict"})

    def __init__(self, N: Array, only_a: Array, only_b: Array) -> None:
        rule = "and {only_a} together cannot exceed the number of examples"
        require(only_a + only_b <= N, "only_b", only_b, rule)
        self.N, self.only_a, self.only_b, self.r = N * 1.0, only_a, only_b, (only_a - only_b) / N

    @staticmethod
    def from_row(inputs: Inputs) -> Pair:
        if "only_b" not in inputs:
            raise FieldError("only_b", None, "missing; give the examples on which only B errs")
        return Pair(inputs["N"], inputs["only_a"], inputs["only_b"])

    def swapped(self) -> Pair:
        return Pair(self.N, self.only_b, self.only_a)

    def to_row(self, bound: Array, lower: Array) -> dict[str, Array]:
        observed = {"only_a": self.only_a, "only_b": self.only_b}
        return observed | {"difference": self.r, "verdict": verdicts(bound, lower)}


class TwoTests(Pairing, given_by="rate_a"):
    """A's error rate on N examples, and B's on N_b others. r is the first minus the second."""

    companions, needs_complexity = ("N_b", "rate_b"), False
    wanted = "compares two separate test sets; see vcbound difference --versus"
    signature = frozenset({"rate_a", "verdict"})
    columns = "N rate_a N_b rate_b epsilon method target difference lower bound verdict choice"
    results = {"rate_a": "rate", "rate_b": "rate", **Pairing.results}
    headings = pair_headings("N rate_a N_b rate_b", rate_a="rate A", N_b="N of B", rate_b="rate B")

    def __init__(self, a: ErrorCount, b: ErrorCount) -> None:
        self.a, self.b, self.N = a, b, a.N
        self.r = np.round(a.r - b.r, 15) + 0.0

    @staticmethod
    def from_row(inputs: Inputs) -> TwoTests:
        for name in TwoTests.companions:
            if name not in inputs:
                raise FieldError(name, None, "missing; give B's examples and its error rate")
        a = ErrorCount.of_rate(inputs["N"], inputs["rate_a"])
        return TwoTests(a, ErrorCount.of_rate(inputs["N_b"], inputs["rate_b"]))

    def swapped(self) -> TwoTests:
        return TwoTests(self.b, self.a)

    def to_row(self, bound: Array, lower: Array) -> dict[str, Array]:
        observed = {"rate_a": self.a.r, "N_b": self.b.N.astype(np.int64), "rate_b": self.b.r}
        return observed | {"difference": self.r, "verdict": verdicts(bound, lower)}


_WANTED = "needs the result of each example; see vcbound holdout or difference, with --predictions"


class LossSample(NamedTuple):
    """Losses in rising order, and how many examples, or clusters, have each loss."""

    losses: Array
    counts: Array
    rows: int  # The examples behind the losses. Without clusters, this is the sum of the counts.

    @property
    def mean(self) -> float:
        """The mean loss, or 1 if there are no losses."""
        return float(self.losses @ self.counts / self.counts.sum()) if self.rows else 1.0


class Samples(Evidence):
    """For each case, independent losses between 0 and 1 that are rounded up.

    `mirrored` holds 1 minus each loss, also rounded up, and is needed only for lower limits. A
    case with no losses has N = 1, as if it had one example of the worst kind.
    """

    needs_file, wanted = True, _WANTED

    def __init__(self, samples: Sequence[LossSample], mirrored: Sequence[LossSample] = ()) -> None:
        self.samples = np.fromiter(samples, object, len(samples))
        self.mirrored = np.fromiter(mirrored or samples, object, len(samples))
        self.has_mirror = bool(mirrored)
        self.N = np.array([max(each.counts.sum(), 1) for each in samples], float)
        self.r = tidy(np.array([each.mean for each in samples]))


class MeanLoss(InUnits, Samples):
    """A model's loss or score on each example."""

    signature = MetricScore.signature | {"range"}


class ClusterMeans(MeanLoss):
    """A model's mean loss in each cluster. N counts the clusters."""

    signature = MeanLoss.signature | {"rows"}
    headings = headed(f"{NAMES} N rows errors observed at_least at_most", N="clusters")
    whose = "{metric} of {model}, averaged over new clusters,"
    is_clustered = True


class LossPair(Pairing, Samples):
    """For each example, (A's loss - B's loss + 1) / 2. `mirrored` has the two models exchanged.

    Its rows are in the metric's units, and also serve any other difference that the counts
    only_a and only_b do not determine.
    """

    signature = Pair.signature | {"metric", "range"}

    def __init__(self, samples: Sequence[LossSample], mirrored: Sequence[LossSample] = ()) -> None:
        super().__init__(samples, mirrored)
        self.r = 2 * self.r - 1

    @classmethod
    def subject(cls, summary: Summary) -> str:
        subject = super().subject(summary)
        return f"{subject}, averaged over new clusters," if cls.is_clustered else subject


class ClusterPair(LossPair):
    """The mean of those differences in each cluster. N counts the clusters."""

    signature = LossPair.signature | {"rows"}
    headings = pair_headings("N rows", N="clusters")
    is_clustered = True


class ClassErrors(Evidence):
    """The examples and the errors of each class, with a column for a class. r is the mean of the
    miss rates of the classes that have examples. A class that is not `averaged` plays no part."""

    needs_file, wanted = True, _WANTED

    def __init__(self, sizes: Array, errors: Array, averaged: Array) -> None:
        self.sizes, self.errors, self.averaged = sizes, errors, averaged
        self.N = sizes.sum(axis=1) * 1.0
        self.r = tidy((errors / np.maximum(sizes, 1)).sum(axis=1) / (sizes > 0).sum(axis=1))


class Ranks(Evidence):
    """For each of so many `models`, its mean loss r and the ends of its range of ranks."""

    name, is_holdout, needs_file = "a ranking", True, True
    wanted = "needs the results of several models; see vcbound rank"

    columns = "model observed rank best_rank worst_rank"
    results = {"observed": "rate"}
    limits = ("best_rank", "worst_rank")
    headings = headed("group class metric model observed rank")
    headings |= {"best_rank": "at best", "worst_rank": "at worst"}

    def __init__(self, N: Array, r: Array, best: Array, worst: Array, models: int) -> None:
        self.N, self.r, self.best, self.worst, self.models = N, r, best, worst, models

    def to_row(self, bound: Array, lower: Array) -> dict[str, Array]:
        return {"best_rank": self.best, "worst_rank": self.worst}

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        metrics = summary.distinct("metric")
        words = METRICS[metrics[0]].words if len(metrics) == 1 else "rate"
        where = " on new clusters" if cls.is_clustered else ""
        subject = f"every model's rank by its true {words}{where}"
        return [f"{summary.confidence}, {subject} is within the limits below."]

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        return ["rank: as observed on these examples, and not proven.", *explain_metrics(summary)]

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        return [NONE_TRAINED, ALL_PAIRS]


class ClusterRanks(Ranks):
    """The same, by the models' mean losses in each cluster. N counts the clusters."""

    is_clustered = True


_ROUNDING = shown_in_tables(
    "rounded-scores",
    "The guarantee is for scores that are rounded as they are here, and compared as doubles. "
    "Round new scores the same way before you apply the threshold.",
)
_INDEPENDENT = shown_in_tables(
    "independent-scores",
    "The examples must be independent draws from one distribution, and their number and the target "
    "fixed before any look at the scores.",
)
_LISTED_FOR_THRESHOLD = Condition(
    "listed-for-threshold",
    "The models, the groups and the metric were listed before the scores were seen.",
)


class ChosenThreshold(InUnits):
    """The errors among the N examples that a rate is about, and the `goal` for that rate."""

    wanted = "needs the score of each example; see vcbound threshold"
    needs_file = True
    is_holdout = False  # Clusters and growing tests are no option here, so it has its own words.
    headings = headed(
        "model group metric threshold N errors observed at_least at_most", N="examples"
    )

    def __init__(self, N: Array, errors: Array, goal: float) -> None:
        self.N, self.r, self.errors, self.goal = N * 1.0, errors / N, errors, np.full(N.size, goal)

    @classmethod
    def headline(cls, summary: Summary) -> list[str]:
        score = summary.cell("threshold") if summary.rows == 1 else "the threshold"
        rule = f"Predict the class {summary.cell('class')} for a score of {score} or more."
        return [rule, *super().headline(summary)]

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        return [_ROUNDING, *super().conditions(complexity, ()), _INDEPENDENT, _LISTED_FOR_THRESHOLD]


_ONE_RUN = shown_everywhere(
    "one-run",
    "The bound is for the model that this run drew, and not for the best of several runs or seeds, "
    "nor for a model that is refitted on all the rows.",
)
_SETTLED = shown_in_tables(
    "settled-before-fit",
    "The rows must be independent draws from one distribution. The learners, features, classes and "
    "metrics must have been settled without a look at them, and nothing fitted to them beforehand.",
)
_SETTLED_FOR_CLUSTERS = _SETTLED._replace(
    key="settled-before-fit-of-clusters", wording=_SETTLED.wording.replace("rows", "clusters")
)


class Shortlisted(InUnits):
    """The drawn model's errors on its N test rows, and its `share` of a place on the shortlist."""

    wanted = "needs the result of every candidate; verify the certificate of vcbound fit"
    needs_file = True
    is_holdout = False  # The model was picked on its test, so the usual conditions do not apply.
    results = {**InUnits.results, "learner": "word", "estimate": "near"}
    signature = MetricScore.signature | {"learner", "estimate", "seed"}
    # The drawn model's own test result is left out, lest it be taken for an estimate.
    headings = headed("learner class metric N estimate at_least at_most", N="test examples")

    def __init__(self, N: Array, errors: Array, share: float) -> None:
        self.N, self.r, self.errors = N * 1.0, errors / N, errors * 1.0
        self.share = np.full(N.size, share)

    @classmethod
    def legend(cls, summary: Summary) -> list[str]:
        estimate = (
            "estimate: the mean over all the splits of this learner. It is not guaranteed. The "
            "model's own test result is too good, since the model was picked for it."
        )
        return [*(explain_metrics(summary) if summary.rows > 1 else []), estimate, *summary.sharing]

    @classmethod
    def conditions(cls, complexity: Complexity, columns: Collection[str]) -> list[Condition]:
        return [_ONE_RUN, _SETTLED_FOR_CLUSTERS if cls.is_clustered else _SETTLED]


class ShortlistedOnClusters(Shortlisted):
    """The same, where the splits keep clusters whole. N counts the clusters."""

    is_clustered = True
    signature = Shortlisted.signature | {"range", "rows"}
    headings = Shortlisted.headings | {"N": "test clusters"}
