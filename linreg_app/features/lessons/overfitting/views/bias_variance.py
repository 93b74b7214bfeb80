"""The view of fits to many training sets, beside their bias², variance and noise by degree."""

import numpy as np
from msgspec import field

from linreg.validation import Array
from linreg_app.analysis.analysis import Analysis
from linreg_app.features.lessons.formatting import format_large_number
from linreg_app.features.lessons.overfitting.bias_variance import (
    TRAINING_SET_COUNT,
    BiasVarianceDecomposition,
    decompose_test_error,
)
from linreg_app.features.lessons.overfitting.views.overfitting import (
    DEFAULT_TRAINING_SIZE,
    TrainingSize,
)
from linreg_app.features.lessons.views.elements import (
    build_bar_mark,
    build_point_label,
    build_population_figure,
    build_series_readout,
    build_step_timeline,
)
from linreg_app.figures import axes
from linreg_app.figures.animation import build_trail_marks
from linreg_app.figures.scene import Mark, Panel, Scene, Series
from linreg_app.figures.traces import build_point_trace
from linreg_app.figures.views import ViewOptions, register_view

_PLOTTED_FIT_COUNT = 20
_PLOTTED_ROW_COUNT = 300
_SECONDS_PER_DEGREE = 1.1

type ErrorPart = tuple[str, str, Array, str]
"""The id, the label, the value at each degree and the color token of a part of the test error."""


class BiasVarianceOptions(ViewOptions, frozen=True):
    """`training_size` is the number of rows in each training set."""

    training_size: TrainingSize = field(name="training_size", default=DEFAULT_TRAINING_SIZE)


@register_view("bias-variance", "Bias and variance", BiasVarianceOptions)
def build_bias_variance_scene(analysis: Analysis, options: BiasVarianceOptions) -> Scene:
    """Return the Scene of the bias-variance decomposition at each degree."""
    decomposition = decompose_test_error(analysis, options.training_size)
    parts, max_degree = _list_error_parts(decomposition), len(decomposition.test_error)
    return Scene(
        ((_build_fits_panel(decomposition),), (_build_stack_panel(decomposition, parts),)),
        _format_caption(decomposition),
        build_step_timeline("Degree", 1, max_degree, _SECONDS_PER_DEGREE * max_degree),
        readouts=(
            build_series_readout("test-error", "Test MSE", decomposition.test_error),
            *(build_series_readout(*part) for part in reversed(parts)),
        ),
        column_count=2,
    )


def _list_error_parts(decomposition: BiasVarianceDecomposition) -> list[ErrorPart]:
    """Return the parts from the bottom of the stack to its top."""
    variance = ("variance", "Variance", decomposition.variance, "model")
    if decomposition.squared_bias is None:
        return [("bias-and-noise", "Bias² + noise", decomposition.mean_fit_error, "data"), variance]
    return [
        ("noise", "Noise", np.full(len(decomposition.variance), decomposition.noise), "data"),
        ("bias", "Bias²", decomposition.squared_bias, "trouble"),
        variance,
    ]


def _build_fits_panel(decomposition: BiasVarianceDecomposition) -> Panel:
    grid, predictions = decomposition.grid, decomposition.grid_predictions
    test_rows = decomposition.test_rows
    rows, mean_fit = test_rows.sample_rows(_PLOTTED_ROW_COUNT), Series(predictions.mean(axis=1))
    traces = [build_point_trace(rows.x, rows.y, size=4, opacity=0.35)]
    fits_name = f"{_PLOTTED_FIT_COUNT} of {TRAINING_SET_COUNT} fits"
    # A canvas draws lines of 1 pixel much faster than wider ones.
    marks = [
        Mark("line", grid, Series(predictions[:, index]), name=fits_name, size=1, opacity=0.5)
        for index in range(_PLOTTED_FIT_COUNT)
    ]
    named_lines = [Mark("line", grid, mean_fit, color_token="text", name="Mean fit", size=3.5)]
    if test_rows.has_true_function and test_rows.noiseless_y is not None:
        truth = np.interp(grid, test_rows.x, test_rows.noiseless_y)
        gap = Series(np.hstack([mean_fit.values, np.tile(truth[::-1], (len(predictions), 1))]))
        bias_area = Mark(
            "area", np.r_[grid, grid[::-1]], gap, color_token="trouble", name="bias", opacity=0.25
        )
        true_line = Mark(
            "line", grid, truth, color_token="exact", name="True function", size=3, dash="dash"
        )
        marks.insert(0, bias_area)
        named_lines.append(true_line)
    figure = build_population_figure(test_rows, traces, axes.compute_padded_range(rows.y))
    title = f"Fits to sets of {decomposition.training_x.shape[1]} rows"
    return Panel("fits", title, figure, (*marks, *named_lines), labels=tuple(named_lines))


def _build_stack_panel(decomposition: BiasVarianceDecomposition, parts: list[ErrorPart]) -> Panel:
    test_error, best_degree = decomposition.test_error, decomposition.best_degree
    degrees, best_error = np.arange(1.0, len(test_error) + 1), test_error[best_degree - 1]
    top = 1.15 * min(test_error.max(), max(test_error[0], 3 * best_error)) or 1.0
    levels = np.cumsum([np.zeros(len(degrees)), *(values for _, _, values, _ in parts)], axis=0)
    levels = np.minimum(levels, 2 * top)
    is_reached = np.tri(len(degrees))
    # A label is written to the left of its point, so these follow the newest bar on its right.
    label_x = Series(degrees + 0.4 + 0.33 * degrees[-1])
    marks, labels = [], []
    for (_, name, _, color_token), bottoms, tops in zip(parts, levels, levels[1:], strict=False):
        style = {"color_token": color_token, "name": name, "opacity": 0.8}
        marks.append(build_bar_mark(degrees, 0.8, is_reached * bottoms, is_reached * tops, **style))
        centers = (np.minimum(bottoms, 0.9 * top) + np.minimum(tops, top)) / 2 - 0.04 * top
        labels.append(build_point_label(name, label_x, Series(centers.clip(0)), color_token))
    trail, _ = build_trail_marks(
        Series(degrees), Series(test_error), None, "text", name="test error", has_markers=True
    )
    best_mark = Mark(
        "line",
        np.full(2, float(best_degree)),
        np.array([best_error, 0.95 * top]),
        color_token="exact",
        name=f"Best: degree {best_degree}",
        size=2,
        dash="dash",
        first_visible_epochs=np.full(2, float(best_degree)),
    )
    x_axis = axes.build_axis("degree", (0.4, 0.45 + 1.34 * degrees[-1]))
    x_axis |= {"tickvals": degrees, "showgrid": False}
    figure = axes.build_figure_2d([], x_axis, axes.build_axis("mean squared error", (0, top)))
    return Panel(
        "parts", "Error by degree", figure, (*marks, best_mark, trail), labels=(*labels, best_mark)
    )


def _format_caption(decomposition: BiasVarianceDecomposition) -> str:
    def format_change(values: Array) -> str:
        return f"from {format_large_number(values[0])} to {format_large_number(values[-1])}"

    bias_text = f"bias² + noise {format_change(decomposition.mean_fit_error)}"
    if decomposition.squared_bias is not None:
        bias_text = f"bias² {format_change(decomposition.squared_bias)}"
    return (
        f"The test error is lowest at degree {decomposition.best_degree}. As the degree rises, "
        f"variance goes {format_change(decomposition.variance)} and {bias_text}."
    )
