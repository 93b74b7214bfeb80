"""The files of the site: an index, a page for each section and talk, and the shared assets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from pathlib import Path

from pygments.formatters import HtmlFormatter

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Study
from linreg_app.export.controlled_view import serialize_controlled_view
from linreg_app.figures.theme import PALETTES
from linreg_app.figures.views import find
from linreg_app.player import (
    bundle_javascript,
    load_plotly_script,
    serialize_scenes,
    to_script_safe_json,
)
from linreg_app.player.compact_serialization import CompactSceneSerializer
from linreg_app.player.serialization import compute_content_hash
from linreg_app.shell.status_bar import format_study_summary
from linreg_app.static_site.controls import format_control
from linreg_app.static_site.markdown import convert_inline_markdown
from linreg_app.static_site.recording import RecordedLesson, RecordedSection
from linreg_app.talk.learning_rate_variants import build_descent_controls
from linreg_app.talk.rendering import build_talk_payload
from linreg_app.talk.slides import Talk
from linreg_app.ui.download_button import build_file_name
from linreg_app.ui.navigation import PAGES
from linreg_app.ui.streamlit_compat import find_text_font

_SITE_TITLE = "Linreg Explorer"
_INDEX_NAME = "index.html"
_DESCENT_EPOCHS = 400
_DIRECTORY = Path(__file__).parent
_SHELL_DIRECTORY = _DIRECTORY.parent / "shell"


@dataclass(frozen=True)
class _Page:
    file_name: str
    title: str
    """As HTML."""
    group_title: str
    content: str
    data: dict[str, object]
    """The input of js/site.js."""
    head: str = ""
    summary: str = ""
    """The HTML that names the data, unless the script sets it."""


def build_site_files(lessons: Iterable[RecordedLesson], talks: Iterable[Talk]) -> dict[str, bytes]:
    """Return the content of each file by name. All are in one directory, and link by name alone."""
    pages = [
        _build_section_page(lesson, section) for lesson in lessons for section in lesson.sections
    ]
    pages.append(_build_descent_page())
    pages += map(_build_talk_page, talks)
    documents = {_INDEX_NAME: _format_index(pages)}
    for page, next_page in zip(pages, [*pages[1:], None], strict=True):
        documents[page.file_name] = _format_page(page, next_page, pages)
    return _build_assets() | {name: document.encode() for name, document in documents.items()}


def _build_section_page(lesson: RecordedLesson, section: RecordedSection) -> _Page:
    scenes = [state.scene for state in section.states if state.scene]
    markups = list(dict.fromkeys(state.markup for state in section.states))
    data: dict[str, object] = {
        "controls": section.controls,
        "markups": markups,
        "states": [
            {
                "markup_index": markups.index(state.markup),
                "summary": format_study_summary(state.analysis.table.name, state.analysis.study),
            }
            for state in section.states
        ],
        "serialized_scenes": serialize_scenes(scenes),
    }
    sidebar_controls = "".join(
        format_control(control)
        for control in section.controls
        if control.key in section.sidebar_control_keys
    )
    return _Page(
        f"{lesson.id}-{section.id}.html",
        convert_inline_markdown(section.title),
        lesson.title,
        f'<div class="ls-row ls-controls">{sidebar_controls}</div><div class="ls-content"></div>',
        {"lesson": data},
        "".join(sorted(section.style_elements)),
    )


def _build_descent_page() -> _Page:
    """Return the home page's view, with a slider of learning rates and a choice of scaling."""
    entry, serializer = PAGES[0], CompactSceneSerializer()
    analysis = Analysis.of(Study().with_descent(epochs=_DESCENT_EPOCHS))
    controls = build_descent_controls(analysis)
    view_data = serialize_controlled_view(find("descent"), analysis, {}, controls, serializer)
    return _Page(
        f"{entry.id}.html",
        escape(entry.title),
        "Explore",
        '<div class="ls-view"></div>',
        {"view": {"data": view_data, "store": serializer.store}},
        summary=format_study_summary(analysis.table.name, analysis.study),
    )


def _build_talk_page(talk: Talk) -> _Page:
    slides, scene_store = build_talk_payload(talk)
    data = {"slides": slides, "scene_store": scene_store}
    file_name = build_file_name(talk.title, "talk.html")
    hint = '<p class="lr-message lr-quiet ls-talk-hint">Turn the screen for a larger slide.</p>'
    content = f'<div class="ls-talk"></div>{hint}'
    return _Page(file_name, escape(talk.title), "Talks", content, {"talk": data})


