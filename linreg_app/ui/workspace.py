"""The Workspace: one browser tab's data sets, records and undo history."""

import copy
from collections import Counter
from collections.abc import Mapping
from copy import replace
from dataclasses import dataclass, field
from typing import Any, cast

import pandas as pd

from linreg_app.analysis.analysis import Analysis, load_example_table
from linreg_app.analysis.study import FileSource, Source, Study, example
from linreg_app.analysis.study_differences import format_study_change
from linreg_app.common.memory import estimate_size_bytes
from linreg_app.common.progress import create_progress_callback
from linreg_app.tables import Table, read_table
from linreg_app.tables.generators import GENERATORS
from linreg_app.tables.samples import SAMPLES
from linreg_app.ui.history import MAX_HISTORY_BYTES, History, HistoryEntry

EXAMPLE_LABELS = {name: dataset.title for name, dataset in (GENERATORS | SAMPLES).items()}


@dataclass(frozen=True, eq=False)
class Upload:
    """The content of an uploaded file, and the Table that was read from it."""

    data: bytes
    table: Table
    is_from_link: bool = False
    """Whether `table` came in a link. It then has no `data`, and cannot be read again."""


@dataclass(frozen=True)
class Dataset:
    """An example or a file, with the work that was done on it."""

    study: Study
    upload: Upload | None = None
    """None for an example, and for a file that was lost in a restart of the server."""
    records: Mapping[str, Any] = field(default_factory=dict)
    """Immutable values that features store for this data set, such as pins, by type name."""

    @property
    def is_file(self) -> bool:
        """Whether the source is a file, not an example."""
        return isinstance(self.study.source, FileSource)

    @property
    def is_file_missing(self) -> bool:
        """Whether the source is a file that has to be uploaded again."""
        return self.is_file and self.upload is None


@dataclass(frozen=True)
class Document:
    """Everything that Undo restores. It is immutable, so history entries share unchanged parts."""

    current_id: str
    datasets: Mapping[str, Dataset]
    """The data sets that have been opened, oldest first, by `get_dataset_id`."""
    records: Mapping[type, Any] = field(default_factory=dict)
    """Immutable values that belong to no data set, such as the talks, by type."""

    @property
    def current_dataset(self) -> Dataset:
        """The open data set."""
        return self.datasets[self.current_id]

    @property
    def file_labels(self) -> dict[str, str]:
        """A label for each file, by data set id. Files with equal names are numbered."""
        labels, name_counts = {}, Counter[str]()
        for dataset_id, dataset in self.datasets.items():
            if dataset.is_file:
                name = dataset.study.source.name
                name_counts[name] += 1
                count = name_counts[name]
                labels[dataset_id] = name if count == 1 else f"{name} ({count})"
        return labels

    def get_label(self, dataset_id: str) -> str:
        """Return the label of the example or file `dataset_id`."""
        return EXAMPLE_LABELS.get(dataset_id) or self.file_labels.get(dataset_id, dataset_id)

    def with_current_dataset(self, dataset: Dataset) -> Document:
        """Return a copy in which `dataset` is added or replaced, and is current."""
        dataset_id = get_dataset_id(dataset.study.source)
        return replace(self, current_id=dataset_id, datasets={**self.datasets, dataset_id: dataset})

    def with_records(self, *records: object) -> Document:
        """Return a copy whose current data set has `records` instead of those of their types."""
        dataset = self.current_dataset
        new_records = {type(record).__name__: record for record in records}
        return self.with_current_dataset(
            replace(dataset, records={**dataset.records, **new_records})
        )


def get_dataset_id(source: Source) -> str:
    """Return the digest of a file or the name of an example, whatever its options or seed."""
    return source.sha256 if isinstance(source, FileSource) else source.name


def build_initial_study(example_name: str) -> Study:
    """Return the Study with which the example `example_name` first opens."""
    return Study() if example_name == Study().source.name else example(example_name)


