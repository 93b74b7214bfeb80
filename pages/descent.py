"""The home page: gradient descent in four linked views, or the guided tour."""

from collections.abc import Sequence

import streamlit as st

from linreg_app.features.data.ui.file_loading import render_file_uploader, request_file_open
from linreg_app.features.data.ui.upload_controls import render_upload_error
from linreg_app.features.descent.ui import (
    EDIT_POINTS_MODE,
    MANUAL_FIT_MODE,
    WATCH_MODE,
    render_descent_view,
    render_manual_fit_view,
    render_mode_control,
    render_plot_axis_controls,
)
from linreg_app.features.lessons.tour.ui import (
    is_tour_active,
    render_tour_page,
    render_tour_start_button,
)
from linreg_app.ui.dataset_picker import render_dataset_picker
from linreg_app.ui.deferred_sidebar import can_defer_sidebar
from linreg_app.ui.descent_controls import (
    render_advanced_options,
    render_epochs_control,
    render_learning_rate_control,
    render_scaling_control,
)
from linreg_app.ui.messages import render_message
from linreg_app.ui.navigation import render_next_page_link, render_page_link
from linreg_app.ui.session import get_analysis, get_workspace

analysis = get_analysis()

if is_tour_active():
    render_tour_page()
else:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="intro"):
        render_message(
            "Watch gradient descent fit a linear regression by stepping down the cost surface.",
            test_id="intro",
        )
        render_tour_start_button()
        render_file_uploader(
            "Upload a data file", "home_upload", request_file_open, label_visibility="collapsed"
        )
    render_upload_error()

    if can_defer_sidebar():
        st.sidebar.empty()  # Reserves the sidebar's width.
        mode, feature_name = WATCH_MODE, None
        parameter_names: Sequence[str] = ()
    else:
        with st.sidebar:
            render_dataset_picker()
            if get_workspace().upload:
                render_page_link("data", "Choose the target and features")
            render_learning_rate_control(analysis)
            render_epochs_control(analysis)
            render_scaling_control()
            mode = render_mode_control(analysis)
            feature_name, parameter_names = render_plot_axis_controls(analysis)
            render_advanced_options(analysis)
            render_next_page_link(after="descent")

    if mode == MANUAL_FIT_MODE:
        render_manual_fit_view(analysis)
    else:
        render_descent_view(
            analysis, feature_name, parameter_names, is_editing=mode == EDIT_POINTS_MODE
        )
