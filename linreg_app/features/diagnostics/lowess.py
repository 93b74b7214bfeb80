"""LOWESS, the locally weighted linear regression that draws the trend of the residuals."""

import numpy as np

from linreg.validation import Array, IndexArray

_MAX_ROWS = 20_000
_MIN_GRID_SIZE = 48
_MIN_NEIGHBORS = 6


def compute_lowess(x: Array, y: Array, span: float) -> tuple[Array, Array]:
    """Return a grid of quantiles of `x`, and the trend of `y` on that grid.

    Each local line is fitted to the nearest fraction `span` of the rows. Pass all rows, not the
    plotted ones, which over-represent extremes: large inputs are sampled uniformly here.
    """
    indices: IndexArray = np.arange(len(x))
    if len(x) > _MAX_ROWS:
        indices = np.random.default_rng(0).choice(len(x), _MAX_ROWS, replace=False)
    order = indices[np.argsort(x[indices])]
    x, y = x[order], y[order]
    ranks = np.linspace(0.002, 0.998, max(_MIN_GRID_SIZE, round(6 / span))) * (len(x) - 1)
    grid = np.unique(x[ranks.round().astype(int)])
    neighbor_count = min(max(round(span * len(x)), _MIN_NEIGHBORS), len(x))
    # The nearest neighbors of a point are consecutive, in the window whose ends are equidistant.
    starts = np.searchsorted((x[:-neighbor_count] + x[neighbor_count:]) / 2, grid)
    trend = np.empty(len(grid))
    for index, (center, start) in enumerate(zip(grid, starts, strict=True)):
        radius = max(center - x[start], x[start + neighbor_count - 1] - center)
        window = slice(
            np.searchsorted(x, min(center - radius, center)),
            np.searchsorted(x, max(center + radius, center), "right"),
        )
        offsets = (x[window] - center) / (1.001 * radius or 1.0)
        weights = (1 - np.minimum(np.abs(offsets), 1.0) ** 3) ** 3
        weights /= weights.sum()
        mean_offset = weights @ offsets
        deviations = weights * (offsets - mean_offset)
        covariance, variance = deviations @ y[window], deviations @ offsets
        trend[index] = weights @ y[window] - mean_offset * covariance / (variance + 1e-6)
    return grid, trend
