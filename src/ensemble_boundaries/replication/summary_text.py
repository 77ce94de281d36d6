"""The findings in prose, for the abstract, the README and the console.

The run's results select each sentence. A reading *gains* where its 95 % interval lies
above zero, whatever the margin. `scripts/audit.py` recomputes every number in this
text, and searches for the phrase around it.
"""

import pandas as pd

from ..reporting.markup import format_interval, format_list
from ..reporting.verdicts import format_verdict_sentence
from .windeatt.claims.main_results import MainResults
from .windeatt.studies.readings import (
    FORCED_SIGN,
    FULL_CHAIN_READINGS,
    STANDARD_READING,
)

UNITS_NOTE = (
    "Points are percentage points of test error, and brackets hold 95 % intervals."
)

_NUMBER_WORDS = ("none", "one", "two", "three", "four", "five")
_DATASET_LABELS = {"cancer": "cancer", "diabetes": "diabetes", "gaussian": "Gaussian"}


def format_summary_paragraphs(results: MainResults) -> list[str]:
    """Format the findings of a run.

    Parameters
    ----------
    results : MainResults
        The run's result tables.

    Returns
    -------
    list of str
        Paragraphs of plain text.
    """
    paragraphs = [
        [
            *_summarise_cancer(results),
            *_summarise_diabetes_and_gaussian(results),
            *_summarise_overfitting(results),
            *_summarise_classic_sets(results),
        ],
        [*_summarise_ics_parts(results), *_summarise_out_of_bag(results)],
        [_summarise_combining(results), *_summarise_tumer_ghosh(results)],
    ]
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def _format_points(row: pd.Series) -> str:
    return format_interval(row.estimate, row.low, row.high, 2, unit="points")


def _count_gaining_readings(tests: pd.DataFrame) -> int:
    """Count the readings that gain on any chain. `tests` is indexed by reading."""
    return tests[tests.gains].index.nunique()


def _summarise_cancer(results: MainResults) -> list[str]:
    """State how many readings gain on cancer, and the effect of forcing the sign."""
    tests = results.select_windeatt_chain_gains("cancer")
    n_gaining = _count_gaining_readings(tests)
    sentences = []
    if 0 < n_gaining < len(FULL_CHAIN_READINGS):
        sentences.append(
            "Whether Windeatt's method helps depends on how his text is read."
        )
    sentences.append(
        "On his cancer data, leaving out the inconsistently classified patterns "
        f"clearly lowers the error under {_NUMBER_WORDS[n_gaining]} of "
        f"{_NUMBER_WORDS[len(FULL_CHAIN_READINGS)]} readings."
    )
    sentences.append(
        "He finds those patterns in two rounds of scoring, which weight each ensemble "
        "member by a plus or minus sign."
    )

    standard = tests.loc[[STANDARD_READING]].iloc[0]
    forced = tests.loc[[FORCED_SIGN]].iloc[0]
    if forced.gains and not standard.gains:
        sentences.append(
            "The second round's sign decides the outcome. Our first reading computes "
            "it from the data, and shows no gain. With the sign forced to minus, to "
            "fit his description (post hoc), the error falls by "
            f"{_format_points(forced)}."
        )
    else:
        sentences.append(
            f"The gain is {_format_points(standard)} under our first reading, and "
            f"{_format_points(forced)} with the second round's sign forced to minus "
            "(post hoc)."
        )
    return sentences


def _summarise_diabetes_and_gaussian(results: MainResults) -> list[str]:
    diabetes = results.select_windeatt_chain_gains("diabetes")
    gaussian = results.select_windeatt_chain_gains("gaussian")
    if diabetes.gains.any() or gaussian.gains.any():
        sentence = (
            f"At his settings, on his diabetes data "
            f"{_format_gaining_readings(diabetes)}, and on his "
            f"Gaussian data {_format_gaining_readings(gaussian)}."
        )
    else:
        sentence = (
            "At his settings for the diabetes and Gaussian data, no reading clearly "
            "lowers the error."
        )
    if (diabetes.high < 0).any():
        return [sentence, "On diabetes, at least one raises it."]
    return [sentence]


def _format_gaining_readings(tests: pd.DataFrame) -> str:
    n_gaining = _count_gaining_readings(tests)
    if n_gaining == 0:
        return "no reading clearly gains"
    max_gain = tests.estimate[tests.gains].max()
    if n_gaining == 1:
        return f"one reading gains, by {max_gain:.2f} points"
    return f"{_NUMBER_WORDS[n_gaining]} readings gain, by up to {max_gain:.2f} points"


