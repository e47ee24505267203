"""The commands that train a model and apply it: fit and predict."""

from __future__ import annotations

import os
from collections.abc import Mapping
from hashlib import sha256
from typing import TYPE_CHECKING

import click

from ..errors import FieldError, InputError
from ..rows.gate import Gate
from . import options as opt
from .command import Params, command
from .destination import open_target
from .messages import note
from .model import UNPICKLE, open_model
from .options import InputFile, Names, Text
from .output import BoundOutput, Output

if TYPE_CHECKING:
    from ..models.design import Design, Settings
    from ..models.features import Sample

# fmt: off
DATA = InputFile(opt.FILES, "--data", "A row for each example, with its features and its label.")
FEATURES = Names(opt.FILES, "--features", "A,B", "Use only these columns.")
SAVE = Text(opt.FILES, "--save", "FILE", "Where the model goes, in skops' format.")
LEARNER = Names(opt.GOAL, "--learner", "A,B", "logistic, svm, tree, forest, boosting or neighbours."
                "  [default: logistic,svm,forest; no svm above 10,000 rows]")
RECIPE = InputFile(opt.GOAL, "--model", "Your own classifier, pipeline or search of scikit-learn, "
                   "in place of --learner. It is cloned, and fitted afresh.")
METRIC = Names(opt.GUARANTEE, "--metric", "NAME", "As for holdout. The first ranks the candidates, "
               "and all hold together.  [default: error]")
POSITIVE = Text(opt.GUARANTEE, "--positive", "LABEL", "The class that a metric is about.")
TEST_SIZE = Text(opt.RARE, "--test-size", "RATE", "The share of the rows that each candidate is "
                 "tested on.  [default: 0.5]")
SEED = Text(opt.RARE, "--seed", "N", "Repeat an earlier run. Never try several seeds.  "
            "[default: from the operating system]")
# fmt: on
_SAVED = InputFile(opt.FILES, "--model", "The model that vcbound fit saved.")
_NEW_ROWS = InputFile(opt.FILES, "--data", "The rows to predict, with the features of training.")
_SHOWN = 4  # On a terminal, more of the input's columns would bury the prediction.


def _settings(params: Params) -> Settings:
    from ..jobs.fit import parse_settings

    if RECIPE in params:
        params.refuse([LEARNER], "conflicts with {model}, which is the learner")
    return parse_settings(
        None if RECIPE in params else params[LEARNER],
        params[METRIC],
        names_positive=POSITIVE in params,
        has_clusters=opt.CLUSTER in params,
        test_size=params[TEST_SIZE],
        epsilon=params[opt.EPSILON],
        seed=params[SEED],
    )


def _read_data(params: Params, settings: Settings) -> tuple[Design, Sample]:
    from ..data.samples import read_sample
    from ..models.features import prepare
    from .reading import make_reading, sample_spec

    spec = sample_spec(params, params.need(DATA, "give a file of labelled examples"))
    return prepare(read_sample(spec, make_reading(params)), settings, spec.scoring)


@command(
    "Train a classifier, and prove how good it is.",
    [DATA, opt.LABEL, SAVE, FEATURES, opt.CLUSTER, opt.IGNORE, opt.EXACT_LABELS, *opt.DOUBTS],
    [LEARNER, RECIPE, UNPICKLE, METRIC, POSITIVE, TEST_SIZE, SEED, opt.JOBS],
    [*opt.CONFIDENCE, opt.FAIL_ABOVE, opt.FAIL_BELOW, *opt.READING, *opt.BOUND_OUTPUT],
    common="--data --label --save --learner --model --metric --positive --ignore --cluster "
    "--despite -e --fail-above --format -o",
)
def fit(params: Params) -> None:
    """Train a classifier on a table, save it, and bound its true error rate or another metric.

    \b
    Examples:
      vcbound fit --data examples/wdbc.csv --label diagnosis --save model.skops
      vcbound fit --data examples/wdbc.csv --label diagnosis --learner svm \\
        --metric balanced-accuracy --save model.skops

    About 100 candidates are each trained on a random half of the rows, and tested on the other.
    One of the five best is drawn, and the bound pays for that choice. Run it once, and keep the
    model that you get: the best of several runs has no guarantee.
    """
    from ..jobs.fit import fit_model, preview
    from ..models.files import dump_model
    from ..models.learners import own_recipe

    settings, recipe = _settings(params), None
    if SEED in params:
        rule = "must repeat an earlier run, or have been fixed without a look at any result"
        params.remarks.note(FieldError("seed", None, rule))
    else:  # A certificate's command repeats this very run.
        params.arguments = [*params.arguments, "--seed", str(settings.seed)]
    path = params.need(SAVE, "name a file for the model, such as model.skops")
    if path == "-" or os.path.realpath(path) == os.path.realpath(params[opt.OUTPUT] or "-"):
        raise FieldError("save", path, "must be a file of its own, apart from the output")
    output, model_file = BoundOutput(params), open_target("save", path, params)
    if (recipe_path := params[RECIPE]) is None:
        params.refuse([UNPICKLE], "applies only with {model}")
    else:
        recipe = own_recipe(open_model(params, recipe_path), "model")
    dump_model(recipe)  # Find out now, and not after the work, if it cannot be saved.
    design, sample = _read_data(params, settings)
    # Refuse a gate or a column that does not suit such an answer, before the work is done.
    mock, goals = preview(design, sample), (params[opt.FAIL_ABOVE], params[opt.FAIL_BELOW])
    Gate(*goals, mock.question, mock.schema.evidence).watch(*mock.blocks)
    if (columns := params[opt.COLUMNS]) is not None:
        mock.schema.choose(columns)
    jobs, progress = params[opt.JOBS], output.progress.update
    model, _, answer = fit_model(design, sample, recipe, jobs, params.remarks, progress)
    model_file.write(data := dump_model(model))
    params.digests[path] = sha256(data)
    try:
        output.send_bounds(answer)
    except click.exceptions.Exit:  # The goal was missed.
        if kept := model_file.commit(".rejected"):
            note(f"{path} is untouched; the model that missed the goal is in {kept}")
        raise
    model_file.commit()


def repeat(params: Params, record: Mapping[str, str], recount: bool) -> None:
    """Write a run's certificate again from its record. With `recount`, test its model again."""
    from ..jobs.fit import answer_record

    params.need(SEED, "the command of a certificate has it")
    settings, saved = _settings(params), None
    if recount:
        model = open_model(params, params.need(SAVE, "the command of a certificate has it"))
        saved = (model, *_read_data(params, settings))
    elif "auc" in settings.metrics or any(x in params for x in (opt.CLUSTER, *opt.DOUBTS)):
        raise InputError("an AUC, clusters, --where and --despite need the data; give --model FILE")
    BoundOutput(params).send_bounds(answer_record(settings, record, params.remarks, saved))


@command(
    "Apply that model to new rows.",
    [_SAVED, _NEW_ROWS, UNPICKLE, *opt.READING, *opt.TABLE_OUTPUT],
    common="--model --data --format --columns -o",
)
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
    model = params.need(_SAVED, "give the file that vcbound fit saved")
    data = params.need(_NEW_ROWS, "give a file with the rows to predict")
    answer = answer_predict(open_model(params, model), data, make_reading(params))
    style, columns = output.style, answer.schema.columns
    if style.terminal and style.format == "table" and style.has_notes and len(columns) > _SHOWN + 1:
        answer.schema.columns = [*columns[:_SHOWN], columns[-1]]
        params.remarks.note(f"the table has the first {_SHOWN} columns; for all, give -o FILE.csv")
    output.send(answer)
