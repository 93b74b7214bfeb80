"""The connected line of a time series, and the dates at which its fit is drawn."""

import numpy as np

from linreg.validation import Array
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.time_spacing import TimeSpacing, detect_time_spacing
from linreg_app.figures.axes import Trace
from linreg_app.figures.traces import build_line_trace

_MIN_DISTINCT_FRACTION = 0.9
"""Rows form one series if this fraction of their dates are distinct."""
_MAX_CONNECTED_PERIODS = 4
"""The line of a regular series breaks at a longer interval. A long weekend is not one."""
_MAX_EXTENSION_PERIODS = 1_000


def insert_line_breaks(spacing: TimeSpacing, x: Array, y: Array) -> tuple[Array, Array]:
    """Return the sorted times `x` and their values `y`, with NaN in each long gap of `spacing`."""
    if not spacing.is_regular:
        return x, y
    max_interval = (_MAX_CONNECTED_PERIODS + 0.5) * spacing.step_length
    indices = np.flatnonzero(np.diff(x) > max_interval) + 1
    return np.insert(x, indices, np.nan), np.insert(y, indices, np.nan)


def build_series_traces(days: Array, y: Array) -> list[Trace]:
    """Return a line through the points `days`, `y` in time order, if they form one series.

    It passes through the mean of the points that share a date.
    """
    is_complete = ~np.isnan(days) & ~np.isnan(y)
    x, indices = np.unique(days[is_complete], return_inverse=True)
    spacing = detect_time_spacing(x)
    if spacing is None or len(x) < _MIN_DISTINCT_FRACTION * len(indices):
        return []
    means = np.bincount(indices, y[is_complete]) / np.bincount(indices)
    width = 1.5 if len(x) <= 400 else 0.8
    return [build_line_trace(*insert_line_breaks(spacing, x, means), "data/0.55", width=width)]


def build_seasonal_grid(encoder: NumericEncoder, row_days: Array, *extra_days: float) -> Array:
    """Return the distinct `row_days` and `extra_days`, and the periods that lead up to those.

    Evenly spaced dates would miss some levels of a season, and draw a pattern that the fit lacks.
    """
    grids = [row_days, np.array(extra_days)]
    end = max(extra_days, default=encoder.maximum)
    if end > encoder.maximum and (spacing := detect_time_spacing(row_days)):
        next_days = spacing.compute_next_times(_MAX_EXTENSION_PERIODS)
        grids.append(next_days[next_days < end])
    return np.unique(np.concatenate(grids))
