"""The ways in which a lesson reports that a dataset does not suit it."""

from dataclasses import dataclass

from linreg_app.analysis.transforms import FitError


@dataclass(frozen=True)
class UnmetPrecondition:
    """The `reason` why the data does not show a lesson's effect, and an example that does."""

    reason: str
    example_name: str


class UnsuitableDataError(FitError):
    """A lesson's view cannot be built from the data, but can from the example `example_name`."""

    def __init__(self, reason: str, example_name: str) -> None:
        super().__init__(reason, "unsuitable-data")
        self.example_name = example_name
