"""The built-in talk, on the examples or on the loaded data."""

from collections.abc import Iterable, Iterator
from copy import replace
from functools import cache
from typing import Any

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.simple_regression import build_simple_regression
from linreg_app.analysis.study import Descent, Study, example
from linreg_app.analysis.transforms import FitError
from linreg_app.features.diagnostics.registry import CHECKS, Remedy, list_remedies
from linreg_app.features.lessons.scaling.comparison import (
    check_conditioning_precondition,
    get_raw_and_scaled_results,
)
from linreg_app.features.lessons.setup import build_lesson_setup, round_to_significant_digits
from linreg_app.figures.axes import truncate_label
from linreg_app.tables import Table
from linreg_app.talk.rendering import iter_slide_errors
from linreg_app.talk.slides import Slide, Talk, ViewState, capture_view_snapshot
from linreg_app.talk.speaker_notes import (
    BUILT_IN_TALK_SUBTITLE,
    BUILT_IN_TALK_TITLE,
    SLIDE_TEXTS,
    SUMMARY_HEADLINE,
    SUMMARY_NOTES,
    SUMMARY_TEXT,
    TITLE_NOTES,
)

# Learning rates, as fractions of the stability limit.
_CONVERGENT_RATE_FRACTION, _DIVERGENT_RATE_FRACTION = 0.2, 1.1
_MAX_ROUND_CONDITION_NUMBER = 10.0
"""A cost surface with a larger condition number is visibly elongated."""
_MAX_SUBTITLE_NAME_LENGTH = 44
_CONTOUR_VIEW_STATE = ViewState(tabs={"1": "contours"})
_PRESENTED_CHECK = CHECKS["linearity"]
_RESIDUAL_TEXT_IDS = {"fail": "residuals", "caution": "slight-curve", "pass": "no-curve"}


@cache
def on_examples() -> Talk:
    """Return the built-in talk on the example data, which all sessions share."""
    houses, curve = (Analysis.of(example(name)) for name in ("houses", "curve"))
    classic = Analysis.of(Study())
    return _build_talk(BUILT_IN_TALK_SUBTITLE, _SlideBuilder().build_slides(classic, houses, curve))


def build_talk_from_data(analysis: Analysis) -> Talk:
    """Return the built-in talk on the data of `analysis`, or raise FitError.

    A slide that cannot be rendered from this data is replaced by its version on the examples.
    """
    least_squares = analysis.least_squares_analysis
    slides = _SlideBuilder().build_slides(least_squares, least_squares, least_squares)
    failed_ids = {slide.id for slide, _ in iter_slide_errors(slides)}
    target, table_name = (
        truncate_label(name, _MAX_SUBTITLE_NAME_LENGTH)
        for name in (analysis.study.model.target, analysis.table.name)
    )
    return _build_talk(
        f"{BUILT_IN_TALK_SUBTITLE}\nPredicting {target} in {table_name}",
        (_get_example_slide(slide.id) if slide.id in failed_ids else slide for slide in slides),
    )


def _build_talk(subtitle: str, view_slides: Iterable[Slide]) -> Talk:
    title = Slide(BUILT_IN_TALK_TITLE, notes=TITLE_NOTES, id="title", layout="title", text=subtitle)
    summary = Slide(
        SUMMARY_HEADLINE, notes=SUMMARY_NOTES, id="summary", layout="text", text=SUMMARY_TEXT
    )
    return Talk(BUILT_IN_TALK_TITLE, (title, *view_slides, summary))


def _get_example_slide(slide_id: str) -> Slide:
    return next(slide for slide in on_examples().slides if slide.id == slide_id)


