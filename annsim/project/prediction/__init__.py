"""Predictions, forecasts and clusters for new rows."""
