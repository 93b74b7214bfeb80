"""The matrices of the normal equation, for the unscaled features."""

from dataclasses import dataclass

import numpy as np

from linreg.validation import Array
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.common.caching import cache_last_result

_PREVIEW_ROW_COUNT = 3


@dataclass(frozen=True, eq=False)
class NormalEquation:
    """The system `gram @ theta = right_hand_side` in the free parameters.

    `X` and `y` hold only the first rows. Any weights are normalized to a mean of 1.
    """

    X: Array
    y: Array
    gram: Array
    right_hand_side: Array
    theta: Array
    is_invertible: bool


@cache_last_result
def build_normal_equation(fitted_model: FittedModel) -> NormalEquation:
    """Return the normal equation of `fitted_model`, which must use the least-squares loss."""
    objective, indices = fitted_model.objective, list(fitted_model.free_parameter_indices)
    means = np.r_[1.0, objective.moments.mean]
    products = np.outer(means, means)
    products[1:, 1:] += objective.moments.covariance
    products *= fitted_model.row_count
    preview_X = fitted_model.fit.X[:_PREVIEW_ROW_COUNT]
    return NormalEquation(
        X=np.c_[np.ones(len(preview_X)), preview_X][:, indices],
        y=fitted_model.fit.y[:_PREVIEW_ROW_COUNT],
        gram=products[np.ix_(indices, indices)],
        right_hand_side=products[indices, -1],
        theta=fitted_model.fit.theta[indices],
        is_invertible=objective.solution.rank == len(indices),
    )
