"""Design matrices, fits, inference and predictions, computed from a Table and a Study."""
