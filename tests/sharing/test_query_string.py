"""Tests of the conversion between a Study and a query string."""

from copy import replace
from urllib.parse import parse_qsl, urlencode

import pytest

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.serialization import decode_study, encode_study
from linreg_app.analysis.study import Edit, Feature, Filter, Study, example
from linreg_app.sharing.page_state import PageState
from linreg_app.sharing.query_string import (
    build_link_query,
    parse_link_query,
    resolve_example_link,
    resolve_file_link,
)
from tests.support.factories import build_analysis

# A link in format version 1. Every later release must compute the same results from it.
VERSION_1_QUERY = (
    "version=1&source.type=generated&source.name=classic&source.rows=100&source.noise=1.0"
    "&source.coefficients=[4.0,3.0]&source.seed=42&rows.filters=[]&rows.excluded=[]&rows.edits=[]"
    "&model.target=y&model.features=[%7B%22name%22:%22x%22,%22transform%22:%22none%22,"
    "%22degree%22:1,%22knots%22:0,%22as_category%22:false,%22baseline%22:null%7D]"
    "&model.transform=none&model.interactions=[]&model.intercept=true&model.fill=false"
    "&model.weights=null&model.estimate_weights=false&model.loss=squares&model.alpha=null"
    "&model.penalty_scaling=standard&inference.errors=classical&inference.time=null"
    "&inference.ordered_folds=false&descent.learning_rate=0.1&descent.epochs=1000"
    "&descent.scaling=none&descent.cost=mse&descent.optimizer=plain&descent.momentum=0.9"
    "&descent.batch_size=null&descent.decay=false&descent.start=null&descent.seed=0&view.mode=Watch"
)


def round_trip_link(analysis, **changes):
    """Build the link to `analysis`, replace the parameters in `changes`, and parse it."""
    query = urlencode(build_link_query(analysis, PageState()) | changes)
    return parse_link_query(dict(parse_qsl(query, keep_blank_values=True)))


def test_parse_link_query_reproduces_version_1_coefficients():
    link = parse_link_query(dict(parse_qsl(VERSION_1_QUERY)))
    study, warnings = resolve_example_link(link)
    assert (warnings, link.page_state.options) == ([], {"mode": "Watch"})
    assert Analysis.of(study).run.path[-1] == pytest.approx([4.215096, 2.770113], abs=1e-6)


def test_example_link_round_trips_every_study_stage():
    study = example("tips").with_rows(
        filters=(Filter("day", levels=("Sat", "Sun")), Filter("size", low=2.0)),
        excluded=(3,),
        edits=(Edit(5, {"tip": 1 / 3}),),
    )
    features = (Feature("total_bill", "log", 2), Feature("sex", baseline="Male"))
    study = study.with_model(replace(study.model, features=features, loss="ridge", alpha=0.5))
    study = study.with_descent(learning_rate=1e-7, start="random").with_inference(errors="hc3")
    assert resolve_example_link(round_trip_link(Analysis.of(study))) == (study, [])
    assert decode_study(encode_study(study)) == study


def build_file_analysis():
    """Return an Analysis of a file whose Study refers to categorical levels."""
    columns = {"2019": [1.25, 7.5, 3.0, 4.0], "city": ["Oslo", "Lima", "Oslo", "Pune"]}
    analysis = build_analysis(columns, "2019", [Feature("city", baseline="Oslo")])
    filters = (Filter("city", levels=("Lima", "Oslo")),)
    return analysis.with_study(analysis.study.with_rows(filters=filters))


def test_build_link_query_omits_cell_values_of_file():
    query_text = str(build_link_query(build_file_analysis(), PageState()))
    assert not any(cell in query_text for cell in ("Oslo", "Lima", "Pune", "1.25", "7.5"))


def test_resolve_file_link_restores_categorical_levels():
    analysis = build_file_analysis()
    link = round_trip_link(analysis)
    assert resolve_file_link(link, analysis.table, Study()) == (analysis.study, [])


@pytest.mark.parametrize(
    ("name", "value", "expected_warning"),
    [
        ("descent.learning_rate", "-3", "descent.learning_rate cannot be -3"),
        ("descent.learning_rate", "NaN", "descent.learning_rate cannot be NaN"),
        ("descent.epochs", "1e9", "descent.epochs"),
        ("descent.colour", "red", "descent.colour"),
        ("descent.start", "[1,2,3]", "descent.start"),
        ("source.rows", "999999999", "source.rows"),
        ("source.coefficients", "[1]", "takes 2 coefficients"),
        ("model.target", "z", "no column named z"),
        ("rows.filters", '[{"column":"q"}]', "no column named q"),
        ("inference.time", "when", "inference.time"),
    ],
)
def test_resolve_example_link_warns_of_invalid_value_and_keeps_other_settings(
    name, value, expected_warning
):
    analysis = Analysis.of(example("classic").with_descent(scaling="minmax"))
    study, warnings = resolve_example_link(round_trip_link(analysis, **{name: value}))
    assert expected_warning in " ".join(warnings)
    assert study == analysis.study


@pytest.mark.parametrize(
    ("changes", "expected_message"),
    [({"version": "99"}, "newer release"), ({"source.name": "nothing"}, "names no data")],
)
def test_parse_link_query_rejects_unknown_version_or_source(changes, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        round_trip_link(Analysis.of(Study()), **changes)


@pytest.mark.parametrize(("version", "expected"), [("1", False), ("2", True)])
def test_parse_link_query_orders_by_date_from_version_2(version, expected):
    link = parse_link_query({"version": version, "source.name": "tips"})
    assert link.study.inference.auto_order is expected
