"""Processing of an opened link, which may have to wait for its fragment or for its file."""

from copy import replace
from dataclasses import dataclass
from pathlib import Path

import msgspec
import streamlit as st

from linreg_app.analysis.feature_selection.default_model import build_default_study
from linreg_app.analysis.study import FileSource
from linreg_app.sharing.fragment import MAX_FRAGMENT_LENGTH, FragmentContent, decode_fragment
from linreg_app.sharing.included_data import build_included_source
from linreg_app.sharing.page_state import PageState
from linreg_app.sharing.query_string import (
    ParsedLink,
    parse_link_query,
    resolve_example_link,
    resolve_file_link,
    resolve_page_state,
)
from linreg_app.sharing.ui.records import get_record_types
from linreg_app.sharing.url import FRAGMENT_PARAMETER
from linreg_app.sharing.version_1_reading import build_version_1_overrides
from linreg_app.talk.table_serialization import deserialize_table
from linreg_app.ui import navigation
from linreg_app.ui.bindings import BindingState, OptionState
from linreg_app.ui.messages import render_message
from linreg_app.ui.player_states import set_linked_player_states
from linreg_app.ui.session import get_feature_state, get_transient_state, get_workspace
from linreg_app.ui.workspace import Upload, get_dataset_id

_SCRIPT = Path(__file__).with_name("read_fragment.js").read_text(encoding="utf-8")


@dataclass
class _ShareLinkState:
    pending_link: ParsedLink | None = None
    """An opened link whose file has not been uploaded yet."""
    page_id: str = ""
    """The page that `pending_link` leads to."""
    warning: str = ""


def process_share_link() -> None:
    """Apply the link in the URL, or one that was waiting for its file, and render any warning."""
    state, upload = get_feature_state(_ShareLinkState), None
    page_id = get_transient_state(BindingState).page_id or navigation.HOME_PAGE
    if _has_link_query():
        try:
            link, upload = _read_link(st.query_params.to_dict())
            state.pending_link, state.page_id, state.warning = link, page_id, ""
        except ValueError as error:
            state.pending_link, state.warning = None, f"This link cannot be opened. {error}"
    if state.pending_link and (warnings := _apply_link(state.pending_link, upload)) is not None:
        state.pending_link = None
        state.warning = f"Ignored in the link: {' '.join(warnings)}" if warnings else ""
        if state.page_id != page_id:
            st.switch_page(navigation.get_page_path(state.page_id))
    if _has_link_query():
        # Otherwise a reload would apply the link again, and undo the user's later changes. This
        # also removes the fragment, so it comes last, when no newer run can still need that.
        st.query_params.clear()
    if state.pending_link or state.warning:
        _render_link_notice(state)


def _has_link_query() -> bool:
    """Return whether the URL has the query of a link, which may be truncated."""
    return any(name == "version" or name.startswith("source.") for name in st.query_params)


def _read_link(query: dict[str, str]) -> tuple[ParsedLink, Upload | None]:
    """Return the link of `query` and the data that it includes, or raise ValueError."""
    if not query.get("version"):
        raise ValueError("It was cut off: its last parameter, version, is missing. Copy all of it.")
    content = FragmentContent(query)
    if (length_text := query.get(FRAGMENT_PARAMETER)) is not None:
        if not (length_text.isdecimal() and len(length_text) < 10):
            raise ValueError(f"{FRAGMENT_PARAMETER} cannot be {length_text[:40]}.")
        content = decode_fragment(_request_fragment(), int(length_text))
    link = parse_link_query(content.query, get_record_types())
    if content.table is None:
        return link, None
    table = replace(deserialize_table(content.table), index_columns=content.index_columns)
    # The digest is computed here, so that a link cannot replace the table of another file.
    link = replace(link, study=replace(link.study, source=build_included_source(content.table)))
    return link, Upload(b"", table, is_from_link=True)


def _request_fragment() -> str:
    """Return the fragment of the browser's URL. Stop the run if it has not arrived yet."""
    component = st.components.v2.component("linreg_link_fragment", js=_SCRIPT)
    with st.container(key="link_fragment_request"):
        response = component(
            key="link_fragment",
            data={"length": MAX_FRAGMENT_LENGTH},
            on_fragment_change=lambda: None,
        )
    if response.fragment is None:
        st.stop()
    return str(response.fragment)


def _apply_link(link: ParsedLink, upload: Upload | None) -> list[str] | None:
    """Apply `link` and return its warnings, or return None if its file is not uploaded."""
    source, workspace = link.study.source, get_workspace()
    dataset = workspace.document.datasets.get(get_dataset_id(source))
    if not isinstance(source, FileSource):
        study, warnings = resolve_example_link(link)
    elif upload:
        study, warnings = resolve_file_link(
            link, upload.table, build_default_study(upload.table, source)
        )
    elif dataset and dataset.upload:
        try:
            table = workspace.load_table(source)
            if link.version == 1:
                overrides = build_version_1_overrides(table, source.overrides)
                if overrides != source.overrides:
                    source = replace(source, overrides=overrides)
                    link = replace(link, study=replace(link.study, source=source))
                    table = workspace.load_table(source)
        except (TypeError, ValueError) as error:
            return [f"Its way of reading the file failed, so its settings were not used. {error}"]
        study, warnings = resolve_file_link(link, table, dataset.study)
    else:
        return None
    previous_document = workspace.document
    # A file that the link has waited for has no settings of the user's yet.
    has_own_work = dataset and workspace.history.undo_entries and _has_link_query()
    if upload:
        workspace.add_upload(upload, study, dataset.records if dataset else {})
    else:
        workspace.set_study(study)
    _apply_page_state(
        resolve_page_state(link.page_state, workspace.analysis),
        has_history_entry=workspace.document is not previous_document,
    )
    if has_own_work and dataset != workspace.document.current_dataset:
        st.toast("The link replaced your settings for this data. Undo restores them.")
    return warnings


def _apply_page_state(page_state: PageState, *, has_history_entry: bool) -> None:
    """Apply `page_state`, so that one Undo reverts it together with the link's Study."""
    workspace = get_workspace()
    document = workspace.document.with_records(*page_state.records.values())
    if has_history_entry:
        workspace.activate_document(document)
    elif document != workspace.document:
        workspace.commit_document(document, "the opening of a link")
    workspace.selected_row_numbers = page_state.selected_row_numbers
    get_feature_state(OptionState).pending_link_values = dict(page_state.options)
    set_linked_player_states(
        {key: msgspec.to_builtins(player) for key, player in page_state.players.items()}
    )


def _render_link_notice(state: _ShareLinkState) -> None:
    def dismiss_notice() -> None:
        state.pending_link, state.warning = None, ""

    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if state.pending_link:
            file_name = state.pending_link.study.source.name
            text = f"This link needs the file {file_name}. Upload it, and the linked page opens."
            if get_workspace().upload:
                text += " The open file has different contents."
            render_message(text, "caution", "link-notice")
            navigation.render_page_link("data", "Upload it")
        else:
            render_message(state.warning, "caution", "link-notice")
        st.button("Dismiss", "dismiss_link", type="tertiary", size="small", on_click=dismiss_notice)
