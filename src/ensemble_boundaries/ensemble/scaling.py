"""Impute and standardise features, with statistics of the training set only."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..utils.types import FloatArray

# tanh saturates far below this z-score, and float32 arithmetic does not overflow at it.
_MAX_Z_SCORE = 1e6


class Standardiser(NamedTuple):
    """Median imputation followed by standardisation.

    Attributes
    ----------
    medians : ndarray of shape (n_features,)
        The values that replace NaN.
    means : ndarray of shape (n_features,)
        Means after imputation.
    scales : ndarray of shape (n_features,)
        Standard deviations after imputation. Infinite for a constant or all-NaN
        feature, which therefore transforms to 0.
    """

    medians: FloatArray
    means: FloatArray
    scales: FloatArray

    @staticmethod
    def from_inputs(inputs: FloatArray) -> Standardiser:
        """Compute the statistics of the training inputs.

        Parameters
        ----------
        inputs : ndarray of shape (n_samples, n_features)
            Training inputs, with NaN for missing values.

        Returns
        -------
        Standardiser
        """
        is_missing = np.isnan(inputs)
        is_all_missing = is_missing.all(axis=0)
        medians = np.nanmedian(np.where(is_all_missing, 0, inputs), axis=0)
        # Subtracting the median makes a constant feature exactly 0, at any magnitude.
        offsets = np.where(is_missing, 0, inputs - medians)
        # Dividing by the largest offset keeps the squares from overflowing.
        max_offsets = np.abs(offsets).max(axis=0)
        is_varying = max_offsets > 0
        normalised = offsets / np.where(is_varying, max_offsets, 1)
        means = medians + normalised.mean(axis=0) * max_offsets
        scales = np.where(is_varying, normalised.std(axis=0) * max_offsets, np.inf)
        return Standardiser(medians, means, scales)

    def transform(self, inputs: FloatArray) -> FloatArray:
        """Impute and standardise `inputs`.

        Parameters
        ----------
        inputs : ndarray of shape (n_samples, n_features)
            Inputs, with NaN for missing values.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            Z-scores, clipped to ±1e6.
        """
        imputed = np.where(np.isnan(inputs), self.medians, inputs)
        z_scores = (imputed - self.means) / self.scales
        return np.clip(z_scores, -_MAX_Z_SCORE, _MAX_Z_SCORE)
