"""The Diagnose page: checks of the regression assumptions, with their remedies."""
