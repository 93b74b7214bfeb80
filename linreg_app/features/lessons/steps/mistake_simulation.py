"""The coefficients that a student's code would print if it had certain mistakes.

A simulation uses the moments of the data, so its running time is independent of the row count.
"""

from dataclasses import dataclass
from itertools import islice
from typing import Literal, get_args

import numpy as np

from linreg import Moments, Scaling, starting_point
from linreg.descent import iterate_epochs
from linreg.optimizers import make_optimizer
from linreg.validation import Array
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.descent_runner import estimate_max_epochs
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.optimizer_descriptions import OPTIMIZER_DESCRIPTIONS
from linreg_app.analysis.study import MAX_EPOCHS
from linreg_app.analysis.transforms import FitError
from linreg_app.common.caching import cache_last_result

UpdateOrder = Literal["in_turn", "intercept_first", "slopes_first"]
type Mistake = (
    Literal["factor", "scaled", "header", "intercept", "sum", "ddof"] | UpdateOrder | Scaling
)
"""As a mistake, a Scaling means using that scaling where the Study uses another."""
type Mistakes = tuple[Mistake, ...]

UPDATE_ORDERS: tuple[UpdateOrder, ...] = get_args(UpdateOrder)
SCALINGS: tuple[Scaling, ...] = get_args(Scaling)
_MAX_PATH_VALUES = 1_000_000
_MAX_TERM_MAGNITUDE = 1e50


@dataclass(frozen=True, eq=False)
class _QuadraticCost:
    """A batch for the descent loop, whose gradient is `hessian @ theta - right_hand_side`."""

    hessian: Array
    right_hand_side: Array

    def gradient(self, theta: Array) -> Array:
        return np.asarray(self.hessian @ theta - self.right_hand_side)

    def compute_bregman_divergence(self, theta: Array, step: Array) -> float:
        return float(step @ self.hessian @ step) / 2

    def apply_proximal_operator(self, theta: Array, rate: Array | float) -> Array:
        return theta


def is_plain_descent(analysis: Analysis) -> bool:
    """Return whether the update of `analysis` is theta - rate * gradient."""
    return OPTIMIZER_DESCRIPTIONS[analysis.study.descent.optimizer].is_plain


def get_simulated_epoch_count(analysis: Analysis) -> int:
    """Return the epoch count that `analysis` sets, or that of its run if it is automatic."""
    return analysis.study.descent.epochs or max(len(analysis.run.path) - 1, 1)


def get_simulated_scaling(analysis: Analysis, mistakes: Mistakes) -> Scaling:
    """Return the scaling in `mistakes`, or that of `analysis` if there is none."""
    return next((name for name in SCALINGS if name in mistakes), analysis.study.descent.scaling)


def estimate_simulation_seconds(analysis: Analysis) -> float:
    """Return the running time of one simulation, from sizes only so that all machines agree."""
    objective, epoch_count = analysis.objective, get_simulated_epoch_count(analysis)
    matrix_product_seconds = len(objective.optimum) ** 3 * 1e-10
    if is_plain_descent(analysis):
        return 3e-4 + matrix_product_seconds * (2 * epoch_count.bit_length() + 10)
    epochs_per_second = 10 * estimate_max_epochs(objective, analysis.study.descent, 0.1)
    return 10 * matrix_product_seconds + epoch_count / epochs_per_second


