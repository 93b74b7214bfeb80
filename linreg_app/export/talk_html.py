"""Export of a talk to a self-contained HTML file."""

from pathlib import Path

from linreg_app.export.html import build_html_document
from linreg_app.talk.rendering import build_talk_payload
from linreg_app.talk.slides import Talk

_PRESENTER_PATH = Path(__file__).parents[1] / "talk" / "js" / "presenter.js"
_STYLESHEET = "body { margin: 0; height: 100dvh; }"
_STARTUP_SCRIPT = """
const { slides, scene_store } = JSON.parse(document.getElementById("data").textContent);
const presenter = new Linreg.Presenter(document.body, { isStandalone: true });
presenter.loadTalk({ id: "file", slides }, scene_store);
"""


def talk_html(talk: Talk) -> str:
    """Return a self-contained HTML page that presents `talk`, including its speaker notes.

    Raise ValueError if `talk` has no slides.
    """
    if not talk.slides:
        raise ValueError("The talk has no scenes yet.")
    slides, scene_store = build_talk_payload(talk)
    data = {"slides": slides, "scene_store": scene_store}
    return build_html_document(talk.title, _STYLESHEET, "", data, _STARTUP_SCRIPT, _PRESENTER_PATH)
