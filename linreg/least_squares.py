"""The exact least squares estimator, with its standard errors and covariance."""

import math
from copy import replace
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from linreg.base import LinearModel
from linreg.linalg.solver import LeastSquaresSolution, solve_least_squares
from linreg.linalg.training_data import TrainingData
from linreg.objective import Objective
from linreg.polynomial_expansion import PolynomialExpansion
from linreg.validation import Array, validate_integer


@dataclass(eq=False, repr=False)
class LeastSquares(LinearModel):
    """The estimator that minimizes ``sum(w * (y - intercept - X @ coef)²)`` exactly.

    Linearly dependent columns get the solution of minimum norm in standardized units.

    Parameters
    ----------
    fit_intercept : bool
    degree : int
        The highest power of each feature. The order of `coef_` is a, a², ..., b, b², ...

    Attributes
    ----------
    rank_ : int
        The rank of the design matrix, including the intercept.
    residual_dof_ : int
        The number of rows with nonzero weight, minus `rank_`.
    rss_ : float
        The weighted residual sum of squares.
    intercept_stderr_ : float
    coef_stderr_ : ndarray of shape (n_features * degree,)
        The classical standard errors. They are NaN if `residual_dof_` is 0.
    whitener_ : ndarray of shape (n_parameters, rank_)
        A root of the covariance: ``unscaled_covariance_ = whitener_ @ whitener_.T``.
    """

    fit_intercept: bool = True
    degree: int = 1

    @property
    def dependent_(self) -> tuple[tuple[int, ...], ...]:
        """The groups of linearly dependent column indices. A constant column is a group of one."""
        return self.objective_.solution.factorization.dependent_groups

    @property
    def unscaled_covariance_(self) -> Array:
        """The inverse of X1ᵀ W X1, where X1 = [1, X], or a pseudo-inverse if that is singular."""
        return np.asarray(self.whitener_ @ self.whitener_.T)

    def whiten(self, X: ArrayLike) -> Array:
        """Return ``[1, X] @ whitener_``, computed without cancellation.

        Parameters
        ----------
        X : array_like of shape (n_rows, n_features), or (n_rows,) for one feature

        Returns
        -------
        Z : ndarray of shape (n_rows, rank_)
            Z Zᵀ = X1 (X1ᵀ W X1)⁺ X1ᵀ. The leverage of a training row z is its weight times |z|².
        """
        matrix = replace(self._build_design_matrix(X), needs_explicit_centering=True)
        return matrix.multiply_by(_compute_centered_whitener(self.objective_.solution))

    def _fit_data(self, data: TrainingData) -> None:
        solution, expansion = self._solve_expanded(data)
        objective = Objective(
            solution=solution, centered_optimum=solution.centered_parameters, expansion=expansion
        )
        self._store_fit(objective, solution.precise_parameters)
        self.rank_ = solution.rank
        self.residual_dof_ = solution.moments.count - self.rank_
        self.rss_ = solution.mse * solution.moments.total_weight if self.residual_dof_ else 0.0

        whitener = _compute_centered_whitener(solution)
        whitener[0] -= solution.center.dot(whitener[1:])
        if expansion:
            whitener = expansion.monomial_matrix.value @ whitener
        self.whitener_ = whitener
        variance = self.rss_ / self.residual_dof_ if self.residual_dof_ else math.nan
        standard_errors = math.sqrt(variance) * np.sqrt(np.vecdot(whitener, whitener))
        self.intercept_stderr_ = float(standard_errors[0])
        self.coef_stderr_: Array = standard_errors[1:]

    def _solve_expanded(
        self, data: TrainingData
    ) -> tuple[LeastSquaresSolution, PolynomialExpansion | None]:
        """Return the solution for the columns of the polynomial expansion, and that expansion."""
        if validate_integer(self.degree, "degree", 1) == 1 or data.X.size == 0:
            return solve_least_squares(data, self.fit_intercept), None
        expansion = PolynomialExpansion.from_features(data.X[:], self.degree, self.fit_intercept)
        epsilons: Array | float = 0.0
        if np.any(data.input_epsilons):  # Centering magnifies a relative error.
            magnitudes, half_ranges = np.abs(data.X).max(axis=0), np.ptp(data.X, axis=0) / 2
            magnifications = magnitudes / np.where(half_ranges, half_ranges, np.inf)
            epsilons = np.repeat(data.input_epsilons * magnifications, self.degree)
        solution = solve_least_squares(
            replace(data, X=expansion.compute_columns(data.X[:]), input_epsilons=epsilons),
            self.fit_intercept,
            get_precise_columns=lambda rows: expansion.compute_precise_columns(data.X[rows]),
        )
        return solution, expansion


def _compute_centered_whitener(solution: LeastSquaresSolution) -> Array:
    return solution.gram_root_inverse / math.sqrt(solution.moments.total_weight)
