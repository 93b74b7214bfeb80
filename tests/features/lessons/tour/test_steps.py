from linreg_app.analysis.simple_regression import build_simple_regression
from linreg_app.features.lessons.tour.steps import TOUR_RATE_EPOCHS, TOUR_RATE_FRACTIONS, TOUR_STEPS
from linreg_app.figures.views import render
from tests.support.scene_assertions import assert_valid_scene


def test_tour_steps_render_valid_scenes(any_analysis):
    analysis = build_simple_regression(any_analysis)
    for step in TOUR_STEPS:
        assert_valid_scene(render(step.view_name, analysis, **step.options))


def test_tour_rates_give_statuses_that_match_their_keys(any_analysis):
    analysis = build_simple_regression(any_analysis)
    rates = [fraction * analysis.run.stable_rate for fraction in TOUR_RATE_FRACTIONS.values()]
    statuses = [
        analysis.with_descent(learning_rate=rate, epochs=TOUR_RATE_EPOCHS).run.status
        for rate in rates
    ]
    assert statuses == ["unfinished", "converged", "converged", "diverged"]
