"""Export of scenes, models and results to files."""
