"""Access to the session's Workspace, and to the values that features keep in and beside it."""

import copy
from dataclasses import dataclass, field
from typing import Any, cast

import msgspec
import streamlit as st

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import FrozenStruct, Model, Study
from linreg_app.ui.messages import escape_markdown
from linreg_app.ui.workspace import Workspace

WORKSPACE_KEY = "workspace"


@dataclass
class _PageRecords:
    record_types: list[type[FrozenStruct]] = field(default_factory=list)


def get_workspace() -> Workspace:
    """Return the session's Workspace. A new session starts with the default Study."""
    if WORKSPACE_KEY not in st.session_state:
        set_workspace(Workspace(Analysis.of(Study())))
    return cast(Workspace, st.session_state[WORKSPACE_KEY])


def set_workspace(workspace: Workspace) -> None:
    """Make `workspace` the session's Workspace."""
    st.session_state[WORKSPACE_KEY] = workspace


def get_feature_state[State](state_type: type[State]) -> State:
    """Return the Workspace's instance of `state_type`, which survives page changes and reloads.

    `state_type` is a dataclass whose fields all have defaults. Define it in a module: a class in a
    page script is a new type in each run.
    """
    return get_workspace().get_feature_state(state_type)


def get_dataset_record[Record: FrozenStruct](record_type: type[Record]) -> Record:
    """Return the current data set's instance of `record_type`, whose fields all have defaults.

    A record is part of the undo history and of links, and survives a restart of the server.
    """
    if record_type not in get_page_record_types():
        get_page_record_types().append(record_type)
    records = get_workspace().document.current_dataset.records
    # A record that was restored after a restart is still in its JSON form.
    return msgspec.convert(records.get(record_type.__name__, {}), record_type)


def set_dataset_record(record: FrozenStruct, description: str | None) -> None:
    """Store `record` in the current data set. `description` completes "Undo …".

    If `description` is None, the record is part of the last change and has no history entry.
    """
    if record != get_dataset_record(type(record)):
        workspace = get_workspace()
        document = workspace.document.with_records(record)
        if description is None:
            workspace.activate_document(document)
        else:
            workspace.commit_document(document, description)


def get_page_record_types() -> list[type[FrozenStruct]]:
    """Return the types of the records that this run has read, which a link to the page stores."""
    return get_transient_state(_PageRecords).record_types


def get_transient_state[State](state_type: type[State]) -> State:
    """Return the session's instance of `state_type`, which a reload discards.

    Use it for state that describes what the browser currently shows.
    """
    key = get_transient_state_key(state_type)
    if key not in st.session_state:
        st.session_state[key] = state_type()
    return cast(State, st.session_state[key])


def get_transient_state_key(state_type: type) -> str:
    """Return the key of the instance of `state_type` in `st.session_state`."""
    return f"{state_type.__module__}.{state_type.__qualname__}"


def get_analysis() -> Analysis:
    """Return the session's current Analysis."""
    return get_workspace().analysis


def get_study() -> Study:
    """Return the session's current Study."""
    return get_analysis().study


def set_study(study: Study) -> None:
    """Make `study` current, as an undoable change. See `Workspace.set_study`."""
    get_workspace().set_study(study)


def set_model(model: Model) -> None:
    """Set the Study's `model`. A new model has a new cost surface, so the descent is reset."""
    study = get_study()
    if model != study.model:
        set_study(study.with_model_and_default_descent(model))


def update_model(**changes: Any) -> None:
    """Replace the fields of the current model that `changes` names."""
    set_model(copy.replace(get_study().model, **changes))


def update_descent(**changes: Any) -> None:
    """Replace the fields of the current Study's descent settings that `changes` names."""
    set_study(get_study().with_descent(**changes))


def undo_change() -> None:
    """Undo the last change, and name it in a toast, because the page may not show it."""
    if description := get_workspace().undo_change():
        st.toast(escape_markdown(f"Undid {description}."), icon=":material/undo:")


def redo_change() -> None:
    """Redo the last undone change, and name it in a toast."""
    if description := get_workspace().redo_change():
        st.toast(escape_markdown(f"Redid {description}."), icon=":material/redo:")
