"""Plot the error rate against ensemble size."""

import numpy as np
from matplotlib.figure import Figure

from ..reporting.plotting import GREY, set_log_ticks
from .forecasting import Forecast


def plot_forecast(forecast: Forecast, max_members: int) -> Figure:
    """Plot the measured errors, followed by the forecast and its interval.

    Parameters
    ----------
    forecast : Forecast
        Measured and extrapolated error rates.
    max_members : int
        Largest size to plot, raised if necessary to 3 times the last measured size.

    Returns
    -------
    matplotlib.figure.Figure
    """
    measured_sizes = forecast.measured_sizes
    measured_errors = np.array(
        [forecast.predict_error(size) for size in measured_sizes]
    )
    last_size = measured_sizes[-1]
    sizes = np.geomspace(last_size, max(max_members, 3 * last_size))
    errors = np.array([forecast.predict_error(size) for size in sizes])
    low, high = np.transpose([forecast.predict_interval(size) for size in sizes])

    figure = Figure((6, 3.5), layout="constrained")
    ax = figure.subplots()
    ax.plot(measured_sizes, 100 * measured_errors, "k.-", label="measured")
    ax.plot(sizes, 100 * errors, "k--", label="forecast")
    ax.fill_between(
        sizes, 100 * low, 100 * high, color="0.9", label="its 95 % interval"
    )
    ax.axhline(100 * forecast.floor, color=GREY, linestyle=":", label="floor")
    ax.set(xscale="log", xlabel="Members", ylabel="Error (%)")
    set_log_ticks(ax.xaxis, steps=(1, 3))
    ax.legend()
    return figure
