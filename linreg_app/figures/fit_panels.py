"""Panels of a model and its rows: a line, a plane, actual against predicted, and residuals."""

from copy import replace
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from linreg.validation import Array
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.transforms import invert_transform, to_numeric_values
from linreg_app.common.caching import cache_last_result
from linreg_app.figures import axes
from linreg_app.figures.animation import format_sampling_note, get_player_basis
from linreg_app.figures.scene import Coordinate, LegendEntry, Linear, Mark, Panel, Series
from linreg_app.figures.time_series import build_seasonal_grid, build_series_traces
from linreg_app.figures.traces import build_line_trace, build_point_trace, get_marker_style

_INVERSE_TRANSFORMS: dict[str, Literal["exp", "square"]] = {"log": "exp", "sqrt": "square"}
_PLANE_GRID_SIZE = 9
_MAX_RESIDUAL_MARKS = {"segments": 120, "squares": 14}
_FADED_ROW_OPACITY = 0.2
_MAX_RANGE_KEYFRAMES = 40


@dataclass(frozen=True, eq=False)
class AnimatedModel:
    """The initial state and the color of the model that a panel animates."""

    initial_theta: Array
    """The player's θ at the first frame, or at each of several frames that the axes should fit."""
    color_token: str = "model"
    run_index: int = 0

    def compute_initial_values(self, coordinate: Linear) -> Array:
        """Return `matrix @ θ + constant` of `coordinate` for each row of `initial_theta`."""
        thetas = np.atleast_2d(self.initial_theta)
        return np.asarray(thetas @ coordinate.matrix.T + coordinate.constant)

    def expand_axis_range(
        self, limits: axes.Range, initial_values: Array, max_expansion: float
    ) -> axes.Range:
        """Widen `limits` toward `initial_values`. A diverging run may exceed `max_expansion`."""
        if self.color_token == "trouble":
            max_expansion = 6.0
        return axes.expand_range(limits, initial_values, max_expansion=max_expansion)


def get_numeric_encoders(fitted_model: FittedModel) -> dict[str, NumericEncoder]:
    """Return the encoders of the numeric features of `fitted_model`, by feature name."""
    encoders = fitted_model.design.encoders.items()
    return {name: encoder for name, encoder in encoders if isinstance(encoder, NumericEncoder)}


@cache_last_result
def get_plotted_columns(fitted_model: FittedModel) -> dict[str, Array]:
    """Return the target and each numeric feature at the plotted rows, by name, in data units.

    Missing feature values are replaced by the median.
    """
    frame, target = fitted_model.frame.iloc[fitted_model.plotted_indices], fitted_model.model.target
    features = {
        name: np.nan_to_num(to_numeric_values(frame[name]), nan=encoder.median)
        for name, encoder in get_numeric_encoders(fitted_model).items()
    }
    return features | {target: to_numeric_values(frame[target])}


def build_feature_axis(encoder: NumericEncoder, pad: float = 0.06) -> axes.Axis:
    """Return an axis over the training range of `encoder`, plus the fraction `pad` on each side."""
    limits = axes.compute_padded_range([encoder.minimum, encoder.maximum], pad=pad)
    return axes.build_axis(encoder.feature.name, limits, is_date=encoder.is_date)


def build_grid_design_matrix(
    fitted_model: FittedModel, feature_values: dict[str, Array], *, has_seasons: bool = True
) -> Array:
    """Return the design matrix for `feature_values`, with other features at typical values.

    Without `has_seasons`, every date has the mean seasonal effect.
    """
    frame = fitted_model.design.build_typical_rows(len(next(iter(feature_values.values()))))
    for name, column in feature_values.items():
        frame[name] = column
    design = fitted_model.design if has_seasons else fitted_model.design.with_averaged_seasons()
    return design.build_matrix(frame)


@cache_last_result
def compute_feature_curve(fitted_model: FittedModel, feature_name: str) -> tuple[Array, Linear]:
    """Return a grid of values of `feature_name`, and the predictions there in target units."""
    encoder = get_numeric_encoders(fitted_model)[feature_name]
    is_untransformed = encoder.feature.transform == fitted_model.model.transform == "none"
    if encoder.season_encoders:
        x = build_seasonal_grid(encoder, get_plotted_columns(fitted_model)[feature_name])
    elif is_untransformed and len(encoder.term_names) == 1:
        x = np.array(axes.compute_padded_range([encoder.minimum, encoder.maximum]))
    else:
        x = np.linspace(encoder.minimum, encoder.maximum, 120)
    return x, _build_predictions(fitted_model, {feature_name: x})


