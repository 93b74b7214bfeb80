"""The section that forecasts the next periods of a time series."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.column_renaming import NameMapper
from linreg_app.analysis.encoders import CategoricalEncoder, Encoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.inference import format_confidence_level
from linreg_app.analysis.metrics import FormattedMetric
from linreg_app.analysis.prediction import FeatureValue
from linreg_app.analysis.season_detection import add_seasonal_terms, detect_seasons
from linreg_app.analysis.study import MAX_SETTING_MAGNITUDE, FiniteFloat, FrozenStruct
from linreg_app.analysis.transforms import FitError, to_numeric_values
from linreg_app.common.formatting import format_list, format_number
from linreg_app.features.predict.forecast.backtest import Backtest, compute_backtest
from linreg_app.features.predict.forecast.future import (
    MAX_FORECAST_PERIODS,
    Forecast,
    compute_forecast,
)
from linreg_app.features.predict.forecast.series import (
    TimeSeries,
    detect_time_series,
    get_time_series,
)
from linreg_app.features.predict.forecast.views import build_forecast_scene
from linreg_app.features.predict.messages import format_prediction_caveats
from linreg_app.figures.axes import truncate_label
from linreg_app.tables.csv_writer import encode_csv
from linreg_app.ui.bindings import bind_option
from linreg_app.ui.download_button import render_download_button
from linreg_app.ui.messages import escape_markdown, render_message
from linreg_app.ui.metric_tiles import get_confidence_level, render_metric_tiles
from linreg_app.ui.number_input import render_number_input
from linreg_app.ui.season_control import render_season_control
from linreg_app.ui.sections import Section, SectionOptions
from linreg_app.ui.session import (
    get_analysis,
    get_dataset_record,
    get_transient_state,
    set_dataset_record,
    set_model,
)
from linreg_app.ui.view_container import render_view

_EDITOR_ROW_HEIGHT = 28
_MAX_VISIBLE_EDITOR_ROWS = 8
_MIN_COVERAGE_RATIO = 0.75
"""A backtest with less than this fraction of the nominal coverage gets a caution."""


class FutureFeatureValues(FrozenStruct, frozen=True):
    """The values that were entered for one data set's future periods, by column and time."""

    values: dict[str, dict[str, FiniteFloat | str | None]] = msgspec.field(default_factory=dict)

    def with_renamed_columns(self, get_new_name: NameMapper) -> FutureFeatureValues:
        """Return a copy with `get_new_name` applied to each column name."""
        return FutureFeatureValues({get_new_name(name): item for name, item in self.values.items()})


@dataclass
class _EditorState:
    """The values and the cells that the editor shows.

    The widget keeps its edits and its focus for as long as its key, so the key has a `generation`
    that increases only when something else, such as Undo, changes what it must show.
    """

    record: FutureFeatureValues | None = None
    layout: tuple[str, tuple[str, ...]] | None = None
    generation: int = 0


def _find_unused_date_column(analysis: Analysis) -> str | None:
    table, model = analysis.table, analysis.study.model
    used_names = (model.target, *model.feature_names)
    names = (name for name in table.frame.columns if name not in used_names)
    return next((name for name in names if table.get_column_kind(name) == "date"), None)


def _has_time(analysis: Analysis) -> bool:
    # The page reports a model that cannot be fitted after it has rendered the sidebar.
    with suppress(FitError):
        return bool(_find_unused_date_column(analysis) or detect_time_series(analysis.fitted_model))
    return False


def _render_controls(analysis: Analysis) -> SectionOptions:
    series = detect_time_series(analysis.fitted_model)
    if series is None:
        return {}
    period_count = render_number_input(
        f"Horizon, in {series.spacing.period_label}",
        min_value=1,
        max_value=MAX_FORECAST_PERIODS,
        help="The forecast horizon: the number of periods after the last one in the data.",
        **bind_option(
            "forecast_periods",
            series.default_period_count,
            lambda count: type(count) is int and 1 <= count <= MAX_FORECAST_PERIODS,
        ),
    )
    if series.encoder.is_date:
        render_season_control(analysis.table, series.name)
    return {"period_count": period_count}


