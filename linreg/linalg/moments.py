"""Means and centered cross-products, which are the sufficient statistics for squared error."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from linreg.linalg.double_double import compute_two_sum
from linreg.linalg.training_data import (
    MIN_BLOCK_ROWS,
    TrainingData,
    compute_block_row_count,
    iter_slices,
    take_rows,
)
from linreg.validation import (
    EPSILON,
    MAX_MAGNITUDE,
    Array,
    IndexArray,
    MagnitudeError,
    Mask,
    Scaling,
)

# For a long block of up to this many columns, matrix-vector products are faster than BLAS's
# symmetric product.
MAX_ROWWISE_PRODUCT_COLUMNS = 8
# The provisional mean is the median of at most this many rows.
MAX_SAMPLE_ROWS = 50


@dataclass(frozen=True, eq=False)
class Moments:
    """The weighted moments of the columns of [X, y].

    `a + b` is the moments of both sets of rows, so cross-validation needs one pass for all folds.

    Attributes
    ----------
    count : int
        The number of rows with nonzero weight.
    total_weight : float
    mean, mean_error : ndarray of shape (n_features + 1,)
        The means, and their rounding errors, which are significant for data such as timestamps.
    scatter : ndarray of shape (n_features + 1, n_features + 1)
        The weighted sums of products of deviations from the mean.
    column_min, column_max : ndarray of shape (n_features + 1,)
    input_epsilons : float or ndarray of shape (n_features,)
        See `TrainingData`.
    """

    count: int
    total_weight: float
    mean: Array
    mean_error: Array
    scatter: Array
    column_min: Array
    column_max: Array
    input_epsilons: Array | float

    @classmethod
    def of(cls, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Return the moments of `X` and `y`. The parameters are those of `LinearModel.fit`."""
        return cls.from_training_data(TrainingData.from_arrays(X, y, sample_weight))

    @classmethod
    @np.errstate(all="ignore")  # `validate_values` reports NaN and overflow afterward.
    def from_training_data(cls, data: TrainingData, indices: IndexArray | None = None) -> Self:
        """Return the moments of `data`, or of its rows at `indices`, normally in one pass.

        Rows with zero weight are ignored.
        """
        if data.weights is not None and not data.weights.all():
            if indices is None:
                indices = np.flatnonzero(data.weights)
            else:
                indices = indices[data.weights[indices] > 0]
        count = len(data.y if indices is None else indices)
        # Deviations from the median of a sample can be summed in the same pass as the true mean.
        stride = 1 + count // MAX_SAMPLE_ROWS
        rows = slice(0, count, stride) if indices is None else indices[::stride]
        sample = np.concatenate([data.X[rows], data.y[rows, None]], axis=1)
        sample.sort(axis=0)
        mean = sample[len(sample) // 2]
        for _ in range(3):
            sums, column_min, column_max = _sum_products(data, indices, count, mean)
            total_weight, deviation_sums = float(sums[-1, -1]), sums[-1, :-1]
            correction = deviation_sums / total_weight
            scatter = sums[:-1, :-1] - deviation_sums[:, None] * correction
            mean, mean_error = compute_two_sum(mean, correction)
            if not _has_cancellation(sums, scatter, mean_error):
                break
        if not np.maximum.reduce(np.maximum(column_max, -column_min)) <= MAX_MAGNITUDE:
            data.validate_values()
        return cls(
            count,
            total_weight,
            mean,
            mean_error,
            scatter,
            column_min,
            column_max,
            data.input_epsilons,
        )

    def __add__(self, other: Self) -> Self:
        total_weight = self.total_weight + other.total_weight
        difference = self.compute_mean_difference(other)
        other_fraction = other.total_weight / total_weight
        scatter = np.outer(self.total_weight * other_fraction * difference, difference)
        scatter += self.scatter
        scatter += other.scatter
        return type(self)(
            self.count + other.count,
            total_weight,
            *compute_two_sum(self.mean, self.mean_error + other_fraction * difference),
            scatter,
            np.minimum(self.column_min, other.column_min),
            np.maximum(self.column_max, other.column_max),
            np.maximum(self.input_epsilons, other.input_epsilons),
        )

    def compute_mean_difference(self, other: Self) -> Array:
        """Return ``other.mean - self.mean``, corrected for the rounding errors of both."""
        return (other.mean - self.mean) + (other.mean_error - self.mean_error)

    @cached_property
    def nonconstant_mask(self) -> Mask:
        """Whether each column varies by more than rounding error, such as 0.1 + 0.2 versus 0.3."""
        is_nonconstant = np.ones(len(self.mean), dtype=bool)
        is_nonconstant[self._constant_columns] = False
        return is_nonconstant

    @cached_property
    def _constant_columns(self) -> list[int]:
        epsilons = np.zeros(len(self.mean))
        epsilons[:-1] = self.input_epsilons
        statistics = np.array([self.column_min, self.column_max, self.scatter.diagonal(), epsilons])
        columns = []
        for column, (low, high, scatter, epsilon) in enumerate(statistics.T.tolist()):
            is_varying = high - low > 2 * (EPSILON + epsilon) * max(high, -low)
            if is_varying and high - low < 1 / MAX_MAGNITUDE:
                name = "y" if column == len(epsilons) - 1 else f"Column {column} of X"
                raise MagnitudeError(f"{name} spans only {high - low:g}; rescale it")
            if not (is_varying and scatter > 0):
                columns.append(column)
        return columns

    @cached_property
    def covariance(self) -> Array:
        """The covariance matrix of [X, y], with the divisor n rather than n - 1."""
        covariance = self.scatter / self.total_weight
        if columns := self._constant_columns:
            covariance[columns] = covariance[:, columns] = 0.0
        return covariance

    def compute_mean_products(self, fit_intercept: bool) -> Array:
        """Return the second moments of [X, y]: about the mean if `fit_intercept`, else about 0."""
        if fit_intercept:
            return self.covariance
        return self.covariance + np.outer(self.mean, self.mean)

    @property
    def x_mean(self) -> Array:
        """The mean of each feature."""
        return self.mean[:-1]

    @cached_property
    def x_std(self) -> Array:
        """The standard deviation of each feature, with the divisor n."""
        return np.sqrt(self.covariance.diagonal()[:-1])

    @property
    def x_min(self) -> Array:
        """The minimum of each feature."""
        return self.column_min[:-1]

    @property
    def x_max(self) -> Array:
        """The maximum of each feature."""
        return self.column_max[:-1]

    @property
    def y_mean(self) -> float:
        """The mean of the target."""
        return float(self.mean[-1])

    @property
    def y_std(self) -> float:
        """The standard deviation of the target, with the divisor n."""
        return float(np.sqrt(self.covariance[-1, -1]))

    @property
    def y_rounding_error(self) -> float:
        """The magnitude below which a residual is indistinguishable from rounding error."""
        return 1e-14 * (float(max(self.column_max[-1], -self.column_min[-1])) or 1.0)

    @cached_property
    def correlation(self) -> Array:
        """The correlation matrix of the features. A constant feature has 0 off the diagonal."""
        std = np.where(self.x_std > 0, self.x_std, 1.0)
        correlation: Array = np.clip(self.covariance[:-1, :-1] / np.outer(std, std), -1.0, 1.0)
        np.fill_diagonal(correlation, 1.0)
        return correlation

    def compute_shift(self, scaling: Scaling) -> Array:
        """Return the value that `scaling` subtracts from each feature."""
        if scaling == "none":
            return np.zeros_like(self.x_mean)
        if scaling == "minmax":
            return np.where(self.nonconstant_mask[:-1], self.x_min, self.x_mean)
        return self.x_mean

    def compute_scale(self, scaling: Scaling, fit_intercept: bool) -> Array:
        """Return the value by which `scaling` divides each feature."""
        if scaling in ("none", "center"):
            return np.ones_like(self.x_mean)
        scale = self.x_std if scaling == "standard" else self.x_max - self.x_min
        # Without an intercept, a constant feature acts as one, so it is scaled to magnitude 1.
        fallback = 1.0 if fit_intercept else np.where(self.x_mean == 0, 1.0, np.abs(self.x_mean))
        return np.where(self.nonconstant_mask[:-1], scale, fallback)

    def compute_r_squared(self, mse: Array) -> Array:
        """Return 1 - mse / var(y). For a constant target, return 1 where `mse` is 0, else 0."""
        if self.y_std == 0:
            return np.where(mse <= (10 * self.y_rounding_error) ** 2, 1.0, 0.0)
        with np.errstate(over="ignore"):
            return np.maximum(1 - mse / self.y_std**2, np.finfo(np.float64).min)


def _has_cancellation(sums: Array, scatter: Array, mean_error: Array) -> bool:
    """Return whether centering `sums` has cancelled two digits of the diagonal of `scatter`."""
    *uncentered_squares, total_weight = sums.diagonal().tolist()
    columns = zip(uncentered_squares, scatter.diagonal().tolist(), mean_error.tolist(), strict=True)
    for uncentered, centered, error in columns:
        if uncentered > 100 * (centered + total_weight * error * error):
            return True
    return False


def _sum_products(
    data: TrainingData, indices: IndexArray | None, row_count: int, center: Array
) -> tuple[Array, Array, Array]:
    """Return the weighted Gram matrix of [[X, y] - center, 1], and the minima and maxima."""
    column_count = len(center)
    block_size = min(row_count, compute_block_row_count(column_count))
    buffer = np.empty((column_count + 1, block_size))
    buffer[-1] = 1.0
    sums = np.zeros((column_count + 1, column_count + 1))
    block_minima, block_maxima = [], []
    for span in iter_slices(row_count, block_size):
        rows = span if indices is None else indices[span]
        block = buffer[:, : span.stop - span.start]
        values = block[:-1]
        values[:-1] = (data.X[span] if indices is None else take_rows(data.X, indices[span])).T
        values[-1] = data.y[rows]
        block_minima.append(np.minimum.reduce(values, axis=1))
        block_maxima.append(np.maximum.reduce(values, axis=1))
        values -= center[:, None]
        if data.weights is not None:
            values *= np.sqrt(data.weights[rows], out=block[-1])
        sums += _compute_row_products(block)
    weights = data.weights if data.weights is None or indices is None else data.weights[indices]
    sums[-1, -1] = row_count if weights is None else weights.sum()
    return sums, reduce(np.minimum, block_minima), reduce(np.maximum, block_maxima)


def _compute_row_products(block: Array) -> Array:
    """Return ``block @ block.T``."""
    if len(block) > MAX_ROWWISE_PRODUCT_COLUMNS or block.shape[1] <= MIN_BLOCK_ROWS:
        return np.asarray(block.dot(block.T))
    products = np.empty((len(block), len(block)))
    for index, row in enumerate(block):
        products[index, index:] = products[index:, index] = block[index:] @ row
    return products
