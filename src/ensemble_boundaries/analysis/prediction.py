"""Fit a model file on one table, and write its predictions for another."""

from pathlib import Path

import numpy as np
import pandas as pd

from ..estimator.classifier import PartitionEnsembleClassifier
from ..tabular.options import TableOptions
from ..tabular.prediction_input import read_prediction_input
from ..tabular.reader import Table
from .data_warnings import collect_data_warnings
from .groups import find_groups
from .model_file import read_model, serialise_model
from .output_files import write_output_file
from .sanitization import escape_formula


def fit_and_save_model(
    table: Table, model: PartitionEnsembleClassifier, model_path: Path
) -> list[str]:
    """Fit an estimator on a table, and save it with the table's schema.

    Parameters
    ----------
    table : Table
        Training table. It supplies `fit`'s `sample_weight` and `groups`.
    model : PartitionEnsembleClassifier
        Estimator, which is fitted in place.
    model_path : Path
        Model file to write.

    Returns
    -------
    list of str
        Messages for the user: the table's size, its data warnings and its groups.
    """
    inputs = table.features.to_numpy(float)
    groups, group_notes = find_groups(table)
    model.fit(inputs, table.labels, table.row_weights, groups)
    write_output_file(model_path, serialise_model(model, table.schema))

    n_rows, n_features = inputs.shape
    size_message = (
        f"{n_rows:,} rows, {n_features:,} features, "
        f"{len(model.classes_)} classes of {table.target}"
    )
    return [size_message, *collect_data_warnings(table), *group_notes]


def write_predictions(
    model_path: Path, table_path: Path, options: TableOptions, output_path: Path
) -> list[str]:
    """Apply a model file to a table, and write the predictions as CSV.

    Parameters
    ----------
    model_path : Path
        Model file.
    table_path : Path
        Table to predict, which is read with the model's schema.
    options : TableOptions
        Decimal mark and date order of the table.
    output_path : Path
        CSV file to write. For each input row it has the `prediction`, each
        class's probability and the `line` number. Rows that are not data, such as units
        or totals, have only the line number.

    Returns
    -------
    list of str
        Messages for the user: the number of rows, and then the reader's notes.
    """
    model, schema = read_model(model_path)
    table = read_prediction_input(table_path, schema, options)

    class_labels = model.classes_.tolist()
    n_rows = len(table.line_numbers)
    probabilities = np.full((n_rows, len(class_labels)), np.nan)
    predictions = np.full(n_rows, "", object)
    if table.is_data.any():
        probabilities[table.is_data] = model.predict_proba(table.features)
        class_indices = probabilities[table.is_data].argmax(axis=1)
        escaped_labels = [escape_formula(label) for label in class_labels]
        predictions[table.is_data] = np.array(escaped_labels, object)[class_indices]

    column_names = [f"probability of {label}" for label in class_labels]
    output = pd.DataFrame(probabilities, columns=column_names)
    output.insert(0, "prediction", predictions)
    output["line"] = table.line_numbers
    csv_text = output.to_csv(index=False, lineterminator="\n")
    write_output_file(output_path, csv_text.encode())
    return [f"{n_rows:,} rows", *table.notes]