def _render_section(analysis: Analysis, period_count: int | None = None) -> None:
    if period_count is None:
        _render_date_offer(analysis)
        return
    fitted_model, inference = analysis.fitted_model, analysis.study.inference
    series, level = get_time_series(fitted_model), get_confidence_level()
    future_values = _get_future_values(fitted_model, series, period_count)
    forecast = compute_forecast(fitted_model, inference, period_count, future_values, level)
    backtest = compute_backtest(
        fitted_model, inference, period_count, level, forecast.series_levels
    )
    target = fitted_model.model.target
    with st.container(horizontal=True, vertical_alignment="center"):
        render_metric_tiles(_iter_metrics(forecast, backtest))
        render_download_button(
            "Download the forecast",
            f"{PurePath(analysis.table.name).stem}-forecast.csv",
            lambda: encode_csv(forecast.to_dataframe(target)),
            "One row for each period, with its forecast and intervals.",
            appearance="primary",
        )
    # Without the container, a new caution would remount the editor, which would lose the focus.
    with st.container():
        if cautions := list(_iter_cautions(forecast, backtest)):
            render_message(" ".join(cautions), "caution", "forecast-caution")
    if caveats := format_prediction_caveats(fitted_model, inference):
        render_message(" ".join(caveats), "quiet", "meaning")
    chart_container, editor_container = st.container(), None
    if len(fitted_model.model.features) > 1:
        with chart_container:
            editor_container, chart_container = st.columns([1, 1.8])
    with chart_container:
        options: SectionOptions = {"periods": period_count, "values": future_values, "level": level}
        render_view(build_forecast_scene, show_caption=False, **options)
    if editor_container:
        with editor_container:
            _render_future_value_editor(fitted_model, forecast)


def _render_date_offer(analysis: Analysis) -> None:
    """Offer to add a date column, with the seasons that the residuals show along it."""
    fitted_model, name = analysis.fitted_model, str(_find_unused_date_column(analysis))

    def add_date() -> None:
        days = to_numeric_values(fitted_model.selection.get_column(name))
        detected = detect_seasons(days, fitted_model.residuals) * fitted_model.model.intercept
        seasons = [item.season for item in detected]
        set_model(add_seasonal_terms(fitted_model.model, analysis.table.frame, name, seasons))

    render_message(
        f"A forecast needs a date among the features, such as {name}.", test_id="invitation"
    )
    label = f"Add {escape_markdown(truncate_label(name))} and forecast"
    st.button(label, key="add_date", type="primary", on_click=add_date)


def _iter_metrics(forecast: Forecast, backtest: Backtest | None) -> Iterator[FormattedMetric]:
    series, predictions = forecast.series, forecast.predictions
    level, description = format_confidence_level(predictions.confidence_level), "the next period"
    if (interval := predictions.prediction_interval) and not np.isnan(interval[0][0]):
        lower, upper = (format_number(bound[0], 4) for bound in interval)
        description = f"{level} interval: {lower} to {upper}"
    label = f"Forecast for {series.format_times(forecast.times[:1])[0]}"
    yield FormattedMetric(
        "forecast", label, format_number(predictions.point_estimates[0], 4), description
    )
    if backtest:
        description = f"last {series.spacing.format_duration(backtest.period_count)} held out"
        yield FormattedMetric(
            "backtest", "Backtest RMSE", format_number(backtest.model_rmse), description
        )
        yield FormattedMetric(
            "naive", "Naive RMSE", format_number(backtest.naive_rmse), backtest.naive_label
        )


