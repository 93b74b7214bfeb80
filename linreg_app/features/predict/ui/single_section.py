"""The section that predicts one row from typed feature values."""

from collections.abc import Callable
from datetime import date, datetime
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.encoders import CategoricalEncoder, NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.interpretation import format_feature_value
from linreg_app.analysis.prediction import (
    FeatureValue,
    build_input_row,
    compute_median_weight,
    compute_predictions,
)
from linreg_app.analysis.study import MAX_SETTING_MAGNITUDE
from linreg_app.analysis.transforms import convert_days_to_dates, to_numeric_values
from linreg_app.common.formatting import format_count
from linreg_app.features.predict.messages import (
    format_prediction_caveats,
    format_prediction_metrics,
)
from linreg_app.features.predict.ui.state import TypedFeatureValues, set_typed_value
from linreg_app.features.predict.views import build_prediction_scene
from linreg_app.figures.axes import truncate_label
from linreg_app.figures.interval_bands import resolve_band_feature
from linreg_app.ui.bindings import bind_option, bind_widget
from linreg_app.ui.messages import escape_markdown, render_message
from linreg_app.ui.metric_tiles import get_confidence_level, render_metric_tiles
from linreg_app.ui.number_input import render_number_input
from linreg_app.ui.session import get_dataset_record
from linreg_app.ui.view_container import render_view

_MAX_VISIBLE_INPUTS = 8
_MIN_DATETIME, _MAX_DATETIME = datetime(1, 1, 1), datetime(9999, 12, 31)
_MIN_DAYS, _MAX_DAYS = -719_162, 2_932_897
"""The start of the year 1 and of the year 10000, in days since 1970."""


def render_feature_value_inputs(fitted_model: FittedModel) -> dict[str, FeatureValue]:
    """Render an input for each feature and the weight of `fitted_model`, and return their values.

    An input defaults to a typical value. Typed values are stored for each data set, so they
    persist across pages and models.
    """
    typed_values = get_dataset_record(TypedFeatureValues).values
    encoders = list(fitted_model.design.encoders.items())
    values = {name: _resolve_value(encoder, typed_values.get(name)) for name, encoder in encoders}

    def render_input(index: int) -> None:
        name, encoder = encoders[index]
        label, key = escape_markdown(truncate_label(name, 30)), f"value_{index}"
        on_change = partial(set_typed_value, name)
        if isinstance(encoder, CategoricalEncoder):
            binding = bind_widget(key, values[name], on_change)
            st.selectbox(label, encoder.levels, help="A level that the model has seen.", **binding)
        else:
            render_widget = _render_date_input if encoder.is_date else _render_number_input
            render_widget(label, key, encoder, float(values[name] or 0.0), on_change)

    for index in range(min(len(encoders), _MAX_VISIBLE_INPUTS)):
        render_input(index)
    if len(encoders) > _MAX_VISIBLE_INPUTS:
        label = format_count(len(encoders) - _MAX_VISIBLE_INPUTS, "more feature")
        with (expander := st.expander(label, key="more_values", on_change="rerun")):
            if expander.open:
                for index in range(_MAX_VISIBLE_INPUTS, len(encoders)):
                    render_input(index)
    if (weight_name := fitted_model.model.weights) and weight_name not in values:
        weight = typed_values.get(weight_name)
        if not (isinstance(weight, float) and weight > 0):
            weight = compute_median_weight(fitted_model)
        values[weight_name] = weight
        render_number_input(
            f"{escape_markdown(truncate_label(weight_name, 22))} (weight)",
            min_value=0.0,
            is_min_exclusive=True,
            max_value=MAX_SETTING_MAGNITUDE,
            format="%.10g",
            help="A row with more weight is more precise, so its prediction interval is narrower.",
            **bind_widget("value_weight", weight, partial(set_typed_value, weight_name)),
        )
    return values


def _resolve_value(
    encoder: CategoricalEncoder | NumericEncoder, typed_value: FeatureValue
) -> FeatureValue:
    """Return `typed_value` if it is valid for `encoder`, else a typical value."""
    if isinstance(encoder, CategoricalEncoder):
        return typed_value if typed_value in encoder.levels else encoder.most_frequent_level
    if not isinstance(typed_value, float):
        return _round_median(encoder)
    is_out_of_range = encoder.is_date and not _MIN_DAYS <= typed_value < _MAX_DAYS
    return _round_median(encoder) if is_out_of_range else typed_value


