"""vcbound predict"""

from __future__ import annotations

from ..report.base import Report
from . import options as opt
from .command import command
from .model import UNPICKLE, open_model
from .option_types import InputFile
from .output import Output
from .params import Params

MODEL = InputFile(opt.FILES, "--model", "The model that vcbound fit saved.")
DATA = InputFile(opt.FILES, "--data", "The rows to predict, with the features of training.")
_SHOWN = 4  # On a terminal, more of the input's columns would bury the prediction.


@command("Apply that model to new rows.", MODEL, DATA, UNPICKLE, *opt.READING, *opt.TABLE_OUTPUT)
def predict(params: Params) -> None:
    """Write the rows of a file, each with a model's prediction in a last column.

    \b
    Example:
      vcbound predict --model model.skops --data new.csv

    The features are found by name, in any order, and other columns pass through.
    """
    from ..jobs.predict import answer_predict
    from .reading import make_reading

    output = Output(params)
    model = params.need(MODEL, "give the file that vcbound fit saved")
    data = params.need(DATA, "give a file with the rows to predict")
    answer = answer_predict(open_model(params, model), data, make_reading(params))
    report = Report(answer)
    is_glance = output.style.terminal and output.style.format == "table"
    if is_glance and output.style.columns is None and len(report.columns) > _SHOWN + 1:
        report.columns = [*report.columns[:_SHOWN], report.columns[-1]]
        params.remarks.note(f"the table has the first {_SHOWN} columns; for all, give -o FILE.csv")
    output.send(report)
