"""Ridge and lasso on two standardized terms, as least squares inside a shrinking constraint."""

from dataclasses import dataclass

import numpy as np

from linreg.linalg.penalty_solvers import compute_lasso_path, compute_ridge_path
from linreg.validation import Array
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.features.lessons.preconditions import UnsuitableDataError
from linreg_app.features.model.regularization_path import Penalty

EXAMPLE_NAME = "gapminder"
PENALTY_COUNT = 50
_MIN_CONSTRAINT_FRACTION = 0.02
_MAX_CORRELATION = 0.999


@dataclass(frozen=True, eq=False)
class ConstraintPath:
    """The solutions from least squares, at index 0, to almost the origin."""

    term_names: tuple[str, str]
    correlation: Array
    """The terms' correlation matrix, which is the Hessian of the half mean squared error."""
    alphas: Array
    """The penalties, in the convention of `linreg.Ridge` or `linreg.Lasso`."""
    coefficients: Array
    """The coefficients of the standardized terms, with shape (penalties, 2)."""
    radii: Array
    """The size of each constraint: the L2 norm for ridge, and the L1 norm for lasso."""
    corner_index: int | None
    """The index of lasso's first solution with a coefficient of exactly 0, if there is one."""


def compute_constraint_path(fitted_model: FittedModel, penalty: Penalty) -> ConstraintPath:
    """Return the path of `penalty` at evenly spaced radii, and at lasso's exact corner.

    Raise UnsuitableDataError unless `fitted_model` has two terms that are not collinear.
    """
    moments, indices = fitted_model.objective.moments, _select_term_indices(fitted_model)
    products = moments.covariance[np.ix_([*indices, -1], [*indices, -1])]
    scale, correlation = moments.x_std[indices], moments.correlation[np.ix_(indices, indices)]
    is_ridge = penalty == "ridge"

    def solve_path(penalties: Array) -> tuple[Array, Array]:
        compute_path = compute_ridge_path if is_ridge else compute_lasso_path
        coefficients = compute_path(products, scale, penalties) * scale
        return coefficients, np.linalg.norm(coefficients, ord=2 if is_ridge else 1, axis=1)

    if is_ridge:
        knots = np.r_[0.0, np.geomspace(1e-5, 1e3, 400)]
    else:
        # The path is linear between these. Until a coefficient is 0, it moves along R⁻¹ sign(β).
        optimum = solve_path(np.zeros(1))[0][0]
        max_penalty = np.abs(products[-1, :-1] / scale).max()
        rates = np.linalg.solve(correlation, np.sign(optimum))
        is_shrinking = optimum * rates > 0
        corner_penalty = (optimum[is_shrinking] / rates[is_shrinking]).min(initial=max_penalty)
        knots = np.array([0.0, corner_penalty, max_penalty])
    knot_radii = solve_path(knots)[1]
    radii = knot_radii[0] * np.linspace(1, _MIN_CONSTRAINT_FRACTION, PENALTY_COUNT + 1)
    penalties = np.interp(-radii, -knot_radii, knots)
    if not is_ridge and knots[1] < penalties[-1]:
        # The margin keeps rounding from leaving the coefficient slightly above 0.
        penalties[1 + np.abs(penalties[1:] - knots[1]).argmin()] = knots[1] * (1 + 1e-9)
    first_name, second_name = (fitted_model.design.term_names[index] for index in indices)
    alphas = penalties * (moments.total_weight if is_ridge else 1.0)
    coefficients, radii = solve_path(penalties)
    corner_indices = [] if is_ridge else np.flatnonzero(~coefficients.all(axis=1)).tolist()
    corner_index = next(iter(corner_indices), None)
    return ConstraintPath(
        (first_name, second_name), correlation, alphas, coefficients, radii, corner_index
    )


def _select_term_indices(fitted_model: FittedModel) -> list[int]:
    """Return the term most correlated with the target, and the next one that is not collinear."""
    design, moments = fitted_model.design, fitted_model.objective.moments
    indices = []
    for name, encoder in design.encoders.items():
        # Only the first column of a numeric feature is the term as it is named.
        column_count = 1 if isinstance(encoder, NumericEncoder) else None
        indices += [i for i in design.get_column_indices(name)[:column_count] if moments.x_std[i]]
    scores = {i: abs(moments.covariance[i, -1]) / moments.x_std[i] for i in indices}
    indices.sort(key=lambda index: -scores[index])
    others = [i for i in indices if abs(moments.correlation[indices[0], i]) < _MAX_CORRELATION]
    if not others:
        reason = "This picture needs two features that vary and are not collinear."
        raise UnsuitableDataError(reason, EXAMPLE_NAME)
    if scores[indices[0]] <= 1e-9 * moments.y_std:
        reason = "Every coefficient is already 0, so a penalty has nothing to shrink."
        raise UnsuitableDataError(reason, EXAMPLE_NAME)
    return [indices[0], others[0]]
