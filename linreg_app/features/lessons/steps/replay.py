"""Replay of one epoch of a run, with cached optimizer states to make late epochs fast."""

from copy import replace
from dataclasses import asdict, is_dataclass
from typing import Any

import numpy as np

from linreg.descent import ReplayedEpoch, replay_epoch
from linreg.optimizers import UpdateRule, make_optimizer
from linreg_app.analysis.analysis import Analysis
from linreg_app.common.caching import cache_last_result

CHECKPOINT_INTERVAL = 500
"""The number of epochs between cached optimizer states."""


def build_optimizer(analysis: Analysis) -> UpdateRule[Any]:
    """Return the optimizer that produces `analysis.run`."""
    descent = analysis.study.descent
    return make_optimizer(descent.optimizer, analysis.objective, descent.momentum)


def get_optimizer_settings(optimizer: UpdateRule[Any]) -> dict[str, Any]:
    """Return the dataclass fields of `optimizer` by name."""
    return asdict(optimizer) if is_dataclass(optimizer) else {}


@np.errstate(over="ignore", invalid="ignore")
def replay_from_checkpoint(analysis: Analysis, epoch: int) -> ReplayedEpoch[Any]:
    """Return `replay_epoch` of `epoch`, for a full-batch run without decay or a penalty.

    A stateless optimizer resumes at the previous epoch, and any other at the last checkpoint. A
    checkpoint is computed on first use, which repeats the epochs since the one before it.
    """
    run, optimizer = analysis.run, build_optimizer(analysis)

    def replay_range(start_epoch: int, state: object, end_epoch: int) -> ReplayedEpoch[Any]:
        remaining_run = replace(run, path=run.path[start_epoch:])
        return replay_epoch(remaining_run, optimizer, end_epoch - start_epoch, state)

    states = _get_checkpoint_states(analysis)
    if states[0] is None:
        return replay_range(epoch - 1, None, epoch)
    start_epoch = 0
    for checkpoint in range(CHECKPOINT_INTERVAL, epoch, CHECKPOINT_INTERVAL):
        if checkpoint not in states:
            replayed = replay_range(start_epoch, states[start_epoch], checkpoint)
            states[checkpoint] = replayed.state_after
        start_epoch = checkpoint
    return replay_range(start_epoch, states[start_epoch], epoch)


@cache_last_result
def _get_checkpoint_states(analysis: Analysis) -> dict[int, Any]:
    """Return the optimizer's states by epoch, to which `replay_from_checkpoint` adds."""
    return {0: build_optimizer(analysis).init_state(analysis.run.path[0])}
