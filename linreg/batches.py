"""The batches of an epoch: either the whole objective, or shuffled mini-batches of its rows."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Protocol, override

import numpy as np

from linreg.linalg.training_data import iter_slices
from linreg.objective import Objective
from linreg.progress import ProgressReporter
from linreg.validation import Array, validate_integer

# Rows are gathered and scaled in blocks of this size, which is much faster than batch by batch.
GATHER_BLOCK_ROWS = 2048
# A block that is divided into chunks has about this many values, to amortize each NumPy call.
CHUNKED_BLOCK_VALUES = 60_000
# Chunks are slower than single steps for fewer batches, or if n_parameters² * (batch_size + 10),
# which estimates the work of a stacked step, is larger.
MIN_CHUNKED_BATCHES = 24
MAX_STACKED_STEP_WORK = 10_000
# The maps of all chunks have about this many values at most, so that they stay in the CPU cache.
MAX_STACKED_VALUES = 20_000

# Maps an epoch, counted from 0, to its batches.
type BatchSource = Callable[[int], Iterable[BatchObjective | BatchChunks]]


class BatchObjective(Protocol):
    """The cost function of one step. `Objective` is the full batch, and documents the methods."""

    def gradient(self, theta: Array, /) -> Array: ...
    def compute_bregman_divergence(self, theta: Array, step: Array, /) -> float: ...
    def apply_proximal_operator(self, theta: Array, rate: Array | float, /) -> Array: ...


def compute_huber_bregman_divergence(before: Array, after: Array, threshold: float) -> Array:
    """Return the Bregman divergence of the Huber loss from the residuals `before` to `after`.

    The formula is elementwise, and avoids the cancellation of subtracting two losses.
    """
    slope_before = before.clip(-threshold, threshold)
    slope_after = after.clip(-threshold, threshold)
    divergences: Array = (slope_after - slope_before) * (after - (slope_after + slope_before) / 2)
    return divergences


@dataclass(slots=True)
class MiniBatch:
    """The `BatchObjective` of a subset of the rows.

    Attributes
    ----------
    X : ndarray of shape (n_rows, n_parameters)
        The scaled rows, with a first column of ones for the intercept.
    y, weights : ndarray of shape (n_rows,)
        The cost is the sum of the rows' losses times `weights`.
    weighted_X : ndarray of shape (n_rows, n_parameters)
        Each row of `X` times its weight.
    size_fraction : float
        n_rows divided by the batch size. A short last batch takes a proportionally short step.
        Otherwise its rows would have more weight than the others, and the run would not converge.
    ridge_curvature, huber_threshold
        Those of `objective`, copied to avoid a lookup in each step.
    """

    X: Array
    y: Array
    weights: Array
    weighted_X: Array
    size_fraction: float
    ridge_curvature: Array | None
    huber_threshold: float | None
    objective: Objective

    def gradient(self, theta: Array) -> Array:
        """Return ``(X @ theta - y) @ weighted_X``, adjusted for Huber loss or a ridge penalty."""
        errors = self.X.dot(theta) - self.y
        if self.huber_threshold is not None:
            errors = np.minimum(np.maximum(errors, -self.huber_threshold), self.huber_threshold)
        return self._add_ridge_gradient(errors.dot(self.weighted_X), theta)

    def _add_ridge_gradient(self, gradient: Array, theta: Array) -> Array:
        if self.ridge_curvature is None:
            return gradient
        return gradient + self.size_fraction * self.ridge_curvature * theta

    def compute_bregman_divergence(self, theta: Array, step: Array) -> float:
        """Return the excess of the smooth cost at `theta + step` over its tangent at `theta`."""
        changes, threshold = self.X.dot(step), self.huber_threshold
        if threshold is None:
            row_divergences = changes * changes / 2
        else:
            errors = self.X.dot(theta) - self.y
            row_divergences = compute_huber_bregman_divergence(errors, errors + changes, threshold)
        divergence = float(row_divergences.dot(self.weights))
        if self.ridge_curvature is None:
            return divergence
        return divergence + self.size_fraction * float(self.ridge_curvature.dot(step * step)) / 2

    def apply_proximal_operator(self, theta: Array, rate: Array | float) -> Array:
        """Return `theta` soft-thresholded for a step of `size_fraction * rate`."""
        return self.objective.apply_proximal_operator(theta, self.size_fraction * rate)


class StackedBatch(MiniBatch):
    """One mini-batch of each chunk of a `BatchChunks`. Its arrays have a first axis of chunks."""

    @override
    def gradient(self, theta: Array) -> Array:
        """Return the gradient as an affine map, for a `theta` in the form of `identity_maps`."""
        if self.X.shape[1] > 1:
            errors = theta @ self.X.mT
            errors[:, -1] -= self.y
            return self._add_ridge_gradient(errors @ self.weighted_X, theta)
        # `matmul` is slow for one row. These equal products loop along the chunks instead.
        errors = np.einsum("ckp,cbp->ckb", theta, np.asfortranarray(self.X), order="F")
        errors[:, -1] -= self.y
        return self._add_ridge_gradient(errors * np.asfortranarray(self.weighted_X), theta)


@dataclass(frozen=True, eq=False)
class BatchChunks:
    """Consecutive mini-batches, divided into equal chunks that advance simultaneously.

    On a quadratic cost, a plain step is an affine map of theta, and so is a chunk of steps. The
    update rule therefore gives each chunk's map when it is applied to `identity_maps` in place of
    theta. For n batches this takes O(sqrt(n)) calls to NumPy rather than O(n).

    Attributes
    ----------
    identity_maps : ndarray of shape (n_chunks, n_parameters + 1, n_parameters)
        A matrix M stands for the map from theta to ``[*theta, 1] @ M``.
    steps : list of StackedBatch
        The first batch of every chunk, then the second, and so on.
    """

    identity_maps: Array
    steps: list[StackedBatch]


def apply_affine_maps(maps: Array, theta: Array) -> Array:
    """Return `theta` after each of `maps` in turn. See `BatchChunks.identity_maps`."""
    # A theta of zeros stays zero under an overflowed map, as it does in single steps. `fmin`
    # replaces NaN too.
    max_float = np.finfo(np.float64).max
    point = np.append(theta, 1.0)
    theta = point[:-1]
    for matrix in np.fmax(np.fmin(maps, max_float, order="C"), -max_float):
        theta[:] = point.dot(matrix)
    return theta


def resolve_batch_size(objective: Objective, batch_size: int | None) -> int | None:
    """Return the validated `batch_size`, or None if it covers all the rows of `objective`."""
    if batch_size is None:
        return None
    batch_size = validate_integer(batch_size, "batch_size", 1)
    return batch_size if batch_size < objective.row_count else None


def make_batch_source(
    objective: Objective,
    batch_size: int | None,
    seed: int,
    reporter: ProgressReporter,
    is_affine: bool,
) -> BatchSource:
    """Return the source of each epoch's batches, which reports progress whenever it reads rows.

    Mini-batches are reshuffled in each epoch, by a generator initialized with `seed`. If
    `is_affine`, each step is an affine map of theta, and they are grouped in `BatchChunks` where
    that is faster.
    """
    if batch_size is not None:
        rng = np.random.default_rng(seed)
        stacked_step_work = len(objective.optimum) ** 2 * (batch_size + 10)
        use_chunks = is_affine and stacked_step_work <= MAX_STACKED_STEP_WORK
        return partial(_iter_mini_batches, objective, batch_size, use_chunks, rng, reporter)
    reads_rows = objective.reads_rows

    def get_full_batch(epoch: int) -> Iterable[BatchObjective]:
        if reads_rows:
            reporter.report_epoch(epoch)
        return (objective,)

    return get_full_batch


def _iter_mini_batches(
    objective: Objective,
    batch_size: int,
    use_chunks: bool,
    rng: np.random.Generator,
    reporter: ProgressReporter,
    epoch: int,
) -> Iterator[MiniBatch | BatchChunks]:
    data, matrix = objective.solution.training_data, objective.solution.centered_matrix
    ridge_curvature, huber_threshold = objective.ridge_curvature, objective.huber_threshold
    row_count, total_weight = objective.row_count, objective.moments.total_weight
    permutation = rng.permutation(row_count)
    weight_scale = objective.cost_multiplier * row_count / (total_weight * batch_size)
    block_rows = CHUNKED_BLOCK_VALUES // len(objective.optimum) if use_chunks else GATHER_BLOCK_ROWS
    for block in iter_slices(row_count, batch_size * max(1, block_rows // batch_size)):
        reporter.report_epoch(epoch + block.start / row_count)
        indices = permutation[block]
        X = np.ascontiguousarray(
            objective.coordinates.apply_chain_rule(matrix.gather_rows(indices))
        )
        y = data.y[indices]
        weights = data.apply_weights(np.full(len(y), weight_scale), indices)
        weighted_X = X * weights[:, None]
        chunked_row_count = 0
        if use_chunks and (batch_count := len(y) // batch_size) >= MIN_CHUNKED_BATCHES:
            # A stacked step takes about four times as long as applying one chunk's map.
            min_step_count = batch_count * X.shape[1] ** 2 // MAX_STACKED_VALUES
            step_count = max(math.isqrt(batch_count // 4), min_step_count)
            shape = batch_count // step_count, step_count, batch_size
            chunked_row_count = math.prod(shape)
            yield _build_chunks(objective, shape, (X, y, weights, weighted_X))
        for start in range(chunked_row_count, len(y), batch_size):
            rows = slice(start, start + batch_size)
            batch_y = y[rows]
            yield MiniBatch(
                X[rows],
                batch_y,
                weights[rows],
                weighted_X[rows],
                len(batch_y) / batch_size,
                ridge_curvature,
                huber_threshold,
                objective,
            )


def _build_chunks(
    objective: Objective, shape: tuple[int, int, int], row_arrays: tuple[Array, ...]
) -> BatchChunks:
    """Arrange the first rows of `MiniBatch`'s arrays in `shape`, (chunks, steps, batch size)."""
    X, y, weights, weighted_X = (
        array[: math.prod(shape)].reshape(shape + array.shape[1:]).swapaxes(0, 1)
        for array in row_arrays
    )
    steps = [
        StackedBatch(
            X[i], y[i], weights[i], weighted_X[i], 1.0, objective.ridge_curvature, None, objective
        )
        for i in range(len(y))
    ]
    parameter_count = len(objective.optimum)
    identity_map = np.eye(parameter_count + 1, parameter_count)
    identity_maps = identity_map[None].repeat(shape[0], axis=0)
    # For one-row batches, `StackedBatch` needs the chunks to be adjacent in memory.
    return BatchChunks(np.asarray(identity_maps, order="F" if shape[2] == 1 else "C"), steps)
