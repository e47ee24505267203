"""Opening a saved model. The format is told by the file's content, not by its name."""

from __future__ import annotations

import codecs
import io
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import FieldError, InputError, quote
from .inspection import inspect_model
from .libraries import INSTALL, import_library, quiet
from .structure import HOLDOUT_ADVICE, UnsupportedModelError

# What skops may build besides the types that it trusts itself, which include scikit-learn's
# estimators. It distrusts the two kinds of tree for their unchecked indices: see count_splits.
TRUSTED_TYPES = (
    "collections.OrderedDict",
    "collections.defaultdict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "numpy.dtype",
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn._loss.link.HalfLogitLink",
    "sklearn._loss.link.Interval",
    "sklearn._loss.link.LogitLink",
    "sklearn._loss.link.MultinomialLogit",
    "sklearn._loss.loss.ExponentialLoss",
    "sklearn._loss.loss.HalfBinomialLoss",
    "sklearn._loss.loss.HalfMultinomialLoss",
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "xgboost.core.Booster",
    "xgboost.sklearn.XGBClassifier",
    "xgboost.sklearn.XGBRFClassifier",
)
_REPORTED = 3  # The exit status of a trial that has printed what is wrong with the file.


def _load_xgboost(xgboost: Any, data: bytes) -> object:
    return xgboost.Booster(model_file=bytearray(data))


def _load_lightgbm(lightgbm: Any, data: bytes) -> object:
    # The header gives each tree's length in bytes, which Windows line ends would make wrong.
    text = data.decode().replace("\r\n", "\n")
    if not re.search(r"\nend of parameters\n(?:\s*|(?s:.*)\npandas_categorical:.+\s*)\Z", text):
        raise EOFError  # LightGBM would load the trees that are left, without complaint.
    return lightgbm.Booster(model_str=text)


def _load_skops(skops: Any, data: bytes) -> object:
    if untrusted := sorted(set(skops.get_untrusted_types(data=data)) - set(TRUSTED_TYPES)):
        raise UnsupportedModelError(
            f"holds a {quote(untrusted[0].rpartition('.')[2])}, which is not among the types that "
            f"vcbound trusts and has a bound for. {HOLDOUT_ADVICE}"
        )
    return skops.loads(data, trusted=list(TRUSTED_TYPES))


def _load_pickle(joblib: Any, data: bytes) -> object:
    return joblib.load(io.BytesIO(data))


@dataclass(frozen=True)
class _Format:
    title: str
    start: bytes  # A regular expression for the beginning of the file.
    module: str
    load: Callable[[Any, bytes], object]  # Takes the imported module and the file.
    has_checksums: bool = False


_PICKLE = _Format(
    "pickle",
    # Protocols 2 to 5; protocols 0 and 1; then joblib's zlib, gzip, bzip2, xz, lzma and lz4.
    rb"\x80[\x02-\x05]|ccopy_reg\n|x[\x01^\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|]\0\0|\x04\"M\x18",
    "joblib",
    _load_pickle,
)
_FORMATS = (
    # In UBJSON, a type letter and the key's length stand in place of the opening quote.
    _Format("XGBoost", rb'\{(\s*"|[iUIlL]\0*\x07)learner', "xgboost", _load_xgboost),
    _Format("LightGBM", rb"tree\r?\nversion=", "lightgbm", _load_lightgbm),
    _Format("skops", rb"PK\x03\x04(?s:.*)schema\.json", "skops.io", _load_skops, True),
    _PICKLE,
)


def load_model(
    data: bytes, name: str, *, unpickle: bool, note: Callable[[str], None] = lambda message: None
) -> object:
    """The model in XGBoost's JSON or UBJSON, LightGBM's text, a skops file or a pickle.

    `name` is the file's name, for messages. A pickle or joblib file runs code when it is opened,
    so it is refused unless `unpickle` is true.
    """
    data = data.removeprefix(codecs.BOM_UTF8).lstrip()
    file_format = _format_of(data)
    if file_format is None:
        raise InputError(
            f"{name}: is not a whole model in a format that vcbound reads: use save_model of "
            "XGBoost (as .json or .ubj) or LightGBM, or skops.io.dump for scikit-learn"
        )
    if file_format is _PICKLE and not unpickle:
        rule = (
            "is a pickle or a compressed file, and a pickle runs code when it is opened; give "
            "{unpickle} if you trust it, or save the model uncompressed with skops.io.dump"
        )
        raise FieldError("model", name, rule)
    try:
        if not file_format.has_checksums:
            _load_in_another_process(file_format, data)
        with quiet() as warnings:
            model = _load(file_format, data)
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    if any(warning.category.__name__ == "InconsistentVersionWarning" for warning in warnings):
        note(
            f"{name} was saved by another version of scikit-learn; the bound is for the "
            "predictions that it makes with the installed version"
        )
    return model


def _format_of(data: bytes) -> _Format | None:
    return next((known for known in _FORMATS if re.match(known.start, data)), None)


def _damage(file_format: _Format) -> InputError:
    return InputError(
        f"this {file_format.title} file is damaged, or was saved by a version that the installed "
        "libraries cannot read: save the model again"
    )


def _load(file_format: _Format, data: bytes) -> object:
    library = import_library(file_format.module, f"this {file_format.title} file")
    try:
        return file_format.load(library, data)
    except InputError:
        raise
    except ModuleNotFoundError as error:
        raise InputError(
            f"the model needs the module {quote(error.name)}, which is not installed; for "
            f"scikit-learn, XGBoost and LightGBM, {INSTALL}"
        ) from None
    except Exception:  # A parser that meets damage can raise nearly anything.
        raise _damage(file_format) from None


def _load_in_another_process(file_format: _Format, data: bytes) -> None:
    """Raise an InputError unless a child process can load the file and predict with it.

    The native parsers of XGBoost and LightGBM can abort the process on a damaged file, and write
    to standard error directly. Neither can be caught from Python.
    """
    program = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m.run_trial()"
    command = [sys.executable, "-c", program, *map(str, sys.path)]
    seconds = 120 + len(data) / 1e6  # A sound file takes far less; a damaged one may never end.
    try:
        trial = subprocess.run(command, input=data, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        raise _damage(file_format) from None
    if trial.returncode == _REPORTED:
        raise InputError(trial.stdout.decode(errors="replace").rpartition("\n")[2])
    if trial.returncode != 0:
        raise _damage(file_format)


def run_trial() -> None:
    """The child process: load the model on standard input, inspect it and predict one row."""
    data = sys.stdin.buffer.read()
    file_format = _format_of(data)
    assert file_format is not None
    is_booster = file_format is not _PICKLE
    if is_booster:
        # Both libraries import these if they can, which would take most of the trial's time.
        sys.modules.update(dict.fromkeys(["sklearn", "pandas", "matplotlib", "pyarrow"]))  # type: ignore[arg-type]
    try:
        model = _load(file_format, data)
        with suppress(UnsupportedModelError):  # The parent will find the refusal for itself.
            fitted = inspect_model(model)
            if is_booster:
                fitted.predict(np.zeros((1, fitted.features)))
    except InputError as error:
        sys.stdout.buffer.write(f"\n{error}".encode())
        sys.exit(_REPORTED)
