"""The session state of the Model page."""

from copy import replace
from dataclasses import dataclass, field

from linreg_app.analysis.column_renaming import NameMapper, rename_model_columns
from linreg_app.analysis.study import Feature, FrozenStruct, Model


class PinnedModels(FrozenStruct, frozen=True):
    """The models that are pinned on one data set, for any of its targets."""

    models: tuple[Model, ...] = ()

    def with_renamed_columns(self, get_new_name: NameMapper) -> PinnedModels:
        """Return a copy with `get_new_name` applied to each column name."""
        return PinnedModels(
            tuple(rename_model_columns(model, get_new_name) for model in self.models)
        )


class DroppedFeatures(FrozenStruct, frozen=True):
    """The features that the Importance section dropped, and the interactions that they had."""

    features: tuple[Feature, ...] = ()
    interactions: tuple[tuple[str, str], ...] = ()

    def with_feature(self, model: Model, name: str) -> DroppedFeatures:
        """Return a copy that also holds the feature `name` of `model`, and its interactions."""
        remaining = self.without_model_features(model)
        feature = model.features[model.feature_names.index(name)]
        pairs = tuple(pair for pair in model.interactions if name in pair)
        return DroppedFeatures((*remaining.features, feature), remaining.interactions + pairs)

    def without_model_features(self, model: Model) -> DroppedFeatures:
        """Return a copy without the features of `model` and the interactions among them."""
        names = set(model.feature_names)
        return DroppedFeatures(
            tuple(feature for feature in self.features if feature.name not in names),
            tuple(pair for pair in self.interactions if not set(pair) <= names),
        )

    def restore_feature(self, model: Model, feature: Feature) -> Model:
        """Return `model` with `feature`, and with its interactions with the other features."""
        names = {*model.feature_names, feature.name}
        pairs = tuple(
            pair for pair in self.interactions if feature.name in pair and set(pair) <= names
        )
        features = (*model.features, feature)
        return replace(model, features=features, interactions=model.interactions + pairs)

    def with_renamed_columns(self, get_new_name: NameMapper) -> DroppedFeatures:
        """Return a copy with `get_new_name` applied to each column name."""
        return DroppedFeatures(
            tuple(replace(feature, name=get_new_name(feature.name)) for feature in self.features),
            tuple((get_new_name(a), get_new_name(b)) for a, b in self.interactions),
        )


@dataclass
class ModelState:
    """The errors that widget callbacks leave for the next run."""

    transform_errors_by_key: dict[str, str] = field(default_factory=dict)
