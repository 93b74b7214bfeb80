"""The Talk page's controls that select, save, open and reset a talk."""

from dataclasses import dataclass

import streamlit as st

from linreg_app.common.formatting import format_count, format_list
from linreg_app.features.data.ui.file_loading import render_file_uploader
from linreg_app.talk import saved
from linreg_app.talk.drafts import Draft, TalkKind
from linreg_app.talk.slides import Talk
from linreg_app.talk.snapshot_pruning import list_used_columns
from linreg_app.talk.ui.state import create_talk_getter, edit_draft_store, get_draft_store
from linreg_app.ui.bindings import bind_widget
from linreg_app.ui.download_button import build_file_name, render_download_button
from linreg_app.ui.error_boundary import catch_errors
from linreg_app.ui.messages import render_message
from linreg_app.ui.session import get_analysis, get_feature_state

_LABELS_BY_KIND: dict[TalkKind, str] = {
    "examples": "How a line learns",
    "data": "The same, on the loaded data",
    "statistics": "What the line means",
    "own": "My talk",
}


@dataclass
class _TalkUploadState:
    pending_file: tuple[bytes, str] | None = None
    """The content and name of a talk file that has not been opened yet."""


def process_pending_talk_file() -> None:
    """Open the uploaded talk file, if any. If it is invalid, render the error and change no draft.

    The uploader's callback does not do this, because a callback cannot show progress.
    """
    state = get_feature_state(_TalkUploadState)
    if not state.pending_file:
        return
    content, file_name = state.pending_file
    with catch_errors():
        try:
            with edit_draft_store(f"the opening of {file_name}") as draft_store:
                draft_store.open_talk(saved.load(content))
        except ValueError as error:
            text = f"{file_name} was not opened. {str(error)[:400]}"
            render_message(text, "trouble", "bad-talk")
    state.pending_file = None


def render_talk_selector() -> None:
    """Render the radio buttons that select the kind of talk."""

    def select_kind(kind: TalkKind) -> None:
        with edit_draft_store(f"the switch to the talk “{_LABELS_BY_KIND[kind]}”") as draft_store:
            draft_store.selected_kind = kind

    st.radio(
        "Talk",
        list(_LABELS_BY_KIND),
        format_func=_LABELS_BY_KIND.__getitem__,
        help="Each can be edited. Yours holds what you add with “Add to talk” on any picture.",
        **bind_widget("talk_kind", get_draft_store().selected_kind, select_kind),
    )


def _reset_selected_draft() -> None:
    with edit_draft_store("the reset of the talk") as draft_store:
        draft_store.reset_selected_draft()


def render_reset_button(draft: Draft | None) -> None:
    """Render a button that resets the talk, if `draft` has changes."""
    draft_store = get_draft_store()
    is_stale = draft_store.is_stale(get_analysis())
    if is_stale:
        render_message(
            "This talk was edited, so it has kept its earlier data and model.", "quiet", "behind"
        )
    is_own = draft_store.selected_kind == "own"
    if draft and (draft.talk.slides if is_own else draft.is_edited):
        st.button(
            "Remake it on the loaded data" if is_stale else "Start again",
            "talk_again",
            f"{'Empty this talk' if is_own else 'Drop your edits'}. It can be undone.",
            on_click=_reset_selected_draft,
            icon=":material/restart_alt:",
            width="stretch",
        )


def render_save_talk_button(talk: Talk) -> None:
    """Render the download of `talk` as a saved talk, and list the columns that it contains."""
    get_talk = create_talk_getter()
    render_download_button(
        "Save talk (data included)",
        build_file_name(talk.title, "talk.json"),
        lambda: saved.save(get_talk()),
        "One file with the scenes, their notes and settings, and the rows and columns they use.",
        appearance="normal",
        width="stretch",
    )
    if tables := talk.tables:
        column_names = dict.fromkeys(
            name
            for slide in talk.slides
            if slide.snapshot
            for name in list_used_columns(slide.snapshot)
        )
        column_count = format_count(len(column_names), "column")
        table_names = format_list(dict.fromkeys(table.name for table in tables), 3)
        text = f"Holds {column_count} of {table_names}: {format_list(column_names)}."
        render_message(text, "quiet", "included")


def render_talk_uploader() -> None:
    """Render an uploader whose file `process_pending_talk_file` opens in the next run."""

    def queue_file(content: bytes, file_name: str) -> None:
        get_feature_state(_TalkUploadState).pending_file = content, file_name

    render_file_uploader(
        "Open a saved talk",
        "talk_open",
        queue_file,
        help="It takes the place of My talk, which Undo brings back.",
    )
