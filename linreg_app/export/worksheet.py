"""Export of a worksheet: questions, and views with controls, in one self-contained HTML file."""

import base64
import gzip
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import msgspec

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.descent_runner import estimate_max_epochs
from linreg_app.analysis.transforms import FitError
from linreg_app.common.formatting import format_count, format_number
from linreg_app.common.progress import create_progress_callback, use_progress_listener
from linreg_app.export.controlled_view import serialize_controlled_view
from linreg_app.export.html_elements import format_element
from linreg_app.export.row_labels import relabel_rows
from linreg_app.features.descent.views.manual_fit import is_straight_line_model
from linreg_app.figures.theme import PALETTES
from linreg_app.figures.views import View, find
from linreg_app.player import bundle_javascript, load_plotly_script
from linreg_app.player.compact_serialization import CompactSceneSerializer
from linreg_app.talk.learning_rate_variants import build_descent_controls
from linreg_app.talk.variants import Control, count_variants

MAX_WORKSHEET_BYTES = 8_000_000
MAX_WORKSHEET_EPOCHS = 1_000
MAX_TITLE_LENGTH = 200
MAX_QUESTIONS_LENGTH = 10_000

_VIEW_NAMES = ("data", "by-eye", "descent", "bowl", "one-step")
"""The views from which `remove_answers` removes every answer."""
_ANSWER_VIEW_NAMES = ("squared-errors", "normal-equation", "left-over", "coefficients")
"""The views whose subject is the least-squares fit."""
_DEFAULT_EPOCHS = 100
_MIN_EPOCH_LIMIT = 10
_DESCENT_BUDGET_SECONDS = 4.0
_MAX_HUBER_ROW_RUNS = 5_000_000
_DATA_BUDGET_BYTES = 4_400_000
"""The compressed data that, in base64 and with the scripts, fits in `MAX_WORKSHEET_BYTES`."""
_COMPRESSION_LEVEL = 6
_ENTRY_PATH = Path(__file__).parent / "js" / "worksheet_page.js"
_STYLESHEET_PATH = Path(__file__).with_name("worksheet.css")
_LIST_MARKER_PATTERN = re.compile(r"(\(?(?:\d{1,2}|[a-z])[.)]|[-*•])\s+(.*)")
_LOADER_SCRIPT = """
const readCompressedText = (id) => {
  const binaryString = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(binaryString.length).map((_, i) => binaryString.charCodeAt(i));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).text();
};
const [source, data] = await Promise.all(["source", "data"].map(readCompressedText));
document.head.appendChild(document.createElement("script")).text = source;
Linreg.showWorksheet(JSON.parse(data));
"""


@dataclass(frozen=True)
class Worksheet:
    """The content of a worksheet. `title` and `questions` are plain text."""

    title: str = ""
    questions: str = ""
    view_names: Sequence[str] = ("descent",)
    has_optimizer_control: bool = False
    hides_answers: bool = True
    epochs: int | None = None
    """The length of each run. If None, it is the Study's, or as many as the limits allow."""


def list_worksheet_views(analysis: Analysis, *, hides_answers: bool) -> dict[str, View]:
    """Return the views that a worksheet on `analysis` can have, by name."""
    names = _VIEW_NAMES if hides_answers else _VIEW_NAMES + _ANSWER_VIEW_NAMES
    is_line = is_straight_line_model(analysis.fitted_model)
    return {name: find(name) for name in names if is_line or name != "by-eye"}


def resolve_worksheet_epochs(worksheet: Worksheet, analysis: Analysis) -> int:
    """Return the epoch count of the runs of `worksheet`, without computing a run.

    Raise FitError if `worksheet` has no view or an unavailable one, or if it exceeds a limit.
    """
    views = list_worksheet_views(analysis, hides_answers=worksheet.hides_answers)
    if not worksheet.view_names or not set(worksheet.view_names) <= views.keys():
        raise FitError("Select one or more of the listed views.", "invalid-option")
    view_count = sum(views[name].uses_study_learning_rate for name in worksheet.view_names)
    if not view_count:
        return _DEFAULT_EPOCHS
    controls = build_descent_controls(analysis, has_optimizer=worksheet.has_optimizer_control)
    run_count = view_count * count_variants(controls)
    time_limit = estimate_max_epochs(
        analysis.objective, analysis.study.descent, _DESCENT_BUDGET_SECONDS / run_count
    )
    # Huber's cost surface reads the rows again for each range of its axes.
    row_count = analysis.fitted_model.row_count
    if analysis.objective.reads_rows and row_count * run_count > _MAX_HUBER_ROW_RUNS:
        time_limit = 0
    size_limit = _estimate_max_stored_epochs(analysis, run_count)
    max_epochs = _round_down(min(time_limit, size_limit, MAX_WORKSHEET_EPOCHS))
    if worksheet.epochs is None and max_epochs >= _MIN_EPOCH_LIMIT:
        return min(analysis.study.descent.epochs or _DEFAULT_EPOCHS, max_epochs)
    if worksheet.epochs and worksheet.epochs <= max_epochs:
        return worksheet.epochs

    remedies = [f"set Epochs to {max_epochs:,} or fewer"] if max_epochs else []
    if worksheet.has_optimizer_control:
        remedies.append("leave out the choice of optimizer")
    if view_count > 1:
        remedies.append("select fewer views")
    if is_too_large := size_limit <= time_limit:
        problem = f"could exceed {_format_megabytes(MAX_WORKSHEET_BYTES)}"
        if len(analysis.fitted_model.design.terms) > 1:
            remedies.append("use a model with fewer terms")
    else:
        problem = "would take too long to compute"
        remedies.append("use batch gradient descent on least squares")
    raise FitError(
        f"The {format_count(run_count, 'run')} of this worksheet {problem}. "
        f"You can {', or '.join(remedies)}.",
        "too-large" if is_too_large else "over-budget",
    )


