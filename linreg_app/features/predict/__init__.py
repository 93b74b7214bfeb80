"""The Predict page: predictions for typed values or an uploaded file."""
