"""The exact fit along one feature, with its confidence and prediction bands."""

from collections.abc import Mapping
from copy import replace

import numpy as np

from linreg.validation import Array
from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.encoders import CategoricalEncoder, NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.inference import format_confidence_level
from linreg_app.analysis.model_groups import get_model_groups
from linreg_app.analysis.prediction import (
    FeatureValue,
    Predictions,
    build_input_row,
    compute_predictions,
)
from linreg_app.analysis.transforms import compute_out_of_domain_mask, to_numeric_values
from linreg_app.common.formatting import format_number
from linreg_app.figures import axes, group_panels, traces
from linreg_app.figures.animation import format_sampling_note
from linreg_app.figures.axes import Axis, Trace
from linreg_app.figures.fit_panels import get_plotted_columns
from linreg_app.figures.scene import LegendEntry, Panel
from linreg_app.figures.time_series import build_seasonal_grid, build_series_traces

MAX_PLOTTED_LEVELS = 30
_GRID_SIZE = 120


def resolve_band_feature(fitted_model: FittedModel, requested_name: str | None = None) -> str:
    """Return `requested_name` if it is a feature of `fitted_model`, or else a default.

    The default is the feature whose contribution to the fit varies most, preferring numeric ones.
    """
    design = fitted_model.design
    if requested_name in design.encoders:
        return str(requested_name)
    gram_root = fitted_model.objective.solution.gram_root[:, 1:]
    coefficients = fitted_model.fit.estimator.coef_

    def compute_priority(name: str) -> tuple[bool, float]:
        indices = design.get_column_indices(name)
        contribution = float(np.linalg.norm(gram_root[:, indices] @ coefficients[indices]))
        return isinstance(design.encoders[name], NumericEncoder), contribution

    return max(design.encoders, key=compute_priority)


def build_interval_band_panel(
    analysis: Analysis,
    feature_name: str,
    confidence_level: float,
    feature_values: Mapping[str, FeatureValue] | None = None,
    *,
    has_groups: bool = True,
) -> Panel:
    """Plot the rows, the fit and its intervals at `confidence_level` against `feature_name`.

    Other features are held at typical values. With `feature_values`, they are held at those
    instead, and the prediction for `feature_values` is marked. With `has_groups`, each colored
    level of the model's category, if it has one, has its own line and confidence band.
    """
    fitted_model, inference = analysis.fitted_model, analysis.study.inference
    encoder, target = fitted_model.design.encoders[feature_name], fitted_model.model.target
    input_row = build_input_row(fitted_model, feature_values or {})
    columns = get_plotted_columns(fitted_model)
    if isinstance(encoder, CategoricalEncoder):
        input_level = str(input_row[feature_name].iloc[0])
        levels, row_x, input_x, x_axis = _lay_out_levels(fitted_model, encoder, input_level)
        x = np.arange(len(levels), dtype=float)
    else:
        input_value = to_numeric_values(input_row[feature_name])[0]
        input_x = float(np.nan_to_num(input_value, nan=encoder.median))
        x, x_axis = _build_numeric_grid(encoder, input_x)
        levels, row_x = None, columns[feature_name]
        if encoder.season_encoders:
            x = build_seasonal_grid(encoder, row_x, *[input_x] * (feature_values is not None))
    is_numeric = levels is None
    grid_frame = input_row.iloc[np.zeros(len(x), dtype=int)].reset_index(drop=True)
    grid_frame[feature_name] = x if levels is None else levels
    predictions = compute_predictions(
        fitted_model, inference, grid_frame, confidence_level, checks_leverage=False
    )

    actual = columns[target]
    is_date = isinstance(encoder, NumericEncoder) and encoder.is_date
    figure_traces = [
        traces.build_point_trace(row_x, actual, is_row_linked=True),
        *(build_series_traces(row_x, actual) if is_date else ()),
    ]
    groups, group_curves = get_model_groups(analysis) if has_groups else None, []
    if groups and is_numeric:
        marked_row = None if feature_values is None else input_row
        group_curves = group_panels.compute_group_curves(
            analysis, groups, feature_name, x, confidence_level, marked_row
        )
        figure_traces += group_panels.build_curve_traces(group_curves)
        legend = group_panels.build_curve_legend(groups, group_curves, confidence_level)
        curves = [y for curve in group_curves for y in (curve.y, *(curve.prediction_band or ()))]
    else:
        figure_traces += _build_fit_traces(x, predictions, is_numeric=is_numeric)
        legend = _build_legend(predictions, confidence_level, is_numeric=is_numeric)
        curves = [predictions.point_estimates, *_get_widest_interval(predictions)]
    defined_curves = filter(len, (curve[~np.isnan(curve)] for curve in curves))
    limits = axes.compute_padded_range(actual)
    limits = axes.expand_range(limits, actual, *defined_curves, max_expansion=0.35)
    shapes = []
    if feature_values is not None:
        prediction = compute_predictions(fitted_model, inference, input_row, confidence_level)
        estimate = float(prediction.point_estimates[0])
        if not np.isnan(estimate):
            interval = _get_widest_interval(prediction)
            bounds = [float(bound[0]) for bound in interval if not np.isnan(bound[0])]
            prediction_limits = axes.compute_padded_range([estimate, *bounds])
            limits = axes.compute_padded_range(limits, prediction_limits, pad=0.0)
            color_token = "text" if group_curves else "model"  # A group has a similar blue.
            if prediction.extrapolation_mask[0]:
                color_token = "trouble"
            figure_traces += _build_prediction_traces(input_x, estimate, bounds, color_token)
        if isinstance(encoder, NumericEncoder) and not (
            encoder.minimum <= input_x <= encoder.maximum
        ):
            shapes.append(_build_extrapolation_shape(encoder, x_axis["range"], input_x))
    note = format_sampling_note(fitted_model)
    if len(fitted_model.model.features) > 1 + bool(group_curves):
        # Rows vary in the other features, so more are outside a band than its level suggests.
        source = "typical" if feature_values is None else "your"
        note = f"The line, unlike the points, holds other features at {source} values. {note}"
    y_axis = axes.build_axis(target, limits)
    figure = axes.build_figure_2d(figure_traces, x_axis, y_axis, shapes=shapes)
    panel = Panel("band", "Fit", figure, legend=legend, note=note.strip(), tab_label="Line")
    if not groups or not (is_numeric or groups.column_name == feature_name):
        return panel
    panel = replace(panel, labels=tuple(curve.label for curve in group_curves))
    return group_panels.with_group_colors(panel, groups.compute_plotted_codes(fitted_model))


