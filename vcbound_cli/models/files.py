"""Opening a saved model. The format is told by the file's content, not by its name."""

from __future__ import annotations

import codecs
import io
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..errors import FieldError, InputError, quote
from .from_sklearn import check_every_tree
from .inspection import inspect_model
from .structure import INSTALL, first_line, import_library, quiet

# What skops may build besides the types that it trusts itself, which include scikit-learn's
# estimators: the parts that those estimators hold. It distrusts the trees for their unchecked
# indices, which `check_every_tree` checks.
_TRUSTED_TYPES = re.compile(
    r"""collections\.(OrderedDict|defaultdict)
    | numpy\.dtype
    | scipy\.sparse\._csr\.csr_(array|matrix)
    | lightgbm\.(basic\.Booster|sklearn\.LGBMClassifier)
    | xgboost\.(core\.Booster|sklearn\.XGB(RF)?Classifier)
    | sklearn\.(
        _loss\.(link|loss)\.[A-Z]\w+
        | calibration\._(CalibratedClassifier|SigmoidCalibration)
        | compose\._column_transformer\.make_column_selector
        | ensemble\._hist_gradient_boosting\.(binning\._BinMapper|predictor\.TreePredictor)
        | feature_selection\._mutual_info\.mutual_info_classif
        | feature_selection\._univariate_selection\.(chi2|f_classif)
        | metrics\._(classification|ranking)\.\w+_(score|loss)
        | metrics\._scorer\._(Passthrough)?Scorer
        | model_selection\._split\.\w+(Fold|Split|Out)
        | neural_network\._stochastic_optimizers\.(Adam|SGD)Optimizer
        | tree\._tree\.Tree
        | utils\._bunch\.Bunch
    )""",
    re.VERBOSE,
)
MAX_UNPACKED_BYTES = 10**8  # How much larger than a compressed skops file its contents may be.
# scikit-learn stores its version in each estimator, and XGBoost at the end of its JSON.
_VERSIONS = {
    "scikit-learn": rb"(?s)_sklearn_version.{1,200}?(\d+\.\d+(?:\.\d+)?)",
    "XGBoost": rb'"version":\s*\[\s*(\d+),\s*(\d+),\s*(\d+)',
}
_STARTS = {  # How the file of each format begins.
    # In UBJSON, a type letter and the key's length stand in place of the opening quote.
    "XGBoost": rb'\{(\s*"|[iUIlL]\0*\x07)learner',
    "LightGBM": rb"tree\r?\nversion=",
    "skops": rb"PK\x03\x04(?s:.*)schema\.json",
    # Protocols 2 to 5; protocols 0 and 1; then joblib's zlib, gzip, bzip2, xz, lzma and lz4.
    "pickle": rb"\x80[\x02-\x05]|ccopy_reg\n|"
    rb"x[\x01^\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|]\0\0|\x04\"M\x18",
}


def _load(kind: str, data: bytes) -> Any:
    """Open a file of this format, which is taken on trust."""
    needed_for = f"this {kind} file"
    if kind == "XGBoost":
        return import_library("xgboost", needed_for).Booster(model_file=bytearray(data))
    if kind == "LightGBM":
        # The header gives each tree's length in bytes, which Windows line ends would make wrong.
        text = data.decode().replace("\r\n", "\n")
        if not re.search(r"\nend of parameters\n(\s*|(?s:.*)\npandas_categorical:.+\s*)\Z", text):
            raise EOFError  # LightGBM would load the trees that are left, without complaint.
        return import_library("lightgbm", needed_for).Booster(model_str=text)
    if kind == "pickle":
        return import_library("joblib", needed_for).load(io.BytesIO(data))
    skops = import_library("skops.io", needed_for)
    model = skops.loads(data, trusted=skops.get_untrusted_types(data=data))
    check_every_tree(model)
    return model


