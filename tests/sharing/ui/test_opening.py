import json
from urllib.parse import urlencode

import pytest

from linreg_app.analysis.study import Study
from linreg_app.sharing.fragment import FragmentContent, encode_fragment
from linreg_app.tables import Table
from linreg_app.talk.table_serialization import serialize_table
from tests.support.links import LinkDriver


def build_fragment_link(query, table):
    fragment = encode_fragment(FragmentContent(query, serialize_table(table)))
    return f"version=2&fragment={len(fragment)}#{fragment}"


def test_upload_of_requested_file_opens_linked_page(shop_csv):
    sender = LinkDriver("data")
    sender.upload_file(shop_csv, file_name="shop.csv")
    sender.set_widget_value("data_section", "columns")
    sender.set_widget_value("column", "sales")
    sender.set_widget_value("column_name", "revenue")
    sender.workspace.set_study(sender.study.with_model(sender.study.model.with_features(("ads",))))
    sender.navigate_to_page("predict")
    sender.set_widget_value("value_0", 7.25)
    sender.player_states = {"prediction": {"enlarged": "line"}}
    recipient = LinkDriver("predict", sender.copy_link())
    recipient.navigate_to_page("data")
    recipient.upload_file(b"x,y\n1,2\n2,5\n3,7\n")
    assert "shop.csv" in recipient.get_text("link-notice")
    recipient.upload_file(shop_csv, file_name="download (1).csv")
    assert recipient.study == sender.study
    assert recipient.get_text("metric-predicted") == sender.get_text("metric-predicted") != ""
    elements = recipient.app.get("bidi_component")
    (player,) = (element for element in elements if element.proto.id.endswith("-prediction"))
    assert json.loads(player.proto.bytes)["link_state"]["enlarged"] == "line"


@pytest.mark.parametrize("excluded_count", [0, 1], ids=["same study", "other study"])
def test_one_undo_restores_work_that_link_replaces(excluded_count):
    sender, recipient = LinkDriver("predict"), LinkDriver("predict")
    sender.workspace.set_study(Study().with_rows(excluded=(1,) * excluded_count))
    recipient.set_widget_value("value_0", 1.75)
    document = recipient.workspace.document
    recipient.open_link(sender.copy_link())
    assert recipient.get_text("metric-predicted") == sender.get_text("metric-predicted")
    recipient.click_button("undo")
    assert recipient.workspace.document == document


@pytest.mark.parametrize(
    "parameter",
    [
        {"record.values": '{"values":{"x":1e300}}'},
        {"record.unknown": "{}"},
        {"player.prediction": '{"epoch":-1}'},
        {"selection": "all"},
    ],
    ids=lambda parameter: next(iter(parameter)),
)
def test_invalid_parameter_is_named_and_ignored(parameter):
    query = {"version": 2, "source.name": "classic", "source.seed": 7} | parameter
    recipient = LinkDriver("predict", urlencode(query))
    assert next(iter(parameter)) in recipient.get_text("link-notice")
    assert recipient.study.source.seed == 7


def test_truncated_link_changes_nothing(shop_analysis):
    link = LinkDriver("predict", analysis=shop_analysis, is_menu_open=True).copy_link(
        includes_data=True
    )
    recipient = LinkDriver("predict", link[:-10])
    assert recipient.get_text("link-notice")
    assert (recipient.study, recipient.workspace.history.undo_entries) == (Study(), ())


def test_link_with_truncated_query_changes_nothing():
    link = LinkDriver("predict", "?version=2&source.name=houses").copy_link()
    recipient = LinkDriver("predict")
    for length in (link.index("&model."), link.rindex("&"), len(link) - 1):
        recipient.open_link(link[:length])
        assert recipient.get_text("link-notice")
        assert recipient.study == Study()
        recipient.click_button("dismiss_link")
        assert not recipient.get_text("link-notice")


@pytest.mark.parametrize("column_names", [["sales", "price"], ["town"], []])
def test_included_table_does_not_replace_file_with_stated_digest(shop_analysis, column_names):
    source, frame = shop_analysis.study.source, shop_analysis.table.frame
    query = {"version": "2", "source.type": "file", "source.name": "shop.csv"}
    link = build_fragment_link(
        query | {"source.sha256": source.sha256}, Table("shop.csv", frame[column_names])
    )
    recipient = LinkDriver("predict", link, shop_analysis)
    assert recipient.workspace.document.datasets[source.sha256].upload.table.frame.equals(frame)
