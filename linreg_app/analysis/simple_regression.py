"""Reduction of an Analysis to a regression on one feature, for the introductory lessons."""

from copy import replace

import numpy as np

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.encoders import NumericEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.study import Descent, Feature, Model, Study

_MIN_ROW_COUNT = 3
_MAX_UNSCALED_CONDITION_NUMBER = 30.0


def rank_features_by_correlation(fitted_model: FittedModel) -> list[str]:
    """Return the feature names, by their terms' largest absolute correlation with the target."""
    moments = fitted_model.objective.moments
    # These are the correlations times the target's standard deviation, which keeps their order.
    scores = np.abs(moments.covariance[:-1, -1]) / np.where(moments.x_std > 0, moments.x_std, 1.0)
    return sorted(
        fitted_model.model.feature_names,
        key=lambda name: -scores[fitted_model.design.get_column_indices(name)].max(initial=0.0),
    )


def build_simple_regression(analysis: Analysis) -> Analysis:
    """Return the regression of the target of `analysis` on its most correlated numeric feature.

    Use the classic example if the data allows no such regression. The descent is unscaled, so that
    the axes of the cost surface are the line's intercept and slope, unless that surface would be
    too ill-conditioned to plot.
    """
    fitted_model = analysis.fitted_model
    model, encoders = fitted_model.model, fitted_model.design.encoders
    candidate_names = [
        name
        for name in rank_features_by_correlation(fitted_model)
        if isinstance(encoder := encoders[name], NumericEncoder)
        and encoder.minimum < encoder.maximum
    ]
    has_varying_target = fitted_model.objective.moments.y_std != 0
    if candidate_names and fitted_model.row_count >= _MIN_ROW_COUNT and has_varying_target:
        name = candidate_names[0]
        feature = Feature(name, epoch_days=encoders[name].feature.epoch_days)
        simple_model = Model(model.target, (feature,), fill=model.fill)
        simple_analysis = analysis.with_study(replace(analysis.study, model=simple_model))
    else:
        simple_analysis = Analysis.of(Study())
    condition_number = simple_analysis.fitted_model.objective.condition_number
    is_ill_conditioned = condition_number > _MAX_UNSCALED_CONDITION_NUMBER
    descent = Descent(scaling="standard" if is_ill_conditioned else "none")
    return simple_analysis.with_study(replace(simple_analysis.study, descent=descent))
