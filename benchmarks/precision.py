"""Compare the training error of float32 and float64 Jacobians, from equal weights."""

import numpy as np
from measuring import print_table
from shapes import ALL_SHAPES, PAPER_SHAPES, Shape

from ensemble_boundaries.networks import MLP, nguyen_widrow, train
from ensemble_boundaries.stats.estimates import estimate_ratio
from ensemble_boundaries.utils.types import FloatArray


def compare_precisions(shape: Shape) -> list[object]:
    """Train in both precisions, and return the table row for `shape`."""
    inputs, labels = shape.make_patterns()
    targets = np.where(labels, 1.0, -1.0)
    n_members = 500 if shape in PAPER_SHAPES else shape.n_members
    weights = nguyen_widrow(inputs, shape.hidden, n_members, np.random.default_rng(0))

    def compute_final_errors(precision: str) -> FloatArray:
        ensemble = train(
            MLP(), weights, inputs, targets, shape.epochs, precision=precision
        )
        return np.sum((ensemble.outputs(inputs) - targets[:, None]) ** 2, axis=0)

    float32_errors = compute_final_errors("float32")
    float64_errors = compute_final_errors("float64")
    ratio = estimate_ratio(float32_errors, float64_errors)
    low, high = ratio.compute_interval()
    return [
        shape,
        n_members,
        f"{np.median(float32_errors / float64_errors):.4f}",
        f"{ratio.value:.3f} ({low:.3f} to {high:.3f})",
    ]


if __name__ == "__main__":
    print_table(
        "Ratio of final squared errors, float32 to float64",
        ["Shape", "Members", "Median ratio", "Ratio of means (95 % interval)"],
        map(compare_precisions, ALL_SHAPES),
    )
