"""Huber regression, whose loss is quadratic for small residuals and linear for outliers."""

import math
from copy import replace
from dataclasses import dataclass
from functools import cached_property
from typing import override

import numpy as np
from numpy.typing import ArrayLike

from linreg.base import LinearModel
from linreg.batches import compute_huber_bregman_divergence
from linreg.convergence import RELATIVE_TOLERANCE
from linreg.linalg.solver import LeastSquaresSolution, solve_least_squares
from linreg.linalg.training_data import (
    CenteredMatrix,
    TrainingData,
    compute_block_row_count,
    iter_slices,
)
from linreg.objective import Objective
from linreg.validation import EPSILON, Array, IndexArray, Mask

# The loss is linear beyond this multiple of the scale, which gives 95% efficiency on normal errors.
HUBER_TUNING_CONSTANT = 1.345
# The median absolute value of a standard normal variable.
STANDARD_NORMAL_MAD = 0.6744897501960817
MAX_IRLS_ITERATIONS = 200
# The gradient is bounded, so an automatic start is within this many thresholds of the optimum.
MAX_START_DISTANCE_THRESHOLDS = 8.0


@dataclass(eq=False, repr=False)
class Huber(LinearModel):
    """The robust estimator of statsmodels' RLM, fitted by iteratively reweighted least squares.

    It minimizes ``sum(w * loss(r))`` over the residuals r, where δ = 1.345 * scale_ and::

        loss(r) = r² / 2 if |r| <= δ else δ * (|r| - δ / 2)

    Parameters
    ----------
    fit_intercept : bool

    Attributes
    ----------
    scale_ : float
        The median absolute residual over 0.6745, which estimates the errors' standard deviation.
    """

    fit_intercept: bool = True

    @property
    def weights_(self) -> Array:
        """min(1, δ / |r|) for each training row. It does not include `sample_weight`."""
        solution, threshold = self.objective_.solution, HUBER_TUNING_CONSTANT * self.scale_
        fitted_values = solution.centered_matrix.multiply_by(self._centered_parameters)
        return threshold / np.maximum(np.abs(solution.training_data.y - fitted_values), threshold)

    def _fit_data(self, data: TrainingData) -> None:
        solution = solve_least_squares(data, self.fit_intercept)
        parameters, step_norm = solution.centered_parameters, np.inf
        min_rounding_error = _compute_min_rounding_error(data.y)
        for iteration in range(MAX_IRLS_ITERATIONS + 1):
            residuals = data.y - solution.centered_matrix.multiply_by(parameters)
            abs_residuals = np.abs(residuals)
            rounding_error = max(_estimate_rounding_error(solution, parameters), min_rounding_error)
            median_residual = _compute_weighted_median(abs_residuals, data.weights)
            scale = max(median_residual / STANDARD_NORMAL_MAD, 10 * rounding_error)
            threshold = HUBER_TUNING_CONSTANT * scale
            if step_norm <= max(1e-9 * scale, rounding_error) or iteration == MAX_IRLS_ITERATIONS:
                break
            step = _compute_irls_step(solution, residuals, abs_residuals, threshold)
            parameters = parameters + solution.gram_root_inverse.dot(step)
            step_norm = math.sqrt(step.dot(step))

        self.scale_ = scale
        # One extreme outlier would inflate std(y) until every theta passed the convergence test.
        explained_std = float(np.linalg.norm(solution.gram_root[:, 1:] @ parameters[1:]))
        robust_std = min(solution.moments.y_std, float(np.hypot(explained_std, threshold)))
        if scale <= 1000 * rounding_error:
            # Most rows are fitted exactly, so the scale is only rounding error. If all rows are,
            # every threshold gives the same optimum.
            robust_std = solution.moments.y_std
            if not data.apply_weights(np.maximum(abs_residuals - 100 * threshold, 0.0)).any():
                threshold = max(robust_std, abs(solution.moments.y_mean)) or 1.0
        objective = HuberObjective(
            solution=solution,
            centered_optimum=parameters,
            optimum_residuals=residuals,
            delta=threshold,
            convergence_tolerance=max(RELATIVE_TOLERANCE * robust_std, 50 * rounding_error),
        )
        self._store_fit(objective, parameters)


def _compute_min_rounding_error(y: Array) -> float:
    # If most of y is zero, the fit and its rounding error would decrease forever without a floor.
    magnitudes = np.abs(y)
    return EPSILON * float(magnitudes.min(where=magnitudes > 0, initial=magnitudes.max() or 1.0))


