"""The target against one numeric feature, from which the statistics lessons draw their samples."""

from copy import replace
from dataclasses import dataclass

import numpy as np

from linreg.validation import Array, IndexArray
from linreg_app.analysis.analysis import Analysis, load_example_table
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.simple_regression import rank_features_by_correlation
from linreg_app.analysis.study import GeneratedSource, Rows
from linreg_app.analysis.transforms import apply_transform, to_numeric_values
from linreg_app.common.caching import cache_last_result
from linreg_app.features.lessons.preconditions import UnsuitableDataError
from linreg_app.tables.generators import GENERATORS

GENERATED_POPULATION_SIZE = 20_000
_MIN_CONTINUOUS_VALUE_COUNT = 20


@dataclass(frozen=True, eq=False)
class Population:
    """The rows of one feature `x` and the target `y`, both on the model's transformed scale."""

    x: Array
    y: Array
    x_title: str
    y_title: str
    is_date: bool
    noiseless_y: Array | None = None
    """The generator's target without its noise, or None unless the rows come from a generator."""
    has_true_function: bool = False
    """Whether `noiseless_y` is the mean of `y` at `x`. It is not if other features contribute."""

    def take_rows(self, indices: IndexArray) -> Population:
        """Return the rows at `indices`."""
        noiseless_y = None if self.noiseless_y is None else self.noiseless_y[indices]
        return replace(self, x=self.x[indices], y=self.y[indices], noiseless_y=noiseless_y)

    def sample_rows(self, max_row_count: int) -> Population:
        """Return at most `max_row_count` random rows, sorted by `x`."""
        rng, row_count = np.random.default_rng(0), len(self.x)
        indices = rng.choice(row_count, min(max_row_count, row_count), replace=False)
        return self.take_rows(indices[np.argsort(self.x[indices], kind="stable")])


def get_loaded_rows(analysis: Analysis, example_name: str) -> Population:
    """Return the rows of the model of `analysis`, along its most correlated numeric feature.

    Raise UnsuitableDataError, with `example_name`, if that feature or the target does not vary.
    """
    fitted_model = analysis.fitted_model
    if not (feature_names := list_numeric_feature_names(fitted_model)):
        reason = "This lesson needs a numeric feature that varies, and the model has none."
        raise UnsuitableDataError(reason, example_name)
    if not fitted_model.objective.moments.y_std:
        raise UnsuitableDataError(f"{fitted_model.model.target} does not vary.", example_name)
    return _get_complete_rows(fitted_model, feature_names[0])


def get_population(analysis: Analysis, example_name: str) -> Population:
    """Return many new rows from the generator of `analysis`, or else `get_loaded_rows`."""
    loaded_rows = get_loaded_rows(analysis, example_name)
    return generate_rows(analysis, loaded_rows, GENERATED_POPULATION_SIZE, seed=0) or loaded_rows


def get_population_size(analysis: Analysis) -> int:
    """Return the number of rows that `get_population` draws from, without drawing them."""
    if _get_unmodified_source(analysis):
        return GENERATED_POPULATION_SIZE
    return analysis.fitted_model.row_count


def generate_rows(
    analysis: Analysis, loaded_rows: Population, row_count: int, seed: int
) -> Population | None:
    """Return `row_count` new rows of the columns of `loaded_rows`, in the generator's order.

    Return None for a file, and if filters, edits or transforms have changed the generator's rows.
    """
    if (source := _get_unmodified_source(analysis)) is None:
        return None
    generator, name = GENERATORS[source.name], loaded_rows.x_title
    source = replace(source, rows=row_count, seed=(source.seed + 1 + seed) % 2**32)
    frame = load_example_table(source).frame
    noiseless_frame = load_example_table(replace(source, noise=0.0)).frame
    return replace(
        loaded_rows,
        x=to_numeric_values(frame[name]),
        y=to_numeric_values(frame[generator.target]),
        noiseless_y=to_numeric_values(noiseless_frame[generator.target]),
        has_true_function=generator.features == (name,) and generator.has_zero_mean_errors,
    )


def select_evenly_spaced_indices(x: Array, count: int) -> IndexArray:
    """Return the sorted indices of `count` rows, near evenly spaced positions in the range of `x`.

    No value of `x` is selected twice while another one is left.
    """
    penalties, width = np.zeros(len(x)), 2 * np.ptp(x)
    for position in np.linspace(x.min(), x.max(), count):
        index = np.argmin(np.abs(x - position) + penalties)
        penalties[x == x[index]] += width
        penalties[index] = np.inf
    return np.flatnonzero(np.isinf(penalties))


@cache_last_result
def list_numeric_feature_names(fitted_model: FittedModel) -> list[str]:
    """Return the numeric features that vary, by descending correlation with the target.

    Continuous features come first, because a few distinct values leave a curve no room to bend.
    """
    first_rows = fitted_model.frame.head(1000)
    names = [
        name
        for name in rank_features_by_correlation(fitted_model)
        if isinstance(encoder := fitted_model.design.encoders[name], NumericEncoder)
        and encoder.minimum < encoder.maximum
    ]
    return sorted(names, key=lambda name: first_rows[name].nunique() < _MIN_CONTINUOUS_VALUE_COUNT)


def extract_rows(fitted_model: FittedModel, feature_name: str) -> Population:
    """Return every row of `fitted_model` along `feature_name`. An imputed `x` is NaN."""
    encoder = fitted_model.design.encoders[feature_name]
    assert isinstance(encoder, NumericEncoder)
    transform = encoder.feature.transform
    x = apply_transform(to_numeric_values(fitted_model.frame[feature_name]), transform)
    is_date = encoder.is_date and transform == "none"
    x_title = feature_name if is_date else encoder.label
    return Population(x, fitted_model.fit.y, x_title, fitted_model.design.target_name, is_date)


def _get_unmodified_source(analysis: Analysis) -> GeneratedSource | None:
    source, features = analysis.study.source, analysis.study.model.features
    if not isinstance(source, GeneratedSource) or not analysis.true_coefficients:
        return None
    own_names = GENERATORS[source.name].features
    has_own_features = all(f.name in own_names and f.transform == "none" for f in features)
    return source if has_own_features and analysis.study.rows == Rows() else None


@cache_last_result
def _get_complete_rows(fitted_model: FittedModel, feature_name: str) -> Population:
    rows = extract_rows(fitted_model, feature_name)
    is_missing = np.isnan(rows.x)
    return rows.take_rows(np.flatnonzero(~is_missing)) if is_missing.any() else rows