def _estimate_max_stored_epochs(analysis: Analysis, run_count: int) -> int:
    """Return the epochs that fit in the file. The constants are measured compressed bytes."""
    fitted_model = analysis.fitted_model
    term_count = len(fitted_model.design.terms)
    row_bytes = len(fitted_model.plotted_indices) * (20 + 1.7 * term_count)
    run_bytes = (_DATA_BUDGET_BYTES - row_bytes) / run_count - (1_500 + 5 * term_count)
    return max(0, int(run_bytes / (18 + 0.5 * term_count)))


def _round_down(count: int) -> int:
    """Round `count` down to one significant digit."""
    unit: int = 10 ** (len(str(count)) - 1)
    return count // unit * unit


def _format_megabytes(byte_count: int) -> str:
    return f"{format_number(byte_count / 1e6, 2)} MB"


def build_worksheet_html(
    worksheet: Worksheet, analysis: Analysis, label_column: str | None = None
) -> str:
    """Return the page of `worksheet` on `analysis`, which needs no server or network.

    Rows are identified by their numbers, and also by `label_column` if it is given. Raise FitError
    as `resolve_worksheet_epochs` does, or if the page exceeds `MAX_WORKSHEET_BYTES`.
    """
    epochs = resolve_worksheet_epochs(worksheet, analysis)
    analysis = relabel_rows(analysis, label_column).with_descent(epochs=epochs)
    views = list(map(find, worksheet.view_names))
    data = _encode_compressed(_serialize_views(worksheet, views, analysis))
    title = worksheet.title.strip() or "Worksheet"
    sections = "".join(
        f'<section class="view">{format_element("h2", view.title)}</section>' for view in views
    )
    page = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:,">
<style>{_build_stylesheet()}</style>
</head>
<body>
<header>{format_element("h1", title)}{_format_questions(worksheet.questions)}</header>
<main>{sections}<noscript>The charts need JavaScript. Open this file in a browser.</noscript></main>
<script type="application/gzip" id="data">{data}</script>
<script type="application/gzip" id="source">{_build_compressed_source()}</script>
<script type="module">{_LOADER_SCRIPT}</script>
</body>
</html>
"""
    if (byte_count := len(page.encode())) > MAX_WORKSHEET_BYTES:
        raise FitError(
            f"This worksheet takes {_format_megabytes(byte_count)}, and the limit is "
            f"{_format_megabytes(MAX_WORKSHEET_BYTES)}. Use fewer epochs, views or terms.",
            "too-large",
        )
    return page


def _serialize_views(worksheet: Worksheet, views: Sequence[View], analysis: Analysis) -> bytes:
    """Return the JSON for js/worksheet_page.js, and report the progress over all `views`."""
    descent_controls = build_descent_controls(
        analysis, has_optimizer=worksheet.has_optimizer_control
    )
    controls_by_view: dict[View, list[Control]] = {
        view: descent_controls if view.uses_study_learning_rate else [] for view in views
    }
    total_count = sum(map(count_variants, controls_by_view.values()))
    report_progress = create_progress_callback("Building the worksheet")
    serializer, serialized_views = CompactSceneSerializer(), []
    completed_count = variant_count = 0

    def report_view_progress(_: str, fraction: float) -> None:
        report_progress((completed_count + fraction * variant_count) / total_count)

    with use_progress_listener(report_view_progress):
        for view, controls in controls_by_view.items():
            variant_count = count_variants(controls)
            serialized_views.append(
                serialize_controlled_view(
                    view, analysis, {}, controls, serializer, hides_answers=worksheet.hides_answers
                )
            )
            completed_count += variant_count
    return msgspec.json.encode(
        {
            "views": serialized_views,
            "store": serializer.store,
            "opens_at_end": not worksheet.hides_answers,
        }
    )


def _format_questions(questions: str) -> str:
    """Return a paragraph for each line of `questions`, with any list marker in a hanging indent."""

    def format_line(line: str) -> str:
        if not (match := _LIST_MARKER_PATTERN.fullmatch(line)):
            return format_element("p", line)
        marker, text = match.groups()
        is_bullet = marker in "-*•"
        css_class = "item" if is_bullet else "item question"
        marker_html = format_element("span", "•" if is_bullet else marker, "marker")
        return f'<p class="{css_class}">{marker_html} {format_element("span", text)}</p>'

    lines = filter(None, map(str.strip, questions.splitlines()))
    paragraphs = "".join(map(format_line, lines))
    return paragraphs and f'<div class="questions" tabindex="0">{paragraphs}</div>'


def _encode_compressed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, _COMPRESSION_LEVEL)).decode()


@cache
def _build_compressed_source() -> str:
    source = f"{load_plotly_script()}\nconst Linreg = {bundle_javascript(_ENTRY_PATH)};"
    return _encode_compressed(source.encode())


@cache
def _build_stylesheet() -> str:
    light, dark = PALETTES["light"], PALETTES["dark"]
    colors = " ".join(
        f"--lp-{token}: light-dark({light[token]}, {dark[token]});"
        for token in ("background", "text", "muted", "grid", "model")
    )
    return f":root {{ {colors} }}\n{_STYLESHEET_PATH.read_text('utf-8')}"
