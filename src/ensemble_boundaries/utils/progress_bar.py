"""The progress bar of the estimator."""

import sys

from tqdm import tqdm

_TERMINAL_FORMAT = "{percentage:3.0f} % {bar} {elapsed} elapsed, {remaining} left"
_LOG_FORMAT = "{percentage:3.0f} % {elapsed} elapsed, {remaining} left\n"


class _UnmonitoredBar(tqdm):  # type: ignore[misc]
    # Disable tqdm's monitor thread, which even a disabled bar would leave running.
    monitor_interval = 0


def create_progress_bar(work: float, enabled: bool = True) -> tqdm:
    """Create a progress bar on standard error.

    If standard error is not a terminal, the bar prints plain lines instead: at most one
    per tenth of `work`, and at least 30 seconds apart.

    Parameters
    ----------
    work : float
        Total work, in the unit that is passed to the bar's `update` method.
    enabled : bool, default=True
        If False, the bar prints nothing.

    Returns
    -------
    tqdm
    """
    # Rounding errors may make the updates sum to slightly more than `work`.
    total = work * 1.000001
    if enabled and not sys.stderr.isatty():
        return _UnmonitoredBar(
            total=total,
            bar_format=_LOG_FORMAT,
            mininterval=30,
            miniters=work / 10,
            smoothing=0,
        )
    return _UnmonitoredBar(
        total=total,
        disable=not enabled,
        bar_format=_TERMINAL_FORMAT,
        mininterval=0.2,
        miniters=0,
        smoothing=0,
    )
