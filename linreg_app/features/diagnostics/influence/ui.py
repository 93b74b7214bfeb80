"""The tab of the influence check that lists the flagged rows."""

import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.features.data.ui.table_preview import convert_dates_to_strings
from linreg_app.features.diagnostics.influence.check import (
    build_flagged_rows_table,
    compute_influence_measures,
)
from linreg_app.features.diagnostics.ui.layout import CheckLayout, CheckTab
from linreg_app.ui.messages import render_message

_MAX_LISTED_ROWS = 1_000
_SIGNIFICANT_DIGITS = {"Fitted": 6, "Standard deviations": 3, "Leverage": 3, "Cook's distance": 3}


def render_controls(analysis: Analysis) -> CheckLayout:
    """Return a layout with the tab if `analysis` has flagged rows. There is no sidebar control."""
    if not len(compute_influence_measures(analysis.fitted_model).flagged_indices):
        return CheckLayout()
    rows_tab = CheckTab("Rows", lambda: _render_flagged_rows(analysis))
    return CheckLayout(extra_tabs={"Rows": rows_tab})


def _render_flagged_rows(analysis: Analysis) -> None:
    rows = build_flagged_rows_table(analysis.fitted_model, _MAX_LISTED_ROWS)
    st.dataframe(
        convert_dates_to_strings(rows),
        hide_index=True,
        column_config={
            name: st.column_config.NumberColumn(format=f"%.{digit_count}g")
            for name, digit_count in _SIGNIFICANT_DIGITS.items()
        },
        height=420 if len(rows) > 11 else "content",
        placeholder="",
        alt="The flagged rows",
    )
    if len(rows) == _MAX_LISTED_ROWS:
        render_message(f"The {_MAX_LISTED_ROWS:,} most influential are listed.", "quiet")
