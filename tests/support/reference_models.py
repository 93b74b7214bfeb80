"""Random models, each with an independently built design matrix and a statsmodels equivalent."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import statsmodels.api as sm

from linreg_app.analysis.analysis import Analysis
from linreg_app.analysis.study import Feature
from tests.support.factories import build_analysis

SEEDS = range(16)
_TRANSFORM_FUNCTIONS = {"none": np.asarray, "log": np.log, "sqrt": np.sqrt}


@dataclass
class ReferenceCase:
    """An Analysis of `frame`, with further rows to predict in `new_frame`."""

    analysis: Analysis
    frame: pd.DataFrame
    new_frame: pd.DataFrame

    @property
    def fitted_model(self):
        return self.analysis.fitted_model

    @property
    def model(self):
        return self.analysis.study.model

    def build_design_matrix(self, frame):
        """Return the design matrix of `frame` with raw, uncentered powers and products."""
        blocks = {}
        for feature in self.model.features:
            column = frame[feature.name]
            if feature.name == "g":
                blocks["g"] = [(column == level).to_numpy(float) for level in "QR"]
            else:
                values = _TRANSFORM_FUNCTIONS[feature.transform](column.to_numpy())
                blocks[feature.name] = [values**power for power in range(1, feature.degree + 1)]
        columns = [np.ones(len(frame))] if self.model.intercept else []
        columns += [column for block in blocks.values() for column in block]
        for a, b in self.model.interactions:
            columns += [left * right for left in blocks[a] for right in blocks[b]]
        return np.column_stack(columns)

    def transform_target(self, frame):
        """Return the target of `frame` on the model's transformed scale."""
        return _TRANSFORM_FUNCTIONS[self.model.transform](frame["y"].to_numpy())

    def invert_target_transform(self, values):
        """Map `values` back to the target's original units."""
        return np.exp(values) if self.model.transform == "log" else values

    def build_statsmodels_wls(self, frame=None):
        """Return the unfitted statsmodels model of `frame`, by default the training rows."""
        frame = self.frame if frame is None else frame
        weights = frame["w"].to_numpy() if self.model.weights else 1.0
        return sm.WLS(self.transform_target(frame), self.build_design_matrix(frame), weights)


def build_reference_case(seed, **model_settings):
    """Return a ReferenceCase whose powers, transforms, interactions, weights and intercept vary.

    `seed` selects them, and `model_settings` overrides fields of the Model.
    """
    rng = np.random.default_rng(seed)
    frame = _generate_feature_frame(rng, int(rng.integers(70, 160)))
    noise = rng.standard_t(5, len(frame)) * (0.3 + 0.2 * frame["a"])
    frame["y"] = 30 + frame["a"] - 2 * frame["b"] + 3 * (frame["g"] == "Q") + noise
    has_intercept = seed % 5 != 4
    features = [
        Feature("a", degree=1 + seed % 3),
        Feature("b", transform=("none", "log", "sqrt")[seed // 2 % 3]),
    ]
    if has_intercept:
        features.append(Feature("g"))
    pairs = [(), (("a", "b"),), (("g", "a"),), (("a", "b"), ("b", "g"))][seed % 4]
    seeded_settings = {
        "intercept": has_intercept,
        "interactions": tuple(pair for pair in pairs if has_intercept or "g" not in pair),
        "weights": "w" if seed % 3 == 1 or seed == 8 else None,
        "transform": "log" if seed % 7 in (2, 3) else "none",
    }
    analysis = build_analysis(frame, "y", features, **seeded_settings | model_settings)
    return ReferenceCase(analysis, frame, _generate_feature_frame(rng, 12))


def _generate_feature_frame(rng, row_count):
    return pd.DataFrame(
        {
            "a": rng.uniform(1, 6, row_count),
            "b": rng.lognormal(0, 0.5, row_count),
            "g": rng.permutation(np.resize(list("PQR"), row_count)),
            "w": rng.uniform(0.3, 3, row_count),
        }
    )
