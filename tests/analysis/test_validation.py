import numpy as np
import pytest

from ensemble_boundaries.analysis.studies import build_schedule
from ensemble_boundaries.analysis.validation import check_analysis_work
from ensemble_boundaries.datasets.sources import Sample


def test_work_limit_covers_all_repeats():
    schedule = build_schedule({"hidden": 4, "epochs": [32, 16, 8]})
    classes = np.arange(200_000) % 2
    sample = Sample(np.empty((200_000, 50)), classes, classes)
    check_analysis_work(sample, schedule, 50, n_repeats=10)
    with pytest.raises(ValueError, match=r"estimated work .* fewer rows"):
        check_analysis_work(sample, schedule, 50, n_repeats=1000)