class MistakeSimulation:
    """The descent of `analysis` with `mistakes`. Results are in the units that it would print."""

    def __init__(self, analysis: Analysis, mistakes: Mistakes) -> None:
        fitted_model = analysis.fitted_model
        self._analysis, self._mistakes = analysis, mistakes
        get_moments = _get_moments_without_first_row if "header" in mistakes else _get_moments
        self._moments = moments = get_moments(fitted_model)
        self._scaling = get_simulated_scaling(analysis, mistakes)
        self._has_intercept = fitted_model.model.intercept != ("intercept" in mistakes)
        # Code that omits the column of ones still centers the features.
        is_shifted = fitted_model.model.intercept or self._has_intercept
        self._shift = moments.compute_shift(self._scaling) * is_shifted
        self._scale = moments.compute_scale(self._scaling, is_shifted)
        if "ddof" in mistakes:
            self._scale = self._scale * np.sqrt(moments.count / (moments.count - 1))
        is_half_mse = (analysis.study.descent.cost == "half_mse") != ("factor" in mistakes)
        sum_multiplier = moments.count if "sum" in mistakes else 1
        self._cost_multiplier = (1 if is_half_mse else 2) * sum_multiplier

    def compute_final_theta(self) -> Array:
        """Return the coefficients after `get_simulated_epoch_count` epochs."""
        analysis, start = self._analysis, self._compute_start()
        epoch_count, descent = get_simulated_epoch_count(analysis), analysis.study.descent
        if is_plain_descent(analysis):
            run_matrix = np.linalg.matrix_power(self._build_epoch_matrix(), epoch_count)
            return self._convert_to_output((run_matrix @ np.r_[start, 1.0])[:-1])
        batches, objective = (self._build_cost(),), analysis.objective.rescaled(self._scaling)
        optimizer = make_optimizer(descent.optimizer, objective, descent.momentum)
        rate = analysis.run.learning_rate
        state = optimizer.init_state(start)
        iterates = iterate_epochs(
            start, state, lambda _: batches, optimizer, rate, 0.0, use_proximal_step=False
        )
        theta, _ = next(islice(iterates, epoch_count - 1, None))
        return self._convert_to_output(theta)

    def compute_path(self) -> Array:
        """Return the coefficients of plain descent at every epoch, far beyond the Study's last."""
        path, transition = np.r_[self._compute_start(), 1.0][None], self._build_epoch_matrix()
        while len(path) <= min(MAX_EPOCHS, _MAX_PATH_VALUES // len(transition)):
            path, transition = np.r_[path, path @ transition.T], transition @ transition
        return self._convert_to_output(path[:, :-1])

    def compute_optimum(self) -> Array:
        """Return the coefficients at convergence."""
        if not self._has_intercept:
            cost = self._build_cost()
            return self._convert_to_output(_solve_equilibrated(cost.hessian, cost.right_hand_side))
        covariance = self._moments.covariance
        slopes = _solve_equilibrated(covariance[:-1, :-1], covariance[:-1, -1])
        intercept = self._moments.y_mean - (self._moments.x_mean - self._shift) @ slopes
        return self._convert_to_output(np.r_[intercept, slopes * self._scale])

    def _build_cost(self) -> _QuadraticCost:
        moments, scale = self._moments, np.r_[self._scale, 1.0]
        means = np.r_[self._has_intercept, (moments.mean - np.r_[self._shift, 0.0]) / scale]
        products = np.outer(means, means)
        products[1:, 1:] += moments.covariance / np.outer(scale, scale)
        products = self._cost_multiplier * products[:-1]
        return _QuadraticCost(products[:, :-1], products[:, -1])

    def _build_epoch_matrix(self) -> Array:
        """Return the matrix that maps (theta, 1) to its value after one epoch of plain descent."""
        cost, rate = self._build_cost(), self._analysis.run.learning_rate
        gradient_matrix = np.c_[cost.hessian, -cost.right_hand_side]
        indices = list(range(len(gradient_matrix)))
        groups_by_order: dict[Mistake | None, list[list[int]]] = {
            None: [indices],
            "in_turn": [[index] for index in indices],
            "intercept_first": [indices[:1], indices[1:]],
            "slopes_first": [indices[1:], indices[:1]],
        }
        order = next((mistake for mistake in self._mistakes if mistake in UPDATE_ORDERS), None)
        epoch_matrix = np.eye(len(indices) + 1)
        for group in groups_by_order[order]:
            epoch_matrix[group] -= rate * gradient_matrix[group] @ epoch_matrix
        return epoch_matrix

    def _compute_start(self) -> Array:
        fitted_model, descent = self._analysis.fitted_model, self._analysis.study.descent
        theta = starting_point(fitted_model.objective, descent.start, descent.seed)
        start = fitted_model.design.reporting_matrix @ theta
        intercept = (start[0] + start[1:] @ self._shift) * self._has_intercept
        return np.asarray(np.r_[intercept, start[1:] * self._scale])

    def _convert_to_output(self, theta: Array) -> Array:
        """Return `theta` in the data's units, unless omitting this conversion is a mistake."""
        if "scaled" in self._mistakes:
            return theta
        slopes = theta[..., 1:] / self._scale
        return np.concatenate([theta[..., :1] - slopes @ self._shift[:, None], slopes], axis=-1)


def _solve_equilibrated(matrix: Array, vector: Array) -> Array:
    """Solve `matrix @ x = vector` by least squares, after scaling `matrix` to a unit diagonal."""
    scale = np.sqrt(matrix.diagonal())
    scale = np.where(scale > 0, scale, 1.0)
    return np.asarray(np.linalg.lstsq(matrix / np.outer(scale, scale), vector / scale)[0] / scale)


@cache_last_result
def _get_moments(fitted_model: FittedModel) -> Moments:
    if fitted_model.design.is_reparameterized:
        return _compute_raw_term_moments(fitted_model, slice(None))
    return fitted_model.objective.moments


@cache_last_result
def _get_moments_without_first_row(fitted_model: FittedModel) -> Moments:
    return _compute_raw_term_moments(fitted_model, slice(1, None))


def _compute_raw_term_moments(fitted_model: FittedModel, rows: slice) -> Moments:
    """Return the moments of `rows` for terms such as x and x², not for the centered basis."""
    X, y, weights = fitted_model.fit.X[rows], fitted_model.fit.y[rows], fitted_model.fit.weights
    if fitted_model.design.is_reparameterized:
        reporting_matrix = fitted_model.design.reporting_matrix
        # A power that is collinear with lower ones has no column, which makes the matrix singular.
        to_raw = np.linalg.inv(reporting_matrix + np.diag(reporting_matrix.diagonal() == 0))
        X = to_raw[0, 1:] + X @ to_raw[1:, 1:]
        magnitudes = np.abs(X).max(axis=0)
        is_in_range = (magnitudes > _MAX_TERM_MAGNITUDE**-1) & (magnitudes < _MAX_TERM_MAGNITUDE)
        if not (is_in_range | (magnitudes == 0)).all():
            raise FitError(
                "These powers are too large or too small to descend on as they are.", "overflow"
            )
    return Moments.of(X, y, None if weights is None else weights[rows])
