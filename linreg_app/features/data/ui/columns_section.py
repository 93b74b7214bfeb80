"""The Columns section: a summary of each column, and the controls of the selected one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.feature_selection.column_roles import detect_unsuitable_columns
from linreg_app.analysis.study import FileSource
from linreg_app.analysis.transforms import is_category
from linreg_app.features.data.column_summaries import summarize_columns
from linreg_app.features.data.ui.column_renaming import ColumnRecord, rename_column
from linreg_app.features.data.ui.file_loading import request_file_reread
from linreg_app.features.data.ui.sidebar import render_baseline_control
from linreg_app.ui.bindings import bind_option, bind_widget, set_option
from linreg_app.ui.messages import render_message
from linreg_app.ui.session import get_study, get_transient_state, get_workspace, set_model

_KIND_LABELS = {"number": "Number", "date": "Date", "category": "Category", "text": "Text"}


@dataclass
class _RenamingState:
    error_message: str = ""
    """The error that the name field's callback leaves for the next run."""


def render_columns_section(analysis: Analysis, record_types: Sequence[type[ColumnRecord]]) -> None:
    """Render the Columns section of `analysis`. A renaming updates the `record_types` too."""
    table, model = analysis.table, analysis.study.model
    names = table.frame.columns.tolist()
    _render_selected_column_controls(analysis, names, record_types)
    state = get_transient_state(_RenamingState)
    if state.error_message:
        render_message(state.error_message, "caution", "cannot-rename")
        state.error_message = ""
    summaries = summarize_columns(table).values()
    roles = {name: f"none: {reason}" for name, reason in detect_unsuitable_columns(table).items()}
    for feature in model.features:
        roles[feature.name] = "feature, as a category" if feature.as_category else "feature"
    roles |= {model.weights or "": "weights", model.target: "target"}
    summary_frame = pd.DataFrame(
        {
            "Column": names,
            "Type": [_KIND_LABELS[summary.kind] for summary in summaries],
            "Use": [roles.get(name, "") for name in names],
            "Missing values": [summary.missing_count for summary in summaries],
            "Histogram": [summary.histogram for summary in summaries],
            "Values": [summary.value_description for summary in summaries],
        }
    )

    def select_column() -> None:
        for index, _ in st.session_state.column_list["selection"]["cells"]:
            if index < len(names):
                set_option("column", names[index])

    st.dataframe(
        summary_frame,
        key="column_list",
        height=min(350, 32 * len(names) + 38),
        row_height=32,
        hide_index=True,
        on_select=select_column,
        selection_mode="single-cell",
        alt="Each column's type, missing values and histogram",
        column_config={
            "Missing values": st.column_config.NumberColumn(format="%,d"),
            "Histogram": st.column_config.BarChartColumn(y_min=0, width=170, color="gray"),
        },
    )


def _render_selected_column_controls(
    analysis: Analysis, names: list[str], record_types: Sequence[type[ColumnRecord]]
) -> None:
    table, model = analysis.table, analysis.study.model
    cells = iter(st.columns(5, vertical_alignment="bottom"))
    name = next(cells).selectbox(
        "Column",
        names,
        help="The column to change. A click in the list below picks it too.",
        **bind_option("column", (model.feature_names or names)[0], names.__contains__),
    )
    kind = table.get_column_kind(name)
    if isinstance(analysis.study.source, FileSource):
        next(cells).text_input(
            "Name",
            placeholder=table.get_original_name(name),
            help="Renames the column everywhere. An empty name restores the one in the file.",
            **bind_widget("column_name", name, partial(_set_column_name, name, record_types)),
        )
    if get_workspace().can_reread_file:
        next(cells).selectbox(
            "Read it as",
            list(_KIND_LABELS),
            format_func=_KIND_LABELS.__getitem__,
            help="Reads the file again with this column as another type.",
            **bind_widget(
                "column_type", kind, partial(_set_column_kind, table.get_original_name(name))
            ),
        )
    feature = next((feature for feature in model.features if feature.name == name), None)
    if kind == "number" and name != model.target:
        as_category = bool(feature and feature.as_category)
        next(cells).toggle(
            "Use as a category",
            help="For a code, such as 1, 2 and 3 for three regions: each value gets its own term.",
            **bind_widget("as_category", as_category, partial(_set_as_category, name)),
        )
    if feature and is_category(table.frame[name], feature):
        with next(cells):
            render_baseline_control(analysis, name, "column_baseline")


def _set_column_name(name: str, record_types: Sequence[type[ColumnRecord]], text: str) -> None:
    try:
        new_name = rename_column(get_workspace(), name, text, record_types)
    except ValueError as error:
        get_transient_state(_RenamingState).error_message = str(error)
    else:
        set_option("column", new_name)


def _set_column_kind(name: str, kind: str) -> None:
    request_file_reread({"types": {name: kind}})


def _set_as_category(name: str, as_category: bool) -> None:
    """Add the column `name` to the features if it is absent, and set its `as_category`."""
    model = get_study().model
    model = model.with_features(tuple(dict.fromkeys([*model.feature_names, name])))
    set_model(model.with_category(name, as_category))
