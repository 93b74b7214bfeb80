"""The coordinates in which a descent runs, and conversions to and from them.

A parameter vector has three representations, each of shape (n_parameters,):

- theta: (intercept, *coef) for the scaled features, (x - shift) / scale.
- data: (intercept, *coef) in the units of the data. Polynomials are in raw powers.
- centered: the fitted value at the mean of the features, then the unscaled coefficients.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from linreg.linalg.solver import LeastSquaresSolution
from linreg.polynomial_expansion import PolynomialExpansion
from linreg.validation import Array, Scaling


@dataclass(frozen=True, eq=False)
class Coordinates:
    """The linear map that `scaling` defines on the parameters of `solution`.

    Every method takes and returns an array of shape (..., n_parameters).
    """

    solution: LeastSquaresSolution
    scaling: Scaling
    expansion: PolynomialExpansion | None

    @cached_property
    def shift(self) -> Array:
        """The value subtracted from each feature, which is 0 without an intercept."""
        return self.solution.moments.compute_shift(self.scaling) * self.solution.fit_intercept

    @cached_property
    def scale(self) -> Array:
        """The divisor of each shifted feature."""
        return self.solution.moments.compute_scale(self.scaling, self.solution.fit_intercept)

    @cached_property
    def shifted_center(self) -> Array:
        """The center of the features, minus `shift`."""
        return self.solution.center - self.shift

    @cached_property
    def gram_root(self) -> Array:
        """The matrix R for which |R @ theta|² is the mean square of the fitted values."""
        return self.apply_chain_rule(self.solution.gram_root)

    def to_data(self, theta: ArrayLike) -> Array:
        """Convert `theta` to (intercept, *coef) in the units of the data."""
        parameters = self._unscale_parameters(theta, -self.shift)
        return parameters @ self.expansion.monomial_matrix.value.T if self.expansion else parameters

    def from_data(self, parameters: ArrayLike) -> Array:
        """Convert `parameters`, which are (intercept, *coef) in the units of the data, to theta."""
        unscaled = np.asarray(parameters, dtype=np.float64)
        if self.expansion:
            unscaled = self.expansion.from_monomial_coefficients(unscaled)
        return self._scale_parameters(unscaled, -self.shift)

    def to_centered(self, theta: ArrayLike) -> Array:
        """Convert `theta` to centered coordinates."""
        return self._unscale_parameters(theta, self.shifted_center)

    def from_centered(self, centered_parameters: ArrayLike) -> Array:
        """Convert `centered_parameters` to theta."""
        return self._scale_parameters(centered_parameters, self.shifted_center)

    def apply_chain_rule(self, derivative: Array) -> Array:
        """Convert `derivative` with respect to centered coordinates to one with respect to theta.

        A row of the centered design matrix is such a derivative, and becomes a scaled row.
        """
        result = np.array(derivative)
        slopes = result[..., 1:]
        # `out` gives the product the memory order of `slopes`, which is several times faster.
        slopes += np.multiply(result[..., :1], self.shifted_center, out=np.empty_like(slopes))
        slopes /= self.scale
        result[..., 0] *= self.solution.fit_intercept
        return result

    def _unscale_parameters(self, theta: ArrayLike, origin: Array) -> Array:
        """Return the fitted value at the shifted features `origin`, then the unscaled slopes."""
        result = np.array(theta, dtype=np.float64)
        result[..., 1:] /= self.scale
        result[..., 0] = (result[..., 0] + result[..., 1:] @ origin) * self.solution.fit_intercept
        return result

    def _scale_parameters(self, unscaled: ArrayLike, origin: Array) -> Array:
        """Invert `_unscale_parameters`."""
        theta = np.array(unscaled, dtype=np.float64)
        theta[..., 0] = (theta[..., 0] - theta[..., 1:] @ origin) * self.solution.fit_intercept
        theta[..., 1:] *= self.scale
        return theta