class Workspace:
    """The state of one browser tab. It is restored after a reload.

    It starts on `analysis`. If that is of a file, `data` is the file's content.
    """

    def __init__(self, analysis: Analysis, data: bytes = b"") -> None:
        study = analysis.study
        upload = Upload(data, analysis.table) if isinstance(study.source, FileSource) else None
        self.document = Document("", {}).with_current_dataset(Dataset(study, upload))
        self.analysis = analysis
        """The Analysis of the current data set. No other data set retains cached results."""
        self.history: History[Document] = History()
        self.selected_row_numbers: tuple[int, ...] = ()
        """The rows that are highlighted in every view."""
        self.feature_states: dict[type, Any] = {}
        """Mutable state that is outside the history, by type."""

    @property
    def upload(self) -> Upload | None:
        """The upload of the current data set, if it has one."""
        return self.document.current_dataset.upload

    @property
    def can_reread_file(self) -> bool:
        """Whether the current data set is a file that can be read with other overrides."""
        return bool(self.upload and not self.upload.is_from_link)

    @property
    def retained_bytes(self) -> int:
        """The estimated size of the uploads, talks, history and feature states.

        It excludes the results that are cached on `analysis`, which can be recomputed.
        """
        roots = self.document, self.history, self.feature_states, self.analysis.table.frame
        return estimate_size_bytes(roots)

    def get_feature_state[State](self, state_type: type[State]) -> State:
        """Return the instance of `state_type`, which is created with no arguments on first use."""
        if state_type not in self.feature_states:
            self.feature_states[state_type] = state_type()
        return cast(State, self.feature_states[state_type])

    def set_study(self, study: Study) -> None:
        """Store `study` in the data set of its source, and open that data set.

        Raise ValueError, and change nothing, if `study.source` cannot be read.
        """
        if study == self.analysis.study:
            return
        dataset_id = get_dataset_id(study.source)
        dataset = self.document.datasets.get(dataset_id, Dataset(study))
        if dataset.upload and study.source != dataset.study.source:
            upload = replace(dataset.upload, table=self.load_table(study.source))
            dataset = replace(dataset, upload=upload)
        document = self.document.with_current_dataset(replace(dataset, study=study))
        if dataset_id == self.document.current_id:
            self.commit_document(document, format_study_change(self.analysis.study, study))
        else:
            self.commit_document(document, f"the switch to {document.get_label(dataset_id)}")

    def open_dataset(self, dataset_id: str) -> None:
        """Open the file or example `dataset_id` with the Study that it last had."""
        if dataset := self.document.datasets.get(dataset_id):
            self.set_study(dataset.study)
        elif dataset_id in EXAMPLE_LABELS:
            self.set_study(build_initial_study(dataset_id))

    def add_upload(self, upload: Upload, study: Study, records: Mapping[str, Any]) -> None:
        """Store `upload` with its `study` and `records`, and open it. Every file is added here."""
        # The copy has none of the results that are cached on the table.
        upload = replace(upload, table=replace(upload.table))
        previous = self.document.datasets.get(get_dataset_id(study.source))
        document = self.document.with_current_dataset(Dataset(study, upload, records))
        label = document.get_label(document.current_id)
        action = "new reading" if previous and previous.upload else "upload"
        self.commit_document(document, f"the {action} of {label}")

    def remove_upload(self, dataset_id: str) -> None:
        """Remove the file `dataset_id`. If it is open, open the last file or else the default."""
        document = self.document
        if not (label := document.file_labels.get(dataset_id)):
            return
        datasets = {key: value for key, value in document.datasets.items() if key != dataset_id}
        document = replace(document, datasets=datasets)
        if dataset_id == document.current_id:
            next_id = next(reversed(document.file_labels), Study().source.name)
            document = document.with_current_dataset(datasets.get(next_id, Dataset(Study())))
        self.commit_document(document, f"the removal of {label}")

    def load_table(self, source: Source) -> Table:
        """Return the Table of `source`. Raise ValueError if the source cannot be read."""
        dataset = self.document.datasets.get(get_dataset_id(source))
        if not (dataset and dataset.upload and isinstance(source, FileSource)):
            return load_example_table(source)
        if source == dataset.study.source:
            return dataset.upload.table
        progress = create_progress_callback("Reading")
        return read_table(dataset.upload.data, source.name, progress=progress, **source.overrides)

    def commit_document(
        self, document: Document, description: str, merge_key: str | None = None
    ) -> None:
        """Make `document` current as one undoable change. `HistoryEntry` defines the arguments."""
        previous = self.document
        self.activate_document(document)
        self.history = self.history.with_change(HistoryEntry(previous, description, merge_key))
        # Measuring takes milliseconds, so only a change that can release a table does it.
        if _list_uploads(previous) != _list_uploads(document):
            self._limit_history_size()

    def set_record(
        self, record: object, description: str | None, merge_key: str | None = None
    ) -> None:
        """Store `record` in the Document under its type.

        If `description` is None, the change is derived from other state and has no history entry.
        """
        document = replace(self.document, records={**self.document.records, type(record): record})
        if description is None:
            self.document = document
        else:
            self.commit_document(document, description, merge_key)
        if not merge_key:
            self._limit_history_size()

    def _limit_history_size(self) -> None:
        self.history = self.history.with_size_limit(self.document, MAX_HISTORY_BYTES)

    def undo_change(self) -> str | None:
        """Undo the last change and return its description, or return None if there is none."""
        if not self.history.undo_entries:
            return None
        entry, history = self.history.undo_entries[-1], self.history.with_undo(self.document)
        self.activate_document(entry.state)
        self.history = history
        return entry.description

    def redo_change(self) -> str | None:
        """Redo the last undone change and return its description, or None if there is none."""
        if not self.history.redo_entries:
            return None
        entry, history = self.history.redo_entries[-1], self.history.with_redo(self.document)
        self.activate_document(entry.state)
        self.history = history
        return entry.description

    def activate_document(self, document: Document) -> None:
        """Make `document` current without a history entry, and update `analysis`."""
        dataset = document.current_dataset
        study = dataset.study
        if study.source == self.analysis.study.source and dataset.upload is self.upload:
            self.analysis = self.analysis.with_study(study)
        else:
            self.analysis, self.selected_row_numbers = Analysis(_get_table(dataset), study), ()
        self.document = document

    def __copy__(self) -> Workspace:
        """Return an independent Workspace that shares this one's immutable data."""
        duplicate = Workspace(self.analysis)
        vars(duplicate).update(vars(self))
        duplicate.feature_states = {
            state_type: _copy_state(state) for state_type, state in self.feature_states.items()
        }
        return duplicate


def _list_uploads(document: Document) -> list[Upload]:
    return [dataset.upload for dataset in document.datasets.values() if dataset.upload]


def _get_table(dataset: Dataset) -> Table:
    """Return a new Table object, whose cached results are freed with its Analysis."""
    if dataset.upload:
        return replace(dataset.upload.table)
    if dataset.is_file_missing:
        return Table(dataset.study.source.name, pd.DataFrame())
    return load_example_table(dataset.study.source)


def _copy_state[State](state: State) -> State:
    duplicate = copy.copy(state)
    vars(duplicate).update(_copy_containers(vars(duplicate)))
    return duplicate


def _copy_containers(value: Any) -> Any:
    """Copy nested dicts and lists, and share every other object."""
    if isinstance(value, dict):
        return {key: _copy_containers(item) for key, item in value.items()}
    return [_copy_containers(item) for item in value] if isinstance(value, list) else value
