"""The sections of the Data page."""

from collections.abc import Sequence
from functools import partial

from linreg_app.features.data.ui.column_renaming import ColumnRecord
from linreg_app.features.data.ui.columns_section import render_columns_section
from linreg_app.features.data.ui.overview_section import render_overview_section
from linreg_app.features.data.ui.reader_section import render_reader_section
from linreg_app.features.data.ui.rows_section import render_rows_section
from linreg_app.ui.sections import Section
from linreg_app.ui.session import get_workspace


def build_data_sections(record_types: Sequence[type[ColumnRecord]]) -> tuple[Section, ...]:
    """Return the sections. Renaming a column updates the data set's records of `record_types`."""
    return (
        Section("overview", "Overview", render_overview_section),
        Section("columns", "Columns", partial(render_columns_section, record_types=record_types)),
        Section("rows", "Rows", render_rows_section),
        Section(
            "reading",
            "Reading",
            render_reader_section,
            is_available=lambda _: get_workspace().can_reread_file,
        ),
    )
