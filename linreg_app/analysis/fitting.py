"""The exact fit of a model to a data frame: all selected rows, or the training rows of a fold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from linreg import Huber, Lasso, LeastSquares, Ridge, penalty_path
from linreg.regularized import PenaltyPath
from linreg.validation import Array, MagnitudeError, Matrix
from linreg_app.analysis.design import MAX_STORED_CELLS, Design
from linreg_app.analysis.design_fitting import fit_design
from linreg_app.analysis.folds import assign_time_blocks
from linreg_app.analysis.magnitude_limits import validate_coefficient_magnitudes
from linreg_app.analysis.study import Model
from linreg_app.analysis.transforms import FitError, to_numeric_values
from linreg_app.common.memory_budget import reserve_memory

type Estimator = LeastSquares | Ridge | Lasso | Huber

_FIT_BYTES_PER_CELL = 24


@dataclass(frozen=True, eq=False)
class ErrorScaleModel:
    """The scale of a row's error, as a linear function of its unweighted fitted value."""

    coef: Array
    intercept: float
    min_scale: float

    def compute_weights(self, X: Matrix) -> Array:
        """Return the inverse-variance weight of each row of the design matrix `X`."""
        return np.asarray(np.maximum(self.intercept + X @ self.coef, self.min_scale) ** -2.0)


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted estimator with its data: `X` in the design's basis and `y` transformed."""

    design: Design
    X: Matrix
    y: Array
    weights: Array | None
    error_scale_model: ErrorScaleModel | None
    estimator: Estimator

    @property
    def theta(self) -> Array:
        """The intercept and the coefficients of the columns of `X`."""
        return np.r_[self.estimator.intercept_, self.estimator.coef_]

    @property
    def coefficients(self) -> Array:
        """The intercept and the coefficients of the named terms, in the data's units."""
        return np.asarray(self.design.reporting_matrix @ self.theta)

    @cached_property
    def fitted_values(self) -> Array:
        """The prediction for each row of `X`, without the passes in which `predict` validates."""
        objective = self.estimator.objective_
        return objective.solution.centered_matrix.multiply_by(objective.centered_optimum)

    def predict(self, X: Array) -> Array:
        """Predict the transformed target for each row of `X`; a row that holds NaN gives NaN."""
        return np.asarray(self.estimator.intercept_ + X @ self.estimator.coef_)


def fit_model(frame: pd.DataFrame, model: Model, alpha_times: Array | None = None) -> Fit:
    """Fit `model` to all rows of `frame`. Raise FitError if that is not possible.

    With `alpha_times`, the time of each row, chronological folds choose an automatic α.
    """
    # `validate_coefficient_magnitudes` reports an overflow in the reporting matrix.
    with np.errstate(over="ignore", invalid="ignore"):
        design = fit_design(frame, model)
    # A matrix that is over MAX_STORED_CELLS and ten times the frame is computed in blocks.
    cell_count = min(len(frame) * len(design.terms), max(MAX_STORED_CELLS, 10 * frame.size))
    with reserve_memory(_FIT_BYTES_PER_CELL * (cell_count + 4 * len(frame)), "computation"):
        try:
            fit = _fit_estimator(frame, model, design, alpha_times)
        except MagnitudeError as error:
            raise FitError(
                "A weight or an interaction is too large or too small to fit. Use other units.",
                "extreme-values",
            ) from error
    validate_coefficient_magnitudes(design.reporting_matrix, fit.estimator.objective_.moments)
    return fit


def _fit_estimator(
    frame: pd.DataFrame, model: Model, design: Design, alpha_times: Array | None
) -> Fit:
    X, y = design.build_training_matrix(frame), design.build_target_vector(frame)
    if model.has_automatic_alpha and len(frame) < 2:
        raise FitError(
            "Cross-validating a penalty needs at least two rows. Type one instead.", "too-few-rows"
        )
    weights, scale_model = None, None
    if model.weights:
        weights = to_numeric_values(frame[model.weights])
    elif model.estimate_weights and (scale_model := _fit_error_scale_model(X, y, model.intercept)):
        weights = scale_model.compute_weights(X)
    estimator = _build_estimator(model)
    if isinstance(estimator, Ridge | Lasso) and not model.alpha and alpha_times is not None:
        estimator.alpha = compute_penalty_path(estimator, X, y, weights, alpha_times).best_alpha
    return Fit(design, X, y, weights, scale_model, estimator.fit(X, y, weights))


def compute_penalty_path(
    estimator: Ridge | Lasso, X: Matrix, y: Array, weights: Array | None, times: Array | None
) -> PenaltyPath:
    """Cross-validate `estimator` on folds in the order of `times`, or else on random folds."""
    if times is not None and np.ptp(block_ids := assign_time_blocks(times)):
        return penalty_path(estimator, X, y, weights, folds=block_ids, ordered=True)
    return penalty_path(estimator, X, y, weights)


def _build_estimator(model: Model) -> Estimator:
    if model.loss == "squares":
        return LeastSquares(fit_intercept=model.intercept)
    if model.loss == "huber":
        return Huber(fit_intercept=model.intercept)
    estimator_class = Ridge if model.loss == "ridge" else Lasso
    return estimator_class(
        alpha=model.alpha or "cv", scaling=model.penalty_scaling, fit_intercept=model.intercept
    )


def _fit_error_scale_model(X: Matrix, y: Array, fit_intercept: bool) -> ErrorScaleModel | None:
    """Regress the absolute residuals on the fitted values. Return None for a perfect fit."""
    unweighted = LeastSquares(fit_intercept=fit_intercept).fit(X, y)
    fitted_values = unweighted.predict(X)
    magnitudes = np.abs(y - fitted_values)
    if not magnitudes.any():
        return None
    magnitudes /= magnitudes.mean()
    # The line can reach zero where the errors do not. Without a minimum scale, a few rows would
    # then get nearly all of the weight.
    lower, upper = np.quantile(fitted_values, [0.2, 0.8])
    lower_tail_scale = magnitudes[fitted_values <= lower].mean()
    upper_tail_scale = magnitudes[fitted_values >= upper].mean()
    min_scale = max(0.1, 0.75 * float(min(lower_tail_scale, upper_tail_scale)))
    # The magnitudes are as heteroscedastic as the errors, so their line is refitted with weights.
    predictor = fitted_values[:, None]
    initial_scales = LeastSquares().fit(predictor, magnitudes).predict(predictor)
    weights = np.maximum(initial_scales, max(min_scale, 0.2)) ** -2.0
    scale_line = LeastSquares().fit(predictor, magnitudes, weights)
    slope = float(scale_line.coef_[0])
    intercept = scale_line.intercept_ + slope * unweighted.intercept_
    return ErrorScaleModel(slope * unweighted.coef_, intercept, min_scale)
