"""The sidebar of the selected check: its question, its description and its own controls."""

from importlib import import_module
from importlib.util import find_spec

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.features.diagnostics.base import Check
from linreg_app.features.diagnostics.ui.layout import CheckLayout
from linreg_app.ui.messages import render_message


def render_check_sidebar(analysis: Analysis, check: Check) -> CheckLayout:
    """Describe `check`, and call `render_controls(analysis)` in its `ui` module, if it has one.

    Return the layout that this call returns, or the default one.
    """
    st.subheader(check.question, anchor=False)
    render_message(check.description, "quiet", "about")
    # The module is found by name because computation, which defines `check`, cannot import it.
    module_name = f"linreg_app.features.diagnostics.{check.id}.ui"
    if find_spec(module_name) is None:
        return CheckLayout()
    layout: CheckLayout = import_module(module_name).render_controls(analysis)
    return layout
