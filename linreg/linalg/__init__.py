"""Moments, factorizations and solvers behind the estimators."""