def build_line_panel(
    fitted_model: FittedModel, feature_name: str, animated_model: AnimatedModel | None
) -> Panel:
    """Plot the rows, the exact fit and `animated_model`, if any, against `feature_name`."""
    columns, target = get_plotted_columns(fitted_model), fitted_model.model.target
    x, predictions = compute_feature_curve(fitted_model, feature_name)
    exact_y = _to_target_units(fitted_model, predictions.constant)
    limits = axes.compute_padded_range(columns[target])
    limits = axes.expand_range(limits, exact_y, max_expansion=0.3)
    marks: tuple[Mark, ...] = ()
    if animated_model:
        limits = _include_initial_predictions(limits, fitted_model, animated_model, predictions)
        y = replace(predictions, run_index=animated_model.run_index)
        color_token = animated_model.color_token
        marks = (Mark("line", x, y, color_token=color_token, name="learned", size=3),)
    points = build_point_trace(columns[feature_name], columns[target], is_row_linked=True)
    encoder = get_numeric_encoders(fitted_model)[feature_name]
    series = build_series_traces(columns[feature_name], columns[target]) if encoder.is_date else []
    figure = axes.build_figure_2d(
        [points, *series, build_line_trace(x, exact_y, "exact", "dash")],
        build_feature_axis(encoder),
        axes.build_axis(target, limits),
    )
    note = format_sampling_note(fitted_model)
    if len(fitted_model.model.features) > 1:
        note = f"Other features are held at typical values. {note}".strip()
    return Panel("line", "Fit", figure, marks, _build_optimum_legend(fitted_model), note, "Line")


@cache_last_result
def _compute_plane_grid(fitted_model: FittedModel) -> tuple[list[Array], Linear]:
    encoders = get_numeric_encoders(fitted_model)
    axis_values = [
        np.linspace(encoder.minimum, encoder.maximum, _PLANE_GRID_SIZE)
        for encoder in encoders.values()
    ]
    grid = [values.ravel() for values in np.meshgrid(*axis_values)]
    return grid, _build_predictions(fitted_model, dict(zip(encoders, grid, strict=True)))


def build_plane_panel(fitted_model: FittedModel, animated_model: AnimatedModel) -> Panel:
    """Plot the rows, the exact fit and `animated_model` in 3D, for exactly two numeric features."""
    columns, target = get_plotted_columns(fitted_model), fitted_model.model.target
    x_encoder, y_encoder = get_numeric_encoders(fitted_model).values()
    (x, y), z = _compute_plane_grid(fitted_model)
    exact_z = _to_target_units(fitted_model, z.constant)
    limits = axes.compute_padded_range(columns[target])
    limits = axes.expand_range(limits, exact_z, max_expansion=0.5)
    limits = _include_initial_predictions(limits, fitted_model, animated_model, z)
    indices = np.arange(_PLANE_GRID_SIZE**2).reshape(_PLANE_GRID_SIZE, _PLANE_GRID_SIZE)
    boundary = np.r_[indices[0], indices[:, -1], indices[-1, ::-1], indices[::-1, 0]]
    outline = build_line_trace(x[boundary], y[boundary], "exact", "dash", 3)
    outline |= {"type": "scatter3d", "z": exact_z[boundary]}
    row_positions = (columns[name] for name in (*fitted_model.model.feature_names, target))
    point_size = 0.7 * get_marker_style(len(columns[target]))["size"]
    points = build_point_trace(*row_positions, is_row_linked=True, size=point_size)
    x_axis, y_axis, z_axis = axes.with_distinct_titles(
        [
            build_feature_axis(x_encoder),
            build_feature_axis(y_encoder),
            axes.build_axis(target, limits),
        ],
        [*fitted_model.model.feature_names, target],
    )
    camera_position = _compute_plane_camera_position(exact_z)
    figure = axes.build_figure_3d([points, outline], x_axis, y_axis, z_axis, camera_position)
    style: dict[str, Any] = {"color_token": animated_model.color_token, "opacity": 0.3, "size": 1}
    sheet = Mark("sheet", x, y, z, name="learned", column_count=_PLANE_GRID_SIZE, **style)
    note = format_sampling_note(fitted_model)
    return Panel(
        "plane", "Fit", figure, (sheet,), _build_optimum_legend(fitted_model), note, "Plane"
    )


