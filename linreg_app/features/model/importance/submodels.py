"""Fits of a model without some of its terms, computed from moments instead of rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from linreg import Huber, Lasso, Ridge
from linreg.linalg.factorization import standardize_products
from linreg.linalg.moments import Moments
from linreg.linalg.penalty_solvers import compute_lasso_submodels
from linreg.linalg.training_data import TrainingData
from linreg.validation import Array, IndexArray
from linreg_app.analysis.design import Design
from linreg_app.analysis.fitting import Estimator, Fit

_EIGENVALUE_SHIFT = 1e-10
"""Makes a singular correlation matrix invertible, so that collinear terms share a coefficient."""


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """The least-squares or ridge problem of some rows, with terms scaled to unit magnitude."""

    column_scales: Array
    gram: Array
    inverse_gram: Array
    scaled_coef: Array

    @classmethod
    def from_products(cls, products: Array, ridge_weights: Array | float = 0.0) -> Self:
        """Solve for `products`, a result of `Moments.compute_mean_products`."""
        column_scales, gram = standardize_products(products[:-1, :-1])
        eigenvalues, eigenvectors = np.linalg.eigh(gram + np.diag(ridge_weights / column_scales**2))
        inverse_root = eigenvectors / np.sqrt(np.maximum(eigenvalues, 0.0) + _EIGENVALUE_SHIFT)
        scaled_coef = inverse_root @ (products[-1, :-1] / column_scales @ inverse_root)
        return cls(column_scales, gram, inverse_root @ inverse_root.T, scaled_coef)

    def solve_without(self, indices: IndexArray) -> Array:
        """Return the coefficients that are optimal if those at `indices` are fixed at zero."""
        columns = self.inverse_gram[:, indices]
        multipliers = np.linalg.solve(columns[indices], self.scaled_coef[indices])
        coef = (self.scaled_coef - columns @ multipliers) / self.column_scales
        coef[indices] = 0.0
        return np.asarray(coef)


def find_term_indices(design: Design, feature_names: Collection[str]) -> IndexArray:
    """Return the columns of `design` that involve any of `feature_names`, with interactions."""
    names = set(feature_names)
    return np.flatnonzero([not names.isdisjoint(term.feature_names) for term in design.terms])


def build_weighted_data(fit: Fit) -> TrainingData:
    """Return the rows of `fit`, weighted so that least squares reproduces a Huber fit."""
    weights = fit.weights
    if isinstance(fit.estimator, Huber):
        weights = fit.estimator.weights_ * (1.0 if weights is None else weights)
    return TrainingData.from_arrays(fit.X, fit.y, weights)


def fit_submodels(
    estimator: Estimator, moments: Moments, dropped_index_sets: Sequence[IndexArray]
) -> Array:
    """Fit the loss of `estimator` to `moments`, once without each of `dropped_index_sets`.

    Return the coefficients, with shape (submodels, terms). A penalty keeps its fitted strength.
    """
    products, ridge_weights = moments.compute_mean_products(estimator.fit_intercept), np.zeros(1)
    if isinstance(estimator, Ridge | Lasso):
        scale = moments.compute_scale(estimator.scaling, estimator.fit_intercept)
        if isinstance(estimator, Lasso):
            return compute_lasso_submodels(products, scale, estimator.alpha_, dropped_index_sets)
        ridge_weights = estimator.alpha_ / moments.total_weight * scale**2
    equations = NormalEquations.from_products(products, ridge_weights)
    return np.array([equations.solve_without(indices) for indices in dropped_index_sets])
