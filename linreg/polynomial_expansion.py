"""The polynomial basis behind `LeastSquares(degree=...)`, and its conversion to raw powers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from linreg.basis_functions import Powers
from linreg.linalg.double_double import DoubleDouble
from linreg.validation import Array, validate_finite

_MAX_POWER_MAGNITUDE = 1e140


@dataclass(frozen=True, eq=False)
class PolynomialExpansion:
    """Orthogonal polynomials of each feature, with columns in the order a, a², ..., b, b², ..."""

    bases: tuple[Powers, ...]

    @classmethod
    def from_features(cls, X: Array, degree: int, fit_intercept: bool) -> Self:
        """Learn polynomials up to `degree` from `X`, of shape (n_rows, n_features).

        Raises
        ------
        ValueError
            If the raw powers or their coefficients would overflow.
        """
        validate_finite(X, "X")
        bases = tuple(Powers.learn(x, degree, through_origin=not fit_intercept) for x in X.T)
        expansion = cls(bases)
        with np.errstate(all="ignore"):
            is_in_range = (np.abs(expansion.monomial_matrix.value) < _MAX_POWER_MAGNITUDE).all()
        if not is_in_range or np.abs(X).max() > _MAX_POWER_MAGNITUDE ** (1 / degree):
            raise ValueError(f"X to the power {degree} is beyond the range of float64; rescale X")
        return expansion

    def compute_columns(self, X: Array) -> Array:
        """Return the polynomials evaluated at `X`, with shape (n_rows, n_features * degree)."""
        pairs = zip(self.bases, X.T, strict=True)
        return np.concatenate([basis.columns(x).T for basis, x in pairs]).T

    def compute_precise_columns(self, X: Array) -> DoubleDouble:
        """Return the transpose of `compute_columns(X)`, in double-double precision."""
        pairs = zip(self.bases, X.T, strict=True)
        return DoubleDouble.concatenate([basis.compute_precise_columns(x) for basis, x in pairs])

    @cached_property
    def monomial_matrix(self) -> DoubleDouble:
        """The upper triangular matrix that maps (intercept, *coef) to those of the raw powers."""
        degree = self.bases[0].degree
        size = 1 + degree * len(self.bases)
        value, error = np.eye(size), np.zeros((size, size))
        for feature_index, basis in enumerate(self.bases):
            columns = 1 + feature_index * degree + np.arange(degree)
            block = np.ix_(np.concatenate([[0], columns]), columns)
            coefficients = basis.precise_monomial_coefficients
            value[block], error[block] = coefficients.value.T, coefficients.error.T
        return DoubleDouble(value, error)

    def from_monomial_coefficients(self, coefficients: Array) -> Array:
        """Apply the inverse of `monomial_matrix` along the last axis of `coefficients`.

        A basis column that is identically zero gets the coefficient 0.
        """
        is_zero_column = self.monomial_matrix.value.diagonal() == 0
        invertible_matrix = self.monomial_matrix.value + np.diag(is_zero_column)
        result = np.linalg.solve(invertible_matrix, coefficients[..., None])[..., 0]
        return np.where(is_zero_column, 0.0, result)
