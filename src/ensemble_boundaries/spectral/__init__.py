"""Windeatt's spectral measures, and the partition of the training set they define."""

from .sensitivities import is_one_monotonic, sensitivity
from .subsets import Extraction, Partition, partition, separability
from .walsh import chow_parameters, hadamard, spectrum
