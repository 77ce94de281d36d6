"""Detect injected label noise with `diagnose` and with cleanlab, on a panel group.

Usage: suspects.py [exploring | confirming | classic]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from measuring import iter_panel_datasets, print_table
from panel_members import MEMBER_TRAINERS
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from ensemble_boundaries import diagnose

sys.path.append(str(Path(sys.prefix, "cleanlab")))
N_MEMBERS = 50
MAX_SAMPLES = 1000
FLIP_PROBABILITY = 0.1


def iter_noisy_cases(
    group: str,
) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Yield (ensemble type, cross-validated outputs, noisy labels, mask of flips)."""
    for _, X_full, y_full in iter_panel_datasets(group):
        rng = np.random.default_rng(0)
        n_classes = y_full.max() + 1
        indices = rng.permutation(len(y_full))[:MAX_SAMPLES]
        is_flipped = rng.random(len(indices)) < FLIP_PROBABILITY
        class_shifts = is_flipped * rng.integers(1, n_classes, len(indices))
        X = X_full[indices]
        y = (y_full[indices] + class_shifts) % n_classes
        for ensemble_type, fit_predict in MEMBER_TRAINERS.items():
            outputs = np.empty((len(y), N_MEMBERS, n_classes))
            for train, test in StratifiedKFold(3).split(X, y):
                outputs[test] = fit_predict(X[train], y[train], X[test], N_MEMBERS)
            yield ensemble_type, outputs, y, is_flipped


def score_detectors(group: str) -> pd.DataFrame:
    from cleanlab.filter import find_label_issues

    records = []
    for ensemble_type, outputs, y, is_flipped in iter_noisy_cases(group):
        suspicious = diagnose(outputs, y, range(outputs.shape[2])).suspicious
        masks = {
            "diagnose": np.isin(range(len(y)), suspicious),
            "cleanlab": find_label_issues(y, outputs.mean(axis=1), n_jobs=1),
        }
        for detector, mask in masks.items():
            precision, recall, f1, _ = precision_recall_fscore_support(
                is_flipped, mask, average="binary", zero_division=0
            )
            records.append([ensemble_type, detector, precision, recall, f1])
    columns = ["ensemble_type", "detector", "precision", "recall", "f1"]
    return pd.DataFrame(records, columns=columns)


def print_scores(table: pd.DataFrame) -> None:
    groups = table.groupby(["ensemble_type", "detector"])
    rows = []
    for (ensemble_type, detector), scores in groups:
        same_type = table[table.ensemble_type == ensemble_type]
        other_scores = same_type[same_type.detector != detector]
        n_wins = np.sum(scores.f1.to_numpy() > other_scores.f1.to_numpy())
        means = [f"{mean:.2f}" for mean in scores.mean(numeric_only=True)]
        label = f"{ensemble_type}, {detector}"
        rows.append([label, *means, f"{n_wins} of {len(scores)}"])
    header = ["", "Precision", "Recall", "F1", "Higher F1 on"]
    print_table("Detection of flipped labels", header, rows)


if __name__ == "__main__":
    group = sys.argv[1] if len(sys.argv) > 1 else "confirming"
    with threadpool_limits(1):
        print_scores(score_detectors(group))
