"""The Diagnose page: checks of the model's assumptions, each with its plots and remedies."""

import streamlit as st

from linreg_app.features.diagnostics.registry import CHECKS, run_checks
from linreg_app.features.diagnostics.ui.footer import render_diagnostics_footer
from linreg_app.features.diagnostics.ui.remedy_buttons import render_remedy_section
from linreg_app.features.diagnostics.ui.result_section import render_check_result_section
from linreg_app.features.diagnostics.ui.sidebar import render_check_sidebar
from linreg_app.features.diagnostics.ui.state import get_selected_check_id
from linreg_app.features.diagnostics.ui.summary_cards import render_summary_cards
from linreg_app.ui.dataset_picker import render_dataset_picker
from linreg_app.ui.navigation import render_next_page_link
from linreg_app.ui.session import get_analysis
from linreg_app.ui.stylesheets import load_stylesheet

load_stylesheet("features/diagnostics/ui/diagnostics.css")
with st.sidebar:
    render_dataset_picker()

analysis = get_analysis()
results = run_checks(analysis)
check = CHECKS[get_selected_check_id(results)]

with st.sidebar:
    layout = render_check_sidebar(analysis, check)
    render_next_page_link(after="diagnose")

render_summary_cards(results, check.id)
tab = render_check_result_section(check, results[check.id], layout)
render_remedy_section(analysis, check.id, layout, tab)
render_diagnostics_footer(analysis, check.id)
