"""The Design: an encoding of columns as terms, learned from training rows and applied to any."""

from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass

import numpy as np
import pandas as pd

from linreg import basis_functions
from linreg.linalg.computed_matrix import ComputedMatrix
from linreg.validation import Array, IndexArray, Matrix
from linreg_app.analysis.encoders import CategoricalEncoder, Encoder, NumericEncoder
from linreg_app.analysis.study import Model
from linreg_app.analysis.transforms import (
    apply_transform,
    format_transformed_name,
    to_categorical,
    to_numeric_values,
)

MAX_STORED_CELLS = 10_000_000
"""A larger design matrix is computed on demand if it has `_MIN_TERMS_PER_FEATURE` or more."""
_MIN_TERMS_PER_FEATURE = 10


@dataclass(frozen=True)
class Term:
    """One column of the design matrix."""

    name: str
    feature_names: tuple[str, ...]
    """The feature that the term derives from, or the two features of an interaction."""
    is_empty: bool = False
    """Whether the term is an interaction that is zero in every training row."""
    is_indicator: bool = False
    """Whether the term marks a level of a category or season, or a combination of two."""


@dataclass(frozen=True, eq=False)
class Design:
    """Builds design matrices in a well-conditioned basis, and maps it back to the data's units."""

    model: Model
    encoders: dict[str, Encoder]
    interaction_centers: dict[str, Array]
    """The values subtracted from a feature's columns before an interaction multiplies them."""
    terms: tuple[Term, ...]
    reporting_matrix: Array
    """`reporting_matrix @ θ` is the intercept and the coefficient of each term as it is named."""

    @property
    def target_name(self) -> str:
        """The target's name with its transform."""
        return format_transformed_name(self.model.target, self.model.transform)

    @property
    def term_names(self) -> list[str]:
        """The name of each term, in column order."""
        return [term.name for term in self.terms]

    @property
    def is_reparameterized(self) -> bool:
        """Whether the matrix holds centered powers and products instead of the terms as named."""
        return not np.array_equal(self.reporting_matrix, np.eye(len(self.reporting_matrix)))

    def get_column_indices(self, *feature_names: str) -> list[int]:
        """Return the matrix columns of one feature, or of the interaction of two."""
        return find_feature_terms(self.terms, feature_names)

    def with_averaged_seasons(self) -> Design:
        """Return a copy that gives every date the mean seasonal effect, which leaves the trend."""
        encoders = dict(self.encoders)
        for name, encoder in encoders.items():
            if isinstance(encoder, NumericEncoder):
                averaged = (replace(season, is_averaged=True) for season in encoder.season_encoders)
                encoders[name] = replace(encoder, season_encoders=tuple(averaged))
        return replace(self, encoders=encoders)

    def build_target_vector(self, frame: pd.DataFrame) -> Array:
        """Return the target column of `frame` on the transformed scale."""
        return apply_transform(to_numeric_values(frame[self.model.target]), self.model.transform)

    def build_matrix(self, frame: pd.DataFrame) -> Array:
        """Return the design matrix of `frame`, of shape (rows, terms).

        A missing value, an unseen level or a value outside its transform's domain gives NaN.
        """
        matrix, start = np.zeros((len(frame), len(self.terms)), order="F"), 0
        for name, encoder in self.encoders.items():
            encoder.write_columns(frame[name], matrix[:, start : start + encoder.term_count])
            start += encoder.term_count
        for pair in self.model.interactions:
            first, second = (
                matrix[:, self.get_column_indices(name)] - self.interaction_centers[name]
                for name in pair
            )
            indices = self.get_column_indices(*pair)
            products = basis_functions.products(first, second)
            # A centered product would repeat the main effects, and take a part of their
            # coefficients. A column that is zero in the training rows gets the coefficient 0.
            if any(is_empty := [self.terms[index].is_empty for index in indices]):
                row_keys, term_keys = compute_support_keys(frame, self.encoders, pair)
                products[:, is_empty] = row_keys[:, None] == term_keys[is_empty]
            matrix[:, indices] = products
        return matrix

    def build_training_matrix(self, frame: pd.DataFrame) -> Matrix:
        """Return the design matrix of `frame`, computed on demand if it dwarfs `frame` itself."""
        shape = row_count, term_count = len(frame), len(self.terms)
        is_wide = term_count >= _MIN_TERMS_PER_FEATURE * len(self.encoders)
        if not is_wide or row_count * term_count <= MAX_STORED_CELLS:
            return self.build_matrix(frame)
        # Converting a column to levels is too slow to repeat for each block.
        frame = frame.copy(deep=False)
        for name, encoder in self.encoders.items():
            if isinstance(encoder, CategoricalEncoder):
                frame[name] = to_categorical(frame[name])
        return ComputedMatrix(shape, lambda rows: self.build_matrix(frame.iloc[rows]))

    def build_typical_rows(self, row_count: int = 1) -> pd.DataFrame:
        """Return `row_count` rows of the medians (dates in days) and the most frequent levels."""
        typical_values = {
            name: encoder.median
            if isinstance(encoder, NumericEncoder)
            else encoder.most_frequent_level
            for name, encoder in self.encoders.items()
        }
        return pd.DataFrame(typical_values, index=pd.RangeIndex(row_count))


def compute_support_keys(
    frame: pd.DataFrame, encoders: dict[str, Encoder], pair: tuple[str, str]
) -> tuple[IndexArray, IndexArray]:
    """Return a key for each row of `frame`, and for each term of the interaction `pair`.

    A term is nonzero in exactly the rows that have its key.
    """
    first, second = (encoders[name] for name in pair)
    first_codes, second_codes = (encoders[name].compute_support_codes(frame[name]) for name in pair)
    stride = second.term_count + 2
    term_keys = np.add.outer(stride * first.term_support_codes, second.term_support_codes)
    return stride * first_codes + second_codes, term_keys.ravel()


def find_feature_terms(terms: Sequence[Term], feature_names: tuple[str, ...]) -> list[int]:
    """Return the indices of the `terms` that derive from exactly `feature_names`."""
    return [index for index, term in enumerate(terms) if term.feature_names == feature_names]
