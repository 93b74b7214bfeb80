"""Run every Python example in the manual, and check its stated results and its links.

A page's `python` blocks share one namespace; its `pycon` blocks run as one doctest.
"""

import doctest
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import plotly.graph_objects as go
import pytest
from streamlit.testing.v1 import AppTest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import example
from linreg_app.figures import views
from tests.support.scene_assertions import assert_drawable_scene

ROOT = Path(__file__).parents[1]
PAGES = [
    "README.md",
    *sorted(path.relative_to(ROOT).as_posix() for path in (ROOT / "docs").rglob("*.md")),
]

# The title row produces a note, and puts the header in row 2 as the example's override says.
SALES_CSV = "Sales by month\nadvertising;sales\n1,5;10,25\n2,5;14,5\n4,0;19,75\n"


def read_code_blocks(page: str, languages: str) -> list[str]:
    """Return the fenced blocks of `page` whose language matches the pattern `languages`."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```(?:{languages})\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def read_script(page: str) -> str:
    return "\n".join(read_code_blocks(page, "python|py"))


def run_examples(page: str) -> dict[str, Any]:
    """Execute the `python` blocks of `page` and return their namespace."""
    namespace: dict[str, Any] = {"__name__": "documentation_example"}
    exec(compile(read_script(page), f"<examples in {page}>", "exec"), namespace)
    return namespace


@pytest.fixture(autouse=True)
def _isolate_examples(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """Run in a temporary directory with the input files, and restore the view registry."""
    monkeypatch.chdir(tmp_path)
    Path("sales.csv").write_text(SALES_CSV, encoding="utf-8")
    # Views register once, on import, so all must be imported before the registry is copied.
    views.every_view()
    with patch.dict(views._VIEWS):
        yield


@pytest.fixture(autouse=True)
def shown_figures(monkeypatch: pytest.MonkeyPatch) -> list[go.Figure]:
    """Record calls to `Figure.show`, which would open a browser."""
    figures: list[go.Figure] = []
    monkeypatch.setattr(go.Figure, "show", lambda figure: figures.append(figure))
    return figures


@pytest.mark.parametrize("page", [page for page in PAGES if read_script(page)])
def test_python_examples_do_not_raise(page: str) -> None:
    if "import streamlit" in read_script(page):
        assert not AppTest.from_string(read_script(page), default_timeout=60).run().exception
    else:
        run_examples(page)


@pytest.mark.parametrize("page", [page for page in PAGES if read_code_blocks(page, "pycon")])
def test_console_examples_print_documented_output(page: str) -> None:
    source = "\n".join(read_code_blocks(page, "pycon"))
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(source, {}, page, None, 0)
    )
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize("page", PAGES)
def test_every_python_fence_is_collected(page: str) -> None:
    text = (ROOT / page).read_text(encoding="utf-8")
    fences = re.findall(r"(?:```|~~~) *i?py", text, re.IGNORECASE)
    assert len(fences) == len(read_code_blocks(page, "python|py|pycon"))


def list_heading_anchors(path: Path) -> list[str]:
    """Return the anchor that GitHub generates for each heading of the Markdown file `path`."""
    headings = re.findall(r"^#+ (.+)", path.read_text(encoding="utf-8"), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, "CHANGELOG.md"])
def test_relative_links_resolve_to_files_and_headings(page: str) -> None:
    source = ROOT / page
    broken_links = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", source.read_text(encoding="utf-8")):
        file_name, _, anchor = link.partition("#")
        target = source.parent / file_name if file_name else source
        if not target.exists() or (anchor and anchor not in list_heading_anchors(target)):
            broken_links.append(link)
    assert broken_links == []


def test_view_reference_lists_every_view() -> None:
    text = (ROOT / "docs/reference/views.md").read_text(encoding="utf-8")
    assert [name for name in views.every_view() if f"`{name}`" not in text] == []


def test_readme_example_converges_to_documented_coefficients() -> None:
    model = run_examples("README.md")["model"]
    assert model.status_ == "converged"
    assert [model.intercept_, *model.coef_] == pytest.approx([5, 2])


def test_extending_example_registers_drawable_view() -> None:
    assert "residual-sizes" not in views.every_view()
    run_examples("docs/extending.md")
    assert_drawable_scene(views.render("residual-sizes", Analysis.of(example("classic"))))


def test_exports_example_writes_self_contained_html() -> None:
    run_examples("docs/exports.md")
    assert_self_contained_html(Path("descent.html"))


def test_presenting_example_writes_self_contained_html() -> None:
    run_examples("docs/presenting.md")
    assert_self_contained_html(Path("talk.html"))


def assert_self_contained_html(path: Path) -> None:
    content = path.read_text(encoding="utf-8")
    assert content.lower().startswith("<!doctype html>")
    assert len(content) > 1_000_000, "plotly.js is not embedded"


def test_reader_example_reads_table_and_prints_notes(capsys: pytest.CaptureFixture[str]) -> None:
    frame = run_examples("docs/reference/reader.md")["table"].frame
    assert frame.to_dict("list") == {"advertising": [1.5, 2.5, 4], "sales": [10.25, 14.5, 19.75]}
    assert list(frame.index) == [3, 4, 5]
    assert list(frame.dtypes) == ["float64", "float64"]
    assert capsys.readouterr().out.startswith("skipped ")


def test_player_example_renders_component() -> None:
    app = AppTest.from_string(read_script("docs/player.md"), default_timeout=60).run()
    assert app.get("bidi_component")


def test_notebooks_example_animates_gradient_descent(shown_figures: list[go.Figure]) -> None:
    homes = run_examples("docs/notebooks.md")["homes"]
    figure, comparison_figure = shown_figures
    assert [frame.name for frame in figure.frames] == [str(epoch) for epoch in range(41)]
    assert len(comparison_figure.frames) > 10

    # With one standardized feature, each epoch multiplies the error by 1 - learning_rate.
    optimum = np.polyfit(homes["area"], homes["price"], 1)
    line_index = [tuple(trace.meta or ()) for trace in figure.data].index(("line", 0))
    for epoch in (1, 3, 40):
        frame = figure.frames[epoch]
        line = go.Scatter(figure.data[line_index]).update(
            frame.data[frame.traces.index(line_index)]
        )
        assert line.y == pytest.approx((1 - 0.7**epoch) * np.polyval(optimum, line.x))
