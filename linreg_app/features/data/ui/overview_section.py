"""The Overview section: plots of the target against candidate features, and a table preview."""

import math
from functools import partial

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.feature_selection.univariate_scores import (
    UnivariateScores,
    compute_univariate_scores_for_model,
)
from linreg_app.analysis.transforms import FitError
from linreg_app.features.data.ui.sidebar import set_feature_included
from linreg_app.features.data.ui.table_preview import render_table_preview
from linreg_app.features.data.views import (
    CANDIDATES_PER_PAGE,
    build_candidate_features_scene,
    get_candidate_page,
)
from linreg_app.figures.axes import truncate_label
from linreg_app.ui.bindings import bind_option, bind_widget
from linreg_app.ui.messages import escape_markdown, render_message
from linreg_app.ui.view_container import render_view


def render_overview_section(analysis: Analysis) -> None:
    """Render the Overview section for `analysis`. One or two plots fit beside the table preview."""
    study = analysis.study
    scores = compute_univariate_scores_for_model(analysis.table, study.rows, study.model)
    is_side_by_side = len(scores.candidates) <= 2
    cells = st.columns([3, 2]) if is_side_by_side else (st.container(), st.container())
    plot_cell, table_cell = cells
    with plot_cell, st.container(gap="xxsmall"):
        try:
            _render_candidate_plots(analysis, scores, height=360 if is_side_by_side else 235)
        except FitError as error:
            render_message(str(error), "quiet", "no-picture")
    with table_cell:
        render_table_preview(analysis, "overview_rows", height=428 if is_side_by_side else 278)


def _render_candidate_plots(analysis: Analysis, scores: UnivariateScores, height: int) -> None:
    model = analysis.study.model
    page_count, page_number = math.ceil(len(scores.candidates) / CANDIDATES_PER_PAGE), 1
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        caption_container = st.container()
        if page_count > 1:
            # Each target has its own ranking, so it has its own option.
            key = f"candidates_for_{model.target}"
            binding = bind_option(key, 1, range(1, page_count + 1).__contains__)
            page_number = st.pagination(page_count, width=260 if page_count > 3 else 200, **binding)
    start_index = (page_number - 1) * CANDIDATES_PER_PAGE
    with caption_container:
        scene = build_candidate_features_scene(analysis, first=start_index)
        render_message(scene.caption, test_id="caption")
    candidates = get_candidate_page(scores, start_index)
    for index, cell in enumerate(st.columns(len(candidates))):
        name = candidates[index].name
        is_included = name in model.feature_names
        cell.checkbox(
            f"Use {escape_markdown(truncate_label(name, 22))}",
            **bind_widget(f"use_{index}", is_included, partial(set_feature_included, name)),
        )
    render_view(
        build_candidate_features_scene, show_caption=False, height=height, first=start_index
    )