def _compute_plane_camera_position(exact_z: Array) -> tuple[float, float, float]:
    """Look from the low side of the plane, obliquely, so that its face and its tilt both show."""
    grid = exact_z.reshape(_PLANE_GRID_SIZE, _PLANE_GRID_SIZE)
    x_rise, y_rise = (grid[:, -1] - grid[:, 0]).mean(), (grid[-1] - grid[0]).mean()
    target_azimuth = np.arctan2(-y_rise, -x_rise) + np.radians(55)
    # From along an axis, its tick labels would overlap.
    candidates = np.radians(np.add.outer([0, 90, 180, 270], [30, 45, 60]).ravel())
    azimuth = candidates[np.argmax(np.cos(candidates - target_azimuth))]
    return 3.2 * float(np.cos(azimuth)), 3.2 * float(np.sin(azimuth)), 0.7


def build_actual_vs_predicted_panel(
    fitted_model: FittedModel, animated_model: AnimatedModel
) -> Panel:
    """Plot the target against the predictions of `animated_model`."""
    fitted = get_player_basis(fitted_model).plotted_fitted_values
    actual = fitted_model.fit.y[fitted_model.plotted_indices]
    limits = axes.compute_padded_range(actual, fitted.constant)
    initial_fitted = animated_model.compute_initial_values(fitted)
    x_limits = animated_model.expand_axis_range(limits, initial_fitted, max_expansion=3.0)
    target_name = fitted_model.design.target_name
    figure = axes.build_figure_2d(
        [build_line_trace(limits, limits, "muted", "dot", 1.2)],
        axes.build_axis(f"predicted {target_name}", x_limits),
        axes.build_axis(f"actual {target_name}", limits),
    )
    points = _build_row_mark(fitted, actual, animated_model.color_token)
    legend, note = (LegendEntry("perfect", "muted", "dot"),), format_sampling_note(fitted_model)
    return Panel("predicted", "Fit", figure, (points,), legend, note, "Predicted")


def build_residual_panel(fitted_model: FittedModel, animated_model: AnimatedModel) -> Panel:
    """Plot the residuals of `animated_model` against its fitted values."""
    fitted = get_player_basis(fitted_model).plotted_fitted_values
    actual = fitted_model.fit.y[fitted_model.plotted_indices]
    initial_fitted = animated_model.compute_initial_values(fitted)
    x_limits = axes.compute_padded_range(fitted.constant)
    x_limits = animated_model.expand_axis_range(x_limits, initial_fitted, max_expansion=4.0)
    initial_residuals, final_residuals = actual - initial_fitted, actual - fitted.constant
    # The residuals of a perfect fit are rounding error, so a minimum range keeps them at zero.
    initial_extent = float(np.abs(initial_residuals).max())
    is_perfect_fit = np.abs(final_residuals).max() <= 1e-9 * initial_extent
    min_extent = 0.15 * initial_extent if is_perfect_fit else 0.02 * float(np.ptp(actual))
    y_limits = axes.compute_padded_range(final_residuals, [-min_extent, min_extent])
    y_limits = animated_model.expand_axis_range(y_limits, initial_residuals, max_expansion=4.0)
    line_x = axes.compute_padded_range(x_limits, initial_fitted)
    figure = axes.build_figure_2d(
        [build_line_trace(line_x, [0, 0], "muted", "dot", 1.2)],
        axes.build_compact_axis(f"fitted {fitted_model.design.target_name}", x_limits),
        axes.build_axis("residual", y_limits),
    )
    residuals = replace(fitted, gain=-1.0, offset=actual)
    points = _build_row_mark(fitted, residuals, animated_model.color_token)
    note = format_sampling_note(fitted_model)
    return Panel("residuals", "Residuals", figure, (points,), note=note)


def with_residual_marks(
    fitted_model: FittedModel, panel: Panel, kind: Literal["segments", "squares"]
) -> Panel:
    """Return a copy of the "line" or "predicted" `panel` with the residuals drawn as `kind`.

    Only as many rows are drawn as stay distinguishable, evenly spaced in the order of the x axis.
    """
    basis, plotted_count = get_player_basis(fitted_model), len(fitted_model.plotted_indices)
    plotted_x = np.asarray(basis.plotted_fitted_values.constant)
    if panel.id == "line":
        plotted_x = get_plotted_columns(fitted_model)[fitted_model.model.feature_names[0]]
    count = min(plotted_count, _MAX_RESIDUAL_MARKS[kind])
    ranks = ((np.arange(count) + 0.5) * plotted_count / count).astype(int)
    selection = np.sort(np.argsort(plotted_x, kind="stable")[ranks])
    indices = fitted_model.plotted_indices[selection]
    fitted, actual = (
        basis.build_fitted_values(fitted_model.fit.X[indices]),
        fitted_model.fit.y[indices],
    )
    x = plotted_x[selection] if panel.id == "line" else fitted
    style: dict[str, Any] = (
        {"name": "squared error", "opacity": 0.2}
        if kind == "squares"
        else {"name": "error", "size": 1, "opacity": 0.55}
    )
    marks = (Mark(kind, x, actual, y2=fitted, **style), *panel.marks)
    if count == plotted_count:
        return replace(panel, marks=marks, note="")
    # The other rows fade, so that each error is seen to start at its own row.
    data = [
        trace | {"marker": trace["marker"] | {"opacity": _FADED_ROW_OPACITY}}
        if trace.get("meta") == "rows"
        else trace
        for trace in panel.figure["data"]
    ]
    marks = tuple(
        replace(mark, opacity=_FADED_ROW_OPACITY) if mark.is_row_linked else mark for mark in marks
    )
    if panel.id == "line":
        data.append(build_point_trace(plotted_x[selection], actual, color_token="text", size=7))
    else:
        marks += (Mark("points", x, actual, color_token="text", size=6),)
    note = f"Errors are drawn for {count:,} of {fitted_model.row_count:,} rows. The cost uses all."
    return replace(panel, figure=panel.figure | {"data": data}, marks=marks, note=note)


