"""The buttons that apply the remedies of the selected check."""

from collections.abc import Sequence

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.features.diagnostics.base import Remedy
from linreg_app.features.diagnostics.registry import list_remedies, run_checks
from linreg_app.features.diagnostics.ui.layout import CheckLayout, CheckTab
from linreg_app.features.diagnostics.ui.state import apply_remedy
from linreg_app.figures.axes import truncate_label
from linreg_app.ui.messages import escape_markdown, render_message


def render_remedy_section(
    analysis: Analysis, check_id: str, layout: CheckLayout, tab: CheckTab
) -> None:
    """Render the remedy of `tab`, or else those of `check_id`, collapsed if none is needed."""
    if tab.build_remedy:
        _render_buttons(check_id, [tab.build_remedy()], highlight_first=True)
        return
    remedies, result = list_remedies(analysis, check_id), run_checks(analysis)[check_id]
    if layout.render_required_control:
        with st.container(horizontal=True, vertical_alignment="center"):
            layout.render_required_control()
            enabled_remedies = [remedy for remedy in remedies if remedy.study]
            _render_buttons(check_id, enabled_remedies, highlight_first=True)
    elif result.is_violation:
        _render_buttons(check_id, remedies, highlight_first=result.grade == "fail")
    else:
        with st.expander("Remedies, to try them anyway"):
            _render_buttons(check_id, remedies, highlight_first=False)


def _render_buttons(check_id: str, remedies: Sequence[Remedy], *, highlight_first: bool) -> None:
    with st.container(horizontal=True, gap="small", key="remedies"):
        for index, remedy in enumerate(remedies):
            is_primary = highlight_first and index == 0 and remedy.study
            with st.container(gap="xxsmall"):
                st.button(
                    escape_markdown(truncate_label(remedy.label, 32)),
                    key=f"apply_{remedy.id}",
                    type="primary" if is_primary else "secondary",
                    size="small",
                    width="stretch",
                    disabled=not remedy.study,
                    on_click=apply_remedy,
                    args=(check_id, remedy),
                )
                render_message(remedy.description, "quiet", f"about-{remedy.id}")
