"""The category that divides a model's rows into groups, and how their lines differ."""

from copy import replace
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from linreg.validation import IndexArray
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.encoders import CategoricalEncoder, NumericEncoder
from linreg_app.analysis.feature_selection.column_roles import detect_unsuitable_columns
from linreg_app.analysis.feature_selection.univariate_scores import (
    compute_univariate_scores_for_model,
)
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.groups import MAX_GROUP_COUNT, count_levels, select_largest_levels
from linreg_app.analysis.study import Groups, Model
from linreg_app.analysis.transforms import to_categorical, to_numeric_values
from linreg_app.common.caching import cache_last_result
from linreg_app.common.formatting import truncate_distinctly

_MAX_LABEL_LENGTH = 20

type LineStructure = Literal["common", "parallel", "separate"]


@dataclass(frozen=True, eq=False)
class LevelGroups:
    """The levels of the column `column_name` in the rows of a fit."""

    column_name: str
    row_levels: pd.Categorical
    row_counts: dict[str, int]
    """The number of rows of each level that has any, in the column's order."""
    colored_levels: tuple[str, ...]
    """The levels that have their own color and line, in the order of the colors."""

    @cached_property
    def short_names(self) -> dict[str, str]:
        """A label for each level that fits on a chart. Different levels have different labels."""
        levels = list(self.row_counts)
        return dict(zip(levels, truncate_distinctly(levels, _MAX_LABEL_LENGTH), strict=True))

    def compute_color_codes(self, values: pd.Series[Any] | pd.Categorical) -> IndexArray:
        """Return the index in `colored_levels` of each of `values`, or -1 for another level."""
        categorical = to_categorical(pd.Series(values))
        return categorical.set_categories(list(self.colored_levels)).codes.astype(np.intp)

    def compute_plotted_codes(self, fitted_model: FittedModel) -> IndexArray:
        """Return the color code of each plotted row of `fitted_model`."""
        return self.compute_color_codes(self.row_levels[fitted_model.plotted_indices])


def list_model_categories(fitted_model: FittedModel) -> list[str]:
    """Return the categorical features with several levels, those in an interaction first."""
    names = [
        name
        for name, encoder in fitted_model.design.encoders.items()
        if isinstance(encoder, CategoricalEncoder) and encoder.term_count
    ]
    interacting_names = {name for pair in fitted_model.model.interactions for name in pair}
    return sorted(names, key=lambda name: name not in interacting_names)


def list_slope_features(fitted_model: FittedModel) -> list[str]:
    """Return the numeric features of `fitted_model` that are not constant."""
    return [
        name
        for name, encoder in fitted_model.design.encoders.items()
        if isinstance(encoder, NumericEncoder) and encoder.minimum < encoder.maximum
    ]


def list_group_columns(analysis: Analysis) -> list[str]:
    """Return the columns by whose levels the lines of `analysis` can be compared, best first.

    They are the model's categories, and then the table's others by their univariate score. The
    column that the Study names comes first. A model needs an intercept and a numeric feature.
    """
    table, study, fitted_model = analysis.table, analysis.study, analysis.fitted_model
    if not study.model.intercept or not list_slope_features(fitted_model):
        return []
    names = list_model_categories(fitted_model)
    unused_names = [name for name in table.frame.columns if name not in fitted_model.frame]
    if any(table.get_column_kind(name) == "category" for name in unused_names):
        unsuitable_columns = detect_unsuitable_columns(table)
        scores = compute_univariate_scores_for_model(table, study.rows, study.model)
        level_counts = {
            name: len(candidate.levels)
            for name, candidate in scores.candidates.items()
            if candidate.levels and name in unused_names and name not in unsuitable_columns
        }
        names += sorted(level_counts, key=lambda name: level_counts[name] > MAX_GROUP_COUNT)
    requested_name = study.groups.column
    if requested_name and requested_name in (*names, *unused_names):
        names.insert(0, requested_name)
    return list(dict.fromkeys(names))


