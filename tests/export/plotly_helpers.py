"""Test data and helpers for figures with animation frames."""

import numpy as np

_rng = np.random.default_rng(3)
X = _rng.normal(size=(30, 2))
Y = 1 + X @ [2, -3] + _rng.normal(size=30)


def get_trace_at_frame(figure, frame_index, meta):
    """Return a copy of the trace with this `meta`, updated by the frame at `frame_index`."""
    index = next(i for i, trace in enumerate(figure.data) if tuple(trace.meta or ()) == tuple(meta))
    frame, trace = figure.frames[frame_index], figure.data[index]
    updates = dict(zip(frame.traces, frame.data, strict=True))
    return type(trace)(trace).update(updates.get(index))