def _summarise_overfitting(results: MainResults) -> list[str]:
    """State where overfitting is reduced, by which readings, and how much on cancer."""
    improved_datasets = []
    effective_readings = set()
    for dataset, label in _DATASET_LABELS.items():
        tests = results.select_overfitting_reductions(dataset)
        if tests.gains.any():
            improved_datasets.append(label)
            effective_readings.update(tests.index[tests.gains])
    opening = "Where we make the networks overfit,"
    if not improved_datasets:
        return [f"{opening} no reading clearly removes any of the overfitting."]

    # Every reading but the standard one forces the sign.
    qualifier = (
        ""
        if STANDARD_READING in effective_readings
        else ", but only with the sign forced"
    )
    sentences = [
        f"{opening} part of the overfitting is removed on the "
        f"{format_list(improved_datasets)} data{qualifier}."
    ]
    forced = results.select_overfitting_reductions("cancer").loc[FORCED_SIGN]
    if forced.gains:
        reduction = format_interval(
            forced.estimate, forced.low, forced.high, 0, unit="%"
        )
        sentences.append(f"On cancer, the forced sign removes {reduction}.")
    return sentences


def _summarise_classic_sets(results: MainResults) -> list[str]:
    gains = results.select_classic_gains(flipped=False)
    if gains.empty:
        return []
    forced = gains.loc[FORCED_SIGN]
    outcome = "confirm" if forced.low > 0 else "do not confirm"
    return [
        f"Benchmark sets that were new to us {outcome} a gain from the forced sign: "
        f"there it is {_format_points(forced)}."
    ]


def _summarise_ics_parts(results: MainResults) -> list[str]:
    parts = results.select_exclusion_strategy_gains()
    if parts.low["ics_misleading"] > 0 and parts.high["ics_sound"] < 0:
        return [
            "On the Gaussian data we can see why our first reading gains so little: "
            "the set that it leaves out mixes patterns on the wrong side of the Bayes "
            "boundary, whose removal helps, with others, whose removal hurts."
        ]
    return []


def _summarise_out_of_bag(results: MainResults) -> list[str]:
    gains = results.select_classic_gains(flipped=True)
    if gains.empty:
        return []
    if results.get_out_of_bag_contrast().low > 0:
        comparison = "more than bagging does"
    else:
        comparison = "which is not clearly more than bagging does"
    clean = results.select_classic_gains(flipped=False).loc["out_of_bag"]
    noisy_gain = _format_points(gains.loc["out_of_bag"])
    clean_outcome = "gains too" if clean.low > 0 else "shows no gain"
    return [
        "Apart from the replication, we tried leaving out the patterns that are "
        "misclassified by the members not trained on them (out of bag). On the new "
        f"sets with noisy labels that gains {noisy_gain}, {comparison}.",
        f"With clean labels it {clean_outcome}.",
    ]


def _summarise_combining(results: MainResults) -> str:
    tanh_gain = results.get_main_test("W1").estimate
    linear_gain = results.get_linear_combining_gain().estimate
    sentence = (
        f"The majority vote gains {tanh_gain:.1f} points over the average member if "
        f"the output node is tanh, as we assume, and {linear_gain:.1f} if it is linear."
    )
    return sentence.replace("-", "−")


def _summarise_tumer_ghosh(results: MainResults) -> list[str]:
    error_floor = results.get_main_test("T8")
    return [
        _select_sentence(
            results.get_main_test("T3b"),
            "reproduced",
            "Tumer and Ghosh's law, that averaging N networks divides their added "
            "error by N, holds on a problem with one input if each network has a "
            "training set of its own.",
        ),
        _select_sentence(
            error_floor,
            "reproduced",
            "As they foresee, the law fails for networks that share a training set: "
            f"at the largest N, their added error is {error_floor.estimate:.0f} times "
            "the law's prediction.",
        ),
        _select_sentence(
            results.get_main_test("T4c", "assumptions"),
            "contradicted",
            "One closed form in our copy of their paper is wrong.",
        ),
    ]


def _select_sentence(test: pd.Series, verdict: str, sentence: str) -> str:
    """Return `sentence` if `test` has `verdict` and is not marginal, or a fallback."""
    if test.verdict == verdict and not test.marginal:
        return sentence
    return format_verdict_sentence(test)