class _SlideBuilder:
    """Builds the slides of one talk, which share the table columns that they capture."""

    def __init__(self) -> None:
        self._captured_tables: list[Table] = []

    def build_slides(
        self, analysis: Analysis, scaling_analysis: Analysis, residual_analysis: Analysis
    ) -> tuple[Slide, ...]:
        """Return the slides of views. Those on scaling and on residuals have their own analyses."""
        text_id = "multiple-features" if len(analysis.study.model.features) > 1 else "data"
        return (
            self._build_slide("data", "data", analysis, text_id),
            *self._iter_descent_slides(build_simple_regression(analysis), scaling_analysis),
            *self._iter_residual_slides(residual_analysis),
        )

    def _build_slide(
        self, slide_id: str, view_name: str, analysis: Analysis, text_id: str = "", **options: Any
    ) -> Slide:
        """Return a slide with the text `SLIDE_TEXTS[text_id or slide_id]`."""
        snapshot = capture_view_snapshot(view_name, analysis, options, self._captured_tables)
        if snapshot.table:
            self._captured_tables.append(snapshot.table)
        headline, notes = SLIDE_TEXTS[text_id or slide_id]
        return Slide(headline, snapshot, notes, id=slide_id)

    def _iter_descent_slides(
        self, simple_regression: Analysis, scaling_analysis: Analysis
    ) -> Iterator[Slide]:
        setup = build_lesson_setup(simple_regression)

        def compute_rate(limit_fraction: float) -> float:
            return round_to_significant_digits(limit_fraction * setup.stability_limit)

        # Every run lasts 20% longer than the convergent one needs, rounded to a multiple of 10.
        epochs_needed = setup.compute_epochs_to_converge(compute_rate(_CONVERGENT_RATE_FRACTION))
        epochs = max(30, 10 * round(0.12 * epochs_needed))

        def build_analysis(limit_fraction: float) -> Analysis:
            rate = compute_rate(limit_fraction)
            descent = replace(setup.descent, learning_rate=rate, epochs=epochs)
            return simple_regression.with_study(replace(simple_regression.study, descent=descent))

        def build_descent_slide(slide_id: str, limit_fraction: float) -> Slide:
            analysis = build_analysis(limit_fraction)
            return self._build_slide(slide_id, "descent", analysis, slots=["fit", "bowl"])

        # The slow run must end far from the optimum, but still move visibly.
        slow_fraction = 0.01 if epochs <= 60 else 0.001
        convergent = build_analysis(_CONVERGENT_RATE_FRACTION)
        yield self._build_slide(
            "by-eye", "by-eye", simple_regression, errors="lines", slots=["fit"]
        )
        yield self._build_slide("squared-errors", "squared-errors", simple_regression)
        yield self._build_slide("bowl", "bowl", convergent)
        yield self._build_slide("one-step", "one-step", convergent)
        fractions = {"descent": _CONVERGENT_RATE_FRACTION, "too-small": slow_fraction}
        for slide_id, fraction in fractions.items():
            yield replace(build_descent_slide(slide_id, fraction), view_state=_CONTOUR_VIEW_STATE)
        yield build_descent_slide("too-large", _DIVERGENT_RATE_FRACTION)
        yield self._build_scaling_slide(scaling_analysis)
        yield self._build_slide("normal-equation", "normal-equation", convergent)

    def _build_scaling_slide(self, analysis: Analysis) -> Slide:
        analysis = analysis.with_study(replace(analysis.study, descent=Descent()))
        try:
            raw, scaled = get_raw_and_scaled_results(analysis, "standard")
        except FitError:
            return _get_example_slide("valley")
        is_well_conditioned = raw.condition_number < _MAX_ROUND_CONDITION_NUMBER
        if is_well_conditioned or check_conditioning_precondition(analysis):
            text_id = "no-valley"
        elif scaled.condition_number < _MAX_ROUND_CONDITION_NUMBER:
            text_id = "valley"
        else:
            text_id = "narrower-valley"
        return self._build_slide("valley", "valley", analysis, text_id, slots=["bowls"])

    def _iter_residual_slides(self, analysis: Analysis) -> Iterator[Slide]:
        result = _PRESENTED_CHECK.evaluate(analysis)
        text_id = _RESIDUAL_TEXT_IDS.get(result.grade, "unknown-linearity")
        yield self._build_slide("residuals", _PRESENTED_CHECK.view_name, analysis, text_id)
        remedies = list_remedies(analysis, _PRESENTED_CHECK.id) if result.is_violation else ()
        if not remedies or not remedies[0].study:
            headline, notes = SLIDE_TEXTS["example-remedy"]
            yield replace(_get_example_slide("remedy"), headline=headline, notes=notes)
            return
        effective = next((remedy for remedy in remedies if _is_effective(remedy, analysis)), None)
        text_id, remedy = ("remedy", effective) if effective else ("partial-remedy", remedies[0])
        yield self._build_slide(
            "remedy", "remedy", analysis, text_id, check=_PRESENTED_CHECK.id, remedy=remedy.id
        )


def _is_effective(remedy: Remedy, analysis: Analysis) -> bool:
    """Return whether `analysis` passes the linearity check once `remedy` is applied."""
    if remedy.study is None:
        return False
    try:
        return _PRESENTED_CHECK.evaluate(analysis.with_study(remedy.study)).grade == "pass"
    except FitError:
        return False
