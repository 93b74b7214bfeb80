"""The Data page: import reports, column summaries and the default model."""
