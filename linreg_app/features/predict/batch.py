"""Batch prediction for an uploaded file, which is read as the training data was read."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from linreg_app.analysis.encoders import CategoricalEncoder
from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.analysis.inference import DEFAULT_CONFIDENCE_LEVEL
from linreg_app.analysis.prediction import FeatureValue, Predictions, compute_predictions
from linreg_app.analysis.study import Inference
from linreg_app.analysis.transforms import FitError, to_categorical, to_numeric_values
from linreg_app.common.formatting import format_count, format_list
from linreg_app.common.progress import create_progress_callback
from linreg_app.tables import (
    MISSING_LEVEL,
    ColumnFormat,
    ColumnKind,
    Note,
    Table,
    get_series_kind,
    merge_overrides,
    read_table,
)
from linreg_app.tables.parsing.categorical import get_similarity_key

SKIPPED_ROW_NOTE = "This row is empty, or could not be read."
_KEEP_ALL_ROWS_OPTIONS = {
    "require_numbers": False,
    "keep_totals": True,
    "keep_remarks": True,
    "drop_rows": {"duplicates": False},
}


@dataclass(frozen=True)
class TrainingColumn:
    """The kind and the format that a column of the model had in the training data."""

    kind: ColumnKind
    format: ColumnFormat
    original_name: str
    """The column's name in the training file, which differs if the user renamed it."""


@dataclass(frozen=True, eq=False)
class PredictionInput:
    """A parsed file of rows to predict."""

    table: Table
    column_mapping: dict[str, str]
    """The file's column name for each model column that the file contains."""
    last_row_number: int
    """The number of the file's last row, which the reader may have skipped."""
    unparsed_cells: dict[str, pd.Series[str]]
    """The text of each cell that could not be parsed as a number or date, by column and row."""

    @property
    def notes(self) -> list[Note]:
        """The reader's notes on the whole file and on the columns that the model uses."""
        used_columns = set(self.column_mapping.values())
        notes = self.table.notes
        return [note for note in notes if not note.columns or used_columns & set(note.columns)]

    def find_missing_columns(self, required_names: Iterable[str]) -> list[str]:
        """Return those of `required_names` that the file lacks."""
        return [name for name in required_names if name not in self.column_mapping]

    def get_missing_columns_error(self, required_names: Iterable[str]) -> str | None:
        """Return an error message if the file lacks any of `required_names`, else None."""
        if not (missing := self.find_missing_columns(required_names)):
            return None
        return (
            f"{self.table.name} has no column named {format_list(missing)}, which the model needs. "
            f"It has {format_list(self.table.frame.columns, 8)}."
        )


@dataclass(frozen=True, eq=False)
class BatchPrediction:
    """The predictions for a file. Both frames are indexed by the row numbers in the file."""

    table: pd.DataFrame
    """The file's columns, followed by the prediction columns."""
    features: pd.DataFrame
    """The model's columns, with the names and levels of the training data."""
    predictions: Predictions

    @property
    def has_no_notes(self) -> bool:
        """Whether no row has a note."""
        return not (self.table.iloc[:, -1] != "").any()

    @property
    def summary(self) -> str:
        """A message with the numbers of predicted and extrapolated rows."""
        predicted_count = int(np.count_nonzero(~np.isnan(self.predictions.point_estimates)))
        total = format_count(len(self.table), "row")
        text = f"Predicted {total}."
        if predicted_count < len(self.table):
            text = (
                f"Predicted {predicted_count:,} of {total}; a note gives the reason for the rest."
            )
        if extrapolated_count := int(self.predictions.extrapolation_mask.sum()):
            text += f" Extrapolated beyond the data in {format_count(extrapolated_count, 'row')}."
        return text

    def get_feature_values(self, row_number: int) -> dict[str, FeatureValue]:
        """Return the features in the file's row `row_number`, as `build_input_row` takes them."""
        values: dict[str, FeatureValue] = {}
        for name, column in self.features.loc[[row_number]].items():
            if get_series_kind(column) == "category":
                values[str(name)] = str(column.iloc[0])
            else:
                values[str(name)] = None if column.hasnans else float(to_numeric_values(column)[0])
        return values


