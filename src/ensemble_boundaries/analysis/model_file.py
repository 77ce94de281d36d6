"""The model file: a NumPy archive of fitted arrays, with a JSON header."""

import io
import json
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ..estimator.classifier import PartitionEnsembleClassifier
from ..tabular.headers import is_positional_name
from ..tabular.schema import ColumnPositions, ColumnType, Number, Schema, Text
from ..utils.errors import InputError

FORMAT_VERSION = 3
_REQUIRED_ARRAYS = ("weights_", "perceptrons_", "code_", "scaling_")
# The first two depend on the `clip` parameter, and the others on a rare class.
_OPTIONAL_ARRAYS = ("limits_", "knots_", "linear_weights_", "class_priors_")
# One corrupt byte in a ZIP directory can indicate any compression method, or
# encryption, so reading a corrupt archive can raise any of these.
_CORRUPT_FILE_ERRORS = (
    BadZipFile,
    EOFError,
    KeyError,
    NotImplementedError,
    OSError,
    RuntimeError,
    SyntaxError,
    TokenError,
    TypeError,
    ValueError,
    zlib.error,
)


def serialise_model(model: PartitionEnsembleClassifier, schema: Schema) -> bytes:
    """Serialise what prediction needs, which includes no training row or outlier.

    The exceptions are in `schema`: each column's minimum, maximum and categories.

    Parameters
    ----------
    model : PartitionEnsembleClassifier
        Fitted estimator.
    schema : Schema
        Schema of the training table.

    Returns
    -------
    bytes
        Contents of a compressed `.npz` file, in format `FORMAT_VERSION`.
    """
    header = {
        "format": FORMAT_VERSION,
        "schema": schema.to_json(),
        "classes": model.classes_.tolist(),
        "combiner": model.combiner,
        "sharpness": model.sharpness_,
        "features": model.n_features_in_,
    }
    arrays = {}
    for name in (*_REQUIRED_ARRAYS, *_OPTIONAL_ARRAYS):
        if getattr(model, name) is not None:
            arrays[name] = getattr(model, name)
    buffer = io.BytesIO()
    np.savez_compressed(buffer, header=json.dumps(header), **arrays)
    return buffer.getvalue()


def read_model(path: Path) -> tuple[PartitionEnsembleClassifier, Schema]:
    """Read a model file without unpickling or executing any of its contents.

    Parameters
    ----------
    path : Path
        Model file, in any format from 1 to `FORMAT_VERSION`.

    Returns
    -------
    model : PartitionEnsembleClassifier
        Estimator with the fitted attributes that prediction needs.
    schema : Schema
        Schema of the training table.

    Raises
    ------
    InputError
        If the file is not a model file, is corrupt, or has an unsupported format.
    """
    buffer = io.BytesIO(path.read_bytes())
    try:
        with np.load(buffer, allow_pickle=False) as archive:
            header = _upgrade_header(json.loads(archive["header"].item()))
            model = PartitionEnsembleClassifier(combiner=header["combiner"])
            for name in _REQUIRED_ARRAYS:
                setattr(model, name, archive[name])
            for name in _OPTIONAL_ARRAYS:
                setattr(model, name, archive.get(name))
        model.classes_ = np.array(header["classes"])
        model.sharpness_ = header["sharpness"]
        model.n_features_in_ = header["features"]
        return model, Schema.from_json(header["schema"])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except _CORRUPT_FILE_ERRORS:
        raise InputError(
            f"{path}: the file is corrupt, or is not a model file; "
            "pass a file written by `ensemble-boundaries fit`"
        ) from None


def _upgrade_header(header: dict[str, Any]) -> dict[str, Any]:
    """Convert a header of any supported format to the fields of the current one."""
    if header["format"] not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"the model file has format {header['format']}, but this release reads "
            f"formats 1 to {FORMAT_VERSION}; upgrade ensemble-boundaries"
        )
    # Format 3 only adds optional arrays, column types and fields with defaults, so a
    # header of format 2 is valid as it is.
    if header["format"] > 1:
        return header
    # Format 1 stores only the categories of each text column, and None for the others.
    column_types: dict[str, ColumnType] = {}
    for name, categories in header["encoding"].items():
        column_types[name] = Number() if categories is None else Text(categories)
    positions = None
    if all(is_positional_name(name) for name in column_types):
        positions = ColumnPositions(n_columns=None, target=None)
    schema = Schema(column_types, positions)
    return header | {"schema": schema.to_json(), "sharpness": 1.0}
