"""The Importance section, with the buttons that add, drop and keep features."""

import html

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Feature
from linreg_app.analysis.transforms import FitError
from linreg_app.common.formatting import format_count, format_list
from linreg_app.features.model.importance.ranking import (
    MIN_MATERIAL_RISE,
    Importance,
    ImportanceRanking,
    compute_importance_ranking,
)
from linreg_app.features.model.importance.usable_columns import extend_with_usable_columns
from linreg_app.features.model.ui.state import DroppedFeatures
from linreg_app.features.model.views.importance import (
    build_importance_scene,
    format_fold_range,
    format_rise,
)
from linreg_app.ui.bindings import bind_option
from linreg_app.ui.messages import escape_markdown, render_message
from linreg_app.ui.session import get_dataset_record, get_study, set_dataset_record, set_model
from linreg_app.ui.stylesheets import load_stylesheet
from linreg_app.ui.view_container import render_view

_MAX_VISIBLE_ROWS = 15


def has_features_to_rank(analysis: Analysis) -> bool:
    """Return whether the model of `analysis` has several features, or could be given more."""
    model = analysis.study.model
    try:
        return len(model.features) > 1 or extend_with_usable_columns(analysis.fitted_model) != model
    except FitError:
        return False


def render_importance_section(analysis: Analysis) -> None:
    """Render the ranking of the features of `analysis`, and a row with a button for each."""
    ranking = compute_importance_ranking(analysis.fitted_model, analysis.study.inference)
    names = [importance.feature_names[0] for importance in ranking.features]
    caption_container = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        _render_add_all_button(analysis)
        st.space("stretch")
        feature_name = st.selectbox(
            "Added-variable plot of",
            names,
            format_func=lambda name: f"Plot: {name}",
            label_visibility="collapsed",
            width=260,
            **bind_option("added_variable", names[0], names.__contains__),
        )
    scene = render_view(
        build_importance_scene, show_caption=False, height=360, feature=feature_name
    )
    with caption_container:
        render_message(scene.caption, test_id="caption")
    _render_feature_rows(analysis, ranking)


def _render_add_all_button(analysis: Analysis) -> None:
    model, extended_model = analysis.study.model, extend_with_usable_columns(analysis.fitted_model)
    if added_names := extended_model.feature_names[len(model.features) :]:
        help_text = f"Adds {format_list(added_names, 6)}. IDs and copies of the target are omitted."
        if extended_model.fill != model.fill:
            help_text += " Missing numbers are imputed with the median, so that no row is lost."
        st.button(
            f"Add all usable columns ({len(added_names)})",
            "add_all_columns",
            escape_markdown(help_text),
            on_click=set_model,
            args=(extended_model,),
            icon=":material/add:",
        )


def _render_feature_rows(analysis: Analysis, ranking: ImportanceRanking) -> None:
    load_stylesheet("features/model/ui/importance_section.css")
    model, column_names = analysis.study.model, analysis.table.frame.columns

    def render_feature(importance: Importance) -> None:
        (name,) = importance.feature_names
        cells = format_rise(importance.rise), format_fold_range(importance)
        with _render_row(name, *cells, _format_assessment(importance, ranking)):
            st.button(
                _format_button_label("Drop", name),
                f"drop_feature_{column_names.get_loc(name)}",
                on_click=_drop_feature,
                args=(name,),
                disabled=len(model.features) == 1,
                size="small",
            )

    with st.container(key="importance_rows", gap=None):
        _render_row("Feature", "Rise in RMSE", "Range over folds", "")
        for importance in ranking.features[:_MAX_VISIBLE_ROWS]:
            render_feature(importance)
        if remaining := ranking.features[_MAX_VISIBLE_ROWS:]:
            label = format_count(len(remaining), "more feature")
            expander = st.expander(label, key="more_features", on_change="rerun", type="compact")
            if expander.open:
                with expander, st.container(gap=None):
                    for importance in remaining:
                        render_feature(importance)
        for feature in get_dataset_record(DroppedFeatures).features:
            name = feature.name
            if name in column_names and name not in (model.target, *model.feature_names):
                with _render_row(name, "", "", "Dropped"):
                    key = f"keep_feature_{column_names.get_loc(name)}"
                    st.button(
                        _format_button_label("Keep", name),
                        key,
                        on_click=_restore_feature,
                        args=(feature,),
                        size="small",
                    )


def _render_row(*cells: str) -> st.delta_generator.DeltaGenerator:
    """Render `cells` as text, and return their container for the row's button."""
    row = st.container(horizontal=True, vertical_alignment="center", wrap=False)
    spans = "".join(f"<span>{html.escape(cell)}</span> " for cell in cells)
    row.html(f'<div class="lr-importance-row" data-testid="importance-row">{spans}</div>')
    return row


def _format_button_label(action: str, feature_name: str) -> str:
    """Return `action`, and `feature_name` in emphasis, which the stylesheet hides visually."""
    return f"{action} *{escape_markdown(feature_name)}*"


def _format_assessment(importance: Importance, ranking: ImportanceRanking) -> str:
    (name,) = importance.feature_names
    for group in ranking.redundant_groups:
        if name in group.feature_names:
            others = format_list((other for other in group.feature_names if other != name), 4)
            return f"Correlated with {others}; together {format_rise(group.rise)}"
    if importance.is_clear:
        return "Clearly lowers the error"
    is_material = importance.rise > MIN_MATERIAL_RISE * ranking.rmse
    return "Lowers the error, but not consistently" if is_material else "No clear gain"


def _drop_feature(name: str) -> None:
    model = get_study().model
    # A quick second click can arrive before the page disables the last feature's button.
    if name in model.feature_names and len(model.features) > 1:
        set_model(model.without_feature(name))
        set_dataset_record(get_dataset_record(DroppedFeatures).with_feature(model, name), None)


def _restore_feature(feature: Feature) -> None:
    model, dropped_features = get_study().model, get_dataset_record(DroppedFeatures)
    if feature.name not in model.feature_names:
        set_model(model := dropped_features.restore_feature(model, feature))
        set_dataset_record(dropped_features.without_model_features(model), None)
