"""The headline and speaker notes of each built-in slide. Numbers appear only in the captions."""

BUILT_IN_TALK_TITLE = "How a line learns"
BUILT_IN_TALK_SUBTITLE = "Linear regression and gradient descent"
TITLE_NOTES = (
    "The talk follows one line from a first guess to the best fit, and then asks whether a line "
    "was the right shape.\n\nNext plays a scene, Next again jumps to its end, and Next then "
    "advances."
)

SUMMARY_HEADLINE = "What to remember"
SUMMARY_TEXT = """\
- The best line has the smallest squared errors.
- Gradient descent finds it step by step.
- A small rate is slow; too large a rate diverges.
- Scale features that have different units.
- If the residuals curve, change the model."""
SUMMARY_NOTES = (
    "Ask the audience which picture showed each point. Models far larger than a line are trained "
    "in the same way: with a cost, its gradient and a learning rate."
)

SLIDE_TEXTS: dict[str, tuple[str, str]] = {
    "data": (
        "We want to predict one number from another",
        "Each point is one row of the table. Ask the audience what they would predict for a new "
        "row, and how they decided. Most people draw a line in their head.",
    ),
    "by-eye": (
        "Any line makes errors",
        "This line ignores the feature and always guesses the mean. Each vertical segment is one "
        "row's error, or residual.\n\nWith a mouse, drag the line or its handles as the audience "
        "directs. "
        "Then ask how we would know that one line is better than another.",
    ),
    "squared-errors": (
        "The best line has the smallest squares",
        "Squaring stops errors above and below the line from cancelling, and makes an error "
        "twice as large count four times as much. The cost is half the mean area.\n\n"
        "Play it, and watch the squares shrink.",
    ),
    "bowl": (
        "Every line is a point on the cost surface",
        "An intercept and a slope define a line, and its cost is the height. With squared errors "
        "the surface is a convex bowl, with no local minimum.\n\n"
        "Drag to turn it. Play it, and the point moves to the least-squares line.",
    ),
    "one-step": (
        "Gradient descent steps against the gradient",
        "This is the cost surface from above: each contour is one cost. Gradient descent uses "
        "only the gradient at the current point, and steps against it. The learning rate scales "
        "the step.",
    ),
    "descent": (
        "Repeat the step, and the line learns",
        "Left and right are the same thing: the line, and its point on the cost surface. The "
        "steps shorten as the gradient shrinks.\n\n"
        "If someone asks about another rate, press + or − or pick it below the picture.",
    ),
    "too-small": (
        "Too small a learning rate converges slowly",
        "The same start and the same number of epochs, with far shorter steps. With more epochs "
        "it would converge. Ask why we do not simply take huge steps.",
    ),
    "too-large": (
        "Too large a learning rate diverges",
        "Each step overshoots the minimum and lands at a higher cost, where the gradient is "
        "larger. The largest curvature of the cost surface sets the limit.\n\n"
        "Press − to go just under the limit: it oscillates, but it converges.",
    ),
    "valley": (
        "Feature scaling makes the cost surface rounder",
        "Features in different units stretch the cost surface into a valley. Its steep direction "
        "forces a small rate, so the flat direction takes many epochs. Standardizing changes the "
        "path, but not the fit.",
    ),
    "normal-equation": (
        "The normal equation gives the minimum in one step",
        "At the minimum the gradient is zero. That condition is the normal equation, XᵀXθ = Xᵀy, "
        "which is solved directly. Gradient descent matters because most models have no such "
        "formula.",
    ),
    "residuals": (
        "The residuals show a curve",
        "There is always a best line, even where a line is wrong. Its residuals should form a "
        "level band. Here they curve: the model is too high in some places and too low in others.",
    ),
    "remedy": (
        "A curved term removes the pattern",
        "A power, a spline or a log of a column lets the fit bend. The model is still linear in "
        "its coefficients, so the cost surface, gradient descent and the normal equation all "
        "work as before.",
    ),
    # Alternative texts, for loaded data that does not show the effect described above.
    "multiple-features": (
        "We want to predict one number from others",
        "Each point is one row of the table, and the switch shows the strongest features. The "
        "next scenes use one feature, so that the model is a line that can be seen. The foot of "
        "each slide names what it uses.",
    ),
    "no-valley": (
        "Here feature scaling changes little",
        "Features in different units stretch the cost surface into a valley, and scaling makes "
        "it rounder. On this data it makes little difference: compare the epochs on the two "
        "sides.",
    ),
    "narrower-valley": (
        "Scaling widens the valley",
        "Features in different units stretch the cost surface, and standardizing undoes that "
        "part. The rest comes from correlated terms, which scaling does not change.",
    ),
    "slight-curve": (
        "The residuals hint at a curve",
        "The residuals should form a level band. Here their trend bends a little. The caption "
        "says how much a curve would explain.",
    ),
    "no-curve": (
        "The residuals show no curve",
        "The residuals should form a level band, and a curve in them would mean that the model "
        "has the wrong shape. None is found here. The next scene shows data that has one.",
    ),
    "unknown-linearity": (
        "The residuals cannot say whether the shape is right",
        "A bend in the residuals would mean that the model has the wrong shape. The caption says "
        "why this data cannot tell. The next scene shows data that can.",
    ),
    "partial-remedy": (
        "Change the model, and look again",
        "A power, a spline or a log of a column changes the shape of the fit. Here it does not "
        "remove the whole pattern: the caption says what is left.",
    ),
    "example-remedy": (
        "Where the residuals curve, add a polynomial term",
        "This is simulated data with a curve. A squared term lets the fit follow it, and the "
        "pattern goes. The model is still linear in its coefficients, so all that came before "
        "still holds.",
    ),
}
