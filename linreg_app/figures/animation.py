"""Convert runs to the player's form: a few hundred eased frames, in a basis that suits float32."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from linreg import Objective, Run
from linreg.validation import Array
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.common.caching import cache_last_result
from linreg_app.figures.scene import Coordinate, Linear, Mark, PlottedRows, Timeline
from linreg_app.figures.verdict_detail import verdict_detail

_MAX_VISIBLE_COST_GROWTH = 12.0
"""The multiple of its initial excess cost at which a diverging path is truncated."""
_MIN_DIVERGING_EPOCHS = 4
_EPOCH_WINDOW_RADIUS = 100

_included_epochs: ContextVar[range] = ContextVar("included_epochs", default=range(0))


@contextmanager
def include_epochs_around(epoch: int) -> Iterator[None]:
    """Give the timelines that are built inside the block a frame for every epoch near `epoch`."""
    window = range(max(epoch - _EPOCH_WINDOW_RADIUS, 0), epoch + _EPOCH_WINDOW_RADIUS + 1)
    with _included_epochs.set(window):
        yield


@contextmanager
def include_every_epoch(last_epoch: int) -> Iterator[None]:
    """Give the timelines that are built inside the block a frame for each epoch to `last_epoch`."""
    with _included_epochs.set(range(last_epoch + 1)):
        yield


def build_timeline(last_epoch: int, *, max_frame_count: int = 260) -> Timeline:
    """Return a timeline to `last_epoch`: every early epoch, then geometrically spaced ones."""
    if last_epoch < max_frame_count:
        epochs = np.arange(last_epoch + 1)
    else:
        dense_count = max_frame_count // 2
        sparse_count = max_frame_count - dense_count
        sparse = np.geomspace(dense_count, last_epoch, sparse_count).round().astype(np.int64)
        # Odd and even epochs alternate, so that an oscillating run is sampled on both sides.
        sparse[:-1] -= (sparse[:-1] - dense_count - np.arange(sparse_count - 1)) % 2
        included = np.array(_included_epochs.get(), dtype=np.int64)
        epochs = np.unique(np.r_[np.arange(dense_count), sparse, included[included < last_epoch]])
    time_fractions = np.log1p(epochs / 2) / np.log1p(max(last_epoch, 1) / 2)
    duration_seconds = float(np.clip(1.5 * last_epoch, 2, 10))
    return Timeline(epochs, time_fractions, duration_seconds)


def build_run_timeline(*runs: Run) -> Timeline:
    """Return one timeline for `runs`. A diverging run counts only while it is within the axes."""
    parameter_count = sum(run.path.shape[1] for run in runs)
    last_epoch = max(
        min(len(run.path) - 1, max(len(truncate_divergent_path(run)) - 1, _MIN_DIVERGING_EPOCHS))
        for run in runs
    )
    return build_timeline(last_epoch, max_frame_count=260 if parameter_count <= 24 else 160)


def sample_at_frames(history: Array, timeline: Timeline) -> Array:
    """Return the row of `history` at each epoch of `timeline`, or its last row after it ends."""
    return history[np.minimum(timeline.epochs, len(history) - 1)]


def truncate_divergent_path(run: Run) -> Array:
    """Return the path of `run` that axes should contain: only the first epochs if it diverges."""
    if run.status != "diverged":
        return run.path
    excess_costs = run.costs - run.objective.optimal_cost
    hidden_epochs = np.flatnonzero(excess_costs > _MAX_VISIBLE_COST_GROWTH * excess_costs[0])
    return run.path[: hidden_epochs[0] + 1 if len(hidden_epochs) else None]


def get_run_color_token(run: Run) -> str:
    """Return the color token for `run`, which depends on whether it diverged."""
    return "trouble" if run.status == "diverged" and verdict_detail.get() != "hidden" else "model"


def build_trail_marks(
    x: Coordinate, y: Coordinate, z: Coordinate | None, color_token: str, **style: Any
) -> tuple[Mark, Mark]:
    """Return marks for a moving point's trail and for its current position.

    `style` holds other fields of Mark: `symbol` applies to the point, and the rest to the trail.
    """
    symbol = style.pop("symbol", "circle")
    return (
        Mark("trail", x, y, z, color_token=color_token, size=2, **style),
        Mark("points", x, y, z, color_token=color_token, size=11, symbol=symbol),
    )


class PlayerBasis:
    """The basis of the player's θ: standardized displacement from the optimum, divided by std(y).

    It is the same under every feature scaling, so the matrix of the rows is sent only once. Its
    values are small, so float32 is precise enough even where the data are timestamps.
    """

    def __init__(self, fitted_model: FittedModel) -> None:
        objective = fitted_model.objective
        self._optimum = objective.optimum
        self._standardized = objective.rescaled("standard", "half_mse")
        self._target_scale = float(objective.moments.y_std or abs(objective.moments.y_mean) or 1.0)
        identity = np.eye(len(self._optimum))
        self._to_data_matrix = self._target_scale * self._standardized.to_data(identity)
        plotted_X = fitted_model.fit.X[fitted_model.plotted_indices]
        self.plotted_fitted_values = self.build_fitted_values(plotted_X)
        """The fitted values of the plotted rows."""

    def to_player_theta(self, objective: Objective, theta: Array) -> Array:
        """Convert `theta` from the coordinates of `objective` to the player's."""
        displacement = objective.to_data(theta - objective.optimum)
        return self._standardized.from_data(displacement) / self._target_scale

    def compute_frame_thetas(self, run: Run, timeline: Timeline) -> Array:
        """Return the player's θ for `run` at each frame of `timeline`."""
        return self.to_player_theta(run.objective, sample_at_frames(run.path, timeline))

    def to_data(self, theta: Array) -> Array:
        """Convert the player's `theta` to coefficients in data units."""
        return np.asarray(self._optimum + theta @ self._to_data_matrix)

    def build_fitted_values(self, X: Array) -> Linear:
        """Return the predictions for the design matrix `X`, on the transformed target's scale."""
        standardized_X = (X - self._standardized.shift) / self._standardized.scale
        matrix = self._target_scale * np.c_[np.ones(len(X)), standardized_X]
        optimum = self._standardized.optimum
        return Linear(matrix, optimum[0] + standardized_X @ optimum[1:])

    def compute_transform_matrix(self, objective: Objective) -> Array:
        """Return the matrix from the player's θ to a displacement from `objective.optimum`."""
        return objective.from_data(self._to_data_matrix).T


@cache_last_result
def get_player_basis(fitted_model: FittedModel) -> PlayerBasis:
    """Return the cached PlayerBasis of `fitted_model`."""
    return PlayerBasis(fitted_model)


@cache_last_result
def get_plotted_rows(fitted_model: FittedModel) -> PlottedRows:
    """Return the numbers and labels of the rows of `fitted_model` that are plotted."""
    indices = fitted_model.plotted_indices
    row_numbers = fitted_model.frame.index.to_numpy(dtype=np.int64)[indices]
    return PlottedRows(row_numbers, fitted_model.get_row_labels(indices))


def format_sampling_note(fitted_model: FittedModel) -> str:
    """Return a note on how many rows of `fitted_model` are plotted, or "" if all are."""
    plotted_count, row_count = len(fitted_model.plotted_indices), fitted_model.row_count
    if plotted_count == row_count:
        return ""
    return f"Showing {plotted_count:,} of {row_count:,} rows, extremes included."