def _iter_cautions(forecast: Forecast, backtest: Backtest | None) -> Iterator[str]:
    yield from list(dict.fromkeys(filter(None, forecast.notes)))[:1]
    if backtest is None:
        yield "There are too few rows to test this forecast on held-out periods."
        return
    if backtest.model_rmse > backtest.naive_rmse:
        yield f"On the held-out periods, {backtest.naive_label} did better than this model."
    level = forecast.predictions.confidence_level
    if backtest.coverage is not None and backtest.coverage < _MIN_COVERAGE_RATIO * level:
        yield (
            f"Only {backtest.coverage:.0%} of the held-out rows were within their "
            f"{format_confidence_level(level)} interval, so the band is too narrow."
        )


def _get_future_values(
    fitted_model: FittedModel, series: TimeSeries, period_count: int
) -> dict[str, list[FeatureValue]]:
    """Return the entered values of the features of `fitted_model`, by future period."""
    labels = series.format_times(series.spacing.compute_next_times(period_count))
    return {
        name: [values_by_time.get(label) for label in labels]
        for name, values_by_time in get_dataset_record(FutureFeatureValues).values.items()
        if name in fitted_model.model.feature_names
    }


def _render_future_value_editor(fitted_model: FittedModel, forecast: Forecast) -> None:
    series, record = forecast.series, get_dataset_record(FutureFeatureValues)
    labels = series.format_times(forecast.times)
    frame = forecast.inputs.drop(columns=series.name)
    state, layout = get_transient_state(_EditorState), (labels[0], tuple(map(str, frame)))
    if (state.record, state.layout) != (record, layout):
        state.record, state.layout, state.generation = record, layout, state.generation + 1
    key = f"future_values_{state.generation}"

    def store_edits() -> None:
        values = {name: dict(values_by_time) for name, values_by_time in record.values.items()}
        has_cleared_cell = False
        for index, cells in st.session_state[key]["edited_rows"].items():
            for column_id, cell in cells.items():
                name = frame.columns[int(column_id)]
                value = _parse_cell(fitted_model.design.encoders[name], cell)
                values.setdefault(name, {})[labels[int(index)]] = value
                has_cleared_cell |= value is None
        set_dataset_record(FutureFeatureValues(values), "the change of future values")
        # A cleared cell must show the value that applies, which takes a new widget.
        state.record = None if has_cleared_cell else FutureFeatureValues(values)

    render_message("Enter or paste the future values.", "quiet")
    # Columns are numbered, as Streamlit reserves names such as "_index".
    column_ids = [str(index) for index in range(len(frame.columns))]
    st.data_editor(
        frame.set_axis(column_ids, axis="columns").set_axis(pd.Index(labels, name=series.name)),
        key=key,
        on_change=store_edits,
        row_height=_EDITOR_ROW_HEIGHT,
        height=_EDITOR_ROW_HEIGHT * min(len(frame), _MAX_VISIBLE_EDITOR_ROWS) + 38,
        disabled=["_index"],
        column_config={
            column_id: _configure_column(fitted_model.design.encoders[name])
            for column_id, name in zip(column_ids, frame.columns, strict=True)
        },
    )
    render_message("A value applies until the next one that you enter.", "quiet")
    if forecast.assumed_names:
        names = format_list(forecast.assumed_names, 3)
        render_message(f"Typical values are assumed for {names}.", "caution", "future-values")


def _configure_column(encoder: Encoder) -> Any:
    name = encoder.feature.name
    if isinstance(encoder, CategoricalEncoder):
        return st.column_config.SelectboxColumn(name, options=encoder.levels)
    if encoder.is_date:
        return st.column_config.DatetimeColumn(name)
    limit = MAX_SETTING_MAGNITUDE
    return st.column_config.NumberColumn(name, min_value=-limit, max_value=limit, format="%.6g")


def _parse_cell(encoder: Encoder, cell: str | float | None) -> FeatureValue:
    if cell is None or isinstance(encoder, CategoricalEncoder):
        return cell
    if encoder.is_date:
        return float(to_numeric_values(pd.Series([pd.Timestamp(cell).tz_localize(None)]))[0])
    return float(cell)


FORECAST_SECTION = Section(
    "forecast", "Forecast", _render_section, _render_controls, lambda _: _has_time(get_analysis())
)