def _format_page(page: _Page, next_page: _Page | None, pages: Sequence[_Page]) -> str:
    next_link = ""
    if next_page:
        is_same_group = next_page.group_title == page.group_title
        label = next_page.title if is_same_group else escape(next_page.group_title)
        next_link = f'<a class="ls-next" rel="next" href="{next_page.file_name}">Next: {label}</a>'
    body = f"""<div class="ls-layout">
<nav id="menu" popover aria-label="Lessons">{_format_logo()}{_format_groups(pages, page)}</nav>
<main>
<header>
<button class="ls-button ls-menu" popovertarget="menu">Lessons</button>
<div class="lr-status-bar"><h1>{page.title}</h1><p data-testid="strip">{page.summary}</p></div>
{next_link}
</header>
{page.content}
<footer>{next_link}</footer>
</main>
</div>
<script type="application/json" id="data">{to_script_safe_json(page.data)}</script>
<script src="{_get_asset_url("plotly.js")}"></script>
<script src="{_get_asset_url("site.js")}"></script>"""
    return _format_document(f"{page.title} · {escape(page.group_title)}", body, page.head)


def _format_index(pages: Sequence[_Page]) -> str:
    body = f"""<main class="ls-index">
<h1>{_format_logo()}</h1>
<p>Lessons and talks that animate linear regression.</p>
<nav aria-label="Lessons">{_format_groups(pages, None)}</nav>
</main>"""
    return _format_document("Lessons", body)


def _format_groups(pages: Sequence[_Page], current_page: _Page | None) -> str:
    """Return the links to `pages` by lesson. Only that of `current_page` is open, or else all."""
    groups = []
    for title in dict.fromkeys(page.group_title for page in pages):
        links = "".join(
            f'<a href="{page.file_name}"{" aria-current=page" * (page is current_page)}>'
            f"{page.title}</a>"
            for page in pages
            if page.group_title == title
        )
        if current_page:
            state = " open" * (title == current_page.group_title)
            heading = f"<summary>{escape(title)}</summary>"
            groups.append(f'<details name="lesson"{state}>{heading}{links}</details>')
        else:
            groups.append(f"<section><h2>{escape(title)}</h2>{links}</section>")
    return "\n".join(groups)


def _format_logo() -> str:
    image = f'<img src="{_get_asset_url("logo.svg")}" alt="">'
    return f'<a class="ls-logo" href="{_INDEX_NAME}">{image}{_SITE_TITLE}</a>'


def _format_document(title: str, body: str, head: str = "") -> str:
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · {_SITE_TITLE}</title>
<link rel="icon" href="{_get_asset_url("logo.svg")}">
<link rel="stylesheet" href="{_get_asset_url("site.css")}">
{head}</head>
<body>
{body}
</body>
</html>
"""


@cache
def _get_asset_url(name: str) -> str:
    """Return a URL that changes with the content, so that no browser keeps an outdated copy."""
    return f"{name}?{compute_content_hash(_build_assets()[name])}"


@cache
def _build_assets() -> dict[str, bytes]:
    # A page that is opened from disk cannot load ES modules.
    script = f"{bundle_javascript(_DIRECTORY / 'js' / 'site.js')}.showPage();"
    return {
        "plotly.js": load_plotly_script().encode(),
        "site.js": script.encode(),
        "site.css": _build_stylesheet().encode(),
        "logo.svg": (_SHELL_DIRECTORY / "logo.svg").read_bytes(),
        "source-sans.woff2": find_text_font().read_bytes(),
    }


def _build_stylesheet() -> str:
    colors = "".join(
        f"--ls-{token}: light-dark({color}, {PALETTES['dark'][token]}); "
        for token, color in PALETTES["light"].items()
    )
    code_styles = [
        f"@media (prefers-color-scheme: {theme}) {{\n"
        + "\n".join(HtmlFormatter(style=style).get_token_style_defs(".ls-code"))
        + "\n}"
        for theme, style in (("light", "xcode"), ("dark", "github-dark"))
    ]
    paths = _SHELL_DIRECTORY / "layout.css", _DIRECTORY.parent / "ui" / "text_table.css"
    stylesheets = [path.read_text("utf-8") for path in (*paths, _DIRECTORY / "site.css")]
    return "\n".join([f":root {{ {colors}}}", *code_styles, *stylesheets])
