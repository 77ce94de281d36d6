"""Column lists of Windeatt's tables."""

KEY_COLUMNS = ["experiment", "dataset", "repeat", "k", "recursion", "hidden", "epochs"]
"""Identify a row of `partition.csv` or `distances.csv`."""

ENSEMBLE_COLUMNS = ["dataset", "chain", "repeat", "k", "recursion", "hidden", "epochs"]
"""Identify an ensemble within one experiment or one kind of contrast."""

RATE_COLUMNS = [
    "train_base",
    "train_vote",
    "test_base",
    "test_vote",
    "test_weighted",
    "ics_fraction",
]
STABILITY_COLUMNS = ["ics_overlap", "stopped", "collapsed"]
DISTANCE_COLUMNS = ["ics_distance_sum", "mean_distance"]
SUBSET_COLUMNS = [
    *("first_class1", "first_class2", "first_correct"),
    *("second_class1", "second_class2", "second_correct"),
    *("ics_class1", "ics_class2", "ics_correct"),
    "shared_out",
]
SIZE_COLUMNS = [
    *("first_class1", "first_class2"),
    *("second_class1", "second_class2"),
    *("ics_class1", "ics_class2"),
]
"""Pattern counts that sum to the size of the training set."""
