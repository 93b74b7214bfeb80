"""Factories of talks for tests, and accessors for their rendered content."""

import base64

import numpy as np

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import create_study
from linreg_app.features.data.study_migration import build_file_source
from linreg_app.tables import read_table
from linreg_app.talk.rendering import iter_rendered_slides
from linreg_app.talk.slides import Slide, Talk, capture_view_snapshot

INJECTION_TEXT = "=1+1 \"q\" 'r'\n</script><img src=x onerror=alert(1)> <b>%{x}</b>"


def build_analysis_from_upload(content, target, features, name="mine.csv"):
    """Return an Analysis of the file `content`, as if it had been uploaded under `name`."""
    study = create_study(build_file_source(content, name), target, tuple(features))
    return Analysis(read_table(content, name), study)


def build_talk(*slide_specs):
    """Return a talk with a slide for each (view name, analysis[, options]) in `slide_specs`."""
    talk = Talk("A test")
    for view_name, analysis, *options in slide_specs:
        snapshot = capture_view_snapshot(view_name, analysis, *options or [{}], talk.tables)
        talk = Talk(talk.title, (*talk.slides, Slide(view_name, snapshot)))
    return talk


def get_scene_ids(talk):
    """Return the ids of each slide's Scenes. An id is a hash of the Scene's entire content."""
    return [
        [scene["id"] for scene in rendered_slide.serialized_scenes["scenes"]]
        for rendered_slide in iter_rendered_slides(talk)
    ]


def get_slide_captions(talk):
    """Return the caption of each slide's selected Scene. A title or text slide has none."""
    return [
        rendered_slide.serialized_scenes["scenes"][rendered_slide.selected_index]["caption"]
        for rendered_slide in iter_rendered_slides(talk)
        if rendered_slide.serialized_scenes["scenes"]
    ]


def decode_final_readout_values(rendered_slide, scene, readout_id):
    """Return the last frame's value of each live number in a readout of the serialized `scene`."""

    def decode_array(values):
        if isinstance(values, list):
            return values
        return np.frombuffer(
            base64.b64decode(rendered_slide.serialized_scenes["store"][values["$"]]["data"])
        )

    text = next(readout["text"] for readout in scene["readouts"] if readout["id"] == readout_id)
    numbers = (segment for segment in text if isinstance(segment, dict))
    return [decode_array(number["value"]["values"])[-1] for number in numbers]
