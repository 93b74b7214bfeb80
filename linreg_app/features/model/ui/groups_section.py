"""The Groups section: a common line, parallel lines or separate slopes for a category's levels."""

from copy import replace

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.groups import MAX_GROUP_COUNT
from linreg_app.analysis.model_groups import (
    LevelGroups,
    LineStructure,
    get_level_groups,
    get_line_structure,
    list_group_columns,
    list_slope_features,
    with_group_column,
    with_line_structure,
)
from linreg_app.analysis.study import Groups
from linreg_app.analysis.transforms import FitError
from linreg_app.features.model import group_summary
from linreg_app.features.model.group_comparison import compare_groups, resolve_slope_feature
from linreg_app.features.model.views.groups import build_groups_scene
from linreg_app.ui.bindings import bind_option, bind_widget, set_option
from linreg_app.ui.messages import render_message
from linreg_app.ui.metric_tiles import get_confidence_level, render_model_table
from linreg_app.ui.segmented_controls import render_segmented_control
from linreg_app.ui.session import get_analysis, get_study, set_study
from linreg_app.ui.view_container import render_view

_FEATURE_OPTION_KEY = "group_feature"
_STRUCTURE_LABELS: dict[LineStructure, str] = {
    "common": "Common line",
    "parallel": "Parallel lines",
    "separate": "Separate slopes",
}


def has_groups(analysis: Analysis) -> bool:
    """Return whether `analysis` can be fitted, and has a category to compare its lines by."""
    try:
        return bool(list_group_columns(analysis))
    except FitError:
        return False


def render_groups_section(analysis: Analysis) -> None:
    """Render the controls, the test, the lines and the table of the groups of `analysis`."""
    fitted_model, level = analysis.fitted_model, get_confidence_level()
    column_names = list_group_columns(analysis)
    groups = get_level_groups(analysis, column_names[0])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        feature_name = _render_variable_controls(analysis, column_names)
        _render_structure_control(analysis, feature_name, groups.column_name)
        if len(groups.row_counts) > MAX_GROUP_COUNT:
            _render_level_control(groups)
    comparison = compare_groups(analysis, feature_name, level)
    if reversal_text := group_summary.format_sign_reversal(comparison):
        render_message(reversal_text, "caution", "sign-reversal")
    test_text = group_summary.format_slope_test(comparison)
    render_message(test_text, "plain", "slope-test", group_summary.grade_slope_test(comparison))
    render_view(
        build_groups_scene,
        show_caption=False,
        height=350,
        level=level,
        along=feature_name,
        group=groups.column_name,
    )
    render_model_table("groups", group_summary.build_group_table(fitted_model, comparison, level))
    render_message(group_summary.format_group_footnote(fitted_model, comparison), "quiet")


def _render_variable_controls(analysis: Analysis, column_names: list[str]) -> str:
    """Render a selector for the category and for the feature, where there is a choice."""
    if len(column_names) > 1:
        st.selectbox(
            "Group by",
            [name for name in analysis.table.frame.columns if name in column_names],
            width=190,
            help="The category whose levels are compared.",
            **bind_widget("group_column", column_names[0], lambda name: _set_groups(Groups(name))),
        )
    feature_names = list_slope_features(analysis.fitted_model)
    default_name = resolve_slope_feature(analysis.fitted_model, column_names[0], None)
    if len(feature_names) == 1:
        return default_name
    binding = bind_option(_FEATURE_OPTION_KEY, default_name, feature_names.__contains__)
    help_text = "The feature on the x axis."
    return str(st.selectbox("Slope of", feature_names, width=190, help=help_text, **binding))


def _render_structure_control(analysis: Analysis, feature_name: str, column_name: str) -> None:
    settings = with_group_column(analysis, column_name).study.groups

    def set_structure(structure: LineStructure) -> None:
        model = with_line_structure(get_analysis(), feature_name, column_name, structure)
        # The default feature and category depend on the model, so both are made explicit.
        set_option(_FEATURE_OPTION_KEY, feature_name)
        set_study(replace(get_study().with_model_and_default_descent(model), groups=settings))

    structure = get_line_structure(analysis.study.model, feature_name, column_name)
    render_segmented_control(
        "Lines",
        _STRUCTURE_LABELS,
        size="medium",
        label_visibility="collapsed",
        **bind_widget("line_structure", structure, set_structure),
    )


def _render_level_control(groups: LevelGroups) -> None:
    label = f"{len(groups.colored_levels)} of {len(groups.row_counts):,} levels"
    with st.popover(label, key="group_levels_menu"):
        st.multiselect(
            "Levels with a colour and a line",
            list(groups.row_counts),
            max_selections=MAX_GROUP_COUNT,
            select_all=False,
            placeholder=f"The {MAX_GROUP_COUNT} largest",
            width=420,
            help="The model, the test and the table always have every level.",
            **bind_widget(
                "group_levels",
                [level for level in get_study().groups.levels if level in groups.colored_levels],
                lambda levels: _set_groups(Groups(groups.column_name, tuple(levels))),
            ),
        )


def _set_groups(groups: Groups) -> None:
    set_study(replace(get_study(), groups=groups))
