"""Opening a saved model. The format is told by the file's content, not by its name."""

from __future__ import annotations

import codecs
import io
import re
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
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


def _load_xgboost(xgboost: Any, data: bytes) -> object:
    return xgboost.Booster(model_file=bytearray(data))


def _load_lightgbm(lightgbm: Any, data: bytes) -> object:
    # The header gives each tree's length in bytes, which Windows line ends would make wrong.
    text = data.decode().replace("\r\n", "\n")
    if not re.search(r"\nend of parameters\n(?:\s*|(?s:.*)\npandas_categorical:.+\s*)\Z", text):
        raise EOFError  # LightGBM would load the trees that are left, without complaint.
    return lightgbm.Booster(model_str=text)


def _load_skops(skops: Any, data: bytes) -> object:
    model = skops.loads(data, trusted=skops.get_untrusted_types(data=data))
    check_every_tree(model)
    return model


def _load_pickle(joblib: Any, data: bytes) -> object:
    return joblib.load(io.BytesIO(data))


@dataclass(frozen=True)
class _Format:
    title: str
    start: bytes  # A regular expression for the beginning of the file.
    module: str
    load: Callable[[Any, bytes], object]  # Takes the imported module and the file.


_PICKLE = _Format(
    "pickle",
    # Protocols 2 to 5; protocols 0 and 1; then joblib's zlib, gzip, bzip2, xz, lzma and lz4.
    rb"\x80[\x02-\x05]|ccopy_reg\n|x[\x01^\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|]\0\0|\x04\"M\x18",
    "joblib",
    _load_pickle,
)
_SKOPS = _Format("skops", rb"PK\x03\x04(?s:.*)schema\.json", "skops.io", _load_skops)
_FORMATS = (
    # In UBJSON, a type letter and the key's length stand in place of the opening quote.
    _Format("XGBoost", rb'\{(\s*"|[iUIlL]\0*\x07)learner', "xgboost", _load_xgboost),
    _Format("LightGBM", rb"tree\r?\nversion=", "lightgbm", _load_lightgbm),
    _SKOPS,
    _PICKLE,
)


def load_model(
    data: bytes, name: str, *, unpickle: bool, note: Callable[[str], None] = lambda message: None
) -> Any:
    """The model in XGBoost's JSON or UBJSON, LightGBM's text, a skops file or a pickle.

    `name` is the file's name, for messages. A pickle or joblib file runs code when it is opened,
    and so may a skops file with unusual types. Both are refused unless `unpickle` is true.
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
    with _opening(name, file_format, data):
        if file_format is _SKOPS:
            _check_unpacked_size(data)
        else:
            _load_in_another_process(data)
        library = import_library(file_format.module, f"this {file_format.title} file")
        if file_format is _SKOPS and not unpickle and (untrusted := _untrusted_types(data)):
            rule = f"holds a {quote(untrusted[0].rpartition('.')[2])}, which could run code"
            raise FieldError("model", name, rule + "; give {unpickle} if you trust the file")
        with quiet() as warnings:
            model = file_format.load(library, data)
    if any(warning.category.__name__ == "InconsistentVersionWarning" for warning in warnings):
        note(
            f"{name} was saved by {_recorded_version(data)}, which is not the installed version; "
            "its predictions here may differ from those that it made there"
        )
    return model


def dump_model(model: object) -> bytes:
    """Return a model as a skops file, which is known to open again."""
    skops = import_library("skops.io", "saving a model")
    try:
        with quiet():
            data = skops.dumps(model)
            _load_skops(skops, data)
    except Exception as error:  # skops has no one exception for what it cannot hold.
        raise InputError(
            f"the model cannot be saved in skops' format ({first_line(error)}); replace any lambda "
            "or local function in it, or use the library's fit, which saves nothing"
        ) from None
    return data


def _untrusted_types(data: bytes) -> list[str]:
    """The types in a skops file that are opened only with the user's consent."""
    found = import_library("skops.io", "this skops file").get_untrusted_types(data=data)
    return [name for name in found if not _TRUSTED_TYPES.fullmatch(name)]


def _check_unpacked_size(data: bytes) -> None:
    unpacked = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
    if unpacked > len(data) + MAX_UNPACKED_BYTES:
        raise InputError(
            f"unpacks to {unpacked:,} bytes, and a compressed model may grow by at most "
            f"{MAX_UNPACKED_BYTES:,}; save it uncompressed, as skops.io.dump does by default"
        )


def _recorded_version(data: bytes) -> str | None:
    """The library that saved a file and its version, if the file says."""
    if _format_of(data) is _SKOPS:
        with suppress(Exception):  # The file may be damaged in any way.
            data = zipfile.ZipFile(io.BytesIO(data)).read("schema.json")
    for library, pattern in _VERSIONS.items():
        if found := re.search(pattern, data):
            return f"{library} {b'.'.join(found.groups()).decode()}"
    return None


def _format_of(data: bytes) -> _Format | None:
    return next((known for known in _FORMATS if re.match(known.start, data)), None)


@contextmanager
def _opening(name: str, file_format: _Format, data: bytes) -> Iterator[None]:
    """Turn any failure to load a model into a message that names its file."""
    try:
        yield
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
        version = _recorded_version(data) or "a version"
        raise InputError(
            f"{name}: this {file_format.title} file is damaged, or was saved by {version} in a "
            "form that the installed libraries cannot read: save the model again"
        ) from None


def _load_in_another_process(data: bytes) -> None:
    """Raise an exception unless a child process can load the file and predict with it.

    The native parsers of XGBoost and LightGBM can abort the process on a damaged file, and write
    to standard error directly. Neither can be caught from Python.
    """
    program = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m.run_trial()"
    command = [sys.executable, "-c", program, *map(str, sys.path)]
    seconds = 120 + len(data) / 1e6  # A sound file takes far less; a damaged one may never end.
    subprocess.run(command, input=data, capture_output=True, timeout=seconds, check=True)


def run_trial() -> None:
    """The child process: load the model on standard input, and inspect it, which runs it."""
    data = sys.stdin.buffer.read()
    file_format = _format_of(data)
    assert file_format is not None
    if file_format is not _PICKLE:
        # Both libraries import these if they can, which would take most of the trial's time.
        sys.modules.update(dict.fromkeys(["sklearn", "pandas", "matplotlib", "pyarrow"]))  # type: ignore[arg-type]
    with suppress(InputError, ModuleNotFoundError):  # The parent will find these for itself.
        inspect_model(file_format.load(import_library(file_format.module, "the trial"), data))
