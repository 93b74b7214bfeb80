"""A view with controls, whose variants are rendered in advance for js/controlled_view.js."""

from collections.abc import Mapping, Sequence
from typing import Any

from linreg_app.analysis.analysis import Analysis
from linreg_app.common.progress import create_progress_callback, use_progress_listener
from linreg_app.figures.animation import include_every_epoch
from linreg_app.figures.answers import remove_answers
from linreg_app.figures.verdict_detail import VerdictDetail, verdict_detail
from linreg_app.figures.views import View
from linreg_app.player.compact_serialization import CompactSceneSerializer
from linreg_app.talk.rendering import remove_server_inputs
from linreg_app.talk.variants import Control, count_variants, iter_variants


def serialize_controlled_view(
    view: View,
    analysis: Analysis,
    options: Mapping[str, Any],
    controls: Sequence[Control],
    serializer: CompactSceneSerializer,
    *,
    hides_answers: bool = False,
) -> dict[str, Any]:
    """Return the `ControlledViewData` of `view`, and add its arrays to `serializer.store`.

    If `controls` change the descent, each run has a frame for every epoch, so `analysis` should
    have a small, fixed epoch count.
    """
    report_progress = create_progress_callback("Computing the runs")
    variant_count = count_variants(controls)
    changes_descent = any(control.target == "descent" for control in controls)
    detail: VerdictDetail = "hidden" if hides_answers else "brief" if changes_descent else "full"
    last_epoch = (analysis.study.descent.epochs or 0) if changes_descent else 0
    scenes = []
    with (
        verdict_detail.set(detail),
        include_every_epoch(last_epoch),
        use_progress_listener(lambda *_: None),
    ):
        for index, (variant, variant_options) in enumerate(
            iter_variants(analysis, options, controls)
        ):
            report_progress(index / variant_count)
            scene = remove_server_inputs(view(variant, **variant_options))
            scenes.append(
                serializer.serialize_scene(remove_answers(scene) if hides_answers else scene)
            )
    control_data = [
        {
            "name": control.name,
            "label": control.label,
            "widget": control.widget,
            "value_labels": control.value_labels,
            "selected_index": control.selected_index,
        }
        for control in controls
    ]
    return {"controls": control_data, "scenes": scenes}
