"""Ridge and lasso regression, and the selection of their penalty by cross-validation."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from operator import add
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from linreg.base import LinearModel
from linreg.linalg.moments import Moments
from linreg.linalg.penalty_solvers import compute_lasso_path, compute_ridge_path, solve_ridge
from linreg.linalg.solver import LeastSquaresSolution, solve_least_squares
from linreg.linalg.training_data import TrainingData
from linreg.objective import Objective
from linreg.validation import (
    Array,
    IndexArray,
    Scaling,
    to_vector,
    validate_choice,
    validate_float,
    validate_integer,
)

ALPHA_GRID_SIZE = 100


@dataclass(frozen=True, eq=False)
class PenaltyPath:
    """The result of `penalty_path`.

    Attributes
    ----------
    alphas : ndarray of shape (n_alphas,)
        The penalties, in descending order.
    coefs : ndarray of shape (n_alphas, n_features)
        The coefficients fitted to all rows, in the units of the data.
    cv_error, cv_stderr : ndarray of shape (n_alphas,)
        The mean of the folds' validation MSE, and its standard error.
    best_alpha : float
        The alpha with the lowest `cv_error`.
    """

    alphas: Array
    coefs: Array
    cv_error: Array
    cv_stderr: Array
    best_alpha: float


@dataclass(eq=False, repr=False)
class RegularizedModel(LinearModel):
    """The base class of `Ridge` and `Lasso`.

    Parameters
    ----------
    alpha : float or "cv"
        The strength of the penalty. "cv" selects it by cross-validation with five shuffled folds.
    scaling : {"none", "center", "standard", "minmax"}
        The penalty applies to the coefficients of the scaled features, and never to the intercept.
    fit_intercept : bool

    Attributes
    ----------
    alpha_ : float
        The strength that the fit used.
    """

    alpha: float | Literal["cv"] = 1.0
    scaling: Scaling = "none"
    fit_intercept: bool = True

    def _fit_data(self, data: TrainingData) -> None:
        validate_choice(self.scaling, "scaling", get_args(Scaling))
        if self.alpha == "cv":
            fold_moments = _compute_fold_moments(data, folds=5, seed=0)
            moments = reduce(add, fold_moments)
            alphas = self._build_alpha_grid(moments)
            cv_error = _compute_fold_errors(self, fold_moments, alphas).mean(axis=0)
            self.alpha_ = float(alphas[cv_error.argmin()])
        else:
            self.alpha_ = validate_float(self.alpha, "alpha")
            moments = Moments.from_training_data(data)
        objective = self._build_objective(solve_least_squares(data, self.fit_intercept, moments))
        self._store_fit(objective, objective.centered_optimum)

    def _compute_scale(self, moments: Moments) -> Array:
        return moments.compute_scale(self.scaling, self.fit_intercept)

    def _build_alpha_grid(self, moments: Moments) -> Array:
        """Return alphas that range from almost complete shrinkage to almost none."""
        raise NotImplementedError

    def _compute_path(self, moments: Moments, alphas: Array) -> Array:
        """Return the coefficients for each of `alphas`, with shape (n_alphas, n_features)."""
        raise NotImplementedError

    def _build_objective(self, solution: LeastSquaresSolution) -> Objective:
        raise NotImplementedError


class Ridge(RegularizedModel):
    """The estimator that minimizes ``sum(w * residual²) + alpha * sum(coef²)``.

    This is scikit-learn's convention. See `RegularizedModel` for the parameters.
    """

    def _build_alpha_grid(self, moments: Moments) -> Array:
        products = moments.compute_mean_products(self.fit_intercept)
        mean_squares = products.diagonal()[:-1] / self._compute_scale(moments) ** 2
        positive_squares = mean_squares[mean_squares > 0] if mean_squares.any() else np.ones(1)
        sums_of_squares = moments.total_weight * positive_squares
        min_alpha = 1e-3 * sums_of_squares.min() / moments.count
        return np.geomspace(100 * sums_of_squares.max(), min_alpha, ALPHA_GRID_SIZE)

    def _compute_path(self, moments: Moments, alphas: Array) -> Array:
        products = moments.compute_mean_products(self.fit_intercept)
        penalties = alphas / moments.total_weight
        return compute_ridge_path(products, self._compute_scale(moments), penalties)

    def _build_objective(self, solution: LeastSquaresSolution) -> Objective:
        if self.alpha_ == 0:
            return Objective(solution=solution, centered_optimum=solution.centered_parameters)
        moments = solution.moments
        weights = self.alpha_ / moments.total_weight * self._compute_scale(moments) ** 2
        optimum = solution.prepend_centered_intercept(solve_ridge(solution, weights))
        return Objective(solution=solution, centered_optimum=optimum, ridge_weights=weights)


class Lasso(RegularizedModel):
    """The estimator that minimizes ``sum(w * residual²) / (2 * sum(w)) + alpha * sum(|coef|)``.

    This is scikit-learn's convention. See `RegularizedModel` for the parameters.
    """

    def _build_alpha_grid(self, moments: Moments) -> Array:
        products = moments.compute_mean_products(self.fit_intercept)
        scale = self._compute_scale(moments)
        # All coefficients are zero while alpha exceeds each feature's mean product with the target.
        max_alpha = np.abs(products[-1, :-1] / scale).max(initial=0.0)
        if max_alpha == 0:
            return np.geomspace(1.0, 1e-3, ALPHA_GRID_SIZE)
        # A feature of smaller magnitude than the others becomes active at a smaller alpha.
        magnitudes = np.sqrt(products.diagonal()[:-1]) / scale
        min_alpha = 1e-3 * max_alpha * magnitudes[magnitudes > 0].min() / magnitudes.max()
        return np.geomspace(max_alpha, min_alpha, ALPHA_GRID_SIZE)

    def _compute_path(self, moments: Moments, alphas: Array) -> Array:
        products = moments.compute_mean_products(self.fit_intercept)
        return compute_lasso_path(products, self._compute_scale(moments), alphas)

    def _build_objective(self, solution: LeastSquaresSolution) -> Objective:
        optimum = solution.centered_parameters
        if self.alpha_ > 0:
            coef = self._compute_path(solution.moments, np.array([self.alpha_]))[0]
            optimum = solution.prepend_centered_intercept(coef)
        weights = self.alpha_ * self._compute_scale(solution.moments)
        return Objective(solution=solution, centered_optimum=optimum, lasso_weights=weights)


def penalty_path(
    model: RegularizedModel,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    folds: int | ArrayLike = 5,
    alphas: ArrayLike | None = None,
    seed: int = 0,
    ordered: bool = False,
) -> PenaltyPath:
    """Return the coefficients and cross-validated error at each alpha, from one pass over the rows.

    Parameters
    ----------
    model : Ridge or Lasso
        Its `scaling` is learned within each fold, and its `alpha` is ignored.
    X, y, sample_weight
        See `LinearModel.fit`.
    folds : int or array_like of shape (n_rows,)
        The number of shuffled folds, or the fold label of each row.
    alphas : array_like of shape (n_alphas,), optional
        The default is a geometric grid of 100 values that depends on the data.
    seed : int
        The seed of the shuffle.
    ordered : bool
        Whether each fold is predicted only from the folds with lower labels, as for a time series.
        The first fold is then never validated. It requires labels in `folds`.

    Returns
    -------
    PenaltyPath
    """
    if not isinstance(model, RegularizedModel):
        raise ValueError(f"model must be Ridge() or Lasso(), not {model!r}")
    validate_choice(model.scaling, "scaling", get_args(Scaling))
    if ordered and np.ndim(folds) == 0:
        raise ValueError(f"ordered=True needs a fold label for each row, not folds={folds!r}")
    fold_moments = _compute_fold_moments(TrainingData.from_arrays(X, y, sample_weight), folds, seed)
    moments = reduce(add, fold_moments)
    if alphas is None:
        grid = model._build_alpha_grid(moments)
    else:
        grid = np.sort(to_vector(alphas, "alphas"))[::-1]
    if len(grid) == 0 or not (np.isfinite(grid) & (grid >= 0)).all():
        raise ValueError(f"alphas must be one or more finite numbers of at least 0, not {grid}")
    errors = _compute_fold_errors(model, fold_moments, grid, ordered)
    cv_error = errors.mean(axis=0)
    error_scale = cv_error.max() or 1.0  # The squares of unscaled errors could overflow.
    deviation = (errors / error_scale).std(axis=0, ddof=min(1, len(errors) - 1))
    cv_stderr = error_scale * deviation / np.sqrt(len(errors))
    coefs = model._compute_path(moments, grid)
    return PenaltyPath(grid, coefs, cv_error, cv_stderr, float(grid[cv_error.argmin()]))


def _compute_fold_moments(data: TrainingData, folds: int | ArrayLike, seed: int) -> list[Moments]:
    indices: IndexArray = (
        np.arange(len(data.y)) if data.weights is None else np.flatnonzero(data.weights)
    )
    labels = np.asarray(folds)
    if labels.ndim == 0:
        rng = np.random.default_rng(validate_integer(seed, "seed", 0))
        distinct_labels = np.arange(min(validate_integer(folds, "folds", 2), len(indices)))
        # The order of a shuffle does not depend on the dtype, and `intp` is the fastest.
        labels = rng.permutation(np.arange(len(indices)) % len(distinct_labels))
    elif labels.shape == data.y.shape:
        labels = labels[indices]
        distinct_labels = np.unique(labels)
    else:
        raise ValueError(f"X has {len(data.y)} rows but folds has the shape {labels.shape}")
    fold_moments = [
        Moments.from_training_data(data, indices.compress(labels == label))
        for label in distinct_labels
    ]
    if len(fold_moments) < 2:
        raise ValueError("Cross-validation needs at least two rows, in different folds")
    return fold_moments


def _iter_splits(folds: list[Moments], ordered: bool) -> Iterator[tuple[Moments, Moments]]:
    """Yield the training and validation moments of each split, in O(n_folds) additions."""
    earlier_sums = accumulate(folds[:-1])
    if ordered:
        yield from zip(earlier_sums, folds[1:], strict=True)
        return
    later_sums = list(accumulate(folds[:0:-1]))
    yield later_sums.pop(), folds[0]
    for earlier, validation in zip(earlier_sums, folds[1:], strict=True):
        yield earlier + later_sums.pop() if later_sums else earlier, validation


def _compute_fold_errors(
    model: RegularizedModel, folds: list[Moments], alphas: Array, ordered: bool = False
) -> Array:
    """Return the validation MSE of `model`, with shape (n_folds, n_alphas)."""
    errors = []
    for training, validation in _iter_splits(folds, ordered):
        # A residual is this linear combination of the features and the target.
        combination = np.column_stack(
            [-model._compute_path(training, alphas), np.ones(len(alphas))]
        )
        if model.fit_intercept:
            bias = combination @ training.compute_mean_difference(validation)
        else:
            bias = combination @ validation.mean
        variance = (
            np.vecdot(combination @ validation.scatter, combination) / validation.total_weight
        )
        errors.append(np.maximum(variance, 0.0) + bias**2)
    return np.array(errors)
