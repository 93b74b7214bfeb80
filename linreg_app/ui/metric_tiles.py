"""Elements that the Model and Predict pages share: metric tiles, tables and the level control."""

import html
from collections.abc import Iterable, Mapping

import streamlit as st

from linreg_app.analysis.inference import DEFAULT_CONFIDENCE_LEVEL, format_confidence_level
from linreg_app.analysis.metrics import FormattedMetric
from linreg_app.ui.bindings import bind_option, get_option
from linreg_app.ui.segmented_controls import render_segmented_control
from linreg_app.ui.text_table import render_text_table

_LEVEL_OPTION_KEY = "level"
_LEVEL_LABELS = {
    level: format_confidence_level(level) for level in (0.9, DEFAULT_CONFIDENCE_LEVEL, 0.99)
}


def render_metric_tiles(metrics: Iterable[FormattedMetric], *, is_large: bool = False) -> None:
    """Render a row of tiles with the label, value and description of each of `metrics`."""
    tiles = "".join(
        f'<div><dt>{html.escape(metric.label)}</dt><dd data-testid="metric-{metric.id}">'
        f"{html.escape(metric.value)}</dd><dd>{html.escape(metric.description)}</dd></div>"
        for metric in metrics
    )
    st.html(f'<dl class="lr-tiles{" lr-large" * is_large}">{tiles}</dl>')


def render_model_table(test_id: str, columns: Mapping[str, Iterable[str]]) -> None:
    """Render a text table from `columns`, which maps each heading to its cells."""
    with st.container(key="model_table"):
        render_text_table(test_id, list(columns), list(zip(*columns.values(), strict=True)))


def get_confidence_level() -> float:
    """Return the selected confidence level, as a fraction."""
    level = get_option(_LEVEL_OPTION_KEY, DEFAULT_CONFIDENCE_LEVEL)
    return float(level) if level in _LEVEL_LABELS else DEFAULT_CONFIDENCE_LEVEL


def render_confidence_level_control() -> None:
    """Render the control that selects the confidence level of all intervals."""
    render_segmented_control(
        "Intervals",
        _LEVEL_LABELS,
        help="How often an interval made this way holds the true value.",
        **bind_option(_LEVEL_OPTION_KEY, DEFAULT_CONFIDENCE_LEVEL, _LEVEL_LABELS.__contains__),
    )
