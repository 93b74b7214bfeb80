"""The Talk page: edit a talk and present it."""

import streamlit as st

from linreg_app.analysis.transforms import FitError
from linreg_app.talk.ui import sidebar
from linreg_app.talk.ui.editor import render_add_title_button, render_talk_editor
from linreg_app.talk.ui.link import sync_talk_with_link
from linreg_app.talk.ui.state import edit_draft_store
from linreg_app.ui.dataset_picker import render_dataset_picker
from linreg_app.ui.messages import render_message
from linreg_app.ui.navigation import render_next_page_link, render_page_link
from linreg_app.ui.session import get_analysis

# Messages have their own container, so that the editor never moves and is never remounted.
message_area = st.container(key="talk_messages")
with message_area:
    sidebar.process_pending_talk_file()
    sync_talk_with_link()
    with edit_draft_store(None) as draft_store:
        is_own = draft_store.selected_kind == "own"
        warnings = draft_store.remove_invalid_slides() if is_own else []
    for warning in warnings:
        render_message(warning, "caution")

with st.sidebar:
    render_dataset_picker()
    sidebar.render_talk_selector()

draft = None
try:
    with edit_draft_store(None) as draft_store:
        draft = draft_store.get_selected_draft(get_analysis())
except FitError as error:
    with message_area:
        render_message(f"No talk can be made on the loaded data. {error}", "trouble", "refusal")
        render_page_link("data", "Choose the data and columns")

if draft and draft.talk.slides:
    render_talk_editor(draft)
elif draft:
    render_message("This talk has no scenes yet.", test_id="no-scenes")
    render_message(
        "Press “Add to talk” on any picture in the app, and it comes here with its data, "
        "settings and camera. You can also copy scenes from a built-in talk, or open a saved one.",
        "quiet",
    )
    render_add_title_button(draft)

with st.sidebar:
    if draft and draft.talk.slides:
        sidebar.render_save_talk_button(draft.talk)
    sidebar.render_talk_uploader()
    sidebar.render_reset_button(draft)
    render_next_page_link(after="talk")
