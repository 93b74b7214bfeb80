"""The Model page: coefficients, accuracy, regularization and model comparison."""
