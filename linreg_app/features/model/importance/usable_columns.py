"""The extension of a model with every column that is safe to use as a feature."""

from copy import replace

import numpy as np

from linreg_app.analysis.design_fitting import MAX_DESIGN_CELLS, MAX_TERMS
from linreg_app.analysis.feature_selection.column_roles import detect_unsuitable_columns
from linreg_app.analysis.feature_selection.feature_scoring import count_candidate_terms
from linreg_app.analysis.feature_selection.target_leakage import (
    find_exact_linear_relation,
    is_target_copy,
)
from linreg_app.analysis.feature_selection.univariate_scores import (
    compute_univariate_scores_for_model,
)
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.row_selection import get_model_column_names
from linreg_app.analysis.study import Model
from linreg_app.analysis.transforms import to_categorical
from linreg_app.common.caching import cache_last_result

_MAX_MISSING_FRACTION = 0.5
_MAX_LEVELS = 60
_MIN_ROWS_PER_TERM = 2


@cache_last_result
def extend_with_usable_columns(fitted_model: FittedModel) -> Model:
    """Return the model of `fitted_model` with all usable columns, which may add none.

    Columns are taken by descending univariate score while the design stays within its limits. If
    an added column has missing numbers, the model imputes them, so that it loses no row.
    """
    table, model = fitted_model.table, fitted_model.model
    ignored = {*get_model_column_names(model), *detect_unsuitable_columns(table)}
    if ignored >= set(table.frame):
        return model
    scores = compute_univariate_scores_for_model(table, fitted_model.rows, model)
    max_term_count = min(
        MAX_TERMS,
        MAX_DESIGN_CELLS // len(scores.included_indices),
        fitted_model.row_count // _MIN_ROWS_PER_TERM,
    )
    term_count, added = len(fitted_model.design.terms), {}
    for name, candidate in scores.candidates.items():
        if name in ignored or np.isnan(candidate.values).mean() > _MAX_MISSING_FRACTION:
            continue
        added_count = count_candidate_terms(candidate)
        if candidate.levels and added_count:
            # The scored sample may lack rare levels.
            added_count = len(to_categorical(table.frame[name]).unique()) - 1
        if (
            0 < added_count < _MAX_LEVELS
            and term_count + added_count <= max_term_count
            and (model.intercept or not candidate.levels)
            and not is_target_copy(candidate, scores.target_values)
        ):
            added[name] = candidate
            term_count += added_count
    current = [scores.candidates[name] for name in model.feature_names if name in scores.candidates]
    # A column that completes an exact formula for the target is a leak.
    while True:
        relation = find_exact_linear_relation([*current, *added.values()], scores.target_values)
        if not (components := [name for name in added if name in relation]):
            break
        del added[components[-1]]
    has_missing = any(not added[name].levels and table.frame[name].hasnans for name in added)
    names = (*model.feature_names, *(name for name in table.frame if name in added))
    return replace(model.with_features(names), fill=model.fill or has_missing)
