"""The result of the selected check: its message, its tabs and the selected tab's content."""

from functools import partial

import streamlit as st

from linreg_app.features.diagnostics.base import Check, CheckResult, Grade
from linreg_app.features.diagnostics.registry import format_remedy_outcome
from linreg_app.features.diagnostics.ui.layout import CheckLayout, CheckTab, render_check_view
from linreg_app.features.diagnostics.ui.state import (
    CHECK_TAB_ID,
    COMPARISON_TAB_ID,
    TAB_OPTION_KEY,
    get_applied_remedy,
)
from linreg_app.features.diagnostics.views.remedy_comparison import (
    build_before_and_after_scene,
    to_before_option,
)
from linreg_app.figures.views import find
from linreg_app.ui.messages import Severity, render_message
from linreg_app.ui.segmented_controls import render_option_control

_SEVERITIES: dict[Grade, Severity] = {
    "fail": "trouble",
    "caution": "caution",
    "unknown": "plain",
    "handled": "good",
    "pass": "good",
}


def render_check_result_section(check: Check, result: CheckResult, layout: CheckLayout) -> CheckTab:
    """Render `result` above the selected tab of `check`, and return that tab."""
    message, tabs = result.message, {}
    if applied_remedy := get_applied_remedy(check.id):
        message = format_remedy_outcome(applied_remedy.results_before[check.id], result)
        options = {"check": check.id, "before": to_before_option(applied_remedy.study_before)}
        render_comparison = partial(render_check_view, build_before_and_after_scene, options)
        tabs[COMPARISON_TAB_ID] = CheckTab("Before and after", render_comparison)
    render_check = partial(render_check_view, find(check.view_name), layout.view_options)
    tabs |= {CHECK_TAB_ID: CheckTab("Check", render_check)} | layout.extra_tabs

    with st.container(horizontal=True, vertical_alignment="center", key="result_header"):
        message_container = st.container()
        labels = {tab_id: tab.label for tab_id, tab in tabs.items()}
        tab = tabs[CHECK_TAB_ID]
        if len(tabs) > 1:
            tab = tabs[render_option_control("Picture", TAB_OPTION_KEY, labels)]
    with message_container:
        if tab.format_caption:
            render_message(tab.format_caption(), test_id="caption")
        else:
            render_message(message, _SEVERITIES[result.grade], "finding", result.outcome)
    tab.render()
    return tab