def load_model(
    data: bytes, name: str, *, unpickle: bool, note: Callable[[str], None] = lambda message: None
) -> Any:
    """The model in XGBoost's JSON or UBJSON, LightGBM's text, a skops file or a pickle.

    `name` is the file's name, for messages. A pickle or joblib file runs code when it is opened,
    and so may a skops file with unusual types. Both are refused unless `unpickle` is true.
    """
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    kind = next((kind for kind, start in _STARTS.items() if re.match(start, data)), None)
    if kind is None:
        raise InputError(
            f"{name}: is not a whole model in a format that vcbound reads: use save_model of "
            "XGBoost (as .json or .ubj) or LightGBM, or skops.io.dump for scikit-learn"
        )
    if kind == "pickle" and not unpickle:
        rule = (
            "is a pickle or a compressed file, and a pickle runs code when it is opened; give "
            "{unpickle} if you trust it, or save the model uncompressed with skops.io.dump"
        )
        raise FieldError("model", name, rule)
    described = data  # The part that names the version which saved it.
    try:
        if kind == "skops":
            described = _check_skops(data, name, is_trusted=unpickle)
        else:
            _load_in_another_process(kind, data)
        with quiet() as warnings:
            model = _load(kind, data)
    except FieldError:
        raise
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except ModuleNotFoundError as error:
        raise InputError(
            f"{name}: the model needs the module {quote(error.name)}, which is not installed; for "
            f"scikit-learn, XGBoost and LightGBM, {INSTALL}"
        ) from None
    except Exception:  # A parser that meets damage can raise nearly anything.
        raise InputError(
            f"{name}: this {kind} file is damaged, or was saved by {_saved_by(described)} in a "
            "form that the installed libraries cannot read: save the model again"
        ) from None
    if any(warning.category.__name__ == "InconsistentVersionWarning" for warning in warnings):
        note(
            f"{name} was saved by {_saved_by(described)}, which is not the installed version; "
            "its predictions here may differ from those that it made there"
        )
    return model


def dump_model(model: object) -> bytes:
    """Return a model as a skops file, which is known to open again."""
    skops = import_library("skops.io", "saving a model")
    try:
        with quiet():
            _load("skops", data := skops.dumps(model))
    except Exception as error:  # skops has no one exception for what it cannot hold.
        raise InputError(
            f"the model cannot be saved in skops' format ({first_line(error)}); replace any lambda "
            "or local function in it, or use the library's fit, which saves nothing"
        ) from None
    return data


def _check_skops(data: bytes, name: str, is_trusted: bool) -> bytes:
    """Refuse a skops file that unpacks to too much, or could run code. Return its description."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > len(data) + MAX_UNPACKED_BYTES:
        raise InputError(
            f"unpacks to {unpacked:,} bytes, and a compressed model may grow by at most "
            f"{MAX_UNPACKED_BYTES:,}; save it uncompressed, as skops.io.dump does by default"
        )
    schema, skops = archive.read("schema.json"), import_library("skops.io", "this skops file")
    for found in [] if is_trusted else skops.get_untrusted_types(data=data):
        if not _TRUSTED_TYPES.fullmatch(found):
            rule = f"holds a {quote(found.rpartition('.')[2])}, which could run code"
            raise FieldError("model", name, rule + "; give {unpickle} if you trust the file")
    return schema


def _saved_by(data: bytes) -> str:
    """The library that saved a file and its version, if the file says."""
    for library, pattern in _VERSIONS.items():
        if found := re.search(pattern, data):
            return f"{library} {b'.'.join(found.groups()).decode()}"
    return "a version"


def _load_in_another_process(kind: str, data: bytes) -> None:
    """Raise an exception unless a child process can load the file and predict with it.

    The native parsers of XGBoost and LightGBM can abort the process on a damaged file, and write
    to standard error directly. Neither can be caught from Python.
    """
    program = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m.trial({kind!r})"
    command = [sys.executable, "-c", program, *map(str, sys.path)]
    seconds = 120 + len(data) / 1e6  # A sound file takes far less; a damaged one may never end.
    subprocess.run(command, input=data, capture_output=True, timeout=seconds, check=True)


def trial(kind: str) -> None:
    """The child process: load the model on standard input, and inspect it, which runs it."""
    if kind != "pickle":
        # Both libraries import these if they can, which would take most of the trial's time.
        sys.modules.update(dict.fromkeys(["sklearn", "pandas", "matplotlib", "pyarrow"]))  # type: ignore[arg-type]
    with suppress(InputError, ModuleNotFoundError):  # The parent will find these for itself.
        inspect_model(_load(kind, sys.stdin.buffer.read()))