def get_training_columns(
    fitted_model: FittedModel, names: Iterable[str] | None = None
) -> dict[str, TrainingColumn]:
    """Return how the columns `names` were read in training, by default the features and weights."""
    table, model = fitted_model.table, fitted_model.model
    names = names or [*model.feature_names, *filter(None, [model.weights])]
    kinds = {name: table.get_column_kind(name) for name in names}
    return {
        name: TrainingColumn(
            "category" if kind == "text" else kind,
            table.column_formats.get(name, ColumnFormat()),
            table.get_original_name(name),
        )
        for name, kind in kinds.items()
    }


def build_input_template(fitted_model: FittedModel) -> pd.DataFrame:
    """Return the first training rows of the features of `fitted_model`, as a file to fill in."""
    template = fitted_model.frame[list(fitted_model.model.feature_names)].head(3)
    for name, column in get_training_columns(fitted_model).items():
        if name in template and column.format.decimal == "," and column.kind == "number":
            # A fourth decimal stops the point of 1.125 from being read as a thousands separator.
            texts = template[name].astype("str")
            template[name] = texts.str.replace(r"\.\d{3}$", r"\g<0>0", regex=True)
    return template


def read_prediction_input(
    data: bytes | pd.DataFrame,
    file_name: str,
    training_columns: Mapping[str, TrainingColumn],
    overrides: Mapping[str, Any],
    manual_mapping: Mapping[str, str] | None = None,
) -> PredictionInput:
    """Read `data` with the reader `overrides`, parsing the model's columns as in training.

    `manual_mapping` gives the file's column for any model column that has another name there.
    Raise ValueError with the cause if `data` contains no table.
    """

    def read_file(columns: Mapping[str, TrainingColumn], **forced_options: Any) -> Table:
        column_options = {
            "types": {name: column.kind for name, column in columns.items()},
            "expected_formats": {name: column.format for name, column in columns.items()},
            # The training levels, and not this file's, decide which spellings are one level.
            "merge_levels": dict.fromkeys(columns, "none"),
        }
        options = merge_overrides(column_options | _KEEP_ALL_ROWS_OPTIONS, overrides)
        progress = create_progress_callback("Reading")
        return read_table(data, file_name, progress=progress, **(options | forced_options))

    table = all_rows_table = read_file(training_columns)
    if any("keep_long_rows" in choice.overrides for note in table.notes for choice in note.choices):
        all_rows_table = read_file({}, keep_long_rows=True)
    mapping = _match_columns(table, training_columns, manual_mapping or {})
    if any(name != column for name, column in mapping.items()):
        table = read_file({column: training_columns[name] for name, column in mapping.items()})

    frame, noted_columns = table.frame, _get_columns_with_notes(table)
    extra_columns = [column for column in frame.columns if column not in mapping.values()]
    lossy_columns = [
        column for column in mapping.values() if column in noted_columns and frame[column].hasnans
    ]
    unparsed_cells = {}
    if text_columns := extra_columns + lossy_columns:
        text_table = read_file({}, types=dict.fromkeys(text_columns, "text"))
        text_frame = text_table.frame.reindex(frame.index)
        for column in lossy_columns:
            unparsed_cells[column] = text_frame[column][frame[column].isna()].dropna()
        # Extra columns are copied to the output as text, unless they are unambiguously numeric.
        for column in extra_columns:
            is_number = table.get_column_kind(column) == "number" and column not in noted_columns
            if not is_number or text_frame[column].str.match(r"0\d").any():
                frame[column] = text_frame[column]
    return PredictionInput(table, mapping, int(all_rows_table.frame.index[-1]), unparsed_cells)


def _match_columns(
    table: Table, training_columns: Mapping[str, TrainingColumn], manual_mapping: Mapping[str, str]
) -> dict[str, str]:
    """Map each training column to one of `table`, by either name or by `manual_mapping`."""
    current_names = {name: name for name in training_columns}
    original_names = {name: column.original_name for name, column in training_columns.items()}
    # A new name can be another column's original name, so the naming that matches more prevails.
    mappings = [_match_names(table, names) for names in (current_names, original_names)]
    mapping: dict[str, str] = {}
    for candidate in (*sorted(mappings, key=len, reverse=True), manual_mapping):
        for name, column in candidate.items():
            if (
                name in training_columns
                and column in table.frame
                and column not in mapping.values()
            ):
                mapping.setdefault(name, column)
    return mapping


def _match_names(table: Table, expected_names: Mapping[str, str]) -> dict[str, str]:
    """Map each key of `expected_names` to the column with that exact or normalized name, if any."""
    columns_by_key = {
        _normalize_text(column): column
        for column in table.frame.columns
        if column not in expected_names.values()
    }
    return {
        key: column
        for key, name in expected_names.items()
        if (column := name if name in table.frame else columns_by_key.get(_normalize_text(name)))
    }


