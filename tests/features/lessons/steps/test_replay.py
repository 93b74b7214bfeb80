from unittest.mock import patch

import numpy as np
import pytest

from linreg.descent import replay_epoch
from linreg.optimizers import OPTIMIZERS
from linreg_app.features.lessons.steps import replay
from linreg_app.features.lessons.steps.replay import build_optimizer, replay_from_checkpoint
from tests.support.lesson_cases import build_lesson_case


@pytest.fixture(params=OPTIMIZERS)
def analysis(request, monkeypatch):
    """Return a run of 12 epochs, with a checkpoint after every 4."""
    monkeypatch.setattr(replay, "CHECKPOINT_INTERVAL", 4)
    rate = 50.0 if OPTIMIZERS[request.param].uses_backtracking else 0.05
    return build_lesson_case("two features").with_descent(
        optimizer=request.param, learning_rate=rate, epochs=12
    )


def test_replay_from_checkpoint_equals_replay_from_start(analysis):
    for epoch in range(1, 13):
        expected = replay_epoch(analysis.run, build_optimizer(analysis), epoch)
        np.testing.assert_equal(vars(replay_from_checkpoint(analysis, epoch)), vars(expected))


def test_replay_from_checkpoint_leads_to_next_point_of_run(analysis):
    path = analysis.run.path
    for epoch in range(1, 13):
        replayed = replay_from_checkpoint(analysis, epoch)
        theta = path[epoch - 1] - replayed.step_size * replayed.direction
        assert theta == pytest.approx(path[epoch], rel=1e-10)


def test_replay_from_checkpoint_repeats_only_epochs_since_checkpoint(analysis):
    replay_from_checkpoint(analysis, 12)
    optimizer_class = OPTIMIZERS[analysis.study.descent.optimizer]
    with patch.object(
        optimizer_class, "compute_step", autospec=True, side_effect=optimizer_class.compute_step
    ) as compute_step:
        replay_from_checkpoint(analysis, 9)
    assert 1 <= compute_step.call_count <= 2