def _round_median(encoder: NumericEncoder) -> float:
    """Return the median without the digits that are insignificant relative to the range."""
    if encoder.minimum == encoder.maximum:
        return encoder.median
    if encoder.is_date:
        return float(np.round(encoder.median)) if _has_integer_bounds(encoder) else encoder.median
    rounded = round(encoder.median, 3 - _compute_scale_exponent(encoder))
    return rounded if encoder.minimum < rounded < encoder.maximum else encoder.median


def _compute_scale_exponent(encoder: NumericEncoder) -> int:
    """Return the decimal exponent of the range, or of 10 (median − minimum) if that is smaller."""
    lower_half_range = encoder.median - encoder.minimum
    scale = min(encoder.maximum - encoder.minimum, 10 * lower_half_range or np.inf)
    return int(np.floor(np.log10(scale or abs(encoder.median) or 1.0)))


def _has_integer_bounds(encoder: NumericEncoder) -> bool:
    return encoder.minimum.is_integer() and encoder.maximum.is_integer()


def _format_range_help(encoder: NumericEncoder) -> str:
    minimum = format_feature_value(encoder, encoder.minimum)
    maximum = format_feature_value(encoder, encoder.maximum)
    return escape_markdown(f"The data runs from {minimum} to {maximum}.")


def _render_number_input(
    label: str, key: str, encoder: NumericEncoder, value: float, on_change: Callable[[float], None]
) -> None:
    min_step = 1.0 if _has_integer_bounds(encoder) else 0.0
    render_number_input(
        label,
        min_value=-MAX_SETTING_MAGNITUDE,
        max_value=MAX_SETTING_MAGNITUDE,
        step=max(10.0 ** (_compute_scale_exponent(encoder) - 1), min_step),
        format="%.15g",
        help=_format_range_help(encoder),
        **bind_widget(key, value, on_change),
    )


def _render_date_input(
    label: str, key: str, encoder: NumericEncoder, value: float, on_change: Callable[[float], None]
) -> None:
    """Render a date or datetime input. `value` and `on_change` use days since 1970."""

    def handle_change(new_date: date | None) -> None:
        if new_date is not None:
            on_change(float(to_numeric_values(pd.Series([pd.Timestamp(new_date)]))[0]))

    timestamp = convert_days_to_dates(np.array([value]))[0].to_pydatetime()
    options: dict[str, Any] = {
        "min_value": _MIN_DATETIME,
        "max_value": _MAX_DATETIME,
        "format": "YYYY-MM-DD",
        "help": _format_range_help(encoder),
    }
    # An emptied input takes its default, which would otherwise be today.
    if _has_integer_bounds(encoder):
        st.date_input(
            label,
            timestamp.date(),
            **options | bind_widget(f"{key}_day", timestamp.date(), handle_change),
        )
    else:
        st.datetime_input(
            label, timestamp, **options | bind_widget(f"{key}_time", timestamp, handle_change)
        )


def render_x_axis_feature_control(fitted_model: FittedModel) -> str:
    """Return the feature on the x axis, and render a selector if `fitted_model` has several."""
    names = list(fitted_model.design.encoders)
    if len(names) == 1:
        return names[0]
    selected_name = st.selectbox(
        "Draw along",
        names,
        help="The feature on the x axis. The others are held at the values being predicted.",
        **bind_option("predict_along", resolve_band_feature(fitted_model), names.__contains__),
    )
    return str(selected_name)


def render_single_prediction_section(
    analysis: Analysis, feature_values: dict[str, FeatureValue], x_feature_name: str
) -> None:
    """Render the prediction for `feature_values`, plotted against `x_feature_name`."""
    fitted_model, inference = analysis.fitted_model, analysis.study.inference
    row, level = build_input_row(fitted_model, feature_values), get_confidence_level()
    predictions = compute_predictions(fitted_model, inference, row, level)
    note = str(predictions.notes[0])
    if np.isnan(predictions.point_estimates[0]):
        render_message(f"There is no prediction for these values. {note}", "trouble", "row-note")
        return
    render_metric_tiles(format_prediction_metrics(fitted_model, predictions), is_large=True)
    if note:
        render_message(note, "caution", "row-note")
    if caveats := format_prediction_caveats(fitted_model, inference):
        render_message(" ".join(caveats), "quiet", "meaning")
    render_view(
        build_prediction_scene,
        show_caption=False,
        values=feature_values,
        along=x_feature_name,
        level=level,
    )
