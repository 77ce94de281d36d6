"""Data sources, which load the rows of a trial.

A source describes how to read a dataset's file. It stores no path, so that cache keys
do not depend on where the data are. In a two-class dataset, Windeatt's class 1 has the
index 1 and his class 2 has the index 0.
"""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from ..utils.types import FloatArray, IntArray


class Sample(NamedTuple):
    """All rows available to one repeat, before the train/test split.

    Attributes
    ----------
    inputs : ndarray of shape (n_samples, n_features)
        Unscaled features, with NaN for missing values.
    classes : ndarray of shape (n_samples,)
        Zero-based class indices.
    true_classes : ndarray of shape (n_samples,)
        Predictions of the Bayes classifier if it is known, otherwise `classes`.
    groups : ndarray of shape (n_samples,) or None
        Group IDs, for a user's table. Rows with the same ID are duplicates, or belong
        to the same subject.
    """

    inputs: FloatArray
    classes: IntArray
    true_classes: IntArray
    groups: IntArray | None = None

    def count_classes(self) -> int:
        """Return the number of classes, as the largest class index plus one."""
        return int(self.classes.max()) + 1


class DataSource(Protocol):
    """Interface through which a trial loads its dataset."""

    @property
    def name(self) -> str:
        """Name of the dataset in result tables and in random seeds."""

    @property
    def group(self) -> str:
        """Job group: the datasets that one job trains on, from at most one file."""

    def load(self, path: str, repeat: int) -> Sample:
        """Load the rows of one repeat.

        Parameters
        ----------
        path : str
            Data file of the job group.
        repeat : int
            Repeat number.

        Returns
        -------
        Sample
            Training and test rows together.
        """


@dataclass(frozen=True)
class Proben1Source:
    """Source for a Proben1 dataset in canonical CSV form.

    Attributes
    ----------
    name : str
        Key in `DATA_SETS`.
    n_classes : int
        Number of classes, and so of one-hot columns at the end of each row.
    """

    name: str
    n_classes: int

    @property
    def group(self) -> str:
        """Job group, which contains only this dataset."""
        return self.name

    def load(self, path: str, repeat: int) -> Sample:
        """Load the dataset from a CSV file.

        Parameters
        ----------
        path : str
            File with the text from `proben1.fetch_proben1`.
        repeat : int
            Ignored: all repeats use the same rows.

        Returns
        -------
        Sample
            All rows of the file.
        """
        rows = np.loadtxt(path, delimiter=",")
        inputs = rows[:, : -self.n_classes]
        one_hot = rows[:, -self.n_classes :]
        if self.n_classes == 2:
            # The first output is Windeatt's class 1.
            classes = one_hot[:, 0].astype(np.int64)
        else:
            classes = one_hot.argmax(axis=1)
        return Sample(inputs, classes, classes)


@dataclass(frozen=True)
class GaussianSource:
    """Source for Gaussian data, with independent training and test sets per repeat.

    Attributes
    ----------
    name, group : str
        See `DataSource`.
    """

    name: str = "gaussian"
    group: str = "gaussian"

    def load(self, path: str, repeat: int) -> Sample:
        """Load one repeat's sets from an archive.

        Parameters
        ----------
        path : str
            `.npz` file with the arrays from `gaussian_sets.draw_gaussian_sets`.
        repeat : int
            Repeat number.

        Returns
        -------
        Sample
            The training rows, followed by the test rows.
        """
        # Deferred because every Snakemake command imports this module, and SciPy is a
        # slow import.
        from .gaussian import CIRCLE_PROBLEM

        with np.load(path) as archive:
            rows = np.vstack([archive[f"train_{repeat}"], archive[f"test_{repeat}"]])
        inputs = rows[:, :-1]
        classes = rows[:, -1].astype(np.int64)
        bayes_predictions = CIRCLE_PROBLEM.compute_posteriors(inputs)[:, 0] > 0.5
        return Sample(inputs, classes, bayes_predictions.astype(np.int64))


@dataclass(frozen=True)
class UserTableSource:
    """Source for a user's table that has been encoded and saved as arrays.

    Attributes
    ----------
    name : str
        See `DataSource`.
    group : str
        Key of the table under `own_tables` in the config.
    """

    name: str
    group: str

    def load(self, path: str, repeat: int) -> Sample:
        """Load the table from an archive.

        Parameters
        ----------
        path : str
            `.npz` file with the arrays `inputs`, `classes` and `groups`.
        repeat : int
            Ignored: all repeats use the same rows.

        Returns
        -------
        Sample
            All rows of the table, with their group IDs.
        """
        with np.load(path) as archive:
            inputs = archive["inputs"]
            classes = archive["classes"]
            groups = archive["groups"]
        return Sample(inputs, classes, classes, groups)
