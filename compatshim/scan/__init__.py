"""Forecasts, from the source, whether a project runs on the installed releases."""
