"""Double-double arithmetic: about 32 digits from pairs of float64. `longdouble` is not portable."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from linreg.validation import Array


def compute_two_sum(a: Array, b: Array | float) -> tuple[Array, Array]:
    """Return the rounded `a + b` and its exact rounding error, by Knuth's algorithm."""
    total = a + b
    b_virtual = total - a
    return total, (a - (total - b_virtual)) + (b - b_virtual)


def compute_two_product(a: Array, b: Array) -> tuple[Array, Array]:
    """Return the rounded `a * b` and its exact rounding error, by Dekker's algorithm."""
    product = a * b
    (a_high, a_low), (b_high, b_low) = _split_significand(a), _split_significand(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _split_significand(a: Array) -> tuple[Array, Array]:
    """Return two 26-bit terms that sum to `a`. Products of such terms are exact."""
    scaled = (2.0**27 + 1) * a
    high = scaled - (scaled - a)
    return high, a - high


@dataclass(eq=False, slots=True)
class DoubleDouble:
    """An array stored as the unevaluated sum of a float64 `value` and its rounding `error`."""

    value: Array
    error: Array

    @staticmethod
    def from_value(number: DoubleDouble | Array | float) -> DoubleDouble:
        """Return `number` as a `DoubleDouble`, unchanged if it already is one."""
        if isinstance(number, DoubleDouble):
            return number
        value = np.asarray(number, dtype=np.float64)
        return DoubleDouble(value, np.zeros(value.shape))

    @staticmethod
    def concatenate(arrays: list[DoubleDouble]) -> DoubleDouble:
        """Concatenate `arrays` along the first axis."""
        return DoubleDouble(
            np.concatenate([array.value for array in arrays]),
            np.concatenate([array.error for array in arrays]),
        )

    def __getitem__(self, key: Any) -> DoubleDouble:
        return DoubleDouble(self.value[key], self.error[key])

    def __add__(self, other: DoubleDouble | Array | float) -> DoubleDouble:
        other = DoubleDouble.from_value(other)
        total, error = compute_two_sum(self.value, other.value)
        return DoubleDouble(*compute_two_sum(total, error + (self.error + other.error)))

    def __sub__(self, other: DoubleDouble | Array | float) -> DoubleDouble:
        other = DoubleDouble.from_value(other)
        return self + DoubleDouble(-other.value, -other.error)

    def __mul__(self, other: DoubleDouble | Array | float) -> DoubleDouble:
        other = DoubleDouble.from_value(other)
        product, error = compute_two_product(self.value, other.value)
        return DoubleDouble(product, error + (self.value * other.error + self.error * other.value))

    def compute_dot_product(self, weights: list[float]) -> tuple[float, float]:
        """Return the dot product of this 1-D array with `weights`, as (value, error)."""
        # `math.sumprod` accumulates in extended precision, and rounds once.
        terms, weights = self.value.tolist() + self.error.tolist(), weights + weights
        value = math.sumprod(terms, weights)
        return value, math.sumprod([*terms, value], [*weights, -1.0])

    def sum(self, axis: int) -> DoubleDouble:
        """Return the sum along `axis`."""
        # Adding and subtracting a large offset rounds the terms to a grid on which sums are exact.
        offset = 4 * np.abs(self.value).sum(axis, keepdims=True)
        high = (self.value + offset) - offset
        low = (self.value - high) + self.error
        return DoubleDouble(*compute_two_sum(high.sum(axis), low.sum(axis)))
