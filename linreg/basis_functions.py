"""Basis functions of features: polynomials, splines, indicators and products.

Polynomials and splines are learned from training values, on which their columns are uncorrelated
and have unit variance. Descent on raw powers, which are collinear, is hundreds of times slower.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from linreg.linalg.double_double import DoubleDouble
from linreg.linalg.training_data import compute_block_row_count, iter_slices
from linreg.validation import Array, to_matrix, to_vector, validate_finite, validate_integer


def _validate_training_values(x: ArrayLike) -> Array:
    values = to_vector(x, "x")
    if len(values) == 0:
        raise ValueError("x has no rows")
    validate_finite(values, "x")
    return values


@dataclass(frozen=True)
class Powers:
    """Orthogonal polynomials in x, which span x, x², ... up to `degree`.

    With u = x - center, each triple (a, b, c) of `recurrence_coefficients` defines one polynomial::

        p[k + 1] = c * ((u - a) * p[k] - b * p[k - 1]),  where p[0] = 1 and p[-1] = 0

    If x has too few distinct values for the degree, the remaining polynomials are zero.
    """

    center: float
    recurrence_coefficients: tuple[tuple[float, float, float], ...]

    @classmethod
    def learn(cls, x: ArrayLike, degree: int, *, through_origin: bool = False) -> Self:
        """Return the polynomials that are orthonormal on the training values `x`.

        Parameters
        ----------
        x : array_like of shape (n_rows,)
        degree : int
            The number of polynomials. For degree 1, the only column is `x` itself.
        through_origin : bool
            Whether every polynomial is zero at x = 0, for a model without an intercept.
        """
        if validate_integer(degree, "degree", 1) == 1:
            return cls(0.0, ((0.0, 0.0, 1.0),))
        values = _validate_training_values(x)
        unique_values = np.unique(values[:1000])
        if len(unique_values) <= degree:
            unique_values = np.unique(values)
        max_degree = np.count_nonzero(unique_values) if through_origin else len(unique_values) - 1
        center = float(values.mean())
        u, row_count = values - center, len(values)
        previous, current = np.zeros(row_count), np.ones(row_count)
        coefficients: list[tuple[float, float, float]] = []
        while len(coefficients) < min(degree, max_degree):
            product = u * current
            a, b = float(product @ current) / row_count, float(product @ previous) / row_count
            if through_origin and len(coefficients) < 2:
                a, b = (a if coefficients else -center), 0.0
            column = product - current * a - previous * b
            sum_of_squares = float(column @ column)
            if sum_of_squares <= 1e-26 * (product @ product):
                break
            c = (row_count / sum_of_squares) ** 0.5
            coefficients.append((a, b, c))
            previous, current = current, column * c
        return cls(center, (*coefficients, *[(0.0, 0.0, 0.0)] * (degree - len(coefficients))))

    @property
    def degree(self) -> int:
        """The number of polynomials."""
        return len(self.recurrence_coefficients)

    def columns(self, x: ArrayLike) -> Array:
        """Return the polynomials at `x`, of shape (n_rows,), with shape (n_rows, degree)."""
        values = to_vector(x, "x")
        if self.degree == 1:
            return values[:, None]
        columns = np.empty((len(values), self.degree), order="F")
        for rows in iter_slices(len(values), compute_block_row_count(self.degree)):
            u = values[rows] - self.center
            for index, column in enumerate(self._iter_polynomials(np.ones_like(u), u.__mul__)):
                columns[rows, index] = column
        return columns

    @property
    def to_powers(self) -> Array:
        """The coefficients of 1, x, x², ... in each polynomial, of shape (degree + 1, degree)."""
        if self.degree == 1:
            return np.array([[0.0], [1.0]])
        return self.precise_monomial_coefficients.value.T

    def compute_precise_columns(self, x: Array) -> DoubleDouble:
        """Return the transpose of `columns(x)`, in double-double precision."""
        u = DoubleDouble.from_value(x) - self.center
        one = DoubleDouble.from_value(np.ones((1, len(x))))
        return DoubleDouble.concatenate(list(self._iter_polynomials(one, u.__mul__)))

    @cached_property
    def precise_monomial_coefficients(self) -> DoubleDouble:
        """The transpose of `to_powers`, in double-double precision."""
        # This shift multiplies by x. The highest coefficient wraps around, but it is always 0.
        shifted_indices = np.arange(-1, self.degree)

        def multiply_by_u(polynomial: DoubleDouble) -> DoubleDouble:
            return polynomial[:, shifted_indices] - polynomial * self.center

        one = DoubleDouble.from_value(np.eye(1, self.degree + 1))
        return DoubleDouble.concatenate(list(self._iter_polynomials(one, multiply_by_u)))

    def _iter_polynomials[Polynomial: (Array, DoubleDouble)](
        self, one: Polynomial, multiply_by_u: Callable[[Polynomial], Polynomial]
    ) -> Iterator[Polynomial]:
        """Yield the polynomials in the representation of `one`: as values or as coefficients."""
        previous, current = one * 0.0, one
        for a, b, c in self.recurrence_coefficients:
            previous, current = current, (multiply_by_u(current) - current * a - previous * b) * c
            yield current


@dataclass(frozen=True, eq=False)
class Spline:
    """A natural cubic spline basis: cubic between the knots, and linear beyond the outer two.

    Attributes
    ----------
    knots : ndarray of shape (n_knots,)
        The knots in ascending order, including the two boundary knots.
    knot_values : ndarray of shape (n_knots, n_columns)
        The value of each basis function at each knot. The first function is linear.
    """

    knots: Array
    knot_values: Array

    @classmethod
    def learn(cls, x: ArrayLike, knots: int, *, through_origin: bool = False) -> Self:
        """Return the spline basis that is orthonormal on the training values `x`.

        Parameters
        ----------
        x : array_like of shape (n_rows,)
        knots : int
            The number of interior knots, at quantiles of `x`. Tied values can reduce it.
        through_origin : bool
            Whether every basis function is zero at x = 0, for a model without an intercept.
        """
        values = np.sort(_validate_training_values(x))
        positions = _compute_knot_positions(values, validate_integer(knots, "knots", 0) + 2)
        if len(positions) == 1:
            return cls(positions, np.zeros((1, 1)))
        knot_values = np.eye(len(positions))[:, :-1]
        knot_values[:, 0] = (positions - positions[0]) / (positions[-1] - positions[0])
        if through_origin:
            knot_values = knot_values - cls(positions, knot_values).columns([0.0])
        else:
            knot_values = np.column_stack([np.ones(len(positions)), knot_values])
        # Orthonormalize with the R of a QR factorization that is updated block by block.
        raw_basis, R = cls(positions, knot_values), np.empty((0, knot_values.shape[1]))
        for rows in iter_slices(len(values), compute_block_row_count(len(positions))):
            R = np.asarray(np.linalg.qr(np.vstack([R, raw_basis.columns(values[rows])]), "r"))
        R *= np.copysign(len(values) ** -0.5, R.diagonal())[:, None]
        return cls(positions, (knot_values @ np.linalg.inv(R))[:, 0 if through_origin else 1 :])

    def columns(self, x: ArrayLike) -> Array:
        """Return the basis at `x`, of shape (n_rows,), with shape (n_rows, n_columns)."""
        values = to_vector(x, "x")
        columns = np.empty((len(values), self.knot_values.shape[1]), order="F")
        # The value is that at the first knot, plus each segment's change over its part up to x.
        origins, spacings = np.r_[self.knots[0], self.knots][:, None], np.diff(self.knots)
        lower = np.r_[-np.inf, np.zeros(len(self.knots))][:, None]
        upper = np.r_[0.0, spacings, np.inf][:, None]
        c0, c1, c2, c3 = self._segment_coefficients
        coefficients = np.hstack([c1, c2[:, 1:-1], c3[:, 1:-1]])
        for rows in iter_slices(len(values), compute_block_row_count(len(origins))):
            u = np.minimum(np.maximum(values[rows] - origins, lower), upper)
            squares = u[1:-1] ** 2
            columns[rows] = (
                coefficients @ np.vstack([u, squares, squares * u[1:-1]]) + c0[:, :1]
            ).T
        return columns

    @property
    def to_truncated(self) -> Array:
        """The coefficients of 1, x, (x - k1)³₊, (x - k2)³₊, ..., with a column per function."""
        value, slope = self._segment_coefficients[:2, :, 0]
        cubic_changes = np.diff(self._segment_coefficients[3]).T
        return np.vstack([value - slope * self.knots[0], slope, cubic_changes])

    @cached_property
    def _segment_coefficients(self) -> Array:
        """Coefficients by power, column and segment, about the first knot of each segment."""
        knot_count, column_count = self.knot_values.shape
        coefficients = np.zeros((4, knot_count + 1, column_count))
        if knot_count > 1:
            spacings = np.diff(self.knots)
            h = spacings[:, None]
            secants = np.diff(self.knot_values, axis=0) / h
            # M holds the second derivatives that make the slope continuous. It is 0 at both ends.
            tridiagonal = np.diag(2 * (spacings[:-1] + spacings[1:]))
            indices = np.arange(knot_count - 3)
            tridiagonal[indices, indices + 1] = tridiagonal[indices + 1, indices] = spacings[1:-1]
            M = np.zeros((knot_count, column_count))
            M[1:-1] = np.linalg.solve(tridiagonal, 6 * np.diff(secants, axis=0))
            coefficients[0, 1:] = self.knot_values
            coefficients[1, 1:-1] = secants - h * (2 * M[:-1] + M[1:]) / 6
            coefficients[1, -1] = secants[-1] + spacings[-1] * M[-2] / 6
            coefficients[2, 1:] = M / 2
            coefficients[3, 1:-1] = np.diff(M, axis=0) / (6 * h)
            coefficients[:2, 0] = coefficients[:2, 1]
        return np.ascontiguousarray(coefficients.transpose(0, 2, 1))


def _compute_knot_positions(sorted_values: Array, max_count: int) -> Array:
    """Return up to `max_count` evenly spaced quantiles of `sorted_values`."""
    ranks = np.linspace(0, len(sorted_values) - 1, max_count)
    lower_indices = ranks.astype(np.intp)
    lower = sorted_values[lower_indices]
    upper = sorted_values[np.minimum(lower_indices + 1, len(sorted_values) - 1)]
    quantiles = lower + (ranks - lower_indices) * (upper - lower)
    # A knot with no training value since the previous knot would add a dependent column.
    cumulative_counts = np.searchsorted(sorted_values, quantiles, side="right")
    _, first_indices = np.unique(cumulative_counts, return_index=True)
    return np.asarray(quantiles[first_indices])


def indicators(codes: ArrayLike, count: int) -> Array:
    """Return the dummy encoding of a categorical feature, with code 0 as the baseline.

    Parameters
    ----------
    codes : array_like of shape (n_rows,)
        The category of each row, from 0 to ``count - 1``.
    count : int
        The number of categories.

    Returns
    -------
    ndarray of shape (n_rows, count - 1)
        Column j is 1 where the code is j + 1, and 0 elsewhere.
    """
    levels = np.arange(1, validate_integer(count, "count", 1))
    return np.asarray(levels[:, None] == to_vector(codes, "codes"), dtype=np.float64).T


def products(A: ArrayLike, B: ArrayLike) -> Array:
    """Return the product of each column of `A` with each column of `B`.

    Parameters
    ----------
    A : array_like of shape (n_rows, n_a)
    B : array_like of shape (n_rows, n_b)

    Returns
    -------
    ndarray of shape (n_rows, n_a * n_b)
        Column ``i * n_b + j`` is ``A[:, i] * B[:, j]``.
    """
    left, right = to_matrix(A), to_matrix(B)
    if len(left) != len(right):
        raise ValueError(f"A has {len(left)} rows but B has {len(right)}")
    column_products = np.multiply(left.T[:, None], right.T[None], order="C")
    return column_products.reshape(left.shape[1] * right.shape[1], len(left)).T
