"""The options that give a fitted model in place of a class, and its examples in place of N."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from ..errors import FieldError
from ..inputs.quantities import MAX_SAMPLES, count
from . import options as opt
from .command import Params
from .options import Flag, InputFile, Number, Text

if TYPE_CHECKING:
    from ..jobs.fitted import ModelCase

# fmt: off
MODEL = InputFile(opt.FILES, "--model", "A fitted model, in place of --class: a skops file, "
                  "XGBoost's JSON or UBJSON, or LightGBM's text.")
DATA = InputFile(opt.FILES, "--data", "The model's training examples, in place of -N and --errors.")
LABEL = Text(opt.FILES, "--label", "COLUMN", "The column of true labels in --data.")
UNPICKLE = Flag(opt.FILES, "--unpickle", "Open a model that can run code, such as a pickle.")
N_FEATURES = Number(opt.RARE, "--n-features", "P", "The model's features were selected from so "
                   "many.  [default: the columns of --data]", count(1, MAX_SAMPLES))
N_CLASSES = Number(opt.RARE, "--n-classes", "C", "So many labels can occur, if that is more than "
                  "the model has seen.", count(2, 10**9))
# fmt: on
_OF_DATA: opt.Group = [LABEL, opt.IGNORE, *opt.DOUBTS, *opt.READING]
_OF_MODEL: opt.Group = [DATA, UNPICKLE, N_FEATURES, N_CLASSES]
MODEL_OPTIONS: opt.Group = [MODEL, *_OF_MODEL, *_OF_DATA]
_OTHER_COMPLEXITIES = "h growth class_size rule_class kl size bits nats prior_mass entropy"


def open_model(params: Params, path: str) -> Any:
    """Return the model in a file."""
    from ..models.files import load_model
    from ..table.source import read_whole
    from .reading import make_reading

    if path == params[DATA] == "-":
        raise FieldError("data", "-", "standard input can be read only once")
    data = read_whole(path, make_reading(params))
    return load_model(data, path, unpickle=params[UNPICKLE], note=params.remarks.note)


def take_model(params: Params, needed: Collection[str] = ("N", "errors")) -> ModelCase | None:
    """Act as if the user had typed the class of --model, and what it scores on --data.

    `needed` says which of N, errors and r1 the command takes from the data.
    """
    if (path := params[MODEL]) is None:
        params.refuse([*_OF_MODEL, *_OF_DATA], "applies only with {model}")
        return None
    from ..data.samples import SampleSpec
    from ..jobs.fitted import ModelCase, score_on_file
    from ..models.inspection import inspect_model
    from .reading import make_reading

    params.refuse(opt.inputs(_OTHER_COMPLEXITIES), "conflicts with {model}, which gives the class")
    examples = None
    if (data := params[DATA]) is None:
        params.refuse(_OF_DATA, "applies only with {data}")
    else:
        params.refuse(opt.inputs("N errors r1"), "conflicts with {data}, on which it is counted")
        label = params.need(LABEL, "name the column of true labels")
        examples = SampleSpec(data, label, ignore=params[opt.IGNORE])
    model = open_model(params, path)
    fitted = inspect_model(model, n_features=params[N_FEATURES], n_classes=params[N_CLASSES])
    case = score_on_file(fitted, examples, make_reading(params)) if examples else ModelCase(fitted)
    params.set_default(opt.CLASS, case.fitted.rule_class)
    if examples:
        counted = {"N": case.N, "errors": case.errors, "r1": f"{case.errors}/{case.N}"}
        for name in needed:
            params.set_default(opt.inputs(name)[0], str(counted[name]))
    for condition in case.fitted.conditions:
        params.remarks.condition(condition)
    return case
