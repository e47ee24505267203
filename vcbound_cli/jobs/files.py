"""The typed requests by which a command says which files to read, and how."""

from __future__ import annotations

from typing import NamedTuple

from ..data.candidate_file import CandidateSpec
from ..data.prediction_file import ResultsSpec, read_predictions
from ..data.sample_columns import SampleSpec
from ..data.sample_file import read_sample
from ..data.score_columns import Score
from ..evidence.rules import Predictions, RuleClass
from ..table.reader import Reading

__all__ = ["CandidateSpec", "Reading", "ResultsSpec", "RuleSource", "SampleSpec", "Score"]


class RuleSource(NamedTuple):
    """A labelled file whose columns are the features of a `rule_class`, or else predictions."""

    spec: SampleSpec
    reading: Reading
    rule_class: str | None = None
    threshold: float | None = None  # The predictions are scores, cut at this value.

    def read(self) -> RuleClass:
        if self.rule_class is None:
            return Predictions(read_predictions(self.spec, self.threshold, self.reading)[0])
        return read_sample(self.spec, self.rule_class, self.reading)
