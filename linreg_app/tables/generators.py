"""Synthetic datasets whose true coefficients are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import RandomState

from linreg.validation import Array
from linreg_app.tables.table import Table

type Columns = dict[str, Any]
"""Arrays of numbers, or Categoricals, by name."""


def _generate_normal_errors(rng: RandomState, x: Array) -> Array:
    return rng.randn(len(x))


@dataclass(frozen=True)
class DatasetGenerator:
    """A synthetic dataset in which target = coefficients · (1, *terms) + noise · errors."""

    title: str
    description: str
    target: str
    features: tuple[str, ...]
    default_coefficients: dict[str, float]
    """The default coefficient of each term, the intercept first."""
    generate_columns: Callable[[RandomState, int], Columns]
    """Return the columns other than the target, and any derived terms, given the row count."""
    default_noise: float = 1.0
    default_row_count: int = 200
    generate_errors: Callable[[RandomState, Array], Array] = _generate_normal_errors
    """Return errors of approximately unit scale, given the first feature."""
    hidden_terms: tuple[str, ...] = ()
    """The terms that contribute to the target but are not columns of the table."""
    has_zero_mean_errors: bool = True
    """Whether the target without noise is the mean of the target at those features."""

    def generate_table(
        self, row_count: int, noise: float, coefficients: Sequence[float], seed: int
    ) -> Table:
        """Generate `row_count` rows from `seed`, with the errors scaled by `noise`.

        `coefficients` has one value for each key of `default_coefficients`, in the same order.
        """
        terms = list(self.default_coefficients)
        if len(coefficients) != len(terms):
            raise ValueError(
                f"{self.title} takes {len(terms)} coefficients, not {len(coefficients)}."
            )
        rng = RandomState(seed)
        columns = self.generate_columns(rng, row_count)
        target = np.full(row_count, float(coefficients[0]))
        for term, coefficient in zip(terms[1:], coefficients[1:], strict=True):
            target += coefficient * columns[term]
        columns[self.target] = target + noise * self.generate_errors(rng, columns[self.features[0]])
        frame = pd.DataFrame(columns, index=pd.RangeIndex(1, row_count + 1), copy=False)
        return Table(self.title, frame.drop(columns=list(self.hidden_terms)))


def _generate_line_columns(rng: RandomState, row_count: int) -> Columns:
    return {"x": 2 * rng.rand(row_count)}


def _generate_house_columns(rng: RandomState, row_count: int) -> Columns:
    area = np.round(rng.uniform(800, 4200, row_count))
    bedrooms = np.clip(np.round(1.6 + area / 1400 + 0.9 * rng.randn(row_count)), 1, 7)
    return {"Square feet": area, "Bedrooms": bedrooms}


def _generate_curve_columns(rng: RandomState, row_count: int) -> Columns:
    x = 4 * rng.rand(row_count)
    return {"x": x, "x²": x**2}


def _generate_wave_columns(rng: RandomState, row_count: int) -> Columns:
    x = 8 * rng.rand(row_count)
    return {"x": x, "sin(x)": np.sin(x)}


def _generate_correlated_columns(rng: RandomState, row_count: int) -> Columns:
    common_factor = rng.randn(row_count)
    return {name: 5 + common_factor + 0.15 * rng.randn(row_count) for name in ("a", "b")}


def _generate_daily_columns(rng: RandomState, row_count: int) -> Columns:
    # Autocorrelated errors distort inference on a slope only if the feature also varies slowly.
    day = np.arange(1.0, row_count + 1)
    return {"Day": day, "x": 0.8 + 0.8 * np.sin(day / 4) + 0.4 * rng.rand(row_count)}


def _generate_confounded_columns(rng: RandomState, row_count: int) -> Columns:
    codes = np.arange(row_count) % 3
    return {
        "Exercise": 1 + 2.5 * codes + 5 * rng.beta(2, 2, row_count),
        "Age group": pd.Categorical.from_codes(
            codes, pd.Index(["20 to 39", "40 to 59", "60 to 79"])
        ),
        "each older group": codes,
    }


def _generate_heteroscedastic_errors(rng: RandomState, x: Array) -> Array:
    return (0.15 + 0.85 * x) * rng.randn(len(x))


def _generate_errors_with_outliers(rng: RandomState, x: Array) -> Array:
    errors = rng.randn(len(x))
    # The outliers have the same sign and large x, so that they bias the slope.
    top_quartile_indices = np.argsort(x)[-max(1, len(x) // 4) :]
    outlier_indices = rng.choice(top_quartile_indices, max(1, len(x) // 25), replace=False)
    errors[outlier_indices] -= rng.uniform(9, 14, len(outlier_indices))
    return errors


def _generate_autocorrelated_errors(rng: RandomState, x: Array) -> Array:
    """Return a first-order autoregressive series with unit stationary variance."""
    phi = 0.9
    innovations = (np.sqrt(1 - phi**2) * rng.randn(len(x))).tolist()
    return np.array(list(accumulate(innovations, lambda error, step: phi * error + step)))


_LINE_COEFFICIENTS = {"intercept": 4.0, "x": 3.0}

GENERATORS: dict[str, DatasetGenerator] = {
    "classic": DatasetGenerator(
        "Classic line",
        "A straight line with even noise.",
        "y",
        ("x",),
        _LINE_COEFFICIENTS,
        _generate_line_columns,
        default_row_count=100,
    ),
    "houses": DatasetGenerator(
        "Houses",
        "Square feet in the thousands beside bedrooms in single digits.",
        "Price",
        ("Square feet", "Bedrooms"),
        {"intercept": 50_000.0, "Square feet": 120.0, "Bedrooms": 15_000.0},
        _generate_house_columns,
        default_noise=30_000.0,
    ),
    "curve": DatasetGenerator(
        "Curve",
        "A curve that no straight line can follow.",
        "y",
        ("x",),
        {"intercept": 4.0, "x": -2.0, "x²": 1.5},
        _generate_curve_columns,
        hidden_terms=("x²",),
    ),
    "wave": DatasetGenerator(
        "Wave",
        "A sine wave, which a polynomial can underfit or overfit.",
        "y",
        ("x",),
        {"intercept": 4.0, "sin(x)": 2.0},
        _generate_wave_columns,
        default_row_count=250,
        hidden_terms=("sin(x)",),
    ),
    "funnel": DatasetGenerator(
        "Unequal variance",
        "Heteroscedasticity: errors that widen as x grows.",
        "y",
        ("x",),
        _LINE_COEFFICIENTS,
        _generate_line_columns,
        generate_errors=_generate_heteroscedastic_errors,
    ),
    "outliers": DatasetGenerator(
        "Outliers",
        "A few outliers that tilt the line.",
        "y",
        ("x",),
        _LINE_COEFFICIENTS,
        _generate_line_columns,
        generate_errors=_generate_errors_with_outliers,
        has_zero_mean_errors=False,
    ),
    "correlated": DatasetGenerator(
        "Correlated features",
        "Multicollinearity: two highly correlated features.",
        "y",
        ("a", "b"),
        {"intercept": 4.0, "a": 3.0, "b": -1.0},
        _generate_correlated_columns,
    ),
    "drift": DatasetGenerator(
        "Drifting errors",
        "Autocorrelation: each day's error is correlated with the previous day's.",
        "y",
        ("x",),
        _LINE_COEFFICIENTS,
        _generate_daily_columns,
        generate_errors=_generate_autocorrelated_errors,
    ),
    "simpson": DatasetGenerator(
        "Simpson's paradox",
        "Cholesterol rises with exercise overall, but falls with it in every age group.",
        "Cholesterol",
        ("Exercise",),
        {"intercept": 200.0, "Exercise": -8.0, "each older group": 45.0},
        _generate_confounded_columns,
        default_noise=7.0,
        default_row_count=150,
        hidden_terms=("each older group",),
        has_zero_mean_errors=False,
    ),
}
