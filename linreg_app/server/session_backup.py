"""The backup of a Workspace that its open tab holds, and returns after a restart of the server.

It has every data set's settings and records, the page options, and the talks with the columns that
they show. It has no upload and no undo history.
"""

from collections.abc import Mapping
from copy import replace
from typing import Any

import msgspec

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.serialization import decode_study, encode_study
from linreg_app.analysis.study import FileSource, Study
from linreg_app.common.caching import cache_last_result
from linreg_app.tables import Table
from linreg_app.talk.drafts import Draft, DraftStore, OutlineRevisions, TalkKind
from linreg_app.talk.slides import MAX_SLIDES, Slide, generate_id
from linreg_app.talk.table_serialization import StoredTable, deserialize_table, serialize_table
from linreg_app.talk.ui.state import get_draft_store
from linreg_app.ui.bindings import OptionState
from linreg_app.ui.workspace import Dataset, Document, Workspace, get_dataset_id

MAX_BACKUP_CELLS = 4_000_000
"""About 70 MB of JSON, which the browser can return in one Streamlit message."""

type _Scalar = str | int | float | bool | None


class _StoredDataset(msgspec.Struct):
    study: dict[str, Any]
    records: dict[str, Any]


class _Backup(msgspec.Struct):
    current_id: str
    datasets: list[_StoredDataset]
    options: dict[str, _Scalar]
    draft_store: DraftStore
    """Its slides have no tables. Those are sent separately, and only once."""
    table_ids: dict[str, dict[str, str]]
    """The id of each slide's table, by draft id and slide id."""
    applied_revisions: dict[TalkKind, int]


def encode_backup(workspace: Workspace) -> tuple[str, dict[str, Table]]:
    """Return the backup of `workspace` as JSON, and the tables that it refers to, by id."""
    document, draft_store = workspace.document, get_draft_store(workspace)
    tables: dict[str, Table] = {}
    table_ids = {}
    # If the tables exceed the limit, the user's own talk has priority.
    for kind, draft in sorted(draft_store.drafts.items(), key=lambda item: item[0] != "own"):
        slides = draft.talk.slides
        tables |= {_get_table_id(table): table for table in draft.talk.tables}
        table_ids[draft.id] = {
            slide.id: _get_table_id(table) for slide in slides if (table := slide.table)
        }
        stripped_slides = [_with_table(slide, None) for slide in slides]
        draft_store.drafts[kind] = _with_slides(draft, stripped_slides)
    datasets = [
        _StoredDataset(encode_study(dataset.study), dict(dataset.records))
        for dataset in document.datasets.values()
    ]
    options = {
        key: value
        for key, value in workspace.get_feature_state(OptionState).values.items()
        if type(value) in (str, int, float, bool)
    }
    revisions = workspace.get_feature_state(OutlineRevisions).by_kind
    backup = _Backup(document.current_id, datasets, options, draft_store, table_ids, revisions)
    return msgspec.json.encode(backup).decode(), _limit_cell_count(tables)


def encode_backup_table(table: Table) -> str:
    """Return `table` as the JSON that `decode_backup` reads."""
    return msgspec.json.encode(serialize_table(table)).decode()


def decode_backup(content: str, table_contents: Mapping[str, str]) -> tuple[Workspace, int]:
    """Return the Workspace in the backup `content`, and the count of slides whose table is lost.

    Raise ValueError if the backup is invalid, as it may be after an upgrade.
    """
    backup = msgspec.json.decode(content, type=_Backup)
    tables = {
        table_id: deserialize_table(msgspec.json.decode(table_content, type=StoredTable))
        for table_id, table_content in table_contents.items()
    }
    draft_store, lost_slide_count = backup.draft_store, 0
    for kind, draft in draft_store.drafts.items():
        table_ids = backup.table_ids.get(draft.id, {})
        slides = [
            _with_table(slide, table)
            for slide in draft.talk.slides[:MAX_SLIDES]
            if (table := tables.get(table_ids.get(slide.id, "")))
            or not slide.snapshot
            or not isinstance(slide.snapshot.study.source, FileSource)
        ]
        lost_slide_count += len(draft.talk.slides) - len(slides)
        draft_store.drafts[kind] = _with_slides(draft, slides)
    datasets = {}
    for stored in backup.datasets:
        study = decode_study(stored.study)
        datasets[get_dataset_id(study.source)] = Dataset(study, records=stored.records)
    if backup.current_id not in datasets:
        raise ValueError(f"The backup has no data set with current_id={backup.current_id!r}.")
    workspace = Workspace(Analysis.of(Study()))
    workspace.activate_document(Document(backup.current_id, datasets, {DraftStore: draft_store}))
    workspace.get_feature_state(OptionState).values = backup.options
    workspace.get_feature_state(OutlineRevisions).by_kind = backup.applied_revisions
    return workspace, lost_slide_count


@cache_last_result
def _get_table_id(table: Table) -> str:
    return generate_id()


def _limit_cell_count(tables: dict[str, Table]) -> dict[str, Table]:
    """Return the first of `tables` that together have at most `MAX_BACKUP_CELLS` cells."""
    included_tables, free_cell_count = {}, MAX_BACKUP_CELLS
    for table_id, table in tables.items():
        if table.frame.size <= free_cell_count:
            included_tables[table_id] = table
            free_cell_count -= table.frame.size
    return included_tables


def _with_table(slide: Slide, table: Table | None) -> Slide:
    return replace(slide, snapshot=slide.snapshot and replace(slide.snapshot, table=table))


def _with_slides(draft: Draft, slides: list[Slide]) -> Draft:
    return replace(draft, talk=replace(draft.talk, slides=tuple(slides)))
