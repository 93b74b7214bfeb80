"""Ridge and lasso solvers that use only the moments of the data."""

from collections.abc import Sequence

import numpy as np

from linreg.linalg.factorization import standardize_products
from linreg.linalg.lasso_homotopy import COLLINEARITY_TOLERANCE, LassoHomotopy
from linreg.linalg.solver import LeastSquaresSolution
from linreg.validation import Array, IndexArray


def solve_ridge(solution: LeastSquaresSolution, ridge_weights: Array) -> Array:
    """Return the coef that minimizes ``MSE + sum(ridge_weights * coef²)`` for `solution`'s data.

    `ridge_weights` and the result have shape (n_features,). The result is accurate for arbitrarily
    small weights.
    """
    root, scales = solution.factorization.root, solution.factorization.column_scales
    rank, feature_count = root.shape
    penalties = ridge_weights / scales**2
    target = root @ (solution.centered_parameters[1:] * scales)
    is_well_conditioned = rank == feature_count and solution.factorization.max_vif < 1e4
    if is_well_conditioned or penalties.min(initial=1.0) > 1e-4:
        return np.linalg.solve(root.T @ root + np.diag(penalties), target @ root) / scales
    # The solution lies in the column space of rootᵀ / penalties. Solving in that subspace prevents
    # rounding error from determining how a coefficient is divided among dependent columns.
    basis = np.linalg.qr((root / penalties).T)[0] if rank < feature_count else np.eye(feature_count)
    Q, R = np.linalg.qr(np.vstack([root @ basis, np.sqrt(penalties)[:, None] * basis]))
    coef = basis @ np.linalg.solve(R, target @ Q[:rank]) / scales
    return np.asarray(np.where(root.any(axis=0), coef, 0.0))


def compute_ridge_path(products: Array, scale: Array, penalties: Array) -> Array:
    """Return the coef that minimizes ``MSE + penalty * sum((scale * coef)²)`` for each penalty.

    Parameters
    ----------
    products : ndarray of shape (n_features + 1, n_features + 1)
        The result of `Moments.compute_mean_products`.
    scale : ndarray of shape (n_features,)
    penalties : ndarray of shape (n_penalties,)

    Returns
    -------
    ndarray of shape (n_penalties, n_features)
    """
    column_scales, gram = standardize_products(products[:-1, :-1])
    target, magnitudes = products[-1, :-1] / column_scales, column_scales / scale
    is_nonzero = gram.diagonal() > 0
    if not is_nonzero.any():
        return np.zeros((len(penalties), len(scale)))
    if magnitudes[is_nonzero].max() > 1000 * magnitudes[is_nonzero].min():
        # A single eigendecomposition would lose the features of small magnitude to rounding.
        diagonals = penalties[:, None] / magnitudes**2 + COLLINEARITY_TOLERANCE
        solutions = [np.linalg.solve(gram + np.diag(diagonal), target) for diagonal in diagonals]
        return np.array([solution / column_scales for solution in solutions])
    eigenvalues, eigenvectors = np.linalg.eigh(gram * magnitudes * magnitudes[:, None])
    is_significant = eigenvalues > COLLINEARITY_TOLERANCE * eigenvalues[-1]
    eigenvalues, eigenvectors = eigenvalues[is_significant], eigenvectors[:, is_significant]
    rotated_coefs = (target * magnitudes) @ eigenvectors / (eigenvalues + penalties[:, None])
    coefs: Array = rotated_coefs @ eigenvectors.T / scale
    return np.where(is_nonzero, coefs, 0.0)


def compute_lasso_path(products: Array, scale: Array, penalties: Array) -> Array:
    """Return the coef that minimizes ``MSE / 2 + penalty * sum(|scale * coef|)`` for each penalty.

    The shapes are those of `compute_ridge_path`.
    """
    column_scales, gram = standardize_products(products[:-1, :-1])
    homotopy = LassoHomotopy(gram, products[-1, :-1] / column_scales, scale / column_scales)
    return homotopy.solve_path(penalties) / column_scales


def compute_lasso_submodels(
    products: Array, scale: Array, penalty: float, dropped_index_sets: Sequence[IndexArray]
) -> Array:
    """Return the lasso coef without each of `dropped_index_sets`, with shape (n_sets, n_features).

    Each solve is warm-started from the fit with all features. See `compute_lasso_path`.
    """
    column_scales, gram = standardize_products(products[:-1, :-1])
    target, weights = products[-1, :-1] / column_scales, penalty * scale / column_scales
    homotopy = LassoHomotopy(gram, target, weights)
    full_coef = homotopy.solve_path(np.ones(1))[0]
    coefs = np.tile(full_coef, (len(dropped_index_sets), 1))
    for coef, indices in zip(coefs, dropped_index_sets, strict=True):
        if full_coef[indices].any():  # Dropping a zero coefficient leaves the optimum unchanged.
            coef[:] = homotopy.solve_submodel(full_coef, indices)
    return np.asarray(coefs / column_scales)