def _estimate_rounding_error(solution: LeastSquaresSolution, centered_parameters: Array) -> float:
    """Return the rounding error in the residual of a typical row."""
    feature_magnitudes = solution.factorization.column_scales
    if not solution.centered_matrix.needs_explicit_centering:
        feature_magnitudes = feature_magnitudes + np.abs(solution.center)
    magnitudes = np.abs(centered_parameters)
    return EPSILON * float(magnitudes[0] + magnitudes[1:].dot(feature_magnitudes))


def _compute_weighted_median(values: Array, weights: Array | None) -> float:
    """Return the median of `values`, in which an integer weight acts as a repeat count."""
    if weights is None:
        middle = len(values) // 2
        partitioned = np.partition(values, middle)
        if len(values) % 2:
            return float(partitioned[middle])
        return float((partitioned[:middle].max() + partitioned[middle]) / 2)
    order = np.argsort(values)
    cumulative_weights = np.cumsum(weights[order])
    half_weights = cumulative_weights[-1] * np.array([0.5 - 1e-12, 0.5 + 1e-12])
    return float(values[order[np.searchsorted(cumulative_weights, half_weights)]].mean())


def _compute_irls_step(
    solution: LeastSquaresSolution, residuals: Array, abs_residuals: Array, threshold: float
) -> Array:
    """Return the reweighted least squares fit to `residuals`, in whitened coordinates."""
    (outlier_indices,) = (abs_residuals > threshold).nonzero()
    weight_reductions = 1 - threshold / abs_residuals[outlier_indices]
    gram = _compute_reweighted_gram(solution, outlier_indices, weight_reductions)
    slopes = solution.training_data.apply_weights(residuals.clip(-threshold, threshold))
    products = solution.centered_matrix.multiply_transposed_by(slopes)
    whitened_products = products.dot(solution.gram_root_inverse) / solution.moments.total_weight
    return np.asarray(np.linalg.solve(gram, whitened_products))


def _compute_reweighted_gram(
    solution: LeastSquaresSolution, indices: IndexArray, weight_reductions: Array
) -> Array:
    """Return the whitened Gram matrix after the rows at `indices` lose those weight fractions."""
    # With the full weights the matrix is the identity, so only the given rows are read.
    gram = np.zeros((solution.rank, solution.rank))
    gram.flat[:: solution.rank + 1] = 1 + 1e-12
    removed_weights = solution.training_data.apply_weights(weight_reductions, indices)
    root_weights = np.sqrt(removed_weights / solution.moments.total_weight)
    for block in iter_slices(len(indices), compute_block_row_count(len(solution.center))):
        centered_rows = solution.centered_matrix.gather_rows(indices[block])
        whitened = solution.gram_root_inverse.T @ centered_rows.T
        whitened *= root_weights[block]
        gram -= whitened.dot(whitened.T)
    return gram