def get_model_groups(analysis: Analysis) -> LevelGroups | None:
    """Return the groups of the category of the model that colors its plots, or None."""
    name = resolve_model_category(analysis)
    return get_level_groups(analysis, name) if name and analysis.study.groups.is_enabled else None


def resolve_model_category(analysis: Analysis) -> str | None:
    """Return the Study's group column if it is a category of the model, else the first, if any."""
    names, requested_name = (
        list_model_categories(analysis.fitted_model),
        analysis.study.groups.column,
    )
    return requested_name if requested_name in names else next(iter(names), None)


def with_group_column(analysis: Analysis, column_name: str) -> Analysis:
    """Return `analysis` grouped by `column_name`. Compute the fit, and share it."""
    study, fitted_model = analysis.study, analysis.fitted_model
    if study.groups.column != column_name:
        analysis = analysis.with_study(replace(study, groups=Groups(column_name)))
        analysis.fitted_model = fitted_model
    return analysis


def get_level_groups(analysis: Analysis, column_name: str) -> LevelGroups:
    """Return the groups of `column_name`. The Study's levels are colored, or else the largest."""
    settings = with_group_column(analysis, column_name).study.groups
    return _compute_level_groups(analysis.fitted_model, column_name, settings.levels)


@cache_last_result
def _compute_level_groups(
    fitted_model: FittedModel, column_name: str, requested_levels: tuple[str, ...]
) -> LevelGroups:
    row_levels = to_categorical(fitted_model.selection.get_columns([column_name])[column_name])
    names, counts = row_levels.categories, count_levels(row_levels)
    row_counts = dict(zip(names[counts > 0], counts[counts > 0].tolist(), strict=True))
    levels = [level for level in dict.fromkeys(requested_levels) if level in row_counts]
    if not levels or len(row_counts) <= MAX_GROUP_COUNT:
        levels = list(names[select_largest_levels(counts, MAX_GROUP_COUNT)])
    return LevelGroups(column_name, row_levels, row_counts, tuple(levels[:MAX_GROUP_COUNT]))


@cache_last_result
def compute_level_ranges(
    fitted_model: FittedModel, groups: LevelGroups, feature_name: str
) -> dict[str, tuple[float, float]]:
    """Return the minimum and maximum of the numeric feature `feature_name` in each level."""
    encoder = fitted_model.design.encoders[feature_name]
    assert isinstance(encoder, NumericEncoder)
    values = pd.Series(to_numeric_values(fitted_model.frame[feature_name])).fillna(encoder.median)
    ranges = values.groupby(pd.Series(groups.row_levels), observed=True).agg(["min", "max"])
    return {level: (low, high) for level, low, high in ranges.itertuples()}


def get_line_structure(model: Model, feature_name: str, column_name: str) -> LineStructure:
    """Return how the lines of `model` against `feature_name` differ by level of `column_name`."""
    if column_name not in model.feature_names:
        return "common"
    has_interaction = any({feature_name, column_name} == set(pair) for pair in model.interactions)
    return "separate" if has_interaction else "parallel"


def with_line_structure(
    analysis: Analysis, feature_name: str, column_name: str, structure: LineStructure
) -> Model:
    """Return the model of `analysis` with the terms of `column_name` that give `structure`."""
    model = analysis.study.model
    if structure == get_line_structure(model, feature_name, column_name):
        return model
    if structure == "common":
        return model.without_feature(column_name)
    if column_name not in model.feature_names:
        as_category = analysis.table.get_column_kind(column_name) in ("number", "date")
        model = model.with_features((*model.feature_names, column_name))
        model = model.with_category(column_name, as_category)
    pair = (feature_name, column_name)
    others = tuple(other for other in model.interactions if set(other) != set(pair))
    return replace(model, interactions=(*others, pair) if structure == "separate" else others)
