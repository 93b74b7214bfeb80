import gc
import weakref

import numpy as np

from linreg_app.analysis.fitted_model import FittedModel
from linreg_app.talk.rendering import build_talk_payload, iter_rendered_slides
from tests.support.factories import build_analysis
from tests.support.talk_factories import build_talk

X1, X2, X3 = np.random.default_rng(3).uniform(1, 3, (3, 200))


def test_footer_lists_fewer_features_instead_of_truncating_names():
    target = "Annual household energy consumption (kWh)"
    names = [f"Floor area of storey {number} (square metres)" for number in range(3)]
    columns = dict(zip([*names, target], [X1, X2, X3, X1 + X2**2], strict=True))
    (rendered_slide,) = iter_rendered_slides(build_talk(("data", build_analysis(columns, target))))
    assert rendered_slide.footer == f"test.csv · {target} from {names[0]} and 2 more"


def test_build_talk_payload_reuses_rendered_scenes():
    analysis = build_analysis({"x": X1, "y": X1 + X2})
    talk = build_talk(("data", analysis), ("descent", analysis))
    first, second = (build_talk_payload(talk)[1]["scenes"] for _ in range(2))
    assert all(first[scene_id] is second[scene_id] for scene_id in first)


def test_iter_rendered_slides_shares_one_fit_and_then_releases_it(monkeypatch):
    analysis = build_analysis({"x": X1, "y": X1 + X2})
    talk = build_talk(("descent", analysis), ("descent", analysis.with_descent(epochs=3)))
    references, initialize = [], FittedModel.__init__

    def record_instance(fitted_model, *args):
        references.append(weakref.ref(fitted_model))
        initialize(fitted_model, *args)

    monkeypatch.setattr(FittedModel, "__init__", record_instance)
    list(iter_rendered_slides(talk))
    gc.collect()
    assert [reference() for reference in references] == [None]
