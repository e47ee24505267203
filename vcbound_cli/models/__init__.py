"""From a fitted model to the class of rules that contains it, and to its training errors.

`load_model` opens a file, `inspect_model` finds the model's class or refuses the model, and
`count_errors` runs it on examples. scikit-learn, XGBoost and LightGBM are imported only when a
model of theirs is given.
"""

from .examples import count_errors, feature_columns
from .files import load_model
from .inspection import FittedModel, inspect_model
from .structure import UnsupportedModelError

__all__ = [
    "FittedModel",
    "UnsupportedModelError",
    "count_errors",
    "feature_columns",
    "inspect_model",
    "load_model",
]
