"""The record of the last remedy, from which the Diagnose page draws its comparison."""

from copy import replace

from linreg_app.analysis.column_renaming import NameMapper, rename_study_columns
from linreg_app.analysis.study import FrozenStruct, Inference, Model, Rows, Study


class RemedySettings(FrozenStruct, frozen=True):
    """The stages of a Study that a remedy can change."""

    rows: Rows
    model: Model
    inference: Inference

    @classmethod
    def from_study(cls, study: Study) -> RemedySettings:
        """Return these stages of `study`."""
        return cls(study.rows, study.model, study.inference)

    def apply_to_study(self, study: Study) -> Study:
        """Return `study` with these stages."""
        study = study.with_model(self.model)
        return replace(study, rows=self.rows, model=self.model, inference=self.inference)


class LastRemedy(FrozenStruct, frozen=True):
    """The check whose remedy was applied last, and the settings before and after it."""

    check_id: str = ""
    settings: tuple[RemedySettings, RemedySettings] | None = None

    def with_renamed_columns(self, get_new_name: NameMapper) -> LastRemedy:
        """Return a copy with `get_new_name` applied to each column name."""
        if self.settings is None:
            return self
        before, after = (
            RemedySettings.from_study(
                rename_study_columns(settings.apply_to_study(Study()), get_new_name)
            )
            for settings in self.settings
        )
        return replace(self, settings=(before, after))