def with_eased_axes(fitted_model: FittedModel, panel: Panel, thetas: Array) -> Panel:
    """Return a copy of the "residuals" or "predicted" `panel` whose axes shrink to its points.

    `thetas` has the player's θ at each frame. The ranges at a frame contain the points of the
    optimum and of all later frames, so they never grow during playback.
    """
    fitted = get_player_basis(fitted_model).plotted_fitted_values
    actual = fitted_model.fit.y[fitted_model.plotted_indices]
    keyframes = (
        np.unique(np.geomspace(1, len(thetas), _MAX_RANGE_KEYFRAMES).round().astype(int)) - 1
    )
    key_thetas = np.r_[thetas[keyframes], np.zeros_like(thetas[:1])]
    x = AnimatedModel(key_thetas).compute_initial_values(fitted)
    layout = panel.figure["layout"]

    def compute_ranges(values: Array, min_limits: axes.Range) -> Series:
        low = np.minimum.accumulate(values.min(axis=1)[::-1])[:0:-1]
        high = np.maximum.accumulate(values.max(axis=1)[::-1])[:0:-1]
        margin = 0.06 * (high - low)
        limits = np.minimum(low - margin, min_limits[0]), np.maximum(high + margin, min_limits[1])
        frames = np.arange(len(thetas))
        return Series(np.column_stack([np.interp(frames, keyframes, limit) for limit in limits]))

    if panel.id == "predicted":
        limits = layout["yaxis"]["range"]
        return replace(panel, axis_ranges=(compute_ranges(x, limits), Series(np.array([limits]))))
    # The residuals of a perfect fit are rounding error, so a minimum range keeps them at zero.
    min_extent = 0.02 * float(np.ptp(actual) or np.ptp(layout["yaxis"]["range"]))
    x_ranges = compute_ranges(x, axes.compute_padded_range(fitted.constant))
    y_ranges = compute_ranges(actual - x, (-min_extent, min_extent))
    return replace(panel, axis_ranges=(x_ranges, y_ranges))


def get_optimum_label(fitted_model: FittedModel) -> str:
    """Return the name on the screen of the fit that minimizes the cost of `fitted_model`."""
    return "least squares" if fitted_model.model.loss == "squares" else "optimum"


def _build_optimum_legend(fitted_model: FittedModel) -> tuple[LegendEntry]:
    return (LegendEntry(get_optimum_label(fitted_model), "exact", "dash"),)


def _build_row_mark(x: Linear, y: Coordinate, color_token: str) -> Mark:
    style = get_marker_style(len(x.matrix))
    return Mark("points", x, y, color_token=color_token, is_row_linked=True, **style)


def _build_predictions(fitted_model: FittedModel, feature_values: dict[str, Array]) -> Linear:
    # The grid of a plane is too coarse to resolve a season.
    X = build_grid_design_matrix(fitted_model, feature_values, has_seasons=len(feature_values) == 1)
    predictions = get_player_basis(fitted_model).build_fitted_values(X)
    return replace(predictions, inverse=_INVERSE_TRANSFORMS.get(fitted_model.model.transform))


def _include_initial_predictions(
    limits: axes.Range,
    fitted_model: FittedModel,
    animated_model: AnimatedModel,
    predictions: Linear,
) -> axes.Range:
    values = _to_target_units(fitted_model, animated_model.compute_initial_values(predictions))
    return animated_model.expand_axis_range(limits, values, max_expansion=1.0)


def _to_target_units(fitted_model: FittedModel, values: Array | float) -> Array:
    return invert_transform(np.asarray(values), fitted_model.model.transform)