def _get_columns_with_notes(table: Table) -> set[str]:
    return {column for note in table.notes for column in note.columns}


def predict_batch(
    fitted_model: FittedModel,
    inference: Inference,
    prediction_input: PredictionInput,
    confidence_level: float = DEFAULT_CONFIDENCE_LEVEL,
) -> BatchPrediction:
    """Predict each row of `prediction_input`, preserving its row order and columns.

    Raise FitError, with their names, if features of `fitted_model` are missing.
    """
    if error_message := prediction_input.get_missing_columns_error(
        fitted_model.model.feature_names
    ):
        raise FitError(error_message, "missing-column")
    frame, mapping = prediction_input.table.frame, prediction_input.column_mapping
    features = pd.DataFrame({name: frame[column] for name, column in mapping.items()})
    for name, encoder in fitted_model.design.encoders.items():
        if isinstance(encoder, CategoricalEncoder):
            column_format = fitted_model.table.column_formats.get(name, ColumnFormat())
            get_key = get_similarity_key if column_format.merge_levels == "all" else _normalize_text
            features[name] = _match_training_levels(
                to_categorical(features[name]), encoder, get_key
            )
    predictions = compute_predictions(fitted_model, inference, features, confidence_level)
    outputs = predictions.to_dataframe(fitted_model.model.target)
    return BatchPrediction(append_output_columns(prediction_input, outputs), features, predictions)


def append_output_columns(prediction_input: PredictionInput, outputs: pd.DataFrame) -> pd.DataFrame:
    """Return every row of the file, followed by `outputs`, whose last column is "note".

    `outputs` has one row for each parsed row. Notes are added for skipped rows and unparsed cells.
    """
    frame = prediction_input.table.frame
    outputs = outputs.set_axis(frame.index)
    for column, cells in prediction_input.unparsed_cells.items():
        notes = outputs["note"].astype("str")
        notes.loc[cells.index] += f" Its {column} was “" + cells + "”."
        outputs["note"] = notes.str.strip().astype("category")
    row_numbers = _list_all_row_numbers(prediction_input.table, prediction_input.last_row_number)
    if len(row_numbers) > len(outputs):
        outputs["note"] = outputs["note"].cat.add_categories(SKIPPED_ROW_NOTE)
        outputs = outputs.reindex(row_numbers).fillna({"note": SKIPPED_ROW_NOTE})
    outputs = outputs.rename(columns=lambda name: _make_unique_name(name, frame.columns))
    inputs = pd.DataFrame({name: _remove_missing_level(column) for name, column in frame.items()})
    return pd.concat([inputs.reindex(row_numbers), outputs], axis=1)


def _normalize_text(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).replace("\N{NO-BREAK SPACE}", " ").lower()


def _match_training_levels(
    values: pd.Categorical, encoder: CategoricalEncoder, get_key: Callable[[str], str]
) -> pd.Categorical:
    """Return `values` with each level spelled as the only level of `encoder` that has its key."""
    key_counts = Counter(map(get_key, encoder.levels))
    levels_by_key = {
        get_key(level): level for level in encoder.levels if key_counts[get_key(level)] == 1
    }
    levels = [levels_by_key.get(get_key(level), level) for level in values.categories]
    return pd.Categorical([*levels, MISSING_LEVEL]).take(values.codes)


def _list_all_row_numbers(table: Table, last_row_number: int) -> pd.Index[int]:
    """Return the row numbers of `table`, including those of rows that the reader skipped."""
    index = table.frame.index
    has_skipped_rows = any(note.kind != "converted" and not note.columns for note in table.notes)
    # In a single-column file, a missing value is an empty line.
    if not has_skipped_rows and len(table.frame.columns) > 1:
        return index
    return pd.RangeIndex((table.format.header or index[0] - 1) + 1, last_row_number + 1)


def _remove_missing_level(column: pd.Series[Any]) -> pd.Series[Any]:
    if isinstance(column.dtype, pd.CategoricalDtype) and MISSING_LEVEL in column.cat.categories:
        return column.cat.remove_categories(MISSING_LEVEL)
    return column


def _make_unique_name(name: str, existing_names: pd.Index[str]) -> str:
    while name in existing_names:
        name += " (new)"
    return name
