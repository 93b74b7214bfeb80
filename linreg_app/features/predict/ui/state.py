"""The session state of the Predict page."""

from copy import replace
from dataclasses import dataclass, field
from typing import Any

import msgspec
import pandas as pd

from linreg_app.analysis.column_renaming import NameMapper
from linreg_app.analysis.prediction import FeatureValue
from linreg_app.analysis.study import FiniteFloat, FrozenStruct, Study
from linreg_app.ui.session import get_dataset_record, get_feature_state, set_dataset_record


class TypedFeatureValues(FrozenStruct, frozen=True):
    """The values that were typed for one data set, by column."""

    values: dict[str, FiniteFloat | str | None] = msgspec.field(default_factory=dict)

    def with_renamed_columns(self, get_new_name: NameMapper) -> TypedFeatureValues:
        """Return a copy with `get_new_name` applied to each column name."""
        return replace(
            self, values={get_new_name(name): value for name, value in self.values.items()}
        )


@dataclass
class PredictionInputFile:
    """An uploaded file of new rows, with the settings for reading it."""

    data: bytes
    name: str
    dataset_id: str
    """The data set that was open when the file was uploaded."""
    overrides: dict[str, Any] = field(default_factory=dict)
    column_by_feature: dict[str, str] = field(default_factory=dict)
    """The column that the user selected for each feature that the file names differently."""


@dataclass
class InputFileState:
    """The file of one uploader, and the error of the last file that could not be read."""

    current_file: PredictionInputFile | None = None
    pending_file: PredictionInputFile | None = None
    """A file that replaces `current_file` if it can be read."""
    error_message: str = ""
    error_dataset_id: str = ""
    """The data set that `error_message` is shown for."""


@dataclass
class PredictState(InputFileState):
    """The file of new rows, and the last batch prediction."""

    predictions: pd.DataFrame | None = None
    """The predictions for `current_file`, which the export menu offers."""
    prediction_study: Study | None = None
    """The Study that `predictions` were computed with."""


def set_typed_value(column_name: str, value: FeatureValue) -> None:
    """Store `value` as the current data set's input for `column_name`."""
    values = get_dataset_record(TypedFeatureValues).values | {column_name: value}
    set_dataset_record(TypedFeatureValues(values), f"the change of {column_name} on Predict")


def get_predict_state() -> PredictState:
    """Return the session's PredictState."""
    return get_feature_state(PredictState)
