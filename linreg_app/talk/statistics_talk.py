"""The built-in talk "What the line means". Its numbers appear only in the views' captions."""

from functools import cache
from typing import Any

from linreg_app.analysis.study import example
from linreg_app.talk.slides import Slide, Talk, ViewSnapshot
from linreg_app.talk.speaker_notes import SUMMARY_HEADLINE

_TITLE_SLIDE = Slide(
    "What the line means",
    notes="Any data has a best line. The talk asks how much that line explains, how far it can be "
    "trusted, and what it cannot say.",
    id="title",
    layout="title",
    text="Fit, uncertainty and pitfalls in linear regression",
)
_SUMMARY_SLIDE = Slide(
    SUMMARY_HEADLINE,
    notes="Ask the audience which picture showed each point, and which of them they would check "
    "first in a regression that they read about.",
    id="summary",
    layout="text",
    text="- R² is the share of variation that is explained.\n"
    "- Slopes vary by sample, so report an interval.\n"
    "- Judge a model on rows that it has not seen.\n"
    "- Ridge and lasso accept bias for less variance.\n"
    "- One point can turn the line, so plot the data.\n"
    "- A slope is not a cause.",
)


@cache
def get_statistics_talk() -> Talk:
    """Return the talk on the views of the statistics lessons, which all sessions share."""
    slides = (
        _build_slide(
            "r-squared",
            "classic",
            "R² measures how much the line explains",
            "Without a feature, the best prediction is the mean, and the squared distances from it "
            "add up to SST.\n\nPlay it. As the line turns, each distance splits into an explained "
            "part and a residual. At the least-squares fit, their sums of squares fill the bar.",
        ),
        _build_slide(
            "sampling",
            "classic",
            "Another sample gives another line",
            "Each line is fitted to a new sample from one population. The spread of their slopes "
            "is the standard error.\n\nAsk how many of the intervals will miss the true slope, "
            "then play it. The confidence level describes the method: any one interval either "
            "contains the true slope or does not.",
        ),
        _build_slide(
            "overfitting",
            "wave",
            "A flexible curve fits the noise as well",
            "The curve is fitted to the training rows only, so the training error falls with every "
            "degree.\n\nAsk which degree predicts new rows best, then play it. The validation "
            "error falls while the curve learns the shape, and rises once it follows the noise.",
        ),
        _build_slide(
            "bias-variance",
            "wave",
            "Flexibility trades bias for variance",
            "Each thin curve is fitted to another training set. At a low degree they agree, but "
            "their mean misses the true function: that is bias. At a high degree they disagree: "
            "that is variance.\n\nThe expected error is bias² plus variance plus noise, and no "
            "model removes the noise.",
        ),
        _build_slide(
            "regularization",
            "gapminder",
            "Ridge shrinks the coefficients toward zero",
            "A penalty accepts some bias for less variance. Each contour joins coefficients with "
            "equal error, and ridge allows only those inside the circle.\n\nPlay it. The solution "
            "is where a contour touches the circle, and neither coefficient reaches zero first.",
            penalty="ridge",
        ),
        _build_slide(
            "regularization",
            "gapminder",
            "Lasso sets some coefficients to exactly zero",
            "These are the same contours, but lasso's constraint is a diamond, with its corners on "
            "the axes.\n\nPlay it. When the solution meets a corner, one coefficient is exactly "
            "zero, and its feature has left the model.",
            penalty="lasso",
        ),
        _build_slide(
            "leverage",
            "classic",
            "One point can turn the line",
            "Play it. An outlier at the mean of x only lifts the line. A point far out in x has "
            "high leverage, but changes nothing while it is on the line. With both, it is "
            "influential. Huber's loss limits its effect.\n\nWith a mouse, drag the point, and ask "
            "the room where it would do most harm.",
        ),
        _build_slide(
            "confounding",
            "simpson",
            "A slope is not a cause",
            "The data is invented. Ask whether exercise raises cholesterol, then play it.\n\n"
            "Here older people both exercise more and have higher cholesterol, so age is a "
            "confounder. At any one age, the slope has the opposite sign. No statistic of the "
            "pooled fit shows this: it takes knowledge of how the data arose.",
        ),
    )
    return Talk(_TITLE_SLIDE.headline, (_TITLE_SLIDE, *slides, _SUMMARY_SLIDE))


def _build_slide(
    view_name: str, example_name: str, headline: str, notes: str, **options: Any
) -> Slide:
    snapshot = ViewSnapshot(view_name, options, example(example_name))
    return Slide(headline, snapshot, notes, id="-".join([view_name, *options.values()]))
