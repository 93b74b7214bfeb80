"""Views of the data, the squared errors, and the residuals of the least-squares fit."""

from copy import replace

import numpy as np

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.simple_regression import rank_features_by_correlation
from linreg_app.analysis.study import Descent
from linreg_app.common.formatting import format_count, format_list, format_number
from linreg_app.figures import axes, fit_panels
from linreg_app.figures.animation import (
    build_timeline,
    format_sampling_note,
    get_player_basis,
    get_plotted_rows,
)
from linreg_app.figures.fit_panels import AnimatedModel
from linreg_app.figures.readouts import build_run_readouts
from linreg_app.figures.scene import Panel, Scene
from linreg_app.figures.theme import escape_plotly_text
from linreg_app.figures.traces import build_point_trace
from linreg_app.figures.views import register_view

_MAX_TABS = 4
_MAX_TICKS = 30


@register_view("data", "The data")
def build_data_scatter_scene(analysis: Analysis) -> Scene:
    """Build a scatter plot of the target of `analysis` for each of its most correlated features."""
    fitted_model = analysis.least_squares_analysis.fitted_model
    feature_names, target = rank_features_by_correlation(fitted_model), fitted_model.model.target
    tab_labels = axes.truncate_labels(feature_names[:_MAX_TABS], 16)
    panels = tuple(
        _build_scatter_panel(fitted_model, name, f"data-{rank}", tab_labels[rank])
        for rank, name in enumerate(feature_names[:_MAX_TABS])
    )
    return Scene(
        slots=(panels,),
        caption=f"{format_count(fitted_model.row_count, 'row')}, one point each. "
        f"The task is to predict {target} from {format_list(feature_names, _MAX_TABS)}.",
        rows=get_plotted_rows(fitted_model),
        column_count=1,
    )


def _build_scatter_panel(
    fitted_model: FittedModel, feature_name: str, panel_id: str, tab_label: str
) -> Panel:
    columns, target = fit_panels.get_plotted_columns(fitted_model), fitted_model.model.target
    encoder = fitted_model.design.encoders[feature_name]
    if isinstance(encoder, NumericEncoder):
        x, x_axis = columns[feature_name], fit_panels.build_feature_axis(encoder)
    else:
        values = fitted_model.frame[feature_name].iloc[fitted_model.plotted_indices]
        codes, levels = encoder.compute_level_codes(values), encoder.levels
        x = codes + np.random.default_rng(0).uniform(-0.22, 0.22, len(codes))
        ticks = np.arange(0, len(levels), 1 + len(levels) // _MAX_TICKS)
        labels = list(
            map(escape_plotly_text, axes.truncate_labels([levels[tick] for tick in ticks], 14))
        )
        x_axis = axes.build_axis(feature_name, (-0.6, len(levels) - 0.4))
        x_axis |= {"tickvals": ticks.tolist(), "ticktext": labels}
    y = columns[target]
    y_axis = axes.build_axis(target, axes.compute_padded_range(y))
    figure = axes.build_figure_2d([build_point_trace(x, y, is_row_linked=True)], x_axis, y_axis)
    note = format_sampling_note(fitted_model)
    return Panel(panel_id, "Data", figure, note=note, tab_label=tab_label)


def build_fit_panel(fitted_model: FittedModel, animated_model: AnimatedModel) -> Panel:
    """Return a panel of `animated_model` in which residuals are vertical distances.

    This is the line if `fitted_model` has one numeric feature and an untransformed target.
    Otherwise it is the plot of actual against predicted values.
    """
    model = fitted_model.model
    if fitted_model.single_numeric_encoder and model.transform == "none":
        return fit_panels.build_line_panel(fitted_model, model.feature_names[0], animated_model)
    return fit_panels.build_actual_vs_predicted_panel(fitted_model, animated_model)


@register_view("squared-errors", "Squared errors")
def build_squared_errors_scene(analysis: Analysis) -> Scene:
    """Build the residuals of `analysis` as squares, during descent from predicting the mean."""
    analysis = analysis.least_squares_analysis
    fitted_model = analysis.fitted_model
    mean_theta = (fitted_model.objective.moments.y_mean, *[0.0] * len(fitted_model.design.terms))
    descent = Descent(start=mean_theta, cost=analysis.study.descent.cost)
    run = analysis.with_study(replace(analysis.study, descent=descent)).run
    timeline = replace(build_timeline(len(run.path) - 1, max_frame_count=120), duration_seconds=6.0)
    thetas = get_player_basis(fitted_model).compute_frame_thetas(run, timeline)
    panel = build_fit_panel(fitted_model, AnimatedModel(thetas[0]))

    initial_cost, final_cost = (format_number(float(cost), 4) for cost in run.costs[[0, -1]])
    factor_text = "half " if descent.cost == "half_mse" else ""
    baseline_text = "the mean" if fitted_model.model.intercept else "zero"
    return Scene(
        slots=((fit_panels.with_residual_marks(fitted_model, panel, "squares"),),),
        caption=f"Each error is the side of a square, and the cost is {factor_text}their mean "
        f"area. It is {initial_cost} when every prediction is {baseline_text}, and {final_cost} "
        "once the model is fitted.",
        timeline=timeline,
        parameter_paths=(thetas,),
        readouts=build_run_readouts(fitted_model.design, run, timeline),
        rows=get_plotted_rows(fitted_model),
        column_count=1,
    )


@register_view("left-over", "Residuals of the fit")
def build_residuals_scene(analysis: Analysis) -> Scene:
    """Build the least-squares fit of `analysis` beside its residual plot."""
    fitted_model = analysis.least_squares_analysis.fitted_model
    objective, target_name = fitted_model.objective, fitted_model.design.target_name
    # The player's θ is a displacement from the optimum.
    optimal_model = AnimatedModel(np.zeros_like(objective.optimum))
    r_squared = max(float(objective.r_squared(objective.optimum)), 0.0)
    return Scene(
        slots=(
            (build_fit_panel(fitted_model, optimal_model),),
            (fit_panels.build_residual_panel(fitted_model, optimal_model),),
        ),
        caption=f"The least-squares fit explains {100 * r_squared:.0f}% of the variation in "
        f"{target_name}. The residuals are what is left."
        if objective.moments.y_std
        else f"{target_name} is constant, so there is nothing to explain.",
        parameter_paths=(optimal_model.initial_theta[None],),
        rows=get_plotted_rows(fitted_model),
    )
