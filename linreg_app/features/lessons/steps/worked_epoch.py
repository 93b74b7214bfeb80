"""One epoch of gradient descent, with every intermediate value of a hand calculation."""

from copy import replace
from dataclasses import dataclass

import numpy as np

from linreg import Objective
from linreg.validation import Array
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.optimizer_descriptions import OPTIMIZER_DESCRIPTIONS
from linreg_app.analysis.transforms import FitError
from linreg_app.common.caching import cache_last_result
from linreg_app.features.lessons.steps.replay import (
    build_optimizer,
    get_optimizer_settings,
    replay_from_checkpoint,
)

_PREVIEW_ROW_COUNT = 4


@dataclass(frozen=True, eq=False)
class OptimizerUpdate:
    """The optimizer's values in one epoch."""

    learning_rate: float
    """The rate after any backtracking."""
    backtrack_count: int
    """The number of times that the rate was reduced in this epoch."""
    values: dict[str, Array]
    """The numbers in the LaTeX of an `OptimizerDescription`, each of shape (n_parameters,)."""


@dataclass(frozen=True, eq=False)
class WorkedEpoch:
    """The step from `epoch - 1` to `epoch`, in the coordinates of the run's objective.

    `X`, `y` and `weights` hold only the first rows. `X` starts with a column of ones, and `weights`
    are relative to the mean weight of all rows.
    """

    epoch: int
    row_count: int
    X: Array
    y: Array
    weights: Array | None
    theta_before: Array
    cost_before: float
    gradient: Array
    update: OptimizerUpdate
    theta_after: Array
    cost_after: float
    sum_of_squares: float
    gradient_sums: Array
    """For each column of `X`, the sum over all rows of weight * error * column."""

    @property
    def predictions(self) -> Array:
        return np.asarray(self.X @ self.theta_before)

    @property
    def errors(self) -> Array:
        """The predictions minus `y`."""
        return self.predictions - self.y


def simplify_for_hand_calculation(analysis: Analysis) -> Analysis:
    """Return `analysis` with the least-squares loss, full batches and no decay."""
    descent = analysis.study.descent
    if analysis.study.model.loss == "squares" and not (descent.batch_size or descent.decay):
        return analysis
    return _build_simplified_analysis(analysis)


@cache_last_result
def _build_simplified_analysis(analysis: Analysis) -> Analysis:
    return analysis.least_squares_analysis.with_descent(batch_size=None, decay=False)


@cache_last_result
def compute_worked_epoch(analysis: Analysis, epoch: int) -> WorkedEpoch:
    """Return the values of `epoch`, which is clamped to the epochs of the run.

    `analysis` must come from `simplify_for_hand_calculation`. Raise FitError if the first step
    overflows.
    """
    fit, row_count, run = analysis.fitted_model.fit, analysis.fitted_model.row_count, analysis.run
    if len(run.path) < 2:
        raise FitError("The rate is so large that the first step overflows. Lower it.", "overflow")
    objective, epoch = run.objective, int(np.clip(epoch, 1, len(run.path) - 1))
    theta, preview_rows = run.path[epoch - 1], slice(_PREVIEW_ROW_COUNT)
    scaled_X = (fit.X[preview_rows] - objective.shift) / objective.scale
    gradient = _zero_rounding_noise(objective, objective.gradient(theta))
    return WorkedEpoch(
        epoch=epoch,
        row_count=row_count,
        X=np.c_[np.ones(len(scaled_X)), scaled_X],
        y=fit.y[preview_rows],
        weights=None if fit.weights is None else fit.weights[preview_rows] / fit.weights.mean(),
        theta_before=theta,
        cost_before=float(run.costs[epoch - 1]),
        gradient=gradient,
        update=_replay_update(analysis, epoch),
        theta_after=run.path[epoch],
        cost_after=float(run.costs[epoch]),
        sum_of_squares=row_count * float(objective.mse(theta)),
        gradient_sums=row_count * gradient / objective.cost_multiplier,
    )


def _zero_rounding_noise(objective: Objective, gradient: Array) -> Array:
    noise = objective.moments.y_rounding_error * np.sqrt(objective.hessian.diagonal())
    return np.where(np.abs(gradient) > noise, gradient, 0.0)


def _replay_update(analysis: Analysis, epoch: int) -> OptimizerUpdate:
    objective, optimizer = analysis.objective, build_optimizer(analysis)
    replayed = replay_from_checkpoint(analysis, epoch)
    if optimizer.uses_momentum:
        # A velocity is a sum of gradients, and so has their rounding noise.
        replayed = replace(
            replayed,
            state_before=_zero_rounding_noise(objective, replayed.state_before),
            direction=_zero_rounding_noise(objective, replayed.direction),
        )
    description = OPTIMIZER_DESCRIPTIONS[analysis.study.descent.optimizer]
    values = {
        **get_optimizer_settings(optimizer),
        "gradient": _zero_rounding_noise(objective, replayed.gradient),
        "direction": replayed.direction,
        **description.get_state_values(optimizer, replayed),
    }
    shape = replayed.gradient.shape
    reduced_rates = optimizer.get_reduced_rates(replayed.state_after)
    return OptimizerUpdate(
        reduced_rates[-1] if reduced_rates else analysis.run.learning_rate,
        len(reduced_rates) - len(optimizer.get_reduced_rates(replayed.state_before)),
        {name: np.broadcast_to(value, shape) for name, value in values.items()},
    )
