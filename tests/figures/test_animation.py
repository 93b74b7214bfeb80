import numpy as np

from linreg_app.figures.animation import build_timeline


def test_build_timeline_keeps_early_epochs_then_alternates_odd_and_even():
    timeline = build_timeline(100_000)
    epochs, fractions = timeline.epochs, timeline.time_fractions
    assert list(epochs[:100]) == list(range(100))
    assert (epochs[-1], fractions[0], fractions[-1]) == (100_000, 0, 1)
    assert (np.diff(epochs[:-1]) % 2 == 1).all()
    assert fractions[10] > 0.15
