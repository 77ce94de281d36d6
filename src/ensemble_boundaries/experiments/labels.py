"""Display labels of the compared methods."""

METHOD_LABELS = {
    "single": "single network",
    "infinite": "k = ∞",
    "ics": "ICS left out",
    "random": "random set left out",
    "bagging": "bagging",
    "adaboost": "AdaBoost",
}
