"""The training data, read in cache-sized blocks so that X is never copied in full."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from linreg.validation import (
    Array,
    IndexArray,
    Matrix,
    get_input_epsilons,
    to_row_source,
    to_vector,
    validate_finite,
)

VALUES_PER_BLOCK = 60_000
# Matrix products of wide blocks are slow with fewer rows than this.
MIN_BLOCK_ROWS = 1000


def compute_block_row_count(column_count: int) -> int:
    """Return the number of rows in a cache-sized block with `column_count` columns."""
    return max(MIN_BLOCK_ROWS, VALUES_PER_BLOCK // (column_count + 1))


def iter_slices(count: int, size: int) -> Iterator[slice]:
    """Yield consecutive slices of length at most `size` that cover ``range(count)``."""
    for start in range(0, count, size):
        yield slice(start, min(start + size, count))


def take_rows(X: Matrix, indices: IndexArray) -> Array:
    """Return ``X[indices]``, by the fastest method for the memory layout of `X`."""
    if not isinstance(X, np.ndarray):
        return X[indices]
    if X.flags.f_contiguous:
        return X.T.take(indices, axis=1).T
    return X.take(indices, axis=0) if X.flags.c_contiguous else X[indices]


@dataclass(frozen=True, eq=False)
class TrainingData:
    """Features, target and weights with consistent shapes.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
    y : ndarray of shape (n_rows,)
    weights : ndarray of shape (n_rows,) or None
        None means that every weight is 1.
    input_epsilons : float or ndarray of shape (n_features,)
        The relative rounding error of the features before their conversion to float64, if any.
    """

    X: Matrix
    y: Array
    weights: Array | None = None
    input_epsilons: Array | float = 0.0

    @classmethod
    def from_arrays(
        cls, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Convert the arguments of `LinearModel.fit`, and validate their shapes and the weights.

        The values of `X` and `y` are validated later, by the pass that computes the moments.
        """
        matrix = to_row_source(X)
        if len(matrix) == 0:
            raise ValueError("X has no rows")
        target = to_vector(y, "y", len(matrix))
        if sample_weight is None:
            return cls(matrix, target, None, get_input_epsilons(X))
        weights = to_vector(sample_weight, "sample_weight", len(matrix))
        validate_finite(weights, "sample_weight")
        if weights.min() < 0:
            raise ValueError(f"sample_weight is negative at row {weights.argmin()}")
        if weights.max() == 0:
            raise ValueError("sample_weight is zero for every row")
        data = cls(matrix, target, weights, get_input_epsilons(X))
        if not weights.all():
            data.validate_values()  # The pass that computes the moments skips zero-weight rows.
        return data

    def validate_values(self) -> None:
        """Raise `ValueError` if `X` or `y` has a value that is not finite or is too large."""
        validate_finite(self.X, "X")
        validate_finite(self.y, "y")

    def apply_weights(self, values: Array, rows: slice | IndexArray = slice(None)) -> Array:
        """Return `values` multiplied along their last axis by the weights of `rows`."""
        return values if self.weights is None else values * self.weights[rows]


@dataclass(frozen=True, eq=False)
class CenteredMatrix:
    """The matrix [1, X - center], which is never allocated in full.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_features)
    center : ndarray of shape (n_features,)
    needs_explicit_centering : bool
        Whether to subtract `center` before multiplying. That is slower, but it avoids cancellation
        for features far from zero, such as timestamps.
    """

    X: Matrix
    center: Array
    needs_explicit_centering: bool = True

    def iter_blocks(self, block_size: int | None = None) -> Iterator[tuple[slice, Array]]:
        """Yield (rows, matrix[rows]) for each `block_size` rows. The blocks share one buffer."""
        row_count, feature_count = self.X.shape
        block_size = min(block_size or compute_block_row_count(feature_count), max(row_count, 1))
        # With few features, subtraction by column is faster whatever the layout of X.
        is_row_major = (
            isinstance(self.X, np.ndarray) and self.X.flags.c_contiguous and feature_count > 32
        )
        buffer = np.empty((block_size, feature_count + 1), order="C" if is_row_major else "F")
        for rows in iter_slices(row_count, block_size):
            block = buffer[: rows.stop - rows.start]
            block[:, 0] = 1.0
            np.subtract(self.X[rows], self.center, out=block[:, 1:])
            yield rows, block

    def gather_rows(self, indices: IndexArray) -> Array:
        """Return ``matrix[indices]`` as a new array."""
        block = np.empty((len(indices), len(self.center) + 1), order="F")
        block[:, 0] = 1.0
        np.subtract(take_rows(self.X, indices), self.center, out=block[:, 1:])
        return block

    def multiply_by(self, parameters: Array) -> Array:
        """Return ``matrix @ parameters``, for shape (n_features + 1,) or (n_features + 1, k)."""
        if not self.needs_explicit_centering:
            product = self.X @ parameters[1:]
            product += parameters[0] - self.center.dot(parameters[1:])
            return np.asarray(product)
        product = np.empty((len(self.X), *parameters.shape[1:]), order="F")
        for rows, block in self.iter_blocks():
            np.matmul(block, parameters, out=product[rows])
        return product

    def multiply_transposed_by(self, values: Array) -> Array:
        """Return ``matrix.T @ values``, for `values` of shape (n_rows,)."""
        product = np.zeros(len(self.center) + 1)
        if not self.needs_explicit_centering:
            product[0] = values.sum()
            product[1:] = values @ self.X - product[0] * self.center
            return product
        for rows, block in self.iter_blocks():
            product += values[rows] @ block
        return product
