"""Tumer and Ghosh's results, documented under their equation numbers.

The closed forms broadcast over their arguments.
"""

from .boundary import (
    averaged_boundary_variance,
    averaged_noise_variance,
    bias_reduction,
    boundary_offset,
    boundary_variance,
    slope_difference,
)
from .closed_forms import (
    added_error,
    added_error_bound,
    averaged_added_error,
    bounded_added_error,
    bounded_area,
    error_reduction,
    printed_bounded_added_error,
    triangle_area,
)
from .combining import correlated_factor, order_statistic_factor, recovered_bayes_error
from .geometry import BayesBoundary
from .integrals import added_area, expected_added_error
from .noise import offset_distribution
