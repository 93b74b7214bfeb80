"""The Data page: upload or generate a table, review its parsing, and select columns and rows."""

import streamlit as st

from linreg_app.analysis.study import GeneratedSource
from linreg_app.features.data.ui.file_loading import request_file_reread
from linreg_app.features.data.ui.import_report import (
    get_fit_error_message,
    render_import_report,
    render_leakage_warnings,
)
from linreg_app.features.data.ui.reader_options import render_sheet_control
from linreg_app.features.data.ui.sections import build_data_sections
from linreg_app.features.data.ui.sidebar import render_column_controls, render_generator_controls
from linreg_app.features.data.ui.upload_controls import render_upload_controls, render_upload_error
from linreg_app.features.diagnostics.ui.last_remedy import LastRemedy
from linreg_app.features.model.ui.state import DroppedFeatures, PinnedModels
from linreg_app.features.predict.forecast.ui import FutureFeatureValues
from linreg_app.features.predict.ui.state import TypedFeatureValues
from linreg_app.ui.dataset_picker import render_dataset_picker
from linreg_app.ui.error_boundary import catch_errors
from linreg_app.ui.messages import render_message
from linreg_app.ui.sections import render_section_selector
from linreg_app.ui.session import get_analysis

analysis = get_analysis()
fit_error_message = None
# No error may hide the upload controls, because another file is the way to recover.
with catch_errors():
    fit_error_message = get_fit_error_message(analysis)

with st.sidebar, catch_errors():
    render_dataset_picker()
    render_sheet_control(analysis.table.format, request_file_reread)
    render_column_controls(analysis)
    if isinstance(source := analysis.study.source, GeneratedSource):
        render_generator_controls(source)

render_upload_controls(can_fit=not fit_error_message)
with st.container(gap="xxsmall", key="notes"):
    render_upload_error()
    if fit_error_message:
        render_message(fit_error_message, "trouble", "refusal")
    else:
        render_leakage_warnings(analysis)
    render_import_report(analysis)

sections = build_data_sections(
    record_types=(
        PinnedModels,
        DroppedFeatures,
        TypedFeatureValues,
        FutureFeatureValues,
        LastRemedy,
    )
)
section = render_section_selector("data_section", sections)
section.render(analysis)
