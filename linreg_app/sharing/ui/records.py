"""The types of the data set records that links store."""

from linreg_app.analysis.study import FrozenStruct
lazy from linreg_app.features.diagnostics.ui.last_remedy import LastRemedy
lazy from linreg_app.features.lessons.learning_rate.ui import CustomRate
lazy from linreg_app.features.lessons.steps.ui.mismatch_section import TypedCoefficients
lazy from linreg_app.features.model.ui.state import DroppedFeatures, PinnedModels
lazy from linreg_app.features.predict.forecast.ui import FutureFeatureValues
lazy from linreg_app.features.predict.ui.state import TypedFeatureValues


def get_record_types() -> dict[str, type[FrozenStruct]]:
    """Return every type of record by its id. Links store the ids, so they never change."""
    return {
        "coefficients": TypedCoefficients,
        "dropped": DroppedFeatures,
        "future_values": FutureFeatureValues,
        "own_rate": CustomRate,
        "pins": PinnedModels,
        "remedy": LastRemedy,
        "values": TypedFeatureValues,
    }
