"""The Model page: specify the model, and review its coefficients, accuracy, loss and solvers."""

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.features.diagnostics.independence.check import evaluate_independence
from linreg_app.features.model.ui.comparison_section import render_pin_button
from linreg_app.features.model.ui.sections import build_model_sections
from linreg_app.features.model.ui.sidebar import render_model_controls
from linreg_app.ui.dataset_picker import render_dataset_picker
from linreg_app.ui.navigation import render_next_page_link
from linreg_app.ui.sections import render_section_selector
from linreg_app.ui.session import get_analysis
from linreg_app.ui.stylesheets import load_stylesheet


def has_autocorrelation(analysis: Analysis) -> bool:
    """Return whether the residuals of `analysis` are autocorrelated, even if a remedy is in use."""
    return evaluate_independence(analysis).grade in ("fail", "handled")


load_stylesheet("ui/metric_tiles.css")
analysis = get_analysis()

with st.sidebar:
    render_dataset_picker()
    render_model_controls(analysis)
    render_next_page_link(after="model")

with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
    section = render_section_selector("model_section", build_model_sections(has_autocorrelation))
    render_pin_button()

section.render(analysis)
