"""Learning a Design from training rows, and the validation of a model against those rows."""

import numpy as np
import pandas as pd

from linreg.validation import Array
from linreg_app.analysis.design import Design, Term, compute_support_keys, find_feature_terms
from linreg_app.analysis.encoders import Encoder, fit_encoder
from linreg_app.analysis.magnitude_limits import validate_fitted_magnitude
from linreg_app.analysis.study import Model
from linreg_app.analysis.transforms import (
    FitError,
    get_domain_error,
    to_numeric_values,
)

MAX_TERMS = 500
MAX_DESIGN_CELLS = 100_000_000
"""The limit on rows times terms, which is a design matrix of 800 MB."""


def fit_design(frame: pd.DataFrame, model: Model) -> Design:
    """Learn the Design of `model` from `frame`. Raise FitError if it is invalid or too large."""
    _validate_model(frame, model)
    encoders = {
        feature.name: fit_encoder(frame[feature.name], feature, model) for feature in model.features
    }
    term_counts = {name: encoder.term_count for name, encoder in encoders.items()}
    _validate_design_size(len(frame), term_counts, model)
    terms = [
        Term(term_name, (name,), is_indicator=is_indicator)
        for name, encoder in encoders.items()
        for term_name, is_indicator in zip(encoder.term_names, encoder.indicator_flags, strict=True)
    ]
    for pair in model.interactions:
        first_names, second_names = (encoders[name].term_names for name in pair)
        names = [f"{a} × {b}" for a in first_names for b in second_names]
        row_keys, term_keys = compute_support_keys(frame, encoders, pair)
        is_present = np.isin(term_keys, row_keys)
        is_present |= model.is_regularized and bool(model.fit_empty_terms)
        first_flags, second_flags = (encoders[name].indicator_flags for name in pair)
        flags = [a and b for a in first_flags for b in second_flags]
        terms += [Term(name, pair, not is_present[i], flags[i]) for i, name in enumerate(names)]
    # Centering only reparameterizes a model with an intercept; it would change a model without one.
    centers = {
        name: encoders[name].compute_means(frame[name]) * model.intercept
        for pair in model.interactions
        for name in pair
    }
    reporting_matrix = _build_reporting_matrix(encoders, centers, terms, model)
    return Design(model, encoders, centers, tuple(terms), reporting_matrix)


def _validate_model(frame: pd.DataFrame, model: Model) -> None:
    names, pairs = model.feature_names, [frozenset(pair) for pair in model.interactions]
    if not names:
        raise FitError(
            f"Choose at least one feature to predict {model.target} from.", "no-features"
        )
    if model.target in names or len(set(names)) < len(names):
        raise FitError(
            "A column can enter the model only once, as the target or as a feature.",
            "duplicate-column",
        )
    are_pairs_valid = all(len(pair) == 2 and pair <= set(names) for pair in pairs)
    if len(set(pairs)) < len(pairs) or not are_pairs_valid:
        raise FitError(
            "An interaction joins two different features of the model, once.", "invalid-interaction"
        )
    if frame.empty:
        raise FitError(
            "No row is left to fit: all have missing values, or are filtered out or excluded.",
            "no-rows",
        )
    target_values = to_numeric_values(frame[model.target])
    if message := get_domain_error(target_values, model.transform, model.target):
        raise FitError(message, "outside-domain")
    validate_fitted_magnitude(frame[model.target], model.transform)


def _validate_design_size(row_count: int, term_counts: dict[str, int], model: Model) -> None:
    interaction_term_count = sum(term_counts[a] * term_counts[b] for a, b in model.interactions)
    term_count = sum(term_counts.values()) + interaction_term_count
    widest_feature = max(term_counts, key=term_counts.__getitem__)
    if term_count == 0:
        raise FitError(
            f"{widest_feature} has one level only, so it cannot tell rows apart.", "single-level"
        )
    if term_count > MAX_TERMS:
        raise FitError(
            f"This model has {term_count:,} terms and the limit is {MAX_TERMS}. "
            f"{widest_feature} makes the most: {term_counts[widest_feature]:,}.",
            "too-large",
        )
    if row_count * term_count > MAX_DESIGN_CELLS:
        raise FitError(
            f"{row_count:,} rows by {term_count:,} terms is over the limit of "
            f"{MAX_DESIGN_CELLS:,} values. "
            f"Up to {MAX_DESIGN_CELLS // row_count:,} terms would fit, or filter the rows.",
            "too-large",
        )


def _build_reporting_matrix(
    encoders: dict[str, Encoder], centers: dict[str, Array], terms: list[Term], model: Model
) -> Array:
    def get_theta_indices(*feature_names: str) -> list[int]:
        return [1 + index for index in find_feature_terms(terms, feature_names)]

    def build_centered_block(name: str) -> Array:
        block = encoders[name].reporting_matrix.copy()
        block[0] -= centers[name]
        return block

    matrix = np.zeros((len(terms) + 1, len(terms) + 1))
    matrix[0, 0] = 1.0
    for name, encoder in encoders.items():
        indices = get_theta_indices(name)
        matrix[np.ix_([0, *indices], indices)] = encoder.reporting_matrix
    for a, b in model.interactions:
        a_indices, b_indices = get_theta_indices(a), get_theta_indices(b)
        product_indices = np.array(get_theta_indices(a, b), dtype=int)
        # (1, *a) times (1, *b) gives the intercept, both main effects and the products.
        row_indices = np.zeros((len(a_indices) + 1, len(b_indices) + 1), dtype=int)
        row_indices[1:, 0], row_indices[0, 1:] = a_indices, b_indices
        row_indices[1:, 1:] = product_indices.reshape(len(a_indices), len(b_indices))
        product_block = np.kron(build_centered_block(a), build_centered_block(b))
        matrix[np.ix_(row_indices.ravel(), product_indices)] = product_block
    empty_indices = [1 + index for index, term in enumerate(terms) if term.is_empty]
    matrix[:, empty_indices] = 0.0
    matrix[empty_indices, empty_indices] = 1.0
    return matrix