@dataclass(frozen=True, eq=False, kw_only=True)
class HuberObjective(Objective):
    """The mean Huber loss, with the threshold `delta` fixed at that of the exact fit.

    The cost and the gradient each take a pass over the rows.
    """

    optimum_residuals: Array
    delta: float
    convergence_tolerance: float

    @property
    @override
    def is_quadratic(self) -> bool:
        return False

    @property
    @override
    def huber_threshold(self) -> float:
        return self.delta

    @property
    @override
    def tolerance(self) -> float:
        return self.convergence_tolerance

    @override
    def without_rows(self) -> Objective:
        return replace(
            self, solution=super().without_rows().solution, optimum_residuals=np.empty(0)
        )

    @override
    def cost(self, theta: ArrayLike) -> Array:
        offsets = self._compute_centered_offset(np.asarray(theta))
        loadings, directions = self._factorize_offsets(offsets.reshape(-1, offsets.shape[-1]))
        # The residuals at each theta combine the optimum's with the changes along `directions`.
        loadings = np.column_stack([np.ones(len(loadings)), -loadings])
        losses, data = np.zeros(len(loadings)), self.solution.training_data
        for rows, block in self.solution.centered_matrix.iter_blocks():
            residual_basis = np.vstack([self.optimum_residuals[rows], directions @ block.T])
            for chunk in iter_slices(len(loadings), 80_000 // len(block)):
                residuals = loadings[chunk] @ residual_basis
                slopes = residuals.clip(-self.delta, self.delta)
                weighted = data.apply_weights(slopes, rows)
                losses[chunk] += np.vecdot(weighted, residuals) - np.vecdot(weighted, slopes) / 2
        return self.cost_multiplier / self.moments.total_weight * losses.reshape(offsets.shape[:-1])

    @override
    def gradient(self, theta: Array) -> Array:
        if np.ndim(theta) > 1:
            return np.apply_along_axis(self.gradient, -1, theta)
        offset, data = self._compute_centered_offset(theta), self.solution.training_data
        products = np.zeros_like(theta, dtype=np.float64)
        for rows, matrix in self._row_blocks:
            residuals = self.optimum_residuals[rows] - matrix.multiply_by(offset)
            slopes = np.minimum(np.maximum(residuals, -self.delta), self.delta)
            products += matrix.multiply_transposed_by(data.apply_weights(slopes, rows))
        factor = -self.cost_multiplier / self.moments.total_weight
        return self.coordinates.apply_chain_rule(products) * factor

    @override
    def compute_bregman_divergence(self, theta: Array, step: Array) -> float:
        before, after = self._compute_residuals(theta), self._compute_residuals(theta + step)
        row_divergences = compute_huber_bregman_divergence(before, after, self.delta)
        total = float(self.solution.training_data.apply_weights(row_divergences).sum())
        divergence = self.cost_multiplier * total / self.moments.total_weight
        # The divergence of squared error is an upper bound, without the residuals' rounding error.
        return min(divergence, super().compute_bregman_divergence(theta, step))

    @override
    def converged(self, theta: ArrayLike) -> Mask:
        is_near_optimum = super().converged(theta)
        if self._has_flat_minimum:
            return is_near_optimum | (self.cost(theta) <= self.optimal_cost * (1 + 1e-5))
        return is_near_optimum

    @override
    def clip_starting_point(self, theta: Array) -> Array:
        distance = self.convergence.compute_rms_distance(theta)
        max_distance = MAX_START_DISTANCE_THRESHOLDS * self.delta
        if distance <= max_distance:
            return theta
        return self.optimum + (theta - self.optimum) * (max_distance / distance)

    def _compute_centered_offset(self, theta: Array) -> Array:
        return self.coordinates.to_centered(theta - self.optimum)

    def _compute_residuals(self, theta: Array) -> Array:
        offset = self._compute_centered_offset(theta)
        return self.optimum_residuals - self.solution.centered_matrix.multiply_by(offset)

    def _factorize_offsets(self, offsets: Array) -> tuple[Array, Array]:
        """Return low-rank factors whose product is `offsets`. A 2-D grid has rank 3 at most."""
        if min(offsets.shape) <= 4 or not (np.abs(offsets) < 1e100).all():
            point_count, parameter_count = offsets.shape
            if point_count < parameter_count:
                return np.eye(point_count), offsets
            return offsets, np.eye(parameter_count)
        scales = np.concatenate([[1.0], self.solution.factorization.column_scales])
        standardized = offsets * scales
        norms = np.abs(standardized).max(axis=1, keepdims=True)
        svd = np.linalg.svd(standardized / np.where(norms, norms, 1), full_matrices=False)
        directions = svd.Vh[1e-13 * svd.S[0] < svd.S]
        return standardized @ directions.T, directions / scales

    @cached_property
    def _row_blocks(self) -> list[tuple[slice, CenteredMatrix]]:
        """Blocks of rows that stay in the CPU cache between the two products in `gradient`."""
        matrix = self.solution.centered_matrix
        if not isinstance(matrix.X, np.ndarray):  # Slicing would keep every computed row.
            return [(slice(None), matrix)]
        slices = iter_slices(len(matrix.X), 4 * compute_block_row_count(len(matrix.center)))
        return [(rows, replace(matrix, X=matrix.X[rows])) for rows in slices]

    @cached_property
    def _has_flat_minimum(self) -> bool:
        """Whether some direction changes only the residuals of outliers, whose slopes cancel."""
        indices = np.flatnonzero(np.abs(self.optimum_residuals) > self.delta * (1 - 1e-6))
        inlier_gram = _compute_reweighted_gram(self.solution, indices, np.ones(len(indices)))
        return bool(np.linalg.eigvalsh(inlier_gram).min(initial=1.0) < 1e-9)
