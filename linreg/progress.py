"""Throttled progress reports for a descent."""

from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic

PROGRESS_INTERVAL_SECONDS = 0.05


@dataclass
class ProgressReporter:
    """Calls `callback` with the completed fraction of `epoch_count`, at most once per interval."""

    callback: Callable[[float], object] | None
    epoch_count: int
    last_report_time: float = field(default_factory=monotonic)

    def report_epoch(self, epoch: float) -> None:
        """Report that `epoch` epochs are complete. `epoch` may be fractional."""
        if self.callback and monotonic() - self.last_report_time >= PROGRESS_INTERVAL_SECONDS:
            self.callback(epoch / self.epoch_count)
            self.last_report_time = monotonic()
