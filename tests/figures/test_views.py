import msgspec
import pytest

from linreg_app.figures.scene import Scene
from linreg_app.figures.views import SlotOptions, View, every_view

SLOT_ID_VIEW = View(
    "slot-ids",
    "Slot ids",
    lambda _, options: Scene((), caption=" ".join(options.slot_ids)),
    SlotOptions,
    uses_study_learning_rate=False,
)


def test_view_maps_stored_option_name_to_attribute():
    assert SLOT_ID_VIEW(None, slots=["fit", "cost"]).caption == "fit cost"


def test_view_rejects_attribute_name_as_option():
    with pytest.raises(TypeError, match="slot_ids"):
        SLOT_ID_VIEW(None, slot_ids=["fit"])


def test_option_defaults_are_valid_after_json_round_trip():
    for view in every_view().values():
        content = msgspec.json.encode(view.options_type())
        assert msgspec.json.encode(msgspec.json.decode(content, type=view.options_type)) == content