def _get_widest_interval(predictions: Predictions) -> tuple[Array, ...]:
    return predictions.prediction_interval or predictions.confidence_interval or ()


def _build_numeric_grid(encoder: NumericEncoder, input_x: float) -> tuple[Array, Axis]:
    """Return x values that span the training range and `input_x`, and their axis."""
    if compute_out_of_domain_mask(np.array([input_x]), encoder.feature.transform)[0]:
        input_x = encoder.median
    low, high = min(encoder.minimum, input_x), max(encoder.maximum, input_x)
    limits = axes.compute_padded_range([low, high], pad=0.04)
    x = np.linspace(low, high, _GRID_SIZE) if low < high else np.linspace(*limits, _GRID_SIZE + 1)
    return x, axes.build_axis(encoder.feature.name, limits, is_date=encoder.is_date)


def _lay_out_levels(
    fitted_model: FittedModel, encoder: CategoricalEncoder, input_level: str
) -> tuple[list[str], Array, float, Axis]:
    """Return the most frequent levels, the x of each row and of `input_level`, and the axis."""
    title = encoder.feature.name
    column = fitted_model.frame[encoder.feature.name].iloc[fitted_model.plotted_indices]
    codes = encoder.compute_level_codes(column)
    counts = np.bincount(codes, minlength=len(encoder.levels))
    if input_level not in encoder.levels:
        input_level = encoder.most_frequent_level
    input_code = encoder.levels.index(input_level)
    counts[input_code] = len(codes)  # The input level is plotted however rare it is.
    plotted_codes = np.sort(np.argsort(-counts, kind="stable")[:MAX_PLOTTED_LEVELS])
    positions = np.full(len(encoder.levels), np.nan)
    positions[plotted_codes] = np.arange(len(plotted_codes))
    levels = [encoder.levels[code] for code in plotted_codes]
    if len(levels) < len(encoder.levels):
        title += f" ({len(levels)} commonest)"
    category_axis = axes.build_category_axis(levels, is_reversed=False, max_label_length=14)
    row_x = positions[codes] + np.random.default_rng(0).uniform(-0.2, 0.2, len(codes))
    return levels, row_x, float(positions[input_code]), axes.build_axis(title) | category_axis


def _build_fit_traces(x: Array, predictions: Predictions, *, is_numeric: bool) -> list[Trace]:
    """Return bands and a line for a numeric feature, or else boxes and a point for each level."""
    y = predictions.point_estimates
    intervals = {
        "exact/0.13": predictions.prediction_interval,
        "exact/0.32": predictions.confidence_interval,
    }
    bands = [(*interval, color_token) for color_token, interval in intervals.items() if interval]
    if is_numeric:
        line = traces.build_line_trace(x, y, "exact", width=2.2)
        return [*(traces.build_band_trace(x, *band) for band in bands), line]
    box_edges = np.array([-0.32, 0.32])
    boxes = [
        traces.build_band_trace(center + box_edges, np.full(2, low), np.full(2, high), color_token)
        for lower, upper, color_token in bands
        for center, low, high in zip(x, lower, upper, strict=True)
    ]
    return [*boxes, traces.build_point_trace(x, y, color_token="exact", symbol="diamond")]


def _build_legend(
    predictions: Predictions, confidence_level: float, *, is_numeric: bool
) -> tuple[LegendEntry, ...]:
    legend = [LegendEntry("least squares", "exact", "solid" if is_numeric else "diamond")]
    if predictions.confidence_interval:
        name = f"{format_confidence_level(confidence_level)} confidence band"
        legend.append(LegendEntry(name, "exact/0.45", "square"))
    if predictions.prediction_interval:
        legend.append(LegendEntry("prediction band", "exact/0.18", "square"))
    return tuple(legend)


def _build_prediction_traces(
    x: float, estimate: float, bounds: list[float], color_token: str
) -> list[Trace]:
    outline = {"color": "@background", "width": 2}
    point = traces.build_point_trace(x, estimate, color_token=color_token, size=14, line=outline)
    point |= traces.build_hover_options([f"prediction: {format_number(estimate, 6)}"])
    return [traces.build_line_trace([x] * len(bounds), bounds, color_token, width=2.5), point]


def _build_extrapolation_shape(
    encoder: NumericEncoder, limits: list[float], input_x: float
) -> dict[str, object]:
    """Shade the axis outside the training range, on the side of `input_x`."""
    is_above = input_x > encoder.maximum
    return {
        "type": "rect",
        "x0": encoder.maximum if is_above else limits[0],
        "x1": limits[1] if is_above else encoder.minimum,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": "@trouble/0.08",
        "line": {"width": 0},
        "layer": "below",
    }
